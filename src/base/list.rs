//! A doubly linked list whose links are indices into one vector.

use alloc::vec::Vec;
use core::fmt;
use core::iter::FusedIterator;
use core::ops::{Index, IndexMut};

use super::id::restart;

/// Names one element of a [`List`]. It stays valid until that element is removed, and is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u32);

impl Id {
    /// A key for side tables, below [`List::id_bound`].
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link<T> {
    previous: u32,
    next: u32,
    item: Option<T>,
}

/// The instructions of a program, in order.
///
/// Indexing with an [`Id`] that has been removed panics, as does inserting beside one;
/// [`get`](Self::get) and [`remove`](Self::remove) return `None`.
#[derive(Clone)]
pub struct List<T> {
    links: Vec<Link<T>>,
    first: u32,
    last: u32,
    len: usize,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { links: Vec::new(), first: END, last: END, len: 0 }
    }
}

fn id(link: u32) -> Option<Id> {
    (link != END).then_some(Id(link))
}

impl<T> List<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The first element.
    pub fn first(&self) -> Option<Id> {
        id(self.first)
    }

    /// The last element.
    pub fn last(&self) -> Option<Id> {
        id(self.last)
    }

    /// The element after `at`.
    pub fn next(&self, at: Id) -> Option<Id> {
        id(self.links.get(at.index())?.next)
    }

    /// The element before `at`.
    pub fn previous(&self, at: Id) -> Option<Id> {
        id(self.links.get(at.index())?.previous)
    }

    /// The element `at`, unless it has been removed.
    pub fn get(&self, at: Id) -> Option<&T> {
        self.links.get(at.index())?.item.as_ref()
    }

    /// The element `at`, unless it has been removed.
    pub fn get_mut(&mut self, at: Id) -> Option<&mut T> {
        self.links.get_mut(at.index())?.item.as_mut()
    }

    /// Adds an element at the end.
    #[inline]
    pub fn push(&mut self, item: T) -> Id {
        let new = self.next_link();
        match self.links.get_mut(self.last as usize) {
            Some(last) => last.next = new,
            None => self.first = new,
        }
        self.links.push(Link { previous: self.last, next: END, item: Some(item) });
        (self.last, self.len) = (new, self.len + 1);
        Id(new)
    }

    /// Adds an element just before `at`.
    pub fn insert_before(&mut self, at: Id, item: T) -> Id {
        assert!(self.get(at).is_some(), "{at:?} is not in the list");
        self.link(self.links[at.index()].previous, item, at.0)
    }

    /// Adds an element just after `at`.
    pub fn insert_after(&mut self, at: Id, item: T) -> Id {
        assert!(self.get(at).is_some(), "{at:?} is not in the list");
        self.link(at.0, item, self.links[at.index()].next)
    }

    /// Takes an element out. Other ids stay valid.
    pub fn remove(&mut self, at: Id) -> Option<T> {
        let link = self.links.get_mut(at.index())?;
        let item = link.item.take()?;
        let previous = core::mem::replace(&mut link.previous, END);
        let next = core::mem::replace(&mut link.next, END);
        self.join(previous, next);
        self.len -= 1;
        Some(item)
    }

    /// The elements in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.entries().map(|(_, item)| item)
    }

    /// The elements in order, each with its id.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> + ExactSizeIterator + Clone {
        Entries { links: &self.links, front: self.first, back: self.last, left: self.len }
    }

    /// Calls `edit` on each element in order.
    #[inline]
    pub fn for_each_mut(&mut self, mut edit: impl FnMut(&mut T)) {
        let (links, mut at) = (self.links.as_mut_slice(), self.first);
        while let Some(Link { next, item: Some(item), .. }) = links.get_mut(at as usize) {
            at = *next;
            edit(item);
        }
    }

    /// The elements in no particular order, which is quicker.
    #[inline]
    pub(crate) fn unordered(&self) -> impl Iterator<Item = &T> {
        self.links.iter().filter_map(|link| link.item.as_ref())
    }

    #[inline]
    pub(crate) fn unordered_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.links.iter_mut().filter_map(|link| link.item.as_mut())
    }

    /// Empties the list, and gives it room for `capacity` elements.
    pub(crate) fn restart(&mut self, capacity: usize) {
        restart(&mut self.links, capacity);
        (self.first, self.last, self.len) = (END, END, 0);
    }

    /// Makes it a copy of `other`, with the same ids, in the storage that it has.
    pub(crate) fn copy_from(&mut self, other: &Self)
    where
        T: Copy,
    {
        restart(&mut self.links, other.links.len());
        // Cloning would go field by field.
        self.links.extend(other.links.iter().copied());
        *self = Self { links: core::mem::take(&mut self.links), ..*other };
    }

    /// The size of a side table that has a place for every id.
    pub(crate) fn id_bound(&self) -> usize {
        self.links.len()
    }

    #[inline]
    fn next_link(&self) -> u32 {
        assert!(self.links.len() < END as usize, "a list has fewer than 2^32 links");
        self.links.len() as u32
    }

    fn link(&mut self, previous: u32, item: T, next: u32) -> Id {
        let new = self.next_link();
        self.links.push(Link { previous, next, item: Some(item) });
        self.join(previous, new);
        self.join(new, next);
        self.len += 1;
        Id(new)
    }

    fn join(&mut self, before: u32, after: u32) {
        match id(before) {
            Some(before) => self.links[before.index()].next = after,
            None => self.first = after,
        }
        match id(after) {
            Some(after) => self.links[after.index()].previous = before,
            None => self.last = before,
        }
    }
}

impl<T> Index<Id> for List<T> {
    type Output = T;

    fn index(&self, at: Id) -> &T {
        self.get(at).expect("the id is not in the list")
    }
}

impl<T> IndexMut<Id> for List<T> {
    fn index_mut(&mut self, at: Id) -> &mut T {
        self.get_mut(at).expect("the id is not in the list")
    }
}

impl<T> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.push(item);
        }
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

struct Entries<'a, T> {
    links: &'a [Link<T>],
    front: u32,
    back: u32,
    left: usize,
}

impl<T> Clone for Entries<'_, T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, T> Iterator for Entries<'a, T> {
    type Item = (Id, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let link = &self.links[self.front as usize];
        Some((Id(core::mem::replace(&mut self.front, link.next)), link.item.as_ref()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> DoubleEndedIterator for Entries<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let link = &self.links[self.back as usize];
        Some((Id(core::mem::replace(&mut self.back, link.previous)), link.item.as_ref()?))
    }
}

impl<T> ExactSizeIterator for Entries<'_, T> {}
impl<T> FusedIterator for Entries<'_, T> {}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn spelled(list: &List<char>) -> (alloc::string::String, alloc::string::String) {
        (list.iter().collect(), list.iter().rev().collect())
    }

    #[test]
    fn insertion_keeps_both_directions_linked() {
        let mut list = List::default();
        let b = list.push('b');
        let d = list.insert_after(b, 'd');
        list.insert_before(b, 'a');
        list.insert_before(d, 'c');
        assert_eq!(spelled(&list), ("abcd".into(), "dcba".into()));
    }

    #[test]
    fn removal_leaves_other_ids_valid() {
        let mut list = List::default();
        let [a, b, c] = ['a', 'b', 'c'].map(|item| list.push(item));
        assert_eq!((list.remove(a), list.remove(c), list.remove(c)), (Some('a'), Some('c'), None));
        assert_eq!((list[b], list.first(), list.last(), list.len()), ('b', Some(b), Some(b), 1));
    }
}
