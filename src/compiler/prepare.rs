//! The passes that edit the source program. They run once, however many attempts follow.

use super::options::Options;
use super::pass::{Observer, Pass, Snapshot, show};
use crate::base::error::Error;
use crate::ir::liveness::Liveness;
use crate::ir::program::{Id, Program};
use crate::ir::state::StateKey;
use crate::opt::lower::{self, Lowering};

#[derive(Default)]
pub struct Preparation {
    /// The caller's program is copied here when a pass first has something to change.
    copy: Program,
    lowering: Lowering,
    liveness: Liveness,
}

struct CopyOnWrite<'a> {
    source: Option<&'a Program>,
    copy: &'a mut Program,
}

impl<'a> CopyOnWrite<'a> {
    fn get(&self) -> &Program {
        self.source.unwrap_or(self.copy)
    }

    fn edit(&mut self) -> &mut Program {
        if let Some(source) = self.source.take() {
            self.copy.instructions.copy_from(&source.instructions);
            self.copy.copy_declarations(source);
        }
        self.copy
    }

    fn into_ref(self) -> &'a Program {
        self.source.unwrap_or(self.copy)
    }

    fn show(&self, pass: Pass, observer: &mut Observer<'_>) {
        debug_assert_eq!(self.get().validate(), Ok(()));
        show(pass, Snapshot::Plain(self.get()), observer);
    }
}

impl Preparation {
    /// Lowers a valid program, and removes its dead code. `long_loops` is what an attempt found in an earlier result.
    pub fn run<'a>(
        &'a mut self,
        source: &'a Program,
        options: &Options,
        long_loops: &[Id],
        observer: &mut Observer<'_>,
    ) -> Result<&'a Program, Error> {
        let mut program = CopyOnWrite { source: Some(source), copy: &mut self.copy };
        if lower::is_needed(source, &options.state, options.target) {
            self.lowering.run(program.edit(), &options.state, options.target)?;
        }
        if !long_loops.is_empty() {
            self.lowering.nest_loops(program.edit(), long_loops)?;
        }
        program.show(Pass::Lower, observer);

        self.liveness.analyse(program.get(), |output| StateKey::new().live_outputs(program.get(), output));
        if !self.liveness.dead().is_empty() {
            self.liveness.remove_dead_code(program.edit());
        }
        program.show(Pass::Deadcode, observer);
        Ok(program.into_ref())
    }
}
