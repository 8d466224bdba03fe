//! The assembler of paired listings. What it encodes must decode.

#![no_main]

use r300c::Record;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for record in Record::assemble(&String::from_utf8_lossy(bytes), "").unwrap_or_default() {
        let shader = record.shader().expect("it was assembled");
        shader.decode().expect("it was just encoded");
        r300c_fuzz::check_shader(shader);
    }
});
