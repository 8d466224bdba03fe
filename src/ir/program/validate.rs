//! The rules that every later stage relies on.

use alloc::format;

use arrayvec::ArrayVec;

use super::{
    Channel, Constant, Destination, File, InputMeaning, Instruction, Mask, Omod, Opcode, OutputBinding,
    Program, Register, StateConstant,
};
use crate::base::limits;
use crate::{Error, ErrorKind, Span};

impl Program {
    /// Checks that the program has a meaning: branches and loops nest, each opcode has its operands,
    /// each register is of a kind that can stand there, and everything is within the [`limits`].
    ///
    /// Whether it fits a chip is for the compiler to say.
    pub fn validate(&self) -> Result<(), Error> {
        Self::check_length(self.instructions.len(), Span::default())?;
        self.check_declarations()?;
        let mut nesting = Nesting::default();
        for instruction in self.instructions.iter() {
            check_instruction(instruction).map_err(|kind| kind.at(instruction.span))?;
            if instruction.opcode.is_flow() {
                nesting.enter(instruction).map_err(|kind| kind.at(instruction.span))?;
            }
        }
        match nesting.open.last() {
            Some(open) => Err(Error::invalid(open.span, format!("{} has no {}", open.opcode, closer(open)))),
            None => Ok(()),
        }
    }

    /// Validates a program that a reader has finished, so that compiling it need not.
    pub(crate) fn seal(&mut self) -> Result<(), Error> {
        self.validate().map(|()| self.seal.is_intact = true)
    }

    /// [`validate`](Self::validate), less what the seal vouches for.
    pub(crate) fn validate_unless_sealed(&self) -> Result<(), Error> {
        if !self.seal.is_intact {
            return self.validate();
        }
        debug_assert_eq!(self.validate().is_ok(), self.check_declarations().is_ok());
        Ok(self.check_declarations()?)
    }

    /// Adds an instruction unless the program is full, so that a reader can stop early.
    pub(crate) fn append(&mut self, instruction: Instruction) -> Result<(), Error> {
        Self::check_length(self.instructions.len() + 1, instruction.span)?;
        self.instructions.push(instruction);
        Ok(())
    }

    pub(crate) fn check_length(length: usize, span: Span) -> Result<(), Error> {
        if length <= limits::INSTRUCTIONS {
            return Ok(());
        }
        Err(ErrorKind::TooLarge { what: "instructions", limit: limits::INSTRUCTIONS }.at(span))
    }

    /// Binds an output unless that contradicts an earlier declaration.
    pub(crate) fn bind_output(
        &mut self,
        index: u16,
        binding: OutputBinding,
        span: Span,
    ) -> Result<(), Error> {
        if !self.outputs.agree(index, binding) {
            return Err(Error::invalid(
                span,
                format!("output[{index}] is declared twice, in different ways"),
            ));
        }
        self.check_outputs().map_err(|kind| kind.at(span))
    }

    fn check_declarations(&self) -> Result<(), ErrorKind> {
        for (index, constant) in self.constants.iter() {
            File::CONSTS.check(index)?;
            if let Constant::State(StateConstant::TexrectFactor(unit) | StateConstant::TexscaleFactor(unit)) =
                *constant
            {
                within("texture units", unit, limits::TEXTURE_UNITS)?;
            }
        }
        for (index, meaning) in self.inputs.iter() {
            File::INPUTS.check(index)?;
            match *meaning {
                InputMeaning::Color(n) => within("input colours", n, limits::INPUT_COLORS)?,
                InputMeaning::TexCoord(n) => within("texture coordinates", n, limits::TEXTURE_COORDINATES)?,
                _ => {}
            }
        }
        for (register, _) in self.names.iter() {
            match register {
                Register::Input(index) => File::INPUTS.check(index)?,
                Register::Const(index) => File::CONSTS.check(index)?,
                _ => {
                    return Err(invalid(format_args!(
                        "{register} cannot be named: only inputs and constants can"
                    )));
                }
            }
        }
        self.check_outputs()
    }

    fn check_outputs(&self) -> Result<(), ErrorKind> {
        let mut taken = [false; limits::COLOR_TARGETS + 1];
        for (index, binding) in self.outputs.iter() {
            File::OUTPUTS.check(index)?;
            let place = match *binding {
                OutputBinding::Color(target) => {
                    within("colour targets", target, limits::COLOR_TARGETS)?;
                    target.into()
                }
                OutputBinding::Depth(_) => limits::COLOR_TARGETS,
            };
            if core::mem::replace(&mut taken[place], true) {
                return Err(invalid(format_args!("two outputs are bound to {binding}")));
            }
        }
        Ok(())
    }
}

impl File {
    #[inline]
    fn check(self, index: u16) -> Result<(), ErrorKind> {
        within(self.name, index, self.limit)
    }
}

#[inline]
fn within(what: &'static str, index: impl Into<usize>, limit: usize) -> Result<(), ErrorKind> {
    if index.into() < limit { Ok(()) } else { Err(ErrorKind::TooLarge { what, limit }) }
}

