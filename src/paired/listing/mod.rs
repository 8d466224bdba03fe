//! The paired listing: a text that says all that a [`PairedProgram`](super::PairedProgram) holds.

mod names;
mod print;

pub(crate) use print::Listing;
