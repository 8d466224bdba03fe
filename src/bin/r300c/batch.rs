//! Works through many files at once.

use std::hint::black_box;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use indicatif::ProgressBar;
use r300c::Compiler;

use crate::files::is_standard_stream;

/// Reading a program takes memory in proportion to its size, so those past this take turns.
const LARGE_FILE_BYTES: u64 = 1 << 20;

/// The address space that one thread can need, with its stack and the allocator's arena.
const THREAD_BYTES: usize = 192 << 20;

/// How many threads to read these programs with: one for each core, as far as memory allows.
pub fn threads_for(paths: &[PathBuf]) -> usize {
    // Standard input has no known size, and must go to the first argument that names it.
    let is_large = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES);
    if paths.iter().any(|path| is_standard_stream(path) || is_large(path)) {
        return 1;
    }
    // Running out later would abort. Space that is reserved and never touched costs nothing.
    let reserve = |_| {
        let mut space = Vec::<u8>::new();
        space.try_reserve_exact(THREAD_BYTES).ok().map(|()| black_box(space))
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let reserved: Vec<_> = (0..cores.min(paths.len())).map_while(reserve).collect();
    reserved.len().max(1)
}

/// Does `work` on each item, with a compiler for each thread, and gives the results in the items' order.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    threads: usize,
    work: impl Fn(&mut Compiler, &I) -> T + Sync,
) -> Vec<T> {
    // The bar draws only on a terminal.
    let progress = if items.len() > 1 { ProgressBar::new(items.len() as u64) } else { ProgressBar::hidden() };
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut compiler = Compiler::new();
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, work(&mut compiler, item)));
            progress.inc(1);
        }
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads.min(items.len())).filter_map(spawn).collect();
        let mut results = worker();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    progress.finish_and_clear();
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
