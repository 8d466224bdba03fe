//! The user's files, of which `-` is standard input or output.

mod read;
mod write;

use std::path::Path;

pub use read::{Kind, read_bytes, read_text};
pub use write::{check_not_an_input, write, write_with_summary};

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}
