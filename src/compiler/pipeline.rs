//! One attempt at a program: the passes in order, under one strategy.

use super::needs::Needs;
use super::options::Options;
use super::pass::{Observer, Pass, Snapshot, show};
use super::remedies::Outline;
use crate::base::error::Error;
use crate::base::limits;
use crate::base::target::{Resource, Target};
use crate::codegen::derive::Deriver;
use crate::codegen::hazards::Hazards;
use crate::codegen::place::Placement;
use crate::codegen::regalloc::{Allocator, Checker};
use crate::codegen::schedule::Scheduler;
use crate::ir::graph::Graph;
use crate::ir::machine::MachineProgram;
use crate::ir::paired::PairedProgram;
use crate::ir::program::{Id, Program};
use crate::opt::build::GraphBuilder;
use crate::opt::combine::Combiner;
use crate::opt::invariance::Invariance;
use crate::opt::prune::Pruner;
use crate::opt::strategy::{Plan, Strategy};

/// A graph with more ops than this cannot fit any chip, so it is refused without being scheduled.
const MAX_OPS: usize = 6000;

/// A lowered program with no dead code, and what is asked of it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
}

/// The passes, each with its buffers, and the forms that they hand on.
pub struct Pipeline {
    builder: GraphBuilder,
    invariance: Invariance,
    pruner: Pruner,
    combiner: Combiner,
    graph: Graph,
    placement: Placement,
    machine: MachineProgram,
    pub scheduler: Scheduler,
    deriver: Deriver,
    allocator: Allocator,
    checker: Checker,
    hazards: Hazards,
    /// The result of the latest attempt.
    pub code: PairedProgram,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            builder: GraphBuilder::default(),
            invariance: Invariance::default(),
            pruner: Pruner::default(),
            combiner: Combiner::default(),
            graph: Graph::default(),
            placement: Placement::default(),
            machine: MachineProgram::default(),
            scheduler: Scheduler::default(),
            deriver: Deriver::default(),
            allocator: Allocator::default(),
            checker: Checker::default(),
            hazards: Hazards::default(),
            code: PairedProgram::new(Target::R300),
        }
    }
}

impl Pipeline {
    /// Leaves the program in `self.code`, whether or not it fits.
    pub fn run(
        &mut self,
        job: Job<'_>,
        strategy: Strategy,
        mut observer: Observer<'_>,
    ) -> Result<Needs, Error> {
        let (plan, observer) =
            (&mut Plan { is_shown: observer.is_some(), ..job.plan(strategy) }, &mut observer);
        self.simplify(job.program, plan)?;
        self.show_graph(Pass::Simplify, job.program, observer);
        self.combine(plan);
        self.show_graph(Pass::Combine, job.program, observer);
        self.pair(job.program, plan, observer)?;
        show(Pass::Pair, Snapshot::Paired(&self.code), observer);
        self.allocate(job.options)?;
        show(Pass::Regalloc, Snapshot::Paired(&self.code), observer);
        self.hazards.run(&mut self.code);
        show(Pass::Hazards, Snapshot::Paired(&self.code), observer);
        Ok(self.needs())
    }

    pub fn simplify(&mut self, program: &Program, plan: &Plan) -> Result<(), Error> {
        self.builder.run(program, plan, &mut self.graph)?;
        self.invariance.run(&mut self.graph);
        self.pruner.run(&mut self.graph);
        Ok(())
    }

    pub fn combine(&mut self, plan: &Plan) {
        self.combiner.run(&mut self.graph, plan);
    }

    pub fn pair(
        &mut self,
        program: &Program,
        plan: &mut Plan,
        observer: &mut Observer<'_>,
    ) -> Result<(), Error> {
        let is_vast = self.graph.order.len() > MAX_OPS && self.graph.live_ops().count() > MAX_OPS;
        if is_vast {
            Needs::at_least(&self.graph).check(plan.target)?;
        }
        plan.strategy.frugal_constants |= self.is_crowded(plan.target);
        if self.placement.run(&mut self.graph, plan, &mut self.machine).is_err() {
            Needs::at_least(&self.graph).check(plan.target)?;
            return Err(Error::internal(
                "a program that might fit has more registers than placement can number",
            ));
        }
        if cfg!(debug_assertions) {
            self.machine.verify(plan.features)?;
        }
        show(Pass::Place, Snapshot::Machine(&self.machine), observer);
        self.scheduler.run(&mut self.machine, plan, &mut self.code)?;
        self.deriver.run(&self.graph, &mut self.code);
        // This is the order in which Mesa numbers inputs.
        self.code.inputs.sort_unstable_by_key(|placed| (program.input(placed.input), placed.input));
        Ok(())
    }

    fn allocate(&mut self, options: &Options) -> Result<(), Error> {
        // The check takes more than linear time, and no longer program is ever run.
        let is_checked = cfg!(debug_assertions) && self.code.instructions.len() <= 1024;
        if is_checked {
            self.checker.record(&self.code);
        }
        self.allocator.run(&mut self.code, options.fixed_inputs());
        if is_checked { self.checker.check(&self.code) } else { Ok(()) }
    }

    /// The `BGNLOOP`s of the latest attempt's loops that would outrun the chip's count.
    pub fn long_loops(&self) -> &[Id] {
        &self.builder.long_loops
    }

    pub fn needs(&self) -> Needs {
        Needs::of(&self.code, &self.scheduler)
    }

    /// How much the latest attempt had to do, in source instructions with loops unrolled.
    pub fn work(&self) -> usize {
        self.builder.steps.max(self.code.instructions.len())
    }

    /// Whether the program reads so many more vectors of uniforms than the chip has slots that they must be packed.
    fn is_crowded(&self, target: Target) -> bool {
        let is_past = |limit: usize| self.builder.uniforms > limit + limit / 8;
        self.graph.derived.is_empty() && target.limit(Resource::Constants).is_some_and(is_past)
    }

    pub fn outline(&self, job: Job<'_>, needs: &Needs) -> Outline {
        Outline::of(&self.graph, &self.code, needs, self.is_crowded(job.options.target))
    }

    pub fn raise(&self, source: &Program) -> Program {
        self.graph.raise(source)
    }

    #[inline]
    fn show_graph(&self, pass: Pass, source: &Program, observer: &mut Observer<'_>) {
        if cfg!(debug_assertions) {
            self.graph.verify();
        }
        if observer.is_some() {
            show(pass, Snapshot::Plain(&self.raise(source)), observer);
        }
    }
}

impl Job<'_> {
    pub fn first_strategy(&self) -> Strategy {
        // A step's modifiers can take six more steps, and the last op to be hoisted is hoisted whole.
        let hoisted_steps = if self.options.hoist { limits::DERIVED_STEPS / 8 } else { 0 };
        Strategy { hoisted_steps, ..Strategy::default_for(self.options.target) }
    }

    pub fn plan(&self, strategy: Strategy) -> Plan {
        let Options { target, proven_only, precise, zero_derivatives, .. } = *self.options;
        let features = target.features_with(!proven_only);
        Plan { target, features, precise, zero_derivatives, is_shown: false, strategy }
    }
}
