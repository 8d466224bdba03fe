//! The entry point, which takes a text through every stage.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use super::dialect::{Dialect, Version};
use super::fault::{Place, Result, refuse};
use super::files::Files;
use super::link;
use super::lower::{self, Code};
use super::names::{NameMap, Names};
use super::parse::{Linkage, Parser};
use super::preprocess::{Context, Opener, Preprocessor};
use super::sections::{self, Unit};
use super::token::{Kind, Token};
use super::tree::{FunctionId, Module};
use crate::base::error::{Error, Span};
use crate::base::limits;
use crate::ir::program::{Program, Warning};
use crate::text::scanner::quoted;

/// Reads GLSL with macros defined beforehand, or with `#include`. [`Program::parse`] does without both.
///
/// ```
/// use r300c::front::Glsl;
///
/// let text = "uniform vec4 tint; void main() { gl_FragColor = tint * GAIN; }";
/// let (program, _warnings) = Glsl::new().define("GAIN", "2.0").read(text)?;
/// assert_eq!(program.variables()[0].name(), "tint");
/// # Ok::<(), r300c::Error>(())
/// ```
#[derive(Default)]
pub struct Glsl<'a> {
    definitions: Vec<(&'a str, &'a str)>,
    opener: Option<Box<Opener<'a>>>,
    stub: Option<&'a str>,
}

impl<'a> Glsl<'a> {
    /// A reader with no macros but the language's own, for which `#include` is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Acts as `#define name value` just after the `#version`.
    #[must_use]
    pub fn define(mut self, name: &'a str, value: &'a str) -> Self {
        self.definitions.push((name, value));
        self
    }

    /// Allows `#include`. `open` is given the name in the directive and the [number](Span::file) of the file
    /// that has it, and returns the text or why it cannot. The files that it returns are numbered from 1.
    #[must_use]
    pub fn includes(
        self,
        open: impl FnMut(&str, usize) -> core::result::Result<String, String> + 'a,
    ) -> Self {
        Self { opener: Some(Box::new(open)), ..self }
    }

    /// Reads the functions called `name` as if they only set their results and `out` parameters to 1, or true.
    /// What that saves is their cost.
    #[must_use]
    pub fn stub(self, name: &'a str) -> Self {
        Self { stub: Some(name), ..self }
    }

    /// Reads a fragment shader, or the fragment stages of a `.shader_test` file.
    ///
    /// # Errors
    ///
    /// If the shader is invalid, has another version, or is past a [limit](crate::limits).
    pub fn read(self, text: &'a str) -> core::result::Result<(Program, Vec<Warning>), Error> {
        let (mut program, warnings) = self.translate(text, |context, module, code| {
            let warn =
                |(place, message): (Place, String)| Warning::new(context.files.span(place.used), message);
            let warnings = context.warnings.drain(..).map(warn).collect();
            Ok((link::link(module, &context.names, &context.files, code)?, warnings))
        })?;
        program.seal().map(|()| (program, warnings))
    }

    /// The functions that are inlined into `main`, each with the place of its name.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn functions(self, text: &'a str) -> core::result::Result<Vec<(String, Span)>, Error> {
        self.translate(text, |Context { names, files, .. }, module, code| {
            let inlined = module.functions.iter().zip(code.is_inlined).filter(|&(_, is_inlined)| is_inlined);
            let entries = inlined.filter_map(|(function, _)| {
                Some((names.text(function.name).into(), files.span(function.definition.as_ref()?.place.used)))
            });
            Ok(entries.filter(|(name, _)| name != "main").collect())
        })
    }

    /// Takes `text` as far as code, and has `finish` make something of that.
    fn translate<T>(
        self,
        text: &'a str,
        finish: impl FnOnce(&mut Context<'_>, &Module, Code) -> Result<T>,
    ) -> core::result::Result<T, Error> {
        let text = crate::base::content::content(text)?;
        let mut context = Context {
            files: Files::default(),
            names: Names::new(),
            opener: self.opener,
            included: 0,
            work: 0,
            warnings: Vec::new(),
        };
        context.files.add(text.into(), Some(0));
        let definitions = directives(&self.definitions)?.map(|text| context.files.add(text.into(), None));
        let stub = self.stub.map(|name| context.names.intern(name));
        let outcome = parse(&mut context, text, definitions).and_then(|(module, main)| {
            let code = lower::program(&module, &context.names, main, stub)?;
            finish(&mut context, &module, code)
        });
        outcome.map_err(|fault| context.files.error(*fault))
    }
}

/// The caller's definitions as text, if there are any.
fn directives(definitions: &[(&str, &str)]) -> core::result::Result<Option<String>, Error> {
    let mut text = String::new();
    for &(name, value) in definitions {
        let identifier = name.split('(').next().unwrap_or(name);
        let is_name = !identifier.starts_with(|first: char| first.is_ascii_digit())
            && !identifier.is_empty()
            && identifier.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_name || name.contains(['\n', '\r']) || value.contains(['\n', '\r']) {
            let message =
                format!("cannot define {}: a macro has a name, and a value on one line", quoted(name));
            return Err(Error::syntax(Span::default(), message));
        }
        text += &format!("#define {name} {value} \n");
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// All the shaders of a text, and their `main`.
fn parse(context: &mut Context<'_>, text: &str, definitions: Option<usize>) -> Result<(Module, FunctionId)> {
    Place::NOWHERE.within("bytes of GLSL", context.files.bytes(), limits::GLSL_BYTES)?;
    let units = sections::units(text)?;
    Place::NOWHERE.within("fragment shaders in one program", units.len(), limits::GLSL_SHADERS)?;
    let (mut module, mut linkage) = (Module::default(), NameMap::<Linkage>::default());
    for unit in units {
        let (tokens, dialect) = preprocess(context, text, &unit, definitions)?;
        Parser::new(&tokens, dialect, &mut context.names, &mut module, &mut linkage).shader()?;
    }
    let Some(main) = linkage[context.names.intern("main")].first_overload() else {
        refuse!(Place::NOWHERE, "the shader has no `void main()`")
    };
    Ok((module, main))
}

/// With no `#version`, a shader is GLSL 1.10, unless it has a `precision` statement, which only ES can.
fn preprocess(
    context: &mut Context<'_>,
    text: &str,
    unit: &Unit,
    definitions: Option<usize>,
) -> Result<(Vec<Token>, Dialect)> {
    let is_guessed = Cell::new(false);
    let guess = || {
        unit.default_version(text)
            .inspect(|required| is_guessed.set(required.is_none()))
            .map(|required| required.unwrap_or(Version::Glsl110))
    };
    let warnings = context.warnings.len();
    let (tokens, dialect) = Preprocessor::new(context, unit.range.clone()).run(guess, definitions)?;
    if is_guessed.get() && has_precision_statement(&tokens, &mut context.names) {
        context.warnings.truncate(warnings);
        return Preprocessor::new(context, unit.range.clone()).run(|| Ok(Version::Es100), definitions);
    }
    Ok((tokens, dialect))
}

fn has_precision_statement(tokens: &[Token], names: &mut Names) -> bool {
    let precision = names.intern("precision");
    tokens.windows(2).any(|pair| {
        matches!(pair[0].kind, Kind::Name(name) if name == precision)
            && matches!(pair[1].kind.text(names), Some("lowp" | "mediump" | "highp"))
    })
}
