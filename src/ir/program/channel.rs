//! Channels, sets of channels, and swizzles.

use core::fmt::{self, Write};
use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Index, IndexMut, Not};

use wide::i32x4;

/// One of a register's four floats. `W` is the alpha half; the others make up the RGB half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Channel {
    /// Red.
    X,
    /// Green.
    Y,
    /// Blue.
    Z,
    /// Alpha.
    W,
}

impl Channel {
    /// The channels in order.
    pub const ALL: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    /// 0 for `X` to 3 for `W`.
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The channel numbered by the low two bits.
    pub(crate) const fn from_bits(bits: usize) -> Self {
        match bits & 3 {
            0 => Self::X,
            1 => Self::Y,
            2 => Self::Z,
            _ => Self::W,
        }
    }
}

impl<T> Index<Channel> for [T; 4] {
    type Output = T;

    fn index(&self, channel: Channel) -> &T {
        &self[channel.index()]
    }
}

impl<T> IndexMut<Channel> for [T; 4] {
    fn index_mut(&mut self, channel: Channel) -> &mut T {
        &mut self[channel.index()]
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Select::from(*self).fmt(f)
    }
}

/// A set of channels. Iterating gives them in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mask(u8);

impl Mask {
    /// No channel.
    pub const NONE: Self = Self(0);
    /// `x` alone.
    pub const X: Self = Self(1);
    /// `y` alone.
    pub const Y: Self = Self(2);
    /// `z` alone.
    pub const Z: Self = Self(4);
    /// `w` alone: the alpha half.
    pub const W: Self = Self(8);
    /// `x` and `y`.
    pub const XY: Self = Self(3);
    /// The RGB half.
    pub const XYZ: Self = Self(7);
    /// All four channels.
    pub const XYZW: Self = Self(15);

    /// The set with `x` in bit 0 and `w` in bit 3. Higher bits are ignored.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 15)
    }

    /// `x` in bit 0 and `w` in bit 3.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether `channel` is in the set.
    pub const fn contains(self, channel: Channel) -> bool {
        self.0 >> channel.index() & 1 != 0
    }

    /// Whether the set has no channel.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of channels.
    pub const fn len(self) -> usize {
        // A table, since the CPUs beside these cards cannot count bits.
        const LENGTHS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        LENGTHS[self.0 as usize % 16] as usize
    }

    /// The lowest channel.
    pub const fn first(self) -> Option<Channel> {
        if self.0 == 0 { None } else { Some(Channel::from_bits(self.0.trailing_zeros() as usize)) }
    }

    /// The channels in order.
    pub fn iter(self) -> Channels {
        Channels(self)
    }

    pub(crate) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn covers(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// The channels whose words are negative.
    #[inline]
    pub(crate) fn of_signs(words: i32x4) -> Self {
        Self(words.move_mask() as u8)
    }

    /// The channels whose counts are not 0.
    #[inline]
    pub(crate) fn of_counts(counts: [u32; 4]) -> Self {
        Self::of_signs(-i32x4::new(counts.map(u32::cast_signed)))
    }

    /// A word of ones for each channel in the set, and of zeros for the others.
    #[inline]
    pub(crate) fn words(self) -> i32x4 {
        const WORDS: [i32x4; 16] = {
            let (mut words, mut bits) = ([i32x4::new([0; 4]); 16], 0);
            while bits < 16 {
                words[bits as usize] =
                    i32x4::new([-(bits & 1), -(bits >> 1 & 1), -(bits >> 2 & 1), -(bits >> 3)]);
                bits += 1;
            }
            words
        };
        WORDS[usize::from(self.0 & 15)]
    }

    /// The channels for which `holds`, which is asked of all four so that nothing branches.
    #[inline]
    pub(crate) fn from_fn(holds: impl Fn(Channel) -> bool) -> Self {
        let [x, y, z, w] = Channel::ALL.map(|channel| u8::from(holds(channel)));
        Self(x | y << 1 | z << 2 | w << 3)
    }

    /// A byte of 1 for each channel in the set.
    #[inline]
    const fn bytes(self) -> u32 {
        (self.0 as u32 * 0x0020_4081) & 0x0101_0101
    }

    /// A byte of [`Select::Unused`] for each channel that is not in the set.
    #[inline]
    fn blanks(self) -> u32 {
        const BLANKS: [u32; 16] = {
            let (mut blanks, mut bits) = ([0; 16], 0);
            while bits < 16 {
                blanks[bits as usize] = Mask(bits ^ 15).bytes() * Select::Unused as u32;
                bits += 1;
            }
            blanks
        };
        BLANKS[usize::from(self.0 & 15)]
    }

    pub(crate) fn filter(self, mut keep: impl FnMut(Channel) -> bool) -> Self {
        self.iter().filter(|&channel| keep(channel)).collect()
    }
}

