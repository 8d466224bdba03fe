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
        self.register_bound = 0;
        for ops in machine.ops.chunk_by(|a, b| a.block == b.block) {
            let (range, first) = (nodes.len()..nodes.len() + ops.len(), self.blocks.next_id());
            nodes.extend(ops.iter().map(|op| new_node(op, first)));
            let dependences = ops[0].dependences.start as usize..ops[ops.len() - 1].dependences.end as usize;
            let mut last = raise_levels(&machine.dependences.as_slice()[dependences], first, nodes);
            let fills_nodes = Some(last.index() - first.index()) == plan.target.limit(Resource::Indirections);
            if fills_nodes || plan.strategy.block_size.is_some() {
                last = self.level_again(machine, range.clone(), plan, nodes, fills_nodes);
            }
            self.blocks.resize(last.index() + 1, ops[0].block);
            self.assign(machine, range, [first, last], plan, nodes);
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

    /// Walks a basic block backwards: moves each op to the last stage that its users allow, and measures its height.
    #[inline(never)]
    fn assign(
        &mut self,
        machine: &MachineProgram,
        range: Range<usize>,
        [first, last]: [StageId; 2],
        plan: &Plan,
        nodes: &mut [Node],
    ) {
        let (ops, nodes) = (&machine.ops.as_slice()[range.clone()], &mut nodes[range.clone()]);
        let splits_blocks = plan.strategy.block_size.is_some();
        // A block that only kills is free, until a lookup joins it.
        let lookups = ops.iter().zip(&*nodes).filter(|(op, _)| samples(op));
        let is_late = last > first.plus(1) && plan.strategy.late_lookups && !splits_blocks;
        let last_lookups = is_late.then(|| lookups.map(|(_, node)| node.level).max()).flatten();
        let (mut live, mut peak) = (0_usize, 0);
        for at in (0..ops.len()).rev() {
            let op = &ops[at];
            let node = &mut nodes[at];
            let needed_by = node.stage.min(last);
            node.free_height += 1;
            let mut free_height = node.free_height;
            node.stage = match op.unit {
                Unit::None => first,
                Unit::Texture => {
                    (self.register_bound, free_height) = (self.register_bound + 1, 0);
                    let latest = last_lookups.filter(|_| samples(op));
                    latest.map_or(node.level, |level| level.min(StageId::new(needed_by.index() - 1)))
                }
                // Blocks are split to save registers, so each one's texels are used up before the next.
                _ if splits_blocks
                    && node.level > first
                    && matches!(op.write, Write::Temp(_))
                    && !op.keeps_form =>
                {
                    node.level
                }
                _ => needed_by,
            };
            if !matches!(op.write, Write::Temp(_) | Write::Nothing) {
                node.earliest = node.stage;
            }
            live -= usize::from(node.height > 0);
            node.height += costs::OP_HEIGHT;
            let Node { stage, height, level, .. } = *node;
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
        }
        self.register_bound += peak;
    }
}

/// The node of an op whose basic block starts with stage `first`.
#[inline]
fn new_node(op: &MachineOp, first: StageId) -> Node {
    let may_leave_block = matches!(op.write, Write::Temp(_)) && !op.shares_channels;
    let key = if op.is_output() { OUTPUT } else { 0 };
    let part = match op.unit {
        Unit::None => Part::Start,
        unit if unit == Unit::Texture || op.is_output() => Part::End,
        _ => Part::Alu,
    };
    Node {
        unit: op.unit,
        block: op.block,
        part,
        level: first,
        latency: (op.unit == Unit::Texture).into(),
        stage: StageId::LAST,
        earliest: if may_leave_block { StageId::FIRST } else { first },
        height: 0,
        free_height: 0,
        rank: 0,
        key: key | unit_bit(op.unit),
        waits: op.dependences.end - op.dependences.start,
        lookup_block: 0,
        early_pair: 0,
    }
}
