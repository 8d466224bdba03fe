//! Local search among strategies, by changes taken from a fixed pseudo-random sequence.

use super::attempts::{Attempt, Attempts};
use crate::base::costs;
use crate::base::target::Resource;
use crate::codegen::schedule::MAX_WINDOW;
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

/// Tries each setting in turn, and then changes a few decisions at a time. A change that costs nothing is kept,
/// which lets the search cross flat ground.
pub fn explore(attempts: &mut Attempts<'_>) {
    let size = attempts.best.cost.instructions.max(1);
    attempts.max_instructions = attempts.best.fits().then_some(size);
    let count = (MAX_INSTRUCTIONS_COMPILED / attempts.work).min(MAX_ATTEMPTS).min(8 * size * size);
    let height = |Attempt { cost, .. }: &Attempt| {
        (cost.excess, cost.cycles + cost.instructions, cost.rgb + cost.alpha)
    };
    let mut current = attempts.best;
    let mut step = |current: &mut Attempt, strategy| {
        if strategy != current.strategy
            && let Some(next) = attempts.run(strategy)
            && height(&next) <= height(current)
        {
            *current = next;
        }
    };
    for (set, values) in SETTINGS {
        for &value in *values {
            let mut strategy = current.strategy;
            set(&mut strategy, value);
            step(&mut current, strategy);
        }
    }
    for attempt in 0..count {
        let mut strategy = current.strategy;
        if attempt % 8 == 0 {
            let (set, values) = SETTINGS[random(attempt, 0) % SETTINGS.len()];
            set(&mut strategy, values[random(attempt, 1) % values.len()]);
        } else {
            // Most bits stand for no decision that matters, so several are flipped at once.
            flip(&mut strategy, size, attempt, 1 + random(attempt, 0) % (3 + size / 16));
        }
        step(&mut current, strategy);
    }
}
