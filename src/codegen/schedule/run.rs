//! The scheduler's buffers, and its state during one run.

use alloc::vec::Vec;

use super::candidates::Candidates;
use super::flow::Linker;
use super::nodes::{Node, Nodes, ReadySet};
use super::pressure::Pressure;
use super::ranking::Ranking;
use super::stages::Stages;
use crate::base::id::EntityId;
use crate::ir::machine::{MachineOpId, MachineProgram, Temp, Unit, Write};
use crate::ir::paired::{Pair, PairedInstruction, PairedProgram};
use crate::ir::program::{Channel, Mask};
use crate::opt::strategy::Plan;

/// The source lines behind one instruction, padded with zeros.
pub type Lines = [u32; 4];

/// The pass's buffers, and what it found out besides the code.
#[derive(Default)]
pub struct Scheduler {
    pub(super) nodes: Nodes,
    pub(super) pressure: Pressure,
    pub(super) stages: Stages,
    pub(super) ranking: Ranking,
    pub(super) ready: ReadySet,
    pub(super) candidates: Candidates,
    pub(super) lookups: Vec<MachineOpId>,
    pub linker: Linker,
    pub fetches: usize,
    /// One, and one more for each block of lookups that does not start the program.
    pub indirections: usize,
    /// By the id of the instruction, for an attempt that is shown.
    pub lines: Vec<Lines>,
}

pub(super) struct Run<'a> {
    pub machine: &'a mut MachineProgram,
    pub plan: &'a Plan,
    pub state: &'a mut Scheduler,
    pub code: &'a mut PairedProgram,
    /// The lowest rank that has not been issued.
    pub front: usize,
    pub follows_pressure: bool,
    /// How many ops have yet to be issued before only outputs are left.
    pub work_left: usize,
    /// How many blocks of lookups have been issued.
    pub lookup_blocks: u32,
    /// Where the latest one starts, for as long as other work can hide its latency.
    pub latency_window: Option<usize>,
    /// The number of the previous instruction, if it is a pair. Otherwise no pair has this number.
    pub latest_pair: u32,
}

impl Run<'_> {
    /// Notes the lines of `ops` for the instructions that have been added since the last note.
    #[inline(always)]
    pub fn note_lines(&mut self, ops: impl IntoIterator<Item = MachineOpId>) {
        if self.plan.is_shown {
            let mut lines = [0; 4];
            lines.iter_mut().zip(ops).for_each(|(line, op)| *line = self.machine.ops[op].line);
            self.state.lines.resize(self.code.instructions.len(), lines);
        }
    }

    pub fn push_filler(&mut self, is_output: bool) {
        self.code.instructions.push(PairedInstruction::Alu(Pair { is_output, ..Pair::default() }));
        self.note_lines([]);
    }

    /// The first op by rank that has not been issued.
    #[inline]
    pub fn first_unissued(&mut self) -> Option<MachineOpId> {
        loop {
            let op = *self.state.ranking.ops.get(self.front)?;
            if !self.state.nodes[op].is_issued() {
                return Some(op);
            }
            self.front += 1;
        }
    }

    /// Records that `id`, which is an op of the ALU or not, has run.
    #[inline(always)]
    pub fn issue<const IS_ALU: bool>(&mut self, id: MachineOpId) {
        let Scheduler { nodes, ready, pressure, .. } = &mut *self.state;
        let (nodes, dependences) = (nodes.as_mut_slice(), self.machine.dependences.as_slice());
        let node = &mut nodes[id.index()];
        self.work_left = self.work_left.saturating_sub(1);
        node.waits = Node::ISSUED;
        if IS_ALU {
            ready.toggle(node);
        }
        let is_lookup = !IS_ALU && node.unit == Unit::Texture;
        let mut next = self.machine.last_uses[id];
        while let Some(dependence) = next.map(|it| &dependences[it.index()]) {
            let user = &mut nodes[dependence.user.index()];
            if is_lookup {
                user.lookup_block = self.lookup_blocks;
            } else if IS_ALU && dependence.is_early {
                user.early_pair = self.latest_pair;
            }
            user.waits -= 1;
            if user.waits == 0 && user.needs_alu() {
                ready.toggle(user);
            }
            next = dependence.previous;
        }
        if self.follows_pressure {
            pressure.issue(self.machine, id);
        }
    }

    /// Tells the users of `id`, which was unplaced, that it went to `channel` of `temp`.
    #[inline]
    pub fn settle(&mut self, id: MachineOpId, temp: Temp, channel: Channel) {
        let MachineProgram { ops, dependences, last_uses, free_channels, .. } = &mut *self.machine;
        free_channels[temp] &= !Mask::from(channel);
        let (Write::Temp(own), mut next) = (ops[id].write, last_uses[id]) else { return };
        while let Some(dependence) = next.map(|it| &dependences[it]) {
            ops[dependence.user].arguments.iter_mut().for_each(|it| it.settle_temp(own, temp, channel));
            next = dependence.previous;
        }
    }
}
