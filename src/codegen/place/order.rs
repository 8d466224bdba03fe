//! Ways to send an op's lanes to the lanes of the ALU, or to the channels of a register.

use core::ops::{BitAnd, BitOr, Index, Not};

use crate::ir::graph::Vector;
use crate::ir::program::Channel::{self, W, X, Y, Z};
use crate::ir::program::{Mask, Swizzle};

/// For each lane, where it goes. No two of the lanes in use go to the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order(pub [Channel; 4]);

/// The orders of the RGB lanes: the three rotations, then their mirror images.
///
/// R300's swizzles can undo a rotation for free. Only `wzy` can undo a mirror image.
pub const RGB_ORDERS: [Order; 6] = [
    Order([X, Y, Z, W]),
    Order([Y, Z, X, W]),
    Order([Z, X, Y, W]),
    Order([Y, X, Z, W]),
    Order([X, Z, Y, W]),
    Order([Z, Y, X, W]),
];

/// The channel that each lane reads under the swizzle `wzy`.
pub const WZY: Order = Order([W, Z, Y, X]);

/// Every order of four lanes: [`RGB_ORDERS`], then each of those as `wzy` reads it, then as `xyw` and `xwz` do.
pub const LAYOUTS: [Order; 24] = {
    let swizzles = [Order::IDENTITY, WZY, Order([X, Y, W, Z]), Order([X, W, Z, Y])];
    let (mut layouts, mut at) = ([Order::IDENTITY; 24], 0);
    while at < 4 * 24 {
        let (layout, lane) = (at / 4, at % 4);
        layouts[layout].0[lane] = swizzles[layout / 6].0[RGB_ORDERS[layout % 6].0[lane].index()];
        at += 1;
    }
    layouts
};

impl Order {
    pub const IDENTITY: Self = Self(Channel::ALL);

    /// Sends each of `lanes` to its `hint` if that is `allowed` and free, or else to its own channel or any other.
    pub fn hinted(lanes: Mask, allowed: Mask, hint: impl Fn(Channel) -> Option<Channel>) -> Self {
        let (mut order, mut free, mut left) = (Self::IDENTITY, allowed, lanes);
        for round in 0..3 {
            for lane in left {
                let choice = [hint(lane), Some(lane), free.first()][round];
                if let Some(channel) = choice.filter(|&channel| free.contains(channel)) {
                    order.0[lane] = channel;
                    free &= !Mask::from(channel);
                    left &= !Mask::from(lane);
                }
            }
        }
        order
    }

    /// Sends `lanes` to the first channels, in their own order.
    pub fn packed(lanes: Mask) -> Self {
        let mut order = Self::IDENTITY;
        lanes.iter().zip(Channel::ALL).for_each(|(lane, channel)| order.0[lane] = channel);
        order
    }

    /// This order, and then `next`.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self(self.0.map(|channel| next[channel]))
    }

    /// Where `lanes` go.
    #[inline]
    pub fn image(self, lanes: Mask) -> Mask {
        Swizzle::new(self.0.map(Into::into)).channels(lanes)
    }

    /// `lanes` of `vector`, each where it goes.
    #[inline]
    pub fn arrange(self, vector: &Vector, lanes: Mask) -> Vector {
        if self == Self::IDENTITY {
            return vector.only(lanes);
        }
        let mut arranged = Vector::UNDEFINED;
        lanes.iter().for_each(|lane| arranged[self[lane]] = vector[lane]);
        arranged
    }
}

impl Index<Channel> for Order {
    type Output = Channel;

    #[inline]
    fn index(&self, lane: Channel) -> &Channel {
        &self.0[lane]
    }
}

/// A set of [`RGB_ORDERS`], by their places there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OrderSet(pub u8);

impl OrderSet {
    pub const NONE: Self = Self(0);
    pub const IDENTITY: Self = Self(1);
    /// Those that keep `x` and `y` in `x` and `y`.
    pub const WITHIN_XY: Self = Self(0b001_001);
    pub const ALL: Self = Self(0b111_111);

    #[inline]
    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 != 0
    }
}

impl BitAnd for OrderSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for OrderSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Self::ALL.0)
    }
}

impl BitOr for OrderSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Whether the order at `index` of [`RGB_ORDERS`] is a mirror image.
#[inline]
pub fn is_mirrored(index: usize) -> bool {
    index >= 3
}
