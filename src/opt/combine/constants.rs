//! Constants: folded into one another, or into an output modifier.
//!
//! Numbers are always folded. With hoisting, so are draw-time constants, into steps that the CPU runs.

use super::ranges::{is_fade, is_moderate_number};
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::ir::graph::{Kind, Op, Operand, Sink, Vector, evaluate};
use crate::ir::program::{Mask, Omod};

/// By how much one number may exceed another that is merged with it.
const MAX_TERM_RATIO: f64 = 4096.0;

/// Whether a folded number may be rounded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Allowed,
    /// No, or a difference that is exactly 0 in the source might no longer be.
    Forbidden,
}

impl Rewriter<'_> {
    pub fn may_hoist(&self) -> bool {
        self.graph.derived.len() < self.plan.strategy.hoisted_steps
    }

    /// Whether `lanes` of `vector` are constants that can be folded with others.
    pub fn can_fold(&self, vector: &Vector, lanes: Mask) -> bool {
        if self.may_hoist() { vector.are_constants(lanes) } else { vector.are_numbers(lanes) }
    }

    /// Whether the constants in `lanes` of `factor` are finite if the uniforms are. Only such a factor may be
    /// spread over a sum, whose terms could otherwise become infinities of opposite signs.
    pub fn is_finite(&self, factor: &Vector, lanes: Mask) -> bool {
        factor.all(lanes, |constant| self.graph.stays_finite(constant))
    }

    /// The constants `a * b + c`, if they can be folded.
    pub fn fold_mad(&mut self, lanes: Mask, args: [&Vector; 3], rounding: Rounding) -> Option<Vector> {
        if !args.iter().all(|arg| self.can_fold(arg, lanes)) {
            return None;
        }
        let mut results = Vector::UNDEFINED;
        for lane in lanes {
            let [a, b, c] = args.map(|arg| arg[lane]);
            let is_extreme = |it: Operand| it.is_number() && !is_moderate_number(self.graph, it);
            results[lane] = match [a, b, c].map(|operand| self.graph.number(operand)) {
                [Some(a), Some(b), Some(c)] => {
                    let result = evaluate(Kind::Mad, [a, b, c]);
                    // A tiny term can vanish even in double precision, so each must be got back from the sum.
                    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
                    let is_exact = f64::from(result as f32) == result
                        && result - addend == product
                        && result - product == addend;
                    // It could still vanish from a sum in float24.
                    let (small, large) = (product.abs().min(addend.abs()), product.abs().max(addend.abs()));
                    let is_exact = is_exact && (small == 0.0 || large <= small * MAX_TERM_RATIO);
                    // Well inside float24's range, so that the new number is as good as the old ones.
                    let is_in_range = result == 0.0 || (1e-15..1e15).contains(&result.abs());
                    (is_in_range && (is_exact || rounding == Rounding::Allowed))
                        .then(|| self.graph.intern(result as f32))?
                }
                _ if rounding == Rounding::Forbidden && self.notes_on(self.id).is_tested => return None,
                // A tiny addend may be a guard, and a huge one may be there to round.
                _ if [a, b, c].into_iter().any(is_extreme) => return None,
                _ if a == Operand::ZERO || b == Operand::ZERO => c,
                _ if b == Operand::ONE && c == Operand::ZERO => a,
                _ if a == Operand::ONE && c == Operand::ZERO => b,
                _ => self.graph.derive(Kind::Mad, [a, b, c]),
            };
        }
        Some(results)
    }

    /// Has the readers of the op at hand read the operand of its `lanes`, in which it is now a move.
    pub fn forward(&mut self, lanes: Mask) {
        self.notes[self.id.index()].forwarded = lanes;
        self.forwards.push(self.id);
    }

    pub fn read_forwarded_operands(&mut self) {
        let (op, mut reads_any) = (&self.graph[self.id], false);
        let is_forwarded =
            |operand: Operand| self.notes_on(operand.op()).forwarded.contains(operand.value().lane());
        op.for_each_operand(op.lanes, |operand| reads_any |= is_forwarded(operand));
        if reads_any {
            self.skip_moves();
        }
    }

    #[inline(never)]
    fn skip_moves(&mut self) {
        let mut op = self.graph[self.id];
        // The moves that hand values to a loop's next round were made for the operands that they have.
        let takes_any =
            !(op.kind == Kind::Mov && !op.saturate && matches!(op.sink, Sink::Free | Sink::Phi(_)));
        let (positions, mut is_changed) = (op.positions_for(op.lanes), false);
        for arg in &mut op.args {
            for position in positions & !arg.constants() {
                let (operand, lane) = (arg[position], arg[position].value().lane());
                let moved = self.graph[operand.op()].args[0][lane];
                if self.notes_on(operand.op()).forwarded.contains(lane) && (takes_any || moved.is_constant())
                {
                    arg[position] = moved.modified_like(operand);
                    is_changed = true;
                }
            }
        }
        if op.kind == Kind::Mad && op.args[0].are_numbers(positions) {
            op.args.swap(0, 1);
        }
        if is_changed {
            self.graph.replace(self.id, op);
        }
        while self.forwards.pop_if(|id| self.graph[*id].lanes.is_empty()).is_some() {}
    }
}

