//! Makes programs without text.

mod operations;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::{
    Channel, Constant, File, InputMeaning, Instruction, OutputBinding, Program, Property, Register,
    StateConstant,
};
use crate::base::limits;
use crate::{Error, Span};

/// Until the highest uniform is known, declared constants are numbered from here.
const PROVISIONAL: u16 = limits::REGISTERS as u16;

/// Makes a [`Program`], with a method for each opcode. Mistakes are reported by [`finish`](Self::finish).
///
/// ```
/// use r300c::program::{Builder, Channel, InputMeaning, Mask, Sampler, TextureTarget};
///
/// let mut b = Builder::new();
/// let (uv, tint) = (b.input(InputMeaning::TexCoord(0)), b.uniform(0));
/// let (texel, color) = (b.temp(), b.color(0));
/// b.tex(texel, uv, Sampler::new(TextureTarget::D2, 0));
/// b.mul(color.masked(Mask::XYZ), texel, tint).saturate = true;
/// b.mov(color.masked(Mask::W), tint.splat(Channel::X));
///
/// let text = "input[0] = texcoord[0]
///             output[0] = color[0]
///             TEX temp[0], input[0], 2D[0]
///             MUL_SAT output[0].xyz, temp[0], const[0]
///             MOV output[0].w, const[0].xxxx";
/// assert_eq!(b.finish()?, text.parse()?);
/// # Ok::<(), r300c::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub(crate) program: Program,
    /// The place that instructions and errors are given.
    pub(crate) span: Span,
    /// Whether instructions are marked precise.
    pub(crate) precise: bool,
    /// One more than the highest temporary that is taken.
    pub(crate) temps: u16,
    uniforms: u16,
    constants: Vec<Constant>,
    immediates: BTreeMap<[u32; 4], Register>,
    names: BTreeMap<Register, String>,
    error: Option<Error>,
}

impl Builder {
    /// A builder with an empty program.
    pub fn new() -> Self {
        Self::default()
    }

    /// A new temporary.
    pub fn temp(&mut self) -> Register {
        let index = self.checked(File::TEMPS, self.temps.into());
        self.temps = self.temps.max(index + 1);
        Register::Temp(index)
    }

    /// The input with this meaning. Inputs are numbered in the order that they are first asked for.
    pub fn input(&mut self, meaning: InputMeaning) -> Register {
        let index = self.checked(File::INPUTS, self.program.inputs.place_of(&meaning));
        self.program.set_input(index, meaning);
        Register::Input(index)
    }

    /// The output that goes to this colour target.
    pub fn color(&mut self, target: u8) -> Register {
        self.output(OutputBinding::Color(target))
    }

    /// The output whose `channel` is the depth.
    pub fn depth(&mut self, channel: Channel) -> Register {
        self.output(OutputBinding::Depth(channel))
    }

    /// `const[index]`, which the driver supplies at draw time.
    pub fn uniform(&mut self, index: u16) -> Register {
        let index = self.checked(File::CONSTS, index.into());
        self.uniforms = self.uniforms.max(index + 1);
        Register::Const(index)
    }

    /// A constant with these values. [`finish`](Self::finish) numbers it after the uniforms.
    pub fn immediate(&mut self, values: [f32; 4]) -> Register {
        let bits = values.map(f32::to_bits);
        if let Some(&known) = self.immediates.get(&bits) {
            return known;
        }
        let register = self.declare(Constant::Immediate(values));
        if self.error.is_none() {
            self.immediates.insert(bits, register);
        }
        register
    }

    /// A constant that follows from the driver's state. [`finish`](Self::finish) numbers it after the uniforms.
    pub fn state(&mut self, state: StateConstant) -> Register {
        match self.constants.iter().position(|known| *known == Constant::State(state)) {
            Some(number) => Register::Const(PROVISIONAL + number as u16),
            None => self.declare(Constant::State(state)),
        }
    }

    /// Names an input or a constant, and gives it back.
    pub fn named(&mut self, register: Register, name: impl Into<String>) -> Register {
        self.names.insert(register, name.into());
        register
    }

    /// Declares a property of the whole program.
    pub fn property(&mut self, property: Property) {
        self.program.set_property(property, true);
    }

    /// Adds any instruction, and lends it so that modifiers can be set.
    pub fn push(&mut self, mut instruction: Instruction) -> &mut Instruction {
        if instruction.span == Span::default() {
            instruction.span = Span::of_instruction(self.program.instructions.len());
        }
        let at = self.program.instructions.push(instruction);
        &mut self.program.instructions[at]
    }

    /// The valid program, or the first mistake.
    pub fn finish(mut self) -> Result<Program, Error> {
        self.status()?;
        let mut first = self.uniforms;
        self.program.instructions.for_each_mut(|instruction| {
            instruction.for_each_source_register(|register| {
                if let Register::Const(index @ ..PROVISIONAL) = *register {
                    first = first.max(index + 1);
                }
            });
        });
        if usize::from(first) + self.constants.len() > File::CONSTS.limit {
            return Err(File::CONSTS.exhausted(Span::default()));
        }
        let provisional = usize::from(PROVISIONAL)..usize::from(PROVISIONAL) + self.constants.len();
        let renumber = |register: &mut Register| match register {
            Register::Const(index) if provisional.contains(&usize::from(*index)) => {
                *index = *index - PROVISIONAL + first;
            }
            _ => {}
        };
        let mut program = self.program;
        program.instructions.for_each_mut(|instruction| instruction.for_each_source_register(renumber));
        (first..).zip(self.constants).for_each(|(index, constant)| program.set_constant(index, constant));
        for (mut register, name) in self.names {
            renumber(&mut register);
            program.set_name(register, name);
        }
        program.seal()?;
        Ok(program)
    }

    /// Fails once a limit has been passed, so that a reader can stop early.
    pub(crate) fn status(&self) -> Result<(), Error> {
        self.error
            .clone()
            .map_or_else(|| Program::check_length(self.program.instructions.len(), self.span), Err)
    }

    fn output(&mut self, binding: OutputBinding) -> Register {
        let index = self.checked(File::OUTPUTS, self.program.outputs.place_of(&binding));
        self.program.set_output(index, binding);
        Register::Output(index)
    }

    fn declare(&mut self, constant: Constant) -> Register {
        let number = self.checked(File::CONSTS, self.constants.len());
        if usize::from(number) == self.constants.len() {
            self.constants.push(constant);
        }
        Register::Const(PROVISIONAL + number)
    }

    /// `index`, or else 0 with the error noted.
    fn checked(&mut self, file: File, index: usize) -> u16 {
        if index < file.limit {
            return index as u16;
        }
        let next = Span::of_instruction(self.program.instructions.len());
        self.error.get_or_insert(file.exhausted(if self.span == Span::default() { next } else { self.span }));
        0
    }
}
