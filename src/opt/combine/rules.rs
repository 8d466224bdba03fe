//! The table of rewrites.
//!
//! A rule looks at one op and gives a better one, or `None`. It may add ops ahead of that one, but only once it
//! is sure to succeed. To add a rule, write the function, list it here, and give it two tests: one where it
//! fires, and one where it must not. `docs/arithmetic.md` says what a rule has to keep.

use super::rewriter::Rewriter;
use super::{constants, linear, powers, products, ranges, selects, sums, vectors};
use crate::ir::graph::{Kind, Op, Sink};

type Rule = fn(&mut Rewriter<'_>, &Op) -> Option<Op>;

/// The rules for `op`, in the order in which they are tried.
#[inline]
pub fn for_op(op: &Op) -> &'static [Rule] {
    match op.kind {
        // Scaling by a power of two and choosing change no bit, so they are all that a precise op allows.
        Kind::Mad if op.is_precise() && op.is_product() => &[constants::scale_by_omod],
        Kind::Mad if op.is_precise() && op.is_sum() => &[sums::fuse_exact_product],
        Kind::Cmp => &[
            selects::test_conditions_directly,
            selects::select_factor,
            linear::compose,
            vectors::split_off_alpha,
            selects::merge_nested,
        ],
        _ if op.is_precise() => &[],
        Kind::Mad if op.is_product() => &[
            constants::merge_affine,
            constants::scale_dot,
            constants::scale_by_omod,
            selects::fold_into_select,
            products::normalise_biased,
            products::regroup,
            products::unscale_sum,
            products::unscale_square,
            sums::scale_chain,
            powers::square_of_root,
            linear::compose,
            vectors::split_off_alpha,
        ],
        Kind::Mad if op.is_sum() => &[
            sums::fuse_product,
            constants::merge_addends,
            selects::fold_into_select,
            sums::extend_dot,
            sums::fuse_root,
            linear::compose,
            vectors::split_off_alpha,
        ],
        Kind::Mad => &[
            selects::blend_by_condition,
            constants::fold_product,
            constants::merge_affine,
            selects::fold_into_select,
            sums::share_product,
            sums::share_factor,
            products::regroup,
            sums::scale_chain,
            linear::compose,
            vectors::split_off_alpha,
        ],
        Kind::Dot => &[constants::weigh_terms, products::factor_out_of_dot, linear::compose],
        Kind::Max => &[ranges::clamp_cosine, constants::merge_bounds],
        Kind::Min => &[constants::merge_bounds],
        Kind::Rcp => &[powers::cancel_inverse, powers::divide_by_scaled_root],
        Kind::Lg2 => &[powers::cancel_inverse],
        Kind::Ex2 => &[powers::multiply_out],
        _ => &[],
    }
}

/// The rules for an op that no reader has swallowed. What they give could not be swallowed as easily.
#[inline]
pub fn last_for_op(op: &Op) -> &'static [Rule] {
    match op.kind {
        Kind::Mad if op.is_precise() || op.sink == Sink::Kill => &[],
        Kind::Mad if op.is_product() => {
            &[selects::select_instead_of_masking, constants::double_by_sum, powers::scale_exponential]
        }
        _ => &[],
    }
}
