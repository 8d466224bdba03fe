//! Paired instructions to R500's words.

use alloc::vec::Vec;

use super::layout::alu::HalfFields;
use super::layout::*;
use crate::base::error::Error;
use crate::base::target::{Resource, Target};
use crate::codegen::microcode::alu::{Unit, destination_code, modifier_code};
use crate::codegen::microcode::errors::{in_instruction, invalid, within_limit};
use crate::codegen::microcode::field::{Field, Words};
use crate::codegen::microcode::registers::{RegisterWrite, US_CONFIG, US_PIXSIZE, depth_source};
use crate::ir::paired::{Address, Fetch, FetchOp, Flow, Half, Pair, PairedInstruction, PairedProgram};
use crate::ir::program::{Channel, Mask, Select, Swizzle};

pub fn encode(program: &PairedProgram, writes_depth: bool) -> Result<Vec<RegisterWrite>, Error> {
    let count = program.instructions.len();
    within_limit(Target::R500, Resource::Instructions, count)?;
    let has_flow = program.instructions.unordered().any(|it| matches!(it, PairedInstruction::Flow(_)));
    let last = count as u32 - 1;
    let modes = [
        control(US_CONFIG, control::ZERO_TIMES_ANYTHING, !program.ieee_products),
        // No card is known to have been given 0.
        control(US_PIXSIZE, control::HIGHEST_TEMPORARY, program.temporaries.max(2) - 1),
        control(US_FC_CTRL, control::FULL_FLOW_CONTROL, program.full_flow_control),
    ];
    let loops = has_flow.then(|| control(US_FC_INT_CONST_0, control::LOOP_ROUNDS, program.loop_rounds));
    let range = [
        control(US_CODE_RANGE, control::LAST_INSTRUCTION, last),
        control(US_CODE_OFFSET, control::FIRST_INSTRUCTION, 0u32),
        control(US_CODE_ADDR, control::LAST_INSTRUCTION, last),
        control(GA_US_VECTOR_INDEX, control::VECTOR_INDEX, 0u32),
    ];
    let ending = depth_source(writes_depth);

    let code = modes.len() + usize::from(has_flow) + range.len();
    let mut writes = Vec::with_capacity(code + WORDS * count + ending.len());
    writes.extend(modes);
    writes.extend(loops);
    writes.extend(range);
    for (position, instruction) in program.instructions.iter().enumerate() {
        let words =
            encode_instruction(instruction, count).map_err(|error| in_instruction(position, error))?;
        writes.extend(words.map(|word| RegisterWrite::new(GA_US_VECTOR_DATA, word)));
    }
    for odd in program.odd_bits.iter().filter(|odd| usize::from(odd.position) < count) {
        writes[code + WORDS * usize::from(odd.position) + usize::from(odd.word)].value ^= odd.bits;
    }
    writes.extend(ending);
    Ok(writes)
}

#[inline]
pub fn encode_instruction(instruction: &PairedInstruction, count: usize) -> Result<[u32; WORDS], Error> {
    match instruction {
        PairedInstruction::Alu(pair) => encode_pair(pair),
        PairedInstruction::Fetch(fetch) => encode_fetch(fetch),
        PairedInstruction::Flow(flow) => encode_flow(flow, count),
    }
}

/// A write of one field, whose value has been checked against the chip's limits.
fn control(address: u32, field: Field, value: impl Into<u32>) -> RegisterWrite {
    RegisterWrite::new(address, field.place(value.into()))
}

#[inline]
pub(super) fn encode_pair(pair: &Pair) -> Result<[u32; WORDS], Error> {
    let mut words = Words::ZERO;
    words.put(TYPE, if pair.is_output { TYPE_OUT } else { TYPE_ALU });
    words.put(SEMAPHORE_WAIT, pair.waits);
    words.put(alu::NOP, pair.nop_after);
    words.put(alu::WRITES_DEPTH, pair.writes_depth);
    if let Some((lane, test)) = pair.alu_result {
        words.put(alu::SETS_RESULT, true);
        words.put(alu::RESULT_FROM_ALPHA, lane == Channel::W);
        words.put(alu::RESULT_TEST, test as u32);
    }
    // These are the values that cards have been given: zeros in a filler, and a literal elsewhere.
    let is_filler =
        [pair.rgb.sources, pair.alpha.sources] == [[Address::Unused; 3]; 2] && pair.results().is_empty();
    let kinds = if is_filler { &[0; 4] } else { &[alu::LITERAL, 0, alu::CONSTANT, alu::LITERAL] };
    put_half(&mut words, &alu::RGB, &pair.rgb, kinds);
    put_half(&mut words, &alu::ALPHA, &pair.alpha, kinds);
    words.finish()
}

