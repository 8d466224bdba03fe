//! Structured control flow: a row of basic blocks, and the tree of regions that they lie in.

use alloc::vec::Vec;

use crate::base::id::{EntityId, IdVec, entity_id};

entity_id!(
    /// A basic block. Ids ascend through the program.
    BlockId,
    "block"
);
entity_id!(
    /// An arm, a loop's body, or the whole program.
    RegionId,
    "region"
);

impl BlockId {
    pub const FIRST: Self = Self(0);
    /// After every block.
    pub const END: Self = Self(u32::MAX);

    pub fn next(self) -> Self {
        Self::new(self.index() + 1)
    }
}

impl RegionId {
    /// Everything outside any branch or loop.
    pub const TOP: Self = Self(0);
}

/// What ends a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// No instruction: the next block follows, or the program ends.
    Next,
    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    Break,
    /// A break taken by the pixels whose condition holds.
    BreakIf,
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub region: RegionId,
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub parent: RegionId,
    /// The block whose `IF` or `BGNLOOP` leads here.
    pub opener: BlockId,
    /// The last block inside, or [`BlockId::END`] while the region is being built.
    pub last: BlockId,
    /// The innermost loop body that is or holds this region, or [`RegionId::TOP`].
    pub innermost_loop: RegionId,
}

#[derive(Debug, Default)]
pub struct ControlFlow {
    pub blocks: IdVec<BlockId, Block>,
    pub regions: IdVec<RegionId, Region>,
}

impl ControlFlow {
    pub fn reset(&mut self) {
        let top = RegionId::TOP;
        self.blocks.reset(1, Block { region: top, exit: Exit::Next });
        self.regions.reset(
            1,
            Region { parent: top, opener: BlockId::FIRST, last: BlockId::END, innermost_loop: top },
        );
    }

    pub fn copy_from(&mut self, other: &Self) {
        Vec::clone_from(&mut self.blocks, &other.blocks);
        Vec::clone_from(&mut self.regions, &other.regions);
    }

    pub fn is_straight(&self) -> bool {
        self.blocks.len() == 1
    }

    #[inline]
    pub fn last_block(&self) -> BlockId {
        BlockId::new(self.blocks.len() - 1)
    }

    #[inline]
    pub fn region_of(&self, block: BlockId) -> &Region {
        &self.regions[self.blocks[block].region]
    }

    /// Whether every pixel that reaches `later` has run `earlier`, in the same round of any loop round it.
    #[inline]
    pub fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        earlier == later || (earlier < later && later <= self.region_of(earlier).last)
    }

    #[inline]
    pub fn in_same_loop(&self, a: BlockId, b: BlockId) -> bool {
        a == b || self.region_of(a).innermost_loop == self.region_of(b).innermost_loop
    }
}
