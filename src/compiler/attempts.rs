//! Compiles one program under one strategy after another, and remembers the best.

use super::needs::Needs;
use super::pipeline::{Job, Pipeline};
use crate::base::error::Error;
use crate::base::target::Resource;
use crate::opt::strategy::Strategy;

#[derive(Clone, Copy)]
pub struct Attempt {
    pub strategy: Strategy,
    pub needs: Needs,
    /// See [`Needs::excess`].
    pub excess: usize,
}

impl Attempt {
    pub fn fits(&self) -> bool {
        self.excess == 0
    }

    /// Lower is nearer to fitting.
    fn cost(&self) -> (usize, [usize; 3]) {
        let spent = [Resource::Instructions, Resource::Temporaries, Resource::Constants];
        (self.excess, spent.map(|resource| self.needs.get(resource)))
    }
}

pub struct Attempts<'a> {
    pub pipeline: &'a mut Pipeline,
    pub job: Job<'a>,
    pub best: Attempt,
    /// What one attempt costs, in instructions compiled.
    pub work: usize,
    /// The strategy whose code the pipeline holds.
    latest: Option<Strategy>,
}

impl<'a> Attempts<'a> {
    /// Starts from the attempt that the pipeline has just made.
    pub fn after(pipeline: &'a mut Pipeline, job: Job<'a>, strategy: Strategy, needs: Needs) -> Self {
        let best = Attempt { strategy, needs, excess: needs.excess(job.options.target) };
        Self { work: pipeline.work().max(1), pipeline, job, best, latest: Some(strategy) }
    }

    /// Compiles under `strategy`, and keeps the attempt if it is the best so far.
    pub fn run(&mut self, strategy: Strategy) -> Option<Attempt> {
        self.latest = None;
        let needs = self.pipeline.run(self.job, strategy, None).ok()?;
        log::trace!("{needs:?} under {strategy:?}");
        self.latest = Some(strategy);
        let attempt = Attempt { strategy, needs, excess: needs.excess(self.job.options.target) };
        self.offer(attempt);
        Some(attempt)
    }

    pub fn offer(&mut self, attempt: Attempt) {
        if attempt.cost() <= self.best.cost() {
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
