//! The AMDGPU export optimiser.
//!
//! A vertex shader on GCN and RDNA 1 and 2 hands each varying to the pixel shader through one of 32
//! parameter slots. [`optimize`] reads such a shader as textual LLVM IR, removes the exports that
//! are built-in constants or duplicates, and says where each output went. [`plan`] makes the same
//! decision on a plain list of exports, and [`inspect`] answers questions about private memory.
//!
//! ```
//! use r300c::amdgpu::{Options, optimize};
//!
//! let source = "
//! define amdgpu_vs void @main(float %u) {
//!   call void @llvm.amdgcn.exp.f32(i32 32, i32 15, float 0.0, float 0.0, float 0.0, float 1.0, i1 0, i1 0)
//!   call void @llvm.amdgcn.exp.f32(i32 33, i32 1, float %u, float 0.0, float 0.0, float 0.0, i1 0, i1 0)
//!   ret void
//! }
//! declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
//! ";
//! let optimized = optimize(source.as_bytes(), &Options::default())?;
//! assert_eq!(optimized.plan.params_after, 1);
//! assert_eq!(optimized.plan.offsets, [65, 0]);
//! # Ok::<(), r300c::amdgpu::Error>(())
//! ```

mod cleanup;
mod error;
mod exports;
mod ir;
mod memory;
mod options;
mod plan;

use alloc::vec::Vec;

pub use cleanup::Removed;
pub use error::Error;
pub use exports::Obstacle;
pub use memory::{Alloca, Gep, Memory, Offset, Scratch, Term, inspect};
pub use options::Options;
pub use plan::{Channel, Export, Fate, Plan, Slot, plan};

use exports::Exports;
use ir::{Module, Text};

/// An optimised module, and what was done to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Optimized {
    /// The new text. Whatever was not changed is as it came, byte for byte.
    pub ir: Vec<u8>,
    /// What became of each slot, and the new offset table.
    pub plan: Plan,
    /// Why the exports were left alone, if they had to be.
    pub obstacle: Option<Obstacle>,
    /// The scratch memory of the entry function after the clean-ups.
    pub scratch: Scratch,
    /// What the clean-ups removed.
    pub removed: Removed,
}

/// Optimises the parameter exports of the vertex shader in a module of textual LLVM IR.
///
/// The text is taken as bytes, as LLVM takes it, so comments and strings may be in any encoding
/// that extends ASCII.
///
/// # Errors
///
/// If the text is malformed or past a limit, or the options name a slot that does not exist.
pub fn optimize(source: &[u8], options: &Options) -> Result<Optimized, Error> {
    let text = Text::lex(source)?;
    let module = Module::parse(&text)?;
    // Examined before any clean-up, so that an error names a line of the caller's text.
    let exports = Exports::find(&module)?;
    let scratch = memory::scratch(&module)?;

    let Some((cleaned, removed)) = options.cleanup.then(|| cleanup::run(&module, options.library)).flatten()
    else {
        return reduce(&exports, options, scratch, Removed::default());
    };
    // The two readings need not be in memory at once.
    drop(exports);
    drop(module);
    drop(text);
    let text = Text::lex(&cleaned)?;
    let module = Module::parse(&text)?;
    reduce(&Exports::find(&module)?, options, memory::scratch(&module)?, removed)
}

fn reduce(
    exports: &Exports,
    options: &Options,
    scratch: Scratch,
    removed: Removed,
) -> Result<Optimized, Error> {
    let (ir, plan) = exports.optimize(options)?;
    Ok(Optimized { ir, plan, obstacle: exports.obstacle(), scratch, removed })
}
