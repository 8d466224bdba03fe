//! What would be left unread if some values were no longer computed, worked out without changing the graph.

use alloc::vec::Vec;

use crate::ir::graph::{Op, OpId, Value};
use crate::ir::program::Mask;

#[derive(Clone, Copy, Default)]
struct Tally {
    /// It counts only in this trial, so that starting another clears nothing.
    trial: u32,
    reads: [u16; 4],
    dead: Mask,
}

#[derive(Default)]
pub struct Tallies {
    by_op: Vec<Tally>,
    trial: u32,
}

impl Tallies {
    pub fn reset(&mut self) {
        self.by_op.clear();
        self.trial = 0;
    }

    /// Starts a trial on a graph of `ops` ops.
    pub fn restart(&mut self, ops: usize) {
        self.by_op.resize(ops, Tally::default());
        self.trial += 1;
    }

    /// Counts the reads by `lanes` of `op`.
    pub fn count_reads(&mut self, op: &Op, lanes: Mask) {
        op.for_each_operand(lanes, |operand| self.tally(operand.op()).reads[operand.value().lane()] += 1);
    }

    /// How many reads of `value` have been counted.
    pub fn reads(&self, value: Value) -> u32 {
        let tally = self.by_op.get(value.op().index()).filter(|tally| tally.trial == self.trial);
        tally.map_or(0, |tally| tally.reads[value.lane()].into())
    }

    /// The lanes of `op` that would no longer be computed.
    pub fn dead(&mut self, op: OpId) -> &mut Mask {
        &mut self.tally(op).dead
    }

    fn tally(&mut self, op: OpId) -> &mut Tally {
        let tally = &mut self.by_op[op.index()];
        if tally.trial != self.trial {
            *tally = Tally { trial: self.trial, ..Tally::default() };
        }
        tally
    }
}
