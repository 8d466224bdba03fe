//! The explanation that follows a refusal for size.

use assert_cmd::cargo::cargo_bin_cmd;
use pretty_assertions::assert_eq;

use crate::fitting::{alu_instructions, dependent_lookups};

/// The exit status, the output and the errors, with `input` as the program `-`.
fn run(arguments: &str, input: String) -> (i32, String, String) {
    let output = cargo_bin_cmd!("r300c").args(arguments.split(' ')).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_refusal_for_size_is_explained_on_standard_error() {
    for command in ["stats", "stats --json", "compile", "compile --emit jsonl"] {
        let (status, out, errors) = run(&format!("{command} -t r300 -"), dependent_lookups(5));
        assert_eq!(status, 1);
        assert!(errors.starts_with("error: too many texture indirections: needs 5"), "{errors}");
        assert!(errors.contains("--explain") && errors.contains("chain of 5"), "{errors}");
        assert!(!out.contains("chain of 5"), "{out}");
    }
}

#[test]
fn a_batch_only_says_how_to_get_the_explanation() {
    for command in ["stats", "compile"] {
        let (_, _, errors) = run(&format!("{command} -t r300 data/yuv.rc -"), dependent_lookups(5));
        assert!(errors.contains("by itself") && !errors.contains("critical path"), "{errors}");
    }
}

#[test]
fn another_refusal_is_not_explained() {
    let (status, _, errors) = run("compile -t r300 -", "DDX output[0], input[0]".into());
    assert_eq!((status, errors.contains("note:") || errors.contains("critical path")), (1, false));
}

#[test]
fn the_explanation_of_a_very_long_program_fits_a_screen() {
    for program in [alu_instructions(1000), dependent_lookups(1000)] {
        let (_, _, errors) = run("compile -t r300 -", program);
        assert!(errors.contains("units: ") && errors.lines().count() < 50 && errors.len() < 4000, "{errors}");
    }
}

#[test]
fn a_refusal_names_an_option_that_makes_it_fit() {
    let steps = "MAD temp[0], temp[0], temp[0], const[1]\n".repeat(70);
    let text = format!("MOV temp[0], const[0]\n{steps}MUL output[0], temp[0], input[0]");
    let (status, _, errors) = run("compile -t r300 -", text.clone());
    assert!(status == 1 && errors.ends_with("note: it would fit with --hoist\n"), "{errors}");
    assert_eq!(run("compile -t r300 --hoist -", text).0, 0);
}

#[test]
fn the_debug_log_says_why_a_copy_was_made_and_a_retry_skipped() {
    let log = |program: String| {
        let mut command = cargo_bin_cmd!("r300c");
        let command =
            command.args(["compile", "-t", "r300", "-"]).env("RUST_LOG", "debug").write_stdin(program);
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    let lookup = |swizzle| log(format!("TEX output[0], input[0].{swizzle}, 2D[0]"));
    let copied = lookup("zwxx");
    let reason =
        "line 1: t0.xy is a copy of (t0.z, t0.w), since one lookup cannot read its lanes where they lie";
    assert_eq!(copied.matches(reason).count(), 1, "{copied}");
    assert!(!lookup("xyxx").contains("copy"));
    assert!(log(alu_instructions(100)).contains("no retry, since none could close the gap"));
    assert!(log(alu_instructions(65)).contains("retrying for ALU instructions"));
}
