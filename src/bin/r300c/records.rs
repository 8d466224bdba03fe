//! Loading the user's files of records.

use std::path::Path;

use anyhow::{Result, ensure};
use r300c::Record;

use crate::diagnostic::{Refusal, label};
use crate::files::{self, Kind};

pub fn load(path: &Path) -> Result<Vec<Record>> {
    parse(path, &files::read_text(path, Kind::MICROCODE)?)
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Record>> {
    let records = Record::parse_lines(text).map_err(|error| Refusal::of(&error, path, text))?;
    ensure!(!records.is_empty(), "{} holds no records", label(path));
    Ok(records)
}
