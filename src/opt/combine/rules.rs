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

/// The rules for one form of op, in the order in which they are tried.
#[derive(Clone, Copy)]
pub struct Rules {
    pub list: &'static [Rule],
    /// Those of all the rules together.
    pub cues: Cues,
}

impl Rules {
    const fn new(list: &'static [Rule]) -> Self {
        let (mut cues, mut at) = (0, 0);
        while at < list.len() {
            cues |= list[at].0;
            at += 1;
        }
        Self { list, cues }
    }
}

const PRODUCTS: Rules = Rules::new(&[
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
]);

const SUMS: Rules = Rules::new(&[
    (operand(PRODUCT) | FOUR_LANES, sums::fuse_product),
    (operand(SUM), constants::merge_addends),
    (weighted(SELECT), selects::fold_into_select),
    (operand(DOT), sums::extend_dot),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
]);

const MADS: Rules = Rules::new(&[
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
]);

const SELECTS: Rules = Rules::new(&[
    (ALWAYS, selects::test_conditions_directly),
    (operand(MAD), selects::select_factor),
    (HOISTING, linear::compose),
    (HOISTING, vectors::split_off_alpha),
    (operand(SELECT), selects::merge_nested),
]);

const DOTS: Rules = Rules::new(&[
    (weighted(PRODUCT), constants::weigh_terms),
    (ALWAYS, products::factor_out_of_dot),
    (HOISTING, linear::compose),
]);

const RECIPROCALS: Rules =
    Rules::new(&[(ALWAYS, powers::cancel_inverse), (factor(PRODUCT), powers::divide_by_scaled_root)]);

const LOGARITHMS: Rules = Rules::new(&[(ALWAYS, powers::cancel_inverse)]);
const EXPONENTIALS: Rules = Rules::new(&[(ALWAYS, powers::multiply_out)]);

const MINIMA: Rules = Rules::new(&[(HOISTING, constants::merge_bounds)]);
const MAXIMA: Rules = Rules::new(&[
    (ALWAYS, ranges::clamp_cosine),
    (HOISTING, constants::merge_bounds),
    (HOISTING, products::factor_out_of_max),
]);

// Scaling by a power of two and choosing change no bit, so they are all that a precise op allows.
const PRECISE_PRODUCTS: Rules = Rules::new(&[(weighted(ANY_OP), constants::scale_by_omod)]);
const PRECISE_SUMS: Rules = Rules::new(&[(operand(PRODUCT), sums::fuse_exact_product)]);

#[inline(always)]
pub fn for_op(op: &Op) -> Option<Rules> {
    Some(match op.kind {
        Kind::Cmp => SELECTS,
        Kind::Mad if op.is_precise() && op.is_product() => PRECISE_PRODUCTS,
        Kind::Mad if op.is_precise() && op.is_sum() => PRECISE_SUMS,
        _ if op.is_precise() => return None,
        Kind::Mad if op.is_product() => PRODUCTS,
        Kind::Mad if op.is_sum() => SUMS,
        Kind::Mad => MADS,
        Kind::Dot => DOTS,
        Kind::Min => MINIMA,
        Kind::Max => MAXIMA,
        Kind::Rcp => RECIPROCALS,
        Kind::Lg2 => LOGARITHMS,
        Kind::Ex2 => EXPONENTIALS,
        _ => return None,
    })
}

/// Rewrites a product that no reader has swallowed. What these rules give could not be swallowed as easily.
#[inline(always)]
pub fn finish_product(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    selects::select_instead_of_masking(rewriter, op)
        .or_else(|| constants::double_by_sum(rewriter, op))
        .or_else(|| powers::scale_exponential(rewriter, op))
}
