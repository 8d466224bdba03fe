//! Selects: conditions are tested as they are, and never turned into 0 or 1 to be tested or multiplied by.

use super::constants::Rounding;
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::ir::graph::{Guard, Kind, Op, Operand, Vector};
use crate::ir::program::{Mask, Omod};

/// How many connectives deep a condition is taken apart.
const DEPTH: u32 = 4;

/// A value that is 0 or positive, as a condition on others.
enum Condition {
    Fixed(bool),
    Leaf(Guard),
    Not(Operand),
    /// The second where the guard holds, and the third elsewhere.
    Choice(Guard, Operand, Operand),
    And(Operand, Operand),
    Or(Operand, Operand),
    NotBoth(Operand, Operand),
}

impl Rewriter<'_> {
    /// What makes `value` positive. Unless that is a plain comparison, `reader` must read it alone, `reads` times.
    fn condition(&self, reader: &Op, value: Operand, reads: u32) -> Option<Condition> {
        let graph = &*self.graph;
        if let Some(number) = graph.number(value) {
            return (number >= 0.0).then_some(Condition::Fixed(number > 0.0));
        }
        let op = &graph[value.op()];
        let [a, b, c] = op.lane_args(value.value().lane());
        if value.is_negated() || op.omod != Omod::Mul1 || !graph.flow.in_same_loop(op.block, reader.block) {
            return None;
        }
        let on_a = Guard { test: a, when_negative: true };
        match (op.kind, graph.number(b), graph.number(c)) {
            (Kind::Cmp, Some(1.0), Some(0.0)) => Some(Condition::Leaf(on_a)),
            (Kind::Cmp, Some(0.0), Some(1.0)) => Some(Condition::Leaf(on_a.inverse())),
            _ if !self.owns(reader, value, reads) => None,
            (Kind::Cmp, ..) => Some(Condition::Choice(on_a, b, c)),
            (Kind::Mad, Some(1.0), Some(1.0)) if graph.is_boolean(-a) => Some(Condition::Not(-a)),
            (Kind::Mad, None, Some(1.0)) => [(-a, b), (a, -b)]
                .into_iter()
                .find(|&(a, b)| graph.is_boolean(a) && graph.is_boolean(b))
                .map(|(a, b)| Condition::NotBoth(a, b)),
            (Kind::Min, ..) | (Kind::Mad, None, Some(0.0)) => Some(Condition::And(a, b)),
            (Kind::Max, ..) => Some(Condition::Or(a, b)),
            (Kind::Mad, Some(1.0), None) => Some(Condition::Or(a, c)),
            _ => None,
        }
    }

    fn is_condition(&self, reader: &Op, value: Operand, reads: u32, depth: u32) -> bool {
        let holds = |value| depth > 0 && self.is_condition(reader, value, 1, depth - 1);
        match self.condition(reader, value, reads) {
            None => false,
            Some(Condition::Fixed(_) | Condition::Leaf(_)) => true,
            Some(Condition::Not(a)) => holds(a),
            // Tests of opposite senses cannot share a select.
            Some(Condition::Choice(_, a, b)) => holds(a) && holds(b) && (a.is_number() || b.is_number()),
            Some(Condition::And(a, b) | Condition::Or(a, b) | Condition::NotBoth(a, b)) => {
                holds(a) && holds(b)
            }
        }
    }

    /// One guard for a value that [is a condition](Self::is_condition). Each connective takes one select.
    fn emit_guard(&mut self, reader: &Op, value: Operand, reads: u32) -> Guard {
        match self.condition(reader, value, reads) {
            Some(Condition::Leaf(guard)) => guard,
            Some(Condition::Not(a)) => self.emit_guard(reader, a, 1).inverse(),
            Some(Condition::Choice(first, a, b)) if a.is_number() => {
                let second = self.emit_guard(reader, b, 1);
                self.emit_connective(reader, first.inverse(), second, a != Operand::ZERO)
            }
            Some(Condition::Choice(first, a, b)) => {
                let second = self.emit_guard(reader, a, 1);
                self.emit_connective(reader, first, second, b != Operand::ZERO)
            }
            Some(Condition::And(a, b)) => {
                let [first, second] = [a, b].map(|value| self.emit_guard(reader, value, 1));
                self.emit_connective(reader, first, second, false)
            }
            Some(Condition::NotBoth(a, b)) => {
                let [first, second] = [a, b].map(|value| self.emit_guard(reader, value, 1));
                self.emit_connective(reader, first, second, false).inverse()
            }
            Some(Condition::Or(a, b)) => {
                let [first, second] = [a, b].map(|value| self.emit_guard(reader, value, 1));
                self.emit_connective(reader, first.inverse(), second, true)
            }
            Some(Condition::Fixed(holds)) => Guard { test: Operand::ZERO, when_negative: !holds },
            None => Guard { test: -value, when_negative: true },
        }
    }

    /// A guard that is `second` where `first` holds, and `otherwise` elsewhere.
    fn emit_connective(&mut self, reader: &Op, first: Guard, second: Guard, otherwise: bool) -> Guard {
        let fixed = if otherwise == second.when_negative { -Operand::ONE } else { Operand::ZERO };
        let [below, other] = first.arms(second.test, fixed);
        let select = reader.beside(Kind::Cmp, Mask::X, &[first.test, below, other].map(Vector::splat));
        Guard { test: self.emit(select).0[0], ..second }
    }

    /// A mask is a select, or is made from one.
    #[inline(always)]
    pub fn may_be_mask(&self, operand: Operand) -> bool {
        let is_select =
            |operand: Operand| !operand.is_constant() && self.graph[operand.op()].kind == Kind::Cmp;
        !operand.is_constant() && {
            let source = &self.graph[operand.op()];
            let [a, b, _] = source.lane_args(operand.value().lane());
            source.kind == Kind::Cmp || source.kind.is_lanewise() && (is_select(a) || is_select(b))
        }
    }

    fn masked_by_condition(&mut self, op: &Op, side: usize) -> Option<Op> {
        let (mask, reads) = (op.args[side].broadcast(op.lanes)?, op.lanes.len() as u32);
        (self.graph.is_boolean(mask.unsigned()) && self.is_condition(op, mask.unsigned(), reads, DEPTH)).then(
            || {
                let kept = if mask.is_negated() { -op.args[1 - side] } else { op.args[1 - side] };
                select(op, self.emit_guard(op, mask.unsigned(), reads), kept, Vector::ZERO)
            },
        )
    }

    fn masked(&self, op: &Op, side: usize) -> Option<Op> {
        let mut args = [Vector::UNDEFINED; 3];
        for lane in op.lanes {
            let [test, below, other] = self.graph.as_select(op.args[side][lane])?;
            let times = |mask: Operand| match mask.unsigned() {
                Operand::ZERO => Some(Operand::ZERO),
                Operand::ONE => Some(op.args[1 - side][lane].negated_if(mask.is_negated())),
                _ => None,
            };
            for (arg, operand) in args.iter_mut().zip([test, times(below)?, times(other)?]) {
                arg[lane] = operand;
            }
        }
        let mask = &self.graph[op.args[side][op.lanes.first()?].op()];
        self.graph.flow.in_same_loop(mask.block, op.block).then_some(Op { kind: Kind::Cmp, args, ..*op })
    }
}

