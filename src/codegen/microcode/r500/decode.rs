//! R500's words to paired instructions.

use alloc::vec::Vec;

use super::encode::{encode_fetch, encode_flow, encode_pair};
use super::layout::alu::HalfFields;
use super::layout::*;
use crate::base::error::Error;
use crate::base::target::Target;
use crate::codegen::microcode::alu::{PRESUBTRACTS, tidy, with_destination, with_modifier};
use crate::codegen::microcode::check;
use crate::codegen::microcode::decoded::{Decoded, InstructionWords};
use crate::codegen::microcode::errors::{in_instruction, malformed};
use crate::codegen::microcode::field::Words;
use crate::codegen::microcode::registers::{RegisterWrite, US_CONFIG, US_PIXSIZE, loaded};
use crate::ir::paired::{
    Address, Argument, Coordinate, Fetch, FetchOp, Flow, FlowOp, Half, OddBits, Pair, PairedInstruction,
    PairedProgram, Slot,
};
use crate::ir::program::{Channel, Literal, Mask, Omod, Select, Swizzle};

const SLOTS: usize = 512;

pub fn decode(writes: &[RegisterWrite], Decoded { program, words }: &mut Decoded) -> Result<(), Error> {
    let register = |address, field| loaded(writes, address).map(|word| Words::new([word]).get(field));
    // Some drivers set these two once, and not with each program.
    program.ieee_products = register(US_CONFIG, control::ZERO_TIMES_ANYTHING) == Ok(0);
    program.full_flow_control = register(US_FC_CTRL, control::FULL_FLOW_CONTROL) == Ok(1);
    program.temporaries = register(US_PIXSIZE, control::HIGHEST_TEMPORARY)? as u16 + 1;
    let offset = register(US_CODE_OFFSET, control::FIRST_INSTRUCTION)? as usize;
    let first = register(US_CODE_ADDR, control::FIRST_INSTRUCTION)? as usize;
    let last = register(US_CODE_ADDR, control::LAST_INSTRUCTION)? as usize;
    if first > last {
        return Err(malformed("US_CODE_ADDR puts the first instruction after the last"));
    }
    let window = register(US_CODE_RANGE, control::FIRST_INSTRUCTION)? as usize;
    let extent = register(US_CODE_RANGE, control::LAST_INSTRUCTION)? as usize;
    if offset + first < window || offset + last > window + extent {
        return Err(malformed("US_CODE_RANGE does not cover the program"));
    }

    let memory = instruction_memory(writes);
    let count = last - first + 1;
    for position in 0..count {
        let start = (offset + first + position) % SLOTS * WORDS;
        let stored = memory.get(start..start + WORDS).and_then(|slot| slot.iter().copied().collect());
        let found: InstructionWords =
            stored.ok_or_else(|| in_instruction(position, malformed("it is run but never loaded")))?;
        let instruction = push_instruction(program, core::array::from_fn(|word| found[word]), first, count);
        let instruction = instruction.map_err(|error| in_instruction(position, error))?;
        if let PairedInstruction::Flow(Flow { op: FlowOp::Loop, .. }) = instruction {
            program.loop_rounds = register(US_FC_INT_CONST_0, control::LOOP_ROUNDS)? as u8;
        }
        words.push(found);
    }
    Ok(())
}

/// Plays the writes to the data port.
fn instruction_memory(writes: &[RegisterWrite]) -> Vec<Option<u32>> {
    let mut memory = Vec::new();
    let mut cursor = None;
    for write in writes {
        if write.address == GA_US_VECTOR_INDEX {
            let index = Words::new([write.value]);
            cursor = (!index.is_set(control::VECTOR_IS_CONSTANT))
                .then(|| index.get(control::VECTOR_INDEX) as usize * WORDS);
        } else if let (GA_US_VECTOR_DATA, Some(at)) = (write.address, cursor) {
            memory.resize(memory.len().max(at + 1), None);
            memory[at] = Some(write.value);
            cursor = Some((at + 1) % (SLOTS * WORDS));
        }
    }
    memory
}

/// Adds an instruction to `program`, with its odd bits.
///
/// Jumps count from the code offset, where the program's `first` instruction need not be.
pub fn push_instruction(
    program: &mut PairedProgram,
    found: [u32; WORDS],
    first: usize,
    count: usize,
) -> Result<PairedInstruction, Error> {
    let words = Words::new(found);
    let (instruction, usual) = match words.get(TYPE) {
        TYPE_FETCH => {
            let fetch = decode_fetch(&words)?;
            (PairedInstruction::Fetch(fetch), encode_fetch(&fetch)?)
        }
        TYPE_FLOW => {
            let flow = decode_flow(&words)?;
            let target = flow.target.checked_sub(first as u16);
            let target = target.ok_or_else(|| malformed("the jump's target is before the program"))?;
            (PairedInstruction::Flow(Flow { target, ..flow }), encode_flow(&flow, first + count)?)
        }
        _ => {
            let pair = decode_pair(&words)?;
            check::pair(&pair, Target::R500)?;
            let usual = encode_pair(&pair)?;
            (PairedInstruction::Alu(tidy(pair, usual, encode_pair)?), usual)
        }
    };
    let position = program.instructions.len() as u16;
    let odd = (0..).zip(found).zip(usual).map(|((word, found), usual)| OddBits {
        position,
        word,
        bits: found ^ usual,
    });
    program.odd_bits.extend(odd.filter(|odd| odd.bits != 0));
    program.instructions.push(instruction);
    Ok(instruction)
}

