//! Whether one argument can read a vector where it lies. Every such question is answered here.
//!
//! An argument has one sign and one abs, and reads through one RGB address and one alpha address. On R300 and
//! R400 its swizzle must also be native, and cannot mix a constant with a register.

use arrayvec::ArrayVec;

use super::locations::Locations;
use super::order::{OrderSet, RGB_ORDERS, WZY};
use crate::base::target::Features;
use crate::ir::graph::{Operand, Vector};
use crate::ir::machine::{ALPHA, RGB, Temp};
use crate::ir::program::{Channel, Mask};

/// For an RGB lane and the channel that it wants, a byte for each of `xyz`, `yzx`, `zxy` and `wzy`: the
/// orders of the lanes under which that swizzle gives it that channel.
const NATIVE: [[u32; 4]; 4] = {
    let swizzles = [RGB_ORDERS[0], RGB_ORDERS[1], RGB_ORDERS[2], WZY];
    let (mut table, mut at) = ([[0; 4]; 4], 0);
    while at < 4 * 6 * 3 {
        let (swizzle, order, lane) = (at / 18, at / 3 % 6, at % 3);
        let channel = swizzles[swizzle].0[RGB_ORDERS[order].0[lane].index()];
        table[lane][channel.index()] |= 1 << (8 * swizzle + order);
        at += 1;
    }
    table
};

/// The orders of the reader's lanes under which an argument needs no copy.
#[derive(Clone, Copy)]
pub struct Readable {
    pub orders: OrderSet,
    /// Those of them that a presubtract could serve too, since on R300 it has no rotations.
    pub unswizzled: OrderSet,
}

impl Readable {
    const ALWAYS: Self = Self { orders: OrderSet::ALL, unswizzled: OrderSet::ALL };
    const NEVER: Self = Self { orders: OrderSet::NONE, unswizzled: OrderSet::NONE };
}

/// The parts of a vector that one argument each can read.
pub type Pieces = ArrayVec<Mask, 3>;

impl Locations {
    /// How `lanes` of `wanted`, which are RGB lanes, can be read through one argument.
    #[inline(always)]
    pub fn readable(&self, wanted: &Vector, lanes: Mask, features: &Features) -> Readable {
        match lanes.first() {
            Some(first) if !wanted.is(wanted[first], lanes) => self.readable_apart(wanted, lanes, features),
            _ => Readable::ALWAYS,
        }
    }

    /// Whether `lanes` of each of `args` can be read in their own order, even by a presubtract.
    #[inline(always)]
    pub fn are_at_hand(&self, args: &[Vector], lanes: Mask, features: &Features) -> bool {
        let Some(first) = lanes.first() else { return true };
        args.iter().all(|arg| {
            arg.is(arg[first], lanes)
                || self.is_in_place(arg, lanes, first)
                || self.readable_apart(arg, lanes, features).unswizzled.contains(0)
        })
    }

    /// [`readable`](Self::readable), for lanes that are not all alike.
    #[inline(never)]
    fn readable_apart(&self, wanted: &Vector, lanes: Mask, features: &Features) -> Readable {
        if wanted.constants().intersects(lanes) {
            return if self.can_mix_constants(wanted, lanes, features) {
                Readable::ALWAYS
            } else {
                Readable::NEVER
            };
        }
        match self.find(wanted, lanes).filter(|_| wanted.has_one_modifier(lanes)) {
            None => Readable::NEVER,
            Some(_) if features.any_swizzle => Readable::ALWAYS,
            Some((_, native)) => {
                let [xyz, yzx, zxy, wzy] = native.to_le_bytes();
                Readable { orders: OrderSet(xyz | yzx | zxy | wzy), unswizzled: OrderSet(xyz) }
            }
        }
    }

    /// Whether one argument can read `lanes` of `wanted` in their own order.
    #[inline]
    pub fn can_read(&self, wanted: &Vector, lanes: Mask, features: &Features) -> bool {
        self.readable(wanted, lanes, features).orders.contains(0)
    }

