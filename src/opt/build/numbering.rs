//! Makes ops, unless their results are already known.

use super::computed::{Match, hash_of};
use super::walk::Walk;
use crate::ir::graph::{Graph, Key, Kind, Op, OpId, Operand, Value, Vector};
use crate::ir::program::{Channel, Mask, StateConstant};

const STATE_KEY: u32 = u32::MAX - 2;
const SPARE_KEY: u32 = u32::MAX - 3;

impl Walk<'_> {
    /// The results of a lanewise op.
    #[inline(never)]
    pub(super) fn lanewise(&mut self, kind: Kind, lanes: Mask, args: &[Vector; 3]) -> Vector {
        let (mut results, mut left, mut known) = (Vector::UNDEFINED, lanes, Mask::NONE);
        for lane in lanes {
            if let Some(folded) = self.fold(kind, args.each_ref().map(|arg| arg[lane])) {
                results[lane] = folded;
                known |= if folded.is_number() { Mask::NONE } else { lane.into() };
                left &= !Mask::from(lane);
            }
        }
        if left.is_empty() {
            return results;
        }
        // The only move is a clamp.
        let id = self.graph.add(Op { saturate: kind == Kind::Mov, ..self.op(kind, left, args) });
        let seen = self.state.computed.insert_unseen(id, left, |lane| lane_hash(args, lane));
        results = results.with(left, &id.results(Mask::XYZW));
        if !(seen | known).is_empty() {
            return self.reuse_lanes(id, [lanes, seen, known], results);
        }
        self.admit(id, kind, args[0].numbers().intersects(left));
        results
    }

    /// The same, for a `MAD` that has nothing to fold.
    pub(super) fn plain_mad(&mut self, lanes: Mask, args: [Vector; 3]) -> Vector {
        let id = self.graph.add(self.op(Kind::Mad, lanes, &args));
        let args = &self.graph[id].args;
        let seen = self.state.computed.insert_unseen(id, lanes, |lane| lane_hash(args, lane));
        if !seen.is_empty() {
            return self.reuse_lanes(id, [lanes, seen, Mask::NONE], id.results(lanes));
        }
        self.admit(id, Kind::Mad, false);
        id.results(lanes)
    }

    /// Finishes the latest op, of which `lanes` were asked for. Those that are `seen` may have been computed before,
    /// and folding has found other ops' values for those that are `known`.
    #[inline(never)]
    fn reuse_lanes(&mut self, id: OpId, [lanes, seen, mut known]: [Mask; 3], mut results: Vector) -> Vector {
        for lane in seen {
            let (graph, op, mut negated) = (&*self.graph, &self.graph[id], false);
            let matches = |earlier: Value| {
                let other = &graph[earlier.op()];
                let ((own, own_sign), (key, sign)) = (lane_key(op, lane), lane_key(other, earlier.lane()));
                negated = own_sign != sign;
                compare(graph, other, other.kind == op.kind && key == own)
            };
            let hash = lane_hash(&op.args, lane);
            if let Some(earlier) = self.state.computed.find_or_insert(hash, id.lane(lane), matches) {
                results[lane] = Operand::from(earlier).negated_if(negated);
                self.graph[id].lanes &= !Mask::from(lane);
                if earlier.op() != id {
                    known |= lane;
                    self.share(earlier.op(), id);
                }
            }
        }
        let op = &mut self.graph[id];
        if op.lanes.is_empty() {
            self.graph.ops.pop();
            return results;
        }
        // A spare lane costs nothing unless it takes the alpha unit, while on R300 a vector in two registers costs a copy.
        // But it would make a select gather arms that lie apart.
        if !self.features.any_swizzle && (op.kind != Kind::Cmp || op.args[1].source(lanes).is_some()) {
            op.spare = if lanes.len() == 4 { known & Mask::XYZ } else { known };
        }
        op.lanes |= op.spare;
        let has_numbers = op.args[0].numbers().intersects(op.lanes);
        for lane in op.spare {
            self.has_spares = true;
            let original = core::mem::replace(&mut results[lane], id.lane(lane).into());
            *self.graph.memo.entry([SPARE_KEY, results[lane].bits(), 0, 0]) = original;
        }
        self.admit(id, self.graph[id].kind, has_numbers);
        results
    }

    /// Lets `earlier` stand for `id`.
    fn share(&mut self, earlier: OpId, id: OpId) {
        self.graph[earlier].precision = self.graph[earlier].precision.max(self.graph[id].precision);
    }

    /// Replaces `values` by what they repeat, if all that are read are spare lanes.
    pub(super) fn skip_spares(&self, values: &mut Vector) {
        let channels = !values.lanes_of(Operand::UNDEFINED);
        let is_spare = |operand: Operand| self.graph[operand.op()].spare.contains(operand.value().lane());
        for channel in if values.all(channels, is_spare) { channels } else { Mask::NONE } {
            let key = [SPARE_KEY, Operand::from(values[channel].value()).bits(), 0, 0];
            values[channel] = self.graph.memo.get(key).modified_like(values[channel]);
        }
    }

    /// The op that stands for `op`, which reads whole vectors and is undefined where it does not read them.
    #[inline(always)]
    pub(super) fn wide(&mut self, op: Op) -> OpId {
        let (id, hash) = (self.graph.add(op), wide_hash(&op));
        if !self.state.computed.insert_unseen(id, Mask::X, |_| hash).is_empty()
            && let Some(earlier) = self.reuse(id, hash)
        {
            return earlier;
        }
        self.admit(id, op.kind, op.args[0].numbers().intersects(op.positions));
        id
    }

    /// Takes back the latest op, if an earlier one is the same.
    #[inline(never)]
    fn reuse(&mut self, id: OpId, hash: u32) -> Option<OpId> {
        let (graph, op) = (&*self.graph, &self.graph[id]);
        let matches = |earlier: Value| {
            let other = &graph[earlier.op()];
            compare(graph, other, other.kind == op.kind && other.args == op.args)
        };
        let earlier = self.state.computed.find_or_insert(hash, id.lane(Channel::X), matches)?.op();
        self.share(earlier, id);
        self.graph.ops.pop();
        Some(earlier)
    }

    pub(super) fn state_constant(&mut self, state: StateConstant) -> Vector {
        let key = [STATE_KEY, state.number().into(), 0, 0];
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
fn lane_hash([a, b, c]: &[Vector; 3], lane: Channel) -> u32 {
    let [a, b, c] = [a, b, c].map(|arg| u64::from(arg[lane].bits() | 1));
    hash_of((a * b).wrapping_mul(c))
}

fn wide_hash(op: &Op) -> u32 {
    let halves = |arg: &Vector| {
        let [x, y, z, w] = arg.0.map(|operand| u64::from(operand.bits()));
        (x | y << 32).wrapping_add((z | w << 32).rotate_left(21))
    };
    let word = halves(&op.args[0]).wrapping_mul(0xd6e8_feb8_6659_fd93) ^ halves(&op.args[1]);
    hash_of(word ^ word >> 32 ^ u64::from(op.kind.code()))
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
