//! Builds small modules, and runs the optimiser and LLVM on them.

use std::io::Write;
use std::process::{Command, Stdio};

use r300c::amdgpu::{Optimized, Options, optimize};

pub const SAMPLE: &str = include_str!("../../data/amdgpu/sprite.ll");

/// A module whose vertex shader has this body, which starts on line 2. A line such as
/// `exp 3 %a - 0.0 1.0` stands for an export to slot 3, with `-` for `undef`; `mask=5` and `done`
/// may follow.
pub fn shader(body: &str) -> String {
    let lines: Vec<_> = body.lines().map(str::trim).filter(|line| !line.is_empty()).map(expand).collect();
    format!(
        "define amdgpu_vs void @main(float %a, float %b, float %c, i1 %t, i32 %n) {{\n{}\n  ret void\n}}\n",
        lines.join("\n")
    )
}

fn expand(line: &str) -> String {
    let Some(words) = line.strip_prefix("exp ") else { return format!("  {line}") };
    let words: Vec<_> = words.split(' ').collect();
    let target = 32 + words[0].parse::<i32>().unwrap();
    let mask = words.iter().find_map(|word| word.strip_prefix("mask=")).unwrap_or("15");
    let channel = |&word| format!("float {}", if word == "-" { "undef" } else { word });
    let channels = words[1..5].iter().map(channel).collect::<Vec<_>>().join(", ");
    let done = words.contains(&"done");
    format!("  call void @llvm.amdgcn.exp.f32(i32 {target}, i32 {mask}, {channels}, i1 {done}, i1 false)")
}

pub fn run_with(source: &str, options: Options) -> Optimized {
    optimize(source.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

pub fn run(source: &str) -> Optimized {
    run_with(source, Options::default())
}

pub fn text(optimized: &Optimized) -> &str {
    str::from_utf8(&optimized.ir).unwrap()
}

#[track_caller]
pub fn assert_becomes(before: &str, after: &str) {
    pretty_assertions::assert_eq!(text(&run(before)), after);
}

#[track_caller]
pub fn assert_unchanged(source: &str) {
    assert_becomes(source, source);
}

/// Feeds a module to an LLVM tool, and returns its complaint if it fails.
pub fn llvm(command: &str, module: &[u8]) -> Result<(), String> {
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    tool.args(words).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = tool.spawn().unwrap_or_else(|error| panic!("cannot run {command}: {error}"));
    child.stdin.take().unwrap().write_all(module).unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint = || format!("{command}: {}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then_some(()).ok_or_else(complaint)
}
