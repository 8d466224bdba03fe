//! `.rc` text: Mesa's listing syntax, with declarations for what a listing leaves out.

mod declaration;
mod instruction;
mod operand;
mod print;
mod words;

pub(crate) use declaration::{name, state_constant};
#[cfg(feature = "serde")]
pub(crate) use print::Quoted;
pub(crate) use words::{TESTS, spelling};

use super::scanner::{Layout, Scanner};
use crate::{Error, Program};

pub(super) fn parse(text: &str) -> Result<Program, Error> {
    let mut scanner = Scanner::new(text, Layout::Lines);
    let mut program = Program::new();
    while !scanner.at_end() {
        line(&mut scanner, &mut program)?;
    }
    Ok(program)
}

fn line(scanner: &mut Scanner<'_>, program: &mut Program) -> Result<(), Error> {
    if declaration::is_next(scanner) {
        declaration::parse(scanner, program)?;
    } else if !scanner.at_line_end() {
        if let Some(instruction) = instruction::parse(scanner)? {
            program.append(instruction)?;
        }
    }
    scanner.end_line()
}
