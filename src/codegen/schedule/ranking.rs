//! The order that the scheduler starts from.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::nodes::{Node, Nodes, Part, StageId};
use super::pressure::Pressure;
use crate::base::buckets::Buckets;
use crate::base::id::{EntityId, IdVec};
use crate::ir::machine::{MachineOpId, MachineProgram};

#[derive(Default)]
pub struct Ranking {
    /// The ops by stage, with the texture unit's last in each.
    pub ops: Vec<MachineOpId>,
    /// An order in which each op comes after those that it depends on.
    sequence: Vec<MachineOpId>,
    buckets: Buckets,
    /// For each op, the longest chain that leads to it, and how many of its users have yet to be passed.
    depths: IdVec<MachineOpId, u32>,
    users_left: IdVec<MachineOpId, u32>,
    stack: Vec<MachineOpId>,
}

impl Ranking {
    /// Ranks the ops of `stages` stages. Within a stage they keep the source's order.
    pub fn run(&mut self, nodes: &Nodes, stages: usize) {
        self.buckets.sort(nodes.iter().map(bucket).zip(nodes.ids()), 3 * stages, &mut self.ops);
    }

    /// The lookups that end `stage`, or the outputs.
    #[inline]
    pub fn ending(&self, stage: StageId) -> &[MachineOpId] {
        &self.ops[self.buckets.range(3 * stage.index() + Part::End as usize)]
    }

    /// Ranks them again if they need more than `limit` registers and another order needs fewer. Returns how many
    /// they then need.
    #[cold]
    pub fn economise(
        &mut self,
        machine: &MachineProgram,
        nodes: &Nodes,
        stages: usize,
        pressure: &mut Pressure,
        limit: usize,
    ) -> i32 {
        let usual = pressure.peak(machine, &self.ops);
        if usual as usize > limit {
            self.order_depth_first(machine);
            self.buckets.sort(
                self.sequence.iter().map(|&op| (bucket(&nodes[op]), op)),
                3 * stages,
                &mut self.ops,
            );
            match pressure.peak(machine, &self.ops) {
                peak if peak < usual => return peak,
                _ => self.run(nodes, stages),
            }
        }
        usual
    }

    /// Computes each op just before its first user, and of an op's dependences the deepest first.
    fn order_depth_first(&mut self, machine: &MachineProgram) {
        let Self { sequence, depths, users_left, stack, .. } = self;
        let sources = |op| machine.dependences_of(op).iter().map(|dependence| dependence.on);
        depths.clear();
        for op in machine.ops.ids() {
            depths.push(sources(op).map(|source| depths[source] + 1).fold(0, u32::max));
        }
        users_left.reset(machine.ops.len(), 0);
        machine.dependences.iter().for_each(|dependence| users_left[dependence.on] += 1);
        // An op's halves are next to each other here, and stay so on the stack, so they can still pair.
        stack.extend(machine.ops.ids().filter(|&op| users_left[op] == 0));
        sequence.clear();
        while let Some(op) = stack.pop() {
            let twin = stack.pop_if(|other| other.index() + 1 == op.index() && depths[*other] == depths[op]);
            let start = stack.len();
            for op in core::iter::once(op).chain(twin) {
                sequence.push(op);
                for source in sources(op) {
                    users_left[source] -= 1;
                    stack.extend((users_left[source] == 0).then_some(source));
                }
            }
            stack[start..].sort_unstable_by_key(|&source| (Reverse(depths[source]), source));
        }
        sequence.reverse();
    }
}

/// Each part of each stage has a bucket.
#[inline]
fn bucket(node: &Node) -> usize {
    3 * node.stage.index() + node.part as usize
}
