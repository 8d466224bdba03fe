//! The machine program as text, for `--dump-after place`.
//!
//! ```text
//! %3 either t2.? = MAD t0.x, (1 - t1).w, 0.25  after %0 %2
//! ```

use core::fmt::{self, Display, Formatter};

use super::address::{ALPHA, Address, RGB};
use super::argument::{MachineArgument, Pending};
use super::program::{MachineOp, MachineProgram, Operation, Unit, Write};
use crate::base::id::EntityId;
use crate::ir::flow::Exit;
use crate::ir::paired::{self, AluOp, ConstantSource};
use crate::ir::program::{Mask, Omod, Presubtract};

impl Display for MachineProgram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (slot, sources) in self.constants.sources().enumerate() {
            let [x, y, z, w] = sources.map(Constant);
            writeln!(f, "c{slot} = {{ {x} {y} {z} {w} }}")?;
        }
        let mut ids = self.ops.ids().peekable();
        for block in self.flow.blocks.ids() {
            while let Some(id) = ids.next_if(|&id| self.ops[id].block == block) {
                write!(f, "%{:<3} ", id.index())?;
                self.write_op(f, &self.ops[id])?;
                for (index, dependence) in self.dependences_of(id).iter().enumerate() {
                    write!(f, "{} {:?}", if index == 0 { "  after" } else { "" }, dependence.on)?;
                }
                writeln!(f)?;
            }
            match self.flow.blocks[block].exit {
                Exit::Next => {}
                exit => writeln!(f, "{exit:?}")?,
            }
        }
        Ok(())
    }
}

impl MachineProgram {
    fn write_op(&self, f: &mut Formatter<'_>, op: &MachineOp) -> fmt::Result {
        write!(f, "{:7}", ["rgb", "alpha", "either", "both", "tex", ""][op.unit as usize])?;
        let channels: &dyn Display = if op.unit == Unit::Either { &"?" } else { &op.channels };
        match op.write {
            Write::Nothing => {}
            Write::Temp(temp) => write!(f, "{temp:?}.{channels} = ")?,
            Write::Color(target) => write!(f, "color{target}.{channels} = ")?,
            Write::Depth => write!(f, "depth = ")?,
            Write::Condition(test) => write!(f, "{test:?}.{channels} = ")?,
        }
        match op.operation {
            Operation::Input(input) => write!(f, "input[{input}]")?,
            Operation::Phi => write!(f, "phi")?,
            Operation::Copy => write!(f, "COPY")?,
            Operation::Alu(alu) => write!(f, "{}", alloc::format!("{alu:?}").to_uppercase())?,
            Operation::Fetch { op, unit, .. } => {
                write!(f, "{}[{unit}]", alloc::format!("{op:?}").to_uppercase())?
            }
        }
        if op.saturate {
            write!(f, "_SAT")?;
        }
        if op.omod != Omod::Mul1 {
            write!(f, "*{}", op.omod.factor())?;
        }
        let count = if op.operation == Operation::Copy { 1 } else { op.arguments.len() };
        for (index, argument) in op.arguments[..count].iter().enumerate() {
            f.write_str(if index == 0 { " " } else { ", " })?;
            let positions = match (op.unit, op.alu_op(), index) {
                (Unit::Texture, ..) => argument.swizzle.used(),
                (_, AluOp::D2a, 0 | 1) => Mask::XY,
                (_, AluOp::Dp3 | AluOp::Dp4, 0 | 1) => Mask::XYZ,
                (Unit::Rgb, alu, _) if !alu.is_dot_product() => op.channels,
                _ => Mask::X,
            };
            self.write_argument(f, argument, positions)?;
        }
        Ok(())
    }

    fn write_argument(
        &self,
        f: &mut Formatter<'_>,
        argument: &MachineArgument,
        positions: Mask,
    ) -> fmt::Result {
        let bar = if argument.abs { "|" } else { "" };
        write!(f, "{}{bar}", if argument.negate { "-" } else { "" })?;
        if let Pending::Constant(scalar) = argument.pending {
            return write!(f, "{}{bar}", Constant(scalar.source()));
        }
        let is_split = argument.uses_half(RGB) && argument.addresses[RGB] != argument.addresses[ALPHA];
        for half in [RGB, ALPHA].into_iter().filter(|&half| argument.uses_half(half)) {
            let [first, second] = argument.addresses[half].map(Named);
            match argument.presubtract {
                _ if half == ALPHA && argument.uses_half(RGB) && !is_split => continue,
                _ if half == ALPHA && is_split => f.write_str("/")?,
                _ => {}
            }
            match argument.presubtract {
                None => write!(f, "{first}")?,
                Some(Presubtract::Bias) => write!(f, "(1 - 2 * {first})")?,
                Some(Presubtract::Invert) => write!(f, "(1 - {first})")?,
                Some(Presubtract::Subtract) => write!(f, "({second} - {first})")?,
                Some(Presubtract::Add) => write!(f, "({second} + {first})")?,
            }
        }
        if argument.uses_half(RGB) || argument.uses_half(ALPHA) {
            f.write_str(".")?;
        }
        for select in positions.iter().map(|position| argument.swizzle[position]) {
            let is_unknown = argument.pending != Pending::Nothing && select.channel().is_some();
            if is_unknown { f.write_str("?") } else { select.fmt(f) }?;
        }
        f.write_str(bar)
    }
}

struct Named(Address);

impl Display for Named {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.into() {
            paired::Address::Temp(index) => write!(f, "t{index}"),
            paired::Address::Const(index) => write!(f, "c{index}"),
            paired::Address::Literal(literal) => write!(f, "[{:?}]", literal.value()),
            paired::Address::Unused => f.write_str("_"),
        }
    }
}

struct Constant(ConstantSource);

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            ConstantSource::Unused => f.write_str("_"),
            ConstantSource::Value(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            ConstantSource::Uniform(index, channel) => write!(f, "uniform[{index}].{channel}"),
            ConstantSource::State(state, channel) => write!(f, "{state:?}.{channel}"),
            ConstantSource::Derived(step) => write!(f, "derived[{step}]"),
        }
    }
}
