//! The channels that are live at one point, and compact copies of that set.

use alloc::vec::Vec;

use crate::base::limits;
use crate::ir::program::{Mask, Register};

/// The outputs come first.
const ALU_RESULT: usize = limits::INTERFACE_REGISTERS;
const FIRST_TEMP: usize = ALU_RESULT + GROUP;

/// How many registers are copied as one word.
const GROUP: usize = 16;

/// A group of a [`State`] that is not empty. A run of these is a copy of the whole set, and its size
/// follows the number of live registers, not their indices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    group: usize,
    bits: u128,
}

/// The number of channels in a copy.
pub(super) fn count(pieces: &[Piece]) -> u32 {
    pieces.iter().map(|piece| piece.bits.count_ones()).sum()
}

#[derive(Clone, Copy, Debug, Default)]
struct Group {
    /// The bits of a mask for each register.
    masks: [u8; GROUP],
    is_listed: bool,
}

#[derive(Debug, Default)]
pub(super) struct State {
    groups: Vec<Group>,
    /// Each group that is not empty, and perhaps others.
    listed: Vec<usize>,
}

impl State {
    /// The state at the end of a program, where only the outputs are live.
    pub fn reset(&mut self) {
        self.clear();
        (0..ALU_RESULT / GROUP).for_each(|group| self.group(group).masks = [Mask::XYZW.bits(); GROUP]);
    }

    /// Notes a read.
    pub fn add(&mut self, register: Register, channels: Mask) {
        if let Some(number) = number_of(register) {
            self.group(number / GROUP).masks[number % GROUP] |= channels.bits();
        }
    }

    /// Notes a write, and gives those of its channels that were live.
    pub fn take(&mut self, register: Register, channels: Mask) -> Mask {
        let Some(number) = number_of(register) else { return Mask::NONE };
        let Some(group) = self.groups.get_mut(number / GROUP) else { return Mask::NONE };
        let live = channels & Mask::from_bits(group.masks[number % GROUP]);
        group.masks[number % GROUP] ^= live.bits();
        live
    }

    pub fn add_all(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            let masks = &mut self.group(piece.group).masks;
            *masks = (u128::from_ne_bytes(*masks) | piece.bits).to_ne_bytes();
        }
    }

    /// Empties the set onto the end of `pieces`.
    pub fn move_to(&mut self, pieces: &mut Vec<Piece>) {
        for group in self.listed.drain(..) {
            let bits = u128::from_ne_bytes(core::mem::take(&mut self.groups[group]).masks);
            if bits != 0 {
                pieces.push(Piece { group, bits });
            }
        }
    }

    pub fn clear(&mut self) {
        self.listed.drain(..).for_each(|group| self.groups[group] = Group::default());
    }

    fn group(&mut self, index: usize) -> &mut Group {
        let is_listed = self.groups.get(index).is_some_and(|group| group.is_listed);
        if is_listed { &mut self.groups[index] } else { self.list(index) }
    }

    #[inline(never)]
    fn list(&mut self, index: usize) -> &mut Group {
        if index >= self.groups.len() {
            self.groups.resize(index + 16, Group::default());
        }
        self.listed.push(index);
        self.groups[index].is_listed = true;
        &mut self.groups[index]
    }
}

/// A register's place in the set, if it can be written.
fn number_of(register: Register) -> Option<usize> {
    match register {
        Register::Temp(index) => Some(FIRST_TEMP + usize::from(index)),
        Register::Output(index) => Some(index.into()),
        Register::AluResult => Some(ALU_RESULT),
        _ => None,
    }
}
