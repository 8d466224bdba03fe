//! Rewrites each op together with the ops that only it reads, so that it makes the most of one ALU operation.
//!
//! It needs use counts, and keeps them. A rewrite changes only the op at hand, whose values stay the same but
//! for rounding; the ops that it swallowed lose their lanes. The rewrites are in the table of `rules`.
//!
//! ```text
//! t = a * b; u = t + c; v = u * 2; out = sat(v)    becomes    out = sat((a * b + c) * 2)
//! ```

mod constants;
mod cues;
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
mod tallies;
mod vectors;

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use self::cues::Cues;
use self::rewriter::{Notes, Rewriter};
use self::rules::Attempt;
use self::tallies::Tallies;
use crate::base::id::restart;
use crate::ir::graph::{Graph, Kind, Op, OpId, Sink};
use crate::opt::strategy::{Choice, Plan};

/// Each rewrite swallows an op or moves a factor outwards, so few apply in a row.
const MAX_REWRITES: usize = 6;
/// For how many generations the ops that rules add are improved in turn.
const MAX_DEPTH: u32 = 2;
/// No rule adds more ops.
const MAX_ADDED: usize = 64;

/// The pass's buffers.
#[derive(Default)]
pub struct Combiner {
    order: Vec<OpId>,
    notes: Vec<Notes>,
    forwards: Vec<OpId>,
    tallies: Tallies,
}

impl Combiner {
    pub fn run(&mut self, graph: &mut Graph, plan: &Plan) {
        core::mem::swap(&mut self.order, &mut graph.order);
        restart(&mut graph.order, self.order.capacity());
        self.take_notes(graph);
        self.forwards.clear();
        self.tallies.reset();
        let Self { notes, forwards, tallies, .. } = self;
        let mut rewriter = Rewriter { graph, plan, notes, id: OpId::FIXED, forwards, tallies };
        if rewriter.may_hoist() {
            rewriter.prepare_hoisting(&self.order);
        }
        rewriter.improve_all(&self.order, MAX_DEPTH);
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
        for &id in &graph.landmarks {
            let op = &graph[id];
            match (op.kind, op.sink) {
                _ if op.lanes.is_empty() => {}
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
    fn improve_all(&mut self, ids: &[OpId], depth: u32) {
        for &id in ids {
            self.improve(id, depth);
        }
    }

    /// Rewrites `id` for as long as a rule applies, then gives it its place in the order.
    fn improve(&mut self, id: OpId, depth: u32) {
        let mut op = &self.graph[id];
        if op.lanes.is_empty() {
            return;
        }
        self.id = id;
        if !self.forwards.is_empty() {
            self.read_forwarded_operands();
            op = &self.graph[id];
        }
        if (!op.known.is_empty() || self.may_hoist()) && self.has_constant_results(op) {
            self.replace_by_constants();
            op = &self.graph[id];
        }
        if vectors::is_scattered(op) {
            self.vectorise_args(id);
            op = &self.graph[id];
        }
        for _ in 0..MAX_REWRITES {
            let may_go_on = match rules::for_op(self, op) {
                Some((attempt, cues)) => self.apply(attempt, cues, depth),
                None if op.kind == Kind::Mov => {
                    self.fuse_move(id);
                    // A condition may have become a select.
                    matches!(self.graph[id], Op { kind: Kind::Cmp, sink: Sink::Condition(_), .. })
                }
                None => false,
            };
            if !may_go_on {
                break;
            }
            op = &self.graph[id];
        }
        self.graph.order.push(id);
    }

    /// Applies a rule that had to wait until no reader could swallow `id`.
    fn finish(&mut self, id: OpId) {
        let op = &self.graph[id];
        if op.lanes.is_empty() {
            return;
        }
        if op.is_product() && rules::may_finish(self, op) {
            self.finish_product(id);
        }
        if self.may_hoist() {
            self.even_out_constants(id);
        }
        self.graph.order.push(id);
    }

    #[inline(never)]
    fn finish_product(&mut self, id: OpId) {
        let op = self.graph[id];
        self.id = id;
        if !op.is_precise()
            && op.sink != Sink::Kill
            && self.plan.decide(Choice::Finish, id, true)
            && let Some(new) = rules::finish_product(self, &op)
        {
            self.replace(id, new);
        }
    }

    /// Rewrites the op at hand by the first rule that applies. Says whether another might then.
    fn apply(&mut self, attempt: Attempt, cues: Cues, depth: u32) -> bool {
        if !self.plan.decide(Choice::Rewrite, self.id, self.plan.strategy.fuse) {
            return false;
        }
        let first_added = self.graph.order.len();
        let op = self.graph[self.id];
        let Some(new) = &attempt(self, &op, cues) else { return false };
        self.replace(self.id, *new);
        if depth > 0 && first_added < self.graph.order.len() {
            self.improve_added(first_added, depth - 1);
        }
        let is_plain_move = new.kind == Kind::Mov && !new.has_output_modifier();
        if is_plain_move {
            self.forward(new.lanes);
        }
        !is_plain_move
    }

    /// Improves the ops that a rule has just added. Their operands are theirs alone only now that the old op is gone.
    #[inline(never)]
    fn improve_added(&mut self, first: usize, depth: u32) {
        let (id, is_tested) = (self.id, self.notes_on(self.id).is_tested);
        self.notes.resize(self.graph.op_count(), Notes { is_tested, ..Notes::default() });
        let mut added = ArrayVec::<OpId, MAX_ADDED>::new();
        added.extend(self.graph.order.drain(first..));
        self.improve_all(&added, depth);
        self.id = id;
        self.read_forwarded_operands();
    }
}
