//! The `r300c` command.

mod amdgpu;
mod files;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Compiles fragment programs to microcode for Radeon R300, R400 and R500 GPUs.
#[derive(Parser)]
#[command(name = "r300c", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Optimise the parameter exports of AMDGPU vertex shaders in LLVM IR
    Amdgpu(amdgpu::Args),
}

fn main() -> ExitCode {
    env_logger::init();
    let outcome = match Cli::parse().command {
        Command::Amdgpu(args) => amdgpu::run(args),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        // There is nowhere left to report a failure of standard error itself.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::FAILURE
    })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
