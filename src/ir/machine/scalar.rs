//! A constant as one word, which the pool can compare four at a time.

use crate::ir::paired::ConstantSource;
use crate::ir::program::{Channel, Literal, StateConstant};

/// The bits of a number, or else a NaN whose payload names a draw-time value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar(pub(super) u32);

impl Scalar {
    /// What a free channel holds.
    pub const FREE: Self = Self(u32::MAX);
    /// Any number with this sign, for a mask of which only the signs are read. A real number may take its place.
    pub const ANY_NEGATIVE: Self = Self(u32::MAX - 1);
    pub const ANY_POSITIVE: Self = Self(u32::MAX - 2);

    // A draw-time value is one of these, plus four times its index, plus its channel.
    const DRAW_TIME: u32 = Self::UNIFORM;
    const UNIFORM: u32 = 0xff84_0000;
    const DERIVED: u32 = 0xff88_0000;
    const STATE: u32 = 0xff8c_0000;

    #[inline]
    pub fn of(source: ConstantSource) -> Self {
        let (kind, index, channel) = match source {
            ConstantSource::Unused => return Self::FREE,
            ConstantSource::Value(bits) => return Self::number(f32::from_bits(bits)),
            ConstantSource::Uniform(index, channel) => (Self::UNIFORM, index, channel),
            ConstantSource::Derived(step) => (Self::DERIVED, step, Channel::X),
            ConstantSource::State(state, channel) => (Self::STATE, state.number(), channel),
        };
        Self(kind | u32::from(index) << 2 | channel as u32)
    }

    #[inline(always)]
    pub fn source(self) -> ConstantSource {
        let (index, channel) = ((self.0 >> 2) as u16, Channel::from_bits(self.0 as usize));
        match self.0 {
            ..Self::DRAW_TIME => ConstantSource::Value(self.0),
            Self::UNIFORM..Self::DERIVED => ConstantSource::Uniform(index, channel),
            _ if self == Self::FREE => ConstantSource::Unused,
            _ => self.rare_source(index, channel),
        }
    }

    #[cold]
    fn rare_source(self, index: u16, channel: Channel) -> ConstantSource {
        match self.0 {
            Self::DERIVED..Self::STATE => ConstantSource::Derived(index),
            _ if self == Self::ANY_NEGATIVE => ConstantSource::Value((-1.0_f32).to_bits()),
            _ if self == Self::ANY_POSITIVE => ConstantSource::Value(1.0_f32.to_bits()),
            _ => ConstantSource::State(StateConstant::numbered(index), channel),
        }
    }

    pub fn number(number: f32) -> Self {
        Self(if number.is_nan() { 0x7fc0_0000 } else { number.to_bits() })
    }

    #[inline]
    pub(super) fn as_number(self) -> Option<f32> {
        (self.0 < Self::DRAW_TIME).then(|| f32::from_bits(self.0))
    }

    /// Nine bits that are the same for its negative.
    #[inline]
    pub(super) fn hash(self) -> usize {
        ((self.0 << 1).wrapping_mul(0x9e37_79b1) >> 23) as usize
    }

    /// Its negative, if it is a number. Otherwise itself.
    #[inline]
    pub(super) fn opposite(self) -> Self {
        self.as_number().map_or(self, |number| Self::number(-number))
    }

    #[inline]
    pub fn literal(self) -> Option<Literal> {
        Literal::from_value(f32::from_bits(self.0))
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn each_source_comes_back_from_its_word() {
        use StateConstant::*;
        let states = [TexrectFactor(15), TexscaleFactor(15), ViewportScale, ViewportOffset];
        let others = [
            ConstantSource::Unused,
            ConstantSource::Value(f32::NEG_INFINITY.to_bits()),
            ConstantSource::Uniform(0, Channel::X),
            ConstantSource::Uniform(u16::MAX, Channel::W),
            ConstantSource::Derived(u16::MAX),
        ];
        for source in states.map(|state| ConstantSource::State(state, Channel::Z)).into_iter().chain(others) {
            assert_eq!(Scalar::of(source).source(), source);
        }
    }
}
