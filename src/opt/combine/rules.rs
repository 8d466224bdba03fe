//! The table of rewrites.
//!
//! A rule looks at one op and gives a better one, or `None`. It may add ops ahead of that one, but only once it
//! is sure to succeed. To add a rule, write the function, list it here with its cues, and give it two tests: one where it
//! fires, and one where it must not. `docs/arithmetic.md` says what a rule has to keep.

use super::cues::*;
use super::rewriter::Rewriter;
use super::{constants, linear, powers, products, ranges, selects, sums, vectors};
use crate::ir::graph::{Kind, Op};
use crate::ir::program::Channel;

/// Tries those rules of a list for which an op has a cue, in order.
pub type Attempt = fn(&mut Rewriter<'_>, &Op, Cues) -> Option<Op>;

/// The rules for one form of op.
struct Rules {
    attempt: Attempt,
    /// Those of all the rules together.
    cues: Cues,
}

/// Lists rules, each after the cues of which an op must have one for it to be tried.
macro_rules! rules {
    ($($cues:expr => $rule:path),* $(,)?) => {
        Rules {
            attempt: |rewriter, op, cues| {
                $(if cues & $cues != 0 && let Some(new) = $rule(rewriter, op) {
                    return Some(new);
                })*
                None
            },
            cues: $($cues)|*,
        }
    };
}

const PRODUCTS: Rules = rules![
    weighted(SUM) => constants::merge_affine,
    weighted(DOT) => constants::scale_dot,
    weighted(ANY_OP) => constants::scale_by_omod,
    weighted(SELECT) => selects::fold_into_select,
    factor(ROOT) => products::normalise_biased,
    factor(PRODUCT) => products::regroup,
    factor(SUM) => products::unscale_sum,
    SQUARE => products::unscale_square,
    weighted(SUM) => sums::scale_chain,
    SQUARE => powers::square_of_root,
    LINEAR => linear::compose,
    WHOLE => vectors::split_off_alpha,
];

const SUMS: Rules = rules![
    operand(PRODUCT) | FOUR_LANES => sums::fuse_product,
    operand(SUM) => constants::merge_addends,
    weighted(SELECT) => selects::fold_into_select,
    operand(DOT) => sums::extend_dot,
    LINEAR => linear::compose,
    WHOLE => vectors::split_off_alpha,
];

const MADS: Rules = rules![
    factor(SUM) | addend(PRODUCT) => selects::blend_by_condition,
    weighted(CONSTANT) => constants::fold_product,
    weighted(SUM) => constants::merge_affine,
    weighted(SELECT) => selects::fold_into_select,
    addend(PRODUCT) => sums::share_product,
    addend(MAD) => sums::share_factor,
    factor(PRODUCT) => products::regroup,
    weighted(SUM) => sums::scale_chain,
    LINEAR => linear::compose,
    WHOLE => vectors::split_off_alpha,
];

const SELECTS: Rules = rules![
    NEGATED => selects::test_conditions_directly,
    operand(MAD) => selects::select_factor,
    LINEAR => linear::compose,
    WHOLE => vectors::split_off_alpha,
    operand(SELECT) => selects::merge_nested,
];

const DOTS: Rules = rules![
    weighted(PRODUCT) => constants::weigh_terms,
    ALWAYS => products::factor_out_of_dot,
    LINEAR => linear::compose,
];

const RECIPROCALS: Rules =
    rules![ALWAYS => powers::cancel_inverse, factor(PRODUCT) => powers::divide_by_scaled_root];

const LOGARITHMS: Rules = rules![ALWAYS => powers::cancel_inverse];
const EXPONENTIALS: Rules = rules![ALWAYS => powers::multiply_out];

const MINIMA: Rules = rules![HOISTING => constants::merge_bounds];
const MAXIMA: Rules = rules![
    ALWAYS => ranges::clamp_cosine,
    HOISTING => constants::merge_bounds,
    HOISTING => products::factor_out_of_max,
];

// Scaling by a power of two and choosing change no bit, so they are all that a precise op allows.
const PRECISE_PRODUCTS: Rules = rules![weighted(ANY_OP) => constants::scale_by_omod];
const PRECISE_SUMS: Rules = rules![operand(PRODUCT) => sums::fuse_exact_product];

/// The rules that may apply to `op`, and its cues. Each arm works out only the cues that its rules ask for.
pub fn for_op(rewriter: &Rewriter<'_>, op: &Op) -> Option<(Attempt, Cues)> {
    let offer =
        |rules: &Rules, cues: Cues| (cues & rules.cues != 0).then_some((rules.attempt, cues & rules.cues));
    match op.kind {
        Kind::Mad => {
            let rules = match (op.is_precise(), op.is_product(), op.is_sum()) {
                (false, true, _) => &PRODUCTS,
                (false, _, true) => &SUMS,
                (false, ..) => &MADS,
                (true, true, _) => &PRECISE_PRODUCTS,
                (true, _, true) => &PRECISE_SUMS,
                (true, ..) => return None,
            };
            offer(rules, rewriter.cues(op))
        }
        Kind::Cmp => offer(&SELECTS, rewriter.cues(op)),
        _ if op.is_precise() => None,
        Kind::Dot => offer(&DOTS, rewriter.cues(op)),
        Kind::Min => offer(&MINIMA, rewriter.cues(op)),
        Kind::Max => offer(&MAXIMA, rewriter.cues(op)),
        Kind::Rcp => offer(&RECIPROCALS, rewriter.cues(op)),
        Kind::Lg2 => offer(&LOGARITHMS, ALWAYS),
        Kind::Ex2 => offer(&EXPONENTIALS, ALWAYS),
        _ => None,
    }
}

/// Whether [`finish_product`] may have a rule for this product.
pub fn may_finish(rewriter: &Rewriter<'_>, op: &Op) -> bool {
    let [a, b, _] = op.lane_args(op.lanes.first().unwrap_or(Channel::X));
    b.is_number() || op.saturate || rewriter.may_be_mask(a) || rewriter.may_be_mask(b)
}

/// Rewrites a product that no reader has swallowed. What these rules give could not be swallowed as easily.
pub fn finish_product(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    selects::select_instead_of_masking(rewriter, op)
        .or_else(|| constants::double_by_sum(rewriter, op))
        .or_else(|| powers::scale_exponential(rewriter, op))
}
