//! Cuts the basic blocks into stages by their blocks of lookups, and measures the height of each op.
//!
//! Stage `n` of a basic block is the ALU work that its `n`th block of lookups needs, then those lookups.
//! The last stage has no lookups.

use alloc::vec::Vec;
use core::ops::Range;

use super::nodes::{Node, Nodes, StageId};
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
    /// The most results that are live at once in each basic block, in the source's order, and one for each lookup.
    /// Hardly any program needs more registers.
    pub register_bound: usize,
    /// How many lookups each level has, while blocks of lookups are limited in size.
    sizes: Vec<usize>,
}

/// Whether it is a lookup, and not a kill.
#[inline]
pub fn samples(op: &MachineOp) -> bool {
    matches!(op.operation, Operation::Fetch { op, .. } if op != FetchOp::Kil)
}

/// The first level in which all of `dependences` on the ops from `start` on are met.
#[inline]
fn level_of(dependences: &[Dependence], start: usize, nodes: &[Node]) -> u32 {
    let within = dependences.iter().filter_map(|it| nodes[start..].get(it.on.index().wrapping_sub(start)));
    within.map(Node::level_after).fold(0, u32::max)
}

impl Stages {
    /// Makes the node of each op.
    #[inline(never)]
    pub fn build(&mut self, machine: &MachineProgram, plan: &Plan, nodes: &mut Nodes) {
        restart(nodes, machine.ops.len());
        self.blocks.clear();
        self.register_bound = 0;
        for ops in machine.ops.chunk_by(|a, b| a.block == b.block) {
            let (range, first) = (nodes.len()..nodes.len() + ops.len(), self.blocks.next_id());
            nodes.extend(ops.iter().map(|op| new_node(op, first)));
            let mut last_level = 0;
            for (at, op) in range.clone().zip(ops) {
                let level = level_of(machine.dependences_in(op), range.start, nodes);
                let node = &mut nodes.as_mut_slice()[at];
                node.level = level;
                last_level = last_level.max(node.level_after());
            }
            let fills_nodes = Some(last_level as usize) == plan.target.limit(Resource::Indirections);
            if fills_nodes || plan.strategy.block_size.is_some() {
                last_level = self.level_again(machine, range.clone(), plan, nodes, fills_nodes);
            }
            self.blocks.extend(core::iter::repeat_n(ops[0].block, last_level as usize + 1));
            self.assign(machine, range, first, last_level, plan, nodes);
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
    ) -> u32 {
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
        first_alu_level: u32,
    ) -> u32 {
        self.sizes.clear();
        let mut last_level = 0;
        for id in range.clone().map(MachineOpId::new) {
            let mut level = level_of(machine.dependences_of(id), range.start, nodes) as usize;
            if let Some(size) = plan.strategy.block_size.filter(|_| samples(&machine.ops[id])) {
                // Earlier blocks are left as they are, so that lookups keep their order and the search stays short.
                level = level.max(self.sizes.len().saturating_sub(1));
                level += usize::from(self.sizes.get(level).is_some_and(|&held| held >= size));
                self.sizes.resize(self.sizes.len().max(level + 1), 0);
                self.sizes[level] += 1;
            }
            let node = &mut nodes[id];
            node.level = (level as u32).max(if node.needs_alu() { first_alu_level } else { 0 });
            last_level = last_level.max(node.level_after());
        }
        last_level
    }

    /// Walks a basic block backwards: moves each op to the last stage that its users allow, and measures its height.
    #[inline(never)]
    fn assign(
        &mut self,
        machine: &MachineProgram,
        range: Range<usize>,
        first: StageId,
        last_level: u32,
        plan: &Plan,
        nodes: &mut [Node],
    ) {
        let (ops, nodes) = (&machine.ops.as_slice()[range.clone()], &mut nodes[range.clone()]);
        let stage = |level: u32| StageId::new(first.index() + level as usize);
        let (last, splits_blocks) = (stage(last_level), plan.strategy.block_size.is_some());
        // A block that only kills is free, until a lookup joins it.
        let lookups = ops.iter().zip(&*nodes).filter(|(op, _)| samples(op));
        let is_late = last_level > 1 && plan.strategy.late_lookups && !splits_blocks;
        let last_lookups = is_late.then(|| lookups.map(|(_, node)| node.level).max()).flatten();
        let (mut live, mut peak, mut fetches) = (0_usize, 0, 0);
        for at in (0..ops.len()).rev() {
            let op = &ops[at];
            let node = &mut nodes[at];
            let needed_by = node.stage.min(last);
            node.stage = match (op.unit, last_lookups) {
                (Unit::None, _) => first,
                (Unit::Texture, Some(level)) if samples(op) => {
                    stage(level).min(StageId::new(needed_by.index() - 1))
                }
                (Unit::Texture, _) => stage(node.level),
                // Blocks are split to save registers, so each one's texels are used up before the next.
                _ if splits_blocks
                    && node.level > 0
                    && matches!(op.write, Write::Temp(_))
                    && !op.keeps_form =>
                {
                    stage(node.level)
                }
                _ => needed_by,
            };
            if !matches!(op.write, Write::Temp(_) | Write::Nothing) {
                node.earliest = node.stage;
            }
            live -= usize::from(node.height > 0);
            node.height += costs::OP_HEIGHT;
            node.free_height += 1;
            let Node { stage, height, level, unit, .. } = *node;
            let free_height = if unit == Unit::Texture { 0 } else { node.free_height };

            for dependence in machine.dependences_in(op) {
                let Some(source) = nodes.get_mut(dependence.on.index().wrapping_sub(range.start)) else {
                    continue;
                };
                live += usize::from(source.height == 0);
                source.stage = source.stage.min(stage);
                source.height = source.height.max(height);
                if source.level == level {
                    source.free_height = source.free_height.max(free_height);
                }
            }
            peak = peak.max(live);
            fetches += usize::from(unit == Unit::Texture);
        }
        self.register_bound += peak + fetches;
    }
}

/// The node of an op whose basic block starts with stage `first`.
#[inline]
fn new_node(op: &MachineOp, first: StageId) -> Node {
    let may_leave_block = matches!(op.write, Write::Temp(_)) && !op.shares_channels;
    Node {
        unit: op.unit,
        is_output: op.is_output(),
        block: op.block,
        level: 0,
        stage: StageId::LAST,
        earliest: if may_leave_block { StageId::FIRST } else { first },
        height: 0,
        free_height: 0,
        rank: 0,
        key: 0,
        unissued_dependences: (op.dependences.end - op.dependences.start) as u32,
        is_issued: false,
        lookup_block: 0,
        early_pair: 0,
    }
}
