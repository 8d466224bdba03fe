//! Products: regrouped so that constants meet, and so that scalar factors leave the RGB unit, which is the busy one.

use arrayvec::ArrayVec;

use super::constants::Rounding;
use super::ranges::{is_moderate_number, normalised_by};
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::base::costs;
use crate::ir::graph::{Kind, Op, Operand, Sink, Vector};
use crate::ir::program::{Channel, Mask, Omod};
use crate::opt::strategy::Choice;

type Factors = ArrayVec<Vector, 8>;

/// What a multiplication of `lanes` costs.
fn cost(is_scalar: bool) -> u32 {
    if is_scalar { costs::SCALAR_OP } else { costs::RGB_OP }
}

/// Adds the factors of `value` to `factors`, and returns what the multiplications that it took apart cost.
fn collect_factors(
    rewriter: &Rewriter<'_>,
    reader: &Op,
    value: &Vector,
    factors: &mut Factors,
    depth: u32,
) -> u32 {
    let lanes = reader.lanes;
    let first = lanes.first().unwrap_or(Channel::X);
    // A scalar factor of a vector product is read once for each lane.
    let may_be_product =
        depth > 0 && rewriter.peek_mad(value[first]).is_some_and(|args| args[2] == Operand::ZERO);
    let inner =
        may_be_product.then(|| rewriter.owned_mad_in(reader, value, lanes)).flatten().filter(Op::is_product);
    let Some(Op { args: [a, b, _], .. }) = inner else {
        factors.push(*value);
        return 0;
    };
    let is_scalar = value.broadcast(lanes).is_some();
    let operands = if is_scalar { [a, b].map(|factor| Vector::splat(factor[first])) } else { [a, b] };
    let depth = if is_scalar && lanes.len() > 1 { 0 } else { depth - 1 };
    cost(is_scalar)
        + operands.iter().map(|factor| collect_factors(rewriter, reader, factor, factors, depth)).sum::<u32>()
}

/// The factors of a product, by the unit that can multiply them.
#[derive(Default)]
struct Groups {
    scalars: Factors,
    vectors: Factors,
}

impl Groups {
    fn push(&mut self, factor: Vector, lanes: Mask) {
        if factor.broadcast(lanes).is_some() { &mut self.scalars } else { &mut self.vectors }.push(factor);
    }

    fn len(&self) -> usize {
        self.scalars.len() + self.vectors.len()
    }

    fn is_mixed(&self) -> bool {
        !self.scalars.is_empty() && !self.vectors.is_empty()
    }

    /// What the multiplications cost, but for the last, which stays in the op at hand.
    fn cost(&self) -> u32 {
        let spared = if self.is_mixed() { 1 } else { 2 };
        let steps = |group: &Factors| group.len().saturating_sub(spared) as u32;
        steps(&self.scalars) * cost(true) + steps(&self.vectors) * cost(false)
    }

    /// Whether no new product has two factors that could each be near an end of the range.
    fn stay_in_range(&self, rewriter: &Rewriter<'_>, lanes: Mask) -> bool {
        let is_safe = |group: &Factors| {
            let mut extremes = group.iter().filter(|factor| !rewriter.is_moderate(factor, lanes));
            group.len() < 2 || extremes.nth(1).is_none()
        };
        // Two factors make only the product that the source makes too.
        self.len() == 2 || (is_safe(&self.scalars) && is_safe(&self.vectors))
    }
}

/// `((v * s) * w) * t` as `(v * w) * (s * t)`, with the constants among the factors folded into one.
pub fn regroup(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    // Among scalars only constants gain by meeting.
    let first = op.lanes.first()?;
    let may_gain = op.lanes.len() > 1
        || op.args[..2].iter().any(|factor| has_constant_factor(rewriter, factor[first], 2));
    (may_gain || rewriter.plan.decide(Choice::Reassociate, rewriter.id, false))
        .then(|| regroup_to_depth(rewriter, op, 2))?
}

