//! Chooses the ops of the next ALU instruction.

use super::bundle::Bundle;
use super::candidates::{Classes, Set, members};
use super::emit;
use super::nodes::{Node, StageId};
use super::run::Run;
use crate::base::costs;
use crate::base::id::EntityId;
use crate::ir::flow::BlockId;
use crate::ir::machine::{ALPHA, MachineOpId, RGB, Write, half_of};
use crate::ir::paired::{Pair, PairedInstruction};
use crate::opt::strategy::Choice;

impl Run<'_> {
    /// Emits one ALU instruction of `stage`. Fails only if an op does not fit an instruction by itself.
    #[must_use]
    #[inline(always)]
    pub fn emit_pair(&mut self, stage: StageId, last_block: BlockId) -> Option<()> {
        self.find_candidates(stage, last_block);
        let classes = self.state.candidates.classes();
        let work = if self.work_left > 0 { !classes.outputs } else { Set::MAX };
        self.latency_window =
            self.latency_window.filter(|&start| self.code.instructions.len() - start < costs::LOOKUP_LATENCY);
        let (leader, barred) = match self.latency_window {
            Some(_) => self.lead_while_hiding(stage, &classes, work)?,
            None => (members(classes.due & work).next()?, 0),
        };

        let (op, mut taken, open) = (self.state.candidates.op(leader), 1 << leader, work & !barred);
        // A scalar leaves the RGB unit to others, unless they want the alpha unit more.
        let takes_rgb = if classes.either & taken == 0 {
            classes.alpha & taken == 0
        } else {
            let is_alpha_wanted =
                (classes.alpha & open).trailing_zeros() < (classes.rgb & open).trailing_zeros();
            self.plan.decide_by(Choice::Unit, op.index(), is_alpha_wanted)
        };
        let mut bundle = Bundle::default();
        bundle.start(op, if takes_rgb { RGB } else { ALPHA }, self.machine)?;

        // A `NOP` costs a whole cycle, which is more than an idle half does.
        let avoids_nop = classes.need_nop & taken == 0 && self.plan.strategy.avoid_nops;
        let hasty = if avoids_nop { classes.need_nop & !classes.outputs } else { 0 };
        taken |= self.fill(&mut bundle, &classes, open & !hasty & !taken);
        // An output may join the last of the other work.
        if bundle.members.len() == self.work_left {
            taken |= self.fill(&mut bundle, &classes, classes.outputs & !barred & !taken);
        }
        if taken & classes.stalls != 0 {
            self.latency_window = None;
        }
        self.commit(&mut bundle);
        Some(())
    }

    /// The op to lead while other work can still hide the latency of a block of lookups, and the candidates that
    /// are held back since they would wait for it.
    fn lead_while_hiding(&self, stage: StageId, classes: &Classes, work: Set) -> Option<(usize, Set)> {
        let node = |at: usize| -> &Node { &self.state.nodes[self.state.candidates.op(at)] };
        let blocks = &self.machine.flow.blocks;
        let current = self.state.stages.blocks[stage];
        let must_run = |block| block == current || blocks[block].region == blocks[current].region;
        // A scalar that nothing waits for is sure to find an idle half later, so it leads only a long stretch.
        let (mut length, mut in_alpha, mut first, mut first_urgent) = (0, 0, None, None);
        for at in members(self.state.candidates.all() & work & !classes.stalls) {
            let node = node(at);
            if must_run(node.block) {
                first = first.or(Some(at));
                length += node.free_height;
                in_alpha += classes.alpha >> at & 1;
                // Two ops for the alpha unit take two instructions, and the ops that wait can join the second.
                if length >= costs::MIN_HIDING_WORK || in_alpha > 1 {
                    return Some((first?, classes.stalls));
                }
                let is_urgent = classes.either >> at & 1 == 0 || node.height > costs::OP_HEIGHT;
                first_urgent = first_urgent.or(is_urgent.then_some(at));
            }
        }
        let leader = first_urgent.or_else(|| members(classes.due & work).next())?;
        let can_wait = |&at: &usize| node(at).height + costs::STALL_SLACK <= node(leader).height;
        let stalls = if classes.stalls >> leader & 1 == 0 { classes.stalls } else { 0 };
        Some((leader, members(stalls).filter(can_wait).fold(0, |set, at| set | 1 << at)))
    }

    /// Adds those of the `open` candidates that fit, and returns them. Each takes an idle half, or else spare lanes
    /// of the RGB unit.
    #[inline(always)]
    fn fill(&mut self, bundle: &mut Bundle, classes: &Classes, open: Set) -> Set {
        let [rgb, alpha, either] = [classes.rgb, classes.alpha, classes.either].map(|set| set & open);
        let mut taken = self.fill_half(bundle, RGB, rgb);
        taken |= self.fill_half(bundle, RGB, either);
        if (rgb | either) != taken
            && let Some(host) = bundle.host(self.machine)
        {
            taken |= self.fill_lanes(bundle, host, rgb & !taken);
            taken |= self.fill_lanes(bundle, host, either & !taken);
        }
        taken | self.fill_half(bundle, ALPHA, (alpha | either) & !taken)
    }

    #[inline(always)]
    fn fill_half(&mut self, bundle: &mut Bundle, half: usize, set: Set) -> Set {
        if bundle.halves[half].is_some() {
            return 0;
        }
        for at in members(set) {
            if bundle.add(self.state.candidates.op(at), half, self.machine, self.plan.features) {
                return 1 << at;
            }
        }
        0
    }

    #[inline(always)]
    fn fill_lanes(&mut self, bundle: &mut Bundle, host: MachineOpId, set: Set) -> Set {
        let mut taken = 0;
        for at in members(set) {
            let guest = self.state.candidates.op(at);
            taken |= Set::from(bundle.merge(guest, host, self.machine, self.plan.features)) << at;
        }
        taken
    }

    #[inline]
    fn commit(&mut self, bundle: &mut Bundle) {
        let at = self.code.instructions.push(const { PairedInstruction::Alu(Pair::FILLER) });
        if let PairedInstruction::Alu(pair) = &mut self.code.instructions[at] {
            emit::pair(bundle, self.machine, self.plan.features, pair);
        }
        self.latest_pair += 1;
        self.note_lines(bundle.members.iter().map(|member| member.0));
        for &(id, channel) in &bundle.members {
            self.issue::<true>(id);
            if let Some(channel) = channel
                && let Some(writer) = bundle.halves[half_of(channel)]
                && let Write::Temp(temp) = self.machine.ops[writer].write
            {
                self.settle(id, temp, channel);
            }
        }
    }
}
