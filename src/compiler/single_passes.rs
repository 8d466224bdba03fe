//! Each pass by itself, for testing it on a program written by hand.

use super::entry::Compiler;
use super::options::Options;
use super::pass::Pass;
use super::pipeline::Job;
use crate::base::error::{Error, Span};
use crate::codegen::hazards::Hazards;
use crate::codegen::regalloc::{Allocator, Checker};
use crate::ir::paired::PairedProgram;
use crate::ir::program::Program;
use crate::opt::deadcode;
use crate::opt::strategy::Strategy;

impl Compiler {
    /// Runs one of the passes that leave a source program, up to [`Pass::Combine`], by itself.
    ///
    /// `Combine` works on what `Simplify` builds, so it includes that. The later passes are
    /// [`pair`](Self::pair), [`PairedProgram::allocate_registers`] and [`PairedProgram::mark_hazards`].
    ///
    /// ```
    /// use r300c::{Compiler, Options, Pass, Target};
    ///
    /// let program = "MOV temp[0], input[0]\nMUL output[0], temp[0], none.1111".parse()?;
    /// let simpler = Compiler::new().run_pass(Pass::Simplify, &program, &Options::new(Target::R300))?;
    /// assert_eq!(simpler.instructions().len(), 1);
    /// # Ok::<(), r300c::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the program is invalid or asks for something that the chip lacks, or the pass is a later one.
    pub fn run_pass(&mut self, pass: Pass, program: &Program, options: &Options) -> Result<Program, Error> {
        let live_code = || {
            let mut edited = program.clone();
            deadcode::eliminate(&mut edited, |output| options.state.live_outputs(program, output))
                .map(|()| edited)
        };
        match pass {
            Pass::Lower => options.state.lower(program, options.target),
            Pass::Deadcode => live_code(),
            Pass::Simplify | Pass::Combine => {
                let (program, pipeline) = (&live_code()?, &mut self.pipeline);
                let job = Job { program, options };
                let plan = job.plan(job.first_strategy());
                pipeline.simplify(program, &plan)?;
                if pass == Pass::Combine {
                    pipeline.combine(&plan);
                }
                Ok(pipeline.raise(program))
            }
            _ => Err(Error::invalid(
                Span::default(),
                alloc::format!("`{pass}` leaves no source program: see `Compiler::pair`"),
            )),
        }
    }

    /// Places and pairs the operations of `program` as they are written, with no fusing, into instructions with
    /// virtual registers and no hazard bits. The result need not fit the chip.
    ///
    /// ```
    /// use r300c::{Compiler, Options, Shader, Target};
    ///
    /// let program = "FRC output[0].xyz, input[0]\nRCP output[0].w, input[1].x".parse()?;
    /// let mut paired = Compiler::new().pair(&program, &Options::new(Target::R500))?;
    /// assert_eq!(paired.instructions().len(), 1);
    /// paired.allocate_registers()?;
    /// paired.mark_hazards();
    /// let shader = Shader::encode(&paired)?;
    /// # Ok::<(), r300c::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the program is invalid or asks for something that the chip lacks.
    pub fn pair(&mut self, program: &Program, options: &Options) -> Result<PairedProgram, Error> {
        program.validate()?;
        let (source, strategy) = (program, Strategy::default_for(options.target));
        let plan = Job { program, options }.plan(Strategy { fuse: false, vectorise: false, ..strategy });
        let mut program = self.preparation.run(source, options, &[], &mut None)?;
        self.pipeline.simplify(program, &plan)?;
        if !self.pipeline.long_loops().is_empty() {
            program = self.preparation.run(source, options, self.pipeline.long_loops(), &mut None)?;
            self.pipeline.simplify(program, &plan)?;
        }
        self.pipeline.combine(&plan);
        self.pipeline.pair(program, &mut { plan }, &mut None)?;
        Ok(self.pipeline.code.clone())
    }
}

impl PairedProgram {
    /// Takes the temporaries to be virtual, and maps them onto as few real ones as it can. Inputs come first, in order.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Internal`](crate::ErrorKind::Internal) if the result fails its check, as it may if the
    /// program's jumps are not those of nested branches and loops.
    pub fn allocate_registers(&mut self) -> Result<(), Error> {
        self.temporaries = self.temporaries_needed();
        let mut checker = Checker::default();
        checker.record(self);
        Allocator::default().run(self, &[]);
        checker.check(self)
    }

    /// Sets the `NOP` bits and the waits that the instructions need, given each block's `SEM_ACQUIRE`.
    pub fn mark_hazards(&mut self) {
        Hazards::default().run(self);
    }
}
