//! Checks that compiled code computes what its source says, and makes programs to check the compiler with.
//!
//! Both forms run on seeded quads. The source runs on numbers that track how far legal rounding could move
//! them, and the compiled code must land within that bound: exactly on it, where the arithmetic is exact.

mod ball;
mod dice;
mod failure;
mod generate;
mod reference;
mod shrink;
mod trial;

use alloc::borrow::Cow;
use core::ops::AddAssign;

pub use failure::{Failure, Mismatch};
pub use generate::Generator;
use reference::Reference;
pub use shrink::shrink;

use crate::state::StateKey;
use crate::{Program, Shader, Target};

/// How many quads to compare on, and which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verifier {
    seed: u64,
    quads: usize,
}

impl Default for Verifier {
    fn default() -> Self {
        Self { seed: 0, quads: 1024 }
    }
}

impl Verifier {
    /// The most quads that are run.
    pub const MAX_QUADS: usize = 65_536;

    /// A verifier that runs 1,024 quads from seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses other inputs.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of quads, from 1 to [`MAX_QUADS`](Self::MAX_QUADS). A program with long loops gets fewer.
    #[must_use]
    pub fn quads(self, quads: usize) -> Self {
        Self { quads: quads.clamp(1, Self::MAX_QUADS), ..self }
    }

    /// Compares a shader from anywhere with its source, under the default state key.
    ///
    /// # Errors
    ///
    /// At the first broken rule or the first pixel that differs.
    pub fn compare(self, program: &Program, shader: &Shader) -> Result<Evidence, Failure> {
        let source = lowered(program, &StateKey::new(), shader.target())?;
        Reference::new(&source, shader.target(), self)?.check_shader(shader)
    }
}

/// The program that reads the same inputs and textures as its microcode does.
fn lowered<'a>(program: &'a Program, key: &StateKey, target: Target) -> Result<Cow<'a, Program>, Failure> {
    if *key == StateKey::new() && program.inputs.is_empty() {
        return Ok(Cow::Borrowed(program));
    }
    key.lower(program, target).map(Cow::Owned).map_err(Failure::Source)
}

/// The pixels on which two programs were found to agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// Those whose results are all exact, or that are killed.
    pub exact: usize,
    /// Those whose results all agree to within rounding.
    pub close: usize,
    /// Those with a result that is undefined, or that rounding could move far. Their other results are compared.
    pub set_aside: usize,
}

impl AddAssign for Evidence {
    fn add_assign(&mut self, other: Self) {
        self.exact += other.exact;
        self.close += other.close;
        self.set_aside += other.set_aside;
    }
}
