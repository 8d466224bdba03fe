//! Values, and the uses of values that carry a sign.

use core::fmt;
use core::ops::{Index, IndexMut, Neg};

use super::Kind;
use crate::program::{Channel, Mask, Select};

/// Names an [`Op`](super::Op). It also says whether that is a constant, which is the commonest question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OpId(u32);

impl OpId {
    /// The op whose lanes are 0, 0.5, 1 and "undefined".
    pub const FIXED: Self = Self(Self::CONSTANT | Self::NUMBER);

    const CONSTANT: u32 = 1 << 27;
    const NUMBER: u32 = 1 << 26;
    const INDEX: u32 = Self::NUMBER - 1;

    pub(super) fn new(index: usize, kind: Kind) -> Self {
        Self(
            index as u32
                | match kind {
                    Kind::Number(_) => Self::CONSTANT | Self::NUMBER,
                    Kind::Uniform(_) | Kind::State(_) => Self::CONSTANT,
                    _ => 0,
                },
        )
    }

    pub fn index(self) -> usize {
        (self.0 & Self::INDEX) as usize
    }

    pub const fn lane(self, lane: Channel) -> Value {
        Value(self.0 << 2 | lane.index() as u32)
    }

    /// The results in `lanes`, each in its own position.
    pub fn results(self, lanes: Mask) -> Vector {
        Vector(
            Channel::ALL
                .map(|lane| if lanes.contains(lane) { self.lane(lane).into() } else { Operand::UNDEFINED }),
        )
    }
}

/// One scalar: a lane of an op's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    pub fn op(self) -> OpId {
        OpId(self.0 >> 2)
    }

    pub fn lane(self) -> Channel {
        Channel::from_bits(self.0 as usize)
    }

    pub fn index(self) -> usize {
        (self.0 & (OpId::INDEX << 2 | 3)) as usize
    }
}

/// A set of [`NEGATE`] and [`ABS`].
pub type Modifiers = u8;
pub const NEGATE: Modifiers = 1;
pub const ABS: Modifiers = 2;

/// A value with the modifiers that every reader gets for free: abs, then negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operand(u32);

impl Operand {
    const NEGATE: u32 = NEGATE as u32;
    const ABS: u32 = ABS as u32;

    pub const ZERO: Self = Self::of(OpId::FIXED.lane(Channel::X));
    pub const HALF: Self = Self::of(OpId::FIXED.lane(Channel::Y));
    pub const ONE: Self = Self::of(OpId::FIXED.lane(Channel::Z));
    /// What an unwritten register holds, and an unread lane reads.
    pub const UNDEFINED: Self = Self::of(OpId::FIXED.lane(Channel::W));

    const fn of(value: Value) -> Self {
        Self(value.0 << 2)
    }

    pub fn value(self) -> Value {
        Value(self.0 >> 2)
    }

    pub fn op(self) -> OpId {
        self.value().op()
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn modifiers(self) -> Modifiers {
        self.0 as u8 & (NEGATE | ABS)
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
        const SELECTS: [Select; 4] = [Select::Zero, Select::Half, Select::One, Select::Unused];
        (self.op() == OpId::FIXED).then(|| SELECTS[self.value().lane()])
    }

    /// Whether it is a constant that has no address yet.
    pub fn is_constant(self) -> bool {
        self.op().0 & OpId::CONSTANT != 0
    }

    /// Whether it is known at compile time.
    pub fn is_number(self) -> bool {
        self.op().0 & OpId::NUMBER != 0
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

/// An operand for each lane. Which lanes matter is up to the holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector(pub [Operand; 4]);

impl Vector {
    pub const UNDEFINED: Self = Self::splat(Operand::UNDEFINED);
    pub const ZERO: Self = Self::splat(Operand::ZERO);
    pub const ONE: Self = Self::splat(Operand::ONE);

    pub const fn splat(operand: Operand) -> Self {
        Self([operand; 4])
    }

    #[inline]
    pub fn from_fn(lanes: Mask, mut operand: impl FnMut(Channel) -> Operand) -> Self {
        let mut vector = Self::UNDEFINED;
        for lane in lanes {
            vector[lane] = operand(lane);
        }
        vector
    }

    pub fn abs(self) -> Self {
        Self(self.0.map(Operand::abs))
    }

    #[inline]
    pub fn all(&self, lanes: Mask, mut holds: impl FnMut(Operand) -> bool) -> bool {
        lanes.iter().all(|lane| holds(self[lane]))
    }

    /// The lanes that hold `operand`.
    #[inline]
    pub fn lanes_of(&self, operand: Operand) -> Mask {
        Self::splat(operand).agreement(self)
    }

    /// The lanes in which the two are the same.
    #[inline]
    pub fn agreement(&self, other: &Self) -> Mask {
        Mask::from_bits((0..4).fold(0, |bits, lane| bits | u8::from(self.0[lane] == other.0[lane]) << lane))
    }

    #[inline]
    pub fn equals(&self, other: &Self, lanes: Mask) -> bool {
        self.agreement(other) & lanes == lanes
    }

    /// Whether every one of `lanes` holds `operand`.
    #[inline]
    pub fn is(&self, operand: Operand, lanes: Mask) -> bool {
        self.lanes_of(operand) & lanes == lanes
    }

    #[inline]
    pub fn are_constants(&self, lanes: Mask) -> bool {
        self.lanes_where(Operand::is_constant) & lanes == lanes
    }

    #[inline]
    pub fn are_numbers(&self, lanes: Mask) -> bool {
        self.lanes_where(Operand::is_number) & lanes == lanes
    }

    /// The lanes for which `holds`, which is asked of all four.
    #[inline]
    pub fn lanes_where(&self, holds: impl Fn(Operand) -> bool) -> Mask {
        Mask::from_bits((0..4).fold(0, |bits, lane| bits | u8::from(holds(self.0[lane])) << lane))
    }

    /// Whether `lanes` all have the same modifiers.
    #[inline]
    pub fn has_one_modifier(&self, lanes: Mask) -> bool {
        Self(self.0.map(|it| Operand(it.modifiers().into()))).broadcast(lanes).is_some()
    }

    /// The op that all of `lanes` come from, if there is one.
    #[inline]
    pub fn source(&self, lanes: Mask) -> Option<OpId> {
        Self(self.0.map(|it| Operand(it.0 >> 4 << 4))).broadcast(lanes).map(Operand::op)
    }

    /// The lanes that hold `value`, under any modifiers.
    #[inline]
    pub fn reads_of(&self, value: Value) -> Mask {
        Self(self.0.map(|it| it.value().into())).lanes_of(value.into())
    }

    /// The operand, if all of `lanes` hold the same one.
    #[inline]
    pub fn broadcast(&self, lanes: Mask) -> Option<Operand> {
        Some(self[lanes.first()?]).filter(|&operand| self.is(operand, lanes))
    }
}

impl Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Operand::neg))
    }
}

impl Index<Channel> for Vector {
    type Output = Operand;

    fn index(&self, lane: Channel) -> &Operand {
        &self.0[lane]
    }
}

impl IndexMut<Channel> for Vector {
    fn index_mut(&mut self, lane: Channel) -> &mut Operand {
        &mut self.0[lane]
    }
}
