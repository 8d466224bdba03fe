//! Rewrites each op together with the ops that only it reads, so that it makes the most of one ALU operation.
//!
//! It needs use counts, and keeps them. A rewrite changes only the op at hand, whose values stay the same but
//! for rounding; the ops that it swallowed lose their lanes. The rewrites are in the table of `rules`.
//!
//! ```text
//! t = a * b; u = t + c; v = u * 2; out = sat(v)    becomes    out = sat((a * b + c) * 2)
//! ```

mod constants;
mod hoist;
mod linear;
mod powers;
mod products;
mod ranges;
mod rewriter;
mod rules;
mod selects;
mod sinks;
mod sums;
mod vectors;

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use self::rewriter::{Notes, Rewriter};
use crate::ir::graph::{Graph, Kind, Op, OpId, Sink};
use crate::opt::strategy::{Choice, Plan};

/// Each rewrite swallows an op or moves a factor outwards, so few apply in a row.
const MAX_REWRITES: usize = 6;
/// For how many generations the ops that rules add are improved in turn.
const MAX_DEPTH: u32 = 2;

/// The pass's buffers.
#[derive(Default)]
pub struct Combiner {
    order: Vec<OpId>,
    notes: Vec<Notes>,
}

impl Combiner {
    pub fn run(&mut self, graph: &mut Graph, plan: &Plan) {
        core::mem::swap(&mut self.order, &mut graph.order);
        graph.order.clear();
        self.take_notes(graph);
        let mut rewriter =
            Rewriter { graph, plan, notes: &mut self.notes, id: OpId::FIXED, has_forwards: false };
        if rewriter.may_hoist() {
            rewriter.prepare_hoisting(&self.order);
        }
        for &id in &self.order {
            rewriter.improve(id, MAX_DEPTH);
        }
        if plan.strategy.fuse {
            core::mem::swap(&mut self.order, &mut rewriter.graph.order);
            rewriter.graph.order.clear();
            for &id in &self.order {
                rewriter.finish(id);
            }
        }
    }

    fn take_notes(&mut self, graph: &Graph) {
        self.notes.clear();
        self.notes.resize(graph.op_count(), Notes::default());
        for &id in &self.order {
            let op = &graph[id];
            match (op.kind, op.sink) {
                (Kind::Dot, _) => {
                    op.for_each_operand(op.lanes, |operand| self.notes[operand.op().index()].dot_reads += 1);
                    self.notes[id.index()].is_cosine = ranges::is_cosine(graph, op);
                }
                (Kind::Cmp, _) | (_, Sink::Condition(_)) => {
                    op.lanes
                        .iter()
                        .for_each(|lane| self.notes[op.args[0][lane].op().index()].is_tested = true);
                }
                _ => {}
            }
        }
    }
}

impl Rewriter<'_> {
    /// Rewrites `id` for as long as a rule applies, then gives it its place in the order.
    fn improve(&mut self, id: OpId, depth: u32) {
        if self.graph[id].lanes.is_empty() {
            return;
        }
        self.id = id;
        if self.has_forwards {
            self.read_forwarded_operands();
        }
        if self.graph.has_estimates || self.may_hoist() {
            self.replace_by_constants();
        }
        if self.plan.decide(Choice::Vectorise, id, self.plan.strategy.vectorise) {
            self.vectorise_args(id);
        }
        for _ in 0..MAX_REWRITES {
            let op = &self.graph[id];
            let rules = rules::for_op(op);
            if op.kind == Kind::Mov {
                self.fuse_move(id);
                // A condition may have become a select.
                if matches!(self.graph[id], Op { kind: Kind::Cmp, sink: Sink::Condition(_), .. }) {
                    continue;
                }
                break;
            }
            if rules.is_empty()
                || !(self.may_own_operand(op) || self.may_hoist())
                || !self.plan.decide(Choice::Rewrite, id, self.plan.strategy.fuse)
            {
                break;
            }
            let (op, first_added) = (*op, self.graph.order.len());
            let Some(new) = rules.iter().find_map(|rule| rule(self, &op)) else { break };
            self.replace(id, new);
            if depth > 0 && first_added < self.graph.order.len() {
                self.improve_added(first_added, depth - 1);
            }
            if new.kind == Kind::Mov && !new.has_output_modifier() {
                self.forward(new.lanes);
                break;
            }
        }
        self.graph.order.push(id);
    }

    /// Improves the ops that a rule has just added. Their operands are theirs alone only now that the old op is gone.
    fn improve_added(&mut self, first: usize, depth: u32) {
        let (id, is_tested) = (self.id, self.notes_on(self.id).is_tested);
        self.notes.resize(self.graph.op_count(), Notes { is_tested, ..Notes::default() });
        let added: ArrayVec<OpId, 64> = self.graph.order.drain(first..).collect();
        added.iter().for_each(|&added| self.improve(added, depth));
        self.id = id;
        if self.has_forwards {
            self.read_forwarded_operands();
        }
    }

    /// Applies a rule that had to wait until no reader could swallow `id`.
    #[inline]
    fn finish(&mut self, id: OpId) {
        let op = &self.graph[id];
        if op.lanes.is_empty() {
            return;
        }
        let rules = rules::last_for_op(op);
        if !rules.is_empty() && self.plan.decide(Choice::Finish, id, true) {
            self.id = id;
            let op = *op;
            if let Some(new) = rules.iter().find_map(|rule| rule(self, &op)) {
                self.replace(id, new);
            }
        }
        self.graph.order.push(id);
    }

    /// Whether any argument comes from an op that a rule could swallow. Most ops go no further than this.
    #[inline]
    fn may_own_operand(&self, op: &Op) -> bool {
        let positions = op.positions_for(op.lanes);
        let max_reads = match (op.kind, positions.len()) {
            (Kind::Mad, 1 | 2) => 2,
            (Kind::Mad, _) => 4,
            _ => u32::MAX,
        };
        let Some(first) = positions.first() else { return false };
        op.args.iter().map(|arg| arg[first]).any(|operand| {
            !operand.is_constant()
                && self.graph.uses(operand.value()) <= max_reads
                && self.graph[operand.op()].kind.is_alu()
        })
    }
}
