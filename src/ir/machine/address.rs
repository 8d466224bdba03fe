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

/// A [`paired::Address`] that compares as one word, since pairing compares them all the time.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C, align(4))]
pub struct Address {
    kind: Kind,
    index: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u16)]
enum Kind {
    #[default]
    None,
    Temp,
    Slot,
    Literal,
}

impl PartialEq for Address {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let word = |it: &Self| it.kind as u32 | u32::from(it.index) << 16;
        word(self) == word(other)
    }
}

impl Address {
    pub const NONE: Self = Self { kind: Kind::None, index: 0 };
    /// How many temporaries, and how many slots, an address can tell apart.
    pub const INDICES: usize = 1 << 16;

    #[inline]
    fn indexed(kind: Kind, index: usize) -> Self {
        debug_assert!(index < Self::INDICES, "placement refuses a program with more");
        Self { kind, index: index as u16 }
    }

    #[inline]
    pub fn slot(self) -> Option<SlotId> {
        (self.kind == Kind::Slot).then(|| SlotId::new(self.index.into()))
    }

    /// The number of the temporary or the slot.
    #[inline]
    pub fn number(self) -> u16 {
        self.index
    }
}

impl From<Temp> for Address {
    #[inline]
    fn from(temp: Temp) -> Self {
        Self::indexed(Kind::Temp, temp.index())
    }
}

impl From<SlotId> for Address {
    #[inline]
    fn from(slot: SlotId) -> Self {
        Self::indexed(Kind::Slot, slot.index())
    }
}

impl From<Literal> for Address {
    #[inline]
    fn from(literal: Literal) -> Self {
        Self::indexed(Kind::Literal, literal.code().into())
    }
}

impl From<Address> for paired::Address {
    #[inline]
    fn from(Address { kind, index }: Address) -> Self {
        match kind {
            Kind::None => Self::Unused,
            Kind::Temp => Self::Temp(index),
            Kind::Slot => Self::Const(index),
            Kind::Literal => Self::Literal(Literal::from_index(index)),
        }
    }
}
