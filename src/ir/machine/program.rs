//! Machine ops, and the program that they make up.

use core::ops::Range;

use arrayvec::ArrayVec;

use super::address::Temp;
use super::argument::MachineArgument;
use super::constants::ConstantPool;
use crate::base::id::{IdVec, entity_id};
use crate::ir::flow::{BlockId, ControlFlow};
use crate::ir::paired::{AluOp, FetchOp};
use crate::ir::program::{Mask, Omod, Swizzle, Test};

entity_id!(MachineOpId, "%");
entity_id!(DependenceId, "dependence");

/// What an op needs in order to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Rgb,
    Alpha,
    /// A scalar that either half of the ALU can compute.
    Either,
    /// Both halves: one computes, and the other adds a term or repeats the result.
    Both,
    Texture,
    /// Nothing: it is an input or a phi.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)] // A plain tag is quicker to test than a niche.
pub enum Operation {
    /// The rasteriser fills the temporary.
    Input(u16),
    /// Ops on the paths that meet here have written the temporary.
    Phi,
    /// For `DP4`, the arguments are the RGB unit's two and then the alpha unit's.
    Alu(AluOp),
    /// A `MAD` by 1 that only copies its first argument, so another operation could do it as well.
    Copy,
    /// Each argument is a coordinate, in the RGB half's address. `texel` says what lands in each channel.
    Fetch { op: FetchOp, unit: u8, texel: Swizzle, is_unscaled: bool },
}

/// Where a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    Nothing,
    Temp(Temp),
    Color(u8),
    Depth,
    /// The ALU result, for the flow control that ends the block.
    Condition(Test),
}

/// Says that an op reads the result of another.
#[derive(Clone, Copy, Debug)]
pub struct Dependence {
    pub user: MachineOpId,
    pub on: MachineOpId,
    /// Whether it is read through a presubtract, which is a cycle early.
    pub is_early: bool,
    /// The previous dependence on the same op.
    pub previous: Option<DependenceId>,
}

#[derive(Clone, Debug)]
pub struct MachineOp {
    pub operation: Operation,
    pub unit: Unit,
    pub arguments: ArrayVec<MachineArgument, 4>,
    pub omod: Omod,
    pub saturate: bool,
    pub write: Write,
    /// The channels that are written. There are none yet for [`Unit::Either`].
    pub channels: Mask,
    /// Whether other values take turns in those channels, so that it may not leave its block.
    pub shares_channels: bool,
    /// Whether it must keep this very form, and so cannot run in another op's spare lanes.
    pub keeps_form: bool,
    pub block: BlockId,
    /// The source line, or 0.
    pub line: u32,
    /// Its stretch of [`MachineProgram::dependences`].
    pub dependences: Range<u32>,
}

impl MachineOp {
    /// An op to be filled in.
    #[inline(always)]
    pub fn blank() -> Self {
        Self {
            operation: Operation::Phi,
            unit: Unit::None,
            arguments: ArrayVec::new(),
            omod: Omod::Mul1,
            saturate: false,
            write: Write::Nothing,
            channels: Mask::NONE,
            shares_channels: false,
            keeps_form: false,
            block: BlockId::FIRST,
            line: 0,
            dependences: 0..0,
        }
    }
    /// What the ALU does for it.
    #[inline]
    pub fn alu_op(&self) -> AluOp {
        if let Operation::Alu(op) = self.operation { op } else { AluOp::Mad }
    }

    #[inline]
    pub fn is_derivative(&self) -> bool {
        matches!(self.operation, Operation::Alu(op) if op.is_derivative())
    }

    #[inline]
    pub fn is_output(&self) -> bool {
        matches!(self.write, Write::Color(_) | Write::Depth)
    }
}

/// A program whose values have registers and channels, but whose operations are not yet paired or ordered.
///
/// `Display` lists it. That text is for people, and may change.
#[derive(Debug, Default)]
pub struct MachineProgram {
    /// By block, each after the ops that it depends on.
    pub(crate) ops: IdVec<MachineOpId, MachineOp>,
    pub(crate) dependences: IdVec<DependenceId, Dependence>,
    /// For each op, the last dependence on it, which leads to the others.
    pub(crate) last_uses: IdVec<MachineOpId, Option<DependenceId>>,
    /// For each temporary, the channels that another value could take.
    pub(crate) free_channels: IdVec<Temp, Mask>,
    pub(crate) constants: ConstantPool,
    pub(crate) flow: ControlFlow,
}

impl MachineProgram {
    #[inline]
    pub(crate) fn dependences_of(&self, op: MachineOpId) -> &[Dependence] {
        self.dependences_in(&self.ops[op])
    }

    #[inline]
    pub(crate) fn dependences_in(&self, op: &MachineOp) -> &[Dependence] {
        &self.dependences.as_slice()[op.dependences.start as usize..op.dependences.end as usize]
    }
}
