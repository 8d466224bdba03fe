//! Local search among strategies, by changes taken from a fixed pseudo-random sequence.

use super::attempts::{Attempt, Attempts};
use crate::base::costs;
use crate::base::target::Resource;
use crate::codegen::schedule::MAX_WINDOW;
use crate::driver::stats::Stats;
use crate::ir::graph::mix;
use crate::opt::strategy::Strategy;

const MAX_ATTEMPTS: usize = 4000;
/// The budget of the highest effort, in source instructions with loops unrolled.
const MAX_INSTRUCTIONS_COMPILED: usize = 200_000;

/// A setting of the whole program, and the values to try for it.
type Setting = (fn(&mut Strategy, i32), &'static [i32]);

const EITHER: &[i32] = &[0, 1];

/// In the order of the passes that read them. Those that could slow a real card down are left out.
const SETTINGS: &[Setting] = &[
    (|strategy, value| strategy.flatten_up_to = value as u32, &[0, 4, 8]),
    (|strategy, value| strategy.reassociate = value != 0, EITHER),
    (|strategy, value| strategy.dots_per_scaling = value as u32, &[0, 1, 2, 3, 4]),
    (|strategy, value| strategy.widen_dots = value != 0, EITHER),
    (|strategy, value| strategy.vectorise = value != 0, EITHER),
    (|strategy, value| strategy.presubtract_readers[0] = value as u32, &[0, 1, 2, 4, 16]),
    (|strategy, value| strategy.presubtract_readers[1] = value as u32, &[0, 1, 3, 6, 16]),
    (|strategy, value| strategy.tie_for_presubtracts = value != 0, EITHER),
    (|strategy, value| strategy.frugal_constants = value != 0, EITHER),
    (|strategy, value| strategy.late_lookups = value != 0, EITHER),
    (|strategy, value| strategy.window = value as usize, &[4, 8, 16, MAX_WINDOW as i32]),
    (|strategy, value| strategy.order_weight = value, &[0, 1, 2, 4, 8]),
    (|strategy, value| strategy.pressure_weight = value, &[0, 8, 32, 128]),
    (|strategy, value| strategy.pressure_slack = value, &[-6, 0, 3, 12, 64]),
    (|strategy, value| strategy.avoid_nops = value != 0, EITHER),
];

fn random(attempt: usize, draw: usize) -> usize {
    (mix([attempt as u32, draw as u32, 0x5eed]) >> 8) as usize
}

fn flip(strategy: &mut Strategy, instructions: usize, attempt: usize, decisions: usize) {
    strategy.overrides = strategy.overrides.or_sized_for(instructions);
    (1..=decisions).for_each(|draw| strategy.overrides.toggle(random(attempt, draw)));
}

/// Changes a few decisions at a time in a program that is an instruction or two too long, until it fits.
pub fn nudge(attempts: &mut Attempts<'_>) {
    let needs = attempts.best.needs;
    let mut misses = needs.misses(attempts.job.options.target);
    let (Some((Resource::AluInstructions | Resource::Instructions, need, limit)), None) =
        (misses.next(), misses.next())
    else {
        return;
    };
    let budget = if attempts.job.options.hoist { costs::NUDGE_WORK_WITH_HOISTING } else { costs::NUDGE_WORK };
    let count = (budget / attempts.work) >> (2 * (need - limit - 1)).min(16);
    log::debug!("retrying up to {count} times with single decisions changed");
    for attempt in 0..count {
        let mut strategy = attempts.best.strategy;
        flip(&mut strategy, need, attempt, costs::NUDGED_DECISIONS);
        if attempts.run(strategy).is_some_and(|attempt| attempt.fits()) {
            return;
        }
    }
}

/// An attempt with its figures.
#[derive(Clone, Copy)]
struct Point(Attempt, Stats);

impl Point {
    fn at(strategy: Strategy, attempts: &mut Attempts<'_>) -> Option<Self> {
        attempts.run(strategy).map(|attempt| Self(attempt, Stats::of_paired(&attempts.pipeline.code)))
    }

    /// Lower is better, in the order in which goals give way.
    fn cost(&self) -> [usize; 5] {
        let Self(attempt, stats) = self;
        [attempt.excess, stats.cycles, stats.instructions, stats.temporaries, stats.constants]
    }

    /// What the search descends. Idle halves count, since they lead to shorter code.
    fn height(&self) -> [usize; 3] {
        let Self(attempt, stats) = self;
        [attempt.excess, stats.cycles + stats.instructions, stats.rgb + stats.alpha]
    }
}

/// Tries each setting in turn, and then changes a few decisions at a time. A change that costs nothing is kept,
/// which lets the search cross flat ground.
pub fn explore(attempts: &mut Attempts<'_>) {
    let Some(start) = Point::at(attempts.best.strategy, attempts) else { return };
    let size = start.1.instructions.max(1);
    let count = (MAX_INSTRUCTIONS_COMPILED / attempts.work).min(MAX_ATTEMPTS).min(8 * size * size);
    let (mut current, mut best) = (start, start);
    let mut step = |change: &dyn Fn(&mut Strategy)| {
        let mut strategy = current.0.strategy;
        change(&mut strategy);
        if strategy != current.0.strategy
            && let Some(next) = Point::at(strategy, attempts)
        {
            if next.height() <= current.height() {
                current = next;
            }
            if next.cost() <= best.cost() && (next.1.instructions <= size || !start.0.fits()) {
                best = next;
            }
        }
    };
    for (set, values) in SETTINGS {
        values.iter().for_each(|&value| step(&|strategy| set(strategy, value)));
    }
    for attempt in 0..count {
        if attempt % 8 == 0 {
            let (set, values) = SETTINGS[random(attempt, 0) % SETTINGS.len()];
            step(&|strategy| set(strategy, values[random(attempt, 1) % values.len()]));
        } else {
            // Most bits stand for no decision that matters, so several are flipped at once.
            step(&|strategy| flip(strategy, size, attempt, 1 + random(attempt, 0) % (3 + size / 16)));
        }
    }
    attempts.best = best.0;
}
