//! What must hold of whatever the readers accept.

use r300c::front::{Format, Reader};
use r300c::sim::{Environment, Simulator};
use r300c::{Program, Shader, Stats};

/// A program that is read prints as `.rc` text, which reads back as the same program.
pub fn check_source(format: Format, bytes: &[u8]) {
    let Ok((program, _)) = Reader::new().format(format).read(&String::from_utf8_lossy(bytes)) else { return };
    program.warnings();
    let text = program.to_string();
    let again = Program::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(again.to_string(), text);
}

/// A shader survives storing. If it decodes, it can also be listed, counted and run, or is refused.
pub fn check_shader(shader: &Shader) {
    let stored = shader.to_bytes();
    assert_eq!(Shader::from_bytes(&stored).expect("it was just stored").to_bytes(), stored);
    shader.standalone_packets();
    let Ok(program) = shader.decode() else { return };
    program.to_string();
    Stats::of_paired(&program);
    if let Ok(simulator) = Simulator::microcode(shader) {
        let _ = simulator.run(&Environment::new());
    }
}
