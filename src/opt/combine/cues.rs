//! A glance at what lies behind an op's arguments, which tells the few rules that are worth trying on it.

use super::rewriter::Rewriter;
use crate::ir::graph::{Kind, Op, Operand, Vector};
use crate::ir::program::{Channel, Mask};

/// A set of cues. A rule is tried if the op has any of its own.
pub type Cues = u32;

// What computes an argument that the op alone reads.
pub const PRODUCT: Cues = 1;
/// A `MAD` that has an addend.
pub const SUM: Cues = 1 << 1;
pub const DOT: Cues = 1 << 2;
pub const SELECT: Cues = 1 << 3;
pub const ROOT: Cues = 1 << 4;
const OTHER: Cues = 1 << 5;
pub const MAD: Cues = PRODUCT | SUM;
pub const ANY_OP: Cues = MAD | DOT | SELECT | ROOT | OTHER;
/// The argument is a constant instead.
pub const CONSTANT: Cues = 1 << 6;

/// In `a` or `b`.
pub const fn factor(cues: Cues) -> Cues {
    cues
}

/// In `c`.
pub const fn addend(cues: Cues) -> Cues {
    cues << 8
}

/// In `a` or `b`, while the other is a constant that can be folded.
pub const fn weighted(cues: Cues) -> Cues {
    cues << 16
}

/// In any argument.
pub const fn operand(cues: Cues) -> Cues {
    factor(cues) | addend(cues)
}

pub const ALWAYS: Cues = 1 << 24;
pub const HOISTING: Cues = 1 << 25;
pub const SQUARE: Cues = 1 << 26;
pub const FOUR_LANES: Cues = 1 << 27;
/// Of `a`.
pub const NEGATED: Cues = 1 << 28;
/// Hoisting, with a constant in `a` or `b`.
pub const LINEAR: Cues = 1 << 29;
/// Hoisting, with four lanes.
pub const WHOLE: Cues = 1 << 30;

impl Rewriter<'_> {
    /// The cues of `op`, going by its first position.
    #[inline(always)]
    pub fn cues(&self, op: &Op) -> Cues {
        let positions = op.positions_for(op.lanes);
        let Some(first) = positions.first() else { return 0 };
        let [a, b, c] = &op.args;
        let (a, b, c) =
            (self.cue(a, positions, first), self.cue(b, positions, first), self.cue(c, positions, first));
        let when = |holds: bool, cues: Cues| if holds { cues } else { 0 };
        let [x, y, _] = op.lane_args(first);
        let weights = if self.may_hoist() {
            weighted(when(y.is_constant(), a) | when(x.is_constant(), b))
                | HOISTING
                | when(x.is_constant() || y.is_constant(), LINEAR)
                | when(positions == Mask::XYZW, WHOLE)
        } else {
            weighted(when(y.is_number(), a) | when(x.is_number(), b))
        };
        ALWAYS
            | factor(a | b)
            | addend(c)
            | weights
            | when(x == y, SQUARE)
            | when(positions == Mask::XYZW, FOUR_LANES)
            | when(x.is_negated(), NEGATED)
    }

    #[inline(always)]
    fn cue(&self, arg: &Vector, positions: Mask, first: Channel) -> Cues {
        if arg[first].is_constant() {
            return CONSTANT;
        }
        let value = arg[first].value();
        let uses = self.graph.uses(value) as usize;
        if uses > 1 && (uses > positions.len() || uses != (arg.reads_of(value) & positions).len()) {
            return 0;
        }
        let source = &self.graph[value.op()];
        match source.kind {
            Kind::Mad if source.args[2][value.lane()] != Operand::ZERO => SUM,
            Kind::Mad if source.is_product() => PRODUCT,
            Kind::Mad => MAD,
            Kind::Dot => DOT,
            Kind::Cmp => SELECT,
            Kind::Rsq => ROOT,
            kind if kind.is_alu() => OTHER,
            _ => 0,
        }
    }
}
