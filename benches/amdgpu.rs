//! The export optimiser beside `opt -S`, and its speed as a shader grows.
//!
//! `AMDGPU_CORPUS` names a folder of `.ll` files; the default is the project's own sample. `OPT`
//! names LLVM's `opt`, which must read them all.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use r300c::amdgpu::{Options, optimize};
use walkdir::WalkDir;

fn run_on_each(program: &str, arguments: &[&str], files: &[PathBuf]) {
    for file in files {
        let status = Command::new(program)
            .args(arguments)
            .arg(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        assert!(status.is_ok_and(|status| status.success()), "{program} fails on {}", file.display());
    }
}

/// Times both commands, with a process for each file, and the library alone.
fn corpus(criterion: &mut Criterion) {
    let folder = env::var_os("AMDGPU_CORPUS").unwrap_or("data/amdgpu".into());
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths.filter(|path| path.extension() == Some("ll".as_ref())).collect();
    let sources: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
    let mut group = criterion.benchmark_group("corpus");
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Bytes(sources.iter().map(|source| source.len() as u64).sum()));
    group.bench_function("library", |bencher| {
        bencher.iter(|| {
            sources.iter().for_each(|source| drop(black_box(optimize(source, &Options::default()))))
        });
    });
    group.bench_function("command", |bencher| {
        bencher.iter(|| run_on_each(env!("CARGO_BIN_EXE_r300c"), &["amdgpu", "optimize"], &files));
    });
    match env::var("OPT") {
        Ok(opt) => {
            _ = group.bench_function("opt", |bencher| bencher.iter(|| run_on_each(&opt, &["-S"], &files)))
        }
        Err(_) => eprintln!("set OPT to LLVM's opt to time it too"),
    }
}

/// A ladder of blocks, each with a trivial phi and a dead alloca, between two exports that merge.
/// Every pass has work in proportion to its length, and the whole text is renumbered.
fn ladder(rungs: usize) -> String {
    let export = |target| {
        format!(
            "  call void @llvm.amdgcn.exp.f32(i32 {target}, i32 1, float %a, float %a, float %a, float %a, i1 0, i1 0)\n"
        )
    };
    let mut text = "define amdgpu_vs void @main(float %a, i1 %t) {\n".to_owned() + &export(32);
    text += "  %1 = alloca float\n  %2 = fneg float %a\n  %3 = fneg float %2\n  br label %4\n";
    for block in (1..=rungs).map(|rung| 4 * rung) {
        let [from, last, phi, alloca, sum, next] =
            [block - 4, block - 1, block + 1, block + 2, block + 3, block + 4];
        text += &format!(
            "{block}:\n  %{phi} = phi float [ %{last}, %{from} ]\n  %{alloca} = alloca float, align 4\n  \
             store float %{phi}, ptr %{alloca}, align 4\n  %{sum} = fadd nsz float %{phi}, 1.000000e+00\n  \
             br i1 %t, label %{next}, label %end\n"
        );
    }
    text + &format!("{}:\n{}  br label %end\nend:\n  ret void\n}}\n", 4 * rungs + 4, export(33))
}

fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scaling");
    for source in [50, 500, 5_000, 50_000].map(ladder) {
        assert_eq!(optimize(source.as_bytes(), &Options::default()).unwrap().plan.offsets, [0, 0]);
        group.throughput(Throughput::Bytes(source.len() as u64));
        group.bench_function(BenchmarkId::from_parameter(source.len()), |bencher| {
            bencher.iter(|| optimize(black_box(source.as_bytes()), &Options::default()));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = corpus, scaling
}
criterion_main!(benches);