fn has_constant_factor(rewriter: &Rewriter<'_>, product: Operand, depth: u32) -> bool {
    let Some([a, b, Operand::ZERO]) = rewriter.peek_mad(product) else { return product.is_constant() };
    depth > 0 && (has_constant_factor(rewriter, b, depth - 1) || has_constant_factor(rewriter, a, depth - 1))
}

fn regroup_to_depth(rewriter: &mut Rewriter<'_>, op: &Op, depth: u32) -> Option<Op> {
    let (lanes, mut factors) = (op.lanes, Factors::new());
    let before: u32 =
        op.args[..2].iter().map(|factor| collect_factors(rewriter, op, factor, &mut factors, depth)).sum();
    if before == 0 {
        return None;
    }
    let (mut groups, mut constant) = (Groups::default(), None);
    for &factor in &factors {
        constant = match constant {
            _ if !rewriter.can_fold(&factor, lanes) => {
                groups.push(factor, lanes);
                constant
            }
            Some(other) => {
                Some(rewriter.fold_mad(lanes, [&other, &factor, &Vector::ZERO], Rounding::Allowed)?)
            }
            None => Some(factor),
        };
    }
    let number = constant.and_then(|constant| rewriter.graph.number(constant.broadcast(lanes)?));
    // A modifier would scale an addend too.
    let as_modifier = number.filter(|number| groups.len() > 1 && (op.is_product() || number.abs() == 1.0));
    let omod = as_modifier.and_then(|number| Omod::from_factor(number.abs() * op.omod.factor()));
    if let (None, Some(constant)) = (omod, constant) {
        groups.push(constant, lanes);
    }
    let is_allowed = groups.len() >= 2
        && groups.cost() <= before
        && (rewriter.plan.strategy.reassociate || !groups.is_mixed());
    if !is_allowed || !rewriter.plan.decide(Choice::Reassociate, rewriter.id, groups.cost() < before) {
        return None;
    }
    if !groups.stay_in_range(rewriter, lanes) {
        // The source's own products are in range, so fewer of them are taken apart.
        return (depth > 1).then(|| regroup_to_depth(rewriter, op, depth - 1)).flatten();
    }
    let [a, b] = multiply_groups(rewriter, op, &mut groups)?;
    let a = if omod.is_some() && number < Some(0.0) { -a } else { a };
    Some(Op { args: [a, b, op.args[2]], omod: omod.unwrap_or(op.omod), ..*op })
}

/// Emits all multiplications but the last, and returns the factors of that one.
fn multiply_groups(rewriter: &mut Rewriter<'_>, op: &Op, groups: &mut Groups) -> Option<[Vector; 2]> {
    let (lanes, first) = (op.lanes, op.lanes.first()?);
    // What is ready first is multiplied first.
    for group in [&mut groups.scalars, &mut groups.vectors] {
        group.sort_unstable_by_key(|factor| {
            (!factor[first].is_constant(), factor[first].op().index(), factor[first].bits())
        });
    }
    let last = if groups.is_mixed() { None } else { groups.scalars.pop().or_else(|| groups.vectors.pop()) };
    let mut multiply = |group: &Factors| {
        group
            .iter()
            .copied()
            .reduce(|product, factor| rewriter.emit_mad(op, lanes, [product, factor, Vector::ZERO]))
    };
    let [a, b] = match (multiply(&groups.vectors), multiply(&groups.scalars)) {
        (Some(vector), Some(scalar)) => [vector, scalar],
        (one, other) => [last?, one.or(other)?],
    };
    Some(if a.are_numbers(lanes) { [b, a] } else { [a, b] })
}

/// `(x * 2^n) * (x * 2^n)` as `x * x` with an output modifier.
pub fn unscale_square(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (graph, lanes, root) = (&*rewriter.graph, op.lanes, &op.args[0]);
    require(root.equals(&op.args[1], lanes) && root.all(lanes, |operand| graph.uses(operand.value()) == 2))?;
    let scaled = rewriter
        .behind(op, root, lanes)
        .filter(|scaled| scaled.is_product() && !scaled.has_output_modifier())?;
    let factor = graph.number(scaled.args[1].broadcast(lanes)?)?;
    let omod = Omod::from_factor(factor * factor * op.omod.factor())?;
    Some(Op { args: [scaled.args[0], scaled.args[0], Vector::ZERO], omod, ..*op })
}

