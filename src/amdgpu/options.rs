//! What the driver tells the optimiser.

use alloc::vec::Vec;

/// The driver's offset table and keep set, and the choice of clean-ups.
#[derive(Clone, Debug)]
pub struct Options {
    pub(super) offsets: Option<Vec<u8>>,
    pub(super) keep: Vec<u8>,
    pub(super) cleanup: bool,
    pub(super) library: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { offsets: None, keep: Vec::new(), cleanup: true, library: false }
    }
}

impl Options {
    /// Sets the offset table, one code for each shader output: a slot (0 to 31), a default value
    /// (64 to 67) or 255 for none. Without a table, output n is in slot n if that is exported.
    #[must_use]
    pub fn offsets(self, table: impl Into<Vec<u8>>) -> Self {
        Self { offsets: Some(table.into()), ..self }
    }

    /// Names the slots that must survive, because point sprites can override them at draw time.
    #[must_use]
    pub fn keep(self, slots: impl Into<Vec<u8>>) -> Self {
        Self { keep: slots.into(), ..self }
    }

    /// Chooses whether dead allocas, trivial phis and selects, and unused functions are removed
    /// first. They are by default.
    #[must_use]
    pub fn cleanup(self, cleanup: bool) -> Self {
        Self { cleanup, ..self }
    }

    /// Chooses whether the clean-ups spare externally visible definitions. They do not by default.
    #[must_use]
    pub fn library(self, library: bool) -> Self {
        Self { library, ..self }
    }
}
