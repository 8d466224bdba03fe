//! `r300c completions` and `r300c manual`, both made from the command's own definition.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::files;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  r300c completions bash > ~/.local/share/bash-completion/completions/r300c
  r300c completions fish > ~/.config/fish/completions/r300c.fish")]
pub struct CompletionsArgs {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  r300c manual | man -l -
  r300c manual > ~/.local/share/man/man1/r300c.1")]
pub struct ManualArgs {}

pub fn completions(args: CompletionsArgs, mut command: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    files::write(None, &script)?;
    Ok(ExitCode::SUCCESS)
}

/// Prints one page, with a section for each command.
pub fn manual(command: Command) -> Result<ExitCode> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    describe(&command, &mut page)?;
    describe_subcommands(&command, &mut page)?;
    files::write(None, &page)?;
    Ok(ExitCode::SUCCESS)
}

fn describe(command: &Command, page: &mut Vec<u8>) -> Result<()> {
    let man = Man::new(command.clone());
    man.render_synopsis_section(page)?;
    man.render_description_section(page)?;
    man.render_options_section(page)?;
    if let Some(examples) = command.get_after_help() {
        let mut roff = Roff::new();
        roff.control("PP", []).control("nf", []);
        roff.text([roman(examples.to_string())]).control("fi", []);
        roff.to_writer(page)?;
    }
    Ok(())
}

fn describe_subcommands(command: &Command, page: &mut Vec<u8>) -> Result<()> {
    for command in command.get_subcommands() {
        let mut section = Vec::new();
        describe(command, &mut section)?;
        writeln!(page, ".SH {}", command.get_bin_name().unwrap_or_default().to_uppercase())?;
        page.extend(String::from_utf8(section)?.replace("\n.SH ", "\n.SS ").bytes());
        describe_subcommands(command, page)?;
    }
    Ok(())
}
