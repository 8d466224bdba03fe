//! What crosses the boundary: errors going out, and pointers and numbers coming in, each checked.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use core::ffi::{CStr, c_char};
use core::fmt::{self, Display, Write};
use core::slice;

use r300c::shader::{RoutingError, UploadError};
use r300c::{ErrorKind, Resource};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum status {
    Ok,
    /// A pointer is null, or a number is out of range.
    BadArgument,
    /// The text or the stored shader cannot be read.
    Syntax,
    /// The program has no meaning, such as a `BRK` outside a loop.
    Invalid,
    /// The input is past one of the library's own limits.
    TooLarge,
    /// The chip cannot do what the program asks.
    Unsupported,
    /// The program does not fit the chip.
    Limit,
    /// The shader reads a uniform, a texture's size or the viewport, and it was not given.
    MissingValue,
    /// The array's capacity is less than `*length`.
    BufferTooSmall,
    /// A fault in the library. Please report it.
    Internal,
}

/// Something of which a chip has a fixed amount.
#[repr(C)]
pub enum resource {
    None,
    AluInstructions,
    TextureInstructions,
    Instructions,
    Indirections,
    Temporaries,
    Constants,
    BranchDepth,
    LoopDepth,
    Inputs,
    Coordinates,
}

/// Why a call failed.
#[repr(C)]
pub struct error {
    /// The place in the program's text, from 1, or 0 if there is none.
    pub line: u32,
    pub column: u32,
    /// With `R300C_STATUS_LIMIT`: the `r300c_resource` that is shortest, the need, and what the chip has.
    pub resource: u32,
    pub need: u32,
    pub limit: u32,
    /// The cause, in UTF-8 and ended by a zero.
    pub message: [c_char; 256],
    /// With `R300C_STATUS_LIMIT`: the other limits that are missed, the worst first, and then zeros.
    pub further: [miss; 7],
    /// For later fields.
    pub reserved: [u32; 11],
}

/// A limit that a program misses.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct miss {
    /// An `r300c_resource`.
    pub resource: u32,
    pub need: u32,
    pub limit: u32,
}

/// A failure on its way out. It holds no heap memory, so that calls that must not allocate can fail.
pub(crate) struct Failure(status, error);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl error {
    /// What a call that succeeds leaves behind.
    const NONE: Self = Self {
        line: 0,
        column: 0,
        resource: 0,
        need: 0,
        limit: 0,
        message: [0; 256],
        further: [miss { resource: 0, need: 0, limit: 0 }; 7],
        reserved: [0; 11],
    };
}

impl Failure {
    fn new(status: status, cause: impl Display) -> Self {
        Self(status, error { message: message(cause), ..error::NONE })
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn bad_argument(name: &str, fault: &str) -> Self {
        Self::new(status::BadArgument, format_args!("`{name}` {fault}"))
    }
}

impl From<r300c::Error> for Failure {
    fn from(cause: r300c::Error) -> Self {
        let Self(_, mut report) = match cause.span().instruction() {
            Some(_) => Self::new(status::Ok, &cause),
            None => Self::new(status::Ok, cause.message()),
        };
        if let Some(line) = cause.span().line() {
            (report.line, report.column) = (line as u32, cause.span().column() as u32);
        }
        for (slot, further) in report.further.iter_mut().zip(cause.causes().skip(1)) {
            if let ErrorKind::Limit { resource, need, limit, .. } = *further {
                *slot =
                    miss { resource: resource_code(resource) as u32, need: need as u32, limit: limit as u32 };
            }
        }
        let status = match *cause.kind() {
            ErrorKind::Syntax(_) => status::Syntax,
            ErrorKind::Internal { .. } => status::Internal,
            ErrorKind::TooLarge { .. } => status::TooLarge,
            ErrorKind::Unsupported { .. } => status::Unsupported,
            ErrorKind::Limit { resource, need, limit, .. } => {
                (report.resource, report.need, report.limit) =
                    (resource_code(resource) as u32, need as u32, limit as u32);
                status::Limit
            }
            _ => status::Invalid,
        };
        Self(status, report)
    }
}

fn resource_code(of: Resource) -> resource {
    match of {
        Resource::AluInstructions => resource::AluInstructions,
        Resource::TextureInstructions => resource::TextureInstructions,
        Resource::Instructions => resource::Instructions,
        Resource::Indirections => resource::Indirections,
        Resource::Temporaries => resource::Temporaries,
        Resource::Constants => resource::Constants,
        Resource::BranchDepth => resource::BranchDepth,
        Resource::LoopDepth => resource::LoopDepth,
        Resource::Inputs => resource::Inputs,
        Resource::Coordinates => resource::Coordinates,
        _ => resource::None,
    }
}

impl From<UploadError> for Failure {
    fn from(cause: UploadError) -> Self {
        Self::new(status::MissingValue, cause)
    }
}

impl From<RoutingError> for Failure {
    fn from(cause: RoutingError) -> Self {
        Self::new(status::Unsupported, cause)
    }
}

/// Refuses a structure from a later header, whose meaning this library would miss.
pub(crate) fn check_reserved<T: Default + PartialEq>(reserved: &[T]) -> Outcome {
    let is_zero = reserved.iter().all(|word| *word == T::default());
    if is_zero { Ok(()) } else { Err(Failure::bad_argument("reserved", "is not zero")) }
}

/// `cause` as a C string, cut at a character if it is too long.
pub(crate) fn message(cause: impl Display) -> [c_char; 256] {
    struct Text([c_char; 256], usize);

    impl Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for letter in text.chars() {
                let end = self.1 + letter.len_utf8();
                let room = self.0[..255].get_mut(self.1..end).ok_or(fmt::Error)?;
                room.iter_mut()
                    .zip(letter.encode_utf8(&mut [0; 4]).bytes())
                    .for_each(|(to, byte)| *to = byte as c_char);
                self.1 = end;
            }
            Ok(())
        }
    }

    let mut text = Text([0; 256], 0);
    let _ = write!(text, "{cause}");
    text.0
}

