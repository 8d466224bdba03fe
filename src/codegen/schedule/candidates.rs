//! The ready ALU ops that the next instruction is made from, best first.

use wide::{CmpEq, i32x4};

use super::nodes::{Node, StageId};
use super::run::Run;
use crate::base::costs;
use crate::base::id::EntityId;
use crate::ir::flow::BlockId;
use crate::ir::machine::{MachineOpId, Unit};
use crate::opt::strategy::{Choice, Plan};

/// A bit for each candidate.
pub type Set = u32;

pub const MAX_WINDOW: usize = Set::BITS as usize;

/// How many words of the ready set are looked at, which bounds how far an op can move up.
const REACH: usize = 4;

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

const SCORE: Key = 1 << 40;
const EARLINESS: Key = 1 << 24;
const OP: Key = 1 << 8;
const UNITS: Key = 0b111;
const DUE: Key = 1 << 63 | 1 << 3;
const OUTPUT: Key = 1 << 4;
const NEEDS_NOP: Key = 1 << 5;
const STALLS: Key = 1 << 6;

/// The part of an op's key that never changes.
#[inline]
pub fn key(id: MachineOpId, node: &Node, plan: &Plan) -> Key {
    let noise = costs::OP_HEIGHT * plan.noise(Choice::Priority, id.index()).cast_signed();
    let score = (1 << 22) + node.height + noise - plan.strategy.order_weight * node.rank.cast_signed();
    Key::from(score.cast_unsigned()) * SCORE
        + Key::from(!(node.rank as u16)) * EARLINESS
        + id.index() as Key * OP
        + (1 << node.unit as u8 & UNITS)
        + Key::from(node.is_output) * OUTPUT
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

impl Run<'_> {
    #[inline]
    pub fn candidate(&self, at: usize) -> MachineOpId {
        MachineOpId::new(usize::from((self.state.candidates.keys[at % MAX_WINDOW] / OP) as u16))
    }

    /// Takes the ops nearest the front that may run in `stage`, from no later block than `last_block`.
    #[inline]
    pub fn find_candidates(&mut self, stage: StageId, last_block: BlockId) {
        match self.follows_pressure {
            true => self.find_candidates_with::<true>(stage, last_block),
            false => self.find_candidates_with::<false>(stage, last_block),
        }
    }

    #[inline(never)]
    fn find_candidates_with<const FOLLOWS_PRESSURE: bool>(&mut self, stage: StageId, last_block: BlockId) {
        let (state, strategy) = (&mut *self.state, &self.plan.strategy);
        let (keys, mut len) = (&mut state.candidates.keys, 0);
        let (ops, nodes) = (state.ranking.ops.as_slice(), state.nodes.as_slice());
        // No more than four ops share an instruction.
        let too_early = if self.work_left > 4 { OUTPUT } else { 0 };
        for rank in state.ready.iter(self.front, REACH) {
            let node = &nodes[ops[rank].index()];
            let mut key = node.key;
            if node.stage == stage {
                key += DUE;
            } else if node.block > last_block {
                break;
            }
            if node.earliest > stage || key & too_early != 0 {
                continue;
            }
            if node.early_pair == self.latest_pair {
                key = key + NEEDS_NOP - costs::NOP_PENALTY as Key * SCORE;
            }
            if node.lookup_block == self.lookup_blocks {
                key += STALLS;
            }
            if FOLLOWS_PRESSURE {
                let [in_rgb, in_alpha] = state.pressure.excess(self.machine, ops[rank], strategy);
                let excess = if rank > self.front { in_rgb.min(in_alpha) } else { 0 };
                if excess > 0 && node.stage != stage {
                    continue;
                }
                key -= (strategy.pressure_weight * excess) as Key * SCORE;
                // A scalar goes to the RGB unit if the alpha file, with its one channel a register, is the fuller.
                if in_rgb < in_alpha {
                    key = key & !UNITS | 1 << Unit::Rgb as u8;
                }
            }
            let mut at = len % MAX_WINDOW;
            while at > 0 && keys[at - 1] < key {
                keys[at] = keys[at - 1];
                at -= 1;
            }
            keys[at] = key;
            len += 1;
            if len == strategy.window {
                break;
            }
        }
        state.candidates.len = len;
    }
}