fn select(op: &Op, guard: Guard, holds: Vector, fails: Vector) -> Op {
    let [below, other] = guard.arms(holds, fails);
    Op { kind: Kind::Cmp, args: [Vector::splat(guard.test), below, other], ..*op }
}

/// A select on `and`, `or` or `not` of comparisons, as one on a value that combines what those compare.
pub fn test_conditions_directly(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let test = op.args[0].broadcast(op.lanes).filter(|test| test.is_negated())?;
    let (value, reads) = (test.value().into(), op.lanes.len() as u32);
    rewriter
        .is_condition(op, value, reads, DEPTH)
        .then(|| select(op, rewriter.emit_guard(op, value, reads), op.args[1], op.args[2]))
}

/// `c ? (d ? p : q) : q` as `c && d ? p : q`, where that leaves one select of a vector and one of a scalar.
pub fn merge_nested(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (lanes, test) = (op.lanes, op.args[0].broadcast(op.lanes).filter(|_| op.lanes.len() > 1)?);
    let (first, second, holds, fails) = [1, 2].into_iter().find_map(|arm| {
        let source = &rewriter.graph[op.args[arm][lanes.first()?].op()];
        require(source.kind == Kind::Cmp && !source.has_output_modifier())?;
        let inner = rewriter.owned(op, &op.args[arm], lanes)?;
        let shared =
            [1, 2].into_iter().find(|&shared| inner.args[shared].equals(&op.args[3 - arm], lanes))?;
        let second = Guard { test: inner.args[0].broadcast(lanes)?, when_negative: shared == 2 };
        Some((Guard { test, when_negative: arm == 1 }, second, inner.args[3 - shared], inner.args[shared]))
    })?;
    Some(select(op, rewriter.emit_connective(op, first, second, false), holds, fails))
}