/// Runs the body of an exported function, and turns its failure or panic into a status.
pub(crate) unsafe fn guard(error: *mut error, body: impl FnOnce() -> Outcome) -> status {
    #[cfg(feature = "std")]
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(Failure::new(status::Internal, "r300c met a fault of its own")));
    #[cfg(not(feature = "std"))]
    let outcome = body();
    let (status, report) = match &outcome {
        Ok(()) => (status::Ok, &error::NONE),
        Err(Failure(status, report)) => (*status, report),
    };
    if !error.is_null() {
        unsafe { error.copy_from_nonoverlapping(report, 1) };
    }
    status
}

#[inline]
fn check<T>(pointer: *const T, name: &str) -> Outcome {
    match pointer {
        _ if pointer.is_null() => Err(Failure::bad_argument(name, "is null")),
        _ if !pointer.is_aligned() => Err(Failure::bad_argument(name, "is misaligned")),
        _ => Ok(()),
    }
}

pub(crate) unsafe fn shared<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    check(pointer, name).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn unique<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut T> {
    check(pointer, name).map(|()| unsafe { &mut *pointer })
}

/// Stores a result where there may be no valid value yet.
pub(crate) unsafe fn put<T>(pointer: *mut T, name: &str, value: T) -> Outcome {
    check(pointer, name).map(|()| unsafe { pointer.write(value) })
}

pub(crate) unsafe fn array<'a, T>(pointer: *const T, length: usize, name: &str) -> Outcome<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::bad_argument(name, "is longer than memory"));
    }
    check(pointer, name).map(|()| unsafe { slice::from_raw_parts(pointer, length) })
}

pub(crate) unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Outcome<Cow<'a, str>> {
    check(pointer, name).map(|()| unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Reports the `needed` length, and gives that much of the caller's array, zeroed. `T` is an integer.
pub(crate) unsafe fn buffer<'a, T>(
    out: *mut T,
    capacity: usize,
    length: *mut usize,
    needed: usize,
) -> Outcome<&'a mut [T]> {
    unsafe { put(length, "length", needed)? };
    if capacity < needed {
        return Err(Failure::new(
            status::BufferTooSmall,
            format_args!("`out` needs room for {needed}, not {capacity}"),
        ));
    }
    if needed == 0 {
        return Ok(&mut []);
    }
    check(out, "out").map(|()| unsafe {
        out.write_bytes(0, needed);
        slice::from_raw_parts_mut(out, needed)
    })
}

pub(crate) unsafe fn put_text(text: &str, out: *mut c_char, capacity: usize, length: *mut usize) -> Outcome {
    let room = unsafe { buffer(out.cast::<u8>(), capacity, length, text.len() + 1)? };
    room[..text.len()].copy_from_slice(text.as_bytes());
    Ok(())
}

/// Gives the caller a new object, or null if making it fails.
pub(crate) unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    unsafe {
        put(out, "out", core::ptr::null_mut())?;
        put(out, "out", Box::into_raw(Box::new(make()?)))
    }
}

pub(crate) unsafe fn destroy<T>(object: *mut T) {
    if !object.is_null() {
        drop(unsafe { Box::from_raw(object) });
    }
}

/// What a C enumeration's `code` stands for.
#[inline]
pub(crate) fn pick<T: Copy>(meanings: &[T], code: impl Into<u32>, name: &str) -> Outcome<T> {
    meanings.get(code.into() as usize).copied().ok_or_else(|| Failure::bad_argument(name, "is out of range"))
}

/// The code of `meaning` in a C enumeration, or 0 if it has none.
pub(crate) fn code<T: PartialEq>(meanings: &[T], meaning: T) -> u8 {
    meanings.iter().position(|known| *known == meaning).unwrap_or(0) as u8
}

#[inline]
pub(crate) fn below(limit: usize, value: impl Into<u32>, name: &str) -> Outcome<u16> {
    let value = u16::try_from(value.into()).ok().filter(|&value| usize::from(value) < limit);
    value.ok_or_else(|| Failure::bad_argument(name, "is out of range"))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(unsafe { guard(core::ptr::null_mut(), || panic!("on purpose")) }, status::Internal);
    }

    #[test]
    fn a_long_message_is_cut_at_a_character() {
        let text = message("é".repeat(200));
        assert_eq!(unsafe { CStr::from_ptr(text.as_ptr()) }.to_str(), Ok(&*"é".repeat(127)));
    }
}
