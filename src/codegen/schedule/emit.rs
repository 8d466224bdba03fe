//! Writes scheduled ops as paired instructions.

use super::bundle::Bundle;
use crate::base::target::Features;
use crate::ir::machine::{
    ALPHA, Address, HALVES, MachineArgument, MachineOp, MachineProgram, Operation, Pending, RGB, Sources,
    Unit, Write,
};
use crate::ir::paired::{AluOp, Argument, Coordinate, Fetch, Pair, Slot};
use crate::ir::program::Mask;

pub fn fetch(op: &MachineOp, acquires: bool) -> Fetch {
    let Operation::Fetch { op: kind, unit, texel, is_unscaled } = op.operation else {
        unreachable!("only fetches need the texture unit")
    };
    let mut fetch = Fetch { texel, unscaled: is_unscaled, acquires, ..Fetch::new(kind, unit) };
    if let Write::Temp(temp) = op.write {
        fetch.register = Address::from(temp).number();
        fetch.write = op.channels;
    }
    for (source, argument) in fetch.sources.iter_mut().zip(&op.arguments) {
        *source = Coordinate { register: argument.addresses[RGB][0].number(), swizzle: argument.swizzle };
    }
    fetch
}

/// Fills in an idle `pair`. The constants that were pending get their slots.
#[inline]
pub fn pair(bundle: &mut Bundle, machine: &mut MachineProgram, features: &Features, pair: &mut Pair) {
    if bundle.sources.has_pending() {
        settle_constants(bundle, machine, features);
    }
    let [rgb, alpha] = bundle.halves.map(|id| id.map(|id| &machine.ops[id]));
    fill_half(RGB, rgb, &bundle.sources, pair);
    fill_half(ALPHA, alpha, &bundle.sources, pair);
}

#[inline(never)]
fn settle_constants(bundle: &mut Bundle, machine: &mut MachineProgram, features: &Features) {
    for id in bundle.halves.into_iter().flatten() {
        for argument in &mut machine.ops[id].arguments {
            if let Pending::Constant(scalar) = argument.pending {
                bundle.sources.settle_constant(argument, scalar, &mut machine.constants, features);
            }
        }
    }
}

#[inline(always)]
fn fill_half(index: usize, op: Option<&MachineOp>, sources: &Sources, pair: &mut Pair) {
    let half = if index == RGB { &mut pair.rgb } else { &mut pair.alpha };
    half.sources = sources.addresses[index].map(Into::into);
    half.presubtract = sources.presubtract[index].unwrap_or_default();
    let Some(op) = op else { return };
    let channels = op.channels & HALVES[index];
    let (alu_op, arguments) = part_of(op, index);
    half.op = alu_op;
    half.omod = op.omod;
    half.saturate = op.saturate;
    let lanes = if index == ALPHA || alu_op.is_dot_product() { HALVES[index] } else { channels };
    for (to, argument) in half.arguments.iter_mut().zip(arguments) {
        *to = Argument {
            slot: sources.slot_of(argument),
            swizzle: argument.swizzle.only(lanes),
            negate: argument.negate,
            abs: argument.abs,
        };
    }
    if alu_op == AluOp::D2a {
        for (argument, lanes) in half.arguments.iter_mut().zip([Mask::XY, Mask::XY, Mask::Z]) {
            argument.swizzle = argument.swizzle.only(lanes);
        }
    } else if alu_op.is_derivative() {
        half.arguments[0].slot = Slot::Src0;
        half.arguments[2] = half.arguments[0];
    }
    match op.write {
        _ if channels.is_empty() => {}
        Write::Temp(temp) => (half.register, half.write) = (Address::from(temp).number(), channels),
        write => write_out(write, index, channels, pair),
    }
}

/// Sends `channels` of one half's result elsewhere than to a temporary.
#[inline(never)]
fn write_out(write: Write, index: usize, channels: Mask, pair: &mut Pair) {
    let half = if index == RGB { &mut pair.rgb } else { &mut pair.alpha };
    match write {
        Write::Color(target) => (half.target, half.output, pair.is_output) = (target, channels, true),
        Write::Depth => (pair.writes_depth, pair.is_output) = (true, true),
        Write::Condition(test) => pair.alu_result = channels.first().map(|lane| (lane, test)),
        Write::Nothing | Write::Temp(_) => {}
    }
}

/// What one `half` does for `op`. If the op takes both, one computes and the other repeats its result.
#[inline(always)]
fn part_of(op: &MachineOp, half: usize) -> (AluOp, &[MachineArgument]) {
    match (op.alu_op(), half) {
        (alu_op, _) if op.unit != Unit::Both => (alu_op, &op.arguments),
        (AluOp::Dp4, RGB) => (AluOp::Dp4, &op.arguments[..2]),
        (AluOp::Dp4, _) => (AluOp::Dp, &op.arguments[2..]),
        (alu_op, RGB) if alu_op.is_transcendental() => (AluOp::Sop, &[]),
        (alu_op, ALPHA) if alu_op.is_dot_product() => (AluOp::Dp, &[]),
        (alu_op, _) => (alu_op, &op.arguments),
    }
}
