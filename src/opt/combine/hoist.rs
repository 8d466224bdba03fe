//! Ops that read only constants: their results are known, or left to the CPU.

use super::linear::is_linear;
use super::rewriter::Rewriter;
use crate::ir::graph::{Graph, Kind, Op, OpId, Operand, Precision, Sink, Vector};
use crate::ir::program::{Channel, Mask, Omod};

fn is_hoistable(op: &Op) -> bool {
    op.sink == Sink::Free && op.kind.is_alu() && (op.kind != Kind::Mov || op.saturate)
}

/// Whether `term` is one of the things that are added up to make `sum`.
fn has_term(graph: &Graph, sum: Operand, term: Operand, depth: u32) -> bool {
    let Some([a, b, c]) = graph.args_of(sum, Kind::Mad).filter(|_| !sum.is_abs()) else { return false };
    let term = term.negated_if(sum.is_negated());
    let holds = |part: Operand| {
        part == term || (depth > 1 && !part.is_constant() && has_term(graph, part, term, depth - 1))
    };
    holds(c) || (b == Operand::ONE && holds(a))
}

/// Whether a sum is `(x + c) - c`, which rounds `x`.
fn takes_back_a_term(graph: &Graph, sum: &Op) -> bool {
    // A value that is taken back is read twice.
    let takes_back = |whole: Operand, part: Operand| {
        !whole.is_constant()
            && (part.is_constant() || graph.uses(part.value()) > 1)
            && has_term(graph, whole, -part, 3)
    };
    let cancels = |[a, _, c]: [Operand; 3]| !c.is_signless() && (takes_back(a, c) || takes_back(c, a));
    sum.lanes.iter().any(|lane| cancels(sum.lane_args(lane)))
}

/// Whether `op` is `x - frc(x)`, which is a whole number only if both of its terms are rounded alike.
fn is_floor(graph: &Graph, op: &Op) -> bool {
    let is_fraction_of = |term: Operand, whole: Operand| {
        let fraction = graph.args_of(term, Kind::Frc).filter(|_| graph[term.op()].is_precise());
        fraction.is_some_and(|[x, ..]| x.unsigned() == whole.unsigned())
    };
    let floors = |[a, _, c]: [Operand; 3]| is_fraction_of(c, a) || is_fraction_of(a, c);
    op.is_sum() && op.lanes.iter().any(|lane| floors(op.lane_args(lane)))
}

/// A bit for the ops among which another copy of a formula could have its counterpart of `op`. A floor goes with
/// its `FRC`.
fn family(graph: &Graph, op: &Op) -> u64 {
    1 << if is_floor(graph, op) { Kind::Frc } else { op.kind }.code()
}

