//! The `r300c` command.

mod amdgpu;
mod diagnostic;
mod files;
mod source;

use std::io;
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
        let refusal = error.downcast::<diagnostic::Refusal>().unwrap_or_else(Into::into);
        diagnostic::print(refusal.rendered());
        ExitCode::FAILURE
    })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
