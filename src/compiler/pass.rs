//! The passes by name, and the program as each leaves it.

use alloc::format;
use core::fmt;
use core::str::FromStr;

use crate::base::error::{Error, Span};
use crate::ir::machine::MachineProgram;
use crate::ir::paired::PairedProgram;
use crate::ir::program::Program;

/// A step of the compiler after which the program can be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pass {
    /// Applies the state key and the meanings of inputs.
    Lower,
    /// Removes the channels and instructions that reach no output.
    Deadcode,
    /// Propagates copies, folds constants, shares subexpressions, expands opcodes, flattens and unrolls.
    Simplify,
    /// Fuses multiplications, additions, scales and clamps, and gathers scalars into vectors.
    Combine,
    /// Chooses registers, channels and presubtracts, and cuts each operation into the work of single units.
    Place,
    /// Pairs and orders the instructions, and packs constants.
    Pair,
    /// Replaces virtual temporaries with the chip's.
    Regalloc,
    /// Sets the `NOP` and semaphore bits.
    Hazards,
}

impl Pass {
    /// Every pass, in the order in which they run.
    pub const ALL: &[Self] = &[
        Self::Lower,
        Self::Deadcode,
        Self::Simplify,
        Self::Combine,
        Self::Place,
        Self::Pair,
        Self::Regalloc,
        Self::Hazards,
    ];

    /// The name on the command line, such as `deadcode`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Deadcode => "deadcode",
            Self::Simplify => "simplify",
            Self::Combine => "combine",
            Self::Place => "place",
            Self::Pair => "pair",
            Self::Regalloc => "regalloc",
            Self::Hazards => "hazards",
        }
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().copied().find(|pass| pass.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::syntax(Span::default(), format!("there is no pass named `{name}`")))
    }
}

pub(super) type Observer<'a> = Option<&'a mut dyn FnMut(Pass, Snapshot<'_>)>;

#[inline]
pub(super) fn show(pass: Pass, snapshot: Snapshot<'_>, observer: &mut Observer<'_>) {
    if let Some(observe) = observer {
        observe(pass, snapshot);
    }
}

/// The program after a pass. `Display` gives its listing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Snapshot<'a> {
    /// Before pairing.
    Plain(&'a Program),
    /// After placement, in a form that can only be listed.
    Machine(&'a MachineProgram),
    /// After pairing. Until [`Pass::Regalloc`] its temporaries are virtual.
    Paired(&'a PairedProgram),
}

impl fmt::Display for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(program) => program.fmt(f),
            Self::Machine(program) => program.fmt(f),
            Self::Paired(program) => program.fmt(f),
        }
    }
}
