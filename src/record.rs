//! The outcome of compiling one program, as a line of JSON.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::front::rc::Quoted;
use crate::paired::Assembler;
use crate::program::{Channel, Mask, StateConstant};
use crate::shader::{ConstantSource, Input, RegisterWrite};
use crate::{Error, Resource, Shader, Span, Target};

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
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().map_err(json_error)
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
        while records.is_empty() || !assembler.at_end() {
            let (path, program) = assembler.program()?;
            records.push(Self::compiled(path.unwrap_or_else(|| source.into()), Shader::encode(&program)?));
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
    Error::syntax(
        Span::new(error.line(), error.column().max(1), 1),
        format!("not a compiled record: {cause}"),
    )
}

/// A record as it is spelled.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
struct Line {
    source: String,
    target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    registers: Option<Vec<(u32, u32)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Vec<InputEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    constants: Option<Vec<[Option<ConstantEntry>; 4]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nanoseconds: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct InputEntry {
    input: u16,
    register: u16,
    /// A bit for each channel that is read. Mesa's records do not say.
    mask: Option<u8>,
}

#[derive(Default, Serialize, Deserialize)]
struct ConstantEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bits: Option<u32>,
    #[serde(rename = "const", skip_serializing_if = "Option::is_none")]
    uniform: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    channel: Option<usize>,
}

impl From<Record> for Line {
    fn from(Record { source, target, outcome, nanoseconds }: Record) -> Self {
        let shader = outcome.as_ref().ok();
        let input = |it: &Input| InputEntry {
            input: it.input,
            register: it.register,
            mask: Some(it.channels.bits()),
        };
        Self {
            source,
            target,
            registers: shader
                .map(|it| it.registers().iter().map(|write| (write.address, write.value)).collect()),
            inputs: shader.map(|it| it.inputs().iter().map(input).collect()),
            constants: shader
                .map(|it| it.constants().iter().map(|slot| slot.map(ConstantEntry::spell)).collect()),
            error: outcome.err(),
            nanoseconds,
        }
    }
}

impl TryFrom<Line> for Record {
    type Error = &'static str;

    fn try_from(line: Line) -> Result<Self, &'static str> {
        let outcome = match (line.error, line.registers, line.inputs, line.constants) {
            (Some(error), ..) => Err(error),
            (None, Some(registers), Some(inputs), Some(entries)) => {
                if Some(entries.len()) > line.target.limit(Resource::Constants) {
                    return Err("it has more constants than the chip");
                }
                let registers =
                    registers.into_iter().map(|(address, value)| RegisterWrite { address, value });
                let inputs = inputs.into_iter().map(|InputEntry { input, register, mask }| Input {
                    input,
                    register,
                    channels: mask.map_or(Mask::XYZW, Mask::from_bits),
                    meaning: None,
                });
                let mut constants = alloc::vec![[ConstantSource::Unused; 4]; entries.len()];
                for (source, entry) in constants.as_flattened_mut().iter_mut().zip(entries.as_flattened()) {
                    *source = entry.as_ref().map_or(Ok(ConstantSource::Unused), ConstantEntry::read)?;
                }
                Ok(Shader::from_registers(line.target, registers.collect())
                    .with_interface(inputs.collect(), constants))
            }
            _ => return Err("it needs either `error`, or `registers`, `inputs` and `constants`"),
        };
        Ok(Self { source: line.source, target: line.target, outcome, nanoseconds: line.nanoseconds })
    }
}

impl ConstantEntry {
    fn spell(source: ConstantSource) -> Option<Self> {
        let blank = Self::default();
        Some(match source {
            ConstantSource::Unused => return None,
            ConstantSource::Value(bits) => match f32::from_bits(bits) {
                value if value.is_finite() => Self { value: Some(value), ..blank },
                _ => Self { bits: Some(bits), ..blank },
            },
            ConstantSource::Uniform(index, channel) => {
                Self { uniform: Some(index), channel: Some(channel.index()), ..blank }
            }
            ConstantSource::State(state, channel) => {
                let unit = state.unit().unwrap_or(0);
                let name = state_names(unit).into_iter().find(|it| it.1 == state).map(|it| it.0.into());
                Self { state: name, unit: Some(unit), channel: Some(channel.index()), ..blank }
            }
        })
    }

    fn read(&self) -> Result<ConstantSource, &'static str> {
        if let Some(bits) = self.value.map(f32::to_bits).or(self.bits) {
            return Ok(ConstantSource::Value(bits));
        }
        let channel = self.channel.and_then(|index| Channel::ALL.get(index).copied());
        let channel = channel.ok_or("a constant needs a `value`, `bits`, or a `channel` from 0 to 3")?;
        match (self.uniform, &self.state) {
            (Some(index), _) => Ok(ConstantSource::Uniform(index, channel)),
            (None, Some(name)) => state_names(self.unit.unwrap_or(0))
                .into_iter()
                .find(|it| it.0 == name)
                .map(|(_, state)| ConstantSource::State(state, channel))
                .ok_or("a constant names a `state` that is not known"),
            (None, None) => Err("a constant with a `channel` needs `const` or `state`"),
        }
    }
}

fn state_names(unit: u8) -> [(&'static str, StateConstant); 4] {
    [
        ("texrect_factor", StateConstant::TexrectFactor(unit)),
        ("texscale_factor", StateConstant::TexscaleFactor(unit)),
        ("viewport_scale", StateConstant::ViewportScale),
        ("viewport_offset", StateConstant::ViewportOffset),
    ]
}