    /// The one register that `lanes` lie in for each half, and the entry of [`NATIVE`] that all of them share.
    #[inline(always)]
    fn find(&self, wanted: &Vector, lanes: Mask) -> Option<([Option<Temp>; 2], u32)> {
        let (mut rgb, mut alpha, mut native) = (None, None, u32::MAX);
        for lane in lanes {
            let (register, channel) = self[wanted[lane].value()].cell()?;
            let earlier = if channel == Channel::W { alpha.replace(register) } else { rgb.replace(register) };
            if earlier.is_some_and(|earlier| earlier != register) {
                return None;
            }
            native &= NATIVE[lane][channel];
        }
        Some(([rgb, alpha], native))
    }

    #[inline(always)]
    fn can_mix_constants(&self, wanted: &Vector, lanes: Mask, features: &Features) -> bool {
        let (computed, signed) = (lanes & !wanted.constants(), lanes & !wanted.numbers());
        let Some(model) = signed.first().map(|lane| wanted[lane]) else { return true };
        // A number can be stored with either sign, unless an abs would take it off again.
        let has_sign = |number: Operand| number.is_signless() || number.is_negated() == model.is_negated();
        if !wanted.has_one_modifier(signed) || (model.is_abs() && !wanted.all(lanes & !signed, has_sign)) {
            return false;
        }
        if computed.is_empty() || !features.any_swizzle {
            return computed.is_empty();
        }
        let stored = lanes & !computed & !inline_lanes(wanted, lanes, model.is_negated());
        match self.find(wanted, computed) {
            _ if stored.is_empty() && wanted.broadcast(computed).is_some() => true,
            Some((registers, _)) => {
                stored.is_empty()
                    || registers[RGB].is_none()
                    || (registers[ALPHA].is_none() && wanted.broadcast(stored).is_some())
            }
            None => false,
        }
    }

    /// The orders under which one RGB operation can bring `lanes` of `wanted` together.
    ///
    /// `CMP` picks between two arguments. On R500 a `MAD` can take three, unless the copy must be `exact`.
    pub fn gatherable(&self, wanted: &Vector, lanes: Mask, features: &Features, exact: bool) -> OrderSet {
        if lanes.len() < 3 || (features.any_swizzle && !exact) {
            return OrderSet::ALL;
        }
        let mut pairs =
            lanes.iter().map(|odd| self.readable(wanted, lanes & !Mask::from(odd), features).orders);
        pairs
            .try_fold(OrderSet::NONE, |all, orders| Some(all | orders).filter(|&all| all != OrderSet::ALL))
            .unwrap_or(OrderSet::ALL)
    }

    /// Cuts `lanes` of `wanted` into the fewest pieces, the widest first.
    pub fn pieces(&self, wanted: &Vector, lanes: Mask, features: &Features) -> Pieces {
        if self.can_read(wanted, lanes, features) {
            return Pieces::from_iter([lanes]);
        }
        let rest = |odd: Channel| lanes & !Mask::from(odd);
        match lanes.iter().find(|&odd| self.can_read(wanted, rest(odd), features)) {
            Some(odd) => Pieces::from_iter([rest(odd), odd.into()]),
            None => lanes.iter().map(Mask::from).collect(),
        }
    }

    /// Whether the texture unit can read `lanes` of `wanted` where they are.
    pub fn is_coordinate(&self, wanted: &Vector, lanes: Mask, features: &Features) -> bool {
        let mut shared = None;
        lanes.iter().all(|lane| {
            let is_there = |(register, channel)| {
                *shared.get_or_insert(register) == register && (channel == lane || features.fetch_swizzles)
            };
            wanted[lane].is_plain() && self[wanted[lane].value()].cell().is_some_and(is_there)
        })
    }
}

/// Those of `lanes` that the swizzle of an argument with this sign can supply.
#[inline]
pub fn inline_lanes(wanted: &Vector, lanes: Mask, negate: bool) -> Mask {
    let signed = |operand: Operand| wanted.lanes_of(operand.negated_if(negate));
    lanes
        & (signed(Operand::ZERO) | signed(Operand::HALF) | signed(Operand::ONE) | signed(Operand::UNDEFINED))
}
