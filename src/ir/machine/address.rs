//! Source addresses, before registers are allocated.

use crate::base::id::{EntityId, entity_id};
use crate::ir::paired;
use crate::ir::program::{Channel, Literal, Mask};

entity_id!(
    /// A virtual temporary.
    Temp,
    "t"
);
entity_id!(
    /// A hardware constant slot.
    SlotId,
    "c"
);

/// The halves of a register or an instruction, as indices.
pub const RGB: usize = 0;
pub const ALPHA: usize = 1;
/// The channels of each half.
pub const HALVES: [Mask; 2] = [Mask::XYZ, Mask::W];

#[inline]
pub fn half_of(channel: Channel) -> usize {
    usize::from(channel == Channel::W)
}

/// A [`paired::Address`] as one word, since pairing compares them all the time: a 16-bit index above a kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address(u32);

impl Address {
    pub const NONE: Self = Self(0);
    /// How many temporaries, and how many slots, an address can tell apart.
    pub const INDICES: usize = 1 << 16;

    const TEMP: u32 = 1;
    const SLOT: u32 = 2;
    const LITERAL: u32 = 3;

    #[inline]
    fn indexed(kind: u32, index: usize) -> Self {
        debug_assert!(index < Self::INDICES, "placement refuses a program with more");
        Self(kind | (index as u32) << 16)
    }

    #[inline]
    fn split(self) -> (u32, u16) {
        (self.0 & 3, (self.0 >> 16) as u16)
    }

    #[inline]
    pub fn slot(self) -> Option<SlotId> {
        let (kind, index) = self.split();
        (kind == Self::SLOT).then(|| SlotId::new(index.into()))
    }

    /// The number of the temporary or the slot.
    #[inline]
    pub fn number(self) -> u16 {
        self.split().1
    }
}

impl From<Temp> for Address {
    #[inline]
    fn from(temp: Temp) -> Self {
        Self::indexed(Self::TEMP, temp.index())
    }
}

impl From<SlotId> for Address {
    #[inline]
    fn from(slot: SlotId) -> Self {
        Self::indexed(Self::SLOT, slot.index())
    }
}

impl From<Literal> for Address {
    #[inline]
    fn from(literal: Literal) -> Self {
        Self::indexed(Self::LITERAL, literal.code().into())
    }
}

impl From<Address> for paired::Address {
    #[inline]
    fn from(address: Address) -> Self {
        let (kind, index) = address.split();
        match kind {
            0 => Self::Unused,
            1 => Self::Temp(index),
            2 => Self::Const(index),
            _ => Self::Literal(Literal::from_index(index)),
        }
    }
}
