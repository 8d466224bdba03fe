//! Four operands. Every pass asks which lanes are alike, so those questions take all four at once.

use core::ops::{Index, IndexMut, Neg};

use wide::{CmpEq, i32x4};

use super::operand::{OpId, Operand, Value};
use crate::ir::program::{Channel, Mask};

/// An operand for each lane. Which lanes matter is up to the holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(16))]
pub struct Vector(pub [Operand; 4]);

const MODIFIERS: u32 = Operand::NEGATE | Operand::ABS;

/// The lane field of each result of an op.
const LANES: i32x4 = {
    let y = 1 << Operand::LANE.trailing_zeros();
    i32x4::new([0, y, 2 * y, 3 * y])
};

impl Vector {
    pub const UNDEFINED: Self = Self::splat(Operand::UNDEFINED);
    pub const ZERO: Self = Self::splat(Operand::ZERO);
    pub const ONE: Self = Self::splat(Operand::ONE);

    pub const fn splat(operand: Operand) -> Self {
        Self([operand; 4])
    }

    pub fn from_fn(lanes: Mask, mut operand: impl FnMut(Channel) -> Operand) -> Self {
        let mut vector = Self::UNDEFINED;
        for lane in lanes {
            vector[lane] = operand(lane);
        }
        vector
    }

    /// This vector with `lanes` taken from `other`.
    pub fn with(&self, lanes: Mask, other: &Self) -> Self {
        Self::from_words(lanes.words().blend(other.words(), self.words()))
    }

    /// This vector in `lanes`, and undefined elsewhere.
    pub fn only(&self, lanes: Mask) -> Self {
        Self::UNDEFINED.with(lanes, self)
    }

    /// This vector, with `other` wherever it is undefined.
    pub fn or(&self, other: &Self) -> Self {
        Self::from_words(self.matches(Operand::UNDEFINED.bits(), !0).blend(other.words(), self.words()))
    }

    /// For each lane, the operand in the lane that `picks` names.
    pub fn swizzled(&self, picks: [Channel; 4]) -> Self {
        Self(picks.map(|lane| self[lane]))
    }

    /// Without modifiers.
    pub fn plain(&self) -> Self {
        Self::from_words(self.words() & splat(!MODIFIERS))
    }

    pub fn abs(self) -> Self {
        Self(self.0.map(Operand::abs))
    }

    pub fn negated_in(&self, lanes: Mask) -> Self {
        let is_signless =
            self.matches(Operand::ZERO.bits(), !0) | self.matches(Operand::UNDEFINED.bits(), !0);
        Self::from_words(self.words() ^ (lanes.words() & !is_signless & splat(Operand::NEGATE)))
    }

    pub fn all(&self, lanes: Mask, mut holds: impl FnMut(Operand) -> bool) -> bool {
        lanes.iter().all(|lane| holds(self[lane]))
    }

    /// The lanes that hold `operand`.
    pub fn lanes_of(&self, operand: Operand) -> Mask {
        Mask::of_signs(self.matches(operand.bits(), !0))
    }

    /// The lanes that hold `value`, under any modifiers.
    pub fn reads_of(&self, value: Value) -> Mask {
        Mask::of_signs(self.matches(Operand::from(value).bits(), !MODIFIERS))
    }

    /// The lanes that hold any result of `op`.
    pub fn lanes_from(&self, op: OpId) -> Mask {
        Mask::of_signs(self.matches(Operand::from(op.lane(Channel::X)).bits(), !(Operand::LANE | MODIFIERS)))
    }

    /// The lanes that hold their own lane of the op behind `model`, with its modifiers.
    pub fn lanes_like(&self, model: Operand) -> Mask {
        Mask::of_signs(self.words().cmp_eq(splat(model.bits() & !Operand::LANE) | LANES))
    }

    /// Those of `lanes` that repeat no earlier one of them.
    pub fn distinct(&self, lanes: Mask) -> Mask {
        let [x, y, z, _] = self.0;
        let repeats =
            |distance: u8, earlier| self.agreement(&Self(earlier)).bits() & lanes.bits() << distance;
        lanes & !Mask::from_bits(repeats(1, [x, x, y, z]) | repeats(2, [x, x, x, y]) | repeats(3, [x; 4]))
    }

    /// The lanes in which the two are the same.
    pub fn agreement(&self, other: &Self) -> Mask {
        Mask::of_signs(self.words().cmp_eq(other.words()))
    }

    /// The lanes that hold a constant with no address yet, or nothing.
    pub fn constants(&self) -> Mask {
        self.lanes_with(Operand::CONSTANT)
    }

    pub fn numbers(&self) -> Mask {
        self.lanes_with(Operand::NUMBER)
    }

    pub fn negated(&self) -> Mask {
        self.lanes_with(Operand::NEGATE)
    }

    pub fn equals(&self, other: &Self, lanes: Mask) -> bool {
        self.agreement(other).covers(lanes)
    }

    /// Whether every one of `lanes` holds `operand`.
    pub fn is(&self, operand: Operand, lanes: Mask) -> bool {
        self.lanes_of(operand).covers(lanes)
    }

    pub fn are_constants(&self, lanes: Mask) -> bool {
        self.constants().covers(lanes)
    }

    pub fn are_numbers(&self, lanes: Mask) -> bool {
        self.numbers().covers(lanes)
    }

    /// Whether there are `lanes`, and all have the same modifiers.
    pub fn has_one_modifier(&self, lanes: Mask) -> bool {
        self.shared(lanes, MODIFIERS).is_some()
    }

    /// The op that all of `lanes` come from, if there is one.
    pub fn source(&self, lanes: Mask) -> Option<OpId> {
        self.shared(lanes, !(Operand::LANE | MODIFIERS)).map(Operand::op)
    }

    /// Whether `lanes` come from several ops, which are not all constants.
    pub fn is_scattered(&self, lanes: Mask) -> bool {
        let first = self[lanes.first().unwrap_or(Channel::X)];
        !if first.is_constant() { self.constants() } else { self.lanes_from(first.op()) }.covers(lanes)
    }

    /// The operand, if all of `lanes` hold the same one.
    pub fn broadcast(&self, lanes: Mask) -> Option<Operand> {
        self.shared(lanes, !0)
    }

    /// The first of `lanes`, if they all agree in the bits of `fields`.
    fn shared(&self, lanes: Mask, fields: u32) -> Option<Operand> {
        let first = self[lanes.first()?];
        Mask::of_signs(self.matches(first.bits() & fields, fields)).covers(lanes).then_some(first)
    }

    fn matches(&self, bits: u32, fields: u32) -> i32x4 {
        (self.words() & splat(fields)).cmp_eq(splat(bits))
    }

    fn lanes_with(&self, bit: u32) -> Mask {
        Mask::of_signs(self.words() << bit.leading_zeros())
    }

    fn words(&self) -> i32x4 {
        i32x4::new(self.0.map(|operand| operand.bits() as i32))
    }

    fn from_words(words: i32x4) -> Self {
        Self(words.to_array().map(|word| Operand::from_bits(word as u32)))
    }
}

fn splat(bits: u32) -> i32x4 {
    i32x4::splat(bits as i32)
}

impl OpId {
    /// The results in `lanes`, each in its own position.
    pub fn results(self, lanes: Mask) -> Vector {
        Vector::from_words(splat(Operand::from(self.lane(Channel::X)).bits()) | LANES).only(lanes)
    }
}

impl Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated_in(Mask::XYZW)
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
