//! `.rc` text: Mesa's listing syntax, with declarations for what a listing leaves out.

mod declaration;
mod instruction;
mod lines;
mod log;
mod numbers;
mod operand;
mod plain;
mod print;
mod quoted;
mod variable;
mod words;

#[cfg(feature = "serde")]
pub(crate) use declaration::meaning;
pub(crate) use declaration::state_constant;
pub(crate) use quoted::{Quoted, name};
pub(crate) use words::{TESTS, spelling};

use alloc::vec::Vec;

pub(super) use self::lines::starts_here;
pub(super) use self::log::{FRAGMENT_TITLE, is_log};
use super::scanner::Scanner;
use crate::base::error::Error;
use crate::ir::program::{Program, Warning};

pub(super) fn parse(text: &str, warnings: &mut Vec<Warning>) -> Result<Program, Error> {
    let scanner = Scanner::new(text);
    let mut numbers = numbers::Numbers::default();
    let mut program = if is_log(text) {
        self::log::parse(scanner, &mut numbers, warnings)?
    } else {
        lines::all(scanner, &mut numbers)?
    };
    numbers.declare(&mut program)?;
    program.seal()?;
    Ok(program)
}
