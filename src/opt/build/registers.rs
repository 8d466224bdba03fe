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

    pub fn get(&self, index: RegisterIndex) -> Vector {
        self.values.get(index).copied().unwrap_or(Vector::UNDEFINED)
    }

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
        self.places.resize(self.values.len(), 0);
        let (places, values) = (&mut self.places[..self.values.len()], self.values.as_mut_slice());
        let start = self.changes.len();
        self.changes.extend_from_slice(&self.undo[mark..]);
        let (changes, mut end) = (self.changes.as_mut_slice(), start);
        for &(index, earlier) in self.undo[mark..].iter().rev() {
            let last = core::mem::replace(&mut values[index], earlier);
            if !(start..end).contains(&places[index]) || changes[places[index]].0 != index {
                (places[index], changes[end]) = (end, (index, last));
                end += 1;
            }
        }
        self.changes.truncate(end);
        self.undo.truncate(mark);
        self.open_arms -= 1;
        start..end
    }

    /// Goes through the changes of two arms, of which the second has just been closed, and makes them again.
    /// It stops at a register in which the arms differ, and gives its values after each.
    pub fn merge_up_to_conflict(
        &mut self,
        [first, second]: &mut [Changes; 2],
    ) -> Option<(RegisterIndex, [Vector; 2])> {
        while let Some(at) = first.next_back() {
            let (index, own) = self.changes[at];
            let place = core::mem::replace(&mut self.places[index], usize::MAX);
            let is_shared =
                place >= second.start && self.changes.get(place).is_some_and(|change| change.0 == index);
            let other = if is_shared { self.changes[place].1 } else { self.values[index] };
            if !self.set_if_agreed(index, &own, &other) {
                return Some((index, [own, other]));
            }
        }
        while let Some(at) = second.next_back() {
            let (index, own) = self.changes[at];
            let other = self.values[index];
            if self.places[index] == at && !self.set_if_agreed(index, &other, &own) {
                return Some((index, [other, own]));
            }
        }
        None
    }

    #[inline(always)]
    fn set_if_agreed(&mut self, index: RegisterIndex, a: &Vector, b: &Vector) -> bool {
        let (merged, differing) = join(a, b);
        if differing.is_empty() {
            self.set(index, Mask::XYZW, merged);
        }
        differing.is_empty()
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

/// A register's value where two paths meet, and the lanes in which they differ. Where one is undefined,
/// the other serves for both.
pub fn join(a: &Vector, b: &Vector) -> (Vector, Mask) {
    let (a, b) = (a.or(b), b.or(a));
    (a, !a.agreement(&b))
}
