//! What a compile asks of the heap. It is a binary of its own since it replaces the allocator.

mod counting;

use std::path::Path;
use std::{env, fs};

use pretty_assertions::assert_eq;
use r300c::verify::Generator;
use r300c::{Compiler, Options, Program, Target};

use self::counting::measure;

/// The `.rc` files under `folder`, by name.
fn programs_under(folder: &Path) -> Vec<(String, Program)> {
    let mut programs = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            programs.extend(programs_under(&path));
        } else if path.extension().is_some_and(|it| it == "rc") {
            programs.push((path.display().to_string(), fs::read_to_string(path).unwrap().parse().unwrap()));
        }
    }
    programs.sort_by(|a, b| a.0.cmp(&b.0));
    programs
}

/// The samples and some generated programs, each for every chip in turn.
fn jobs() -> Vec<(String, Program, Options)> {
    let mut programs = programs_under(Path::new("data"));
    for (seed, &target) in (0..60).zip(Target::ALL.iter().cycle()) {
        programs.push((format!("seed {seed}"), Generator::new(target).program(seed)));
    }
    let for_each_chip = |(name, program): (String, Program)| {
        Target::ALL.iter().map(move |&it| (format!("{name} on {it}"), program.clone(), Options::new(it)))
    };
    programs.into_iter().flat_map(for_each_chip).collect()
}

/// The shader's list of names grows as it is filled, which a count could not tell from a buffer of the compiler's.
fn without_names(program: &Program) -> Program {
    let text = program.to_string();
    let lines = text.lines().filter_map(|line| line.split('"').next()).filter(|it| !it.ends_with("= "));
    lines.collect::<Vec<_>>().join("\n").parse().unwrap()
}

#[test]
fn a_warm_compiler_allocates_only_for_the_shader() {
    for (name, program, options) in jobs() {
        let program = without_names(&program);
        let mut compiler = Compiler::new();
        // Buffers that change places in a compile have both grown after two.
        let _ = [(); 2].map(|()| compiler.compile(&program, &options));
        let (result, heap) = measure(|| compiler.compile(&program, &options));
        let (_, of_result) = measure(|| result.clone());
        assert_eq!((heap.allocations, heap.peak), (of_result.allocations, heap.held), "{name}");
    }
}

#[test]
fn a_warm_compiler_gives_what_a_fresh_one_does() {
    let mut warm = Compiler::new();
    for (name, program, options) in jobs() {
        assert_eq!(warm.compile(&program, &options), Compiler::new().compile(&program, &options), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn no_corpus_program_takes_a_megabyte() {
    let shared = env::var("SHARED").unwrap_or("../shared".into());
    let mut too_large = Vec::new();
    for &target in Target::ALL {
        let programs = programs_under(&Path::new(&shared).join("corpus").join(target.name()));
        let peak_of = |program| measure(|| Compiler::new().compile(program, &Options::new(target))).1.peak;
        let peaks: Vec<_> = programs.iter().map(|(name, program)| (peak_of(program), name.clone())).collect();
        let (peak, name) = peaks.iter().max().unwrap();
        println!("{target}: {peak} bytes for {name}, the most of {} programs", programs.len());
        too_large.extend(peaks.into_iter().filter(|it| it.0 >= 1_000_000));
    }
    assert!(too_large.is_empty(), "{too_large:?}");
}