impl Rewriter<'_> {
    /// Notes which ops are uniform and which reads are linear, and hoists the repeatable ops that may be.
    #[inline(never)]
    pub fn prepare_hoisting(&mut self, order: &[OpId]) {
        // The families of the repeatable ops that vary, and a bound on the steps of those that do not.
        let (mut varying, mut steps) = (0_u64, 0);
        let has_fractions = self.graph.landmarks.iter().any(|&id| self.graph[id].kind == Kind::Frc);
        let notes = self.notes.as_mut_slice();
        for &id in order {
            let (graph, op) = (&*self.graph, &self.graph[id]);
            if !op.kind.is_alu() {
                continue;
            }
            let (positions, is_sum) = (op.positions_for(op.lanes), op.is_sum());
            let is_floor = is_sum && has_fractions && is_floor(graph, op);
            let precision = op.precision.max(if is_floor { Precision::Repeatable } else { Precision::Free });
            // Repeatable ops are hoisted first, and so can read no others.
            let is_ready =
                |source: OpId| notes[source.index()].is_uniform && graph[source].precision >= precision;
            let is_uniform =
                |arg: &Vector| arg.all(positions & !arg.constants(), |operand| is_ready(operand.op()));
            let factors = [is_uniform(&op.args[0]), is_uniform(&op.args[1])];
            let is_uniform = factors == [true; 2]
                && is_uniform(&op.args[2])
                && is_hoistable(op)
                && precision != Precision::Exact;
            notes[id.index()].is_uniform = is_uniform;
            // What is compared must stay equal where it is equal.
            if is_sum && notes[id.index()].is_tested {
                op.for_each_operand(op.lanes, |operand| notes[operand.op().index()].is_tested = true);
            }
            if !is_floor && is_linear(op, |side| factors[side]) {
                op.for_each_operand(op.lanes, |operand| notes[operand.op().index()].linear_reads += 1);
            }
            match (precision, is_uniform) {
                (Precision::Free, _) => {}
                (_, true) => steps += 2 * positions.len(),
                (_, false) => varying |= family(graph, op),
            }
            if is_floor
                || (is_sum && precision == Precision::Free && !is_uniform && takes_back_a_term(graph, op))
            {
                self.graph[id].precision = precision.max(Precision::Repeatable);
            }
        }
        // It is all or none, since two copies of a formula must not be parted by the budget.
        if (1..=self.plan.strategy.hoisted_steps).contains(&steps) {
            self.hoist_repeatable(order, varying);
        }
    }

    /// The CPU rounds otherwise than the chip. So it takes over a repeatable op only if none of its family varies.
    fn hoist_repeatable(&mut self, order: &[OpId], varying: u64) {
        let mut results = alloc::vec![Vector::UNDEFINED; self.notes.len()];
        for &id in order {
            let mut op = self.graph[id];
            if op.precision != Precision::Repeatable || !self.notes_on(id).is_uniform {
                continue;
            }
            for operand in
                op.args.iter_mut().flat_map(|arg| &mut arg.0).filter(|operand| !operand.is_constant())
            {
                *operand = results[operand.op().index()][operand.value().lane()].modified_like(*operand);
            }
            results[id.index()] = Vector::from_fn(op.lanes, |lane| self.hoist(&op, lane));
        }
        // Backwards, since an op's family depends on what it reads.
        for &id in order.iter().rev() {
            let (op, constants) = (self.graph[id], results[id.index()]);
            if constants != Vector::UNDEFINED
                && !op.lanes.is_empty()
                && varying & family(self.graph, &op) == 0
            {
                self.id = id;
                self.become_constants(&op, constants);
            }
        }
    }

    /// An argument has one sign and one abs for all lanes, so the CPU applies those of constants that differ.
    pub fn even_out_constants(&mut self, id: OpId) {
        let op = &self.graph[id];
        let positions = op.positions_for(op.lanes);
        let lanes = if positions == Mask::XYZW { Mask::XYZ } else { positions };
        if lanes.len() < 2 || !op.kind.is_alu() || op.is_precise() {
            return;
        }
        for index in 0..3 {
            let arg = self.graph[id].args[index];
            let signed = lanes & !arg.numbers();
            if arg.are_constants(lanes) && signed.len() > 1 && !arg.has_one_modifier(signed) {
                for lane in signed.filter(|lane| !arg[lane].is_plain()) {
                    self.graph[id].args[index][lane] =
                        self.graph.derive(Kind::Mad, [arg[lane], Operand::ONE, Operand::ZERO]);
                }
            }
        }
    }

    /// Whether the results of `op` are known, or can be left to the CPU.
    pub fn has_constant_results(&self, op: &Op) -> bool {
        let is_hoisted =
            || self.may_hoist() && op.args.iter().all(|arg| arg.are_constants(op.positions_for(op.lanes)));
        (op.known.covers(op.lanes) || is_hoisted()) && !op.is_precise() && is_hoistable(op)
    }

    pub fn replace_by_constants(&mut self) {
        let op = self.graph[self.id];
        let constants = Vector::from_fn(op.lanes, |lane| {
            self.graph.estimate(self.id.lane(lane).into()).unwrap_or_else(|| self.hoist(&op, lane))
        });
        self.become_constants(&op, constants);
    }

    fn become_constants(&mut self, op: &Op, constants: Vector) {
        self.replace(self.id, Op { saturate: false, omod: Omod::Mul1, ..Rewriter::as_move(op, constants) });
        self.forward(op.lanes);
    }

    /// The constant for one lane of an op that reads only constants.
    fn hoist(&mut self, op: &Op, lane: Channel) -> Operand {
        let (graph, [a, b, c]) = (&mut *self.graph, op.lane_args(lane));
        let mut result = match op.kind {
            Kind::Dot => op.positions.iter().fold(Operand::ZERO, |sum, term| {
                graph.derive(Kind::Mad, [op.args[0][term], op.args[1][term], sum])
            }),
            Kind::Mov => a,
            Kind::Cnd => {
                let test = graph.derive(Kind::Mad, [-c, Operand::ONE, Operand::HALF]);
                graph.derive(Kind::Cmp, [test, a, b])
            }
            Kind::Ddx | Kind::Ddy => Operand::ZERO,
            kind => graph.derive(kind, op.lane_args(if kind.is_lanewise() { lane } else { Channel::X })),
        };
        if op.omod != Omod::Mul1 {
            let factor = graph.intern(op.omod.factor());
            result = graph.derive(Kind::Mad, [result, factor, Operand::ZERO]);
        }
        if op.saturate {
            result = graph.derive(Kind::Max, [result, Operand::ZERO, Operand::UNDEFINED]);
            result = graph.derive(Kind::Min, [result, Operand::ONE, Operand::UNDEFINED]);
        }
        result
    }
}
