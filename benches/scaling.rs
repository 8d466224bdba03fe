//! Prints the time and the peak heap of a compile for each chip, shape and length up to the input limit,
//! and marks where ten times the instructions cost over 15 times the time or 12 times the memory.
//!
//! `cargo bench --bench scaling [-- FILTER]` runs the rows whose name, such as `r500/wide/320`, has `FILTER`.
//! On a noisy machine, count instructions instead: pass `--once`, and run the benchmark under callgrind with
//! `--toggle-collect=scaling::timed_compile --dump-after=scaling::timed_compile` for one profile a row.

#[path = "../tests/heap/counting.rs"]
mod counting;
#[path = "support/shapes.rs"]
mod shapes;

use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{env, iter};

use r300c::{Compiler, Options, Program, Target};

use self::shapes::Shape;

/// Each is ten times the one three places before it, and the last is just under the input limit.
const LENGTHS: [usize; 10] = [32, 64, 160, 320, 640, 1600, 3200, 6400, 16_000, 32_000];

const MOST_GROWTH: [f64; 2] = [15.0, 12.0];

#[inline(never)]
fn timed_compile(compiler: &mut Compiler, program: &Program, options: &Options) -> Duration {
    let start = Instant::now();
    let _ = black_box(compiler.compile(black_box(program), options));
    start.elapsed()
}

/// The best warm time in microseconds and a cold compile's peak heap in kilobytes, then the outcome.
fn measure(program: &Program, target: Target, runs: usize) -> ([f64; 2], String) {
    let (mut compiler, options) = (Compiler::new(), Options::new(target));
    let (result, heap) = counting::measure(|| compiler.compile(program, &options));
    let times = iter::repeat_with(|| timed_compile(&mut compiler, program, &options));
    let best = times.take(runs).min().unwrap_or_default();
    let outcome = result.map_or_else(|error| error.kind().to_string(), |_| "fits".into());
    ([best.as_secs_f64() * 1e6, heap.peak as f64 / 1e3], outcome)
}

fn main() -> io::Result<()> {
    let filter = env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let runs = if env::args().any(|it| it == "--once") { 1 } else { 15 };
    let mut out = io::stdout();
    writeln!(out, "{:22}{:>10}{:>9}{:>10}{:>9}", "", "time, µs", "growth", "heap, kB", "growth")?;
    for (&target, shape) in Target::ALL.iter().flat_map(|target| Shape::ALL.map(|shape| (target, shape))) {
        let mut rows: Vec<(usize, [f64; 2])> = Vec::new();
        for length in LENGTHS {
            let name = format!("{target}/{}/{length}", shape.name());
            if !name.contains(&filter) {
                continue;
            }
            let (costs, outcome) = measure(&shape.program(length), target, runs);
            let tenth = rows.iter().find(|row| 10 * row.0 == length);
            write!(out, "{name:22}")?;
            for (at, cost) in costs.into_iter().enumerate() {
                let growth = tenth.map(|row| cost / row.1[at]).map_or(String::new(), |growth| {
                    format!("{growth:.1}{}", if growth > MOST_GROWTH[at] { "!" } else { "x" })
                });
                write!(out, "{cost:10.1}{growth:>9}")?;
            }
            writeln!(out, "  {outcome}")?;
            rows.push((length, costs));
        }
    }
    Ok(())
}
