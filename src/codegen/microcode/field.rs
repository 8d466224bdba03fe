//! Bit-fields and code tables. Each is declared once, and both the encoder and the decoder use it.

use alloc::format;

use super::errors::{invalid, malformed};
use crate::base::error::Error;

/// Some adjacent bits of one word in a group of words.
#[derive(Clone, Copy)]
pub(super) struct Field {
    word: usize,
    shift: u32,
    width: u32,
}

/// Bits `high` down to `low` of word `word`, as the register reference writes them.
pub(super) const fn bits(word: usize, high: u32, low: u32) -> Field {
    Field { word, shift: low, width: high - low + 1 }
}

pub(super) const fn bit(word: usize, at: u32) -> Field {
    bits(word, at, at)
}

impl Field {
    /// The word in which this field holds `value` and all else is zero.
    pub const fn place(self, value: u32) -> u32 {
        value << self.shift
    }
}

/// A number that outgrew its field: the low bits are in the first, and the rest in the second.
#[derive(Clone, Copy)]
pub(super) struct Split(pub Field, pub Field);

/// A group of words that is being read or filled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Words<const N: usize> {
    words: [u32; N],
    /// The bits that did not fit their fields, so that one test at the end covers them all.
    overflow: u32,
}

impl<const N: usize> Words<N> {
    pub const ZERO: Self = Self::new([0; N]);

    pub const fn new(words: [u32; N]) -> Self {
        Self { words, overflow: 0 }
    }

    #[inline(always)]
    pub fn get(&self, field: Field) -> u32 {
        self.words[field.word] >> field.shift & ((1 << field.width) - 1)
    }

    pub fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    pub fn get_split(&self, Split(low, high): Split) -> u32 {
        self.get(low) | self.get(high) << low.width
    }

    /// Fills a field that is still zero.
    #[inline(always)]
    pub fn put(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        self.overflow |= value >> field.width;
        self.words[field.word] |= field.place(value);
    }

    /// The same, for a value that is known to fit.
    #[inline(always)]
    pub fn put_fitting(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        debug_assert_eq!(value >> field.width, 0);
        self.words[field.word] |= field.place(value);
    }

    #[inline(always)]
    pub fn put_split(&mut self, Split(low, high): Split, value: impl Into<u32>) {
        let value = value.into();
        self.put(low, value & ((1 << low.width) - 1));
        self.put(high, value >> low.width);
    }

    #[inline(always)]
    pub fn finish(self) -> Result<[u32; N], Error> {
        match self.overflow {
            0 => Ok(self.words),
            _ => Err(invalid("a unit, target, mask or count is too large for its field")),
        }
    }
}

/// What each code of a field means. `None` is a reserved code.
pub(super) struct Codes<T: 'static> {
    pub name: &'static str,
    pub meanings: &'static [Option<T>],
}

impl<T: Copy + PartialEq> Codes<T> {
    #[inline(always)]
    pub fn code(&self, meaning: T) -> Option<u32> {
        self.meanings.iter().position(|it| *it == Some(meaning)).map(|code| code as u32)
    }

    pub fn meaning(&self, code: u32) -> Result<T, Error> {
        let meaning = self.meanings.get(code as usize).copied().flatten();
        meaning.ok_or_else(|| malformed(format!("{} {code} is reserved or not supported", self.name)))
    }
}
