//! A number that carries a bound on how far legal rounding could move it.
//!
//! A compiler may fuse, re-associate and fold in single precision, so each inexact operation widens the bound
//! by a few of a single's last places. A comparison that the bound straddles has no defined answer.

use core::cmp::Ordering;
use core::f64::consts::{LN_2, TAU};
use core::ops::{Add, Neg, Sub};

use crate::check::sim::number::Number;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    /// NaN if it is undefined, and infinite if it is past the range that every chip has.
    pub value: f64,
    /// 0 if every chip computes exactly `value`. For an infinite value it is 0, [`MAY_BE_FINITE`] or
    /// [`EITHER_SIGN`].
    pub radius: f64,
}

/// The relative error allowed to one operation.
const ROUNDING: f64 = 1.0 / (1 << 21) as f64;

/// Beyond this, a float24 may overflow. Below its inverse, one may vanish.
pub(super) const HUGE: f64 = (1u64 << 60) as f64;

/// From here to twice as much, a single holds just the whole numbers. Programs add such a number to round.
pub(super) const WHOLE: f64 = (1 << 23) as f64;

/// A constant such as `FLT_MAX`, which is larger than any computed value but is no infinity.
const MAY_BE_FINITE: f64 = 1.0;

/// The reciprocal of 0: a compiler need not keep the sign of a zero.
const EITHER_SIGN: f64 = f64::INFINITY;

impl Ball {
    const fn exact(value: f64) -> Self {
        Self { value, radius: 0.0 }
    }

    /// The result of an operation whose operands contribute the error `inherited`, and whose terms sum to
    /// `size`. It is exact if they were, and it fits a float24.
    #[inline]
    pub fn result(value: f64, inherited: f64, size: f64) -> Self {
        let is_short = value.to_bits() << (12 + 16) == 0 && (value == 0.0 || value.abs() > 1.0 / HUGE);
        let radius =
            if inherited == 0.0 && is_short { 0.0 } else { inherited + ROUNDING * size + 1.0 / HUGE };
        if value.abs() + radius < HUGE { Self { value, radius } } else { Self::UNDEFINED }
    }

    /// Whether it is past every finite value, on a known side.
    pub fn is_unbounded(self) -> bool {
        self.value.is_infinite() && self.radius != EITHER_SIGN
    }

    fn is_exactly(self, value: f64) -> bool {
        self.value == value && self.radius == 0.0
    }

    /// The least size that it could have, or NaN if it could be 0.
    fn clearance(self) -> f64 {
        let least = self.value.abs() - self.radius;
        if least > 0.0 && least < HUGE { least } else { f64::NAN }
    }

    /// `self` or `other`, whichever comes out on the `side` of the other.
    #[inline]
    fn extreme(self, other: Self, side: Ordering) -> Self {
        let chosen = if self.value.partial_cmp(&other.value) == Some(side) { self } else { other };
        match self.compare(other) {
            Some(_) => chosen,
            // It may be the one's infinity or the other's finite value.
            None if chosen.value.is_infinite()
                && self.radius.min(other.radius) == MAY_BE_FINITE
                && self.radius != other.radius =>
            {
                Self::UNDEFINED
            }
            None if (self.value + other.value).is_finite() || self.value == other.value => {
                Self { value: chosen.value, radius: self.radius.max(other.radius) }
            }
            None => Self::UNDEFINED,
        }
    }

    /// The product, where one factor is not finite.
    #[cold]
    fn times_unbounded(self, other: Self) -> Self {
        let has_sign = |ball: Self| ball.value.abs() > ball.radius && ball.radius != EITHER_SIGN;
        let (infinite, factor) = if self.value.is_infinite() { (self, other) } else { (other, self) };
        if !infinite.value.is_infinite() {
            Self::UNDEFINED
        } else if factor.is_exactly(0.0) {
            Self::ZERO
        } else if has_sign(factor) && infinite.radius != MAY_BE_FINITE {
            Self { value: infinite.value * factor.value, ..infinite }
        } else {
            Self::UNDEFINED
        }
    }

    /// The reciprocal, or the reciprocal root, of an infinite value.
    fn vanished(self) -> Self {
        Self { value: 0.0, radius: if self.radius == MAY_BE_FINITE { 1.0 / libm::sqrt(HUGE) } else { 0.0 } }
    }
}

impl Number for Ball {
    const UNDEFINED: Self = Self::exact(f64::NAN);
    const ZERO: Self = Self::exact(0.0);
    const HALF: Self = Self::exact(0.5);
    const ONE: Self = Self::exact(1.0);

