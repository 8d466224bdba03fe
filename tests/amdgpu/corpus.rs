//! Real shaders and edge cases from the folder that `AMDGPU_CORPUS` names, against the answers in
//! its `expected.jsonl` and against LLVM. `R300C` may name the command to test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pretty_assertions::assert_eq;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::llvm;

/// The new IR and the report.
fn optimize(path: &Path, expected: &Value, flags: &[&str]) -> (String, Value) {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(env::var_os("R300C").unwrap_or(env!("CARGO_BIN_EXE_r300c").into()));
    command.args(["amdgpu", "optimize"]).arg(path).args(flags).arg("--report").arg(report.path());
    command.args(["--offsets", &expected["table_in"].to_string(), "--keep", &expected["keep"].to_string()]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (
        String::from_utf8(output.stdout).unwrap(),
        serde_json::from_slice(&fs::read(report.path()).unwrap()).unwrap(),
    )
}

/// Each parameter export as `[slot, mask, x, y, z, w]`, without the operands if it is compressed.
fn exports(ir: &str) -> Value {
    let export = |line: &str| {
        let (kind, arguments) = line.split_once("call void @llvm.amdgcn.exp.")?.1.split_once('(')?;
        let values: Vec<_> =
            arguments.split(", ").filter_map(|argument| argument.rsplit(' ').next()).collect();
        let slot = values[0].parse::<u8>().ok()?.checked_sub(32)?;
        let operands = values[2..].iter().take(if kind.starts_with("compr") { 0 } else { 4 });
        let numbers = [json!(slot), json!(values[1].parse::<u8>().ok()?)];
        Some(numbers.into_iter().chain(operands.map(|operand| json!(operand))).collect::<Value>())
    };
    ir.lines().filter_map(export).collect()
}

/// Checks one file, and returns its slots before and after.
fn check(folder: &Path, expected: &Value) -> [u64; 2] {
    let name = expected["file"].as_str().unwrap();
    let path = folder.join(name);
    let slots = |report: &Value| report["params_after"].as_u64().unwrap();

    let (plain, report) = optimize(&path, expected, &["--no-cleanup"]);
    assert_eq!(report["params_before"], expected["params_before"], "{name}");
    assert_eq!(report["scratch_dwords"], expected["scratch_dwords"], "{name}");
    assert_eq!(report["reference_scratch_dwords"], expected["reference"]["scratch_dwords"], "{name}");
    assert!(slots(&report) <= slots(expected), "{name}");
    if slots(&report) == slots(expected) || name.starts_with("edge/") {
        assert_eq!(report["offsets"], expected["table_out"], "{name}");
        assert_eq!(exports(&plain), expected["exports_after"], "{name}");
    }
    if report["params_after"] == report["params_before"] {
        assert_eq!(plain, fs::read_to_string(&path).unwrap(), "{name}");
    }

    let (cleaned, mut report) = optimize(&path, expected, &[]);
    assert!(slots(&report) <= slots(expected), "{name}");
    report["allocas"] = json!(cleaned.matches("= alloca ").count());
    report["defined_functions"] = json!(cleaned.matches("\ndefine ").count());
    for (key, value) in expected["cleanup"].as_object().into_iter().flatten() {
        assert_eq!(&report[key], value, "{name}: {key} after the clean-ups");
    }

    let llc = expected["llc"].as_str().unwrap();
    let verifier = llc.split(' ').next().unwrap().replace("llc", "opt") + " -passes=verify -disable-output";
    for ir in [Some(&plain), Some(&cleaned).filter(|&cleaned| cleaned != &plain)].into_iter().flatten() {
        assert_eq!(llvm(&verifier, ir.as_bytes()).and_then(|()| llvm(llc, ir.as_bytes())), Ok(()), "{name}");
    }
    [report["params_before"].as_u64().unwrap(), slots(&report)]
}

#[test]
#[ignore = "needs the corpus, and LLVM 14 and 19"]
fn every_file_gives_its_answers_and_compiles() {
    let folder = PathBuf::from(env::var_os("AMDGPU_CORPUS").expect("AMDGPU_CORPUS must name the corpus"));
    let answers = fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    let slots: Vec<_> =
        answers.par_lines().map(|line| check(&folder, &serde_json::from_str(line).unwrap())).collect();

    let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
    assert_eq!(slots.len(), entries.filter(|entry| entry.path().extension() == Some("ll".as_ref())).count());
    let total = |column: usize| slots.iter().map(|row| row[column]).sum::<u64>();
    println!("{} files: {} slots become {}", slots.len(), total(0), total(1));
}
