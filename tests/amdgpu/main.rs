//! Tests of the AMDGPU export optimiser. The ignored ones need LLVM; `.ci/amdgpu` runs them.

mod cleanup;
#[cfg(feature = "cli")]
mod command;
#[cfg(feature = "cli")]
mod corpus;
mod delivery;
mod exports;
mod grouping;
mod machine;
mod memory;
mod reading;
mod support;