/// `(x * 2^n + k) * y` as `(x + k / 2^n) * y` with an output modifier. A presubtract can then do the sum,
/// which takes a smoothstep from three operations to two.
pub fn unscale_sum(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let lanes = op.lanes;
    let (side, inner, omod, scale) = (0..2).find_map(|side| {
        rewriter
            .peek_mad(op.args[side][lanes.first()?])
            .filter(|[_, scale, offset]| scale.is_number() && offset.is_number())?;
        let inner = rewriter
            .owned_mad(op, side)
            .filter(|inner| inner.args[2].are_numbers(lanes) && !inner.is_sum())?;
        let scale = rewriter.graph.number(inner.args[1].broadcast(lanes)?)?;
        let is_bias = scale.abs() == 2.0 && inner.args[2].is(Operand::ONE.negated_if(scale > 0.0), lanes);
        Some((side, inner, Omod::from_factor(scale.abs() * op.omod.factor()).filter(|_| !is_bias)?, scale))
    })?;
    let inverse = Vector::splat(rewriter.graph.intern(1.0 / scale.abs()));
    let offset = rewriter.fold_mad(lanes, [&inner.args[2], &inverse, &Vector::ZERO], Rounding::Forbidden)?;
    let x = if scale < 0.0 { -inner.args[0] } else { inner.args[0] };
    let sum = rewriter.emit_mad(op, lanes, [x, Vector::ONE, offset]);
    Some(Op { args: [sum, op.args[1 - side], Vector::ZERO], omod, ..*op })
}

/// `normalize(x - 0.5)` as `normalize(2x - 1)`, which a presubtract computes with no constant.
///
/// It changes the ops behind `op` and leaves that to further rules.
pub fn normalise_biased(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (graph, lanes) = (&*rewriter.graph, op.lanes);
    let (vector, scale) = scaled_vector(op, lanes)?;
    let id = vector.source(lanes)?;
    let sum = &graph[id];
    require(sum.is_sum() && sum.args[2].is(-Operand::HALF, sum.lanes) && !sum.has_output_modifier())?;
    let (squared, terms) = normalised_by(graph, scale)?;
    let [square, ..] = graph.args_of(scale, Kind::Rsq)?;
    let is_private = graph.uses(scale.value()) == lanes.len() as u32
        && graph.uses(square.value()) == 1
        && sum.lanes.iter().all(|lane| {
            let reads = |vector: &Vector, lanes: Mask| (vector.reads_of(id.lane(lane)) & lanes).len();
            (reads(&vector, lanes), reads(squared, terms), graph.uses(id.lane(lane))) == (1, 1, 3)
        });
    if is_private && terms.len() == sum.lanes.len() && sum.sink == Sink::Free && !sum.is_precise() {
        let (sum, two) = (*sum, Vector::splat(rewriter.graph.intern(2.0)));
        rewriter.replace(
            id,
            Op { args: [sum.args[0], two.only(sum.lanes), -Vector::ONE.only(sum.lanes)], ..sum },
        );
    }
    None
}

/// `dot(v * s, w)` as `dot(v, w) * s`. The dot product then need not wait for `s` either.
pub fn factor_out_of_dot(rewriter: &mut Rewriter<'_>, dot: &Op) -> Option<Op> {
    if !rewriter.plan.strategy.reassociate || dot.lanes.len() > 1 {
        return None;
    }
    let scalings = [0, 1].map(|side| scaling_for_dots(rewriter, dot, side));
    let factor = match scalings.map(|scaling| scaling.map(|(_, scalar)| Vector::splat(scalar))) {
        [Some(a), Some(b)] => rewriter.emit_mad(dot, dot.lanes, [a, b, Vector::ZERO]),
        [one, other] => one.or(other)?,
    };
    let args = [0, 1].map(|side| scalings[side].map_or(dot.args[side], |(vector, _)| vector));
    let bare = Op { positions: dot.positions, ..dot.beside(Kind::Dot, dot.lanes, &args) };
    for (op, change) in [(&bare, 1), (dot, -1)] {
        op.for_each_operand(op.lanes, |operand| {
            if let Some(notes) = rewriter.notes.get_mut(operand.op().index()) {
                notes.dot_reads = notes.dot_reads.saturating_add_signed(change);
            }
        });
    }
    Some(Op { kind: Kind::Mad, args: [rewriter.emit(bare), factor, Vector::ZERO], ..*dot })
}

