//! The table of rewrites.
//!
//! A rule looks at one op and gives a better one, or `None`. It may add ops ahead of that one, but only once it
//! is sure to succeed. To add a rule, write the function, list it here with its cues, and give it two tests: one where it
//! fires, and one where it must not. `docs/arithmetic.md` says what a rule has to keep.

use super::cues::*;
use super::rewriter::Rewriter;
use super::{constants, linear, powers, products, ranges, selects, sums, vectors};
use crate::ir::graph::{Kind, Op};

/// A rewrite, and the cues of which an op must have one for it to be tried.
pub type Rule = (Cues, fn(&mut Rewriter<'_>, &Op) -> Option<Op>);

const PRODUCTS: &[Rule] = &[
    (weighted(SUM), constants::merge_affine),
    (weighted(DOT), constants::scale_dot),
    (weighted(ANY_OP), constants::scale_by_omod),
    (weighted(SELECT), selects::fold_into_select),
    (factor(ROOT), products::normalise_biased),
    (factor(PRODUCT), products::regroup),
    (factor(SUM), products::unscale_sum),
    (SQUARE, products::unscale_square),
    (weighted(SUM), sums::scale_chain),
    (SQUARE, powers::square_of_root),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
];

const SUMS: &[Rule] = &[
    (operand(PRODUCT) | FOUR_LANES, sums::fuse_product),
    (operand(SUM), constants::merge_addends),
    (weighted(SELECT), selects::fold_into_select),
    (operand(DOT), sums::extend_dot),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
];

const MADS: &[Rule] = &[
    (factor(SUM) | addend(PRODUCT), selects::blend_by_condition),
    (weighted(CONSTANT), constants::fold_product),
    (weighted(SUM), constants::merge_affine),
    (weighted(SELECT), selects::fold_into_select),
    (addend(PRODUCT), sums::share_product),
    (addend(MAD), sums::share_factor),
    (factor(PRODUCT), products::regroup),
    (weighted(SUM), sums::scale_chain),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
];

const SELECTS: &[Rule] = &[
    (ALWAYS, selects::test_conditions_directly),
    (operand(MAD), selects::select_factor),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
    (operand(SELECT), selects::merge_nested),
];

const DOTS: &[Rule] = &[
    (weighted(PRODUCT), constants::weigh_terms),
    (ALWAYS, products::factor_out_of_dot),
    (HOISTING, linear::compose),
];

const RECIPROCALS: &[Rule] =
    &[(ALWAYS, powers::cancel_inverse), (factor(PRODUCT), powers::divide_by_scaled_root)];

// Scaling by a power of two and choosing change no bit, so they are all that a precise op allows.
const PRECISE_PRODUCTS: &[Rule] = &[(weighted(ANY_OP), constants::scale_by_omod)];
const PRECISE_SUMS: &[Rule] = &[(operand(PRODUCT), sums::fuse_exact_product)];

/// The rules for `op`, in the order in which they are tried.
#[inline(always)]
pub fn for_op(op: &Op) -> &'static [Rule] {
    match op.kind {
        Kind::Cmp => SELECTS,
        Kind::Mad if op.is_precise() && op.is_product() => PRECISE_PRODUCTS,
        Kind::Mad if op.is_precise() && op.is_sum() => PRECISE_SUMS,
        _ if op.is_precise() => &[],
        Kind::Mad if op.is_product() => PRODUCTS,
        Kind::Mad if op.is_sum() => SUMS,
        Kind::Mad => MADS,
        Kind::Dot => DOTS,
        Kind::Max => &[
            (ALWAYS, ranges::clamp_cosine),
            (HOISTING, constants::merge_bounds),
            (HOISTING, products::factor_out_of_max),
        ],
        Kind::Min => &[(HOISTING, constants::merge_bounds)],
        Kind::Rcp => RECIPROCALS,
        Kind::Lg2 => &[(ALWAYS, powers::cancel_inverse)],
        Kind::Ex2 => &[(ALWAYS, powers::multiply_out)],
        _ => &[],
    }
}

/// Rewrites a product that no reader has swallowed. What these rules give could not be swallowed as easily.
#[inline(always)]
pub fn finish_product(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    selects::select_instead_of_masking(rewriter, op)
        .or_else(|| constants::double_by_sum(rewriter, op))
        .or_else(|| powers::scale_exponential(rewriter, op))
}
