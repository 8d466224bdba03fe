//! Lets values be computed straight into the channel of the phi that they feed, which saves the copy.
//!
//! A *web* is a set of values that share one channel. Each lane of a phi starts a web with its writers, and
//! two webs become one if no two of their members are ever live together. Liveness is by position in the row
//! of blocks, since the order within a block is not known yet.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use arrayvec::ArrayVec;

use super::locations::{Locations, RegisterKind};
use crate::base::id::EntityId;
use crate::ir::flow::{BlockId, RegionId};
use crate::ir::graph::{Graph, Kind, OpId, Sink, Value};
use crate::ir::program::{Channel, Mask};

/// Keeps the comparison of two webs cheap.
const MAX_WEB: usize = 48;

/// How far back one reader of a value is followed to find another.
const MAX_CHAIN: u32 = 3;

/// A moment in a block: its start, somewhere inside, or its end.
type Time = u32;

fn inside(block: BlockId) -> Time {
    3 * block.index() as Time + 1
}

/// Whether `later` is `earlier`, or is computed from it in at most `steps` ops of the same block.
fn waits_for(graph: &Graph, later: Value, earlier: Value, steps: u32) -> bool {
    let op = &graph[later.op()];
    let mut waits = later == earlier || (later.op() == earlier.op() && op.kind.is_fetch());
    if !waits && steps > 0 && op.block == graph[earlier.op()].block {
        op.for_each_operand(later.lane().into(), |operand| {
            waits = waits || waits_for(graph, operand.value(), earlier, steps - 1);
        });
    }
    waits
}

#[derive(Clone, Copy, Default)]
pub struct LiveRange {
    start: Time,
    end: Time,
    /// The value that reads it at its end, if that waits for all the others that do.
    last_reader: Option<Value>,
    /// The next member of its web's ring, unless it is alone.
    next: Option<Value>,
}

#[derive(Default)]
pub struct Coalescer {
    ranges: Vec<[LiveRange; 4]>,
    /// For each op, whether it is a phi, writes one or is copied to one. Only those have ranges.
    is_near_phi: Vec<bool>,
    writers: Vec<OpId>,
    phis: Vec<OpId>,
}

impl Coalescer {
    #[inline(never)]
    pub fn run(&mut self, graph: &mut Graph, locations: &mut Locations) {
        self.is_near_phi.clear();
        self.is_near_phi.resize(graph.op_count(), false);
        self.ranges.resize(self.ranges.len().max(graph.op_count()), Default::default());
        self.writers.clear();
        self.phis.clear();
        let mut note = |id: OpId| {
            self.is_near_phi[id.index()] = true;
            self.ranges[id.index()] = Default::default();
        };
        for &id in &graph.order {
            let op = &graph[id];
            if op.kind == Kind::Phi {
                self.phis.push(id);
                note(id);
            } else if let Sink::Phi(phi) = op.sink {
                self.writers.push(id);
                [id, phi].into_iter().for_each(&mut note);
                (op.lanes & !op.args[0].constants()).iter().for_each(|lane| note(op.args[0][lane].op()));
            }
        }
        self.measure(graph);
        for at in (0..self.writers.len()).rev() {
            let writer = self.writers[at];
            if let Sink::Phi(phi) = graph[writer].sink {
                self.absorb_sources(graph, writer, phi);
            }
        }
        for at in 0..self.writers.len() {
            self.drop_repeats(graph, self.writers[at]);
        }
        for &id in self.phis.iter().rev() {
            self.assign(graph, locations, id);
        }
    }

    fn measure(&mut self, graph: &Graph) {
        let first = graph.order.iter().take_while(|id| !self.is_near_phi[id.index()]).count();
        for &id in &graph.order[first..] {
            let op = &graph[id];
            let is_near_phi = |id: OpId| self.is_near_phi[id.index()];
            if !is_near_phi(id) && !op.reads_any(op.lanes, is_near_phi) {
                continue;
            }
            let start = inside(op.block) - Time::from(op.kind == Kind::Phi);
            for lane in op.lanes {
                let value = id.lane(lane);
                let range = &mut self[value];
                (range.start, range.end) = (start, range.end.max(start + Time::from(op.sink != Sink::Free)));
                if let Sink::Phi(phi) = op.sink {
                    self.unite(value, phi.lane(lane));
                }
                op.for_each_operand(lane.into(), |operand| {
                    if self.is_near_phi[operand.op().index()] {
                        self.note_read(graph, operand.value(), value);
                    }
                });
            }
        }
    }

    fn note_read(&mut self, graph: &Graph, value: Value, reader: Value) {
        let (flow, defined) = (&graph.flow, graph[value.op()].block);
        let block = graph[reader.op()].block;
        let mut time = inside(block);
        // A value from outside a loop is read again in the next round.
        let mut region = flow.region_of(block).innermost_loop;
        while region != RegionId::TOP && defined <= flow.regions[region].opener {
            time = inside(flow.regions[region].last) + 1;
            region = flow.regions[flow.regions[region].parent].innermost_loop;
        }
        let range = &mut self[value];
        if time > range.end {
            (range.end, range.last_reader) = (time, Some(reader));
        } else if time == range.end
            && let Some(earlier) = range.last_reader
        {
            range.last_reader = waits_for(graph, reader, earlier, MAX_CHAIN).then_some(reader);
        }
    }

