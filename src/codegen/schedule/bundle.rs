//! Builds one ALU instruction out of machine ops.

use arrayvec::ArrayVec;

use crate::base::target::Features;
use crate::ir::machine::{
    ALPHA, MachineArgument, MachineOp, MachineOpId, MachineProgram, Operation, RGB, Sources, Unit, Write,
};
use crate::ir::paired::AluOp;
use crate::ir::program::{Channel, Mask};

/// An instruction under construction. Whatever it holds fits the hardware.
#[derive(Default)]
pub struct Bundle {
    /// The op of each unit. One that needs both is in both.
    pub halves: [Option<MachineOpId>; 2],
    pub sources: Sources,
    /// Every op, with its channel if it was unplaced. Those in no half run in spare lanes of the RGB unit's.
    pub members: ArrayVec<(MachineOpId, Option<Channel>), 4>,
}

impl Bundle {
    /// Gives `id` the idle `half`, or both if it needs them. Says whether it fits.
    #[inline]
    #[must_use]
    pub fn add(
        &mut self,
        id: MachineOpId,
        half: usize,
        machine: &mut MachineProgram,
        features: &Features,
    ) -> bool {
        let op = &machine.ops[id];
        if let Some(other) = self.halves[1 - half]
            && matches!(
                (op.write, machine.ops[other].write),
                (Write::Color(_), Write::Depth) | (Write::Depth, Write::Color(_))
            )
            && !features.forms.color_beside_depth
        {
            return false;
        }
        let before = self.sources;
        if self.sources.add_all(&op.arguments, op.alu_op().is_derivative()).is_none() {
            self.sources = before;
            return false;
        }
        self.halves[half] = Some(id);
        let channel =
            (op.unit == Unit::Either).then_some(if half == ALPHA { Channel::W } else { Channel::X });
        match channel {
            Some(channel) => machine.ops[id].channels = channel.into(),
            None if op.unit == Unit::Both => self.halves = [Some(id); 2],
            None => {}
        }
        self.members.push((id, channel));
        true
    }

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

    /// Puts `id` in spare lanes of the [`host`](Self::host). Says whether it fits.
    #[inline(always)]
    #[must_use]
    pub fn merge(
        &mut self,
        id: MachineOpId,
        host_id: MachineOpId,
        machine: &mut MachineProgram,
        features: &Features,
    ) -> bool {
        let (guest, host) = (&machine.ops[id], &machine.ops[host_id]);
        let is_alike = guest.alu_op() == host.alu_op()
            || (guest.operation == Operation::Copy && host.alu_op() != AluOp::Frc);
        (guest.unit == Unit::Either || guest.write == host.write)
            && is_alike
            && !guest.keeps_form
            && (guest.omod, guest.saturate) == (host.omod, host.saturate)
            && self.merge_alike(id, host_id, machine, features)
    }

    #[inline(never)]
    fn merge_alike(
        &mut self,
        id: MachineOpId,
        host_id: MachineOpId,
        machine: &mut MachineProgram,
        features: &Features,
    ) -> bool {
        let (guest, host) = (&machine.ops[id], &machine.ops[host_id]);
        let mut usable = ArrayVec::<[&MachineArgument; 3], 4>::new();
        for form in forms(guest, host.alu_op()) {
            let picked = form.map(|index| {
                guest.arguments.get(index).unwrap_or(if index == ZERO {
                    &MachineArgument::ZERO
                } else {
                    &MachineArgument::UNUSED
                })
            });
            if host.arguments.iter().zip(picked).all(|(own, other)| own.may_merge(other, features)) {
                usable.push(picked);
            }
        }
        if usable.is_empty() {
            return false;
        }
        let (is_unplaced, mut choices) = (guest.unit == Unit::Either, ArrayVec::<Mask, 3>::new());
        match (guest.write, host.write) {
            (Write::Temp(_), Write::Temp(temp)) if is_unplaced => {
                choices.extend(
                    (machine.free_channels[temp] & Mask::XYZ & !host.channels).iter().map(Mask::from),
                );
                // With free swizzles, one lane is as good as another.
                choices.truncate(if features.any_swizzle { 1 } else { 3 });
            }
            (Write::Temp(_) | Write::Color(_), _)
                if guest.write == host.write && !guest.channels.intersects(host.channels) =>
            {
                choices.push(guest.channels)
            }
            _ => {}
        }
        let found = choices.into_iter().find_map(|lanes| {
            Some((
                lanes,
                usable.iter().find_map(|form| self.merged_arguments(form, lanes, host, machine, features))?,
            ))
        });
        drop(usable);
        let Some((lanes, (arguments, sources))) = found else { return false };
        let host = &mut machine.ops[host_id];
        host.operation = Operation::Alu(host.alu_op());
        host.arguments = arguments;
        host.channels |= lanes;
        self.sources = sources;
        self.members.push((id, lanes.first().filter(|_| is_unplaced)));
        true
    }

    /// The arguments of `host` if it also computes `lanes` from `guest`, and the instruction's sources then.
    fn merged_arguments(
        &self,
        guest: &[&MachineArgument; 3],
        lanes: Mask,
        host: &MachineOp,
        machine: &MachineProgram,
        features: &Features,
    ) -> Option<(ArrayVec<MachineArgument, 4>, Sources)> {
        let mut arguments = ArrayVec::new();
        for (own, other) in host.arguments.iter().zip(guest) {
            arguments.push(own.merged(host.channels, other, lanes, features)?);
        }
        let mut sources = Sources::default().with(&arguments, false)?;
        if let Some(alpha) = self.halves[ALPHA].map(|alpha| &machine.ops[alpha]) {
            sources = sources.with(&alpha.arguments, alpha.alu_op().is_derivative())?;
        }
        Some((arguments, sources))
    }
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
