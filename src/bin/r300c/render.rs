//! `r300c render`: draws a rectangle with a program.

use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::Result;

use crate::files;
use crate::inputs::Input;
use crate::picture::{self, PictureArgs};
use crate::simulate::{SimulateArgs, SubjectArgs};

const EXAMPLES: &str = "\
Examples:
  r300c render data/mandelbrot.rc --target r500 -o fractal.png
  r300c render floor.rc --texture 0=checker --sampler 0=mipmap --perspective 4,4,1,1 -o floor.png
  r300c render data/blur.rc --size 640x480 --texture 0=photo.png --set step=0.004,0 -o blurred.png

What is not set comes from a seed. The first texture coordinate, or an input[0] with no meaning, is u,v,0,1,
from 0 at the top left to 1 at the bottom right.
Corners come in the order top left, top right, bottom left, bottom right.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    simulate: SimulateArgs,
    /// The PNG file to write, or - for standard output. Killed pixels are transparent
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let input = Input::named(&args.subject.file);
    files::check_not_an_input(Some(&args.output), args.simulate.files().iter().chain([&input.path]))?;
    let simulation = args.simulate.load(&input, args.subject.target)?;
    args.simulate.check_names(slice::from_ref(&simulation))?;
    let seed = args.picture.seed(&simulation)?;
    let mut drawn = args.picture.draw(&simulation, seed)?;
    let mut summary = args.picture.census(&drawn) + &picture::seed_note(seed);
    // Many shaders keep other data in alpha. A user who has set every value gets just what the program wrote.
    let is_faint = drawn.rgba().as_chunks::<4>().0.iter().all(|pixel| pixel[3] < 128);
    if seed.is_some() && is_faint && drawn.survivors() > 0 {
        args.picture.opaque = true;
        drawn = args.picture.draw(&simulation, seed)?;
        summary += "alpha is below a half everywhere, so the picture is drawn --opaque\n";
    }
    files::write_with_summary(
        &[(Some(&args.output), &picture::png(args.picture.size, drawn.rgba())?)],
        &summary,
    )?;
    Ok(ExitCode::SUCCESS)
}
