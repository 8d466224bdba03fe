//! The hash table behind value numbering. It holds no keys, since the graph has them.

use alloc::vec::Vec;

use crate::ir::graph::{OpId, Operand, Value};
use crate::ir::program::{Channel, Mask};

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
    /// How many more may be filled.
    room: usize,
    rehashed: Vec<Bucket>,
}

impl Computed {
    pub fn reset(&mut self, expected: usize) {
        self.buckets.clear();
        self.buckets
            .resize((2 * expected + 8).next_power_of_two(), Bucket { hash: 0, value: Operand::ZERO.value() });
        self.room = self.buckets.len() / 4 * 3;
    }

    #[cold]
    fn grow(&mut self) {
        self.rehashed.extend(self.buckets.iter().filter(|bucket| bucket.hash != 0));
        self.reset(self.buckets.len());
        while let Some(Bucket { hash, value }) = self.rehashed.pop() {
            self.find_or_insert(hash, value, |_| Match::Other);
        }
    }

    /// Adds `lanes` of `op`, up to the first whose hash has been seen. Gives the rest, for which there is room.
    #[inline(always)]
    pub fn insert_unseen(&mut self, op: OpId, mut lanes: Mask, hash: impl Fn(Channel) -> u32) -> Mask {
        if self.room < 4 {
            self.grow();
        }
        let buckets = self.buckets.as_mut_slice();
        let Some(wrap) = buckets.len().checked_sub(1) else { return lanes };
        while let Some(lane) = lanes.first() {
            let hash = hash(lane);
            let mut at = hash as usize / 2;
            while buckets[at & wrap].hash != 0 {
                if buckets[at & wrap].hash == hash {
                    return lanes;
                }
                at += 1;
            }
            buckets[at & wrap] = Bucket { hash, value: op.lane(lane) };
            self.room -= 1;
            lanes &= Mask::from_bits(lanes.bits() - 1);
        }
        Mask::NONE
    }

    /// An earlier value with this `hash` that is the same. If there is none, `new` is added.
    pub fn find_or_insert(
        &mut self,
        hash: u32,
        new: Value,
        mut compare: impl FnMut(Value) -> Match,
    ) -> Option<Value> {
        let (wrap, mut at) = (self.buckets.len() - 1, hash as usize / 2);
        loop {
            let bucket = &mut self.buckets[at & wrap];
            if bucket.hash == 0 {
                *bucket = Bucket { hash, value: new };
                self.room -= 1;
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

/// Makes a hash for the table out of a word whose high bits may be empty.
pub fn hash_of(word: u64) -> u32 {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 | 1
}
