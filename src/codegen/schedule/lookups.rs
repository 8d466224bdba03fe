//! Emits blocks of lookups and kills.

use super::emit;
use super::nodes::{Node, StageId};
use super::run::{Run, Scheduler};
use super::stages::samples;
use crate::base::id::EntityId;
use crate::ir::machine::{MachineOpId, Unit};
use crate::ir::paired::PairedInstruction;

/// How many later stages are searched for lookups that could come along.
const REACH: usize = 64;

impl Run<'_> {
    /// Emits the lookups and kills of `stage` as one block.
    pub fn emit_lookups(&mut self, stage: StageId) {
        let Scheduler { nodes, ranking, lookups, .. } = &mut *self.state;
        lookups.clear();
        lookups.extend(ranking.ending(stage).iter().filter(|&&op| !nodes[op].is_issued()));
        let has_samples = lookups.iter().any(|&op| samples(&self.machine.ops[op]));
        if has_samples && !self.machine.flow.is_straight() && self.plan.strategy.block_size.is_none() {
            self.add_later_blocks(stage);
        }

        let has_semaphore = self.plan.features.semaphore;
        if !has_semaphore
            && matches!(self.code.instructions.iter().next_back(), Some(PairedInstruction::Fetch(_)))
        {
            self.push_filler(false);
        }
        self.lookup_blocks += 1;
        self.latest_pair += 1;
        self.latency_window = (has_semaphore && has_samples).then_some(self.code.instructions.len());
        let count = self.state.lookups.len();
        self.state.fetches += count;
        self.state.indirections += usize::from(!self.code.instructions.is_empty());
        for at in 0..count {
            let id = self.state.lookups[at];
            let op = &self.machine.ops[id];
            let fetch = emit::fetch(op, has_semaphore && at + 1 == count);
            self.code.instructions.push(PairedInstruction::Fetch(fetch));
            self.note_lines([id]);
            self.issue::<false>(id);
        }
    }

    /// A later stage of the same region comes along if all of its lookups are ready, since that saves its block.
    fn add_later_blocks(&mut self, stage: StageId) {
        let Scheduler { nodes, ranking, lookups, stages, .. } = &mut *self.state;
        let region = |stage: StageId| self.machine.flow.blocks[stages.blocks[stage]].region;
        let later_stages = (stage.index() + 1..stages.blocks.len()).take(REACH).map(StageId::new);
        for later in later_stages.filter(|&later| region(later) == region(stage)) {
            let can_come = |&op: &MachineOpId| {
                let Node { unit, waits, earliest, .. } = nodes[op];
                unit == Unit::Texture && waits == 0 && earliest <= stage
            };
            if ranking.ending(later).iter().all(can_come) {
                lookups.extend(ranking.ending(later));
            }
        }
    }
}
