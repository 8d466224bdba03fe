//! What `run`, `render` and `diff` share: a program, and the values that it reads.

mod file;
mod seeded;
mod settings;
mod textures;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use file::ValuesFile;
use r300c::limits::{INTERFACE_REGISTERS, REGISTERS};
use r300c::program::{Register, TextureTarget};
use r300c::sim::{Environment, Simulator, Texture};
use r300c::state::ShadowChannel;
use r300c::{Compiler, Program, Record, Shader, StateKey, Target};
pub use seeded::{Seed, interest};
use settings::Settings;
use textures::SamplerState;

use crate::compiler::OptionArgs;
use crate::diagnostic::{self, label, warn};
use crate::inputs::Input;
use crate::microcode;
use crate::source::{Source, SourceArgs};
use crate::values::{Assignment, Corners, Index, Lists, Unit};

#[derive(clap::Args)]
pub struct SimulateArgs {
    /// An input's value, or its four corners' values with `:` between them
    #[arg(long, value_name = "N=X,Y,Z,W")]
    input: Vec<Assignment<Index<INTERFACE_REGISTERS>, Corners>>,
    /// A draw-time constant
    #[arg(long = "const", value_name = "N=X,Y,Z,W")]
    constant: Vec<Assignment<Index<REGISTERS>, Corners>>,
    /// An input, a constant or a GLSL variable, by its name in the program
    #[arg(long, value_name = "NAME=X,Y,Z,W")]
    set: Vec<Assignment<String, Lists>>,
    /// A JSON object with `uniforms`, `inputs` and `textures`. The other options override it
    #[arg(long, value_name = "FILE.json")]
    values: Option<PathBuf>,
    /// A PNG file, a colour R,G,B,A, or a pattern: checker, gradient, noise or bumps. UNIT can be a GLSL
    /// sampler's name
    #[arg(long, value_name = "UNIT=TEXTURE")]
    texture: Vec<Assignment<Unit, String>>,
    /// Any of nearest, linear; mipmap, mipmap-nearest; repeat, mirror, clamp, mirror-clamp, border
    /// [default: linear,repeat]
    #[arg(long, value_name = "UNIT=MODE,...")]
    sampler: Vec<Assignment<Unit, SamplerState>>,
    #[command(flatten)]
    options: OptionArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
pub struct SubjectArgs {
    /// A program or microcode, FILE#N for the Nth of several programs, or - for standard input
    pub file: PathBuf,
    /// Compile for this chip and run the microcode [default: run the source]
    #[arg(short, long, value_name = "CHIP")]
    pub target: Option<Target>,
}

/// A program that is ready to run.
pub struct Simulation<'a> {
    args: &'a SimulateArgs,
    pub source: Source,
    pub simulator: Simulator,
    file: ValuesFile,
    textures: Textures,
}

/// What the units that a program samples hold.
#[derive(Default)]
struct Textures {
    given: Vec<(u8, Texture)>,
    unset: Vec<UnsetUnit>,
    /// Every number and name under which the program takes a texture.
    keys: Vec<Unit>,
}

struct UnsetUnit {
    unit: u8,
    target: TextureTarget,
    /// The GLSL sampler's name, and the number that the user knows the unit by.
    name: Option<String>,
    number: u16,
}

impl Simulation<'_> {
    /// The values to run with. What is not set comes from `seed`, or else is 0 with a warning.
    pub fn environment(&self, seed: Option<Seed>) -> Result<Environment> {
        let (environment, unset) = self.gather(seed)?;
        unset.iter().filter(|_| seed.is_none()).for_each(|line| warn(line));
        Ok(environment)
    }

    pub fn needs_seed(&self) -> Result<bool> {
        Ok(!self.gather(Some(Seed(0)))?.1.is_empty())
    }

    fn settings(&self) -> Result<(Settings<'_>, Vec<&str>)> {
        self.args.settings(&self.source.program, &self.file)
    }

    fn gather(&self, seed: Option<Seed>) -> Result<(Environment, Vec<String>)> {
        let mut unset = Vec::new();
        let mut environment = self.settings()?.0.environment(seed, &mut unset)?;
        for (unit, texture) in &self.textures.given {
            environment = environment.texture(*unit, texture.clone());
        }
        for UnsetUnit { unit, target, name, number } in &self.textures.unset {
            let remark = name.as_ref().map_or(String::new(), |name| format!(" ({})", label(name)));
            unset.push(format!("texture unit {number}{remark} has no --texture, so it reads 0,0,0,1"));
            if let Some(seed) = seed {
                let texture = seed.texture(name.as_deref().unwrap_or(&number.to_string()), *target)?;
                environment = environment.texture(*unit, texture);
            }
        }
        Ok((environment, unset))
    }
}

