//! Roots, reciprocals and powers, which only the alpha unit can take.

use super::constants::Rounding;
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::ir::graph::{Kind, Op, Operand, Vector};
use crate::ir::program::Channel::X;
use crate::ir::program::Mask;

impl Rewriter<'_> {
    /// The argument of the imprecise `kind` behind `operand`, if `reader` may read it instead.
    pub fn inside(&self, reader: &Op, operand: Operand, kind: Kind) -> Option<Operand> {
        let [inner, ..] = self.graph.args_of(operand, kind)?;
        let source = &self.graph[operand.op()];
        (!source.is_precise() && self.graph.flow.in_same_loop(source.block, reader.block)).then_some(inner)
    }
}

/// `rcp(rcp(x))` and `lg2(ex2(x))` as `x`.
pub fn cancel_inverse(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let operand = op.args[0][X];
    let inner = match op.kind {
        Kind::Rcp => rewriter.inside(op, operand, Kind::Rcp)?.modified_like(operand),
        _ => rewriter.inside(op, operand, Kind::Ex2).filter(|_| operand.is_plain())?,
    };
    Some(Rewriter::as_move(op, Vector::splat(inner)))
}

/// `1 / (k * (1 / rsq(x)))` as `rsq(x) * (1 / k)`. The chain is shorter, and at `x = 0` the infinity keeps
/// the sign of `k`, which the chip's product with zero would lose.
pub fn divide_by_scaled_root(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let divisor = rewriter.owned_mad(op, 0).filter(Op::is_product)?;
    let [a, b, _] = divisor.lane_args(X);
    let (scale, root) = [(a, b), (b, a)].into_iter().find_map(|(scale, length)| {
        let root = rewriter.inside(op, length, Kind::Rcp)?;
        rewriter.graph.args_of(root, Kind::Rsq).map(|_| (scale, root.modified_like(length)))
    })?;
    let inverse = match rewriter.graph.number(scale) {
        Some(number) => Vector::splat(rewriter.graph.intern(1.0 / number)),
        None => rewriter.emit(op.beside(Kind::Rcp, Mask::X, &[Vector::splat(scale)])),
    };
    Some(Op { kind: Kind::Mad, args: [Vector::splat(root), inverse, Vector::ZERO], ..*op })
}

/// `sqrt(x) * sqrt(x)` as `x`.
pub fn square_of_root(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let root = op.args[0].broadcast(op.lanes).filter(|&root| op.args[1].is(root, op.lanes))?;
    let square = rewriter.inside(op, rewriter.inside(op, root, Kind::Rcp)?, Kind::Rsq)?;
    Some(Rewriter::as_move(op, Vector::splat(square)))
}

/// `x` to the power of 1, 2, 3, 4, 5 or 8 by at most three multiplications, which either unit can do.
pub fn multiply_out(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let operand = Some(op.args[0][X]).filter(|operand| operand.is_plain())?;
    let source = &rewriter.graph[operand.op()];
    let (logarithm, exponent) = match source.kind {
        _ if source.saturate || source.is_precise() => return None,
        Kind::Lg2 => (source.args[0][X], source.omod.factor()),
        Kind::Mad => {
            let [logarithm, factor, _] = rewriter.owned_mad(op, 0).filter(Op::is_product)?.lane_args(X);
            (
                rewriter.inside(op, logarithm, Kind::Lg2).filter(|_| logarithm.is_plain())?,
                rewriter.graph.number(factor)?,
            )
        }
        _ => return None,
    };
    let (squarings, has_odd_factor) = match exponent {
        1.0 => return Some(Rewriter::as_move(op, Vector::splat(logarithm))),
        2.0 => (0, false),
        3.0 => (1, true),
        4.0 => (1, false),
        5.0 => (2, true),
        8.0 => (2, false),
        _ => return None,
    };
    let base = Vector::splat(logarithm);
    let power =
        (0..squarings).fold(base, |power, _| rewriter.emit_mad(op, Mask::X, [power, power, Vector::ZERO]));
    Some(Op {
        kind: Kind::Mad,
        args: [power, if has_odd_factor { base } else { power }, Vector::ZERO],
        ..*op
    })
}

/// `sat(ex2(x * j) * m)` as `sat(ex2(x * j + lg2(max(m, 0))))`, which is how fog is computed.
pub fn scale_exponential(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let lane = op.lanes.first().filter(|_| op.saturate && op.lanes.len() == 1 && rewriter.may_hoist())?;
    let side = (0..2).find(|&side| op.args[1 - side][lane].is_constant())?;
    let power = rewriter.owned(op, &op.args[side], op.lanes)?;
    require(power.kind == Kind::Ex2 && !power.has_output_modifier() && !power.is_precise())?;
    let [x, j, k] = rewriter.owned_mad(&power, 0).filter(|mad| mad.args[2][X].is_constant())?.args;
    let positive =
        rewriter.graph.derive(Kind::Max, [op.args[1 - side][lane], Operand::ZERO, Operand::UNDEFINED]);
    let shift =
        Vector::splat(rewriter.graph.derive(Kind::Lg2, [positive, Operand::UNDEFINED, Operand::UNDEFINED]));
    let addend = rewriter.fold_mad(Mask::X, [&shift, &Vector::ONE, &k], Rounding::Forbidden)?;
    let exponent = rewriter.emit_mad(op, Mask::X, [x, j, addend]);
    Some(Op {
        args: [exponent, Vector::UNDEFINED, Vector::UNDEFINED],
        omod: op.omod,
        saturate: true,
        ..power
    })
}
