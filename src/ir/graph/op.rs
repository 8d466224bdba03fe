//! An operation of the graph: up to four like scalar operations, or one that reduces vectors.

use super::operand::{OpId, Operand};
use super::vector::Vector;
use crate::ir::flow::BlockId;
use crate::ir::paired::FetchOp;
use crate::ir::program::{Channel, Mask, Omod, Sampler, StateConstant, Test};

/// What an op computes from its arguments `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A magnitude, as the bits of an IEEE single.
    Number(u32),
    Uniform(u16),
    State(StateConstant),
    /// A constant that the CPU computes at each upload. See [`Graph::derive`](super::Graph::derive).
    Derived,
    Input(u16),
    /// Where paths meet. Ops with [`Sink::Phi`] write it.
    Phi,

    Mov,
    /// `a * b + c`. A sum has 1 in `b`, and a product 0 in `c`.
    Mad,
    Min,
    Max,
    /// `a < 0 ? b : c`.
    Cmp,
    /// `c > 0.5 ? a : b`.
    Cnd,
    Frc,
    /// `b` is the -1 that the hardware multiplies by.
    Ddx,
    Ddy,

    /// The sum of `a * b` over the positions that are read. Placement may put an addend in `c.z`.
    Dot,
    Ex2,
    Lg2,
    Rcp,
    /// Takes no absolute value itself.
    Rsq,
    Sin,
    Cos,

    Lookup(FetchOp, Sampler),
    Kill,
}

impl Kind {
    pub fn arity(self) -> usize {
        match self {
            Self::Number(_)
            | Self::Uniform(_)
            | Self::State(_)
            | Self::Derived
            | Self::Input(_)
            | Self::Phi => 0,
            Self::Mad | Self::Cmp | Self::Cnd | Self::Dot | Self::Lookup(FetchOp::Txd, _) => 3,
            Self::Min | Self::Max | Self::Ddx | Self::Ddy => 2,
            _ => 1,
        }
    }

    /// Whether each lane of the result depends on that lane of the arguments alone.
    pub fn is_lanewise(self) -> bool {
        use Kind::*;
        matches!(self, Mov | Mad | Min | Max | Cmp | Cnd | Frc | Ddx | Ddy)
    }

    pub fn is_transcendental(self) -> bool {
        matches!(self, Self::Ex2 | Self::Lg2 | Self::Rcp | Self::Rsq | Self::Sin | Self::Cos)
    }

    pub fn is_derivative(self) -> bool {
        matches!(self, Self::Ddx | Self::Ddy)
    }

    pub fn is_alu(self) -> bool {
        self.is_lanewise() || self.is_transcendental() || self == Self::Dot
    }

    /// Tells the kinds of the ALU apart exactly, and lookups well enough for a hash. It is never 0.
    pub fn code(self) -> u32 {
        match self {
            Self::Mov => 1,
            Self::Mad => 2,
            Self::Min => 3,
            Self::Max => 4,
            Self::Cmp => 5,
            Self::Cnd => 6,
            Self::Frc => 7,
            Self::Ddx => 8,
            Self::Ddy => 9,
            Self::Rcp => 10,
            Self::Rsq => 11,
            Self::Sin => 12,
            Self::Cos => 13,
            Self::Ex2 => 14,
            Self::Lg2 => 15,
            Self::Lookup(_, sampler) => 32 + u32::from(sampler.unit),
            _ => 16,
        }
    }

    pub fn is_fetch(self) -> bool {
        matches!(self, Self::Lookup(..) | Self::Kill)
    }
}

/// A fixed place that an op writes, each lane to the channel of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    /// None: the compiler may put the result anywhere.
    Free,
    Color(u8),
    Depth,
    /// The ALU result, for the flow control that ends the block.
    Condition(Test),
    /// A register of its own, which a kill then tests. It must not hold -0.
    Kill,
    Phi(OpId),
}

/// How far an op may depart from its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Free,
    /// It is not fused, regrouped, folded inexactly or hoisted, so that equal formulas give equal bits.
    Repeatable,
    /// Nor is a sum moved to the presubtract, whose adder is not promised to round as the ALU's does.
    Exact,
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub kind: Kind,
    pub sink: Sink,
    /// The results that exist. An op that reduces has the same number in each.
    pub lanes: Mask,
    /// The positions of the arguments that an op reads unless it is lanewise.
    pub positions: Mask,
    /// Lanes that only repeat a known value, and are there for readers that want the whole vector.
    pub spare: Mask,
    /// Lanes whose values are [known](super::Graph::estimate), but only as the chip might round them.
    pub known: Mask,
    pub omod: Omod,
    pub saturate: bool,
    pub precision: Precision,
    pub block: BlockId,
    /// The source line, or 0.
    pub line: u32,
    /// Those that the kind does not take are undefined.
    pub args: [Vector; 3],
}

impl Op {
    pub fn is_precise(&self) -> bool {
        self.precision != Precision::Free
    }

    pub fn new(kind: Kind, lanes: Mask, args: &[Vector]) -> Self {
        Self {
            kind,
            sink: Sink::Free,
            lanes,
            positions: Mask::X,
            spare: Mask::NONE,
            known: Mask::NONE,
            omod: Omod::Mul1,
            saturate: false,
            precision: Precision::Free,
            block: BlockId::FIRST,
            line: 0,
            args: core::array::from_fn(|index| args.get(index).copied().unwrap_or(Vector::UNDEFINED)),
        }
    }

    /// A new op that stands where this one does.
    pub fn beside(&self, kind: Kind, lanes: Mask, args: &[Vector]) -> Self {
        Self { block: self.block, line: self.line, precision: self.precision, ..Self::new(kind, lanes, args) }
    }

    /// The positions of the arguments that `lanes` of the result depend on.
    pub fn positions_for(&self, lanes: Mask) -> Mask {
        if self.kind.is_lanewise() { lanes } else { self.positions }
    }

    /// Visits the operands that `lanes` of the result depend on, once for each position that reads one.
    /// Constants are left out.
    #[inline(always)]
    pub fn for_each_operand(&self, lanes: Mask, mut visit: impl FnMut(Operand)) {
        for position in self.positions_for(lanes) {
            for arg in &self.args {
                if !arg[position].is_constant() {
                    visit(arg[position]);
                }
            }
        }
    }

    /// Whether `lanes` of it read any op that `matters`, which is also asked about constants.
    #[inline(always)]
    pub fn reads_any(&self, lanes: Mask, matters: impl Fn(OpId) -> bool) -> bool {
        let mut left = self.positions_for(lanes);
        while let Some(first) = left.first() {
            let [a, b, c] = self.lane_args(first).map(Operand::op);
            if matters(a) | matters(b) | matters(c) {
                return true;
            }
            if left == first.into() {
                break;
            }
            left &= !(self.args[0].lanes_from(a) & self.args[1].lanes_from(b) & self.args[2].lanes_from(c));
        }
        false
    }

    /// The arguments of one lane.
    pub fn lane_args(&self, lane: Channel) -> [Operand; 3] {
        [self.args[0][lane], self.args[1][lane], self.args[2][lane]]
    }

    pub fn has_output_modifier(&self) -> bool {
        self.saturate || self.omod != Omod::Mul1
    }

    /// Whether it is `a * b`, before any output modifier.
    pub fn is_product(&self) -> bool {
        self.kind == Kind::Mad && self.args[2].is(Operand::ZERO, self.lanes)
    }

    /// Whether it is `a + c`, before any output modifier.
    pub fn is_sum(&self) -> bool {
        self.kind == Kind::Mad && self.args[1].is(Operand::ONE, self.lanes)
    }
}