fn decode_pair(words: &Words<WORDS>) -> Result<Pair, Error> {
    let lane = if words.is_set(alu::RESULT_FROM_ALPHA) { Channel::W } else { Channel::X };
    let test = alu::TESTS[words.get(alu::RESULT_TEST) as usize];
    Ok(Pair {
        rgb: decode_half(words, &alu::RGB)?,
        alpha: decode_half(words, &alu::ALPHA)?,
        writes_depth: words.is_set(alu::WRITES_DEPTH),
        alu_result: words.is_set(alu::SETS_RESULT).then_some((lane, test)),
        is_output: words.get(TYPE) == TYPE_OUT,
        nop_after: words.is_set(alu::NOP),
        waits: words.is_set(SEMAPHORE_WAIT),
    })
}

fn decode_half(words: &Words<WORDS>, fields: &HalfFields) -> Result<Half, Error> {
    let omod = words.get(fields.omod);
    let half = Half {
        sources: fields.sources.map(|field| decode_address(words.get(field))),
        presubtract: PRESUBTRACTS[words.get(fields.presubtract) as usize],
        op: fields.unit.op(words.get(fields.op))?,
        arguments: fields.arguments.each_ref().map(|argument| {
            let mut swizzle = Swizzle::UNUSED;
            for (place, lane) in fields.unit.lanes().iter().enumerate() {
                swizzle[lane] = Select::ALL[(words.get(argument.swizzle) >> (3 * place) & 7) as usize];
            }
            let slot = Slot::ALL[words.get(argument.slot) as usize];
            with_modifier(Argument { slot, swizzle, ..Argument::default() }, words.get(argument.modifier))
        }),
        omod: Omod::ALL.get(omod as usize).copied().unwrap_or_default(),
        disables_omod: Some(omod == alu::OMOD_DISABLED),
        saturate: words.is_set(fields.clamp) && omod != alu::OMOD_DISABLED,
        write: fields.unit.mask(words.get(fields.write)),
        target: words.get(fields.target) as u8,
        output: if words.get(TYPE) == TYPE_OUT {
            fields.unit.mask(words.get(fields.output))
        } else {
            Mask::NONE
        },
        ..Half::default()
    };
    Ok(with_destination(half, words.get(fields.destination)))
}

fn decode_address(code: u32) -> Address {
    match code & !alu::RELATIVE {
        code if code >= alu::CONSTANT => Address::Const((code - alu::CONSTANT) as u16),
        code if code >= alu::LITERAL => Address::Literal(Literal::from_code(code as u8)),
        code => Address::Temp(code as u16),
    }
}

fn decode_fetch(words: &Words<WORDS>) -> Result<Fetch, Error> {
    let vector = |(register, swizzle): fetch::VectorFields| Coordinate {
        register: words.get(register) as u16,
        swizzle: Swizzle::new([0, 2, 4, 6].map(|at| Select::ALL[(words.get(swizzle) >> at & 3) as usize])),
    };
    let mut fetch = Fetch {
        unscaled: words.is_set(fetch::UNSCALED),
        acquires: words.is_set(fetch::ACQUIRE),
        waits: words.is_set(SEMAPHORE_WAIT),
        waits_for_alu: words.is_set(ALU_WAIT),
        ..Fetch::new(fetch::OPS.meaning(words.get(fetch::OP))?, words.get(fetch::UNIT) as u8)
    };
    fetch.sources[0] = vector(fetch::SOURCES[0]);
    if fetch.op == FetchOp::Txd {
        fetch.sources = fetch::SOURCES.map(vector);
    }
    if fetch.op != FetchOp::Kil {
        Coordinate { register: fetch.register, swizzle: fetch.texel } = vector(fetch::DESTINATION);
        fetch.write = Mask::from_bits(words.get(fetch::WRITE) as u8);
    }
    Ok(fetch)
}

fn decode_flow(words: &Words<WORDS>) -> Result<Flow, Error> {
    Ok(Flow {
        op: flow::OPS.meaning(words.get(flow::OP))?,
        condition: words.get(flow::CONDITION) as u8,
        jump_any: words.is_set(flow::JUMP_ANY),
        swaps_arms: words.is_set(flow::SWAPS_ARMS),
        on_stay: flow::COUNTERS.meaning(words.get(flow::ON_STAY))?,
        on_jump: flow::COUNTERS.meaning(words.get(flow::ON_JUMP))?,
        pop_count: words.get(flow::POP_COUNT) as u8,
        ignores_uncovered: words.is_set(flow::IGNORES_UNCOVERED),
        target: words.get(flow::TARGET) as u16,
        waits: words.is_set(SEMAPHORE_WAIT),
        waits_for_alu: words.is_set(ALU_WAIT),
    })
}
