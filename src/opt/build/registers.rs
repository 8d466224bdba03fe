//! What each source register holds, with a log for taking an arm's writes back.

use alloc::vec::Vec;
use core::ops::Range;

use crate::base::limits;
use crate::ir::graph::Vector;
use crate::ir::program::{Mask, Register};

/// A writable register's place in the table: the ALU result, the outputs, then the temporaries.
pub type RegisterIndex = usize;

pub fn index_of(register: Register) -> Option<RegisterIndex> {
    match register {
        Register::AluResult => Some(0),
        Register::Output(index) => Some(1 + usize::from(index)),
        Register::Temp(index) => Some(1 + limits::INTERFACE_REGISTERS + usize::from(index)),
        _ => None,
    }
}

/// The registers that an arm wrote, with their last values, as a stretch of [`Registers::changes`].
pub type Changes = Range<usize>;

#[derive(Default)]
pub struct Registers {
    values: Vec<Vector>,
    /// Earlier values, kept while an arm is open.
    undo: Vec<(RegisterIndex, Vector)>,
    pub open_arms: usize,
    /// A stack of stretches, each with the latest write first.
    pub changes: Vec<(RegisterIndex, Vector)>,
    /// For each register, where it last stood in `changes`. It may be stale.
    places: Vec<usize>,
}

impl Registers {
    pub fn reset(&mut self) {
        self.values.clear();
        self.undo.clear();
        self.changes.clear();
        self.open_arms = 0;
    }

    #[inline]
    pub fn get(&self, index: RegisterIndex) -> Vector {
        self.values.get(index).copied().unwrap_or(Vector::UNDEFINED)
    }

    #[inline]
    pub fn read(&self, register: Register) -> Vector {
        index_of(register).map_or(Vector::UNDEFINED, |index| self.get(index))
    }

    #[inline(always)]
    pub fn write(&mut self, register: Register, lanes: Mask, values: Vector) {
        if let Some(index) = index_of(register) {
            self.set(index, lanes, values);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: RegisterIndex, lanes: Mask, values: Vector) {
        let held =
            if index < self.values.len() { &mut self.values[index] } else { grow(&mut self.values, index) };
        let earlier = core::mem::replace(held, held.with(lanes, &values));
        if self.open_arms > 0 {
            self.undo.push((index, earlier));
        }
    }

    /// Starts logging, and returns the mark to pass to [`close_arm`](Self::close_arm).
    pub fn open_arm(&mut self) -> usize {
        self.open_arms += 1;
        self.undo.len()
    }

    /// Takes back the writes since `mark`, and returns what they came to.
    pub fn close_arm(&mut self, mark: usize) -> Changes {
        let start = self.changes.len();
        self.places.resize(self.values.len(), 0);
        for (index, earlier) in self.undo.drain(mark..).rev() {
            let last = core::mem::replace(&mut self.values[index], earlier);
            if find(&self.changes, start, self.places[index], index).is_none() {
                self.places[index] = self.changes.len();
                self.changes.push((index, last));
            }
        }
        self.open_arms -= 1;
        start..self.changes.len()
    }

    /// The register of the change `at`, with its values after the two arms, of which the second has just been closed.
    /// There is none if the other arm's change gives it.
    pub fn meeting(&mut self, at: usize, second: &Changes) -> Option<(RegisterIndex, [Vector; 2])> {
        let (index, own) = self.changes[at];
        let place = core::mem::replace(&mut self.places[index], usize::MAX);
        let values = match second.contains(&at) {
            true => (place == at).then_some([self.get(index), own])?,
            false => [own, find(&self.changes, second.start, place, index).unwrap_or(self.get(index))],
        };
        Some((index, values))
    }

    /// Makes an arm's writes again.
    pub fn apply(&mut self, changes: Changes) {
        for at in changes {
            let (index, values) = self.changes[at];
            self.set(index, Mask::XYZW, values);
        }
    }
}

#[cold]
fn grow(values: &mut Vec<Vector>, index: RegisterIndex) -> &mut Vector {
    values.resize(index + 32, Vector::UNDEFINED);
    &mut values[index]
}

/// The change at `place`, if that is from `start` on and is one of `index`.
#[inline]
fn find(
    changes: &[(RegisterIndex, Vector)],
    start: usize,
    place: usize,
    index: RegisterIndex,
) -> Option<Vector> {
    changes.get(place).filter(|change| place >= start && change.0 == index).map(|change| change.1)
}
