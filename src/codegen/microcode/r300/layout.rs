//! The registers of R300 and R400, and the fields of their instructions.

use crate::codegen::microcode::alu::Unit;
use crate::codegen::microcode::field::{Codes, Field, Split, bit, bits};
use crate::codegen::microcode::registers::{US_CONFIG, US_PIXSIZE};

pub const US_CODE_BANK: u32 = 0x46b8;
pub const US_CODE_EXT: u32 = 0x46bc;
pub const US_CODE_ADDR_0: u32 = 0x4610;
pub const US_TEX_INST: u32 = 0x4620;
pub const CONSTANTS: u32 = 0x4c00;

/// The arrays that hold an ALU instruction's words: `US_ALU_RGB_INST`, `US_ALU_RGB_ADDR`,
/// `US_ALU_ALPHA_INST`, `US_ALU_ALPHA_ADDR` and, in extended mode only, `US_ALU_EXT_ADDR`.
pub const US_ALU: [u32; ALU_WORDS] = [0x48c0, 0x46c0, 0x49c0, 0x47c0, 0x4ac0];
pub const ALU_WORDS: usize = 5;

/// What a bank holds, which is all that there is outside extended mode.
pub const BANK_PAIRS: usize = 64;
pub const BANK_FETCHES: usize = 32;
pub const BANKS: usize = 16;
pub const PLAIN_TEMPORARIES: u16 = 32;
pub const NODES: usize = 4;

/// The fields of `US_CODE_BANK`.
pub const BANK: Field = bits(0, 3, 0);
pub const EXTENDED: Field = bit(0, 4);

/// The registers that lay out the program, as one group of words.
pub mod control {
    use super::*;

    pub const WORDS: usize = 8;
    /// In the order of loading: after the first two, `US_CODE_OFFSET`, and last the four `US_CODE_ADDR`.
    pub const ADDRESSES: [u32; WORDS] =
        [US_CONFIG, US_PIXSIZE, 0x4608, US_CODE_EXT, US_CODE_ADDR_0, 0x4614, 0x4618, 0x461c];

    pub const LAST_NODE: Field = bits(0, 2, 0);
    pub const STARTS_WITH_FETCHES: Field = bit(0, 3);
    pub const HIGHEST_TEMPORARY: Field = bits(1, 5, 0);

    /// A stretch of one instruction memory.
    #[derive(Clone, Copy)]
    pub struct Stretch {
        pub start: Split,
        /// The length less one.
        pub extent: Split,
    }

    pub const ALL_PAIRS: Stretch = pairs(2, 0);
    pub const ALL_FETCHES: Stretch = fetches(2, 13);

    pub struct NodeFields {
        pub pairs: Stretch,
        pub fetches: Stretch,
        pub writes_color: Field,
        pub writes_depth: Field,
    }

    /// The last node is always in `US_CODE_ADDR_3`. Its high bits in `US_CODE_EXT` go where Mesa puts them,
    /// which is not where the fields' names suggest: the first node has the highest group.
    pub const fn node(index: usize, count: usize) -> NodeFields {
        let word = WORDS - count + index;
        NodeFields {
            pairs: pairs(word, 24 - 6 * index as u32),
            fetches: fetches(word, 12),
            writes_color: bit(word, 22),
            writes_depth: bit(word, 23),
        }
    }

    const fn pairs(word: usize, group: u32) -> Stretch {
        Stretch {
            start: Split(bits(word, 5, 0), bits(3, group + 2, group)),
            extent: Split(bits(word, 11, 6), bits(3, group + 5, group + 3)),
        }
    }

    const fn fetches(word: usize, low: u32) -> Stretch {
        Stretch {
            start: Split(bits(word, low + 4, low), bits(word, 27, 24)),
            extent: Split(bits(word, low + 9, low + 5), bits(word, 31, 28)),
        }
    }
}

pub mod fetch {
    use super::*;
    use crate::ir::paired::FetchOp::{self, *};

    pub const SOURCE: Split = Split(bits(0, 4, 0), bit(0, 19));
    pub const DESTINATION: Split = Split(bits(0, 10, 6), bit(0, 20));
    pub const UNIT: Field = bits(0, 14, 11);
    pub const OP: Field = bits(0, 17, 15);

    pub const OPS: Codes<FetchOp> =
        Codes { name: "texture operation", meanings: &[None, Some(Tex), Some(Kil), Some(Txp), Some(Txb)] };
}

pub mod alu {
    use super::*;

    pub const NOP: Field = bit(0, 31);
    pub const WRITES_DEPTH: Field = bit(3, 27);

    pub struct HalfFields {
        pub unit: Unit,
        /// The index, and the bit that makes it a constant's.
        pub sources: [(Split, Field); 3],
        /// The selector and the modifier.
        pub arguments: [(Field, Field); 3],
        pub presubtract: Field,
        pub op: Field,
        pub omod: Field,
        pub clamp: Field,
        pub destination: Split,
        pub write: Field,
        pub output: Field,
        pub target: Field,
    }

    pub const RGB: HalfFields = half(Unit::Rgb, 0, 0, 3);
    pub const ALPHA: HalfFields = half(Unit::Alpha, 2, 4, 1);

    /// `inst` is the half's first word, and `high` its first bit in `US_ALU_EXT_ADDR`.
    const fn half(unit: Unit, inst: usize, high: u32, lanes: u32) -> HalfFields {
        let addr = inst + 1;
        let (output, target) = (23 + lanes, 23 + 2 * lanes);
        HalfFields {
            unit,
            sources: [source(addr, 0, high), source(addr, 6, high + 1), source(addr, 12, high + 2)],
            arguments: [argument(inst, 0), argument(inst, 7), argument(inst, 14)],
            presubtract: bits(inst, 22, 21),
            op: bits(inst, 26, 23),
            omod: bits(inst, 29, 27),
            clamp: bit(inst, 30),
            destination: Split(bits(addr, 22, 18), bit(4, high + 3)),
            write: bits(addr, output - 1, 23),
            output: bits(addr, target - 1, output),
            target: bits(addr, target + 1, target),
        }
    }

    const fn source(word: usize, low: u32, high: u32) -> (Split, Field) {
        (Split(bits(word, low + 4, low), bit(4, high)), bit(word, low + 5))
    }

    const fn argument(word: usize, low: u32) -> (Field, Field) {
        (bits(word, low + 4, low), bits(word, low + 6, low + 5))
    }

    const NONE: u8 = u8::MAX;

    /// The selector of each of the [native swizzles](crate::ir::paired::NATIVE_SWIZZLES) and of any other, by slot.
    pub const RGB_SELECTORS: [[u8; 4]; 12] = [
        [0, 4, 8, 15],
        [1, 5, 9, 16],
        [2, 6, 10, 17],
        [3, 7, 11, 18],
        [12, 13, 14, 19],
        [20; 4],
        [21; 4],
        [22; 4],
        [23, 24, 25, NONE],
        [26, 27, 28, NONE],
        [29, 30, 31, NONE],
        [NONE; 4],
    ];

    /// The selector of `x`, `y`, `z`, `w`, 0, 0.5, 1 and an unread argument, by slot.
    pub const ALPHA_SELECTORS: [[u8; 4]; 8] = [
        [0, 3, 6, 12],
        [1, 4, 7, 13],
        [2, 5, 8, 14],
        [9, 10, 11, 15],
        [16; 4],
        [18; 4],
        [17; 4],
        [0, 3, 6, 12],
    ];
}
