//! The swizzles that an RGB argument can have on R300 and R400.

use super::Slot;
use crate::ir::program::Select::{self, Half, One, Unused, W, X, Y, Z, Zero};
use crate::ir::program::Swizzle;

/// The native swizzles, in order of preference.
pub(crate) const NATIVE_SWIZZLES: [[Select; 3]; 11] = [
    [X, Y, Z],
    [X, X, X],
    [Y, Y, Y],
    [Z, Z, Z],
    [W, W, W],
    [Zero, Zero, Zero],
    [One, One, One],
    [Half, Half, Half],
    [Y, Z, X],
    [Z, X, Y],
    [W, Z, Y],
];

/// The first eight of them, which are all that the presubtract's result offers.
const ON_PRESUBTRACT: usize = 8;

/// The place in [`NATIVE_SWIZZLES`] of the first that agrees with the lanes not `_`, or else their number.
#[inline]
pub(crate) fn first_native_swizzle(swizzle: Swizzle) -> usize {
    static PLACES: [u8; 512] = {
        let (mut places, mut at) = ([NATIVE_SWIZZLES.len() as u8; 512], 8 * NATIVE_SWIZZLES.len());
        while at > 0 {
            at -= 1;
            // Each bit of `at` below its place blanks one lane, since `_` is all ones.
            let ([x, y, z], blanks) =
                (NATIVE_SWIZZLES[at / 8], (at & 1) << 6 | (at & 2) << 2 | (at & 4) >> 2);
            places[(x as usize) << 6 | (y as usize) << 3 | z as usize | (blanks * Unused as usize)] =
                (at / 8) as u8;
        }
        places
    };
    PLACES[swizzle.rgb_digits()].into()
}

/// The same, among those that `slot` offers.
#[inline]
pub(crate) fn native_swizzle_index(swizzle: Swizzle, slot: Slot) -> Option<usize> {
    let offered = if slot == Slot::Presubtract { ON_PRESUBTRACT } else { NATIVE_SWIZZLES.len() };
    Some(first_native_swizzle(swizzle)).filter(|&place| place < offered)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn native_swizzle(swizzle: Swizzle, slot: Slot) -> Option<Swizzle> {
        native_swizzle_index(swizzle, slot).map(|index| NATIVE_SWIZZLES[index]).map(|[x, y, z]| rgb(x, y, z))
    }

    fn rgb(x: Select, y: Select, z: Select) -> Swizzle {
        Swizzle::new([x, y, z, Unused])
    }

    #[test]
    fn unread_lanes_match_anything() {
        assert_eq!(native_swizzle(rgb(Y, Unused, X), Slot::Src1), Some(rgb(Y, Z, X)));
        assert_eq!(native_swizzle(rgb(Unused, Z, Y), Slot::Src2), Some(rgb(W, Z, Y)));
    }

    #[test]
    fn constants_do_not_mix_with_channels() {
        assert_eq!(native_swizzle(rgb(X, Y, Zero), Slot::Src0), None);
    }

    #[test]
    fn the_presubtract_has_no_rotations() {
        assert_eq!(native_swizzle(rgb(Y, Z, X), Slot::Presubtract), None);
        assert_eq!(native_swizzle(rgb(W, W, Unused), Slot::Presubtract), Some(rgb(W, W, W)));
    }
}