/// The vector and the scalar behind one side of a dot product, if only a few dot products need their product.
fn scaling_for_dots(rewriter: &Rewriter<'_>, dot: &Op, side: usize) -> Option<(Vector, Operand)> {
    let (graph, terms) = (&*rewriter.graph, dot.positions);
    let id = dot.args[side][terms.first()?].op();
    let source = &graph[id];
    if source.kind != Kind::Mad || source.has_output_modifier() || source.is_precise() || !source.is_product()
    {
        return None;
    }
    let reads = rewriter.reads_of(id);
    // The choice goes by the vector, since it pays only if all of its dot products make the same one.
    let is_few = reads <= rewriter.plan.strategy.dots_per_scaling * terms.len() as u32;
    if rewriter.notes_on(id).dot_reads != reads || !rewriter.plan.decide(Choice::Reassociate, id, is_few) {
        return None;
    }
    let (vector, scalar) = scaled_vector(&rewriter.behind(dot, &dot.args[side], terms)?, terms)?;
    // The source has squared a vector that it normalises, so that is within the root of the range.
    let is_in_range = normalised_by(graph, scalar).is_some()
        || rewriter.is_moderate(&Vector::splat(scalar), Mask::X) && scalar.is_number()
        || rewriter.is_moderate(&vector, terms);
    is_in_range.then_some((vector, scalar))
}

fn scaled_vector(product: &Op, lanes: Mask) -> Option<(Vector, Operand)> {
    let [a, b, _] = product.args;
    match [a, b].map(|factor| factor.broadcast(lanes)) {
        [None, Some(scalar)] => Some((a, scalar)),
        [Some(scalar), None] => Some((b, scalar)),
        _ => None,
    }
}

/// `max(x * k, 0)` as `max(x, 0) * k`, for a positive number, where the readers' own constants can take that in.
pub fn factor_out_of_max(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (lanes, id) = (op.lanes, rewriter.id);
    require(
        op.args[1].is(Operand::ZERO, lanes) && rewriter.notes_on(id).linear_reads >= rewriter.reads_of(id),
    )?;
    // `x * k` or `(x + 1) * k`, as `x`, the addend and `k`.
    let scaled = |reader: &Op, side| {
        let [x, k, addend] = rewriter.owned_mad(reader, side)?.args;
        let (x, k) = if k.broadcast(lanes)?.is_negated() { (-x, -k) } else { (x, k) };
        let has_form = addend.is(Operand::ZERO, lanes) || addend.equals(&k, lanes);
        (has_form && k.all(lanes, |k| is_moderate_number(rewriter.graph, k) && k != Operand::ONE))
            .then_some((x, addend, k))
    };
    let ((x, addend, k), cofactor) = scaled(op, 0).map(|found| (found, None)).or_else(|| {
        let product = rewriter.owned_mad(op, 0).filter(Op::is_product)?;
        (0..2).find_map(|side| Some((scaled(&product, side)?, Some(product.args[1 - side]))))
    })?;
    let mut value = if addend.is(Operand::ZERO, lanes) {
        x
    } else {
        rewriter.emit_mad(op, lanes, [x, Vector::ONE, Vector::ONE])
    };
    if let Some(cofactor) = cofactor {
        value = rewriter.emit_mad(op, lanes, [value, cofactor, Vector::ZERO]);
    }
    let bounded = rewriter.emit(op.beside(Kind::Max, lanes, &[value, Vector::ZERO]));
    Some(Op { kind: Kind::Mad, args: [bounded, k, Vector::ZERO], ..*op })
}
