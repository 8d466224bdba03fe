//! Placement: gives values registers and channels, so that the hardware can read every argument of every op.
//!
//! It takes the graph and makes a [`MachineProgram`], in these steps:
//!
//! 1. `phis` lets values be computed straight into the channel of the phi that they feed.
//! 2. `placer` walks forwards and cuts each op into tasks, one for each unit that it needs. A value is tied
//!    to a channel only when a reader needs that, and copied only where a tie cannot hold. Where there is a
//!    choice, `hints` says which channels the readers want.
//! 3. `presubtract` folds the sums that all their readers can compute for free.
//! 4. `select` resolves each task that is left into a machine op.
//!
//! `docs/placement.md` follows one program through them.

mod arguments;
mod copies;
mod delivery;
mod dots;
mod frugal;
mod gathers;
mod hints;
mod lanes;
mod locations;
mod operands;
mod order;
mod phis;
mod placer;
mod presubtract;
mod readable;
mod routes;
mod select;
mod walk;

use self::locations::Locations;
use self::phis::Coalescer;
use self::placer::Placer;
use self::presubtract::Folds;
use self::select::Selector;
use crate::ir::graph::Graph;
use crate::ir::machine::{Address, MachineProgram};
use crate::opt::strategy::Plan;

/// The pass's buffers.
#[derive(Default)]
pub struct Placement {
    locations: Locations,
    coalescer: Coalescer,
    folds: Folds,
    selector: Selector,
}

/// The program has more registers or constants than addresses can tell apart, and so far more than any chip.
pub struct TooLarge;

impl Placement {
    /// Fills `machine`. The graph gains the copies, and is fit for no other pass afterwards.
    pub fn run(
        &mut self,
        graph: &mut Graph,
        plan: &Plan,
        machine: &mut MachineProgram,
    ) -> Result<(), TooLarge> {
        let Self { locations, coalescer, folds, selector } = self;
        locations.reset(graph.op_count());
        if !graph.flow.is_straight() {
            coalescer.run(graph, locations);
        }
        Placer::new(graph, locations, plan).place_all();
        folds.run(graph, locations, plan);
        // A task makes at most one temporary, and one slot for each of its four arguments.
        if locations.register_count() + 4 * locations.tasks.len() >= Address::INDICES {
            return Err(TooLarge);
        }
        selector.run(graph, locations, folds, plan, machine);
        Ok(())
    }
}
