//! Sums: fused with a product or a dot product, or factored so that a presubtract can do them.

use arrayvec::ArrayVec;

use super::constants::Rounding;
use super::ranges::is_fade;
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::ir::graph::{Kind, Op, Operand, Vector};
use crate::ir::program::Mask;
use crate::opt::strategy::Choice;

const MAX_CHAIN: usize = 8;

type Chain = ArrayVec<Op, MAX_CHAIN>;

/// `a * b + c` as one `MAD`. The two units of a sum of four lanes may each take a product of their own.
pub fn fuse_product(rewriter: &mut Rewriter<'_>, sum: &Op) -> Option<Op> {
    let fuse = |lanes: Mask| {
        let first = lanes.first()?;
        // Fusing the later product leaves the earlier one time to be ready.
        let second_is_later = sum.args[0][first].op().index() < sum.args[2][first].op().index();
        let sides = if rewriter.plan.decide(Choice::Reassociate, rewriter.id, second_is_later) {
            [2, 0]
        } else {
            [0, 2]
        };
        sides.into_iter().find_map(|side| {
            let product = rewriter.owned_mad_in(sum, &sum.args[side], lanes).filter(Op::is_product)?;
            Some([product.args[0], product.args[1], sum.args[2 - side]])
        })
    };
    let args = fuse(sum.lanes).or_else(|| {
        let [rgb, alpha] = [Mask::XYZ, Mask::W].map(|half| fuse(half).filter(|_| sum.lanes == Mask::XYZW));
        rgb.or(alpha)?;
        let [rgb, alpha] = [rgb, alpha].map(|args| args.unwrap_or(sum.args));
        Some([0, 1, 2].map(|index| rgb[index].with(Mask::W, &alpha[index])))
    })?;
    Some(Op { args, ..*sum })
}

/// `a * 2^n + c` as one `MAD`. That product is exact, so the sum keeps every bit.
pub fn fuse_exact_product(rewriter: &mut Rewriter<'_>, sum: &Op) -> Option<Op> {
    let graph = &*rewriter.graph;
    let is_power_of_two = |factor| graph.number(factor).is_some_and(|number: f32| number.to_bits() << 9 == 0);
    [0, 2].into_iter().find_map(|side| {
        let source = &graph[sum.args[side][sum.lanes.first()?].op()];
        require(source.is_product() && !source.has_output_modifier())?;
        let [a, b, _] = rewriter.owned(sum, &sum.args[side], sum.lanes)?.args;
        b.all(sum.lanes, is_power_of_two).then_some(Op { args: [a, b, sum.args[2 - side]], ..*sum })
    })
}

/// Adds the `MAD`s that end in `arg`, each the addend of the one before, for as long as `reader` alone needs them.
fn follow_chain(rewriter: &Rewriter<'_>, reader: &Op, arg: &Vector, chain: &mut Chain) {
    let mut next = rewriter.owned_mad_in(reader, arg, reader.lanes);
    while let Some(link) = next.filter(|&link| chain.try_push(link).is_ok()) {
        next = rewriter.owned_mad(&link, 2);
    }
}

/// `reader` as the last of the products in `chain`, which are added to `start` in turn.
fn rebuild_chain(rewriter: &mut Rewriter<'_>, reader: &Op, chain: &[Op], start: Vector) -> Op {
    let add = |sum, link: &Op| rewriter.emit_mad(reader, reader.lanes, [link.args[0], link.args[1], sum]);
    let rest = chain[1..].iter().rev().fold(start, add);
    Op { args: [chain[0].args[0], chain[0].args[1], rest], ..*reader }
}

/// `(a * j + b * k) * m + c` as `a * (j * m) + (b * (k * m) + c)`, for constant weights.
pub fn scale_chain(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let lanes = op.lanes;
    let side = (0..2).find(|&side| rewriter.can_fold(&op.args[1 - side], lanes))?;
    let (mut chain, scale, added) = (Chain::new(), op.args[1 - side], op.args[2]);
    follow_chain(rewriter, op, &op.args[side], &mut chain);
    let offset = chain.last()?.args[2];
    let has_offset = !offset.is(Operand::ZERO, lanes);
    let is_weighted = |link: &Op| link.args[..2].iter().any(|factor| rewriter.can_fold(factor, lanes));
    if chain.len() < 2
        || !rewriter.is_finite(&scale, lanes)
        || !chain.iter().all(is_weighted)
        || (has_offset && !(op.is_product() && rewriter.can_fold(&offset, lanes)))
        || rewriter.notes_on(rewriter.id).is_tested
    {
        return None;
    }
    // Terms that cancel in the source might not once their weights are rounded.
    let mut scaled =
        |weight: &Vector| rewriter.fold_mad(lanes, [weight, &scale, &Vector::ZERO], Rounding::Forbidden);
    let start = if has_offset { scaled(&offset)? } else { added };
    for Op { args: [a, b, _], .. } in &mut chain {
        (*a, *b) = match scaled(b) {
            Some(weight) => (*a, weight),
            None => (*b, scaled(a)?),
        };
    }
    Some(rebuild_chain(rewriter, op, &chain, start))
}

