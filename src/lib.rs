//! A fragment program compiler for Radeon R300, R400 and R500 GPUs.
//!
//! A shader can be tested with no card. This compiles one, and checks a pixel in the [`sim`]ulator:
//!
//! ```
//! use r300c::sim::{Environment, Simulator};
//! let shader = r300c::compile("MUL output[0], input[0], const[0];", r300c::Target::R300)?;
//! let environment = Environment::new().input(0, [1.0, 0.5, 0.0, 1.0]).constant(0, [0.5; 4]);
//! let pixel = Simulator::microcode(&shader)?.run(&environment)?;
//! assert_eq!(pixel.color(0), Some([0.5, 0.25, 0.0, 0.5]));
//! # Ok::<(), r300c::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Read or build a program | [`Program::parse`], [`program::Builder`] |
//! | Compile it for a chip and a driver's state | [`Compiler`], [`Options`], [`StateKey`] |
//! | Load the result, or keep it on disk | [`Shader`] |
//! | Look at the code | [`Stats`], [`Shader::decode`], [`Compiler::explain`] |
//! | Run or check it | [`sim::Simulator`], [`verify::Verifier`] |
//! | Optimise an AMDGPU vertex shader's exports | [`amdgpu::optimize`] |
//!
//! The library is `no_std`, and needs `alloc`. The feature `serde` adds `Record`, and JSON for [`StateKey`] and
//! [`Stats`]. The default feature, `cli`, builds the command and implies `serde`.
//!
//! A later version may give other microcode for a program, word its messages differently and raise its
//! [`limits`].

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
#[cfg(feature = "serde")]
mod json;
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
mod text;
pub mod verify;

pub use compiler::{Compiler, Effort, Explanation, Options, Pass, Snapshot, compile};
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

/// Runs the example in the driver's guide.
#[cfg(doctest)]
#[doc = include_str!("../docs/driver.md")]
struct DriverGuide;
