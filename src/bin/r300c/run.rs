//! `r300c run`: prints what a program computes for one pixel.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::slice;

use anyhow::{Context, Result};

use crate::inputs::Input;
use crate::simulate::{Seed, SimulateArgs, Simulation, SubjectArgs};

const EXAMPLES: &str = "\
Examples:
  r300c run blend.rc --input 0=0.5,0.25,0,1 --const 3=2 --texture 0=a.png
  r300c run --target r300 --trace data/lighting.rc --set normal=0,0,1 --texture 0=checker
  r300c run water.frag --set time=2 --set uv=0.5,0.25 --texture ripples=noise
  r300c run water.frag --target r300 --values case.json
  r300c run edge.rc --quad --input 0=0,0:1,0:0,1:1,1

One number fills all four channels. With two or three, z is 0 and w is 1.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    simulate: SimulateArgs,
    /// Show each instruction, and the registers that it wrote
    #[arg(long)]
    trace: bool,
    /// Print all four pixels of the 2x2 quad, not only the top left one
    #[arg(long)]
    quad: bool,
    /// Take what is not set from this seed, as `render` does [default: it is 0, with a warning]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let simulation = args.simulate.load(&Input::named(&args.subject.file), args.subject.target)?;
    args.simulate.check_names(slice::from_ref(&simulation))?;
    let environment = simulation.environment(args.seed.map(Seed))?;
    let Simulation { source, simulator, .. } = simulation;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut written = Ok(());
    let mut print = |text: &dyn std::fmt::Display| {
        if written.is_ok() {
            written = write!(out, "{text}");
        }
    };
    let pixels = if args.trace {
        simulator.trace(&environment, |step| print(&format_args!("{step}\n")))
    } else {
        simulator.run_quad(&environment)
    };
    let pixels = pixels.map_err(|error| source.refusal(&error))?;
    if args.quad {
        for (place, pixel) in ["top left", "top right", "bottom left", "bottom right"].iter().zip(pixels) {
            print(&format_args!("# {place}\n{pixel}"));
        }
    } else {
        print(&pixels[0]);
    }
    written.and_then(|()| out.flush()).context("cannot write to standard output")?;
    Ok(ExitCode::SUCCESS)
}
