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
use crate::ir::graph::{Graph, Kind, OpId, Sink};
use crate::ir::program::Mask;

/// The cost of something that must stay inside its arm.
const IMMOVABLE: u32 = 1 << 10;

/// A sweep follows a value back through one round of its loop. After this many, every phi is kept.
const MAX_SWEEPS: usize = 24;

#[derive(Default)]
struct Sweep {
    has_dead: bool,
    /// Whether a phi has gained a lane. If it heads a loop, some of its writers have not heard of that.
    found_more: bool,
}

#[derive(Clone, Copy, Default)]
struct RegionFacts {
    live: bool,
    /// Its ALU ops other than copies, or more than any cheap arm has if something must stay inside.
    cost: u32,
}

#[derive(Default)]
pub struct Pruner {
    /// For each op, the lanes whose reads have been counted.
    live: Vec<Mask>,
    /// For each block, whether the condition of its exit is needed.
    needs_condition: IdVec<BlockId, bool>,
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
        self.live.clear();
        self.live.resize(graph.op_count(), Mask::NONE);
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
        let mut sweep = self.sweep(graph, false);
        for count in 1.. {
            if !has_loops || !sweep.found_more {
                break;
            }
            sweep = self.sweep(graph, count >= MAX_SWEEPS);
        }
        if sweep.has_dead {
            graph.order.retain(|id| {
                graph.ops[id.index()].lanes = self.live[id.index()];
                !self.live[id.index()].is_empty()
            });
        }
        if !graph.flow.is_straight() {
            self.remove_cheap_arms(graph);
            self.renumber_blocks(graph);
        }
    }

    /// Walks backwards, and counts the reads of each lane that has been found to be read itself.
    #[inline]
    fn sweep(&mut self, graph: &mut Graph, keeps_phis: bool) -> Sweep {
        let Graph { ops, uses, order, flow, .. } = graph;
        let (mut sweep, mut needed_block) = (Sweep::default(), BlockId::FIRST);
        for &id in order.iter().rev() {
            let op = &ops[id.index()];
            let read = |id: OpId| Mask::of_counts(uses[id.index()]);
            let live = op.lanes
                & match (op.sink, op.kind) {
                    (Sink::Free, kind) if kind.is_alu() => read(id),
                    (Sink::Color(_) | Sink::Depth, _) | (_, Kind::Kill) => Mask::XYZW,
                    (Sink::Phi(_), _) | (_, Kind::Phi) if keeps_phis => Mask::XYZW,
                    (Sink::Phi(phi), _) => read(phi),
                    (Sink::Condition(_), _) => Mask::from_fn(|_| self.needs_condition[op.block]),
                    _ => read(id),
                };
            sweep.has_dead |= live != op.lanes || live.is_empty();
            let counted = core::mem::replace(&mut self.live[id.index()], live);
            if live == counted || !(counted.is_empty() || op.kind.is_lanewise() || op.kind == Kind::Phi) {
                continue;
            }
            sweep.found_more |= op.kind == Kind::Phi;
            let uses = uses.as_flattened_mut();
            op.for_each_operand(live & !counted, |operand| uses[operand.value().index()] += 1);
            if core::mem::replace(&mut needed_block, op.block) != op.block {
                self.need_block(flow, op.block);
            }
        }
        sweep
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
        for &id in &graph.order {
            let op = &graph[id];
            self.regions[graph.flow.blocks[op.block].region].cost += match op.kind {
                Kind::Mov | Kind::Input(_) => 0,
                kind if kind.is_alu() => 1,
                _ => IMMOVABLE,
            };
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
        for &id in &graph.order {
            let block = &mut graph.ops[id.index()].block;
            *block = self.numbers[self.destinations[*block]];
        }
        let by_block = graph.order.iter().map(|&id| (graph[id].block.index(), id));
        self.buckets.sort(by_block, graph.flow.blocks.len(), &mut self.order);
        core::mem::swap(&mut graph.order, &mut self.order);
    }
}
