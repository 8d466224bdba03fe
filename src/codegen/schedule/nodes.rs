//! What the scheduler knows about each machine op, and which ops are ready.

use alloc::vec::Vec;

use crate::base::id::{self, IdVec, entity_id};
use crate::ir::flow::BlockId;
use crate::ir::machine::{MachineOpId, Unit};

entity_id!(
    /// A stage. Ids ascend through the program.
    StageId,
    "stage"
);

impl StageId {
    pub const FIRST: Self = Self(id::ZERO);
    /// After every stage.
    pub const LAST: Self = Self(core::num::NonZeroU32::MAX);
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The op's own, here so that choosing an op need not look at it.
    pub unit: Unit,
    pub is_output: bool,
    pub block: BlockId,
    /// How many blocks of lookups in its basic block must come before it.
    pub level: u32,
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
    pub unissued_dependences: u32,
    pub is_issued: bool,
    /// The number of the latest block of lookups that it reads from, or 0.
    pub lookup_block: u32,
    /// The number of the latest pair that it reads through a presubtract, or 0.
    pub early_pair: u32,
}

impl Node {
    /// The first level in which its result can be read.
    #[inline]
    pub fn level_after(&self) -> u32 {
        self.level + u32::from(self.unit == Unit::Texture)
    }

    #[inline]
    pub fn needs_alu(&self) -> bool {
        !matches!(self.unit, Unit::Texture | Unit::None)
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

    /// Adds or removes `node`, unless it needs no ALU.
    #[inline]
    pub fn toggle(&mut self, node: &Node) {
        self.0[node.rank as usize / 64] ^= u64::from(node.needs_alu()) << (node.rank % 64);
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
