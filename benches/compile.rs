//! The time of a warm compile: whole, pass by pass, and as programs grow. Also the parser's.

#[path = "support/shapes.rs"]
mod shapes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use r300c::{Compiler, Options, Pass, Program, Target};

use self::shapes::Shape;

const SMALL: &str = include_str!("../data/yuv.rc");
const TYPICAL: &str = include_str!("../data/normal-map.rc");
const LARGE: &str = include_str!("../data/tiles.rc");

/// A program near the chip's limit. Longer than R300's, it shades the same tiles again for each new colour.
fn large(target: Target) -> String {
    if target == Target::R300 {
        return LARGE.into();
    }
    let (declarations, body): (Vec<_>, Vec<_>) =
        LARGE.lines().partition(|line| line.starts_with(['#', 'i', 'c', 'o']));
    let round = body.join("\n").replace("input[0]", "temp[99]").replace("output[0]", "temp[98]")
        + "\nADD temp[99], temp[99], temp[98]\n";
    let declarations = declarations.join("\n");
    format!("{declarations}\nMOV temp[99], input[0]\n{}MOV output[0], temp[98]", round.repeat(8))
}

fn whole(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    for &target in Target::ALL {
        for (size, text) in [("small", SMALL), ("typical", TYPICAL), ("large", &large(target))] {
            let (program, options) = (Program::parse(text).unwrap(), Options::new(target));
            let mut compiler = Compiler::new();
            group.bench_function(BenchmarkId::new(target.name(), size), |bencher| {
                bencher.iter(|| compiler.compile(black_box(&program), &options).unwrap());
            });
        }
    }
    group.finish();
}

/// The passes up to `combine` include building the program that they return, and `combine` includes `simplify`.
fn passes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pass");
    let program = Program::parse(TYPICAL).unwrap();
    for &target in Target::ALL {
        let (mut compiler, options) = (Compiler::new(), Options::new(target));
        for &pass in Pass::ALL {
            let runs_alone = compiler.run_pass(pass, &program, &options).is_ok();
            group.bench_function(BenchmarkId::new(target.name(), pass), |bencher| match runs_alone {
                true => bencher.iter(|| compiler.run_pass(pass, black_box(&program), &options).unwrap()),
                false => bencher.iter_custom(|runs| {
                    (0..runs).map(|_| time_within(pass, &mut compiler, &program, &options)).sum()
                }),
            });
        }
    }
    group.finish();
}

/// The time from the snapshot before `pass` to its own.
fn time_within(pass: Pass, compiler: &mut Compiler, program: &Program, options: &Options) -> Duration {
    let (mut previous, mut time) = (Instant::now(), Duration::ZERO);
    let shader = compiler.compile_observed(program, options, &mut |finished, _| {
        if finished == pass {
            time = previous.elapsed();
        }
        previous = Instant::now();
    });
    shader.unwrap();
    time
}

fn parser(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    for (size, text) in [("small", SMALL), ("typical", TYPICAL), ("large", &large(Target::R500))] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(size, |bencher| bencher.iter(|| Program::parse(black_box(text)).unwrap()));
    }
    group.finish();
}

/// The longer programs are refused, which must be as quick.
fn lengths(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("length");
    for &target in Target::ALL {
        let (mut compiler, options) = (Compiler::new(), Options::new(target));
        for shape in Shape::ALL {
            for length in [30, 300, 3000] {
                let program = shape.program(length);
                group.throughput(Throughput::Elements(program.instructions().len() as u64));
                group.bench_function(
                    BenchmarkId::new(format!("{target}/{}", shape.name()), length),
                    |bencher| {
                        bencher.iter(|| compiler.compile(black_box(&program), &options));
                    },
                );
            }
        }
    }
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = whole, passes, parser, lengths
}
criterion_main!(benches);
