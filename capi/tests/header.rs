//! Keeps `include/r300c.h` in step with the source.

use std::path::Path;
use std::{env, fs};

use pretty_assertions::assert_eq;
use r300c::program::Opcode;

fn generate() -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate();
    let mut header = Vec::new();
    bindings.unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_header_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/r300c.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, generate()).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), generate(), "run with UPDATE_HEADER=1 to write it again");
}

/// C's opcodes are looked up by number, so a new one must go at the end of both lists.
#[test]
fn the_opcodes_are_in_the_librarys_order() {
    let header = generate();
    let in_c = header.lines().filter_map(|line| line.trim().strip_prefix("R300C_OPCODE_")?.strip_suffix(','));
    let in_rust: Vec<_> = Opcode::ALL.iter().map(|opcode| opcode.name()).collect();
    assert_eq!(in_c.map(|name| name.replace('_', "")).collect::<Vec<_>>(), in_rust);
}