impl SimulateArgs {
    /// Every option that may name a file to read.
    pub fn files(&self) -> Vec<PathBuf> {
        let textures = self.texture.iter().map(|texture| PathBuf::from(&texture.value));
        textures.chain(self.options.state.file().cloned()).chain(self.values.clone()).collect()
    }

    /// With no values set.
    pub fn unset(options: OptionArgs, source: SourceArgs) -> Self {
        let (input, constant, set, texture, sampler) = Default::default();
        Self { input, constant, set, values: None, texture, sampler, options, source }
    }

    /// Loads a program, and compiles it if there is a `target`.
    pub fn load(&self, input: &Input, target: Option<Target>) -> Result<Simulation<'_>> {
        self.load_telling(input, target, diagnostic::print)
    }

    /// Loads a program whose warnings have been shown already, to run from its source.
    pub fn load_quietly(&self, input: &Input) -> Result<Simulation<'_>> {
        self.load_telling(input, None, |_| {})
    }

    fn load_telling(&self, input: &Input, target: Option<Target>, tell: fn(&str)) -> Result<Simulation<'_>> {
        let given = input.microcode(target).map(|records| only_shader(input, &records?)).transpose()?;
        let source = match &given {
            Some(shader) => Source::standing_for(shader, input.path.clone()),
            None => self.source.load(input).inspect(|source| tell(&source.warnings()))?,
        };
        let (program, mut key) = (&source.program, self.options.state.load()?);
        let file = self.values.as_deref().map(ValuesFile::load).transpose()?.unwrap_or_default();
        let textures = self.textures(program, &self.settings(program, &file)?.0, &file, &mut key)?;
        let simulator = match (&given, target) {
            (Some(shader), _) => Simulator::microcode(shader),
            (_, Some(target)) => Compiler::new()
                .compile(program, &self.options.with_key(target, key))
                .and_then(|shader| Simulator::microcode(&shader)),
            (None, None) => key.lower(program, Target::R500).and_then(|lowered| Simulator::source(&lowered)),
        };
        let simulator = simulator.map_err(|error| source.refusal(&error))?;
        Ok(Simulation { args: self, source, simulator, file, textures })
    }

    /// Objects to each value that none of the programs reads: a name is an error, and a number gets a warning.
    pub fn check_names(&self, simulations: &[Simulation<'_>]) -> Result<()> {
        let all: Vec<_> = simulations.iter().map(Simulation::settings).collect::<Result<_>>()?;
        let (settings, unknown) = &all[0];
        let mut unread = Vec::new();
        for name in unknown.iter().filter(|name| all.iter().all(|(_, unknown)| unknown.contains(name))) {
            let is_option = self.set.iter().any(|set| set.key == *name);
            ensure!(
                !is_option,
                "nothing that the program reads is named `{}`: {}",
                label(name),
                settings.known_names()
            );
            unread.push(label(name));
        }
        if !unread.is_empty() {
            warn(&format!("the program does not read {}", unread.join(", ")));
        }
        for register in settings
            .unread()
            .iter()
            .filter(|register| all.iter().all(|(other, _)| other.unread().contains(register)))
        {
            warn(&format!("{register} is set, but the program does not read it"));
        }
        let given = self
            .texture
            .iter()
            .map(|texture| &texture.key)
            .chain(self.sampler.iter().map(|sampler| &sampler.key));
        let is_unsampled =
            |unit: &&Unit| simulations.iter().all(|simulation| !simulation.textures.keys.contains(unit));
        for unit in given.filter(is_unsampled).collect::<BTreeSet<_>>() {
            match unit {
                Unit::Number(number) => {
                    warn(&format!("texture unit {number} is set, but the program does not sample it"))
                }
                Unit::Name(name) => {
                    bail!(
                        "`{}` is no texture unit's number, and no sampler that the program reads",
                        label(name)
                    )
                }
            }
        }
        Ok(())
    }

    /// The file's values, then the options'; and the names among them that the program does not have.
    fn settings<'a>(
        &'a self,
        program: &'a Program,
        file: &'a ValuesFile,
    ) -> Result<(Settings<'a>, Vec<&'a str>)> {
        let (mut settings, mut unknown) = (Settings::new(program), Vec::new());
        for (name, numbers) in file.uniforms.iter().chain(&file.inputs) {
            if !settings.set(name, &Lists(vec![numbers.flatten()]))? {
                unknown.push(name.as_str());
            }
        }
        self.input.iter().for_each(|input| settings.set_register(Register::Input(input.key.0), input.value));
        self.constant
            .iter()
            .for_each(|constant| settings.set_register(Register::Const(constant.key.0), constant.value));
        for Assignment { key, value } in &self.set {
            if !settings.set(key, value)? {
                unknown.push(key);
            }
        }
        Ok((settings, unknown))
    }

    /// The texture for each unit that is sampled. A comparison that the file asks for goes into `key`.
    fn textures(
        &self,
        program: &Program,
        settings: &Settings<'_>,
        file: &ValuesFile,
        key: &mut StateKey,
    ) -> Result<Textures> {
        let samplers = program.instructions().iter().filter_map(|instruction| instruction.sampler);
        let targets: BTreeMap<_, _> = samplers.map(|sampler| (sampler.unit, sampler.target)).collect();
        let mut textures = Textures::default();
        for (unit, target) in targets {
            // As in OpenGL, a sampler that a file does not set is 0.
            let (name, number) = match settings.sampler(unit) {
                Some((sampler, number)) => (Some(sampler.name()), number.or(self.values.as_ref().map(|_| 0))),
                None => (None, None),
            };
            let number = number.unwrap_or(unit.into());
            let keys = [Some(Unit::Number(number)), name.map(|name| Unit::Name(name.into()))];
            textures.keys.extend(keys.iter().flatten().cloned());
            let texture = if let Some(name) = last_for(&self.texture, &keys) {
                textures::load(name, target)?
            } else if let Some(image) = file.textures.get(&number) {
                let context = || format!("cannot use texture {number} of the values");
                if let Some(function) = image.compare().with_context(context)? {
                    let luminance = [
                        ShadowChannel::Result,
                        ShadowChannel::Result,
                        ShadowChannel::Result,
                        ShadowChannel::One,
                    ];
                    *key = key.with_texture(
                        unit,
                        key.texture(unit).with_compare(Some(function)).with_swizzle(luminance),
                    );
                }
                image.texture(target).with_context(context)?
            } else {
                textures.unset.push(UnsetUnit { unit, target, name: name.map(String::from), number });
                continue;
            };
            textures
                .given
                .push((unit, last_for(&self.sampler, &keys).cloned().unwrap_or_default().apply(texture)));
        }
        Ok(textures)
    }
}

fn only_shader(input: &Input, records: &[Record]) -> Result<Shader> {
    let name = label(input.name());
    let [record] = records else { bail!("{name} holds {} shaders, and only one can be run", records.len()) };
    let shader = record.shader().map_err(|reason| anyhow!("{name} records a refusal: {}", label(reason)))?;
    microcode::runnable(shader).context(name)
}

fn last_for<'a, V>(assignments: &'a [Assignment<Unit, V>], keys: &[Option<Unit>]) -> Option<&'a V> {
    let is_wanted =
        |assignment: &&Assignment<Unit, V>| keys.iter().flatten().any(|key| *key == assignment.key);
    assignments.iter().rfind(is_wanted).map(|assignment| &assignment.value)
}
