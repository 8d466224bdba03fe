//! Checks against Mesa's records, which `.ci/machine` supplies.

use std::path::PathBuf;
use std::{env, fs};

use pretty_assertions::assert_eq;
use r300c::shader::RegisterWrite;
use r300c::{PairedProgram, Record, Shader};

fn records() -> Vec<Record> {
    let files = env::var_os("MESA_RECORDS").expect("MESA_RECORDS should list files of Mesa's records");
    let read = |path: PathBuf| Record::parse_lines(&fs::read_to_string(path).unwrap()).unwrap();
    env::split_paths(&files).flat_map(read).collect()
}

fn for_each_shader(mut check: impl FnMut(&str, &Shader)) {
    let records = records();
    let shaders: Vec<_> = records.iter().filter_map(|it| Some((it.source(), it.shader().ok()?))).collect();
    assert!(!shaders.is_empty());
    for &(source, shader) in &shaders {
        check(source, shader);
    }
    println!("checked {} shaders", shaders.len());
}

/// Mesa loads immediate constants along with the program.
fn without_constants(shader: &Shader) -> Vec<RegisterWrite> {
    let mut at_constants = false;
    let mut writes = shader.registers().to_vec();
    writes.retain(|write| match write.address {
        0x4250 | 0x4254 => {
            at_constants |= write.address == 0x4250 && write.value >= 0x10000;
            !at_constants
        }
        address => shader.target() == r300c::Target::R500 || address < 0x4c00,
    });
    writes
}

#[test]
#[ignore = "needs Mesa's records"]
fn decoding_then_encoding_gives_the_same_writes() {
    for_each_shader(|source, shader| {
        let program = shader.decode().unwrap_or_else(|error| panic!("{source}: {error}"));
        assert_eq!(Shader::encode(&program).unwrap().registers(), without_constants(shader), "{source}");
    });
}

#[test]
#[ignore = "needs Mesa's records"]
fn disassembling_then_assembling_gives_the_same_shader() {
    for_each_shader(|source, shader| {
        let listing = shader.to_string();
        let program =
            PairedProgram::parse(&listing).unwrap_or_else(|error| panic!("{source}: {error}\n{listing}"));
        assert_eq!(Shader::encode(&program).unwrap().registers(), without_constants(shader), "{source}");
        assert_eq!(program.constants(), shader.constants(), "{source}");
        assert_eq!(program.inputs(), shader.decode().unwrap().inputs(), "{source}");
    });
}
