//! The channels that a paired instruction reads and writes.

use super::{Address, AluOp, Half, Pair, PairedInstruction, Slot};
use crate::ir::program::{Mask, Omod, Swizzle};

impl AluOp {
    /// How many of A, B and C it reads.
    pub(crate) fn argument_count(self) -> usize {
        match self {
            Self::Sop | Self::Dp => 0,
            Self::Min | Self::Max | Self::Dp3 | Self::Dp4 => 2,
            Self::Mad | Self::Cmp | Self::Cnd | Self::D2a | Self::Mdh | Self::Mdv => 3,
            _ => 1,
        }
    }

    pub(crate) fn is_dot_product(self) -> bool {
        matches!(self, Self::Dp3 | Self::Dp4 | Self::D2a)
    }

    pub(crate) fn is_transcendental(self) -> bool {
        matches!(self, Self::Ex2 | Self::Lg2 | Self::Rcp | Self::Rsq | Self::Sin | Self::Cos)
    }

    /// Whether the result is one of the arguments.
    pub(crate) fn is_selection(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Cmp | Self::Cnd)
    }

    pub(crate) fn is_derivative(self) -> bool {
        matches!(self, Self::Mdh | Self::Mdv)
    }
}

impl Half {
    /// R500: whether the result passes bit for bit.
    #[inline]
    pub(crate) fn is_omod_disabled(&self) -> bool {
        self.disables_omod.unwrap_or(self.omod == Omod::Mul1 && !self.saturate && self.op.is_selection())
    }
}

impl Pair {
    /// Whether any argument names `srcp`, read or not.
    #[inline]
    pub(crate) fn reads_presubtract(&self) -> bool {
        let names = |half: &Half| half.arguments.iter().any(|argument| argument.slot == Slot::Presubtract);
        names(&self.rgb) || names(&self.alpha)
    }

    /// The lanes whose results go anywhere. A filler has none.
    pub(crate) fn results(&self) -> Mask {
        let mut lanes = self.rgb.write | self.rgb.output | self.alpha.write | self.alpha.output;
        if self.writes_depth {
            lanes |= Mask::W;
        }
        self.alu_result.map_or(lanes, |(lane, _)| lanes | lane)
    }

    /// The lanes that do work, for their own result or for the other unit's.
    pub(crate) fn busy_lanes(&self) -> Mask {
        let results = self.results();
        let rgb_is_wanted =
            results.intersects(Mask::XYZ) || (!results.is_empty() && self.alpha.op == AluOp::Dp);
        match self.rgb.op {
            AluOp::Dp4 if rgb_is_wanted => Mask::XYZW,
            AluOp::Dp3 | AluOp::D2a if rgb_is_wanted => results | Mask::XYZ,
            AluOp::Sop if rgb_is_wanted => results | Mask::W,
            _ => results,
        }
    }