/// The iterator over a [`Mask`].
#[derive(Clone, Debug)]
pub struct Channels(Mask);

impl Iterator for Channels {
    type Item = Channel;

    #[inline]
    fn next(&mut self) -> Option<Channel> {
        let first = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(first)
    }
}

impl IntoIterator for Mask {
    type Item = Channel;
    type IntoIter = Channels;

    fn into_iter(self) -> Channels {
        self.iter()
    }
}

impl FromIterator<Channel> for Mask {
    fn from_iter<I: IntoIterator<Item = Channel>>(channels: I) -> Self {
        channels.into_iter().fold(Self::NONE, |mask, channel| mask | channel)
    }
}

impl From<Channel> for Mask {
    fn from(channel: Channel) -> Self {
        Self(1 << channel.index())
    }
}

impl<T: Into<Mask>> BitOr<T> for Mask {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Mask>> BitOrAssign<T> for Mask {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitAndAssign for Mask {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 15)
    }
}

impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|channel| channel.fmt(f))
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{self}")
    }
}

/// What one position of a [`Swizzle`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Select {
    /// Channel `x`.
    X,
    /// Channel `y`.
    Y,
    /// Channel `z`.
    Z,
    /// Channel `w`.
    W,
    /// The constant 0.
    Zero,
    /// The constant 0.5, written `H`.
    Half,
    /// The constant 1.
    One,
    /// Nothing, written `_`.
    Unused,
}

impl Select {
    /// Every selection, in the order of R500's codes.
    pub(crate) const ALL: [Self; 8] =
        [Self::X, Self::Y, Self::Z, Self::W, Self::Zero, Self::Half, Self::One, Self::Unused];

    /// The selection numbered by the low three bits.
    #[inline]
    pub(crate) const fn from_bits(bits: u8) -> Self {
        match bits & 7 {
            0 => Self::X,
            1 => Self::Y,
            2 => Self::Z,
            3 => Self::W,
            4 => Self::Zero,
            5 => Self::Half,
            6 => Self::One,
            _ => Self::Unused,
        }
    }

    /// The channel that is read, if any.
    pub const fn channel(self) -> Option<Channel> {
        if (self as usize) < 4 { Some(Channel::from_bits(self as usize)) } else { None }
    }

    pub(crate) fn letter(self) -> char {
        char::from(b"xyzw0H1_"[self as usize])
    }
}

impl From<Channel> for Select {
    fn from(channel: Channel) -> Self {
        Self::from_bits(channel as u8)
    }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(self.letter())
    }
}

/// What each of an operand's four positions reads. Index it with the position's [`Channel`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Swizzle([Select; 4]);

impl Swizzle {
    /// `.xyzw`.
    pub const IDENTITY: Self = Self([Select::X, Select::Y, Select::Z, Select::W]);
    /// `.____`.
    pub const UNUSED: Self = Self([Select::Unused; 4]);

    /// A swizzle from its four positions.
    pub const fn new(selects: [Select; 4]) -> Self {
        Self(selects)
    }

    /// The same selection in every position.
    pub fn splat(select: impl Into<Select>) -> Self {
        Self([select.into(); 4])
    }

