//! Tests on real programs, which are not part of the project. `.ci/frontends` runs them.

use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;
use r300c::Program;

use crate::support::parse;

fn shared(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("R300C_SHARED").unwrap_or("../shared".into())).join(path)
}

/// The path and text of each file under `folder` that has this extension.
fn files(folder: &str, extension: &str) -> Vec<(String, String)> {
    let found: Vec<_> = walkdir::WalkDir::new(shared(folder))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .map(|path| (path.display().to_string(), String::from_utf8_lossy(&fs::read(path).unwrap()).into()))
        .collect();
    assert!(!found.is_empty(), "no .{extension} files under {folder}");
    found
}

fn assert_all_round_trip(folder: &str, extension: &str) {
    for (path, text) in files(folder, extension) {
        if !path.ends_with("break-outside-a-loop.rc") {
            let program = Program::parse(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
            assert_eq!(parse(&program.to_string()), program, "{path}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_listing_round_trips() {
    for folder in ["corpus", "conformance", "cases"] {
        assert_all_round_trip(folder, "rc");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_valid_arb_program_and_tgsi_shader_parses() {
    assert_all_round_trip("frontends/arbfp/accept", "fp");
    assert_all_round_trip("frontends/arbfp/games", "fp");
    assert_all_round_trip("frontends/tgsi", "tgsi");
}

#[test]
#[ignore = "needs the corpus"]
fn every_invalid_arb_program_is_refused_with_a_place() {
    for (path, text) in files("frontends/arbfp/reject", "fp") {
        assert!(Program::parse(&text).expect_err(&path).span().line().is_some(), "{path}");
    }
}
