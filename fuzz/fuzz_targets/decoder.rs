//! The decoder, given a command stream.

#![no_main]

use r300c::{Shader, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    for target in [Target::R300, Target::R400, Target::R500] {
        Shader::from_packets(target, &words).iter().for_each(r300c_fuzz::check_shader);
    }
});
