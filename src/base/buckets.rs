//! A counting sort, for the many short lists whose keys are small numbers.

use alloc::vec::Vec;
use core::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Buckets {
    ends: Vec<u32>,
}

impl Buckets {
    /// Fills `sorted` with `items` in the order of their keys, which are below `bound`. Equal keys keep their order.
    #[inline]
    pub fn sort<T: Copy>(
        &mut self,
        items: impl Iterator<Item = (usize, T)> + Clone,
        bound: usize,
        sorted: &mut Vec<T>,
    ) {
        self.ends.clear();
        self.ends.resize(bound, 0);
        let ends = self.ends.as_mut_slice();
        items.clone().for_each(|(key, _)| ends[key] += 1);
        let count = ends.iter_mut().fold(0, |start, size| start + core::mem::replace(size, start));
        let Some((_, any)) = items.clone().next() else { return sorted.clear() };
        sorted.resize(count as usize, any);
        let sorted = sorted.as_mut_slice();
        for (key, item) in items {
            sorted[ends[key] as usize] = item;
            ends[key] += 1;
        }
    }

    /// Where the latest sort put the items with `key`, which is not 0.
    #[inline]
    pub fn range(&self, key: usize) -> Range<usize> {
        self.ends[key - 1] as usize..self.ends[key] as usize
    }
}
