//! Makes ops, unless their results are already known.

use super::computed::Match;
use super::fold::may_fold;
use super::walk::Walk;
use crate::ir::graph::{Graph, Key, Kind, Op, Operand, Value, Vector, digest};
use crate::ir::program::{Channel, Mask, StateConstant};

const STATE_KEY: u32 = u32::MAX - 2;
const SPARE_KEY: u32 = u32::MAX - 3;

impl Walk<'_> {
    /// The results of a lanewise op.
    pub(super) fn lanewise(&mut self, kind: Kind, saturate: bool, lanes: Mask, args: [Vector; 3]) -> Vector {
        let mut op = Op { saturate, ..self.op(kind, lanes, &args) };
        let (mut results, mut known) = (Vector::UNDEFINED, Mask::NONE);
        for lane in lanes & may_fold(kind, &args) {
            if let Some(folded) = self.fold(kind, op.lane_args(lane)) {
                results[lane] = folded;
                known |= if folded.is_number() { Mask::NONE } else { lane.into() };
                op.lanes &= !Mask::from(lane);
            }
        }
        // Folding may add numbers, so only now is the id known.
        let id = self.graph.next_id(kind);
        results = results.with(op.lanes, &id.results(Mask::XYZW));
        self.state.computed.reserve(4);
        for lane in op.lanes {
            let (graph, mut negated) = (&*self.graph, false);
            let matches = |earlier: Value| {
                let other = if earlier.op() == id { &op } else { &graph[earlier.op()] };
                let ((own, own_sign), (key, sign)) = (lane_key(&op, lane), lane_key(other, earlier.lane()));
                negated = own_sign != sign;
                compare(graph, other, other.kind == kind && key == own)
            };
            let hash = lane_hash(op.lane_args(lane));
            if let Some(earlier) = self.state.computed.find_or_insert(hash, id.lane(lane), matches) {
                results[lane] = Operand::from(earlier).negated_if(negated);
                op.lanes &= !Mask::from(lane);
                if earlier.op() != id {
                    known |= lane;
                    let held = &mut self.graph[earlier.op()].precision;
                    *held = op.precision.max(*held);
                }
            }
        }
        if op.lanes.is_empty() {
            return results;
        }
        // A spare lane costs nothing unless it takes the alpha unit, while on R300 a vector in two registers costs a copy.
        // But it would make a select gather arms that lie apart.
        if !known.is_empty()
            && !self.features.any_swizzle
            && (kind != Kind::Cmp || args[1].source(lanes).is_some())
        {
            op.spare = if lanes.len() == 4 { known & Mask::XYZ } else { known };
        }
        op.lanes |= op.spare;
        for lane in op.spare {
            self.has_spares = true;
            let original = core::mem::replace(&mut results[lane], id.lane(lane).into());
            *self.graph.memo.entry([SPARE_KEY, results[lane].bits(), 0, 0]) = original;
        }
        self.append(op);
        results
    }

    /// Replaces `channels` of `values` by what they repeat, if all of them are spare lanes.
    #[inline]
    pub(super) fn skip_spares(&mut self, values: &mut Vector, channels: Mask) {
        if values.all(channels, |operand| self.graph[operand.op()].spare.contains(operand.value().lane())) {
            self.recall_originals(values, channels);
        }
    }

    #[cold]
    fn recall_originals(&mut self, values: &mut Vector, channels: Mask) {
        for channel in channels {
            let key = [SPARE_KEY, Operand::from(values[channel].value()).bits(), 0, 0];
            values[channel] = self.graph.memo.entry(key).modified_like(values[channel]);
        }
    }

    /// The results of an op that reads whole vectors.
    pub(super) fn wide(&mut self, mut op: Op) -> Vector {
        for arg in &mut op.args {
            *arg = arg.only(op.positions);
        }
        let place = |arg: &Vector| (arg.constants().bits(), arg.0);
        if op.kind == Kind::Dot && place(&op.args[0]) > place(&op.args[1]) {
            op.args.swap(0, 1);
        }
        let (graph, id) = (&*self.graph, self.graph.next_id(op.kind));
        let matches = |earlier: Value| {
            let other = &graph[earlier.op()];
            compare(graph, other, other.kind == op.kind && other.args == op.args)
        };
        let [a, b] = [0, 1].map(|arg| digest(op.args[arg].0.map(Operand::bits)));
        let hash = u64::from(a) << 32 | u64::from(b ^ op.kind.code());
        self.state.computed.reserve(1);
        if let Some(earlier) = self.state.computed.find_or_insert(hash, id.lane(Channel::X), matches) {
            let held = &mut self.graph[earlier.op()].precision;
            *held = op.precision.max(*held);
            return earlier.op().results(op.lanes);
        }
        self.append(op);
        id.results(op.lanes)
    }

    pub(super) fn state_constant(&mut self, state: StateConstant) -> Vector {
        let key = match state {
            StateConstant::TexrectFactor(unit) => [STATE_KEY, 0, unit.into(), 0],
            StateConstant::TexscaleFactor(unit) => [STATE_KEY, 1, unit.into(), 0],
            StateConstant::ViewportScale => [STATE_KEY, 2, 0, 0],
            StateConstant::ViewportOffset => [STATE_KEY, 3, 0, 0],
        };
        if *self.graph.memo.entry(key) == Operand::UNDEFINED {
            let id = self.graph.add(Op::new(Kind::State(state), Mask::XYZW, &[]));
            *self.graph.memo.entry(key) = id.lane(Channel::X).into();
        }
        self.graph.memo.entry(key).op().results(Mask::XYZW)
    }
}

/// An `earlier` op is of use only if every pixel that gets to the current block has run it.
fn compare(graph: &Graph, earlier: &Op, is_same: bool) -> Match {
    match graph.flow.dominates(earlier.block, graph.flow.last_block()) {
        true if is_same => Match::Same,
        true => Match::Other,
        false => Match::Stale,
    }
}

/// The same for any order and any signs of the operands, and so for equal keys.
#[inline]
fn lane_hash(operands: [Operand; 3]) -> u64 {
    operands.map(|operand| u64::from(operand.bits() | 1)).into_iter().fold(1, u64::wrapping_mul)
}

/// A key that is the same for `a * b` and `b * -a`, and whether the lane is the negative of what it names.
#[inline(never)]
fn lane_key(op: &Op, lane: Channel) -> (Key, bool) {
    let [mut a, mut b, mut c] = op.lane_args(lane);
    let mut negated = false;
    if op.kind == Kind::Mad {
        negated = a.is_negated() != b.is_negated();
        (a, b, c) = (a.unsigned(), b.unsigned(), c.negated_if(negated));
        if b == Operand::ONE && c.unsigned() < a && c != Operand::ZERO {
            (a, c, negated) = (c.unsigned(), a.negated_if(c.is_negated()), negated != c.is_negated());
        }
    }
    if matches!(op.kind, Kind::Mad | Kind::Min | Kind::Max) && b < a {
        (a, b) = (b, a);
    }
    ([op.kind.code(), a.bits(), b.bits(), c.bits()], negated)
}
