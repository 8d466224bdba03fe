//! The hash table behind value numbering. It holds no keys, since the graph has them.

use alloc::vec::Vec;

use crate::ir::graph::{Operand, Value};

#[derive(Clone, Copy)]
struct Bucket {
    /// Odd, unless the bucket is empty.
    hash: u32,
    value: Value,
}

/// What an earlier value with the same hash is to a new one.
pub enum Match {
    Same,
    Other,
    /// It was computed in an arm or a loop that has ended, so the new one takes its place.
    Stale,
}

/// The values computed so far, under open addressing.
#[derive(Default)]
pub struct Computed {
    /// Their number is a power of two.
    buckets: Vec<Bucket>,
    len: usize,
    rehashed: Vec<Bucket>,
}

impl Computed {
    pub fn reset(&mut self, expected: usize) {
        self.buckets.clear();
        self.buckets
            .resize((2 * expected + 8).next_power_of_two(), Bucket { hash: 0, value: Operand::ZERO.value() });
        self.len = 0;
    }

    /// Makes room for `more` values.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if 4 * (self.len + more) > 3 * self.buckets.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.rehashed.extend(self.buckets.iter().filter(|bucket| bucket.hash != 0));
        self.reset(self.buckets.len());
        while let Some(Bucket { hash, value }) = self.rehashed.pop() {
            self.probe(hash, value, |_| Match::Other);
        }
    }

    /// An earlier value with this `hash` that is the same. If there is none, `new` is added.
    #[inline(always)]
    pub fn find_or_insert(
        &mut self,
        hash: u64,
        new: Value,
        compare: impl FnMut(Value) -> Match,
    ) -> Option<Value> {
        let mixed = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.probe((mixed >> 32) as u32 | 1, new, compare)
    }

    #[inline(always)]
    fn probe(&mut self, hash: u32, new: Value, mut compare: impl FnMut(Value) -> Match) -> Option<Value> {
        let (wrap, mut at) = (self.buckets.len() - 1, hash as usize / 2);
        loop {
            let bucket = &mut self.buckets[at & wrap];
            if bucket.hash == 0 {
                *bucket = Bucket { hash, value: new };
                self.len += 1;
                return None;
            }
            match if bucket.hash == hash { compare(bucket.value) } else { Match::Other } {
                Match::Same => return Some(bucket.value),
                Match::Other => at += 1,
                Match::Stale => {
                    bucket.value = new;
                    return None;
                }
            }
        }
    }
}
