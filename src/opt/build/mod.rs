//! Builds the value graph of a program, by running it on symbols.
//!
//! One forward walk does copy propagation, constant folding and common subexpressions, expands the opcodes
//! that the chip lacks, flattens branches and unrolls loops. It does only what keeps every bit of every result.
//! Whatever could round differently is left to `combine`, which knows where that matters.
//!
//! ```text
//! MOV t1, -t0.wzyx; SGE t2, t1, 0; CMP out, -t2, a, b    becomes    out = -t0.wzyx < 0 ? b : a
//! ```

mod branches;
mod computed;
mod expand;
mod fold;
mod loops;
mod numbering;
mod registers;
mod statements;
mod structure;
mod trip_count;
mod walk;

pub use self::walk::GraphBuilder;
