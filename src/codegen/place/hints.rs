//! Tells each value how it is read, and in which channel its reader would like it.

use super::locations::{Locations, Use};
use crate::ir::graph::{Graph, OpId, Sink};
use crate::ir::program::Channel;

/// Walks backwards, so that the channels that outputs and lookups insist on reach the start of a chain.
#[inline(never)]
pub fn gather(graph: &Graph, readers: &[OpId], locations: &mut Locations) {
    for &id in readers.iter().rev() {
        let op = &graph[id];
        let (is_fetch, positions) = (op.kind.is_fetch(), op.positions_for(op.lanes));
        let Some(first) = positions.first().filter(|_| positions.len() > 1 || is_fetch) else { continue };
        let used_as = if is_fetch { Use::Coordinate } else { Use::Vector };
        let mut wanted = Channel::ALL.map(Some);
        if op.kind.is_lanewise() && op.sink == Sink::Free {
            let own = locations.of(id);
            wanted = Channel::ALL.map(|lane| own[lane].hint.or(Some(lane)));
        }
        for arg in op.args.iter().filter(|arg| is_fetch || !arg.is(arg[first], positions)) {
            for position in positions & !arg.constants() {
                let location = &mut locations[arg[position].value()];
                if used_as > location.used_as {
                    (location.used_as, location.hint) = (used_as, wanted[position]);
                }
            }
        }
    }
}