/// `kinds` has what each [kind of address](Address::kind) adds to its index.
#[inline(always)]
fn put_half(words: &mut Words<WORDS>, fields: &HalfFields, half: &Half, kinds: &[u32; 4]) {
    for index in 0..3 {
        let address = half.sources[index];
        words.put_fitting(fields.sources[index], kinds[address.kind()] | u32::from(address.index()));
        let (fields, unit, argument) = (&fields.arguments[index], fields.unit, &half.arguments[index]);
        words.put(fields.slot, argument.slot as u32);
        words.put_fitting(fields.swizzle, lanes_code(argument.swizzle, unit));
        words.put(fields.modifier, modifier_code(argument));
    }
    words.put(fields.presubtract, half.presubtract as u32);
    words.put_fitting(fields.op, fields.unit.op_code(half.op));
    words.put_fitting(
        fields.omod,
        if half.is_omod_disabled() { alu::OMOD_DISABLED } else { half.omod as u32 },
    );
    words.put(fields.clamp, half.saturate);
    words.put_fitting(fields.destination, destination_code(half));
    words.put_fitting(fields.write, fields.unit.mask_code(half.write));
    words.put(fields.target, half.target);
    words.put_fitting(fields.output, fields.unit.mask_code(half.output));
}

/// As in Mesa's code, an unread lane selects zero, and an unread argument is left clear.
#[inline(always)]
fn lanes_code(swizzle: Swizzle, unit: Unit) -> u32 {
    const fn code_of(select: usize) -> u16 {
        if select == Select::Unused as usize { Select::Zero as u16 } else { select as u16 }
    }
    static RGB_CODES: [u16; 512] = {
        let (mut codes, mut at) = ([0; 512], 0);
        while at < 511 {
            codes[at] = code_of(at / 64) | code_of(at / 8 % 8) << 3 | code_of(at % 8) << 6;
            at += 1;
        }
        codes
    };
    match unit {
        Unit::Rgb => RGB_CODES[swizzle.rgb_digits()].into(),
        Unit::Alpha => {
            if swizzle[Channel::W] == Select::Unused {
                0
            } else {
                swizzle[Channel::W] as u32
            }
        }
    }
}

pub(super) fn encode_fetch(fetch: &Fetch) -> Result<[u32; WORDS], Error> {
    let mut words = Words::ZERO;
    words.put(TYPE, TYPE_FETCH);
    words.put(SEMAPHORE_WAIT, fetch.waits);
    words.put(ALU_WAIT, fetch.waits_for_alu);
    words.put(fetch::UNIT, fetch.unit);
    words.put(fetch::OP, fetch::OPS.code(fetch.op).unwrap_or_default());
    words.put(fetch::ACQUIRE, fetch.acquires);
    words.put(fetch::UNSCALED, fetch.unscaled);
    for (fields, source) in fetch::SOURCES.into_iter().zip(&fetch.sources).take(fetch.op.source_count()) {
        // Repeating a channel that is read anyway cannot add a hazard.
        let spare = source.swizzle.channels(Mask::XYZW).first().unwrap_or(Channel::X);
        put_vector(&mut words, fields, source.register, source.swizzle, Swizzle::splat(spare));
    }
    if fetch.op == FetchOp::Kil {
        // Accounts differ on whether a kill obeys its swizzle or its write mask, so they say the same.
        words.put(fetch::WRITE, fetch.sources[0].swizzle.channels(Mask::XYZW).bits());
    } else {
        words.put(fetch::WRITE, fetch.write.bits());
        put_vector(&mut words, fetch::DESTINATION, fetch.register, fetch.texel, Swizzle::IDENTITY);
    }
    words.finish()
}

/// `spare` stands in where the swizzle has `_`.
#[inline(always)]
fn put_vector(
    words: &mut Words<WORDS>,
    (register_field, swizzle_field): fetch::VectorFields,
    register: u16,
    swizzle: Swizzle,
    spare: Swizzle,
) {
    let filled = swizzle.or(spare);
    let code = |position: Channel| (filled[position] as u32) << (2 * position.index());
    words.put(register_field, register);
    words.put(swizzle_field, Channel::ALL.map(code).into_iter().sum::<u32>());
}

pub(super) fn encode_flow(flow: &Flow, instruction_count: usize) -> Result<[u32; WORDS], Error> {
    if usize::from(flow.target) >= instruction_count {
        return Err(invalid("the jump's target is past the end of the program"));
    }
    let mut words = Words::ZERO;
    words.put(TYPE, TYPE_FLOW);
    words.put(SEMAPHORE_WAIT, flow.waits);
    words.put(ALU_WAIT, flow.waits_for_alu);
    words.put(flow::OP, flow::OPS.code(flow.op).unwrap_or_default());
    words.put(flow::SWAPS_ARMS, flow.swaps_arms);
    words.put(flow::JUMP_ANY, flow.jump_any);
    words.put(flow::CONDITION, flow.condition);
    words.put(flow::POP_COUNT, flow.pop_count);
    words.put(flow::ON_STAY, flow.on_stay as u32);
    words.put(flow::ON_JUMP, flow.on_jump as u32);
    words.put(flow::IGNORES_UNCOVERED, flow.ignores_uncovered);
    words.put(flow::TARGET, flow.target);
    words.finish()
}
