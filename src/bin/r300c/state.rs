//! Loading the user's state key.

use std::path::PathBuf;

use r300c::StateKey;

use crate::diagnostic::Refusal;
use crate::files::{self, Kind};

/// The driver state to compile for.
#[derive(clap::Args, Clone)]
pub struct StateArgs {
    /// The state key, as JSON: shadow comparison, wrapping, bound targets and so on
    #[arg(long, value_name = "FILE.json")]
    state: Option<PathBuf>,
}

impl StateArgs {
    pub fn file(&self) -> Option<&PathBuf> {
        self.state.as_ref()
    }

    /// The key in the file, or the default.
    pub fn load(&self) -> Result<StateKey, Refusal> {
        let Some(path) = &self.state else { return Ok(StateKey::new()) };
        let text = files::read_text(path, Kind::STATE_KEY)?;
        text.parse().map_err(|error| Refusal::of(&error, path, &text))
    }
}
