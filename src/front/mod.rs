//! Reads program text.

mod letters;
mod rc;
mod scanner;
mod suggest;

use core::str::FromStr;

use crate::{Error, Program};

impl Program {
    /// Reads and validates program text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let program = rc::parse(text)?;
        program.validate()?;
        Ok(program)
    }
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

/// An opcode's name and its suffixes.
struct Mnemonic<'a> {
    name: &'a str,
    saturate: bool,
    precise: bool,
}

impl<'a> Mnemonic<'a> {
    /// The suffixes may come in either order.
    fn split(word: &'a str) -> Self {
        let (name, precise_last) = strip_suffix(word, "_PRECISE");
        let (name, saturate) = strip_suffix(name, "_SAT");
        let (name, precise) = if precise_last { (name, true) } else { strip_suffix(name, "_PRECISE") };
        Self { name, saturate, precise }
    }
}

/// An ASCII `word` without `suffix` in either case, and whether it had it.
fn strip_suffix<'a>(word: &'a str, suffix: &str) -> (&'a str, bool) {
    let (stem, end) = word.split_at(word.len().saturating_sub(suffix.len()));
    if end.eq_ignore_ascii_case(suffix) { (stem, true) } else { (word, false) }
}
