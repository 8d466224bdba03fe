//! What selection does for a program that is short of constant slots.

use crate::base::target::Features;
use crate::ir::graph::{Graph, Kind, Op, Operand, Sink, Vector};
use crate::ir::machine::{Address, MachineOp, MachineProgram, Pending};
use crate::ir::program::{Mask, Omod};

/// `x * j + k` as `(x * (j / 2^n) + k / 2^n) * 2^n`, if the swizzle can supply both new numbers. That saves a
/// constant.
#[cold]
pub fn with_scale_as_omod(graph: &Graph, op: &Op) -> Option<Op> {
    let number = |index: usize| graph.number(op.args[index].broadcast(op.lanes)?);
    let (factor, addend) =
        number(1).zip(number(2)).filter(|_| op.kind == Kind::Mad && op.sink != Sink::Kill)?;
    let inline = |number: f32| {
        let magnitudes = [Operand::ZERO, Operand::HALF, Operand::ONE];
        let found = magnitudes.into_iter().find(|&it| graph.number(it) == Some(number.abs()))?;
        Some(Vector::splat(found.negated_if(number < 0.0)))
    };
    [1.0, factor.abs(), 2.0 * factor.abs()].into_iter().find_map(|scale| {
        let omod = Omod::from_factor(scale * op.omod.factor())?;
        Some(Op { args: [op.args[0], inline(factor / scale)?, inline(addend / scale)?], omod, ..*op })
    })
}

/// Gives each pending constant one place, in the holes that the vectors have left. The scheduler would store it
/// again whenever that let two ops pair.
#[cold]
pub fn store_scalars_once(machine: &mut MachineProgram, features: &Features) {
    // Three plain arguments fit an instruction whichever halves they read.
    let has_room = |op: &&mut MachineOp| {
        op.arguments.len() < 4
            && op
                .arguments
                .iter()
                .all(|argument| argument.addresses.iter().all(|half| half[1] == Address::NONE))
    };
    for argument in machine.ops.iter_mut().filter(has_room).flat_map(|op| &mut op.arguments) {
        if let Pending::Constant(scalar) = argument.pending
            && !(features.inline_literals && scalar.literal().is_some())
        {
            let cell = machine
                .constants
                .find(Mask::XYZW, scalar)
                .unwrap_or_else(|| machine.constants.store(Mask::XYZW, scalar));
            argument.settle_constant(cell.slot.into(), cell.channel, cell.is_negated);
        }
    }
}
