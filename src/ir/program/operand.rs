//! What an instruction reads and writes.

use core::ops::Neg;

use super::{Channel, Mask, Select, Swizzle};
use crate::base::limits;
use crate::{Error, ErrorKind, Span};

/// A register of a source program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Register {
    /// No register: for an operand that reads only 0, 0.5 and 1, or a result that is not stored.
    None,
    /// `temp[n]`.
    Temp(u16),
    /// `input[n]`.
    Input(u16),
    /// `const[n]`: declared, or else supplied at draw time.
    Const(u16),
    /// `output[n]`, which can only be written.
    Output(u16),
    /// One number in every channel.
    Literal(Literal),
    /// `aluresult`, whose `x` is 1 if the latest [`Instruction::alu_result`](super::Instruction) test held.
    AluResult,
}

impl Register {
    /// These channels of the register, as a destination.
    pub const fn masked(self, mask: Mask) -> Destination {
        Destination::new(self, mask)
    }

    /// The register read through a swizzle.
    pub fn swizzled(self, swizzle: Swizzle) -> Source {
        Source { swizzle, ..self.into() }
    }

    /// One channel of the register, in every position.
    pub fn splat(self, channel: Channel) -> Source {
        self.swizzled(Swizzle::splat(channel))
    }

    /// The `n` of `temp[n]`, `input[n]`, `const[n]` or `output[n]`.
    pub(crate) fn index(self) -> Option<u16> {
        match self {
            Self::Temp(index) | Self::Input(index) | Self::Const(index) | Self::Output(index) => Some(index),
            _ => None,
        }
    }
}

/// A kind of register, as a refusal names it.
#[derive(Clone, Copy)]
pub(crate) struct File {
    pub name: &'static str,
    pub limit: usize,
}

impl File {
    pub const TEMPS: Self = Self { name: "temporary registers", limit: limits::REGISTERS };
    pub const CONSTS: Self = Self { name: "constant registers", limit: limits::REGISTERS };
    pub const INPUTS: Self = Self { name: "input registers", limit: limits::INTERFACE_REGISTERS };
    pub const OUTPUTS: Self = Self { name: "output registers", limit: limits::INTERFACE_REGISTERS };

    /// The refusal of a program that needs one more.
    pub fn exhausted(self, span: Span) -> Error {
        ErrorKind::TooLarge { what: self.name, limit: self.limit }.at(span)
    }
}

/// R500's inline constant: an unsigned float of seven bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(u16);

impl Literal {
    /// What turns an IEEE single's exponent and top three fraction bits into a code.
    const REBIAS: u32 = (127 - 7) << 3;

    /// The literal with this code. Bit 7 is ignored.
    pub const fn from_code(code: u8) -> Self {
        Self(code as u16 & 0x7f)
    }

    /// The literal that is exactly `value`, if there is one whose meaning is not disputed.
    pub fn from_value(value: f32) -> Option<Self> {
        let code = (value.to_bits() >> 20).wrapping_sub(Self::REBIAS);
        (value.to_bits() << 12 == 0 && (8..128).contains(&code)).then_some(Self(code as u16))
    }

    /// Four bits of exponent above three of fraction.
    pub const fn code(self) -> u8 {
        self.0 as u8
    }

    /// The literal whose code is `index`. It is as wide as a register's index, so that addresses convert with no branch.
    #[inline]
    pub(crate) const fn from_index(index: u16) -> Self {
        Self(index)
    }

    #[inline]
    pub(crate) const fn index(self) -> u16 {
        self.0
    }

    /// The number. Codes below 8 are read as Mesa means them, though AMD calls them denormal.
    pub fn value(self) -> f32 {
        f32::from_bits((u32::from(self.0) + Self::REBIAS) << 20)
    }
}

/// The free operation that the ALU can apply to its first two sources. The order is the hardware's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Presubtract {
    /// `1 - 2 * src0`.
    #[default]
    Bias,
    /// `src1 - src0`.
    Subtract,
    /// `src1 + src0`.
    Add,
    /// `1 - src0`.
    Invert,
}

impl Presubtract {
    /// How many sources it reads.
    pub const fn source_count(self) -> usize {
        match self {
            Self::Bias | Self::Invert => 1,
            Self::Subtract | Self::Add => 2,
        }
    }
}

/// An operand: a register or a presubtract, then a swizzle, then abs, then negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Source {
    /// The register, which under a presubtract is `src0`.
    pub register: Register,
    /// The presubtract and its `src1`, which is [`Register::None`] where it reads only one.
    pub presubtract: Option<(Presubtract, Register)>,
    /// What each position reads.
    pub swizzle: Swizzle,
    /// Whether the absolute value is taken.
    pub abs: bool,
    /// The positions that are negated.
    pub negate: Mask,
}

impl Source {
    /// 0, 0.5 or 1 in every position.
    pub fn fixed(select: Select) -> Self {
        Self { swizzle: Swizzle::splat(select), ..Register::None.into() }
    }

    /// A presubtract. `src1` is ignored by an operation that reads only one source.
    pub fn presubtracted(operation: Presubtract, src0: Register, src1: Register) -> Self {
        let src1 = if operation.source_count() == 2 { src1 } else { Register::None };
        Self { presubtract: Some((operation, src1)), ..src0.into() }
    }

