//! The shader itself.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::base::error::Error;
use crate::base::limits;
use crate::base::target::Target;
use crate::codegen::microcode::{self, RegisterWrite};
use crate::ir::paired::{ConstantSource, FetchOp, InputPlacement, PairedInstruction, PairedProgram, Step};
use crate::ir::program::{InputMeaning, Mask, Program, Property, Register, Variable};
use crate::text::listing::Listing;
use crate::text::rc::Quoted;

/// An input that a shader reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Input {
    /// The `n` of `input[n]`.
    pub input: u16,
    /// The hardware temporary that the rasteriser must fill.
    pub register: u16,
    /// The channels that are read.
    pub channels: Mask,
    /// What the program declared it to be.
    pub meaning: Option<InputMeaning>,
}

impl Input {
    /// The vertex output that feeds it: its meaning, or `Generic(n)` for an `input[n]` that declares none.
    pub fn routed_meaning(&self) -> InputMeaning {
        self.meaning.unwrap_or(InputMeaning::Generic(self.input as u8))
    }
}

/// What a program does to the world outside its registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Effects {
    pub texture_units: u16,
    pub colors: [Mask; limits::COLOR_TARGETS],
    pub writes_depth: bool,
    pub kills: bool,
}

impl Effects {
    fn of(program: &PairedProgram) -> Self {
        let mut effects = Self::default();
        for instruction in program.instructions.unordered() {
            match instruction {
                PairedInstruction::Alu(pair)
                    if (pair.rgb.output | pair.alpha.output).is_empty() && !pair.writes_depth => {}
                PairedInstruction::Alu(pair) => {
                    effects.writes_depth |= pair.writes_depth;
                    // The encoder refuses a unit or a target that is out of range.
                    for half in [&pair.rgb, &pair.alpha] {
                        effects.colors[usize::from(half.target) % limits::COLOR_TARGETS] |= half.output;
                    }
                }
                PairedInstruction::Fetch(fetch) if fetch.op == FetchOp::Kil => effects.kills = true,
                PairedInstruction::Fetch(fetch) => {
                    effects.texture_units |= 1u16.wrapping_shl(fetch.unit.into())
                }
                PairedInstruction::Flow(_) => {}
            }
        }
        effects
    }
}

/// Microcode for one chip, with the inputs and constants that it expects.
///
/// `Display` gives the paired listing, with each instruction's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shader {
    pub(super) target: Target,
    pub(super) registers: Vec<RegisterWrite>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) constants: Vec<[ConstantSource; 4]>,
    pub(crate) derived: Vec<Step>,
    /// Sorted by register.
    pub(crate) names: Vec<(Register, String)>,
    pub(crate) variables: Vec<Variable>,
    pub(super) effects: Effects,
    pub(crate) color_to_all_targets: bool,
    pub(crate) origin_upper_left: bool,
}

impl Shader {
    /// Encodes a paired program, instruction for instruction.
    ///
    /// # Errors
    ///
    /// If the chip cannot express an instruction, or the program is past one of its limits.
    pub fn encode(program: &PairedProgram) -> Result<Self, Error> {
        microcode::check_program(program).and_then(|()| Self::encode_checked(program))
    }

    /// The same for a program that is known to suit its chip. An ALU swizzle that the chip lacks is still an error.
    pub(crate) fn encode_checked(program: &PairedProgram) -> Result<Self, Error> {
        let effects = Effects::of(program);
        let input = |&InputPlacement { input, register, channels }| Input {
            input,
            register,
            channels,
            meaning: None,
        };
        Ok(Self {
            target: program.target,
            registers: microcode::encode(program, effects.writes_depth)?,
            inputs: program.inputs.iter().map(input).collect(),
            constants: program.constants.clone(),
            derived: program.derived.clone(),
            names: Vec::new(),
            variables: Vec::new(),
            effects,
            color_to_all_targets: false,
            origin_upper_left: false,
        })
    }

    /// Copies what `source` declares about the inputs and constants that the shader reads.
    pub(crate) fn declare(&mut self, source: &Program) {
        self.color_to_all_targets = source.has_property(Property::ColorToAllTargets);
        self.origin_upper_left = source.has_property(Property::OriginUpperLeft);
        self.variables.clone_from(&source.variables);
        for input in &mut self.inputs {
            input.meaning = source.input(input.input);
        }
        let is_read = |register| match register {
            Register::Input(index) => self.inputs.iter().any(|input| input.input == index),
            Register::Const(index) => self.uniforms().any(|read| read == index),
            _ => false,
        };
        let names = source.names.iter().filter(|&(register, _)| is_read(register));
        self.names = names.map(|(register, name)| (register, name.clone())).collect();
    }

