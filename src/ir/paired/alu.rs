//! An ALU instruction: one RGB operation and one alpha operation, issued together.

use crate::ir::program::{Channel, Literal, Mask, Omod, Presubtract, Swizzle, Test};

/// An operation of the RGB or the alpha unit, on the arguments A, B and C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AluOp {
    /// `A * B + C`.
    #[default]
    Mad,
    /// `A < B ? A : B`.
    Min,
    /// `A >= B ? A : B`.
    Max,
    /// `C >= 0 ? A : B`.
    Cmp,
    /// `C > 0.5 ? A : B`.
    Cnd,
    /// `A - floor(A)`.
    Frc,
    /// The horizontal derivative of `src0`.
    Mdh,
    /// The vertical derivative of `src0`.
    Mdv,
    /// RGB only: the dot product of A and B.
    Dp3,
    /// RGB only: the same, plus the product of the alpha unit's A and B.
    Dp4,
    /// RGB only: `A.x * B.x + A.y * B.y + C.z`.
    D2a,
    /// RGB only: the alpha unit's result, in every lane.
    Sop,
    /// Alpha only: the RGB unit's dot product.
    Dp,
    /// Alpha only: `2^A`.
    Ex2,
    /// Alpha only: `log2(A)`.
    Lg2,
    /// Alpha only: `1 / A`.
    Rcp,
    /// Alpha only: `1 / sqrt(A)`.
    Rsq,
    /// Alpha only: the sine of A turns.
    Sin,
    /// Alpha only: the cosine of A turns.
    Cos,
}

/// What one of a half's three source slots reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Address {
    /// Nothing.
    #[default]
    Unused,
    /// A temporary.
    Temp(u16),
    /// A constant slot.
    Const(u16),
    /// An inline constant.
    Literal(Literal),
}

impl Address {
    /// Its kind, numbered in the order above. A table by kind needs no branch.
    #[inline(always)]
    pub(crate) fn kind(self) -> usize {
        match self {
            Self::Unused => 0,
            Self::Temp(_) => 1,
            Self::Const(_) => 2,
            Self::Literal(_) => 3,
        }
    }

    /// The register's index, the literal's code, or 0.
    #[inline(always)]
    pub(crate) fn index(self) -> u16 {
        match self {
            Self::Unused => 0,
            Self::Temp(index) | Self::Const(index) => index,
            Self::Literal(literal) => literal.index(),
        }
    }
}

/// Where an argument comes from. The order is the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// `src0`.
    Src0,
    /// `src1`.
    Src1,
    /// `src2`.
    Src2,
    /// `srcp`, the presubtract's result.
    Presubtract,
}

impl Slot {
    pub(crate) const ALL: [Self; 4] = [Self::Src0, Self::Src1, Self::Src2, Self::Presubtract];
}

/// An argument of one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Argument {
    /// The slot. Channels `xyz` come through the RGB half's address and `w` through the alpha half's.
    pub slot: Slot,
    /// Positions `xyz` for the RGB unit, position `w` for the alpha unit. A lane that is `_` may read anything.
    pub swizzle: Swizzle,
    /// Whether the absolute value is taken.
    pub abs: bool,
    /// Whether it is then negated.
    pub negate: bool,
}

impl Default for Argument {
    fn default() -> Self {
        Pair::FILLER.rgb.arguments[0]
    }
}

/// One half of an ALU instruction: its source addresses, and its unit's operation. The default is idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Half {
    /// The addresses of this half of `src0`, `src1` and `src2`, whichever unit reads them.
    pub sources: [Address; 3],
    /// What this half of `srcp` is, whichever unit reads it.
    pub presubtract: Presubtract,
    /// The operation.
    pub op: AluOp,
    /// A, B and C.
    pub arguments: [Argument; 3],
    /// The scale of the result.
    pub omod: Omod,
    /// Whether the scaled result is clamped to between 0 and 1.
    pub saturate: bool,
    /// The temporary that is written.
    pub register: u16,
    /// Its channels that are written: within `xyz` for the RGB half, `w` for the alpha half.
    pub write: Mask,
    /// The colour target that is written.
    pub target: u8,
    /// Its channels that are written.
    pub output: Mask,
    /// R500: whether the result passes bit for bit, with no scale or clamp. `None` is the usual: it does
    /// for `MIN`, `MAX`, `CMP` and `CND` when they ask for neither.
    pub disables_omod: Option<bool>,
    /// What the destination field holds when `write` is empty. It has no effect, and Mesa leaves junk there.
    pub idle_register: u8,
}

/// An ALU instruction. The default is the filler, which writes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pair {
    /// The RGB half.
    pub rgb: Half,
    /// The alpha half.
    pub alpha: Half,
    /// Whether the alpha result is the pixel's depth.
    pub writes_depth: bool,
    /// R500: sets the ALU result by testing lane `x` or `w`.
    pub alu_result: Option<(Channel, Test)>,
    /// R500: whether the type is OUT. It must be to write colour or depth, and to come last.
    pub is_output: bool,
    /// Whether the ALU idles for a cycle after this instruction.
    pub nop_after: bool,
    /// R500: whether it first waits for the texture semaphore.
    pub waits: bool,
}

impl Pair {
    /// The default, as a constant.
    pub(crate) const FILLER: Self = {
        let idle = Half {
            sources: [Address::Unused; 3],
            presubtract: Presubtract::Bias,
            op: AluOp::Mad,
            arguments: [Argument { slot: Slot::Src0, swizzle: Swizzle::UNUSED, abs: false, negate: false };
                3],
            omod: Omod::Mul1,
            saturate: false,
            register: 0,
            write: Mask::NONE,
            target: 0,
            output: Mask::NONE,
            disables_omod: None,
            idle_register: 0,
        };
        Self {
            rgb: idle,
            alpha: idle,
            writes_depth: false,
            alu_result: None,
            is_output: false,
            nop_after: false,
            waits: false,
        }
    };
}
