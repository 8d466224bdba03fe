//! Why a program has no encoding, or words encode no program.

use alloc::format;
use alloc::string::String;

use crate::base::error::{Error, ErrorKind, Span};
use crate::base::target::{Resource, Target};

/// The error for a program that has no encoding.
#[cold]
pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::invalid(Span::default(), message)
}

/// The error for words that encode no program.
#[cold]
pub(super) fn malformed(message: impl Into<String>) -> Error {
    Error::syntax(Span::default(), message)
}

#[inline(always)]
pub(super) fn within_limit(target: Target, resource: Resource, need: usize) -> Result<(), Error> {
    match target.limit(resource) {
        Some(limit) if need > limit => Err(ErrorKind::Limit { resource, need, limit }.into()),
        _ => Ok(()),
    }
}

/// Fails unless the chip has a temporary or a constant with this index.
pub(super) fn register_index(target: Target, resource: Resource, index: u16) -> Result<(), Error> {
    within_limit(target, resource, usize::from(index) + 1)
}

#[cold]
pub(super) fn unsupported(target: Target, feature: &'static str) -> Error {
    ErrorKind::Unsupported { target, feature }.into()
}

/// Names the instruction in an error that does not say where it arose.
#[cold]
pub(super) fn in_instruction(position: usize, error: Error) -> Error {
    match error.kind() {
        ErrorKind::Syntax(message) => malformed(format!("instruction {position}: {message}")),
        ErrorKind::Invalid(message) => invalid(format!("instruction {position}: {message}")),
        _ => error,
    }
}

/// Fails unless a decoded instruction encodes to the words that it came from.
pub(super) fn same_words(found: &[u32], encoded: &[u32]) -> Result<(), Error> {
    match found.iter().zip(encoded).position(|(found, encoded)| found != encoded) {
        Some(word) => Err(malformed(format!(
            "bits {:#010x} of word {word} are reserved, or select a feature that is not supported",
            found[word] ^ encoded[word]
        ))),
        None => Ok(()),
    }
}
