//! Where a compilation starts.

use super::options::Options;
use super::pass::{Observer, Pass, Snapshot};
use super::pipeline::{Job, Pipeline};
use super::prepare::Preparation;
use super::search;
use crate::base::error::Error;
use crate::base::target::Target;
use crate::codegen::microcode;
use crate::driver::shader::Shader;
use crate::driver::stats::Stats;
use crate::ir::program::Program;

/// Compiles programs, and keeps its buffers from one to the next.
///
/// Once warm it allocates only for the shader that it returns. The result never depends on what it has
/// compiled before. Use one for each thread.
///
/// ```
/// use r300c::{Compiler, Options, Program, Target};
///
/// let program: Program = "MUL output[0], input[0], const[0]".parse()?;
/// let shader = Compiler::new().compile(&program, &Options::new(Target::R500))?;
/// assert_eq!(shader.inputs()[0].register, 0);
/// # Ok::<(), r300c::Error>(())
/// ```
#[derive(Default)]
pub struct Compiler {
    pub(super) preparation: Preparation,
    pub(super) pipeline: Pipeline,
    /// The pipeline holds the code of a shader that was returned.
    has_code: bool,
}

impl core::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Compiler").finish_non_exhaustive()
    }
}

/// Parses `text` and compiles it with the default options.
///
/// # Errors
///
/// As for [`Program::parse`] and [`Compiler::compile`].
pub fn compile(text: &str, target: Target) -> Result<Shader, Error> {
    Compiler::new().compile(&Program::parse(text)?, &Options::new(target))
}

impl Compiler {
    /// A compiler with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles `program`. At the `debug` level it logs the program after each pass, why each copy was made, and
    /// why a retry was made or skipped.
    ///
    /// # Errors
    ///
    /// If the program or the options are invalid, if it asks for something that the chip lacks, or if no
    /// attempt fits the chip's limits.
    pub fn compile(&mut self, program: &Program, options: &Options) -> Result<Shader, Error> {
        if log::log_enabled!(log::Level::Debug) {
            return self.compile_observed(program, options, &mut |_, _| {});
        }
        self.run(program, options, None)
    }

    /// Compiles `program`, and shows `observe` the program after each pass of the attempt that is kept.
    ///
    /// # Errors
    ///
    /// As for [`compile`](Self::compile). A program that does not fit is still shown.
    pub fn compile_observed(
        &mut self,
        program: &Program,
        options: &Options,
        observe: &mut dyn FnMut(Pass, Snapshot<'_>),
    ) -> Result<Shader, Error> {
        let mut logged = |pass: Pass, snapshot: Snapshot<'_>| {
            log::debug!("after {pass}:\n{snapshot}");
            observe(pass, snapshot);
        };
        self.run(program, options, Some(&mut logged))
    }

    /// The figures of the latest compile, unless it failed. They are those of [`Stats::of_shader`], without the
    /// cost of decoding.
    pub fn stats(&self) -> Option<Stats> {
        self.has_code.then(|| Stats::of_paired(&self.pipeline.code))
    }

    pub(super) fn run(
        &mut self,
        source: &Program,
        options: &Options,
        mut observer: Observer<'_>,
    ) -> Result<Shader, Error> {
        self.has_code = false;
        source.validate_unless_sealed()?;
        options.validate()?;
        let Self { preparation, pipeline, .. } = self;
        let mut program = preparation.run(source, options, &[], &mut None)?;
        let first = Job { program, options }.first_strategy();
        let mut needs = pipeline.run(Job { program, options }, first, None);
        // Only an attempt can tell which loops lowering must nest.
        let has_long_loops = !pipeline.long_loops().is_empty();
        if has_long_loops || observer.is_some() {
            program = preparation.run(source, options, pipeline.long_loops(), &mut observer)?;
        }
        if has_long_loops {
            needs = pipeline.run(Job { program, options }, first, None);
        }
        let job = Job { program, options };
        let found = needs.and_then(|needs| search::best(pipeline, job, needs));
        if observer.is_some() {
            let strategy = found.as_ref().map_or(first, |found| found.0);
            self.pipeline.run(job, strategy, observer)?;
        }
        found?.1.with_inputs(&self.pipeline.code, program).check(options.target)?;
        debug_assert_eq!(microcode::check_program(&self.pipeline.code), Ok(()));
        let encoded = Shader::encode_checked(&self.pipeline.code);
        let mut shader = encoded
            .map_err(|error| Error::internal(alloc::format!("the code cannot be encoded: {error}")))?;
        shader.declare(program);
        self.has_code = true;
        Ok(shader)
    }
}
