//! The outcome of compiling one program, as a line of JSON.

mod line;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use serde::{Deserialize, Serialize};

use self::line::Line;
use crate::front::rc::Quoted;
use crate::paired::Assembler;
use crate::{Error, ErrorKind, Shader, Span, Target, limits};

/// A compiled or refused program, in the format that `r300c compile --emit jsonl` writes.
///
/// `Display` and `FromStr` write and read one line of JSON. Keys that are not known are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Line", try_from = "Line")]
pub struct Record {
    source: String,
    target: Target,
    outcome: Result<Shader, String>,
    nanoseconds: Option<u64>,
}

impl Record {
    /// The record of a program that compiled. `source` is its path.
    pub fn compiled(source: impl Into<String>, shader: Shader) -> Self {
        Self { source: source.into(), target: shader.target(), outcome: Ok(shader), nanoseconds: None }
    }

    /// The record of a program that was refused.
    pub fn refused(source: impl Into<String>, target: Target, reason: impl Into<String>) -> Self {
        Self { source: source.into(), target, outcome: Err(reason.into()), nanoseconds: None }
    }

    /// Adds the time that compiling took.
    #[must_use]
    pub fn with_nanoseconds(self, nanoseconds: u64) -> Self {
        Self { nanoseconds: Some(nanoseconds), ..self }
    }

    /// Reads JSON Lines: a record on each line that is not blank.
    ///
    /// # Errors
    ///
    /// At the first record that is malformed. Whether its words decode is not checked.
    pub fn parse_lines(text: &str) -> Result<Vec<Self>, Error> {
        let mut lines = serde_json::Deserializer::from_str(text).into_iter::<Line>();
        let mut records = Vec::new();
        while let Some(line) = lines.next() {
            let place = || Span::new(text[..lines.byte_offset()].lines().count(), 1, 1);
            records.push(
                Self::try_from(line.map_err(json_error)?).map_err(|cause| not_a_record(place(), cause))?,
            );
        }
        Ok(records)
    }

    /// Assembles each program of a paired listing. One with no `source` line takes `source` as its path.
    ///
    /// # Errors
    ///
    /// At the first program that [`PairedProgram::parse`](crate::PairedProgram::parse) or
    /// [`Shader::encode`] refuses.
    pub fn assemble(listing: &str, source: &str) -> Result<Vec<Self>, Error> {
        let mut assembler = Assembler::new(listing);
        let mut records = Vec::new();
        while !assembler.at_end() || records.is_empty() {
            let start = assembler.here();
            if records.len() == limits::LISTED_PROGRAMS {
                return Err(
                    ErrorKind::TooLarge { what: "programs", limit: limits::LISTED_PROGRAMS }.at(start)
                );
            }
            let (path, program) = assembler.program()?;
            let shader = Shader::encode(&program).map_err(|error| error.kind().clone().at(start))?;
            records.push(Self::compiled(path.unwrap_or_else(|| source.into()), shader));
        }
        Ok(records)
    }

    /// The shader's listing under a `source` line, or a comment that says why there is none.
    ///
    /// # Errors
    ///
    /// If the shader cannot be [decoded](Shader::decode).
    pub fn listing(&self) -> Result<String, Error> {
        Ok(match &self.outcome {
            Ok(shader) => format!("source = {}\n{}", Quoted(&self.source), shader.listing()?),
            Err(reason) => format!("# {} was refused: {}\n", Quoted(&self.source), Quoted(reason)),
        })
    }

    /// The program's path, as it was given.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The chip.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The shader, or why the program was refused.
    pub fn shader(&self) -> Result<&Shader, &str> {
        self.outcome.as_ref().map_err(String::as_str)
    }

    /// The time that compiling took, if it was measured.
    pub fn nanoseconds(&self) -> Option<u64> {
        self.nanoseconds
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Record {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        serde_json::from_str(line).map_err(json_error)
    }
}

fn json_error(error: serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    not_a_record(Span::new(error.line(), error.column().max(1), 1), cause)
}

fn not_a_record(span: Span, cause: &str) -> Error {
    Error::syntax(span, format!("not a compiled record: {cause}"))
}