    fn web(&self, value: Value) -> impl Iterator<Item = Value> {
        core::iter::successors(Some(value), move |member| self[*member].next.filter(|&next| next != value))
    }

    fn unite(&mut self, a: Value, b: Value) {
        let [after_a, after_b] = [a, b].map(|value| self[value].next.or(Some(value)));
        self[a].next = after_b;
        self[b].next = after_a;
    }

    /// Whether the two values could not share a channel.
    fn interfere(&self, a: Value, b: Value) -> bool {
        let ends_before = |first: Value, second: Value| {
            let (range, start) = (&self[first], self[second].start);
            range.end < start || (range.end == start && range.last_reader == Some(second))
        };
        !ends_before(a, b) && !ends_before(b, a)
    }

    fn absorb_sources(&mut self, graph: &mut Graph, writer: OpId, phi: OpId) {
        let op = graph[writer];
        for lane in op.lanes {
            let operand = op.args[0][lane];
            let (value, source) = (operand.value(), &graph[operand.op()]);
            if operand == phi.lane(lane).into() {
                self[value].last_reader = None;
                graph[writer].lanes &= !Mask::from(lane);
                continue;
            }
            let can_write_anywhere =
                source.kind == Kind::Phi || source.kind.is_alu() && !source.kind.is_derivative();
            // The lanes of a lookup land in one register, which only a lone one is sure to be free to choose.
            let is_lone_lookup = source.kind.is_fetch() && source.lanes.len() == 1;
            if operand.is_plain()
                && (can_write_anywhere || is_lone_lookup)
                && self.replace_copy(graph, writer.lane(lane), value)
            {
                debug_assert!(self.web(value).any(|member| member == phi.lane(lane)));
            }
        }
    }

    /// Lets `value` stand in for `copy`, if it can stay in the copy's channel until the copy's block ends.
    fn replace_copy(&mut self, graph: &mut Graph, copy: Value, value: Value) -> bool {
        let (mut is_joined, mut size) = (false, 0);
        let mut others = ArrayVec::<Value, MAX_WEB>::new();
        let is_live = |member: &Value| graph[member.op()].lanes.contains(member.lane());
        for member in self.web(copy).take(MAX_WEB) {
            (is_joined, size) = (is_joined || member == value, size + 1);
            if member != copy && member != value && is_live(&member) {
                others.push(member);
            }
        }
        if size == MAX_WEB || self.web(value).nth(MAX_WEB - 1).is_some() {
            return false;
        }
        let (before, end) = (self[value], self[copy].end);
        if end >= before.end {
            (self[value].end, self[value].last_reader) = (end, None);
        }
        let clashes = |member| others.iter().any(|&other| self.interfere(other, member));
        if self.web(value).take(if is_joined { 1 } else { MAX_WEB }).filter(is_live).any(clashes) {
            self[value] = before;
            return false;
        }
        if !is_joined {
            self.unite(copy, value);
        }
        graph[copy.op()].lanes &= !Mask::from(copy.lane());
        true
    }

    /// Drops a copy of what an earlier copy has already put in the channel, as when nested branches share a default.
    fn drop_repeats(&mut self, graph: &mut Graph, writer: OpId) {
        for lane in graph[writer].lanes {
            let (copy, op) = (writer.lane(lane), &graph[writer]);
            let holds_the_same = |member: &Value| {
                let earlier = &graph[member.op()];
                matches!(earlier.sink, Sink::Phi(_))
                    && earlier.lanes.contains(member.lane())
                    && earlier.args[0][member.lane()] == op.args[0][lane]
                    && earlier.block < op.block
                    && graph.flow.dominates(earlier.block, op.block)
                    && graph.flow.in_same_loop(earlier.block, op.block)
            };
            let earlier = self.web(copy).take(MAX_WEB).find(holds_the_same);
            if let Some(earlier) = earlier {
                self.replace_copy(graph, copy, earlier);
            }
        }
    }

    /// Gives a channel to each of the phi's webs that has none.
    fn assign(&self, graph: &Graph, locations: &mut Locations, phi: OpId) {
        let lanes = graph[phi].lanes.filter(|lane| locations[phi.lane(lane)].register.is_none());
        let register = locations.new_register(RegisterKind::Phi);
        for lane in lanes {
            let web = || self.web(phi.lane(lane));
            let needs_rgb = |member: Value| {
                let op = &graph[member.op()];
                op.kind == Kind::Dot || op.kind.is_lanewise() && op.lanes.len() > 1
            };
            let channel = if lanes.len() == 1 && !web().any(needs_rgb) { Channel::W } else { lane };
            let latest = web().map(|member| self[member].start).max().unwrap_or(0);
            for member in web() {
                locations.put(member, register, channel);
                locations[member].is_overwritten = self[member].start < latest;
            }
        }
    }
}

impl Index<Value> for Coalescer {
    type Output = LiveRange;

    #[inline]
    fn index(&self, value: Value) -> &LiveRange {
        &self.ranges.as_flattened()[value.index()]
    }
}

impl IndexMut<Value> for Coalescer {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut LiveRange {
        &mut self.ranges.as_flattened_mut()[value.index()]
    }
}
