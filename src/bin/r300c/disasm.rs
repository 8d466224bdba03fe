//! `r300c disasm`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use r300c::{Record, Shader, Target};

use crate::diagnostic::{self, Refusal, label};
use crate::files::{self, Kind};
use crate::{WrongUsage, emit, records};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  r300c disasm records.jsonl
  r300c disasm mesa.jsonl --only warsow/25
  r300c disasm --target r500 stream.hex
  RADEON_DEBUG=fp glxgears 2>&1 | r300c disasm --target r300 -")]
pub struct Args {
    /// Records as JSON Lines, a command stream in hex or binary (.pm4), or Mesa's debug output; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The chip that a dump is for: r300, r400 or r500. Records name their own
    #[arg(short, long)]
    target: Option<Target>,
    /// List only the records whose source has this text in it
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Write to this file, unless something cannot be decoded
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    files::check_not_an_input(args.output.as_deref(), &args.files)?;
    let (mut listings, mut failed) = (String::new(), false);
    let mut fail = |refusal: Refusal| {
        diagnostic::print(refusal.rendered());
        failed = true;
    };
    for path in &args.files {
        let records = match read(path, args.target) {
            Ok(records) => records,
            Err(error) if error.is::<WrongUsage>() => return Err(error),
            Err(error) => {
                fail(error.downcast().unwrap_or_else(Refusal::from));
                continue;
            }
        };
        for record in records.iter().filter(|it| it.source().contains(args.only.as_deref().unwrap_or(""))) {
            match emit::listing(record) {
                Ok(listing) => listings.extend([if listings.is_empty() { "" } else { "\n" }, &listing]),
                Err(error) => fail(Refusal::plain(format!("{}: {error}", label(record.source())))),
            }
        }
    }
    ensure!(failed || !listings.is_empty(), "no record's source has that text in it");
    if !failed || args.output.is_none() {
        files::write(args.output.as_deref(), listings.as_bytes())?;
    }
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read(path: &Path, target: Option<Target>) -> Result<Vec<Record>> {
    let target = target.ok_or_else(|| {
        WrongUsage(format!(
            "{} does not start with `{{`, as records do, and a dump needs --target",
            label(path)
        ))
    });
    let shader = if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pm4")) {
        let bytes = files::read_bytes(path, Kind::MICROCODE)?;
        let (words, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "{} ends in the middle of a word", label(path));
        let words: Vec<_> = words.iter().copied().map(u32::from_le_bytes).collect();
        Shader::from_packets(target?, &words).map_err(|error| Refusal::of(&error, path, ""))
    } else {
        let text = files::read_text(path, Kind::MICROCODE)?;
        if text.trim_start().starts_with('{') {
            return records::parse(path, &text);
        }
        Shader::from_dump(target?, &text).map_err(|error| Refusal::of(&error, path, &text))
    };
    Ok(vec![Record::compiled(path.to_string_lossy(), shader?)])
}
