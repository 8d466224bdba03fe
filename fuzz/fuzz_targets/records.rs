//! The readers of JSON Lines records and of drivers' dumps.

#![no_main]

use r300c::{Record, Shader, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for record in Record::parse_lines(&text).unwrap_or_default() {
        record.to_string().parse::<Record>().expect("it was just written");
        let _ = record.listing();
        record.shader().into_iter().for_each(r300c_fuzz::check_shader);
    }
    for target in [Target::R400, Target::R500] {
        Shader::from_dump(target, &text).iter().for_each(r300c_fuzz::check_shader);
    }
});
