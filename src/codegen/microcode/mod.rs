//! Paired programs to register writes, and back.
//!
//! The encoders map instructions one to one and add none. The decoders check each instruction by encoding
//! it again, so a bit that the paired form cannot express is an error and is never dropped.

mod alu;
mod check;
mod decoded;
mod errors;
mod field;
mod r300;
mod r500;
mod registers;

use alloc::vec::Vec;
use core::array;

pub(crate) use self::decoded::{Decoded, InstructionWords};
use self::errors::{in_instruction, invalid, within_limit};
pub(crate) use self::r500::odd_bits::{check_harmless, describe as describe_odd_bits};
pub use self::registers::RegisterWrite;
use crate::base::error::Error;
use crate::base::target::{Resource, Target};
use crate::ir::paired::{PairedInstruction, PairedProgram};

/// Whether the chip can run each instruction of `program`, and has the registers that it declares.
pub(crate) fn check_program(program: &PairedProgram) -> Result<(), Error> {
    if program.instructions.is_empty() {
        return Err(invalid("a program needs at least one instruction"));
    }
    within_limit(program.target, Resource::Temporaries, program.temporaries.into())?;
    within_limit(program.target, Resource::Constants, program.constants.len())?;
    program.instructions.iter().enumerate().try_for_each(|(position, instruction)| {
        check::instruction(instruction, program.target).map_err(|error| in_instruction(position, error))
    })
}

/// The register writes that load a program that passes [`check_program`], without its constants.
pub(crate) fn encode(program: &PairedProgram, writes_depth: bool) -> Result<Vec<RegisterWrite>, Error> {
    match program.target {
        Target::R300 | Target::R400 => r300::encode(program, writes_depth),
        Target::R500 => r500::encode(program, writes_depth),
    }
}

/// Whether the chip can express one instruction, wherever it jumps to.
pub(crate) fn check(target: Target, instruction: &PairedInstruction) -> Result<(), Error> {
    check::instruction(instruction, target)?;
    match (target, instruction) {
        (Target::R300 | Target::R400, PairedInstruction::Alu(pair)) => r300::encode_pair(pair).map(drop),
        (Target::R300 | Target::R400, PairedInstruction::Fetch(fetch)) => r300::encode_fetch(fetch).map(drop),
        _ => r500::encode_instruction(instruction, usize::MAX).map(drop),
    }
}

/// The program that `writes` load. Writes to other registers, constants included, are passed over.
pub(crate) fn decode(target: Target, writes: &[RegisterWrite]) -> Result<Decoded, Error> {
    let mut decoded = Decoded { program: PairedProgram::new(target), words: Vec::new() };
    match target {
        Target::R300 | Target::R400 => r300::decode(writes, &mut decoded)?,
        Target::R500 => r500::decode(writes, &mut decoded)?,
    }
    let writes_depth =
        |it: &PairedInstruction| matches!(it, PairedInstruction::Alu(pair) if pair.writes_depth);
    registers::check_depth_source(writes, decoded.program.instructions.iter().any(writes_depth))?;
    Ok(decoded)
}

/// Adds one instruction to `program`, from as many words as [`decode`] would find for it in extended mode.
pub(crate) fn decode_one(program: &mut PairedProgram, words: &[u32]) -> Result<(), Error> {
    let word = |place: usize| words.get(place).copied().unwrap_or(0);
    let instruction = match (program.target, words) {
        (Target::R500, _) => {
            return r500::push_instruction(program, array::from_fn(word), 0, usize::MAX).map(drop);
        }
        (target, &[only]) => PairedInstruction::Fetch(r300::decode_fetch(only, target)?),
        (target, _) => PairedInstruction::Alu(r300::decode_pair(array::from_fn(word), target)?),
    };
    program.instructions.push(instruction);
    Ok(())
}

/// Whether the register takes a stream of words, all at one address.
pub(crate) fn is_data_port(address: u32) -> bool {
    address == r500::GA_US_VECTOR_DATA
}

/// Whether two adjacent writes go in one packet. As in Mesa's streams, only arrays and the data port do.
pub(crate) fn share_packet(target: Target, first: u32, second: u32) -> bool {
    match target {
        Target::R300 | Target::R400 => first >= r300::US_CODE_ADDR_0 && first.checked_add(4) == Some(second),
        Target::R500 => is_data_port(first) && is_data_port(second),
    }
}

/// The write that prepares for constants, if the chip needs one, and where their values then go.
pub(crate) fn constant_store(target: Target) -> (Option<RegisterWrite>, u32) {
    match target {
        Target::R300 | Target::R400 => (None, r300::CONSTANTS),
        Target::R500 => (Some(r500::SELECT_CONSTANTS), r500::GA_US_VECTOR_DATA),
    }
}
