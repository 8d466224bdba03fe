//! `r300c asm`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use r300c::Record;
use r300c::sim::Simulator;

use crate::diagnostic::{self, Refusal, label};
use crate::emit::OutputArgs;
use crate::files::{self, Kind};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  r300c asm paired.txt
  r300c asm --emit c -o shader.h paired.txt
  r300c disasm records.jsonl | r300c asm --emit jsonl -")]
pub struct Args {
    /// Paired listings, as `compile` and `disasm` write them; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (mut records, mut failed) = (Vec::new(), false);
    for path in &args.files {
        match assemble(path) {
            Ok(more) => records.extend(more),
            Err(refusal) => {
                diagnostic::print(refusal.rendered());
                failed = true;
            }
        }
    }
    if failed {
        return Ok(ExitCode::FAILURE);
    }
    records.iter().for_each(warn_of_broken_rules);
    args.output.check(&args.files, records.len())?;
    let pieces: Result<Vec<_>> = records.iter().map(|record| args.output.render(record)).collect();
    args.output.write(&args.files, &pieces?)
}

fn assemble(path: &Path) -> Result<Vec<Record>, Refusal> {
    let text = files::read_text(path, Kind::MICROCODE)?;
    Record::assemble(&text, &path.to_string_lossy()).map_err(|error| Refusal::of(&error, path, &text))
}

/// The assembler adds no waits or `NOP` bits, and a card gives no message when one is missing.
fn warn_of_broken_rules(record: &Record) {
    if let Ok(Err(error)) = record.shader().map(Simulator::microcode) {
        diagnostic::warn(&format!("{}: {error}", label(record.source())));
    }
}
