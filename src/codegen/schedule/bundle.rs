//! Builds one ALU instruction out of machine ops.

use arrayvec::ArrayVec;

use crate::base::target::Features;
use crate::ir::machine::{ALPHA, MachineOp, MachineOpId, MachineProgram, Sources, Unit, Write};
use crate::ir::program::Channel;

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
    /// An instruction in which `id` has `half`, or both if it needs them.
    #[inline(always)]
    pub fn start(&mut self, id: MachineOpId, half: usize, machine: &mut MachineProgram) -> Option<()> {
        let op = &mut machine.ops[id];
        self.sources.add_all(&op.arguments, op.is_derivative())?;
        self.seat(id, half, op);
        Some(())
    }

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
        if op.is_output()
            && let Some(other) = self.halves[1 - half]
            && matches!(
                (op.write, machine.ops[other].write),
                (Write::Color(_), Write::Depth) | (Write::Depth, Write::Color(_))
            )
            && !features.forms.color_beside_depth
        {
            return false;
        }
        let before = self.sources;
        if self.sources.add_all(&op.arguments, op.is_derivative()).is_none() {
            self.sources = before;
            return false;
        }
        self.seat(id, half, &mut machine.ops[id]);
        true
    }

    #[inline(always)]
    fn seat(&mut self, id: MachineOpId, half: usize, op: &mut MachineOp) {
        self.halves[half] = Some(id);
        let channel =
            (op.unit == Unit::Either).then_some(if half == ALPHA { Channel::W } else { Channel::X });
        match channel {
            Some(channel) => op.channels = channel.into(),
            None if op.unit == Unit::Both => self.halves = [Some(id); 2],
            None => {}
        }
        self.members.push((id, channel));
    }
}
