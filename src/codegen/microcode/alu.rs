//! What the ALU encodings of all three chips have in common.

use super::errors::same_words;
use super::field::Codes;
use crate::base::error::Error;
use crate::ir::paired::AluOp::{self, *};
use crate::ir::paired::{Address, Argument, Half, Pair};
use crate::ir::program::{Mask, Presubtract, Select};

#[rustfmt::skip]
const RGB_OPS: Codes<AluOp> = Codes { name: "RGB operation", meanings: &[
    Some(Mad), Some(Dp3), Some(Dp4), Some(D2a), Some(Min), Some(Max), None, Some(Cnd), Some(Cmp), Some(Frc),
    Some(Sop), Some(Mdh), Some(Mdv),
]};

#[rustfmt::skip]
const ALPHA_OPS: Codes<AluOp> = Codes { name: "alpha operation", meanings: &[
    Some(Mad), Some(Dp), Some(Min), Some(Max), None, Some(Cnd), Some(Cmp), Some(Frc), Some(Ex2), Some(Lg2),
    Some(Rcp), Some(Rsq), Some(Sin), Some(Cos), Some(Mdh), Some(Mdv),
]};

/// The two tables above, by unit and then by operation.
const OP_CODES: [[u8; 32]; 2] = {
    let (mut codes, mut at) = ([[u8::MAX; 32]; 2], 0);
    while at < 2 * 16 {
        let (meanings, code) = ([RGB_OPS, ALPHA_OPS][at / 16].meanings, at % 16);
        if code < meanings.len()
            && let Some(op) = meanings[code]
        {
            codes[at / 16][op as usize] = code as u8;
        }
        at += 1;
    }
    codes
};

pub(super) const PRESUBTRACTS: [Presubtract; 4] =
    [Presubtract::Bias, Presubtract::Subtract, Presubtract::Add, Presubtract::Invert];

/// One of the ALU's two units.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Rgb,
    Alpha,
}

impl Unit {
    #[inline(always)]
    pub fn lanes(self) -> Mask {
        if self == Self::Rgb { Mask::XYZ } else { Mask::W }
    }

    pub fn ops(self) -> &'static Codes<AluOp> {
        if self == Self::Rgb { &RGB_OPS } else { &ALPHA_OPS }
    }

    /// The code of `op`, which is too large for its field if the unit lacks it.
    #[inline(always)]
    pub fn op_code(self, op: AluOp) -> u8 {
        OP_CODES[self as usize][op as usize]
    }

    pub fn op(self, code: u32) -> Result<AluOp, Error> {
        self.ops().meaning(code)
    }

    /// The unit's own bits of a write mask.
    #[inline(always)]
    pub fn mask_code(self, mask: Mask) -> u8 {
        if self == Self::Rgb { mask.bits() } else { mask.bits() >> 3 }
    }

    pub fn mask(self, code: u32) -> Mask {
        Mask::from_bits(if self == Self::Rgb { code } else { code << 3 } as u8)
    }

    fn half(self, pair: &mut Pair) -> &mut Half {
        if self == Self::Rgb { &mut pair.rgb } else { &mut pair.alpha }
    }
}

#[inline(always)]
pub(super) fn modifier_code(argument: &Argument) -> u32 {
    u32::from(argument.negate) | u32::from(argument.abs) << 1
}

pub(super) fn with_modifier(argument: Argument, code: u32) -> Argument {
    Argument { negate: code & 1 != 0, abs: code & 2 != 0, ..argument }
}

#[inline(always)]
pub(super) fn destination_code(half: &Half) -> u16 {
    if half.write.is_empty() { half.idle_register.into() } else { half.register }
}

pub(super) fn with_destination(half: Half, code: u32) -> Half {
    if half.write.is_empty() {
        Half { idle_register: code as u8, ..half }
    } else {
        Half { register: code as u16, ..half }
    }
}

/// Checks a pair that was read field by field against its `words`, then blanks each lane, address and
/// override that has no effect and holds what the encoder would put there anyway.
pub(super) fn tidy<const N: usize>(
    mut pair: Pair,
    words: [u32; N],
    encode: impl Fn(&Pair) -> Result<[u32; N], Error>,
) -> Result<Pair, Error> {
    same_words(&words, &encode(&pair)?)?;
    let slots_read = pair.slots_read();
    let mut lanes_read = [Mask::NONE; 3];
    pair.for_each_operand(|_, index, lanes| lanes_read[index] |= lanes);

    let mut attempt = |edit: &dyn Fn(&mut Pair)| {
        let mut edited = pair;
        edit(&mut edited);
        if edited != pair && encode(&edited).is_ok_and(|encoded| encoded == words) {
            pair = edited;
        }
    };
    // A filler's addresses are blank only all together.
    if slots_read == [Mask::NONE; 4] {
        attempt(&|pair| (pair.rgb.sources, pair.alpha.sources) = Default::default());
    }
    for unit in [Unit::Rgb, Unit::Alpha] {
        attempt(&|pair| unit.half(pair).disables_omod = None);
        for index in 0..3 {
            if !slots_read[index].intersects(unit.lanes()) {
                attempt(&|pair| unit.half(pair).sources[index] = Address::Unused);
            }
            attempt(&|pair| {
                for lane in !lanes_read[index] {
                    unit.half(pair).arguments[index].swizzle[lane] = Select::Unused;
                }
            });
        }
    }
    Ok(pair)
}