/// `b * t + a * (1 - t)` or `(b - a) * t + a` as `t ? b : a`, where `t` is 0 or 1.
pub fn blend_by_condition(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (graph, lanes) = (&*rewriter.graph, op.lanes);
    let side = (0..2).find(|&side| {
        !op.args[side].constants().intersects(lanes)
            && op.args[side].all(lanes, |weight| graph.is_boolean(weight))
    })?;
    let (weight, factor) = (op.args[side], op.args[1 - side]);
    let is_complement = |rest: &Vector| {
        lanes.iter().all(|lane| {
            let is = |whole: Operand, part: Operand| {
                whole.is_plain()
                    && graph.args_of(whole, Kind::Mad) == Some([-part, Operand::ONE, Operand::ONE])
            };
            let is_inverse = graph.as_select(rest[lane]).zip(graph.as_select(weight[lane])).is_some_and(
                |([test, a, b], other)| other == [test, b, a] && a.is_number() && b.is_number() && a != b,
            );
            is(rest[lane], weight[lane]) || is(weight[lane], rest[lane]) || is_inverse
        })
    };
    let written_out = rewriter.owned_mad(op, 2).filter(Op::is_product).and_then(|kept| {
        (0..2).find(|&rest| is_complement(&kept.args[rest])).map(|rest| (factor, kept.args[1 - rest]))
    });
    let (to, from) = written_out.or_else(|| {
        let span = rewriter.owned_mad(op, 1 - side).filter(Op::is_sum)?;
        [0, 2]
            .into_iter()
            .find(|&from| span.args[from].equals(&-op.args[2], lanes))
            .map(|from| (span.args[2 - from], op.args[2]))
    })?;
    Some(Op { kind: Kind::Cmp, args: [-weight, to, from], ..*op })
}

/// `(d < 0 ? 1 : 0) * x` as `d < 0 ? x : 0`, and likewise for a mask that is made of several comparisons.
pub fn select_instead_of_masking(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let first = op.lanes.first()?;
    (0..2).find_map(|side| {
        require(rewriter.may_be_mask(op.args[side][first]))?;
        rewriter.masked(op, side).or_else(|| rewriter.masked_by_condition(op, side))
    })
}

/// `(d < 0 ? j : k) * m + c` as a select between two other constants.
pub fn fold_into_select(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let lanes = op.lanes;
    let side = (0..2).find(|&side| rewriter.can_fold(&op.args[1 - side], lanes))?;
    let source = &rewriter.graph[op.args[side][lanes.first()?].op()];
    require(
        source.kind == Kind::Cmp && !source.has_output_modifier() && rewriter.can_fold(&op.args[2], lanes),
    )?;
    let [test, below, other] = rewriter.owned(op, &op.args[side], lanes)?.args;
    let [below, other] = [below, other]
        .map(|arm| rewriter.fold_mad(lanes, [&arm, &op.args[1 - side], &op.args[2]], Rounding::Forbidden));
    Some(Op { kind: Kind::Cmp, args: [test, below?, other?], ..*op })
}

/// `d < 0 ? v * s + c : c` as `v * (d < 0 ? s : 0) + c`, where the new select is a scalar or a constant.
pub fn select_factor(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (lanes, test) = (op.lanes, op.args[0]);
    let is_hoisted = |arg: &Vector| rewriter.may_hoist() && arg.are_constants(lanes);
    let is_scalar = |arg: &Vector| lanes.len() > 1 && arg.broadcast(lanes).is_some();
    require(!op.is_precise() && (is_hoisted(&test) || is_scalar(&test)))?;
    let (arm, [vector, factor, addend]) = [1, 2].into_iter().find_map(|arm| {
        let [a, b, c] = rewriter.owned_mad(op, arm)?.args;
        let kept = op.args[3 - arm];
        let mut forms =
            [[a, b, c], [b, a, c], [c, b, a]].into_iter().take(2 + usize::from(b.is(Operand::ONE, lanes)));
        let form = forms.find(|[vector, factor, addend]| {
            addend.equals(&kept, lanes)
                && ((is_hoisted(&test) && is_hoisted(factor)) || (is_scalar(&test) && is_scalar(factor)))
                && rewriter.vanishes_times_zero(vector, lanes)
        })?;
        Some((arm, form))
    })?;
    let mut args = [test, Vector::ZERO, Vector::ZERO];
    args[arm] = factor;
    let factor = rewriter.emit(op.beside(Kind::Cmp, lanes, &args));
    Some(Op { kind: Kind::Mad, args: [vector, factor, addend], ..*op })
}
