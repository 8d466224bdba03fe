//! Chooses the strategy: the usual one, unless the program does not fit or the highest effort is asked for.
//!
//! Effort is counted in attempts, never in time, so the result is the same on every host.

use super::attempts::{Attempt, Attempts};
use super::explore::{explore, nudge};
use super::needs::Needs;
use super::pipeline::{Job, Pipeline};
use super::remedies::{Outline, is_beyond_remedy, remedies};
use crate::base::error::Error;
use crate::base::target::Resource;
use crate::compiler::Effort;
use crate::opt::strategy::Strategy;

/// Goes on from the first attempt, which has these `needs`. Leaves the best code found in the pipeline, and returns
/// how it was made. It may still not fit.
pub fn best(pipeline: &mut Pipeline, job: Job<'_>, needs: Needs) -> Result<(Strategy, Needs), Error> {
    let first = job.first_strategy();
    if job.options.effort == Effort::Default && needs.excess(job.options.target) == 0 {
        return Ok((first, needs));
    }
    let outline = pipeline.outline(job, &needs);
    let mut attempts = Attempts::after(pipeline, job, first, needs);
    improve(&mut attempts, &outline);

    // The very search that is made without hoisting, so that hoisting loses no program. Only constants are
    // much fewer there.
    let hoisted = attempts.best;
    let could_gain = |miss: (Resource, _, _)| {
        miss.0 == Resource::Constants || !is_beyond_remedy(miss, &outline, job.options)
    };
    if outline.hoisted_steps > 0
        && !hoisted.fits()
        && hoisted.needs.misses(job.options.target).all(could_gain)
        && let Some(plain) = attempts.run(Strategy::default_for(job.options.target))
    {
        attempts.best = plain;
        let outline = attempts.pipeline.outline(job, &plain.needs);
        improve(&mut attempts, &outline);
        attempts.offer(hoisted);
    }
    let Attempt { strategy, needs, .. } = attempts.finish()?;
    Ok((strategy, needs))
}

fn improve(attempts: &mut Attempts<'_>, outline: &Outline) {
    if !fit(attempts, outline) {
        return;
    }
    nudge(attempts);
    if attempts.job.options.effort == Effort::Max {
        explore(attempts);
    }
}

/// Tries the remedies for each resource that is short, for as long as it is. Says whether to search further.
fn fit(attempts: &mut Attempts<'_>, outline: &Outline) -> bool {
    let (job, target) = (attempts.job, attempts.job.options.target);
    let is_hopeless =
        |best: &Attempt| best.needs.misses(target).any(|miss| is_beyond_remedy(miss, outline, job.options));
    for &resource in Resource::ALL {
        let is_short = |best: &Attempt| best.needs.misses(target).any(|miss| miss.0 == resource);
        for remedy in remedies(resource) {
            if !is_short(&attempts.best) {
                break;
            }
            if is_hopeless(&attempts.best) {
                log::debug!("no retry, since none could close the gap");
                return false;
            }
            let mut strategy = attempts.best.strategy;
            remedy(&mut strategy, outline);
            if strategy != attempts.best.strategy {
                log::debug!("retrying for {resource}");
                attempts.run(strategy);
            }
        }
        // Only the length of the code can still be nudged.
        let is_length = matches!(resource, Resource::AluInstructions | Resource::Instructions);
        if is_short(&attempts.best) && !is_length && job.options.effort == Effort::Default {
            return false;
        }
    }
    !is_hopeless(&attempts.best)
}
