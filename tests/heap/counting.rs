//! A global allocator that counts what each thread asks of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

/// What some work did to the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heap {
    pub allocations: usize,
    /// The bytes that it still holds, and the most that it held. A block that grows counts twice meanwhile.
    pub held: isize,
    pub peak: isize,
}

const UNTOUCHED: Heap = Heap { allocations: 0, held: 0, peak: 0 };

thread_local! {
    static HEAP: Cell<Heap> = const { Cell::new(UNTOUCHED) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Heap { allocations, held, peak } = HEAP.get();
        let held = held + layout.size() as isize;
        HEAP.set(Heap { allocations: allocations + 1, held, peak: peak.max(held) });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set(Heap { held: HEAP.get().held - layout.size() as isize, ..HEAP.get() });
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Heap) {
    HEAP.set(UNTOUCHED);
    let result = black_box(work());
    (result, HEAP.get())
}