#[cold]
fn invalid(message: core::fmt::Arguments<'_>) -> ErrorKind {
    ErrorKind::Invalid(format!("{message}"))
}

#[inline]
fn check_instruction(instruction: &Instruction) -> Result<(), ErrorKind> {
    let opcode = instruction.opcode;
    if instruction.sources().len() != opcode.source_count()
        || instruction.sampler.is_some() != opcode.is_lookup()
    {
        return Err(ErrorKind::Invalid(opcode.usage("a sampler")));
    }
    if let Some(sampler) = instruction.sampler {
        within("texture units", sampler.unit, limits::TEXTURE_UNITS)?;
    }
    check_result(instruction)?;
    for (index, source) in instruction.sources().iter().enumerate() {
        if let Some((operation, second)) = source.presubtract {
            if !is_addressable(source.register)?
                || if operation.source_count() == 2 {
                    !is_addressable(second)?
                } else {
                    second != Register::None
                }
            {
                return Err(invalid(format_args!(
                    "a presubtract reads temporaries, inputs, constants or literals"
                )));
            }
        } else if !is_addressable(source.register)? {
            let channels = source.swizzle.channels(instruction.positions_read(index, instruction.computed()));
            match source.register {
                Register::None if channels.is_empty() => {}
                Register::None => {
                    return Err(invalid(format_args!("`none` has no channels, only 0, 1 and H")));
                }
                _ if channels.intersects(!Mask::X) => {
                    return Err(invalid(format_args!("`aluresult` has only the channel x")));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

#[inline]
fn check_result(instruction: &Instruction) -> Result<(), ErrorKind> {
    let Instruction { opcode, destination, omod, saturate, alu_result, .. } = *instruction;
    if !opcode.has_destination() {
        let is_bare =
            destination == Destination::NONE && omod == Omod::Mul1 && !saturate && alu_result.is_none();
        return if is_bare {
            Ok(())
        } else {
            Err(invalid(format_args!("{opcode} has no result to store, scale, clamp or test")))
        };
    }
    if let Some((Channel::Y | Channel::Z, _)) = alu_result {
        return Err(invalid(format_args!("`aluresult` tests channel x or w")));
    }
    match destination.register {
        Register::Temp(index) => File::TEMPS.check(index),
        Register::Output(index) => File::OUTPUTS.check(index),
        Register::None => Ok(()),
        other => Err(invalid(format_args!("{other} cannot be written"))),
    }
}

/// Whether a register that is read has four channels of its own.
#[inline]
fn is_addressable(register: Register) -> Result<bool, ErrorKind> {
    match register {
        Register::Temp(index) => File::TEMPS.check(index)?,
        Register::Const(index) => File::CONSTS.check(index)?,
        Register::Input(index) => File::INPUTS.check(index)?,
        Register::Literal(_) => {}
        Register::None | Register::AluResult => return Ok(false),
        Register::Output(_) => return Err(invalid(format_args!("{register} cannot be read"))),
    }
    Ok(true)
}

/// The `IF`s, `ELSE`s and `BGNLOOP`s that are open.
#[derive(Default)]
struct Nesting<'a> {
    open: ArrayVec<&'a Instruction, { limits::NESTING }>,
    loops: usize,
}

impl<'a> Nesting<'a> {
    fn enter(&mut self, instruction: &'a Instruction) -> Result<(), ErrorKind> {
        let opcode = instruction.opcode;
        match opcode {
            Opcode::Brk | Opcode::Cont if self.loops == 0 => {
                return Err(invalid(format_args!("{opcode} is outside a loop")));
            }
            Opcode::Else | Opcode::EndIf | Opcode::EndLoop => self.close(opcode)?,
            _ => {}
        }
        if matches!(opcode, Opcode::If | Opcode::Else | Opcode::BgnLoop) {
            within("nested branches and loops", self.open.len(), limits::NESTING)?;
            self.open.push(instruction);
            self.loops += usize::from(opcode == Opcode::BgnLoop);
        }
        Ok(())
    }

    fn close(&mut self, opcode: Opcode) -> Result<(), ErrorKind> {
        let Some(open) = self.open.pop() else {
            let opener = if opcode == Opcode::EndLoop { Opcode::BgnLoop } else { Opcode::If };
            return Err(invalid(format_args!("{opcode} has no {opener}")));
        };
        if opcode != closer(open) && (open.opcode, opcode) != (Opcode::If, Opcode::Else) {
            return Err(invalid(format_args!(
                "expected {} to end the {}, not {opcode}",
                closer(open),
                open.opcode
            )));
        }
        self.loops -= usize::from(opcode == Opcode::EndLoop);
        Ok(())
    }
}

fn closer(open: &Instruction) -> Opcode {
    if open.opcode == Opcode::BgnLoop { Opcode::EndLoop } else { Opcode::EndIf }
}
