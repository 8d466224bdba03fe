//! A set of channels of many registers, as four bits for each.

use super::channel::Mask;

const REGISTERS_PER_WORD: usize = 8;

/// `W` holds the words: an array where the registers are few, and a vector otherwise. A register that it has
/// no room for is in no set.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChannelSet<W>(pub W);

/// The word that holds a register's bits.
#[inline]
pub(crate) const fn word_of(register: usize) -> usize {
    register / REGISTERS_PER_WORD
}

/// The bits of `channels` in that word.
#[inline]
fn bits_of(register: usize, channels: Mask) -> u32 {
    u32::from(channels.bits()) << shift_of(register)
}

#[inline]
fn shift_of(register: usize) -> usize {
    4 * (register % REGISTERS_PER_WORD)
}

impl<W: AsRef<[u32]> + AsMut<[u32]>> ChannelSet<W> {
    #[inline]
    pub fn get(&self, register: usize) -> Mask {
        let word = self.0.as_ref().get(word_of(register));
        word.map_or(Mask::NONE, |word| Mask::from_bits((word >> shift_of(register)).to_le_bytes()[0]))
    }

    /// Adds `channels`, and gives those of them that are new.
    #[inline]
    pub fn insert(&mut self, register: usize, channels: Mask) -> Mask {
        let new = channels & !self.get(register);
        if let Some(word) = self.0.as_mut().get_mut(word_of(register)) {
            *word |= bits_of(register, new);
        }
        new
    }

    pub fn union_with(&mut self, other: &Self) {
        self.0.as_mut().iter_mut().zip(other.0.as_ref()).for_each(|(mine, theirs)| *mine |= theirs);
    }
}
