//! Removes what folding has left unread, counts uses, and takes out arms that are not worth a jump.
//!
//! ```text
//! IF c; t = ...; ELSE; t = 0; ENDIF    becomes    t = 0; IF c; t = ...; ENDIF
//! ```

use alloc::vec::Vec;

use super::flattening::is_cheap_arm;
use crate::base::buckets::Buckets;
use crate::base::id::{EntityId, IdVec};
use crate::ir::flow::{BlockId, ControlFlow, Exit, RegionId};
use crate::ir::graph::{Graph, Kind, Op, OpId, Sink};
use crate::ir::program::Mask;

/// The cost of something that must stay inside its arm.
const IMMOVABLE: u32 = 1 << 10;

/// A sweep follows a value back through one round of its loop. After this many, every phi is kept.
const MAX_SWEEPS: usize = 24;

/// A stretch of the order whose ops are all in one block.
#[derive(Clone, Copy)]
struct Run {
    block: BlockId,
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, Default)]
struct RegionFacts {
    live: bool,
    /// Its ALU ops other than copies, or more than any cheap arm has if something must stay inside.
    cost: u32,
}

#[derive(Default)]
pub struct Pruner {
    /// For each block, whether the condition of its exit is needed.
    needs_condition: IdVec<BlockId, bool>,
    /// From last to first, and then by their new blocks.
    runs: Vec<Run>,
    sorted_runs: Vec<Run>,
    buckets: Buckets,
    order: Vec<OpId>,
    regions: IdVec<RegionId, RegionFacts>,
    /// For each block, the one that its ops go to.
    destinations: IdVec<BlockId, BlockId>,
    /// For each block, whether its exit is deleted, so that it runs on into the next.
    merges: IdVec<BlockId, bool>,
    numbers: IdVec<BlockId, BlockId>,
}

impl Pruner {
    pub fn run(&mut self, graph: &mut Graph) {
        self.regions.reset(graph.flow.regions.len(), RegionFacts::default());
        self.needs_condition.reset(graph.flow.blocks.len(), false);
        let mut has_loops = false;
        for (id, block) in graph.flow.blocks.ids().zip(graph.flow.blocks.iter()) {
            if !matches!(block.exit, Exit::Next | Exit::If | Exit::Else | Exit::EndIf) {
                has_loops = true;
                self.regions[block.region].cost = IMMOVABLE;
                self.needs_condition[id] = true;
                self.need_block(&graph.flow, id);
            }
        }
        if has_loops {
            self.trim_phis(graph);
        }
        let first = self.sweep(graph, has_loops);
        if graph.flow.is_straight() {
            graph.order.drain(..first);
        } else {
            self.remove_cheap_arms(graph);
            self.renumber_blocks(graph);
        }
    }

    /// The lanes of `op` that are needed, going by the reads that have been counted.
    fn needed(&self, id: OpId, op: &Op, uses: &[[u32; 4]], keeps_phis: bool) -> Mask {
        let read = |id: OpId| Mask::of_counts(uses[id.index()]);
        match op.sink {
            Sink::Free if op.kind != Kind::Kill && (op.kind != Kind::Phi || !keeps_phis) => {
                op.lanes & read(id)
            }
            Sink::Phi(phi) if !keeps_phis => op.lanes & read(phi),
            Sink::Condition(_) if !self.needs_condition[op.block] => Mask::NONE,
            _ => op.lanes,
        }
    }

    /// Drops the lanes of phis that nothing needs. In a loop, their writers learn of a read only in the next sweep.
    #[cold]
    fn trim_phis(&mut self, graph: &mut Graph) {
        let Graph { ops, uses, order, flow, .. } = graph;
        let mut found = None;
        let is_settled = (0..MAX_SWEEPS).any(|_| {
            let mut phi_lanes = 0;
            for &id in order.iter().rev() {
                let op = &ops[id.index()];
                let live = self.needed(id, op, uses, false);
                if !live.is_empty() {
                    op.for_each_operand(live, |operand| uses.as_flattened_mut()[operand.value().index()] = 1);
                    self.need_block(flow, op.block);
                    phi_lanes += if op.kind == Kind::Phi { live.len() } else { 0 };
                }
            }
            found.replace(phi_lanes) == Some(phi_lanes)
        });
        for &id in order.iter().filter(|_| is_settled) {
            ops[id.index()].lanes = self.needed(id, &ops[id.index()], uses, false);
        }
        uses.fill([0; 4]);
    }

