//! What can be told about an operand from the ops just behind it.

use super::op::{Kind, Op};
use super::operand::Operand;
use super::store::Graph;
use crate::ir::program::{Channel, Mask, Omod};

/// How far behind an operand the range questions look.
const DEPTH: u32 = 3;

/// A condition: whether `test` is negative, or whether it is not.
#[derive(Clone, Copy)]
pub struct Guard {
    pub test: Operand,
    pub when_negative: bool,
}

impl Guard {
    pub fn inverse(self) -> Self {
        Self { when_negative: !self.when_negative, ..self }
    }

    /// The arms of a `Cmp` on `test` that gives `holds` where the condition does.
    pub fn arms<T>(self, holds: T, fails: T) -> [T; 2] {
        if self.when_negative { [holds, fails] } else { [fails, holds] }
    }
}

impl Graph {
    /// The operand's value, if it is known at compile time.
    #[inline(always)]
    pub fn number(&self, operand: Operand) -> Option<f32> {
        let Kind::Number(bits) = self[operand.is_number().then_some(operand)?.op()].kind else {
            return None;
        };
        let magnitude =
            if bits == 0 { [0.0, 0.5, 1.0, 0.0][operand.value().lane()] } else { f32::from_bits(bits) };
        Some(if operand.is_negated() { -magnitude } else { magnitude })
    }

    /// The arguments behind the operand's value, if a `kind` with no output modifier computes it.
    /// The operand's own modifiers are left to the caller.
    #[inline(always)]
    pub fn args_of(&self, operand: Operand, kind: Kind) -> Option<[Operand; 3]> {
        let op = &self[operand.op()];
        let lane = if kind.is_lanewise() { operand.value().lane() } else { Channel::X };
        (op.kind == kind && !op.has_output_modifier()).then(|| op.lane_args(lane))
    }

    /// `[d, p, q]` if the operand is `d < 0 ? p : q`.
    #[inline(always)]
    pub fn as_select(&self, operand: Operand) -> Option<[Operand; 3]> {
        let [test, below, other] = self.args_of(operand, Kind::Cmp)?;
        Some([test, below.modified_like(operand), other.modified_like(operand)])
    }

    /// Whether the operand is at least 0. It may still be -0.
    pub fn is_not_negative(&self, operand: Operand) -> bool {
        self.not_negative(operand, true, DEPTH)
    }

    /// Whether the operand is its own absolute value, which -0 is not.
    pub fn is_own_magnitude(&self, operand: Operand) -> bool {
        self.not_negative(operand, false, DEPTH)
    }

    /// Whether the operand is 0 or 1, as the result of a comparison is.
    pub fn is_boolean(&self, operand: Operand) -> bool {
        self.boolean(operand, DEPTH)
    }

    fn boolean(&self, operand: Operand, depth: u32) -> bool {
        let op = &self[operand.op()];
        if operand.is_constant() || operand.is_negated() || op.omod != Omod::Mul1 || depth == 0 {
            return operand == Operand::ZERO || operand == Operand::ONE;
        }
        let [a, b, c] = op.lane_args(operand.value().lane());
        let holds = |operand| self.boolean(operand, depth - 1);
        match op.kind {
            Kind::Cmp => holds(b) && holds(c),
            Kind::Min | Kind::Max | Kind::Cnd => holds(b) && holds(a),
            Kind::Mad if c == Operand::ZERO => holds(b) && holds(a),
            Kind::Mad if b == Operand::ONE && c == Operand::ONE => holds(-a),
            _ => false,
        }
    }

    /// Whether the operand lies between 0 and 1.
    pub fn is_saturated(&self, operand: Operand) -> bool {
        self.saturated(operand, DEPTH)
    }

    #[inline(always)]
    fn not_negative(&self, operand: Operand, allows_minus_zero: bool, depth: u32) -> bool {
        let is_computed =
            || !operand.is_constant() && self.result_not_negative(operand, allows_minus_zero, depth);
        !operand.is_negated() && (operand.is_abs() || operand.is_number() || is_computed())
    }

    fn result_not_negative(&self, operand: Operand, allows_minus_zero: bool, depth: u32) -> bool {
        let op = &self[operand.op()];
        let [a, b, c] = op.lane_args(operand.value().lane());
        let holds = |operand| depth > 0 && self.not_negative(operand, allows_minus_zero, depth - 1);
        match op.kind {
            // No document says what a clamp makes of -0.
            _ if op.saturate && allows_minus_zero => true,
            Kind::Frc | Kind::Ex2 | Kind::Rsq => true,
            Kind::Rcp => depth > 0 && self.not_negative(op.args[0].0[0], false, depth - 1),
            Kind::Mov => holds(a),
            Kind::Dot => op.args[0].equals(&op.args[1], op.positions),
            Kind::Max if allows_minus_zero => holds(b) || holds(a),
            Kind::Min | Kind::Max | Kind::Cnd => holds(b) && holds(a),
            Kind::Cmp => holds(b) && holds(c),
            Kind::Mad => holds(c) && (a == b || (holds(b) && holds(a))),
            _ => false,
        }
    }

    fn saturated(&self, operand: Operand, depth: u32) -> bool {
        let op = &self[operand.op()];
        if operand.is_negated() || op.saturate || op.omod != Omod::Mul1 {
            return op.saturate && !operand.is_negated();
        }
        let [a, b, c] = op.lane_args(operand.value().lane());
        let holds = |operand| depth > 0 && self.saturated(operand, depth - 1);
        match op.kind {
            Kind::Number(_) => self.number(operand).is_some_and(|number| number <= 1.0),
            Kind::Frc => true,
            Kind::Min | Kind::Max | Kind::Cnd => holds(b) && holds(a),
            Kind::Cmp => holds(b) && holds(c),
            Kind::Mad if c == Operand::ZERO => holds(b) && holds(a),
            Kind::Mad if c == Operand::ONE => holds(b) && holds(-a),
            _ => false,
        }
    }
}

impl Op {
    /// Whether `lanes` are two, and read two different constants through one argument.
    pub fn reads_constant_pair(&self, lanes: Mask) -> bool {
        lanes.len() == 2
            && self.args.iter().any(|arg| arg.are_constants(lanes) && arg.broadcast(lanes).is_none())
    }
}