/// Whether adding `added` to `addend` might take back a rounding that the source asks for, as in `(x + c) - c`.
fn may_cancel(addend: &Vector, added: &Vector, lanes: Mask) -> bool {
    lanes.iter().any(|lane| {
        let (addend, added) = (addend[lane], added[lane]);
        addend.is_negated() != added.is_negated() && !addend.is_signless() && !added.is_signless()
    })
}

/// `(x * j + k) * m + c` as `x * (j * m) + (k * m + c)`.
pub fn merge_affine(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let lanes = op.lanes;
    let side = (0..2).find(|&side| rewriter.can_fold(&op.args[1 - side], lanes))?;
    let inner = rewriter.owned_mad(op, side).filter(|inner| !inner.is_product())?;
    let factor = (0..2).find(|&factor| rewriter.can_fold(&inner.args[factor], lanes))?;
    let (x, j, k, m, c) =
        (inner.args[1 - factor], inner.args[factor], inner.args[2], op.args[1 - side], op.args[2]);
    let are_numbers = [k, m, c].iter().all(|constant| constant.are_numbers(lanes));
    if !rewriter.is_finite(&m, lanes) {
        return None;
    }
    let scaled = rewriter.fold_mad(lanes, [&k, &m, &Vector::ZERO], Rounding::Forbidden)?;
    if may_cancel(&scaled, &c, lanes) || (is_fade(&inner) && !op.is_product() && !are_numbers) {
        return None;
    }
    let addend = rewriter.fold_mad(lanes, [&scaled, &Vector::ONE, &c], Rounding::Forbidden)?;
    Some(Op {
        args: [x, rewriter.fold_mad(lanes, [&j, &m, &Vector::ZERO], Rounding::Forbidden)?, addend],
        ..*op
    })
}

/// `j * k + c` as a sum, which its readers may get from a presubtract.
pub fn fold_product(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let product =
        rewriter.fold_mad(op.lanes, [&op.args[0], &op.args[1], &Vector::ZERO], Rounding::Forbidden)?;
    Some(Op { args: [op.args[2], Vector::ONE, product], ..*op })
}

/// `(a * b + k) + c` as `a * b + (k + c)`.
pub fn merge_addends(rewriter: &mut Rewriter<'_>, sum: &Op) -> Option<Op> {
    let lanes = sum.lanes;
    let (side, added) = [(0, &sum.args[2]), (2, &sum.args[0])]
        .into_iter()
        .find(|(_, added)| rewriter.can_fold(added, lanes))?;
    let mut inner = rewriter.owned_mad(sum, side)?;
    if inner.is_sum() && rewriter.can_fold(&inner.args[0], lanes) {
        inner.args.swap(0, 2);
    }
    let [a, b, k] = inner.args;
    let are_numbers = k.are_numbers(lanes) && added.are_numbers(lanes);
    require(!may_cancel(&k, added, lanes) && (are_numbers || !is_fade(&inner)))?;
    let addend = rewriter.fold_mad(lanes, [&k, &Vector::ONE, added], Rounding::Forbidden)?;
    Some(Op { args: [a, b, addend], ..*sum })
}

