//! What every stage uses: errors, targets, limits and containers.

pub(crate) mod buckets;
mod chips;
pub(crate) mod condition;
pub(crate) mod content;
pub(crate) mod costs;
pub(crate) mod error;
pub(crate) mod id;
#[cfg(feature = "serde")]
pub(crate) mod json;
pub mod limits;
pub(crate) mod list;
pub(crate) mod target;
