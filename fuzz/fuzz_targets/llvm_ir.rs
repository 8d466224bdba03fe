//! The AMDGPU export optimiser. It must accept its own output.

#![no_main]

use r300c::amdgpu::{Options, optimize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(optimized) = optimize(bytes, &Options::default()) {
        optimize(&optimized.ir, &Options::default()).expect("it was just written");
    }
});
