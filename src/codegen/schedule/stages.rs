//! Cuts the basic blocks into stages by their blocks of lookups, and measures the height of each op.
//!
//! Stage `n` of a basic block is the ALU work that its `n`th block of lookups needs, then those lookups.
//! The last stage has no lookups.

use alloc::vec::Vec;
use core::ops::Range;

use super::candidates::{OUTPUT, unit_bit};
use super::nodes::{Node, Nodes, Part, StageId};
use crate::base::costs;
use crate::base::id::{EntityId, IdVec, restart};
use crate::base::target::Resource;
use crate::ir::flow::BlockId;
use crate::ir::machine::{Dependence, MachineOp, MachineOpId, MachineProgram, Operation, Unit, Write};
use crate::ir::paired::FetchOp;
use crate::opt::strategy::Plan;

#[derive(Default)]
pub struct Stages {
    /// The basic block of each stage.
    pub blocks: IdVec<StageId, BlockId>,
    /// How many lookups each level has, while blocks of lookups are limited in size.
    sizes: Vec<usize>,
}

/// Whether it is a lookup, and not a kill.
#[inline]
pub fn samples(op: &MachineOp) -> bool {
    matches!(op.operation, Operation::Fetch { op, .. } if op != FetchOp::Kil)
}

/// Raises each user to a level in which its dependence is met, and returns the last stage that is then needed.
#[inline(never)]
fn raise_levels(dependences: &[Dependence], first: StageId, nodes: &mut [Node]) -> StageId {
    let mut last = first;
    for dependence in dependences {
        let level = nodes[dependence.on.index()].level_after();
        let user = &mut nodes[dependence.user.index()];
        user.level = user.level.max(level);
        last = last.max(user.level_after());
    }
    last
}

impl Stages {
    /// Makes the node of each op.
    #[inline(never)]
    pub fn build(&mut self, machine: &MachineProgram, plan: &Plan, nodes: &mut Nodes) {
        restart(nodes, machine.ops.len());
        self.blocks.clear();
        while let rest @ [head, ..] = &machine.ops.as_slice()[nodes.len()..] {
            let ops = &rest[..rest.partition_point(|op| op.block == head.block)];
            let (range, first) = (nodes.len()..nodes.len() + ops.len(), self.blocks.next_id());
            nodes.extend(ops.iter().map(|op| new_node(op, first)));
            let dependences = head.dependences.start as usize..ops[ops.len() - 1].dependences.end as usize;
            let dependences = &machine.dependences.as_slice()[dependences];
            let mut last = raise_levels(dependences, first, nodes);
            let fills_nodes = Some(last.index() - first.index()) == plan.target.limit(Resource::Indirections);
            if fills_nodes || plan.strategy.block_size.is_some() {
                last = self.level_again(machine, range.clone(), plan, nodes, fills_nodes);
            }
            self.blocks.resize(last.index() + 1, head.block);
            assign(ops, [first, last], plan, &mut nodes.as_mut_slice()[range.clone()]);
            raise_heights(dependences, range.start, nodes);
        }
    }

    /// ALU work before the first lookup costs a node, which can be saved by delaying what it feeds.
    #[cold]
    fn level_again(
        &mut self,
        machine: &MachineProgram,
        range: Range<usize>,
        plan: &Plan,
        nodes: &mut Nodes,
        delays_alu: bool,
    ) -> StageId {
        let plain = self.level(machine, range.clone(), plan, nodes, 0);
        if delays_alu && self.level(machine, range.clone(), plan, nodes, 1) > plain {
            self.level(machine, range, plan, nodes, 0);
        }
        plain
    }

    fn level(
        &mut self,
        machine: &MachineProgram,
        range: Range<usize>,
        plan: &Plan,
        nodes: &mut Nodes,
        alu_delay: usize,
    ) -> StageId {
        self.sizes.clear();
        let first = self.blocks.next_id();
        let mut last = first;
        for id in range.map(MachineOpId::new) {
            let levels =
                machine.dependences_of(id).iter().map(|dependence| nodes[dependence.on].level_after());
            let mut depth = levels.fold(first, StageId::max).index() - first.index();
            if let Some(size) = plan.strategy.block_size.filter(|_| samples(&machine.ops[id])) {
                // Earlier blocks are left as they are, so that lookups keep their order and the search stays short.
                depth = depth.max(self.sizes.len().saturating_sub(1));
                depth += usize::from(self.sizes.get(depth).is_some_and(|&held| held >= size));
                self.sizes.resize(self.sizes.len().max(depth + 1), 0);
                self.sizes[depth] += 1;
            }
            let node = &mut nodes[id];
            node.level = first.plus(depth.max(if node.needs_alu() { alu_delay } else { 0 }));
            last = last.max(node.level_after());
        }
        last
    }
}

/// Puts each op of a basic block in the last stage that it may have, whatever its users need.
fn assign(ops: &[MachineOp], [first, last]: [StageId; 2], plan: &Plan, nodes: &mut [Node]) {
    let splits_blocks = plan.strategy.block_size.is_some();
    // A block that only kills is free, until a lookup joins it.
    let lookups = ops.iter().zip(&*nodes).filter(|(op, _)| samples(op));
    let is_late = last > first.plus(1) && plan.strategy.late_lookups && !splits_blocks;
    let last_lookups = is_late.then(|| lookups.map(|(_, node)| node.level).max()).flatten();
    for (op, node) in ops.iter().zip(nodes) {
        node.stage = match (op.unit, op.write) {
            (Unit::None, _) => first,
            (Unit::Texture, _) => {
                node.free_height = 0;
                last_lookups.filter(|_| samples(op)).unwrap_or(node.level)
            }
            // Blocks are split to save registers, so each one's texels are used up before the next.
            (_, Write::Temp(_)) if splits_blocks && node.level > first && !op.keeps_form => node.level,
            (_, Write::Temp(_)) => last,
            _ => {
                node.earliest = last;
                last
            }
        };
    }
}

/// Walks the dependences of the basic block that starts at op `start` backwards: moves each op up to the stage
/// that its users need, and measures its height.
#[inline(never)]
fn raise_heights(dependences: &[Dependence], start: usize, nodes: &mut [Node]) {
    for dependence in dependences.iter().rev().filter(|dependence| dependence.on.index() >= start) {
        let Node { stage, height, free_height, level, .. } = nodes[dependence.user.index()];
        let source = &mut nodes[dependence.on.index()];
        source.stage = source.stage.min(StageId::new(stage.index() - source.latency as usize));
        source.height = source.height.max(height + costs::OP_HEIGHT);
        if source.level == level {
            source.free_height = source.free_height.max(free_height + 1);
        }
    }
}

/// The node of an op whose basic block starts with stage `first`.
#[inline]
fn new_node(op: &MachineOp, first: StageId) -> Node {
    let may_leave_block = matches!(op.write, Write::Temp(_)) && !op.shares_channels;
    let (part, key) = match op.unit {
        Unit::None => (Part::Start, 0),
        Unit::Texture => (Part::End, 0),
        unit if op.is_output() => (Part::End, unit_bit(unit) | OUTPUT),
        unit => (Part::Alu, unit_bit(unit)),
    };
    Node {
        unit: op.unit,
        block: op.block,
        part,
        level: first,
        latency: (op.unit == Unit::Texture).into(),
        stage: first,
        earliest: if may_leave_block { StageId::FIRST } else { first },
        height: costs::OP_HEIGHT,
        free_height: 1,
        rank: 0,
        key,
        waits: op.dependences.end - op.dependences.start,
        lookup_block: 0,
        early_pair: 0,
    }
}
