//! Runs an op in the spare lanes of another that has the RGB unit.

use arrayvec::ArrayVec;

use super::bundle::Bundle;
use crate::base::target::Features;
use crate::ir::machine::{
    ALPHA, MachineArgument, MachineOp, MachineOpId, MachineProgram, Operation, RGB, Sources, Unit, Write,
};
use crate::ir::paired::AluOp;
use crate::ir::program::Mask;

/// The lanes that a guest takes, and the host's arguments and the instruction's sources with it there.
type Merger = (Mask, ArrayVec<MachineArgument, 4>, Sources);

impl Bundle {
    /// The RGB unit's op, if it could compute more lanes.
    #[inline]
    pub fn host(&self, machine: &MachineProgram) -> Option<MachineOpId> {
        use AluOp::{Cmp, Cnd, Frc, Mad, Max, Min};
        self.halves[RGB].filter(|&host| {
            let op = &machine.ops[host];
            op.channels != Mask::XYZ
                && matches!(op.alu_op(), Mad | Min | Max | Cmp | Cnd | Frc)
                && !op.keeps_form
        })
    }

    /// Puts `guest` in spare lanes of the [`host`](Self::host). Says whether it fits.
    #[inline(always)]
    #[must_use]
    pub fn merge(
        &mut self,
        guest: MachineOpId,
        host: MachineOpId,
        machine: &mut MachineProgram,
        features: &Features,
    ) -> bool {
        let ops = [&machine.ops[guest], &machine.ops[host]];
        let is_unplaced = ops[0].unit == Unit::Either;
        if !are_alike(ops) {
            return false;
        }
        let Some((lanes, arguments, sources)) = self.find_merger(ops, machine, features) else {
            return false;
        };
        let host = &mut machine.ops[host];
        host.operation = Operation::Alu(host.alu_op());
        host.arguments = arguments;
        host.channels |= lanes;
        self.sources = sources;
        self.members.push((guest, lanes.first().filter(|_| is_unplaced)));
        true
    }

    #[inline(never)]
    fn find_merger(
        &self,
        [guest, host]: [&MachineOp; 2],
        machine: &MachineProgram,
        features: &Features,
    ) -> Option<Merger> {
        let pick = |index: usize| match guest.arguments.get(index) {
            Some(argument) => argument,
            None if index == ZERO => &MachineArgument::ZERO,
            None => &MachineArgument::UNUSED,
        };
        let pairs =
            |form: &'static [usize; 3]| host.arguments.iter().zip(form.iter().map(|&index| pick(index)));
        let mut usable = ArrayVec::<_, 4>::new();
        for form in forms(guest, host.alu_op()) {
            if pairs(form).all(|(own, other)| own.may_merge(other, features)) {
                usable.push(form);
            }
        }
        if usable.is_empty() {
            return None;
        }
        let merger = |lanes: Mask, form| {
            let merged = pairs(form).map(|(own, other)| own.merged(host.channels, other, lanes, features));
            let arguments: ArrayVec<_, 4> = merged.collect::<Option<_>>()?;
            let mut sources = Sources::default().with(&arguments, false)?;
            if let Some(alpha) = self.halves[ALPHA].map(|alpha| &machine.ops[alpha]) {
                sources = sources.with(&alpha.arguments, alpha.is_derivative())?;
            }
            Some((lanes, arguments, sources))
        };
        let merger_in = |lanes: Mask| usable.iter().find_map(|&form| merger(lanes, form));
        match (guest.write, host.write) {
            (Write::Temp(_), Write::Temp(temp)) if guest.unit == Unit::Either => {
                let free = machine.free_channels[temp] & Mask::XYZ & !host.channels;
                // With free swizzles, one lane is as good as another.
                free.iter()
                    .take(if features.any_swizzle { 1 } else { 3 })
                    .find_map(|lane| merger_in(lane.into()))
            }
            (Write::Temp(_) | Write::Color(_), _)
                if guest.write == host.write && !guest.channels.intersects(host.channels) =>
            {
                merger_in(guest.channels)
            }
            _ => None,
        }
    }
}

/// Whether one operation, with one destination, could do for both.
#[inline(always)]
fn are_alike([guest, host]: [&MachineOp; 2]) -> bool {
    (guest.unit == Unit::Either || guest.write == host.write)
        && (guest.alu_op() == host.alu_op()
            || (guest.operation == Operation::Copy && host.alu_op() != AluOp::Frc))
        && !guest.keeps_form
        && (guest.omod, guest.saturate) == (host.omod, host.saturate)
}

/// Beside the places of an op's own arguments, a form can pick these.
const ZERO: usize = 3;
const ANYTHING: usize = 4;

/// The ways in which `op` can be written as a `host`, as picks for A, B and C.
fn forms(op: &MachineOp, host: AluOp) -> &'static [[usize; 3]] {
    match (op.operation, host) {
        (Operation::Copy, AluOp::Mad) => &[[0, 1, 2], [1, 0, 2], [ZERO, ZERO, 0]],
        (Operation::Copy, _) => &[[0, 0, ANYTHING]],
        (_, AluOp::Mad) if op.arguments[1] == MachineArgument::ONE => {
            &[[0, 1, 2], [2, 1, 0], [1, 0, 2], [1, 2, 0]]
        }
        (_, AluOp::Mad | AluOp::Min | AluOp::Max) => &[[0, 1, 2], [1, 0, 2]],
        _ => &[[0, 1, 2]],
    }
}
