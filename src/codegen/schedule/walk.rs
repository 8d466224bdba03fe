//! The scheduler's main loop.

use super::candidates;
use super::nodes::Node;
use super::pressure::ONE_REGISTER;
use super::run::{Run, Scheduler};
use crate::base::error::Error;
use crate::base::target::Resource;
use crate::ir::flow::{BlockId, Exit};
use crate::ir::machine::{Address, MachineOpId, MachineProgram, Operation, Unit, Write};
use crate::ir::paired::{InputPlacement, PairedInstruction, PairedProgram};
use crate::opt::strategy::Plan;

impl Scheduler {
    /// Fills `code`, and uses `machine` up. Fails only if that breaks its own invariants.
    #[inline(never)]
    pub fn run(
        &mut self,
        machine: &mut MachineProgram,
        plan: &Plan,
        code: &mut PairedProgram,
    ) -> Result<(), Error> {
        let Self { stages, nodes, ranking, pressure, ready, .. } = self;
        stages.build(machine, plan, nodes);
        ranking.run(nodes, stages.blocks.len());
        let limit = plan.target.limit(Resource::Temporaries).unwrap_or(usize::MAX);
        let follows_pressure = plan.strategy.pressure_slack < ONE_REGISTER;
        if follows_pressure || pressure.may_pass(machine, limit) {
            let budget = ranking.economise(machine, nodes, stages.blocks.len(), pressure, limit);
            pressure.reset(machine, budget);
        }
        ready.reset(nodes.len());
        let outputs = stages.blocks.ids().next_back().map_or(0, |last| ranking.ending(last).len());
        let work_left = nodes.len() - outputs;
        for (rank, &op) in (0..).zip(&ranking.ops) {
            let node = &mut nodes[op];
            node.rank = rank;
            node.key += candidates::merit(op, node, plan);
            if node.waits == 0 && node.needs_alu() {
                ready.toggle(node);
            }
        }
        self.linker.reset();
        self.lines.clear();
        (self.fetches, self.indirections) = (0, 1);
        code.target = plan.target;
        code.instructions.restart(3 * self.nodes.len() / 4);
        code.inputs.clear();

        let mut run = Run {
            machine,
            plan,
            state: self,
            code,
            front: 0,
            follows_pressure,
            work_left,
            lookup_blocks: 0,
            latency_window: None,
            latest_pair: 1,
        };
        for block in run.machine.flow.blocks.ids() {
            run.schedule_block(block)?;
        }
        run.finish();
        Ok(())
    }
}

impl Run<'_> {
    fn schedule_block(&mut self, block: BlockId) -> Result<(), Error> {
        let last_block = self.machine.flow.region_of(block).last;
        while let Some(id) = self.first_unissued().filter(|&id| self.state.nodes[id].block == block) {
            let Node { stage, unit, .. } = self.state.nodes[id];
            match unit {
                Unit::None => self.receive(id),
                Unit::Texture => self.emit_lookups(stage),
                _ => self
                    .emit_pair(stage, last_block)
                    .ok_or_else(|| Error::internal(alloc::format!("{id:?} fits no instruction")))?,
            }
        }
        let (exit, code) = (self.machine.flow.blocks[block].exit, &mut self.code.instructions);
        self.state.linker.emit(exit, code, self.plan.features.forms);
        self.latest_pair += u32::from(exit != Exit::Next);
        if self.plan.is_shown {
            let line = self.state.lines.last().map_or(0, |lines| lines[0]);
            self.state.lines.resize(code.len(), [line, 0, 0, 0]);
        }
        Ok(())
    }

    /// Makes an input or a phi available.
    fn receive(&mut self, id: MachineOpId) {
        let op = &self.machine.ops[id];
        if let (Operation::Input(input), Write::Temp(temp)) = (op.operation, op.write) {
            self.code.inputs.push(InputPlacement {
                input,
                register: Address::from(temp).number(),
                channels: op.channels,
            });
        }
        self.issue::<false>(id);
    }

    fn finish(&mut self) {
        let ends_well = match self.code.instructions.iter().next_back() {
            Some(PairedInstruction::Alu(pair)) => pair.is_output || !self.plan.features.semaphore,
            _ => false,
        };
        if !ends_well {
            self.push_filler(true);
        }
        self.code.constants.clear();
        self.code.constants.extend(self.machine.constants.sources());
        self.code.temporaries =
            self.machine.free_channels.ids().next_back().map_or(1, |last| Address::from(last).number() + 1);
        let linker = &self.state.linker;
        self.code.full_flow_control =
            linker.loop_depth > 0 || linker.branch_depth > PairedProgram::MAX_PARTIAL_DEPTH;
        debug_assert_eq!(self.code.full_flow_control, self.code.needs_full_flow_control());
    }
}
