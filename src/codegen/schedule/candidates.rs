//! The ready ALU ops that the next instruction is made from, best first.

use wide::{CmpEq, i32x4};

use super::nodes::StageId;
use super::run::Run;
use crate::base::costs;
use crate::base::id::EntityId;
use crate::ir::flow::BlockId;
use crate::ir::machine::{MachineOpId, Unit};
use crate::opt::strategy::Choice;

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

/// One word that sorts by merit. From the top: whether it is due, its score, how near the front it is, and a bit
/// for each class.
type Key = u64;

const DUE: Key = 1 << 63;
const SCORE_SHIFT: u32 = 24;
const NEARNESS_SHIFT: u32 = 8;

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
        let nearness = (self.state.candidates.keys[at % MAX_WINDOW] >> NEARNESS_SHIFT) as u16;
        self.state.ranking.ops[self.front + usize::from(!nearness)]
    }

    /// Takes the ops nearest the front that may run in `stage`, from no later block than `last_block`.
    #[inline]
    pub fn find_candidates(&mut self, stage: StageId, last_block: BlockId) {
        if self.follows_pressure || self.plan.is_perturbed() {
            self.find_candidates_with::<true>(stage, last_block)
        } else {
            self.find_candidates_with::<false>(stage, last_block)
        }
    }

    #[inline(never)]
    fn find_candidates_with<const IS_RETRY: bool>(&mut self, stage: StageId, last_block: BlockId) {
        let (state, strategy) = (&mut *self.state, &self.plan.strategy);
        let (keys, mut len) = (&mut state.candidates.keys, 0);
        for rank in state.ready.iter(self.front, REACH) {
            let id = state.ranking.ops[rank];
            let node = &state.nodes[id];
            if node.block > last_block {
                break;
            }
            // No more than four ops share an instruction.
            if node.earliest > stage || (node.is_output && self.work_left > 4) {
                continue;
            }
            let (mut unit, distance) = (node.unit, (rank - self.front) as u16);
            let (is_due, needs_nop) = (node.stage == stage, node.early_pair == self.latest_pair);
            let mut score =
                node.height - costs::NOP_PENALTY * i32::from(needs_nop) - strategy.order_weight * i32::from(distance);
            if IS_RETRY && self.follows_pressure {
                let [in_rgb, in_alpha] = state.pressure.excess(self.machine, id, strategy);
                let excess = if distance > 0 { in_rgb.min(in_alpha) } else { 0 };
                if excess > 0 && !is_due {
                    continue;
                }
                score -= strategy.pressure_weight * excess;
                // A scalar goes to the RGB unit if the alpha file, with its one channel a register, is the fuller.
                if in_rgb < in_alpha {
                    unit = Unit::Rgb;
                }
            }
            if IS_RETRY {
                score += costs::OP_HEIGHT * self.plan.noise(Choice::Priority, id.index()).cast_signed();
            }
            let classes = (1 << unit as u8 & 7)
                | u8::from(is_due) << 3
                | u8::from(node.is_output) << 4
                | u8::from(needs_nop) << 5
                | u8::from(node.lookup_block == self.lookup_blocks) << 6;
            let key = Key::from(is_due) * DUE
                | Key::from(score.abs_diff(i32::MIN)) << SCORE_SHIFT
                | Key::from(!distance) << NEARNESS_SHIFT
                | Key::from(classes);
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