    /// This operand read through a further swizzle.
    #[must_use]
    pub fn swizzled(self, outer: Swizzle) -> Self {
        let inner = |position| outer[position].channel();
        Self {
            swizzle: Swizzle::new(Channel::ALL.map(|at| inner(at).map_or(outer[at], |c| self.swizzle[c]))),
            negate: Mask::XYZW.filter(|at| inner(at).is_some_and(|c| self.negate.contains(c))),
            ..self
        }
    }

    /// One position of this operand, in every position.
    #[must_use]
    pub fn splat(self, position: Channel) -> Self {
        self.swizzled(Swizzle::splat(position))
    }

    /// The absolute value of this operand.
    #[must_use]
    pub fn absolute(self) -> Self {
        Self { abs: true, negate: Mask::NONE, ..self }
    }

    /// Visits each register that `positions` read, with its channels.
    pub(crate) fn for_each_read(&self, positions: Mask, mut visit: impl FnMut(Register, Mask)) {
        let channels = self.swizzle.channels(positions);
        if !channels.is_empty() {
            visit(self.register, channels);
            if let Some((Presubtract::Add | Presubtract::Subtract, second)) = self.presubtract {
                visit(second, channels);
            }
        }
    }

    /// The position that a scalar opcode or an `IF` reads: the first that is not `_`.
    pub(crate) fn scalar_position(self) -> Channel {
        Channel::ALL.into_iter().find(|&at| self.swizzle[at] != Select::Unused).unwrap_or(Channel::X)
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self { register, presubtract: None, swizzle: Swizzle::IDENTITY, abs: false, negate: Mask::NONE }
    }
}

impl Neg for Register {
    type Output = Source;

    fn neg(self) -> Source {
        -Source::from(self)
    }
}

impl Neg for Source {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negate: !self.negate, ..self }
    }
}

/// The channels of a register that an instruction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Destination {
    /// A temporary, an output or [`Register::None`].
    pub register: Register,
    /// The write mask.
    pub mask: Mask,
}

impl Destination {
    /// The destination of an instruction that writes nothing.
    pub const NONE: Self = Self::new(Register::None, Mask::NONE);

    /// `mask` of `register`.
    pub const fn new(register: Register, mask: Mask) -> Self {
        Self { register, mask }
    }
}

impl From<Register> for Destination {
    fn from(register: Register) -> Self {
        Self::new(register, Mask::XYZW)
    }
}

/// The output modifier: a free scale of a result, before any clamp. The order is the hardware's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Omod {
    /// No scale.
    #[default]
    Mul1,
    /// Times 2.
    Mul2,
    /// Times 4.
    Mul4,
    /// Times 8.
    Mul8,
    /// Divided by 2.
    Div2,
    /// Divided by 4.
    Div4,
    /// Divided by 8.
    Div8,
}

impl Omod {
    pub(crate) const ALL: [Self; 7] =
        [Self::Mul1, Self::Mul2, Self::Mul4, Self::Mul8, Self::Div2, Self::Div4, Self::Div8];

    /// What the result is multiplied by.
    pub const fn factor(self) -> f32 {
        [1.0, 2.0, 4.0, 8.0, 0.5, 0.25, 0.125][self as usize]
    }

    pub(crate) fn from_factor(factor: f32) -> Option<Self> {
        Self::ALL.into_iter().find(|omod| omod.factor() == factor)
    }
}

/// A comparison with zero. The order is the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// `== 0`.
    Zero,
    /// `< 0`.
    Negative,
    /// `>= 0`.
    NotNegative,
    /// `!= 0`.
    NotZero,
}

impl Test {
    /// The test that holds when this one fails.
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Zero => Self::NotZero,
            Self::Negative => Self::NotNegative,
            Self::NotNegative => Self::Negative,
            Self::NotZero => Self::Zero,
        }
    }
}

/// The kind of texture that a lookup samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureTarget {
    /// `1D`.
    D1,
    /// `2D`.
    D2,
    /// `3D`.
    D3,
    /// `CUBE`.
    Cube,
    /// `RECT`: two dimensions, with coordinates in texels.
    Rect,
    /// `1D_ARRAY`, which the chips sample as `2D`.
    D1Array,
    /// `2D_ARRAY`, which the chips sample as `3D`.
    D2Array,
}

impl TextureTarget {
    /// The positions of a coordinate that address a texel.
    pub const fn coordinates(self) -> Mask {
        match self {
            Self::D1 => Mask::X,
            Self::D2 | Self::Rect | Self::D1Array => Mask::XY,
            Self::D3 | Self::Cube | Self::D2Array => Mask::XYZ,
        }
    }

    /// The position of a coordinate that a shadow lookup compares with the texel.
    pub(crate) fn shadow_reference(self) -> Channel {
        if self.coordinates() == Mask::XYZ { Channel::W } else { Channel::Z }
    }
}

/// The texture that a lookup samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The texture unit.
    pub unit: u8,
    /// The kind of texture.
    pub target: TextureTarget,
    /// Whether it is a depth texture. The lookup is a plain one unless the state key asks for a comparison.
    pub shadow: bool,
}

impl Sampler {
    /// A plain sampler.
    pub const fn new(target: TextureTarget, unit: u8) -> Self {
        Self { unit, target, shadow: false }
    }

    /// A sampler of a depth texture, whose lookups the state key can turn into comparisons.
    pub const fn shadow(target: TextureTarget, unit: u8) -> Self {
        Self { unit, target, shadow: true }
    }
}
