//! Instructions as C builds them.

use r300c::limits;
use r300c::program::{
    Destination, Instruction, Mask, Omod, Opcode, Presubtract, Register, Sampler, Select, Source, Swizzle,
    TextureTarget,
};

use crate::boundary::{Outcome, below, pick};

/// The operations, whose meanings are in docs/program-text.md.
#[repr(C)]
#[rustfmt::skip]
pub enum opcode {
    Nop, Mov, Abs, Add, Sub, Mul, Mad, Lrp, Min, Max, Cmp, Cnd, Frc, Flr, Ceil,
    Trunc, Round, Ssg, Slt, Sge, Seq, Sne, Sgt, Sle, Ddx, Ddy, Rcp, Rsq, Ex2, Lg2,
    Pow, Sin, Cos, Scs, Dp2, Dp3, Dp4, Dph, Dp2a, Xpd, Dst, Lit, Tex, Txp, Txb,
    Txl, Txd, Kil, Kilp, If, Else, Endif, Bgnloop, Endloop, Brk, Cont,
}

/// A kind of register.
#[repr(C)]
pub enum file {
    /// No register: for an operand that reads only 0, 0.5 and 1, and for an instruction with no result.
    None,
    Temp,
    Input,
    Const,
    Output,
}

/// What one position of a swizzle reads.
#[repr(C)]
pub enum select {
    /// The channel of that position itself, so that zeros mean `.xyzw`.
    Same,
    X,
    Y,
    Z,
    W,
    Zero,
    Half,
    One,
    Unused,
}

/// An operation on an operand's registers, `a` and `b`, before its swizzle.
#[repr(C)]
pub enum presubtract {
    None,
    /// `1 - 2 * a`.
    Bias,
    /// `b - a`.
    Subtract,
    /// `b + a`.
    Add,
    /// `1 - a`.
    Invert,
}

/// The scale of a result.
#[repr(C)]
pub enum omod {
    Mul1,
    Mul2,
    Mul4,
    Mul8,
    Div2,
    Div4,
    Div8,
}

/// A kind of texture.
#[repr(C)]
pub enum texture_target {
    Plane,
    Line,
    Volume,
    Cube,
    /// Two dimensions, with coordinates in texels.
    Rect,
    LineArray,
    PlaneArray,
}

/// A register.
#[repr(C)]
pub struct reg {
    /// An `r300c_file`.
    pub file: u16,
    pub index: u16,
}

/// An operand: a register or a presubtract, then a swizzle, then abs, then negation.
#[repr(C)]
pub struct operand {
    pub reg: reg,
    /// An `r300c_select` for each position.
    pub swizzle: [u8; 4],
    /// The positions that are negated, with x in bit 0.
    pub negate: u8,
    pub abs: u8,
    /// An `r300c_presubtract`, whose `a` is `reg` and whose `b` is `second`.
    pub presubtract: u8,
    pub second: reg,
}

/// An instruction. Fields that its opcode does not use are ignored.
#[repr(C)]
pub struct instruction {
    /// An `r300c_opcode`.
    pub opcode: u32,
    pub destination: reg,
    /// The channels that are written, with x in bit 0.
    pub write_mask: u8,
    pub sources: [operand; 3],
    pub saturate: u8,
    /// An `r300c_omod`.
    pub omod: u8,
    /// Forbids fusing or re-associating the operation.
    pub precise: u8,
    pub texture_unit: u8,
    /// An `r300c_texture_target`.
    pub texture_target: u8,
    pub shadow: u8,
}

pub(crate) fn mask(bits: u8, name: &str) -> Outcome<Mask> {
    below(16, bits, name).map(|_| Mask::from_bits(bits))
}

impl reg {
    #[inline(always)]
    pub(crate) fn read(&self) -> Outcome<Register> {
        use Register::*;

        let index = self.index;
        let register =
            pick(&[None, Temp(index), Input(index), Const(index), Output(index)], self.file, "file")?;
        let is_interface = matches!(register, Input(_) | Output(_));
        below(if is_interface { limits::INTERFACE_REGISTERS } else { limits::REGISTERS }, index, "index")?;
        Ok(register)
    }
}

impl operand {
    fn read(&self) -> Outcome<Source> {
        use Presubtract::*;
        use Select::*;

        let mut selects = [X, Y, Z, W];
        for (select, code) in selects.iter_mut().zip(self.swizzle) {
            *select = pick(&[*select, X, Y, Z, W, Zero, Half, One, Unused], code, "swizzle")?;
        }
        let mut source = Source::from(self.reg.read()?);
        source.swizzle = Swizzle::new(selects);
        source.abs = self.abs != 0;
        source.negate = mask(self.negate, "negate")?;
        let presubtracts = [None, Some(Bias), Some(Subtract), Some(Add), Some(Invert)];
        source.presubtract = match pick(&presubtracts, self.presubtract, "presubtract")? {
            Some(op) if op.source_count() == 2 => Some((op, self.second.read()?)),
            other => other.map(|op| (op, Register::None)),
        };
        Ok(source)
    }
}

impl instruction {
    pub(crate) fn read(&self) -> Outcome<Instruction> {
        use Omod::*;
        use TextureTarget::*;

        let opcode = pick(Opcode::ALL, self.opcode, "opcode")?;
        let mut sources = [Source::from(Register::None); 3];
        let sources = &mut sources[..opcode.source_count()];
        for (source, operand) in sources.iter_mut().zip(&self.sources) {
            *source = operand.read()?;
        }
        let mut instruction = Instruction::new(opcode, Destination::NONE, sources);
        if opcode.has_destination() {
            instruction.destination =
                Destination::new(self.destination.read()?, mask(self.write_mask, "write_mask")?);
            instruction.omod = pick(&[Mul1, Mul2, Mul4, Mul8, Div2, Div4, Div8], self.omod, "omod")?;
            instruction.saturate = self.saturate != 0;
            instruction.precise = self.precise != 0;
        }
        if opcode.is_lookup() {
            let target =
                pick(&[D2, D1, D3, Cube, Rect, D1Array, D2Array], self.texture_target, "texture_target")?;
            let mut sampler =
                Sampler::new(target, below(limits::TEXTURE_UNITS, self.texture_unit, "texture_unit")? as u8);
            sampler.shadow = self.shadow != 0;
            instruction.sampler = Some(sampler);
        }
        Ok(instruction)
    }
}
