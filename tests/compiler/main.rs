//! The optimiser and the back end, pass by pass. Every program is also run, and compared with its source.

mod combine;
#[cfg(feature = "cli")]
mod command;
mod explain;
mod fitting;
mod hazards;
mod layout;
mod proven_only;
mod prune;
mod regalloc;
mod regressions;
mod schedule;
mod simplify;
mod support;
