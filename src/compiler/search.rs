//! Tries other strategies: when a program does not fit, and at the highest effort.
//!
//! Effort is counted in attempts, never in time, so the result is the same on every host.

use super::needs::Needs;
use super::pipeline::{Job, Pipeline};
use crate::graph::mix;
use crate::schedule::MAX_WINDOW;
use crate::strategy::Strategy;
use crate::{Effort, Error, Resource, Stats};

/// How good an attempt is. Lower is better, in the order in which goals give way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    excess: usize,
    cycles: usize,
    instructions: usize,
    temporaries: usize,
    constants: usize,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub strategy: Strategy,
    pub needs: Needs,
    cost: Cost,
}

struct Search<'a> {
    pipeline: &'a mut Pipeline,
    job: Job<'a>,
    best: Attempt,
    /// The strategy whose code the pipeline holds.
    latest: Option<Strategy>,
    /// No attempt may have more instructions than this.
    most_instructions: usize,
}

/// Leaves the best code found in the pipeline, and returns how it was made. It may still not fit.
pub fn best(pipeline: &mut Pipeline, job: Job<'_>) -> Result<(Strategy, Needs), Error> {
    let strategy = Strategy::default_for(job.options.target);
    let needs = pipeline.run(job, strategy, None)?;
    let target = job.options.target;
    if job.options.effort == Effort::Default && needs.excess(target) == 0 {
        return Ok((strategy, needs));
    }
    let best = Attempt { strategy, needs, cost: cost(pipeline, needs, job) };
    let mut search = Search { pipeline, job, best, latest: Some(strategy), most_instructions: usize::MAX };
    search.fit();
    if job.options.effort == Effort::Max {
        search.explore();
    }
    let Attempt { strategy, needs, .. } = search.best;
    if search.latest != Some(strategy) {
        search.pipeline.run(job, strategy, None)?;
    }
    Ok((strategy, needs))
}

fn cost(pipeline: &Pipeline, needs: Needs, job: Job<'_>) -> Cost {
    let Stats { cycles, instructions, temporaries, constants, .. } = Stats::of_paired(&pipeline.code);
    Cost { excess: needs.excess(job.options.target), cycles, instructions, temporaries, constants }
}

impl Search<'_> {
    /// Keeps `strategy` if it is no worse than the best so far. Taking ties lets the search drift.
    fn attempt(&mut self, strategy: Strategy) {
        if strategy == self.best.strategy {
            return;
        }
        self.latest = None;
        let Ok(needs) = self.pipeline.run(self.job, strategy, None) else { return };
        self.latest = Some(strategy);
        let cost = cost(self.pipeline, needs, self.job);
        log::debug!("{cost:?} under {strategy:?}");
        if cost <= self.best.cost && cost.instructions <= self.most_instructions {
            self.best = Attempt { strategy, needs, cost };
        }
    }

    /// Tries the remedies for each resource that is short, unless no strategy could close the gap.
    fn fit(&mut self) {
        let target = self.job.options.target;
        for &resource in Resource::ALL {
            for remedy in remedies(resource) {
                let is_hopeless = |(resource, need, limit)| match resource {
                    Resource::TextureInstructions => true,
                    Resource::AluInstructions => 4 * need > 5 * limit,
                    Resource::Instructions | Resource::Constants => need > 2 * limit,
                    Resource::Indirections => need > limit + 1,
                    _ => false,
                };
                let needs = self.best.needs;
                if needs.misses(target).any(is_hopeless) {
                    return;
                }
                if needs.misses(target).any(|miss| miss.0 == resource) {
                    let mut strategy = self.best.strategy;
                    remedy(&mut strategy);
                    self.attempt(strategy);
                }
            }
        }
    }

    /// Changes a few settings of the best strategy at a time, by a fixed pseudo-random sequence.
    fn explore(&mut self) {
        const MOST_ATTEMPTS: usize = 1500;
        const MOST_INSTRUCTIONS_COMPILED: usize = 300_000;
        if self.best.cost.excess == 0 {
            self.most_instructions = self.best.cost.instructions;
        }
        let size = self.job.program.instructions.len().max(self.best.cost.instructions).max(1);
        let attempts = (MOST_INSTRUCTIONS_COMPILED / size).min(MOST_ATTEMPTS).min(40 * size);
        for attempt in 0..attempts as u32 {
            let mut strategy = self.best.strategy;
            for change in 0..1 + attempt % 3 {
                mutate(&mut strategy, mix([attempt, change, 0x5eed]) >> 8);
            }
            self.attempt(strategy);
        }
    }
}

fn remedies(resource: Resource) -> &'static [fn(&mut Strategy)] {
    match resource {
        Resource::BranchDepth => &[|it| it.flatten_all = true],
        Resource::LoopDepth => &[|it| it.unroll = true],
        Resource::Indirections => &[|it| it.vectorise = false],
        Resource::Constants => {
            &[|it| it.frugal_constants = true, |it| (it.frugal_constants, it.vectorise) = (true, false)]
        }
        Resource::Temporaries => &[
            |it| (it.pressure_weight, it.pressure_slack, it.reassociate) = (1024, -8, false),
            |it| (it.window, it.presubtract_reads) = (2, [1; 2]),
            |it| it.block_size = 24,
            |it| it.block_size = 16,
            |it| it.block_size = 12,
            |it| it.block_size = 8,
            |it| (it.window, it.vectorise) = (1, false),
        ],
        Resource::AluInstructions | Resource::Instructions => &[
            |it| (it.window, it.pressure_slack, it.late_lookups) = (MAX_WINDOW, 64, false),
            |it| (it.all_lane_orders, it.presubtract_reads) = (true, [16; 2]),
            |it| it.dots_per_scaling = 3,
            |it| it.dots_per_scaling = 1,
            |it| it.widen_dots = true,
            |it| it.reassociate = false,
            |it| it.order_weight = 8,
            |it| it.jitter = 1,
            |it| it.jitter = 2,
            |it| it.flatten_all = true,
        ],
        _ => &[],
    }
}

/// Changes the setting that `random` picks. Those that could slow a real card down are left alone.
fn mutate(strategy: &mut Strategy, random: u32) {
    let (setting, random) = (random % 20, random / 20);
    let pick = |choices: &[i32]| choices[random as usize % choices.len()];
    match setting {
        0 => strategy.reassociate ^= true,
        1 => strategy.dots_per_scaling = pick(&[0, 1, 2, 3, 4]) as u32,
        2 => strategy.widen_dots ^= true,
        3 => strategy.vectorise ^= true,
        4 => strategy.presubtract_reads[0] = pick(&[0, 1, 2, 4, 16]) as u32,
        5 => strategy.presubtract_reads[1] = pick(&[0, 1, 3, 6, 16]) as u32,
        6 => strategy.all_lane_orders ^= true,
        7 => strategy.late_lookups ^= true,
        8 => strategy.window = pick(&[4, 8, 16, MAX_WINDOW as i32]) as usize,
        9 => strategy.height_weight = pick(&[2, 4, 8, 16, 32]),
        10 => strategy.order_weight = pick(&[0, 1, 2, 4, 8]),
        11 => strategy.pressure_weight = pick(&[0, 8, 32, 128]),
        12 => strategy.pressure_slack = pick(&[-6, -3, 0, 3, 6, 12]),
        13 => strategy.flatten_up_to = pick(&[0, 2, 4, 8]) as u32,
        14 => strategy.frugal_constants ^= true,
        _ => strategy.jitter = random,
    }
}
