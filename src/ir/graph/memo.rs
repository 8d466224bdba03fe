//! A hash table for the numbers of a graph, and for what is noted about few of its values.

use alloc::vec::Vec;

use super::operand::Operand;
use crate::base::id::restart;

/// Identifies a scalar computation. The first word is never 0.
pub type Key = [u32; 4];

/// A key in two words, which travel in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Packed(u64, u64);

impl Packed {
    fn new([a, b, c, d]: Key) -> Self {
        Self(u64::from(a) << 32 | u64::from(b), u64::from(c) << 32 | u64::from(d))
    }

    fn hash(self) -> u32 {
        let mixed = self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.1;
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
    }
}

#[derive(Clone, Copy)]
struct Entry {
    key: Packed,
    result: Operand,
}

/// Open addressing over a vector of entries, so that clearing costs only the small index.
#[derive(Default)]
pub struct Memo {
    /// One more than an entry's position, or 0. The length is a power of two.
    buckets: Vec<u32>,
    entries: Vec<Entry>,
}

impl Memo {
    pub fn reset(&mut self, expected: usize) {
        restart(&mut self.entries, expected);
        self.buckets.clear();
        self.buckets.resize((2 * expected).next_power_of_two().max(16), 0);
    }

    /// The result recorded for `key`, for reading or setting. It is undefined at first.
    #[inline(always)]
    pub fn entry(&mut self, key: Key) -> &mut Operand {
        self.packed_entry(Packed::new(key))
    }

    /// The result recorded for `key`, or undefined.
    pub fn get(&self, key: Key) -> Operand {
        let position = (self.buckets[self.probe(Packed::new(key))] as usize).checked_sub(1);
        position.map_or(Operand::UNDEFINED, |position| self.entries[position].result)
    }

    fn packed_entry(&mut self, key: Packed) -> &mut Operand {
        if 2 * self.entries.len() >= self.buckets.len() {
            self.grow();
        }
        let bucket = self.probe(key);
        if self.buckets[bucket] == 0 {
            self.buckets[bucket] = self.entries.len() as u32 + 1;
            self.entries.push(Entry { key, result: Operand::UNDEFINED });
        }
        &mut self.entries[self.buckets[bucket] as usize - 1].result
    }

    fn probe(&self, key: Packed) -> usize {
        let wrap = self.buckets.len() - 1;
        let mut bucket = key.hash() as usize & wrap;
        while self.buckets[bucket] != 0 && self.entries[self.buckets[bucket] as usize - 1].key != key {
            bucket = (bucket + 1) & wrap;
        }
        bucket
    }

    #[cold]
    fn grow(&mut self) {
        let size = 4 * self.buckets.len();
        self.buckets.clear();
        self.buckets.resize(size, 0);
        for position in 0..self.entries.len() {
            let bucket = self.probe(self.entries[position].key);
            self.buckets[bucket] = position as u32 + 1;
        }
    }
}

/// Hashes words so that the high bits depend on all of them.
pub fn mix(words: impl IntoIterator<Item = u32>) -> u32 {
    words
        .into_iter()
        .fold(0, |hash: u32, word| (hash.rotate_left(13) ^ word ^ word >> 17).wrapping_mul(0x9e37_79b1))
}