/// `dot(a, b) + c` as one more term.
pub fn extend_dot(rewriter: &mut Rewriter<'_>, sum: &Op) -> Option<Op> {
    let lane = sum.lanes.first().filter(|_| sum.lanes.len() == 1)?;
    let room = if rewriter.plan.decide(Choice::Reassociate, rewriter.id, rewriter.plan.strategy.widen_dots) {
        4
    } else {
        3
    };
    [0, 2].into_iter().find_map(|side| {
        let source = &rewriter.graph[sum.args[side][lane].op()];
        if source.kind != Kind::Dot
            || source.positions.len() >= room
            || source.has_output_modifier()
            || source.is_precise()
        {
            return None;
        }
        let mut dot = rewriter.owned(sum, &sum.args[side], sum.lanes)?;
        let free = (!dot.positions).first()?;
        dot.args[0][free] = sum.args[2 - side][lane];
        dot.args[1][free] = Operand::ONE;
        Some(Op { positions: dot.positions | free, omod: sum.omod, saturate: sum.saturate, ..dot })
    })
}

/// `a * t + (... + b * t)` as `(a + b) * t + ...`, which a presubtract makes an operation shorter.
pub fn share_factor(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (lanes, [a, b, c]) = (op.lanes, op.lane_args(op.lanes.first()?));
    let links = core::iter::successors(rewriter.peek_mad(c), |link| rewriter.peek_mad(link[2]));
    let is_shared = |factor: &Operand| factor.value() == a.value() || factor.value() == b.value();
    require(links.take(MAX_CHAIN).any(|link| link[..2].iter().any(is_shared)))?;

    let mut chain = Chain::new();
    follow_chain(rewriter, op, &op.args[2], &mut chain);
    let (at, [a, b], weight) = chain.iter().enumerate().find_map(|(at, link)| {
        let (terms, weight) = common_factor(op, link)?;
        // Beside an addend, the presubtracts of both halves would leave no address for the weight.
        let has_room = (at == 0 && link.is_product()) || (lanes.len() < 4 && may_presubtract(&terms, lanes));
        (has_room && !is_fade(link)).then_some((at, terms, weight))
    })?;
    let sum = rewriter
        .fold_mad(lanes, [&a, &Vector::ONE, &b], Rounding::Forbidden)
        .unwrap_or_else(|| rewriter.emit_mad(op, lanes, [a, Vector::ONE, b]));
    // The twin gives up its place, and the terms after it stay as they are.
    let start = chain[at].args[2];
    chain[at].args[..2].copy_from_slice(&if sum.are_numbers(lanes) { [weight, sum] } else { [sum, weight] });
    chain[..=at].rotate_right(1);
    Some(rebuild_chain(rewriter, op, &chain[..=at], start))
}

/// The factor that the products of two `MAD`s share, after what each multiplies it by.
fn common_factor(op: &Op, other: &Op) -> Option<([Vector; 2], Vector)> {
    [(1, 1), (1, 0), (0, 1), (0, 0)].into_iter().find_map(|(mine, theirs)| {
        let (factor, term) = (op.args[mine], other.args[1 - theirs]);
        let signs = [(other.args[theirs], term), (-other.args[theirs], -term)];
        let (_, term) = signs.into_iter().find(|(theirs, _)| factor.equals(theirs, op.lanes))?;
        Some(([op.args[1 - mine], term], factor))
    })
}

/// Whether the terms are likely to lie in the same channels.
fn may_presubtract([a, b]: &[Vector; 2], lanes: Mask) -> bool {
    let is_vector = |term: &Vector| {
        term.source(lanes).is_some()
            && !term.constants().intersects(lanes)
            && term.all(lanes, |operand| !operand.is_abs())
    };
    is_vector(a) && is_vector(b) && lanes.iter().all(|lane| a[lane].value().lane() == b[lane].value().lane())
}

/// `a * b + t * (c - a * b)` with one product, so that a presubtract can do the difference.
pub fn share_product(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (lanes, [a, b, _]) = (op.lanes, op.args);
    let first = lanes.first()?;
    let has_product = |factor: &Operand| {
        rewriter.peek_mad(*factor).is_some_and(|[p, q, _]| [p.value(), q.value()].contains(&a[first].value()))
    };
    require(rewriter.peek_mad(op.args[2][first])?[..2].iter().any(has_product))?;
    let step = rewriter.owned_mad(op, 2).filter(Op::is_product)?;
    let (weight, end) = (0..2).find_map(|side| {
        let [p, q, end] = rewriter.owned_mad(&step, side)?.args;
        let is_opposite = |(p, q): (Vector, Vector)| p.equals(&a, lanes) && q.equals(&b, lanes);
        [(-p, q), (p, -q), (-q, p), (q, -p)]
            .into_iter()
            .any(is_opposite)
            .then_some((step.args[1 - side], end))
    })?;
    let start = rewriter.emit_mad(op, lanes, [a, b, Vector::ZERO]);
    let span = rewriter.emit_mad(op, lanes, [end, Vector::ONE, -start]);
    Some(Op { args: [weight, span, start], ..*op })
}
