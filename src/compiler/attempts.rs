//! Compiles one program under one strategy after another, and remembers the best.

use super::needs::Needs;
use super::pipeline::{Job, Pipeline};
use crate::base::error::Error;
use crate::driver::stats::Stats;
use crate::opt::strategy::Strategy;

/// How good an attempt is. Lower is better, in the order in which goals give way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub excess: usize,
    pub cycles: usize,
    pub instructions: usize,
    pub temporaries: usize,
    pub constants: usize,
    /// The instructions in which each unit is busy.
    pub rgb: usize,
    pub alpha: usize,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub strategy: Strategy,
    pub needs: Needs,
    pub cost: Cost,
}

impl Attempt {
    fn of(pipeline: &Pipeline, job: Job<'_>, strategy: Strategy, needs: Needs) -> Self {
        let Stats { cycles, instructions, temporaries, constants, rgb, alpha, .. } =
            Stats::of_paired(&pipeline.code);
        let excess = needs.excess(job.options.target);
        let cost = Cost { excess, cycles, instructions, temporaries, constants, rgb, alpha };
        log::trace!("{cost:?} under {strategy:?}");
        Self { strategy, needs, cost }
    }

    pub fn fits(&self) -> bool {
        self.cost.excess == 0
    }
}

pub struct Attempts<'a> {
    pub pipeline: &'a mut Pipeline,
    pub job: Job<'a>,
    pub best: Attempt,
    /// What one attempt costs, in instructions compiled.
    pub work: usize,
    /// The most instructions that the best attempt may have, if that is limited.
    pub max_instructions: Option<usize>,
    /// The strategy whose code the pipeline holds.
    latest: Option<Strategy>,
}

impl<'a> Attempts<'a> {
    /// Starts from the attempt that the pipeline has just made.
    pub fn after(pipeline: &'a mut Pipeline, job: Job<'a>, strategy: Strategy, needs: Needs) -> Self {
        let (best, work) = (Attempt::of(pipeline, job, strategy, needs), pipeline.work().max(1));
        Self { pipeline, job, best, work, max_instructions: None, latest: Some(strategy) }
    }

    /// Compiles under `strategy`, and keeps the attempt if it is the best so far.
    pub fn run(&mut self, strategy: Strategy) -> Option<Attempt> {
        self.latest = None;
        let needs = self.pipeline.run(self.job, strategy, None).ok()?;
        self.latest = Some(strategy);
        let attempt = Attempt::of(self.pipeline, self.job, strategy, needs);
        self.offer(attempt);
        Some(attempt)
    }

    pub fn offer(&mut self, attempt: Attempt) {
        if attempt.cost <= self.best.cost
            && self.max_instructions.is_none_or(|most| attempt.cost.instructions <= most)
        {
            self.best = attempt;
        }
    }

    /// Leaves the code of the best attempt in the pipeline.
    pub fn finish(self) -> Result<Attempt, Error> {
        if self.latest != Some(self.best.strategy) {
            self.pipeline.run(self.job, self.best.strategy, None)?;
        }
        Ok(self.best)
    }
}
