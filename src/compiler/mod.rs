//! The compiler: options in, the passes in order, a shader out.

mod attempts;
mod entry;
mod explain;
mod explore;
mod needs;
mod options;
mod pass;
mod pipeline;
mod prepare;
mod remedies;
mod search;
mod single_passes;

pub use self::entry::{Compiler, compile};
pub use self::explain::Explanation;
pub use self::options::{Effort, Options};
pub use self::pass::{Pass, Snapshot};
