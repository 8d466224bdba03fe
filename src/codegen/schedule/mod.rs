//! Scheduling: orders the machine ops, and pairs them into instructions with virtual registers.
//!
//! It is a list scheduler that works stage by stage, where a stage is the ALU work that one block of lookups
//! needs, and then those lookups. An op that a later stage needs, or an arm, may fill a half that would be
//! idle. Unplaced scalars and pending constants are settled here, where it is known which unit and which source
//! addresses are free. Outputs come last.
//!
//! `docs/scheduling.md` follows one program through it.

mod bundle;
mod candidates;
mod emit;
mod flow;
mod lookups;
mod merging;
mod nodes;
mod pairing;
mod pressure;
mod ranking;
mod run;
mod stages;
mod walk;
mod window;

pub use self::candidates::MAX_WINDOW;
pub use self::run::{Lines, Scheduler};
