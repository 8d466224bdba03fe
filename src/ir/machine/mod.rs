//! The machine program: what placement hands to the scheduler.
//!
//! Each [`MachineOp`] is the work of one unit in one instruction. Its arguments are resolved to addresses and
//! swizzles, and it fits an instruction alone. Two things are left open, since only the scheduler can tell what
//! is best: the unit, and so the channel, of a lone scalar; and the slot of a lone constant.

mod address;
mod argument;
mod constants;
mod print;
mod program;
mod scalar;
mod sources;
mod verify;

pub use address::{ALPHA, Address, HALVES, RGB, Temp, half_of};
pub use argument::{MachineArgument, Pending};
pub use constants::{Arrangement, ConstantPool};
pub use program::{Dependence, DependenceId, MachineOp, MachineOpId, MachineProgram, Operation, Unit, Write};
pub use scalar::Scalar;
pub use sources::Sources;
