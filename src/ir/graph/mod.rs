//! The value graph: the optimiser's form of a program, which is scalar SSA.
//!
//! Every scalar is defined once, and a reader names it directly, with a sign. So moves and swizzles do not
//! exist here, and no value has a register or a channel until placement gives it one.

mod derived;
mod evaluate;
mod facts;
mod memo;
mod op;
mod operand;
mod raise;
mod store;
mod vector;
mod verify;

pub use evaluate::{clamp, evaluate, is_exact};
pub use facts::Guard;
pub use memo::{Key, mix};
pub use op::{Kind, Op, Precision, Sink};
pub use operand::{OpId, Operand, Value};
pub use store::Graph;
pub use vector::Vector;
