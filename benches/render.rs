//! Draws a 512x512 picture of a 50-instruction program, from its source and from its microcode.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use r300c::sim::{Environment, Frame, Simulator};
use r300c::{Program, Target};

const PROGRAM: &str = include_str!("../data/tiles.rc");

fn render(criterion: &mut Criterion) {
    let program = Program::parse(PROGRAM).unwrap();
    assert_eq!(program.instructions().len(), 50);
    let microcode = |target| Simulator::microcode(&r300c::compile(PROGRAM, target).unwrap()).unwrap();
    let simulators = [
        ("source", Simulator::source(&program).unwrap()),
        ("r300", microcode(Target::R300)),
        ("r500", microcode(Target::R500)),
    ];
    let mut group = criterion.benchmark_group("render");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, simulator) in simulators {
        group.bench_function(name, |bencher| {
            bencher.iter(|| black_box(simulator.render(&Environment::new(), Frame::new(512, 512)).unwrap()));
        });
    }
    group.finish();
}

criterion_group!(benches, render);
criterion_main!(benches);
