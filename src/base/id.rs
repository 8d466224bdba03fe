//! Typed indices, and the vectors that they index.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut};

/// An index into one kind of table. It is 32 bits wide, and the limits on input keep every table far below that.
pub trait EntityId: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an [`EntityId`]. It prints as `prefix` and its index.
macro_rules! entity_id {
    ($(#[$meta:meta])* $name:ident, $prefix:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $crate::base::id::EntityId for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(index < i32::MAX as usize, "the limits on input bound every table");
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                write!(f, "{}{}", $prefix, $crate::base::id::EntityId::index(*self))
            }
        }
    };
}
pub(crate) use entity_id;

/// Empties `buffer`, and gives it room for `capacity` items. Growing it instead would copy what it held, and
/// doubling would need three times the room at the peak.
#[inline]
pub fn restart<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    if buffer.capacity() < capacity {
        buffer.shrink_to_fit();
        buffer.reserve_exact(capacity);
    }
}

/// A vector that only an `I` can index.
#[derive(Debug)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: EntityId, T> IdVec<I, T> {
    #[inline]
    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.0.push(item);
        id
    }

    #[inline]
    pub fn next_id(&self) -> I {
        I::new(self.0.len())
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    /// Makes it `length` copies of `item`, in the storage that it has.
    #[inline]
    pub fn reset(&mut self, length: usize, item: T)
    where
        T: Clone,
    {
        self.0.clear();
        self.0.resize(length, item);
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<I: EntityId, T> Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: EntityId, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