    /// Visits each argument that is read: its half, its place among A, B and C, and the lanes that use it.
    #[inline(always)]
    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(&Half, usize, Mask)) {
        let busy = self.busy_lanes();
        let lanes = busy & Mask::XYZ;
        if !lanes.is_empty() {
            let lanes = if self.rgb.op == AluOp::D2a { [Mask::XY, Mask::XY, Mask::Z] } else { [lanes; 3] };
            (0..self.rgb.op.argument_count()).for_each(|index| visit(&self.rgb, index, lanes[index]));
        }
        if busy.intersects(Mask::W) {
            let feeds_dp4 = self.alpha.op == AluOp::Dp && self.rgb.op == AluOp::Dp4;
            let count = if feeds_dp4 { 2 } else { self.alpha.op.argument_count() };
            (0..count).for_each(|index| visit(&self.alpha, index, Mask::W));
        }
    }

    /// Visits each argument that is read, with the channels of its slot that it reads.
    #[inline(always)]
    pub(crate) fn for_each_argument(&self, mut visit: impl FnMut(Slot, Mask)) {
        self.for_each_operand(|half, index, lanes| {
            let argument = &half.arguments[index];
            // A derivative's A and C are the lane's own channel of src0, whatever their fields say.
            if half.op.is_derivative() && index != 1 {
                visit(Slot::Src0, lanes);
            } else {
                visit(argument.slot, argument.swizzle.channels(lanes));
            }
        });
    }

    /// For each slot, the channels that are read from it, directly or by the presubtract.
    #[inline(always)]
    pub(crate) fn slots_read(&self) -> [Mask; 4] {
        let mut bytes = 0;
        let mut read = |slot: Slot, channels: Mask| bytes |= u32::from(channels.bits()) << (8 * slot as u32);
        let (rgb, alpha) = (&self.rgb, &self.alpha);
        // The usual pair is spared the cases of `for_each_argument`.
        let takes_three = |op| matches!(op, AluOp::Mad | AluOp::Cmp | AluOp::Cnd);
        if self.alu_result.is_none() && !self.writes_depth && takes_three(rgb.op) && takes_three(alpha.op) {
            let (lanes, is_alpha_busy) = (rgb.write | rgb.output, !(alpha.write | alpha.output).is_empty());
            if !lanes.is_empty() {
                for it in &rgb.arguments {
                    read(it.slot, it.swizzle.only(lanes).rgb_channels());
                }
            }
            if is_alpha_busy {
                for it in &alpha.arguments {
                    read(it.slot, it.swizzle.alpha_channel());
                }
            }
        } else {
            self.for_each_argument(read);
        }
        let presubtracted = bytes >> 24;
        if presubtracted != 0 {
            for (half, channels) in [(&self.rgb, Mask::XYZ), (&self.alpha, Mask::W)] {
                let sources = if half.presubtract.source_count() == 2 { 0x0101 } else { 1 };
                bytes |= sources * (presubtracted & u32::from(channels.bits()));
            }
        }
        bytes.to_le_bytes().map(Mask::from_bits)
    }

    /// Visits the addresses behind `channels` of `slot`, each with the channels read from it.
    #[inline]
    pub(crate) fn for_each_address(&self, slot: Slot, channels: Mask, mut visit: impl FnMut(Address, Mask)) {
        for (half, channels) in [(&self.rgb, channels & Mask::XYZ), (&self.alpha, channels & Mask::W)] {
            if channels.is_empty() {
                continue;
            }
            match slot {
                Slot::Presubtract => {
                    half.sources[..half.presubtract.source_count()]
                        .iter()
                        .for_each(|&it| visit(it, channels));
                }
                _ => visit(half.sources[slot as usize], channels),
            }
        }
    }
}

impl PairedInstruction {
    /// Visits each address that is read, with its channels. An address can come more than once.
    #[inline]
    pub fn for_each_read(&self, mut visit: impl FnMut(Address, Mask)) {
        match self {
            Self::Alu(pair) => {
                for (slot, &read) in pair.slots_read()[..3].iter().enumerate() {
                    if read.intersects(Mask::XYZ) {
                        visit(pair.rgb.sources[slot], read & Mask::XYZ);
                    }
                    if read.intersects(Mask::W) {
                        visit(pair.alpha.sources[slot], Mask::W);
                    }
                }
            }
            Self::Fetch(fetch) => {
                for source in fetch.sources.iter().filter(|it| it.swizzle != Swizzle::UNUSED) {
                    visit(Address::Temp(source.register), source.swizzle.channels(Mask::XYZW));
                }
            }
            Self::Flow(_) => {}
        }
    }

    /// Visits each temporary that is written, with its channels.
    #[inline]
    pub fn for_each_write(&self, mut visit: impl FnMut(u16, Mask)) {
        let mut write = |register, mask: Mask| {
            if !mask.is_empty() {
                visit(register, mask);
            }
        };
        match self {
            Self::Alu(pair) => {
                write(pair.rgb.register, pair.rgb.write);
                write(pair.alpha.register, pair.alpha.write);
            }
            Self::Fetch(fetch) => write(fetch.register, fetch.write),
            Self::Flow(_) => {}
        }
    }
}
