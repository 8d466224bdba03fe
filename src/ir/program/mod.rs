//! The source program: a linked list of vector instructions, and its declarations.

mod builder;
mod channel;
pub(crate) mod channel_set;
mod declaration;
mod instruction;
mod opcode;
mod operand;
mod validate;
mod variable;
mod warning;

use alloc::string::String;
use alloc::vec::Vec;

pub use builder::Builder;
pub use channel::{Channel, Channels, Mask, Select, Swizzle};
pub(crate) use declaration::Table;
pub use declaration::{Constant, InputMeaning, OutputBinding, Property, StateConstant};
pub use instruction::Instruction;
pub use opcode::Opcode;
pub(crate) use opcode::Shape;
pub(crate) use operand::File;
pub use operand::{Destination, Literal, Omod, Presubtract, Register, Sampler, Source, Test, TextureTarget};
pub use variable::{BasicType, Location, ScalarKind, Variable};
pub use warning::Warning;

use crate::base::limits;
pub use crate::base::list::{Id, List};

/// A fragment program, before its instructions are paired.
#[derive(Clone, Default, PartialEq)]
pub struct Program {
    pub(crate) instructions: List<Instruction>,
    pub(crate) constants: Table<u16, Constant>,
    pub(crate) inputs: Table<u16, InputMeaning>,
    pub(crate) outputs: Table<u16, OutputBinding>,
    pub(crate) names: Table<Register, String>,
    pub(crate) variables: Vec<Variable>,
    /// One bit for each [`Property`].
    pub(crate) properties: u8,
    pub(crate) seal: Seal,
}

impl Program {
    /// A program with no instructions or declarations.
    pub fn new() -> Self {
        Self::default()
    }

    /// The instructions.
    pub fn instructions(&self) -> &List<Instruction> {
        &self.instructions
    }

    /// The instructions, for editing.
    pub fn instructions_mut(&mut self) -> &mut List<Instruction> {
        self.seal = Seal::default();
        &mut self.instructions
    }

    /// The declared value of `const[index]`, or `None` if it is supplied at draw time.
    pub fn constant(&self, index: u16) -> Option<Constant> {
        self.constants.get_by_index(index).copied()
    }

    /// Declares the value of `const[index]`.
    pub fn set_constant(&mut self, index: u16, constant: Constant) {
        self.constants.set(index, constant);
    }

    /// The declared meaning of `input[index]`.
    pub fn input(&self, index: u16) -> Option<InputMeaning> {
        self.inputs.get(index).copied()
    }

    /// Declares the meaning of `input[index]`.
    pub fn set_input(&mut self, index: u16, meaning: InputMeaning) {
        self.inputs.set(index, meaning);
    }

    /// Where `output[index]` goes. In a program that binds no output, `output[n]` is colour `n`.
    pub fn output(&self, index: u16) -> Option<OutputBinding> {
        if self.outputs.is_empty() {
            (usize::from(index) < limits::COLOR_TARGETS).then_some(OutputBinding::Color(index as u8))
        } else {
            self.outputs.get(index).copied()
        }
    }

    /// Binds `output[index]`.
    pub fn set_output(&mut self, index: u16, binding: OutputBinding) {
        self.outputs.set(index, binding);
    }

    /// The name of an input or a constant, such as `program.local[3]`.
    pub fn name(&self, register: Register) -> Option<&str> {
        self.names.get(register).map(String::as_str)
    }

    /// Names an input or a constant.
    pub fn set_name(&mut self, register: Register, name: impl Into<String>) {
        self.names.set(register, name.into());
    }

    /// The uniforms, samplers and varyings that a GLSL shader reads, and where each went.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Takes over all that `other` declares, reusing this program's storage.
    pub(crate) fn copy_declarations(&mut self, other: &Self) {
        self.constants.copy_from(&other.constants);
        self.inputs.copy_from(&other.inputs);
        self.outputs.copy_from(&other.outputs);
        self.names.copy_from(&other.names);
        self.variables.clone_from(&other.variables);
        self.properties = other.properties;
    }

    /// Whether the program declares `property`.
    pub fn has_property(&self, property: Property) -> bool {
        self.properties >> property as u8 & 1 != 0
    }

    /// Declares `property`, or takes it back.
    pub fn set_property(&mut self, property: Property, holds: bool) {
        self.properties = self.properties & !(1 << property as u8) | u8::from(holds) << property as u8;
    }
}

/// Says that a reader has validated the instructions, and that no user has had the chance to edit them since.
/// It makes no difference between two programs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seal {
    is_intact: bool,
}

impl PartialEq for Seal {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
