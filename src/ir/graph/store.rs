//! The ops of a graph, their order and their use counts.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::memo::Memo;
use super::op::{Kind, Op};
use super::operand::{OpId, Operand, Value};
use crate::base::id::{IdVec, restart};
use crate::ir::flow::{BlockId, ControlFlow};
use crate::ir::program::{Channel, Mask};

#[derive(Default)]
pub struct Graph {
    pub ops: Vec<Op>,
    /// For each value, the positions of live ops that read it. It is 0 for constants, and goes on past the last op.
    pub uses: Vec<[u32; 4]>,
    /// The ops that compute or receive something, by block, each after those that it reads.
    pub order: Vec<OpId>,
    /// The selects, dot products, periodic functions, kills and writes that building made. Analyses start from these.
    pub landmarks: Vec<OpId>,
    pub flow: ControlFlow,
    /// For each block, the op that sets the ALU result for its exit.
    pub conditions: IdVec<BlockId, Option<OpId>>,
    /// Whether a precise move was propagated, so that every copy must keep all the bits of its value.
    pub has_exact_moves: bool,
    /// Whether any op has [`Op::known`] lanes.
    pub has_estimates: bool,
    /// Each [`Kind::Derived`], in order.
    pub derived: Vec<OpId>,
    pub memo: Memo,
}

impl Graph {
    const NUMBER_KEY: u32 = u32::MAX;
    const ESTIMATE_KEY: u32 = u32::MAX - 4;

    /// Empties the graph, for a program of about `instructions` instructions.
    pub fn reset(&mut self, instructions: usize) {
        let ops = instructions + instructions / 2 + 8;
        restart(&mut self.ops, ops);
        restart(&mut self.order, ops);
        restart(&mut self.landmarks, ops / 4);
        self.uses.clear();
        self.uses.resize(ops, [0; 4]);
        self.derived.clear();
        self.flow.reset();
        self.conditions.reset(1, None);
        self.has_exact_moves = false;
        self.has_estimates = false;
        self.memo.reset(instructions / 2);
        self.add(Op::new(Kind::Number(0), Mask::XYZW, &[]));
    }

    /// The ops of the order that still compute something.
    pub fn live_ops(&self) -> impl Iterator<Item = &Op> + Clone {
        self.order.iter().map(|&id| &self[id]).filter(|op| !op.lanes.is_empty())
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// The id that the next op will get, if it is a `kind`.
    pub fn next_id(&self, kind: Kind) -> OpId {
        let is_number = matches!(kind, Kind::Number(_));
        OpId::new(
            self.ops.len(),
            is_number || matches!(kind, Kind::Uniform(_) | Kind::State(_) | Kind::Derived),
            is_number,
        )
    }

    /// Adds an op without giving it a place in the order.
    pub fn add(&mut self, op: Op) -> OpId {
        if self.ops.len() == self.ops.capacity() || self.ops.len() == self.uses.len() {
            self.grow();
        }
        let id = self.next_id(op.kind);
        self.ops.push(op);
        id
    }

    #[cold]
    fn grow(&mut self) {
        self.ops.reserve(1);
        self.uses.resize(self.ops.len() + self.ops.len() / 2 + 16, [0; 4]);
    }

    /// Adds an op at the end of the order.
    pub fn append(&mut self, op: Op) -> OpId {
        let id = self.add(op);
        self.order.push(id);
        id
    }

    pub fn uses(&self, value: Value) -> u32 {
        self.uses.as_flattened()[value.index()]
    }

    /// The operand that stands for `number`. Equal magnitudes share a value.
    #[inline]
    pub fn intern(&mut self, number: f32) -> Operand {
        match number {
            _ if number.to_bits() << 1 == 0 => Operand::ZERO,
            1.0 => Operand::ONE,
            _ => self.intern_other(number),
        }
    }

    fn intern_other(&mut self, number: f32) -> Operand {
        // Hosts disagree on the sign and payload of a computed NaN.
        let bits = if number.is_nan() { 0x7fc0_0000 } else { number.abs().to_bits() };
        let magnitude = match f32::from_bits(bits) {
            0.5 => Operand::HALF,
            1.0 => Operand::ONE,
            _ => {
                let next = Operand::from(self.next_id(Kind::Number(0)).lane(Channel::X));
                let known = self.memo.entry([Self::NUMBER_KEY, bits, 0, 0]);
                if *known == Operand::UNDEFINED {
                    *known = next;
                    self.add(Op::new(Kind::Number(bits), Mask::X, &[]));
                    next
                } else {
                    *known
                }
            }
        };
        magnitude.negated_if(number < 0.0)
    }

    /// Notes that `value` is about `number`. Whether the chip must still compute it is decided later.
    pub fn set_estimate(&mut self, value: Value, number: f32) {
        *self.memo.entry([Self::ESTIMATE_KEY, Operand::from(value).bits(), 0, 0]) = self.intern(number);
        self[value.op()].known |= value.lane();
        self.has_estimates = true;
    }

    /// The number that `operand` is, exactly or but for rounding.
    pub fn estimate(&self, operand: Operand) -> Option<Operand> {
        if operand.is_number() {
            return Some(operand);
        }
        let is_known = self.has_estimates && self[operand.op()].known.contains(operand.value().lane());
        let key = [Self::ESTIMATE_KEY, Operand::from(operand.value()).bits(), 0, 0];
        is_known.then(|| self.memo.get(key).modified_like(operand))
    }

    /// Counts the reads of an op that has become live.
    pub fn retain(&mut self, op: &Op) {
        let uses = self.uses.as_flattened_mut();
        op.for_each_operand(op.lanes, |operand| uses[operand.value().index()] += 1);
    }

    /// Makes `id` compute `new`, and drops the lanes of other ops that only its old form read.
    pub fn replace(&mut self, id: OpId, new: Op) {
        self.retain(&new);
        self.release(id, self[id].positions_for(self[id].lanes), 0);
        self[id] = new;
    }

    /// Drops `lanes` of `id`, and whatever only they read.
    pub fn drop_lanes(&mut self, id: OpId, lanes: Mask) {
        self.drop_lanes_within(id, lanes, 0);
    }

    fn drop_lanes_within(&mut self, id: OpId, lanes: Mask, depth: u32) {
        let op = &mut self[id];
        op.lanes &= !lanes;
        if op.kind.is_lanewise() || op.lanes.is_empty() {
            self.release(id, self[id].positions_for(lanes), depth);
        }
    }

    /// Takes back what `id` reads in `positions`.
    fn release(&mut self, id: OpId, positions: Mask, depth: u32) {
        // A rewrite orphans only a few ops. Any beyond this depth are merely computed in vain.
        const MAX_DEPTH: u32 = 16;
        for position in positions {
            for operand in self[id].lane_args(position) {
                if operand.is_constant() {
                    continue;
                }
                let uses = &mut self.uses.as_flattened_mut()[operand.value().index()];
                *uses -= 1;
                if *uses == 0 && self[operand.op()].kind.is_alu() && depth < MAX_DEPTH {
                    self.drop_lanes_within(operand.op(), operand.value().lane().into(), depth + 1);
                }
            }
        }
    }
}

impl Index<OpId> for Graph {
    type Output = Op;

    fn index(&self, id: OpId) -> &Op {
        &self.ops[id.index()]
    }
}

impl IndexMut<OpId> for Graph {
    fn index_mut(&mut self, id: OpId) -> &mut Op {
        &mut self.ops[id.index()]
    }
}
