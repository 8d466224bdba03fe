//! `r300c amdgpu` as a user runs it.

use std::fs;

use assert_cmd::Command;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{SAMPLE, run, text};

struct Folder(TempDir);

impl Folder {
    /// A folder that holds these bytes as `in.ll`.
    fn new(input: &[u8]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("in.ll"), input).unwrap();
        Folder(folder)
    }

    /// Whether the command succeeds, and its standard output and error.
    fn run(&self, arguments: &str) -> (bool, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_r300c"));
        let output = command.current_dir(&self.0).arg("amdgpu").args(arguments.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.success(), text(output.stdout), text(output.stderr))
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }
}

const TABLE: &str = "\
slot  now         why
   0  default 67  removed: reads as the built-in (1,1,1,1)
   1  slot 0      stays: not a default, and cannot join an earlier export
   2  slot 0      removed: merged into the export to old slot 1
   3  slot 1      stays: not a default, and cannot join an earlier export
   4  default 64  removed: reads as the built-in (0,0,0,0)
slots:   5 -> 2
offsets: 67,0,0,1,64
scratch: 0 dwords (Mesa counts 0)
removed: allocas 1
";

#[test]
fn the_table_goes_where_the_ir_does_not() {
    let (folder, ir) = (Folder::new(SAMPLE.as_bytes()), text(&run(SAMPLE)).to_owned());
    assert_eq!(folder.run("optimize in.ll"), (true, ir.clone(), TABLE.into()));
    assert_eq!(folder.run("optimize in.ll -o in.ll"), (true, TABLE.into(), String::new()));
    assert_eq!(folder.read("in.ll"), Some(ir.into()));
}

#[test]
fn the_report_follows_the_options() {
    let folder = Folder::new(SAMPLE.as_bytes());
    assert!(folder.run("optimize in.ll --report r.json --offsets 255,4,0,2 --keep 0 --no-cleanup").0);
    let report: Value = serde_json::from_slice(&folder.read("r.json").unwrap()).unwrap();
    let figures =
        ["params_before", "params_after", "offsets", "scratch_dwords"].map(|key| report[key].clone());
    assert_eq!(figures, [json!(5), json!(3), json!([255, 64, 0, 1]), json!(4)]);
    assert_eq!(report["slots"][0], json!({ "before": 0, "after": 0, "fate": "kept" }));
}

#[test]
fn latin_1_is_kept_and_utf_16_becomes_utf_8() {
    let ir = run(SAMPLE).ir;
    let latin = |text: &[u8]| [b"; \xE9\r\n", text].concat();
    let utf_16: Vec<u8> = format!("\u{FEFF}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (input, output) in [(latin(SAMPLE.as_bytes()), latin(&ir)), (utf_16, ir)] {
        let folder = Folder::new(&input);
        assert!(folder.run("optimize in.ll -o out.ll").0);
        assert_eq!(folder.read("out.ll"), Some(output));
    }
}

#[test]
fn a_failed_run_writes_nothing() {
    let broken = SAMPLE.replace("fmul float %y", "fmul float %why");
    for (input, arguments, message) in [
        (&*broken, "-o out.ll --report r.json", "in.ll: line 8: `%why` is not defined"),
        (SAMPLE, "-o out.ll --keep 40", "there is no parameter slot 40; slots run from 0 to 31"),
        (SAMPLE, "-o missing/out.ll --report r.json", "cannot write missing/out.ll: no such folder"),
        (SAMPLE, "-o out.ll --report ./out.ll", "the report and the IR cannot both go to ./out.ll"),
        (SAMPLE, "-o out.ll --report in.ll", "the report would replace the input, in.ll"),
    ] {
        let folder = Folder::new(input.as_bytes());
        let outcome = folder.run(&format!("optimize in.ll {arguments}"));
        assert_eq!(outcome, (false, String::new(), format!("error: {message}\n")));
        assert_eq!(
            ["in.ll", "out.ll", "r.json"].map(|name| folder.read(name)),
            [Some(input.into()), None, None]
        );
    }
}

#[test]
fn stats_goes_on_past_a_bad_file() {
    let (succeeded, table, errors) =
        Folder::new(SAMPLE.as_bytes()).run("stats --no-cleanup in.ll none.ll in.ll");
    let expected = " slots  after  scratch   (Mesa)  file
     5      2        4        4  in.ll
     5      2        4        4  in.ll
    10      4        8        8  total of 2 files
";
    assert_eq!((succeeded, &*table), (false, expected));
    assert!(errors.starts_with("error: cannot read none.ll"), "{errors}");
}
