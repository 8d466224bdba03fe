//! What can be done for a program that does not fit, and when nothing can.
//!
//! Each retry costs a whole compilation, so none is made that cannot help.

use super::options::{Effort, Options};
use crate::base::target::Resource;
use crate::codegen::schedule::MAX_WINDOW;
use crate::ir::graph::{Graph, Kind};
use crate::ir::machine::MachineProgram;
use crate::opt::strategy::Strategy;

/// What a program has that a remedy could work on.
pub struct Outline {
    has_flow: bool,
    lookups: usize,
    /// The different scalars in the constant slots.
    constants: usize,
    /// Whether no constant was stored twice, although the strategy allowed that.
    was_frugal: bool,
    pub hoisted_steps: usize,
}

impl Outline {
    pub fn of(graph: &Graph, machine: &MachineProgram, was_frugal: bool) -> Self {
        Self {
            has_flow: !graph.flow.is_straight(),
            lookups: graph.live_ops().filter(|op| matches!(op.kind, Kind::Lookup(..))).count(),
            constants: machine.constants.distinct(),
            was_frugal,
            hoisted_steps: graph.derived.len(),
        }
    }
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
            outline.hoisted_steps == 0
                && outline.constants > 4 * limit + if is_thorough { limit / 8 } else { 0 }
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
            // Once each scalar is stored only once, hoisting may leave fewer of them.
            |strategy, outline| strategy.hoisted_steps = strategy.hoisted_steps.max(outline.hoisted_steps),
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

fn hoist_eighths<const EIGHTHS: usize>(strategy: &mut Strategy, outline: &Outline) {
    if outline.hoisted_steps > 0 {
        (strategy.hoisted_steps, strategy.frugal_constants) = (outline.hoisted_steps * EIGHTHS / 8, true);
    }
}