/// `dot(x, j) * m` as `dot(x, j * m)`.
pub fn scale_dot(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let side = (0..2).find(|&side| op.lanes.len() == 1 && rewriter.can_fold(&op.args[1 - side], op.lanes))?;
    let factor = Vector::splat(op.args[1 - side].broadcast(op.lanes)?);
    require(rewriter.is_finite(&factor, Mask::X))?;
    let source = &rewriter.graph[op.args[side][op.lanes.first()?].op()];
    require(source.kind == Kind::Dot && !source.is_precise() && !source.has_output_modifier())?;
    let mut dot = rewriter.owned(op, &op.args[side], op.lanes)?;
    let weights = (0..2).find(|&weights| rewriter.can_fold(&dot.args[weights], dot.positions))?;
    dot.args[weights] = rewriter.fold_mad(
        dot.positions,
        [&dot.args[weights], &factor, &Vector::ZERO],
        Rounding::Forbidden,
    )?;
    Some(Op { omod: op.omod, saturate: op.saturate, ..dot })
}

/// `dot(x * j, k)` as `dot(x, j * k)`.
pub fn weigh_terms(rewriter: &mut Rewriter<'_>, dot: &Op) -> Option<Op> {
    let terms = dot.positions;
    let side = (0..2).find(|&side| rewriter.can_fold(&dot.args[1 - side], terms))?;
    let inner = rewriter.owned_mad(dot, side).filter(Op::is_product)?;
    let factor = (0..2).find(|&factor| rewriter.can_fold(&inner.args[factor], terms))?;
    let weights = rewriter.fold_mad(
        terms,
        [&inner.args[factor], &dot.args[1 - side], &Vector::ZERO],
        Rounding::Forbidden,
    )?;
    Some(Op { args: [inner.args[1 - factor], weights, Vector::UNDEFINED], ..*dot })
}

/// `f(x) * 2^n` as `f(x)` with an output modifier.
pub fn scale_by_omod(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let factor = op.args[1].broadcast(op.lanes)?;
    let magnitude = rewriter.graph.number(factor.unsigned())? * op.omod.factor();
    Omod::from_factor(magnitude)?;
    let signed = if factor.is_negated() { -op.args[0] } else { op.args[0] };
    let source = rewriter
        .owned(op, &signed, op.lanes)
        .filter(|source| source.kind.is_lanewise() || op.lanes.len() == 1)?;
    let omod = Omod::from_factor(magnitude * source.omod.factor()).filter(|_| !source.saturate)?;
    Some(Op { omod, saturate: op.saturate, ..source })
}

/// `x * 2` as `x + x`, which a presubtract can do. With an output modifier before it, that reaches `f(x) * 16`.
pub fn double_by_sum(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let factor =
        op.args[1].broadcast(op.lanes).filter(|_| op.sink == Sink::Free && !op.has_output_modifier())?;
    let mut x = if factor.is_negated() { -op.args[0] } else { op.args[0] };
    match rewriter.graph.number(factor.unsigned())? {
        2.0 => {}
        16.0 => {
            let source =
                rewriter.owned(op, &x.plain(), op.lanes).filter(|source| !source.has_output_modifier())?;
            require(x.has_one_modifier(op.lanes))?;
            let like = x[op.lanes.first()?];
            x = Vector(
                rewriter.emit(Op { omod: Omod::Mul8, ..source }).0.map(|scaled| scaled.modified_like(like)),
            );
        }
        _ => return None,
    }
    Some(Op { args: [x, Vector::ONE, x], ..*op })
}

/// `min(min(x, j), k)` as `min(x, min(j, k))`, and likewise for `max`.
pub fn merge_bounds(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let bound = |op: &Op| (0..2).find(|&side| op.args[side].are_constants(op.lanes));
    let outer = rewriter.may_hoist().then(|| bound(op))??;
    let source = rewriter.owned(op, &op.args[1 - outer], op.lanes)?;
    let inner = bound(&source)
        .filter(|_| source.kind == op.kind && !source.has_output_modifier() && !source.is_precise())?;
    let merged = rewriter.emit(op.beside(op.kind, op.lanes, &[source.args[inner], op.args[outer]]));
    Some(Op { args: [source.args[1 - inner], merged, Vector::UNDEFINED], ..*op })
}
