//! What the library needs from a host that has no standard library.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::{c_char, c_void};
use core::panic::PanicInfo;

use crate::boundary::message;

unsafe extern "C" {
    /// The host defines this for the freestanding library only. It returns `size` bytes at a multiple of
    /// `alignment`, or null, which aborts.
    fn r300c_host_allocate(size: usize, alignment: usize) -> *mut c_void;
    /// The host defines this for the freestanding library only. It takes back what was allocated.
    fn r300c_host_free(pointer: *mut c_void, size: usize, alignment: usize);
    /// The host defines this for the freestanding library only. It reports a fault of the library's own, or
    /// that memory ran out, and must not return.
    fn r300c_host_abort(message: *const c_char) -> !;
}

struct Host;

#[global_allocator]
static HOST: Host = Host;

// SAFETY: the hooks' contracts in the header are those of this trait.
unsafe impl GlobalAlloc for Host {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { r300c_host_allocate(layout.size(), layout.align()).cast() }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { r300c_host_free(pointer.cast(), layout.size(), layout.align()) }
    }
}

#[panic_handler]
fn abort(panic: &PanicInfo<'_>) -> ! {
    unsafe { r300c_host_abort(message(panic).as_ptr()) }
}

/// The prebuilt `core` and `alloc` of hosted targets name this, though nothing here unwinds.
///
/// cbindgen:ignore
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
