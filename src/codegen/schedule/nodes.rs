//! What the scheduler knows about each machine op, and which ops are ready.

use alloc::vec::Vec;

use crate::base::id::{IdVec, entity_id};
use crate::ir::flow::BlockId;
use crate::ir::machine::{MachineOpId, Unit};

entity_id!(
    /// A stage. Ids ascend through the program.
    StageId,
    "stage"
);

impl StageId {
    pub const FIRST: Self = Self(0);

    #[inline]
    pub fn plus(self, stages: usize) -> Self {
        Self(self.0 + stages as u32)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The op's own, here so that choosing an op need not look at it.
    pub unit: Unit,
    pub block: BlockId,
    pub part: Part,
    /// The first stage of its basic block in which its operands could be had, and how many more pass before its
    /// result can.
    pub level: StageId,
    pub latency: u32,
    /// The stage by whose end it must have run, and the earliest in which it may.
    pub stage: StageId,
    pub earliest: StageId,
    /// The length of the longest chain of ops from here to the end of its block.
    pub height: i32,
    /// The same, of the ops that need no more lookups than it does. They can all hide a lookup's latency.
    pub free_height: i32,
    /// Its place in the order that the scheduler starts from.
    pub rank: u32,
    /// What it is sorted by as a candidate.
    pub key: u64,
    /// The dependences that have not been issued, or [`Node::ISSUED`].
    pub waits: u32,
    /// The number of the latest block of lookups that it reads from, or 0.
    pub lookup_block: u32,
    /// The number of the latest pair that it reads through a presubtract, or 0.
    pub early_pair: u32,
}

/// The parts of a stage, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Inputs and phis.
    Start,
    Alu,
    /// Lookups and kills, or in the last stage the outputs.
    End,
}

impl Node {
    pub const ISSUED: u32 = u32::MAX;

    #[inline]
    pub fn is_issued(&self) -> bool {
        self.waits == Self::ISSUED
    }

    #[inline]
    pub fn needs_alu(&self) -> bool {
        !matches!(self.unit, Unit::Texture | Unit::None)
    }

    #[inline]
    pub fn level_after(&self) -> StageId {
        self.level.plus(self.latency as usize)
    }
}

pub type Nodes = IdVec<MachineOpId, Node>;

/// The ranks of the ALU ops that are ready. The words are as wide on every host, since the scheduler looks ahead
/// by words.
#[derive(Default)]
pub struct ReadySet(Vec<u64>);

impl ReadySet {
    pub fn reset(&mut self, ops: usize) {
        self.0.clear();
        self.0.resize(ops.div_ceil(64), 0);
    }

    /// Adds or removes `node`.
    #[inline]
    pub fn toggle(&mut self, node: &Node) {
        self.0[node.rank as usize / 64] ^= 1 << (node.rank % 64);
    }

    /// The members in order, as far as `words` words from the one that holds `front`.
    #[inline]
    pub fn iter(&self, front: usize, words: usize) -> impl Iterator<Item = usize> {
        let (mut word, mut rest) = (front / 64, self.0[front / 64]);
        let set = &self.0[..self.0.len().min(word + words)];
        core::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *set.get(word)?;
            }
            let rank = 64 * word + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(rank)
        })
    }
}