    #[inline]
    fn new(value: f32) -> Self {
        let (value, size) = (f64::from(value), f64::from(value.abs()));
        if size >= HUGE {
            Self { value: f64::INFINITY.copysign(value), radius: MAY_BE_FINITE }
        } else if size > 0.0 && size < 1.0 / HUGE {
            // A tiny immediate may be raised into the chip's range, but it stays on its side of 0.
            let least = size.max(1.0 / HUGE / (1u64 << 40) as f64) / 2.0;
            Self { value: (1.0 / HUGE + least).copysign(value), radius: 1.0 / HUGE }
        } else {
            Self::result(value, 0.0, size)
        }
    }

    fn stored(self) -> Self {
        self
    }

    #[inline]
    fn compare(self, other: Self) -> Option<Ordering> {
        let (gap, doubt) = (self.value - other.value, self.radius + other.radius);
        if doubt == 0.0 || gap.abs() > doubt { gap.partial_cmp(&0.0) } else { None }
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        let value = self.value * other.value;
        if !value.is_finite() {
            return self.times_unbounded(other);
        }
        let inherited = self.radius * other.value.abs() + other.radius * self.value.abs();
        // `(x - 0.5) * k + c` may become `x * k + (c - 0.5 * k)`, which keeps the rounding of an ordinary `k`
        // where the product is 0. A large arm of a blend must still vanish.
        let folded = if value == 0.0 { (self.radius + other.radius).min(16.0 * ROUNDING) } else { 0.0 };
        Self::result(value, inherited + folded + self.radius * other.radius, value.abs())
    }

    /// `LRP` may also be computed as `weight * (first - second) + second`.
    fn blend(self, first: Self, second: Self) -> Self {
        let spread = first - second;
        let as_written = self.times(first) + (Self::ONE - self).times(second);
        let radius = as_written.radius.max((self.times(spread) + second).radius + spread.radius);
        if spread.value.is_nan() { Self::UNDEFINED } else { Self { radius, ..as_written } }
    }

    fn abs(self) -> Self {
        Self { value: self.value.abs(), radius: if self.radius == EITHER_SIGN { 0.0 } else { self.radius } }
    }

    #[inline]
    fn lesser(self, other: Self) -> Self {
        self.extreme(other, Ordering::Less)
    }

    #[inline]
    fn greater(self, other: Self) -> Self {
        self.extreme(other, Ordering::Greater)
    }

    fn floor(self) -> Self {
        let whole = libm::floor(self.value - self.radius);
        if self.value + self.radius < whole + 1.0 {
            Self::result(whole, 0.0, whole.abs())
        } else {
            Self::UNDEFINED
        }
    }

    fn reciprocal(self) -> Self {
        if self.is_exactly(0.0) {
            return Self { value: f64::INFINITY, radius: EITHER_SIGN };
        } else if self.value.is_infinite() {
            return self.vanished();
        }
        let value = 1.0 / self.value;
        Self::result(value, value.abs() * self.radius / self.clearance(), value.abs())
    }

    fn reciprocal_root(self) -> Self {
        if self.is_exactly(0.0) {
            return Self::exact(f64::INFINITY);
        } else if self.value.is_infinite() {
            return self.vanished();
        }
        let value = 1.0 / libm::sqrt(self.value);
        Self::result(value, value * self.radius / self.clearance(), value)
    }

    fn exp2(self) -> Self {
        if self.is_unbounded() && self.value < 0.0 {
            return Self::ZERO;
        }
        let value = libm::exp2(self.value);
        let inherited =
            if self.radius < 1.0 { value * self.radius } else { libm::exp2(self.value + self.radius) };
        Self::result(value, inherited + if value == 0.0 { 1.0 / HUGE } else { 0.0 }, value)
    }

    fn log2(self) -> Self {
        if self.is_exactly(0.0) {
            return Self::exact(f64::NEG_INFINITY);
        }
        let value = libm::log2(self.value);
        Self::result(value, self.radius / self.clearance() / LN_2, value.abs() + 1.0)
    }

    fn sine(self, error: f64) -> Self {
        Self::result(libm::sin(self.value * TAU), TAU * (self.radius + ROUNDING) + error, 1.0)
    }
}

impl Add for Ball {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (value, size) = (self.value + other.value, self.value.abs() + other.value.abs());
        if [self, other]
            .iter()
            .any(|term| term.radius == 0.0 && [WHOLE, 1.5 * WHOLE].contains(&term.value.abs()))
        {
            let radius = self.radius + other.radius;
            let [least, most] = [value - radius, value + radius].map(|end| f64::from(end as f32));
            if least == most && (WHOLE..2.0 * WHOLE).contains(&least.abs()) {
                return Self::exact(least);
            }
        }
        // A term too small to show in the sum has still been rounded away.
        let is_lossless = value - self.value == other.value && value - other.value == self.value;
        Self::result(value, self.radius + other.radius + if is_lossless { 0.0 } else { 1.0 / HUGE }, size)
    }
}

impl Sub for Ball {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Ball {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}
