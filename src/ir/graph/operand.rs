//! Values, and the uses of values that carry a sign.

use core::fmt;
use core::ops::Neg;

use crate::ir::program::{Channel, Select};

/// Names an [`Op`](super::Op). It also says whether that is a constant, which is the commonest question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OpId(u32);

impl OpId {
    /// The op whose lanes are 0, 0.5, 1 and "undefined".
    pub const FIXED: Self = Self(Operand::CONSTANT | Operand::NUMBER);

    pub(super) fn new(index: usize, is_constant: bool, is_number: bool) -> Self {
        debug_assert!(
            index < 1 << (32 - Operand::OP_SHIFT),
            "building refuses a graph long before it is this large"
        );
        let flags = (u32::from(is_constant) * Operand::CONSTANT) | (u32::from(is_number) * Operand::NUMBER);
        Self((index as u32) << Operand::OP_SHIFT | flags)
    }

    pub fn index(self) -> usize {
        (self.0 >> Operand::OP_SHIFT) as usize
    }

    pub const fn lane(self, lane: Channel) -> Value {
        Value(self.0 | (lane.index() as u32) << Operand::LANE_SHIFT)
    }
}

/// One scalar: a lane of an op's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    pub fn op(self) -> OpId {
        OpId(self.0 & !Operand::LANE)
    }

    pub fn lane(self) -> Channel {
        Channel::from_bits(self.index())
    }

    pub fn index(self) -> usize {
        (self.0 >> Operand::LANE_SHIFT) as usize
    }
}

/// A value with the modifiers that every reader gets for free: abs, then negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operand(u32);

impl Operand {
    // The fields of its word, from the bottom. A value and an op are the same word, with fewer of them set.
    pub(super) const NEGATE: u32 = 1;
    pub(super) const ABS: u32 = 2;
    pub(super) const NUMBER: u32 = 4;
    pub(super) const CONSTANT: u32 = 8;
    pub(super) const LANE: u32 = 3 << Self::LANE_SHIFT;
    const LANE_SHIFT: u32 = 4;
    const OP_SHIFT: u32 = 6;

    pub const ZERO: Self = Self::of(OpId::FIXED.lane(Channel::X));
    pub const HALF: Self = Self::of(OpId::FIXED.lane(Channel::Y));
    pub const ONE: Self = Self::of(OpId::FIXED.lane(Channel::Z));
    /// What an unwritten register holds, and an unread lane reads.
    pub const UNDEFINED: Self = Self::of(OpId::FIXED.lane(Channel::W));

    const fn of(value: Value) -> Self {
        Self(value.0)
    }

    pub fn value(self) -> Value {
        Value(self.0 & !(Self::NEGATE | Self::ABS))
    }

    pub fn op(self) -> OpId {
        self.value().op()
    }

    pub const fn bits(self) -> u32 {
        self.0
    }

    pub(super) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub fn is_negated(self) -> bool {
        self.0 & Self::NEGATE != 0
    }

    pub fn is_abs(self) -> bool {
        self.0 & Self::ABS != 0
    }

    pub fn is_plain(self) -> bool {
        self.0 & (Self::NEGATE | Self::ABS) == 0
    }

    /// Whether modifiers mean nothing on it. Zero never carries a sign, so that no kill sees -0.
    pub fn is_signless(self) -> bool {
        (self == Self::ZERO) | (self == Self::UNDEFINED)
    }

    /// The swizzle that gives its magnitude with no address, if there is one.
    pub fn select(self) -> Option<Select> {
        (self.op() == OpId::FIXED).then(|| Select::from_bits(Select::Zero as u8 + self.value().lane() as u8))
    }

    /// Whether it is a constant that has no address yet.
    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    /// Whether it is known at compile time.
    pub fn is_number(self) -> bool {
        self.0 & Self::NUMBER != 0
    }

    /// A number is its own magnitude, so that it has only one spelling.
    pub fn abs(self) -> Self {
        if self.is_number() { self.unsigned() } else { Self(self.unsigned().0 | Self::ABS) }
    }

    /// Without its negation.
    pub fn unsigned(self) -> Self {
        Self(self.0 & !Self::NEGATE)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate & !self.is_signless()))
    }

    /// This operand under the modifiers of `outer`.
    pub fn modified_like(self, outer: Self) -> Self {
        if outer.is_abs() { self.abs() } else { self }.negated_if(outer.is_negated())
    }
}

impl Default for Operand {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::of(value)
    }
}

impl Neg for Operand {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated_if(true)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, bar) = (if self.is_negated() { "-" } else { "" }, if self.is_abs() { "|" } else { "" });
        write!(f, "{sign}{bar}%{}.{}{bar}", self.op().index(), self.value().lane())
    }
}
