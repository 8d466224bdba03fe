//! The paired program: what the chip runs, as instructions rather than words.
//!
//! The scheduler makes one with virtual temporaries. Once they are allocated and the hazards are marked,
//! it maps one to one onto microcode, and the decoder gives the same type back.

mod access;
mod alu;
pub(crate) mod derived;
mod fetch;
mod flow;
mod native;

use alloc::vec::Vec;

pub use alu::{Address, AluOp, Argument, Half, Pair, Slot};
pub use derived::{ConstantSource, Step, StepOp};
pub use fetch::{Coordinate, Fetch, FetchOp};
pub use flow::{Counters, Flow, FlowOp};
pub(crate) use native::{NATIVE_SWIZZLES, first_native_swizzle, native_swizzle_index};

use crate::base::limits;
use crate::base::list::List;
use crate::base::target::Target;
use crate::ir::program::Mask;

/// One instruction of a paired program.
///
/// On R300 and R400 each run of fetches starts a node, so every run is followed by a pair, if only a filler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u8)] // A plain tag is quicker to test than a niche.
pub enum PairedInstruction {
    /// An ALU instruction.
    Alu(Pair),
    /// A texture instruction.
    Fetch(Fetch),
    /// Flow control.
    Flow(Flow),
}

/// The temporary that the rasteriser must fill for one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct InputPlacement {
    /// The `n` of `input[n]`.
    pub input: u16,
    /// The hardware temporary.
    pub register: u16,
    /// The channels that are read.
    pub channels: Mask,
}

/// Bits in which a word of another driver's instruction differs from the one that r300c would write for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OddBits {
    pub position: u16,
    pub word: u8,
    pub bits: u32,
}

/// A program of paired ALU, texture and flow-control instructions for one chip.
#[derive(Clone, PartialEq)]
pub struct PairedProgram {
    pub(crate) target: Target,
    pub(crate) instructions: List<PairedInstruction>,
    pub(crate) inputs: Vec<InputPlacement>,
    pub(crate) constants: Vec<[ConstantSource; 4]>,
    /// The arithmetic on constants that each upload does first.
    pub(crate) derived: Vec<Step>,
    /// One more than the highest temporary that the program may touch, inputs included. At least 1.
    pub(crate) temporaries: u16,
    /// R500: whether it needs the full flow-control mode, for a loop or for deep branches.
    pub(crate) full_flow_control: bool,
    /// R500: whether zero times infinity or NaN is NaN rather than zero.
    pub(crate) ieee_products: bool,
    /// R500: the rounds after which the hardware ends a loop.
    pub(crate) loop_rounds: u8,
    /// R500: in order of position. The compiler makes none.
    pub(crate) odd_bits: Vec<OddBits>,
}

impl PairedProgram {
    /// The most `IF`s that cards have been given open at once in the partial flow-control mode.
    pub(crate) const MAX_PARTIAL_DEPTH: usize = 3;

    pub(crate) fn odd_bits_of(&self, position: usize) -> &[OddBits] {
        let up_to = |end: usize| self.odd_bits.partition_point(|odd| usize::from(odd.position) < end);
        &self.odd_bits[up_to(position)..up_to(position + 1)]
    }

    pub(crate) fn new(target: Target) -> Self {
        Self {
            target,
            instructions: List::default(),
            inputs: Vec::new(),
            constants: Vec::new(),
            derived: Vec::new(),
            temporaries: 1,
            full_flow_control: false,
            odd_bits: Vec::new(),
            ieee_products: false,
            loop_rounds: limits::LOOP_ROUNDS as u8,
        }
    }

    /// One more than the highest temporary that an instruction or an input uses.
    pub(crate) fn temporaries_needed(&self) -> u16 {
        let mut highest = self.inputs.iter().map(|input| input.register).max().unwrap_or(0);
        for instruction in self.instructions.iter() {
            instruction.for_each_write(|register, _| highest = highest.max(register));
            instruction.for_each_read(|address, _| {
                if let Address::Temp(register) = address {
                    highest = highest.max(register);
                }
            });
        }
        highest + 1
    }

    /// Whether it has a loop, or branches too deep for the partial mode.
    pub(crate) fn needs_full_flow_control(&self) -> bool {
        let mut depth = 0_usize;
        self.instructions.iter().any(|instruction| {
            let PairedInstruction::Flow(flow) = instruction else { return false };
            match flow.on_stay {
                Counters::Increment => depth += 1,
                Counters::Decrement => depth = depth.saturating_sub(flow.pop_count.into()),
                Counters::Keep => {}
            }
            flow.op != FlowOp::Jump || depth > Self::MAX_PARTIAL_DEPTH
        })
    }

    /// The chip that it is for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The instructions.
    pub fn instructions(&self) -> &List<PairedInstruction> {
        &self.instructions
    }

    /// Where each input that is read must be put.
    pub fn inputs(&self) -> &[InputPlacement] {
        &self.inputs
    }

    /// The temporaries that the chip is told to reserve, inputs included.
    pub fn temporaries(&self) -> usize {
        self.temporaries.into()
    }

    /// What each constant slot must hold.
    pub fn constants(&self) -> &[[ConstantSource; 4]] {
        &self.constants
    }
}
