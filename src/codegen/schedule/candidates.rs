//! The ready ALU ops that the next instruction is made from, best first.

use wide::{CmpEq, i32x4};

use super::nodes::Node;
use crate::base::costs;
use crate::base::id::EntityId;
use crate::ir::machine::{MachineOpId, Unit};
use crate::opt::strategy::{Choice, Plan};

/// A bit for each candidate.
pub type Set = u32;

pub const MAX_WINDOW: usize = Set::BITS as usize;

/// The members of `set`, best first.
#[inline]
pub fn members(mut set: Set) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

/// One word that sorts by merit. From the top: whether it is due, its score, how early its rank is, its op, and a
/// bit for each class.
pub type Key = u64;

pub const SCORE: Key = 1 << 40;
const EARLINESS: Key = 1 << 24;
const OP: Key = 1 << 8;
const UNITS: Key = 0b111;
pub const DUE: Key = 1 << 63 | 1 << 3;
pub const OUTPUT: Key = 1 << 4;
pub const NEEDS_NOP: Key = 1 << 5;
pub const STALLS: Key = 1 << 6;

/// What an op's height and rank add to its key.
#[inline]
pub fn merit(id: MachineOpId, node: &Node, plan: &Plan) -> Key {
    let noise = costs::OP_HEIGHT * plan.noise(Choice::Priority, id.index()).cast_signed();
    let score = (1 << 22) + node.height + noise - plan.strategy.order_weight * node.rank.cast_signed();
    Key::from(score.cast_unsigned()) * SCORE
        + Key::from(u32::from(u16::MAX) - node.rank) * EARLINESS
        + id.index() as Key * OP
}

#[inline]
pub fn unit_bit(unit: Unit) -> Key {
    1 << unit as u8 & UNITS
}

/// `key`, for an op that must go to the RGB unit.
pub fn in_rgb(key: Key) -> Key {
    key & !UNITS | unit_bit(Unit::Rgb)
}

/// The candidates, sorted by what they need and what they do.
#[derive(Clone, Copy)]
pub struct Classes {
    /// By the op's own unit, unless register pressure narrows it.
    pub rgb: Set,
    pub alpha: Set,
    pub either: Set,
    /// Those that the current stage needs, rather than a later one.
    pub due: Set,
    pub outputs: Set,
    /// Those that would make the previous instruction idle for a cycle.
    pub need_nop: Set,
    /// Those that read from the latest block of lookups.
    pub stalls: Set,
}

pub struct Candidates {
    keys: [Key; MAX_WINDOW],
    len: usize,
}

impl Default for Candidates {
    fn default() -> Self {
        Self { keys: [0; MAX_WINDOW], len: 0 }
    }
}

impl Candidates {
    /// Makes them the first `window` of `keys`.
    #[inline(always)]
    pub fn fill(&mut self, keys: impl Iterator<Item = Key>, window: usize) {
        let mut len = 0;
        for key in keys {
            let mut at = len % MAX_WINDOW;
            while at > 0 && self.keys[at - 1] < key {
                self.keys[at] = self.keys[at - 1];
                at -= 1;
            }
            self.keys[at] = key;
            len += 1;
            if len == window {
                break;
            }
        }
        self.len = len;
    }

    #[inline]
    pub fn op(&self, at: usize) -> MachineOpId {
        MachineOpId::new(usize::from((self.keys[at % MAX_WINDOW] / OP) as u16))
    }

    #[inline]
    pub fn all(&self) -> Set {
        ((1_u64 << self.len) - 1) as Set
    }

    /// Turns a set of classes for each candidate into a set of candidates for each class.
    #[inline]
    pub fn classes(&self) -> Classes {
        let bits = [i32x4::new([1, 2, 4, 8]), i32x4::new([16, 32, 64, 128])];
        let mut sets = [i32x4::ZERO; 2];
        for &key in self.keys[..self.len].iter().rev() {
            let classes = i32x4::splat(key as i32);
            sets = [0, 1].map(|at| sets[at] + sets[at] - (classes & bits[at]).cmp_eq(bits[at]));
        }
        let [[rgb, alpha, either, due], [outputs, need_nop, stalls, _]] =
            sets.map(|sets| sets.to_array().map(i32::cast_unsigned));
        Classes { rgb, alpha, either, due, outputs, need_nop, stalls }
    }
}
