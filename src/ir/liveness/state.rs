//! The channels that are live at one point, and compact copies of that set.

use alloc::vec::Vec;

use crate::base::limits;
use crate::ir::program::channel_set::{ChannelSet, bits_of, word_of};
use crate::ir::program::{Mask, Register};

/// The outputs come first.
const ALU_RESULT: usize = limits::INTERFACE_REGISTERS;
const FIRST_TEMP: usize = ALU_RESULT + 1;

/// A word of a [`State`] that is not zero. A run of these is a copy of the whole set, and its size
/// follows the number of live registers, not their indices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    word: usize,
    bits: u32,
}

/// The number of channels in a copy.
pub(super) fn count(pieces: &[Piece]) -> u32 {
    pieces.iter().map(|piece| piece.bits.count_ones()).sum()
}

#[derive(Debug, Default)]
pub(super) struct State {
    live: ChannelSet<Vec<u32>>,
    /// Each word that is not zero, and perhaps others or the same one twice.
    occupied: Vec<usize>,
}

impl State {
    /// The state at the end of a program, where only the outputs are live.
    pub fn reset(&mut self) {
        self.clear();
        (0..word_of(ALU_RESULT)).for_each(|word| self.add_piece(Piece { word, bits: u32::MAX }));
    }

    /// Notes a read.
    #[inline]
    pub fn add(&mut self, register: Register, channels: Mask) {
        if let Some(number) = number_of(register) {
            self.add_piece(Piece { word: word_of(number), bits: bits_of(number, channels) });
        }
    }

    /// Notes a write, and gives those of its channels that were live.
    #[inline]
    pub fn take(&mut self, register: Register, channels: Mask) -> Mask {
        number_of(register).map_or(Mask::NONE, |number| self.live.remove(number, channels))
    }

    pub fn add_all(&mut self, pieces: &[Piece]) {
        pieces.iter().for_each(|&piece| self.add_piece(piece));
    }

    /// Empties the set onto the end of `pieces`.
    pub fn move_to(&mut self, pieces: &mut Vec<Piece>) {
        for word in self.occupied.drain(..) {
            let bits = core::mem::take(&mut self.live.0[word]);
            if bits != 0 {
                pieces.push(Piece { word, bits });
            }
        }
    }

    pub fn clear(&mut self) {
        self.occupied.drain(..).for_each(|word| self.live.0[word] = 0);
    }

    #[inline]
    fn add_piece(&mut self, piece: Piece) {
        match self.live.0.get_mut(piece.word) {
            Some(word) if *word != 0 => *word |= piece.bits,
            _ => self.occupy(piece),
        }
    }

    #[inline]
    fn occupy(&mut self, piece: Piece) {
        if piece.word >= self.live.0.len() {
            self.live.0.resize(piece.word + 16, 0);
        }
        self.live.0[piece.word] = piece.bits;
        self.occupied.push(piece.word);
    }
}

/// A register's place in the set, if it can be written.
#[inline]
fn number_of(register: Register) -> Option<usize> {
    match register {
        Register::Temp(index) => Some(FIRST_TEMP + usize::from(index)),
        Register::Output(index) => Some(index.into()),
        Register::AluResult => Some(ALU_RESULT),
        _ => None,
    }
}
