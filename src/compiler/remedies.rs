//! What can be done for a program that does not fit, and when nothing can.
//!
//! Each retry costs a whole compilation, so none is made that cannot help.

use arrayvec::ArrayVec;

use super::needs::Needs;
use super::options::{Effort, Options};
use crate::base::target::Resource;
use crate::codegen::schedule::MAX_WINDOW;
use crate::ir::graph::Graph;
use crate::ir::paired::{ConstantSource, PairedProgram};
use crate::ir::program::Omod;
use crate::opt::strategy::Strategy;

/// What a program has that a remedy could work on.
pub struct Outline {
    has_flow: bool,
    lookups: usize,
    /// The channels of all the chip's constant slots.
    channels: usize,
    /// If those are too few, the different scalars in them, and how many there would be without hoisting.
    scalars: usize,
    unhoisted_scalars: usize,
    /// Whether no constant was stored twice, although the strategy allowed that.
    was_frugal: bool,
    pub hoisted_steps: usize,
}

impl Outline {
    pub fn of(graph: &Graph, code: &PairedProgram, needs: &Needs, was_frugal: bool) -> Self {
        let slots = code.target.limit(Resource::Constants).unwrap_or(0);
        let stored = if code.constants.len() > slots { code.constants.as_flattened() } else { &[] };
        let scalars = count_scalars(stored.iter());
        let unhoisted_scalars = if stored.is_empty() || code.derived.is_empty() {
            scalars
        } else {
            let all = stored.iter().chain(code.derived.iter().flat_map(|step| &step.args));
            count_scalars(all.filter(|source| !matches!(source, ConstantSource::Derived(_))))
        };
        Self {
            has_flow: !graph.flow.is_straight(),
            lookups: needs.get(Resource::TextureInstructions),
            channels: 4 * slots,
            scalars,
            unhoisted_scalars,
            was_frugal,
            hoisted_steps: graph.derived.len(),
        }
    }
}

/// How many different scalars there are, up to sign, or 256 if there are more. Those that a swizzle or an omod can
/// give are left out.
fn count_scalars<'a>(sources: impl Iterator<Item = &'a ConstantSource>) -> usize {
    let magnitudes = sources.filter_map(|&source| match source {
        ConstantSource::Unused => None,
        ConstantSource::Value(bits) => {
            let magnitude = f32::from_bits(bits).abs();
            let is_stored = magnitude != 0.0 && Omod::from_factor(magnitude).is_none();
            is_stored.then_some(ConstantSource::Value(magnitude.to_bits()))
        }
        other => Some(other),
    });
    let mut seen = ArrayVec::<ConstantSource, 256>::new();
    for magnitude in magnitudes {
        if !seen.contains(&magnitude) && seen.try_push(magnitude).is_err() {
            break;
        }
    }
    seen.len()
}

/// Whether a need is so far past its limit that no strategy could close the gap.
pub fn is_beyond_remedy(
    (resource, need, limit): (Resource, usize, usize),
    outline: &Outline,
    options: &Options,
) -> bool {
    let is_thorough = options.effort == Effort::Max;
    match resource {
        Resource::TextureInstructions | Resource::BranchDepth => true,
        Resource::AluInstructions | Resource::Instructions => {
            need - limit > if is_thorough || outline.has_flow { limit / 4 } else { limit / 20 }
        }
        Resource::Constants => {
            // A retry can turn a number or two into something else.
            let slack = if is_thorough { limit / 8 } else { usize::from(options.hoist) };
            outline.scalars > outline.channels + slack && outline.unhoisted_scalars > outline.channels
        }
        Resource::Indirections => need > limit + 1,
        // Only smaller blocks of lookups save many.
        Resource::Temporaries => need - limit > outline.lookups + if is_thorough { limit } else { limit / 4 },
        _ => false,
    }
}

/// Changes that spend less of `resource`, in the order in which to try them.
pub fn remedies(resource: Resource) -> &'static [fn(&mut Strategy, &Outline)] {
    match resource {
        Resource::LoopDepth => &[|strategy, _| strategy.unroll = true],
        Resource::Indirections => &[|strategy, _| strategy.vectorise = false],
        Resource::Constants => &[
            |strategy, outline| strategy.frugal_constants |= !outline.was_frugal,
            hoist_eighths::<6>,
            hoist_eighths::<4>,
            hoist_eighths::<2>,
            hoist_eighths::<1>,
            |strategy, _| {
                (strategy.frugal_constants, strategy.split_constant_pairs) = (true, true);
                strategy.vectorise = false;
            },
        ],
        Resource::Temporaries => &[
            |strategy, _| {
                (strategy.pressure_weight, strategy.pressure_slack, strategy.reassociate) = (1024, -8, false)
            },
            |strategy, _| (strategy.window, strategy.presubtract_readers) = (2, [1; 2]),
            split_blocks::<24>,
            split_blocks::<16>,
            split_blocks::<12>,
            split_blocks::<8>,
            |strategy, _| (strategy.window, strategy.vectorise) = (1, false),
        ],
        Resource::AluInstructions | Resource::Instructions => &[
            |strategy, _| {
                (strategy.window, strategy.pressure_slack, strategy.late_lookups) = (MAX_WINDOW, 64, false);
                (strategy.presubtract_readers, strategy.avoid_nops) = ([16; 2], false);
                strategy.widen_dots = true;
            },
            |strategy, _| strategy.reassociate = false,
            |strategy, outline| strategy.flatten_all = outline.has_flow,
        ],
        _ => &[],
    }
}

fn split_blocks<const SIZE: usize>(strategy: &mut Strategy, outline: &Outline) {
    if outline.lookups > SIZE {
        strategy.block_size = Some(SIZE);
    }
}

/// Hoists that share of the steps, if the slots have room for as great a share of the scalars that hoisting adds.
fn hoist_eighths<const EIGHTHS: usize>(strategy: &mut Strategy, outline: &Outline) {
    let added = outline.scalars.saturating_sub(outline.unhoisted_scalars);
    if added > 0 && outline.unhoisted_scalars + (added * EIGHTHS).div_ceil(8) <= outline.channels {
        (strategy.hoisted_steps, strategy.frugal_constants) = (outline.hoisted_steps * EIGHTHS / 8, true);
    }
}