    /// A shader from register writes made elsewhere, such as a driver's dump.
    ///
    /// The writes are kept as they are. [`decode`](Self::decode) says whether they load a program; if they
    /// do not, the shader reports no textures, outputs or kills.
    pub fn from_registers(target: Target, registers: Vec<RegisterWrite>) -> Self {
        let decoded = microcode::decode(target, &registers);
        Self {
            target,
            registers,
            inputs: Vec::new(),
            constants: Vec::new(),
            derived: Vec::new(),
            names: Vec::new(),
            variables: Vec::new(),
            effects: decoded.map(|decoded| Effects::of(&decoded.program)).unwrap_or_default(),
            color_to_all_targets: false,
            origin_upper_left: false,
        }
    }

    /// Reads the microcode back. Encoding the result gives the same instruction words.
    ///
    /// # Errors
    ///
    /// If the writes load no whole program, or use a reserved code, predication, calls or relative addresses.
    pub fn decode(&self) -> Result<PairedProgram, Error> {
        let program = self.decode_with_words()?.program;
        microcode::check_harmless(&program).map(|()| program)
    }

    pub(crate) fn listing(&self) -> Result<String, Error> {
        let decoded = self.decode_with_words()?;
        Ok(format!("{}{}", self.remarks(), Listing { program: &decoded.program, words: &decoded.words }))
    }

    /// What the source declared, as comments.
    fn remarks(&self) -> String {
        let meanings = self
            .inputs
            .iter()
            .filter_map(|input| Some(format!("# input[{}] is {}\n", input.input, input.meaning?)));
        let names = self.names.iter().map(|(register, name)| match register {
            Register::Const(index) => format!("# uniform[{index}] is named {}\n", Quoted(name)),
            _ => format!("# {register} is named {}\n", Quoted(name)),
        });
        let broadcast = self.color_to_all_targets.then(|| "# color[0] goes to every bound target\n".into());
        let variables = self.variables.iter().map(|variable| format!("# {variable}\n"));
        variables.chain(meanings).chain(names).chain(broadcast).collect()
    }

    /// Unlike [`decode`](Self::decode), this takes any bit that the paired form has no field for.
    pub(crate) fn decode_with_words(&self) -> Result<microcode::Decoded, Error> {
        let mut decoded = microcode::decode(self.target, &self.registers)?;
        let placement =
            |&Input { input, register, channels, .. }| InputPlacement { input, register, channels };
        decoded.program.inputs = self.inputs.iter().map(placement).collect();
        decoded.program.constants.clone_from(&self.constants);
        decoded.program.derived.clone_from(&self.derived);
        Ok(decoded)
    }

    /// The chip that it is for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The writes that load the program, in order. The compiler's own include no constants.
    pub fn registers(&self) -> &[RegisterWrite] {
        &self.registers
    }

    /// The inputs that are read, and where each must be put.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// What each constant slot must hold.
    pub fn constants(&self) -> &[[ConstantSource; 4]] {
        &self.constants
    }

    /// The arithmetic that gives each [`ConstantSource::Derived`], in order. It is empty unless the shader was
    /// compiled with [`hoist`](crate::Options::hoist).
    pub fn derived(&self) -> &[Step] {
        &self.derived
    }

    /// The `n` of each draw-time `const[n]` that a slot or a step reads. One may come more than once.
    pub fn uniforms(&self) -> impl Iterator<Item = u16> {
        let sources =
            self.constants.as_flattened().iter().chain(self.derived.iter().flat_map(Step::operands));
        sources.filter_map(
            |source| if let ConstantSource::Uniform(index, _) = *source { Some(index) } else { None },
        )
    }

    /// The name that the program gave to an input or a draw-time constant that is read.
    pub fn name(&self, register: Register) -> Option<&str> {
        let at = self.names.binary_search_by_key(&register, |(named, _)| *named).ok()?;
        Some(&self.names[at].1)
    }

    /// The uniforms, samplers and varyings of a GLSL shader, and where each went. They are the program's, so
    /// they are the same for every chip and state key.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The GLSL variable with this name, such as `lights[1].color`, if it is read.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name() == name)
    }

    /// The texture units that are sampled: bit `n` for unit `n`.
    pub fn texture_units(&self) -> u16 {
        self.effects.texture_units
    }

    /// The channels that are written, for each colour target.
    pub fn colors_written(&self) -> [Mask; limits::COLOR_TARGETS] {
        self.effects.colors
    }

    /// Whether the driver must send colour 0 to every bound target.
    pub fn color_to_all_targets(&self) -> bool {
        self.color_to_all_targets
    }

    /// Whether the viewport given at draw time must count the window position's rows from the top.
    pub fn origin_upper_left(&self) -> bool {
        self.origin_upper_left
    }

    /// Whether it writes depth, so that early Z must be off.
    pub fn writes_depth(&self) -> bool {
        self.effects.writes_depth
    }

    /// Whether it can discard a pixel. On R300 and R400 that needs texture unit 0 to be enabled.
    pub fn kills(&self) -> bool {
        self.effects.kills
    }
}

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.listing() {
            Ok(listing) => f.write_str(&listing),
            Err(error) => writeln!(f, "# cannot be decoded: {error}"),
        }
    }
}
