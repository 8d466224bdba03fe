//! One argument of a machine op.

use super::address::{ALPHA, Address, RGB, Temp, half_of};
use super::scalar::Scalar;
use crate::base::target::Features;
use crate::ir::paired::{Slot, native_swizzle_index};
use crate::ir::program::{Channel, Mask, Presubtract, Select, Swizzle};

/// What the scheduler has yet to settle. Until then the swizzle reads it as `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pending {
    Nothing,
    /// A scalar that may go to either unit. The addresses are as if it went to the RGB unit.
    Unplaced(Temp),
    /// A constant that may be read through either half. There is no address.
    Constant(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineArgument {
    /// For each half, its address, and then a presubtract's `src1`.
    pub addresses: [[Address; 2]; 2],
    pub presubtract: Option<Presubtract>,
    pub pending: Pending,
    /// By lane of the ALU. An op of one lane has the same selection in all four.
    pub swizzle: Swizzle,
    pub abs: bool,
    pub negate: bool,
}

impl MachineArgument {
    pub const UNUSED: Self = Self::inline(Select::Unused);
    pub const ZERO: Self = Self::inline(Select::Zero);
    pub const ONE: Self = Self::inline(Select::One);

    /// A swizzle constant in every lane.
    pub const fn inline(select: Select) -> Self {
        Self {
            addresses: [[Address::NONE; 2]; 2],
            presubtract: None,
            pending: Pending::Nothing,
            swizzle: Swizzle::new([select; 4]),
            negate: false,
            abs: false,
        }
    }

    #[inline]
    pub fn uses_half(&self, half: usize) -> bool {
        self.addresses[half][0] != Address::NONE
    }

    /// Whether it reads nothing but swizzle constants.
    #[inline]
    fn is_inline(&self) -> bool {
        !self.uses_half(RGB) && !self.uses_half(ALPHA) && self.pending == Pending::Nothing
    }

    /// Reads the scalar that was unplaced in `own`, if it reads that, from `channel` of `temp`.
    #[inline]
    pub fn settle_temp(&mut self, own: Temp, temp: Temp, channel: Channel) {
        if self.pending != Pending::Unplaced(own) {
            return;
        }
        if (temp, channel) == (own, Channel::X) {
            self.pending = Pending::Nothing;
            return;
        }
        let addresses = core::mem::take(&mut self.addresses[RGB]);
        self.addresses[half_of(channel)] =
            addresses.map(|held| if held == own.into() { temp.into() } else { held });
        self.settle(channel);
    }

    /// Reads the pending constant from `channel` of `address`.
    #[inline]
    pub fn settle_constant(&mut self, address: Address, channel: Channel, is_negated: bool) {
        self.addresses[half_of(channel)][0] = address;
        self.negate ^= is_negated;
        self.settle(channel);
    }

    #[inline]
    fn settle(&mut self, channel: Channel) {
        self.swizzle.replace(Select::X, channel.into());
        self.pending = Pending::Nothing;
    }

    /// Whether the RGB unit has a swizzle for its `lanes`.
    #[inline]
    pub fn is_native(&self, lanes: Mask, features: &Features) -> bool {
        let slot = if self.presubtract.is_some() { Slot::Presubtract } else { Slot::Src0 };
        features.any_swizzle || native_swizzle_index(self.swizzle.only(lanes), slot).is_some()
    }

    /// Whether the two read from the same places, as far as one RGB argument needs that to serve for both.
    #[inline]
    pub fn may_merge(&self, other: &Self, features: &Features) -> bool {
        let shares = |half: usize| {
            !self.uses_half(half) || !other.uses_half(half) || self.addresses[half] == other.addresses[half]
        };
        match (self.is_inline(), other.is_inline()) {
            (false, false) => {
                shares(RGB)
                    && shares(ALPHA)
                    && self.presubtract == other.presubtract
                    && self.pending == other.pending
            }
            (true, true) => true,
            _ => features.any_swizzle || self.swizzle == Swizzle::UNUSED || other.swizzle == Swizzle::UNUSED,
        }
    }

    /// For two that [may merge](Self::may_merge), one RGB argument that gives `lanes` of this one and `other_lanes` of `other`, if there is one.
    pub fn merged(&self, lanes: Mask, other: &Self, other_lanes: Mask, features: &Features) -> Option<Self> {
        let mut merged = match (self.is_inline(), other.is_inline()) {
            (false, false) => Self {
                addresses: [RGB, ALPHA]
                    .map(|half| if self.uses_half(half) { self } else { other }.addresses[half]),
                ..*self
            },
            (true, false) => *other,
            (true, true) if self.is_signless(lanes) => *other,
            _ => *self,
        };
        // The pool may hold the negative of a pending constant, and that sign must reach no other lane.
        let may_flip = matches!(merged.pending, Pending::Constant(scalar) if scalar.literal().is_none());
        let is_served = |part: &Self, lanes| match part.is_inline() {
            true => part.is_signless(lanes) || (part.negate == merged.negate && !may_flip),
            false => (part.negate, part.abs) == (merged.negate, merged.abs),
        };
        if !is_served(self, lanes) || !is_served(other, other_lanes) {
            return None;
        }
        merged.swizzle = self.swizzle.only(lanes);
        for lane in other_lanes {
            merged.swizzle[lane] = other.swizzle[lane];
        }
        merged.is_native(Mask::XYZ, features).then_some(merged)
    }

    fn is_signless(&self, lanes: Mask) -> bool {
        (self.swizzle.positions_of(Select::Zero) | self.swizzle.positions_of(Select::Unused)).covers(lanes)
    }
}
