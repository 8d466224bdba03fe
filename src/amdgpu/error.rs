//! Why input was refused.

use alloc::string::String;

/// Why a module or an option was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not well-formed LLVM IR.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Malformed {
        /// The line of the fault, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The module is past one of the reader's limits.
    #[error("line {line}: the limit of {limit} {resource} is exceeded")]
    #[non_exhaustive]
    Limit {
        /// The line at which the limit was passed, counted from 1.
        line: usize,
        /// What is counted, in the plural.
        resource: &'static str,
        /// The most that is accepted.
        limit: usize,
    },
    /// The offset table holds a code that means nothing.
    #[error("the offset table holds {0}, which is not a slot (0 to 31), a default (64 to 67) or 255")]
    BadOffset(u8),
    /// An export or the keep set names a slot that the hardware lacks.
    #[error("there is no parameter slot {0}; slots run from 0 to 31")]
    BadSlot(u8),
}

pub(super) type Result<T> = core::result::Result<T, Error>;