    /// The register's channels that reach `positions`.
    #[inline]
    pub fn channels(self, positions: Mask) -> Mask {
        // With no branches, since masks are too varied to predict: two selections at a time index a table.
        const CHANNELS: [u8; 64] = {
            let (mut channels, mut pair) = ([0; 64], 0);
            while pair < 64 {
                channels[pair] = (1 << (pair % 8) | 1 << (pair / 8)) & 15;
                pair += 1;
            }
            channels
        };
        let selects = self.word() | positions.blanks();
        let pairs = (selects | selects >> 5) as usize;
        Mask(CHANNELS[pairs % 64] | CHANNELS[(pairs >> 16) % 64])
    }

    /// The channels that `x`, `y` and `z` select. It is a table, since swizzles are too varied to predict.
    #[inline]
    pub(crate) fn rgb_channels(self) -> Mask {
        static CHANNELS: [Mask; 512] = {
            let (mut channels, mut at) = ([Mask::NONE; 512], 0);
            while at < 512 {
                channels[at] = Mask::from_bits(1 << (at % 8) | 1 << (at / 8 % 8) | 1 << (at / 64));
                at += 1;
            }
            channels
        };
        CHANNELS[self.rgb_digits()]
    }

    #[inline]
    pub(crate) fn alpha_channel(self) -> Mask {
        Mask::from_bits(1 << self[Channel::W] as u8)
    }

    /// The selections of `x`, `y` and `z` as three octal digits.
    #[inline]
    pub(crate) fn rgb_digits(self) -> usize {
        // The product brings the three bytes' low bits together.
        ((self.word() & 0x07_0707).wrapping_mul(1 << 22 | 1 << 11 | 1) >> 16 & 0o777) as usize
    }

    /// The positions that are not `_`.
    pub fn used(self) -> Mask {
        Mask::from_fn(|position| self[position] != Select::Unused)
    }

    #[inline]
    pub(crate) fn set(&mut self, positions: Mask, select: Select) {
        self.set_bytes(positions.bytes(), Self::splat(select));
    }

    /// Puts `to` in each position that holds `from`.
    #[inline]
    pub(crate) fn replace(&mut self, from: Select, to: Select) {
        self.set_bytes(self.bytes_with(from), Self::splat(to));
    }

    /// This swizzle, with `other` wherever it is `_`.
    #[inline]
    pub(crate) fn or(mut self, other: Self) -> Self {
        self.set_bytes(self.bytes_with(Select::Unused), other);
        self
    }

    #[inline]
    fn set_bytes(&mut self, chosen: u32, from: Self) {
        *self = Self::from_word(self.word() ^ ((self.word() ^ from.word()) & (chosen * 7)));
    }

    /// This swizzle in `positions`, and `_` elsewhere.
    #[inline]
    pub(crate) fn only(self, positions: Mask) -> Self {
        Self::from_word(self.word() | positions.blanks())
    }

    /// The positions that hold `select`.
    #[inline]
    pub(crate) fn positions_of(self, select: Select) -> Mask {
        // The product gathers the low bit of each byte.
        Mask::from_bits(self.bytes_with(select).wrapping_mul(0x0102_0408).to_be_bytes()[0])
    }

    /// A byte of 1 for each position that holds `select`.
    #[inline]
    fn bytes_with(self, select: Select) -> u32 {
        // Adding 7 to a byte's difference carries into bit 3 unless that is 0.
        !((self.word() ^ (0x0101_0101 * select as u32)) + 0x0707_0707) >> 3 & 0x0101_0101
    }

    #[inline]
    fn from_word(word: u32) -> Self {
        Self((word & 0x0707_0707).to_le_bytes().map(Select::from_bits))
    }

    /// A byte for each position.
    #[inline]
    fn word(self) -> u32 {
        u32::from_le_bytes(self.0.map(|select| select as u8))
    }
}

impl Index<Channel> for Swizzle {
    type Output = Select;

    fn index(&self, position: Channel) -> &Select {
        &self.0[position]
    }
}

impl IndexMut<Channel> for Swizzle {
    fn index_mut(&mut self, position: Channel) -> &mut Select {
        &mut self.0[position]
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|select| select.fmt(f))
    }
}

impl fmt::Debug for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{self}")
    }
}
