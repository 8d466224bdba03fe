//! The choices that heuristics make, gathered so that a program can be tried again with other ones.

use bitvec::array::BitArray;

use crate::base::costs;
use crate::base::target::{Features, Target};
use crate::ir::graph::{OpId, mix};

/// What one attempt at a program is to do.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub target: Target,
    pub features: &'static Features,
    /// Whether every instruction is precise.
    pub precise: bool,
    pub zero_derivatives: bool,
    /// Whether this is the attempt that is shown and logged.
    pub is_shown: bool,
    pub strategy: Strategy,
}

impl Plan {
    /// What the `heuristic` says about `op`, unless the search is trying the opposite.
    pub fn decide(&self, choice: Choice, op: OpId, heuristic: bool) -> bool {
        self.decide_by(choice, op.index(), heuristic)
    }

    /// The same, about whatever `subject` numbers.
    pub fn decide_by(&self, choice: Choice, subject: usize, heuristic: bool) -> bool {
        heuristic != self.strategy.overrides.contains(choice, subject)
    }

    /// What the search adds to the cost of one alternative, to see another win. It is 0 in a first attempt.
    pub fn noise(&self, choice: Choice, subject: usize) -> u32 {
        4 * u32::from(self.strategy.overrides.contains(choice, subject))
    }
}

/// Every setting gives correct code; they differ in what they spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    /// The most instructions in the arms of a branch that is flattened on a chip that need not.
    pub flatten_up_to: u32,
    /// Flatten every branch that can be, as the last resort for a program that does not fit.
    pub flatten_all: bool,
    /// Unroll loops on a chip that need not, likewise.
    pub unroll: bool,

    /// Apply the rules of `combine`. Without them it only puts clamps and writes into the ops before them.
    pub fuse: bool,
    /// How many steps of arithmetic on draw-time constants may be left to the CPU.
    pub hoisted_steps: usize,
    /// Move scalar factors out of vector products.
    pub reassociate: bool,
    /// The most dot products among which a scaled vector is taken apart.
    pub dots_per_scaling: u32,
    /// Fold an addend into a dot product of three terms, at the price of the alpha unit.
    pub widen_dots: bool,
    /// Gather like scalars into vectors.
    pub vectorise: bool,

    /// The most readers of a vector sum, and of a scalar one, that becomes a presubtract.
    pub presubtract_readers: [u32; 2],
    /// Tie a scalar that either unit could compute to an RGB channel, if a sum can then be a presubtract.
    pub tie_for_presubtracts: bool,
    /// Store no constant twice if that can be avoided.
    pub frugal_constants: bool,
    /// Compute apart two lanes that read a pair of constants, so that each can go to any free channel.
    pub split_constant_pairs: bool,

    /// Put a lookup in the last block that can take it, not the first.
    pub late_lookups: bool,
    /// The most lookups in one block, if that is limited.
    pub block_size: Option<usize>,
    /// How many ready ops the scheduler looks at.
    pub window: usize,
    /// What the scheduler gives for a place in the source's order, and
    /// for a channel beyond those that the source's order would keep live.
    pub order_weight: i32,
    pub pressure_weight: i32,
    /// The channels by which the scheduler may exceed that at no cost.
    pub pressure_slack: i32,

    /// Whether an idle half is better than a `NOP`, which takes a cycle but no slot.
    pub avoid_nops: bool,

    /// The single decisions that go against their heuristic.
    pub overrides: Overrides,
}

/// A kind of decision that is made afresh for each op.
#[derive(Clone, Copy)]
pub enum Choice {
    Rewrite,
    Finish,
    Reassociate,
    Vectorise,
    Presubtract,
    Tie,
    KeepLanes,
    Order,
    Split,
    Unit,
    Priority,
}

/// A set of decisions, each hashed to a bit. It lets a search change one thing at a time.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Overrides {
    bits: BitArray<[u32; 64]>,
    /// How many bits are in use. With none, nothing is overridden.
    size: usize,
}

impl PartialEq for Overrides {
    /// By words, which is many times faster than `BitArray`'s own comparison.
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.bits.data == other.bits.data
    }
}

impl Overrides {
    pub const NONE: Self = Self { bits: BitArray::ZERO, size: 0 };

    /// This set if it is in use, or else an empty one with about a bit for each decision in `instructions`.
    pub fn or_sized_for(self, instructions: usize) -> Self {
        if self.size == 0 {
            Self { size: (8 * instructions).clamp(1, self.bits.len()), ..self }
        } else {
            self
        }
    }

    pub fn toggle(&mut self, random: usize) {
        if let Some(bit) = random.checked_rem(self.size) {
            let held = self.bits[bit];
            self.bits.set(bit, !held);
        }
    }

    fn contains(&self, choice: Choice, subject: usize) -> bool {
        self.size != 0 && self.has_bit(choice, subject)
    }

    #[cold]
    fn has_bit(&self, choice: Choice, subject: usize) -> bool {
        let [a, b, c, ..] = subject.to_le_bytes();
        self.bits[(mix([choice as u32, u32::from_le_bytes([a, b, c, 0]), 1]) >> 8) as usize % self.size]
    }
}

impl Strategy {
    /// The first attempt. R500 has slots to spare, and hides its lookups behind other work.
    pub fn default_for(target: Target) -> Self {
        let has_semaphore = target.features().semaphore;
        Self {
            flatten_up_to: costs::MAX_FLATTENED_WORK,
            flatten_all: false,
            unroll: false,
            fuse: true,
            hoisted_steps: 0,
            reassociate: true,
            dots_per_scaling: 1,
            widen_dots: false,
            vectorise: true,
            presubtract_readers: [
                costs::MAX_VECTOR_PRESUBTRACT_READERS,
                costs::MAX_SCALAR_PRESUBTRACT_READERS,
            ],
            tie_for_presubtracts: false,
            frugal_constants: false,
            split_constant_pairs: false,
            late_lookups: has_semaphore,
            block_size: None,
            window: costs::WINDOW,
            order_weight: costs::ORDER_WEIGHT,
            pressure_weight: costs::PRESSURE_WEIGHT,
            pressure_slack: costs::PRESSURE_SLACK,
            avoid_nops: has_semaphore,
            overrides: Overrides::NONE,
        }
    }
}
