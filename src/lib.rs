//! A fragment program compiler for Radeon R300, R400 and R500 GPUs.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

pub mod amdgpu;
