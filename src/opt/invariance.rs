//! Marks the ops whose last bit matters as precise, so that how they are computed depends on their formula alone.
//!
//! Those are the ops behind depth, a kill, or something that amplifies a difference: `FRC`, `SIN`, `COS` or a
//! test for equality. Two copies of a noise hash then agree at a cell's edge, and a depth pre-pass gets the same
//! depth as the pass that shades.

use alloc::vec::Vec;
use core::mem::replace;

use crate::base::condition::require;
use crate::base::id::EntityId;
use crate::ir::flow::{BlockId, RegionId};
use crate::ir::graph::{Graph, Kind, Op, OpId, Operand, Precision, Sink};
use crate::ir::program::Test;

/// `FRC` of a known number below this loses so few bits that folding it leaves no seam.
const HARMLESS_MAGNITUDE: f32 = 256.0;

/// Whether a difference in the last bit of what `op` reads can make a large one in its result.
fn amplifies(graph: &Graph, op: &Op) -> bool {
    let is_harmless = |operand| {
        let number = graph.estimate(operand).and_then(|number| graph.number(number));
        number.is_some_and(|number| number.abs() < HARMLESS_MAGNITUDE)
    };
    match (op.kind, op.sink) {
        (_, Sink::Condition(Test::Zero | Test::NotZero)) => !graph.is_not_negative(op.args[0].0[0]),
        (Kind::Cmp, _) => !op.args[0].all(op.lanes, |test| !(test.is_abs() && test.is_negated())),
        (Kind::Frc | Kind::Sin | Kind::Cos, _) => {
            !op.known.covers(op.lanes) || !op.args[0].all(op.positions_for(op.lanes), is_harmless)
        }
        _ => false,
    }
}

/// Makes the `a * b - k` that a kill tests one `MAD`. It does so whatever else reads the product, so that the kill
/// still depends on its formula alone.
#[cold]
fn fuse_threshold(graph: &mut Graph, tested: OpId) -> Option<()> {
    let value = graph[tested].args[0].broadcast(graph[tested].lanes)?;
    let [term, one, threshold] = graph.args_of(value, Kind::Mad)?;
    let [a, b, zero] = graph.args_of(term, Kind::Mad)?;
    let (mut sum, product) = (graph[value.op()], &graph[term.op()]);
    let has_form = (one, zero) == (Operand::ONE, Operand::ZERO) && threshold.is_constant() && !term.is_abs();
    let is_free =
        !sum.is_precise() && !product.is_precise() && graph.flow.in_same_loop(product.block, sum.block);
    require(has_form && is_free && graph[tested].kind == Kind::Mov && product.sink == Sink::Free)?;
    let lane = value.value().lane();
    (sum.args[0][lane], sum.args[1][lane]) = (a.negated_if(term.is_negated()), b);
    graph[value.op()] = sum;
    Some(())
}

/// The pass's buffers.
#[derive(Default)]
pub struct Invariance {
    marked: Vec<bool>,
    marked_regions: Vec<bool>,
    pending: Vec<OpId>,
    /// Each phi with each op that writes it, since a phi does not name them.
    writers: Vec<(OpId, OpId)>,
}

impl Invariance {
    pub fn run(&mut self, graph: &mut Graph) {
        self.marked.clear();
        self.writers.clear();
        for at in 0..graph.landmarks.len() {
            let id = graph.landmarks[at];
            match (graph[id].kind, graph[id].sink) {
                (_, Sink::Kill) => _ = fuse_threshold(graph, id),
                (Kind::Kill, _) | (_, Sink::Depth) => self.mark_root(graph, id),
                (_, Sink::Phi(phi)) => self.writers.push((phi, id)),
                _ => {}
            }
        }
        self.spread(graph, Precision::Exact);
        for &id in graph.landmarks.iter().filter(|&&id| amplifies(graph, &graph[id])) {
            self.mark_root(graph, id);
        }
        self.spread(graph, Precision::Repeatable);
    }

    #[inline(never)]
    fn mark_root(&mut self, graph: &Graph, root: OpId) {
        self.marked.resize(graph.op_count(), false);
        let op = &graph[root];
        match op.kind {
            // What a select chooses between is not amplified.
            Kind::Cmp if op.sink != Sink::Depth => {
                (op.lanes & !op.args[0].constants()).iter().for_each(|lane| self.mark(op.args[0][lane].op()))
            }
            _ => self.mark(root),
        }
    }

    fn spread(&mut self, graph: &mut Graph, precision: Precision) {
        if self.pending.is_empty() {
            return;
        }
        self.marked_regions.clear();
        self.marked_regions.resize(graph.flow.regions.len(), false);
        self.writers.sort_unstable();
        while let Some(id) = self.pending.pop() {
            graph[id].precision = graph[id].precision.max(precision);
            let op = &graph[id];
            op.for_each_operand(op.lanes, |operand| self.mark(operand.op()));
            if op.kind == Kind::Kill || matches!(op.sink, Sink::Phi(_)) {
                self.mark_conditions(graph, op.block);
            }
            if op.kind == Kind::Phi {
                let first = self.writers.partition_point(|&(phi, _)| phi < id);
                let count = self.writers[first..].partition_point(|&(phi, _)| phi == id);
                (first..first + count).for_each(|at| self.mark(self.writers[at].1));
            }
        }
    }

    fn mark(&mut self, op: OpId) {
        if !replace(&mut self.marked[op.index()], true) {
            self.pending.push(op);
        }
    }

    /// Marks what decides whether, and how often, a pixel runs `block`.
    fn mark_conditions(&mut self, graph: &Graph, block: BlockId) {
        let mut id = graph.flow.blocks[block].region;
        while id != RegionId::TOP && !replace(&mut self.marked_regions[id.index()], true) {
            let region = &graph.flow.regions[id];
            let last = if region.innermost_loop == id { region.last } else { region.opener };
            for condition in
                graph.conditions.as_slice()[region.opener.index()..=last.index()].iter().flatten()
            {
                self.mark(*condition);
            }
            id = region.parent;
        }
    }
}
