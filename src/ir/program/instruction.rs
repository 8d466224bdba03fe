//! One instruction of a source program, and the channels that it touches.

use super::{Channel, Destination, Mask, Omod, Opcode, Register, Sampler, Shape, Source, Test};
use crate::Span;

/// An operation on vectors of four floats. All operands are read before the destination is written.
///
/// Instructions that differ only in their spans are equal.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Instruction {
    /// The operation.
    pub opcode: Opcode,
    /// Where the result goes.
    pub destination: Destination,
    /// The scale of the result.
    pub omod: Omod,
    /// Whether the scaled result is clamped to between 0 and 1.
    pub saturate: bool,
    /// Forbids fusing or re-associating this operation with another.
    pub precise: bool,
    /// The texture, for a lookup.
    pub sampler: Option<Sampler>,
    /// Sets [`Register::AluResult`] by testing a channel of the result, stored or not.
    pub alu_result: Option<(Channel, Test)>,
    /// Where the instruction stands in its text.
    pub span: Span,
    sources: [Source; 3],
    source_count: u8,
}

impl Instruction {
    /// An instruction with no modifiers. Sources after the third are ignored.
    pub fn new(opcode: Opcode, destination: impl Into<Destination>, sources: &[Source]) -> Self {
        Self {
            opcode,
            destination: destination.into(),
            omod: Omod::Mul1,
            saturate: false,
            precise: false,
            sampler: None,
            alu_result: None,
            span: Span::default(),
            sources: core::array::from_fn(|index| {
                sources.get(index).copied().unwrap_or(Register::None.into())
            }),
            source_count: sources.len().min(3) as u8,
        }
    }

    /// The operands.
    pub fn sources(&self) -> &[Source] {
        &self.sources[..self.source_count.into()]
    }

    /// The operands, for editing.
    pub fn sources_mut(&mut self) -> &mut [Source] {
        &mut self.sources[..self.source_count.into()]
    }

    /// Visits each register that is read, with its channels. A register can come more than once.
    pub fn for_each_read(&self, visit: impl FnMut(Register, Mask)) {
        self.for_each_read_for(self.computed(), visit);
    }

    /// Visits each register that is written, with its channels.
    pub fn for_each_write(&self, mut visit: impl FnMut(Register, Mask)) {
        if self.destination.register != Register::None && !self.destination.mask.is_empty() {
            visit(self.destination.register, self.destination.mask);
        }
        if self.alu_result.is_some() {
            visit(Register::AluResult, Mask::X);
        }
    }

    /// Visits each register that an operand names, read or not.
    pub(crate) fn for_each_source_register(&mut self, mut visit: impl FnMut(&mut Register)) {
        for source in self.sources_mut() {
            visit(&mut source.register);
            if let Some((_, second)) = &mut source.presubtract {
                visit(second);
            }
        }
    }

    /// The channels of the result that are stored or tested.
    pub(crate) fn computed(&self) -> Mask {
        self.alu_result.map_or(self.destination.mask, |(channel, _)| self.destination.mask | channel)
    }

    /// Visits what is read for the sake of the `wanted` channels of the result.
    pub(crate) fn for_each_read_for(&self, wanted: Mask, mut visit: impl FnMut(Register, Mask)) {
        for (index, source) in self.sources().iter().enumerate() {
            source.for_each_read(self.positions_read(index, wanted), &mut visit);
        }
    }

    /// Visits each operand with its index, unrolled, so that each has branches of its own.
    #[inline(always)]
    pub(crate) fn for_each_source(&self, mut visit: impl FnMut(usize, &Source)) {
        let [a, b, c] = &self.sources;
        if self.source_count > 0 {
            visit(0, a);
            if self.source_count > 1 {
                visit(1, b);
                if self.source_count > 2 {
                    visit(2, c);
                }
            }
        }
    }

    /// [`positions_read`](Self::positions_read) for some `wanted` channels, where it is the same for every operand
    /// and quick to tell.
    #[inline(always)]
    pub(crate) fn common_positions(&self, wanted: Mask) -> Option<Mask> {
        if self.opcode.shape() == Shape::PerChannel {
            return Some(wanted);
        }
        Some(match self.opcode {
            Opcode::Dp2 => Mask::XY,
            Opcode::Dp3 => Mask::XYZ,
            Opcode::Dp4 => Mask::XYZW,
            Opcode::Tex => self.sampler.filter(|sampler| !sampler.shadow)?.target.coordinates(),
            opcode if opcode.shape() == Shape::Scalar && opcode != Opcode::Pow => {
                self.sources[0].scalar_position().into()
            }
            _ => return None,
        })
    }

    /// The positions of operand `index` on which the `wanted` channels of the result depend.
    pub(crate) fn positions_read(&self, index: usize, wanted: Mask) -> Mask {
        match self.opcode.shape() {
            Shape::PerChannel => wanted,
            Shape::Effect => self.sources[index].swizzle.used(),
            Shape::Flow => self.sources[index].scalar_position().into(),
            _ if wanted.is_empty() => Mask::NONE,
            Shape::Scalar => self.sources[index].scalar_position().into(),
            Shape::Lookup => {
                let coordinates = self.sampler.map_or(Mask::XYZ, |sampler| sampler.target.coordinates());
                let reads_w = matches!(self.opcode, Opcode::Txp | Opcode::Txb | Opcode::Txl);
                let shadow = self.sampler.filter(|sampler| sampler.shadow && index == 0);
                let reference = shadow.map_or(Mask::NONE, |sampler| sampler.target.shadow_reference().into());
                coordinates | when(reads_w, Mask::W) | reference
            }
            Shape::Irregular => irregular_positions(self.opcode, index, wanted),
        }
    }
}

fn when(condition: bool, mask: Mask) -> Mask {
    if condition { mask } else { Mask::NONE }
}

fn irregular_positions(opcode: Opcode, index: usize, wanted: Mask) -> Mask {
    match (opcode, index) {
        (Opcode::Dp2a, 2) => Mask::Z,
        (Opcode::Dp2 | Opcode::Dp2a, _) => Mask::XY,
        (Opcode::Dp3, _) | (Opcode::Dph, 0) => Mask::XYZ,
        (Opcode::Dst, 0) => wanted & (Mask::Y | Mask::Z),
        (Opcode::Dst, _) => wanted & (Mask::Y | Mask::W),
        (Opcode::Xpd, _) => Mask::XYZ.filter(|position| wanted.intersects(Mask::XYZ & !Mask::from(position))),
        (Opcode::Lit, _) => {
            when(wanted.contains(Channel::Y), Mask::X) | when(wanted.contains(Channel::Z), !Mask::Z)
        }
        _ => Mask::XYZW,
    }
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Self) -> bool {
        let fields = |it: &Self| {
            (it.opcode, it.destination, it.omod, it.saturate, it.precise, it.sampler, it.alu_result)
        };
        fields(self) == fields(other) && self.sources() == other.sources()
    }
}
