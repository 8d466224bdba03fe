//! Looks at the ready ops nearest the front, and scores them as candidates for the next instruction.

use super::candidates::{DUE, Key, NEEDS_NOP, OUTPUT, SCORE, STALLS, in_rgb};
use super::nodes::StageId;
use super::run::{Run, Scheduler};
use crate::base::costs;
use crate::base::id::EntityId;
use crate::ir::flow::BlockId;

/// How many words of the ready set are looked at, which bounds how far an op can move up.
const REACH: usize = 4;

#[cold]
fn needing_nop(key: Key) -> Key {
    key + NEEDS_NOP - costs::NOP_PENALTY as Key * SCORE
}

impl Run<'_> {
    /// Takes the ops that may run in `stage`, from no later block than `last_block`.
    #[inline]
    pub fn find_candidates(&mut self, stage: StageId, last_block: BlockId) {
        match self.follows_pressure {
            true => self.find_candidates_under_pressure(stage, last_block),
            false => self.find_candidates_with::<false>(stage, last_block),
        }
    }

    #[inline(never)]
    fn find_candidates_under_pressure(&mut self, stage: StageId, last_block: BlockId) {
        self.find_candidates_with::<true>(stage, last_block)
    }

    #[inline(always)]
    fn find_candidates_with<const FOLLOWS_PRESSURE: bool>(&mut self, stage: StageId, last_block: BlockId) {
        let Scheduler { nodes, ranking, ready, pressure, candidates, .. } = &mut *self.state;
        let (ops, nodes, strategy) = (ranking.ops.as_slice(), nodes.as_slice(), &self.plan.strategy);
        // No more than four ops share an instruction.
        let too_early = if self.work_left > 4 { OUTPUT } else { 0 };
        let ready = ready.iter(self.front, REACH).map(|rank| (rank, &nodes[ops[rank].index()]));
        let keys = ready.take_while(|(_, node)| node.stage == stage || node.block <= last_block).filter_map(
            |(rank, node)| {
                let mut key = node.key;
                if node.stage == stage {
                    key += DUE;
                } else if node.earliest > stage {
                    return None;
                }
                if key & too_early != 0 {
                    return None;
                }
                if node.early_pair == self.latest_pair {
                    key = needing_nop(key);
                }
                if node.lookup_block == self.lookup_blocks {
                    key += STALLS;
                }
                if !FOLLOWS_PRESSURE {
                    return Some(key);
                }
                let [rgb, alpha] = pressure.excess(self.machine, ops[rank], strategy);
                let excess = if rank > self.front { rgb.min(alpha) } else { 0 };
                key -= (strategy.pressure_weight * excess) as Key * SCORE;
                // A scalar goes to the RGB unit if the alpha file, with its one channel a register, is the fuller.
                (excess == 0 || node.stage == stage).then_some(if rgb < alpha { in_rgb(key) } else { key })
            },
        );
        candidates.fill(keys, strategy.window);
    }
}