    /// Walks backwards, drops the lanes that are not read, and counts the reads of the others.
    /// What is left of the order moves to its end, and starts at the place that is returned.
    fn sweep(&mut self, graph: &mut Graph, keeps_phis: bool) -> usize {
        let (ops, order) = (graph.ops.as_mut_slice(), graph.order.as_mut_slice());
        let uses = &mut graph.uses[..ops.len()];
        let (mut start, mut block) = (order.len(), BlockId::END);
        self.runs.clear();
        for at in (0..order.len()).rev() {
            let id = order[at];
            let op = &mut ops[id.index()];
            op.lanes = self.needed(id, op, uses, keeps_phis);
            if op.lanes.is_empty() {
                continue;
            }
            if op.block != block {
                block = op.block;
                self.start_run(&graph.flow, block, start);
            }
            start -= 1;
            order[start] = id;
            op.for_each_operand(op.lanes, |operand| uses.as_flattened_mut()[operand.value().index()] += 1);
        }
        self.start_run(&graph.flow, BlockId::FIRST, start);
        start
    }

    #[cold]
    fn start_run(&mut self, flow: &ControlFlow, block: BlockId, end: usize) {
        if let Some(later) = self.runs.last_mut() {
            later.start = end;
        }
        self.runs.push(Run { block, start: end, end });
        self.need_block(flow, block);
    }

    /// Keeps the branches that lead to `block`.
    fn need_block(&mut self, flow: &ControlFlow, block: BlockId) {
        let mut id = flow.blocks[block].region;
        while id != RegionId::TOP && !core::mem::replace(&mut self.regions[id].live, true) {
            self.needs_condition[flow.regions[id].opener] = true;
            id = flow.regions[id].parent;
        }
    }

    fn remove_cheap_arms(&mut self, graph: &mut Graph) {
        for &Run { block, start, end } in &self.runs {
            let cost = &mut self.regions[graph.flow.blocks[block].region].cost;
            for &id in &graph.order[start..end] {
                if !is_cheap_arm(*cost) {
                    break;
                }
                *cost += match graph[id].kind {
                    Kind::Mov | Kind::Input(_) => 0,
                    kind if kind.is_alu() => 1,
                    _ => IMMOVABLE,
                };
            }
        }
        self.destinations.clear();
        self.destinations.extend(graph.flow.blocks.ids());
        self.merges.reset(graph.flow.blocks.len(), false);
        for opener in graph.flow.blocks.ids() {
            // An ELSE that has just become an IF does not start a branch of its own.
            if graph.flow.blocks[opener].exit == Exit::If
                && graph.flow.region_of(opener.next()).opener == opener
            {
                self.simplify_branch(graph, opener);
            }
        }
    }

    fn simplify_branch(&mut self, graph: &mut Graph, opener: BlockId) {
        let flow = &graph.flow;
        let then_end = flow.region_of(opener.next()).last;
        let else_end = flow.region_of(then_end.next()).last;
        let facts = |block| self.regions[flow.blocks[block].region];
        let (then, otherwise) = (facts(then_end), facts(else_end));
        let is_cheap = |arm: RegionFacts, first, last| !arm.live || (first == last && is_cheap_arm(arm.cost));
        let else_is_cheap = is_cheap(otherwise, then_end.next(), else_end);
        let then_is_cheap = is_cheap(then, opener.next(), then_end);
        if !then.live && !otherwise.live {
            for block in [opener, then_end, else_end] {
                self.merges[block] = true;
            }
        } else if else_is_cheap && then.live && !(then_is_cheap && then.cost < otherwise.cost) {
            self.destinations[else_end] = opener;
            self.merges[then_end] = true;
        } else if then_is_cheap && let Some(condition) = graph.conditions[opener] {
            self.merges[opener] = true;
            graph.flow.blocks[then_end].exit = Exit::If;
            graph.conditions[then_end] = Some(condition);
            if let Sink::Condition(test) = &mut graph[condition].sink {
                *test = test.inverse();
            }
        }
    }

    /// Fuses the blocks whose exits are gone, and sorts the ops by block.
    fn renumber_blocks(&mut self, graph: &mut Graph) {
        let blocks = &mut graph.flow.blocks;
        self.numbers.clear();
        let (mut next, mut region) = (BlockId::FIRST, None);
        for id in blocks.ids() {
            self.numbers.push(next);
            let mut block = blocks[id];
            block.region = *region.get_or_insert(block.region);
            if !self.merges[id] {
                blocks[next] = block;
                graph.conditions[next] = graph.conditions[id];
                next = next.next();
                region = None;
            }
        }
        blocks.truncate(next.index());
        for region in graph.flow.regions.iter_mut().skip(1) {
            region.opener = self.numbers[region.opener];
            region.last = self.numbers[region.last];
        }
        let number = |run: &Run| self.numbers[self.destinations[run.block]];
        let by_block = self.runs.iter().rev().map(|run| (number(run).index(), *run));
        self.buckets.sort(by_block, graph.flow.blocks.len(), &mut self.sorted_runs);
        self.order.clear();
        for run in &self.sorted_runs {
            let (ids, block) = (&graph.order[run.start..run.end], number(run));
            self.order.extend_from_slice(ids);
            if block != run.block {
                ids.iter().for_each(|id| graph.ops[id.index()].block = block);
            }
        }
        core::mem::swap(&mut graph.order, &mut self.order);
    }
}
