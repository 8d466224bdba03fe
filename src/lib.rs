//! A fragment program compiler for Radeon R300, R400 and R500 GPUs.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

pub mod amdgpu;
mod combine;
mod compiler;
pub mod deadcode;
mod error;
pub mod front;
mod graph;
mod hazards;
mod layout;
pub mod limits;
mod list;
mod lower;
mod microcode;
pub mod paired;
pub mod program;
#[cfg(feature = "serde")]
mod record;
mod regalloc;
mod schedule;
pub mod shader;
pub mod sim;
mod simplify;
pub mod state;
mod stats;
mod strategy;
mod target;
pub mod verify;

pub use compiler::{Compiler, Effort, Options, Pass, Snapshot, compile};
pub use error::{Error, ErrorKind, Span};
pub use paired::PairedProgram;
pub use program::Program;
#[cfg(feature = "serde")]
pub use record::Record;
pub use regalloc::{Interval, LiveIntervals};
pub use shader::Shader;
pub use state::StateKey;
pub use stats::{Stats, Usage};
pub use target::{Resource, Target, UnknownTarget};
