//! How large values can be, which decides whether a product may be regrouped or a bound made a clamp.

use super::rewriter::Rewriter;
use crate::ir::graph::{Graph, Kind, Op, Operand, Vector};
use crate::ir::program::{Channel, Mask};

/// Numbers within this factor of 1 cannot take a product far towards the ends of float24's range.
const MODERATE: f32 = 256.0;

pub fn is_moderate_number(graph: &Graph, number: Operand) -> bool {
    graph
        .number(number)
        .is_some_and(|number| number == 0.0 || (1.0 / MODERATE..=MODERATE).contains(&number.abs()))
}

pub fn is_large_number(graph: &Graph, number: Operand) -> bool {
    graph.number(number).is_some_and(|number| number.abs() > MODERATE)
}

/// The vector behind `operand`, if that is the reciprocal of its length.
pub fn normalised_by(graph: &Graph, operand: Operand) -> Option<(&Vector, Mask)> {
    let [square, ..] = graph.args_of(operand, Kind::Rsq)?;
    let dot = &graph[square.op()];
    let is_length = dot.kind == Kind::Dot
        && !dot.has_output_modifier()
        && dot.args[0].equals(&dot.args[1], dot.positions);
    is_length.then_some((&dot.args[0], dot.positions))
}

/// Whether `operand` is a component of a vector, over that vector's length.
fn is_normalised(graph: &Graph, operand: Operand) -> Option<(Operand, Operand)> {
    let [a, b, _] = graph.args_of(operand, Kind::Mad).filter(|args| args[2] == Operand::ZERO)?;
    [(a, b), (b, a)].into_iter().find(|&(component, scale)| {
        normalised_by(graph, scale)
            .is_some_and(|(vector, lanes)| vector.reads_of(component.value()).intersects(lanes))
    })
}

/// Whether both vectors of `dot` are no longer than 1, since they are parts of normalised ones.
pub fn is_cosine(graph: &Graph, dot: &Op) -> bool {
    let is_unit = |arg: &Vector| {
        let (mut components, mut shared_scale) = (Vector::UNDEFINED, None);
        dot.positions.iter().all(|position| {
            is_normalised(graph, arg[position]).is_some_and(|(component, scale)| {
                let is_new = components.reads_of(component.value()).is_empty();
                components[position] = component;
                is_new && *shared_scale.get_or_insert(scale.value()) == scale.value()
            })
        })
    };
    dot.args[..2].iter().all(is_unit)
}

impl Rewriter<'_> {
    /// Whether multiplying by `lanes` of `factor` earlier or later than the source does keeps a product in range.
    ///
    /// R500 has twice float24's exponents, so there only a number can be too extreme.
    pub fn is_moderate(&self, factor: &Vector, lanes: Mask) -> bool {
        factor.all(factor.distinct(lanes), |operand| match operand.is_number() {
            true => is_moderate_number(self.graph, operand),
            false => self.plan.features.max_exponent > 2 * 62 || self.is_bounded(operand, 3),
        })
    }

    /// Whether 0 times `lanes` of `factor` is sure to be 0.
    pub fn vanishes_times_zero(&self, factor: &Vector, lanes: Mask) -> bool {
        self.plan.features.zero_times_anything
            || factor.all(lanes, |operand| self.is_finite_value(operand, 3))
    }

    /// Whether `operand` is bounded, but for one constant factor in each term.
    fn is_finite_value(&self, operand: Operand, depth: u32) -> bool {
        if operand.is_constant() {
            return self.graph.stays_finite(operand);
        }
        let holds = |operand| depth > 0 && self.is_finite_value(operand, depth - 1);
        let is_term = |a, b| self.is_bounded(a, 3) && holds(b);
        self.is_bounded(operand, 3)
            || self
                .graph
                .args_of(operand, Kind::Mad)
                .is_some_and(|[a, b, c]| holds(c) && (is_term(a, b) || is_term(b, a)))
    }

    /// Whether `operand` is a power of something that lies between 0 and 1, to a positive number.
    fn is_power_of_fraction(&self, operand: Operand) -> bool {
        let graph = &*self.graph;
        let exponent = graph[operand.op()].args[0][Channel::X];
        let logarithm = match graph.args_of(exponent, Kind::Mad) {
            Some([logarithm, factor, Operand::ZERO]) if graph.number(factor) > Some(0.0) => logarithm,
            _ => exponent,
        };
        let source = &graph[logarithm.op()];
        exponent.is_plain()
            && logarithm.is_plain()
            && source.kind == Kind::Lg2
            && graph.is_saturated(source.args[0][Channel::X])
    }

    /// Whether `operand` is provably not much more than 1 in magnitude, or is a texel.
    fn is_bounded(&self, operand: Operand, depth: u32) -> bool {
        let op = &self.graph[operand.op()];
        let [a, b, c] = op.lane_args(operand.value().lane());
        let holds = |operand| depth > 0 && self.is_bounded(operand, depth - 1);
        match op.kind {
            Kind::Number(_) => is_moderate_number(self.graph, operand),
            Kind::Lookup(..) | Kind::Frc | Kind::Sin | Kind::Cos => true,
            _ if op.saturate || self.notes_on(operand.op()).is_cosine => true,
            Kind::Ex2 => self.is_power_of_fraction(operand),
            Kind::Cmp => holds(b) && holds(c),
            Kind::Min | Kind::Max | Kind::Cnd => holds(b) && holds(a),
            Kind::Mad => holds(c) && holds(b) && holds(a),
            _ => false,
        }
    }
}

/// `max(dot(m, n), 0)` as a clamp, where `m` and `n` are normalised. The dot product can then do it.
pub fn clamp_cosine(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let is_cosine = op.args[1].is(Operand::ZERO, op.lanes)
        && op.args[0].all(op.lanes, |operand| rewriter.notes_on(operand.op()).is_cosine);
    is_cosine.then(|| Op { saturate: true, ..Rewriter::as_move(op, op.args[0]) })
}

/// Whether `op` is `a - a * t`, the half of a blend that must vanish where `t` is 1.
pub fn is_fade(op: &Op) -> bool {
    let fades = |[a, b, c]: [Operand; 3]| {
        let is_opposite = (a.is_negated() != b.is_negated()) != c.is_negated();
        is_opposite && !c.is_signless() && [a.unsigned(), b.unsigned()].contains(&c.unsigned())
    };
    op.kind == Kind::Mad && op.lanes.iter().any(|lane| fades(op.lane_args(lane)))
}
