//! Changes to the text, gathered and then applied in one pass.

use alloc::vec::Vec;
use core::ops::Range;

use super::Span;
use super::lexer::is_line_end;

pub struct Edits<'a> {
    source: &'a [u8],
    /// The new texts, end to end.
    added: Vec<u8>,
    /// A range of the source, and the range of `added` that takes its place.
    replacements: Vec<[Range<u32>; 2]>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Edits { source, added: Vec::new(), replacements: Vec::new() }
    }

    pub fn replace(&mut self, old: Span, new: impl AsRef<[u8]>) {
        self.push(old.range(), new.as_ref());
    }

    fn push(&mut self, old: Range<usize>, new: &[u8]) {
        let start = self.added.len();
        self.added.extend_from_slice(new);
        self.replacements
            .push([old, start..self.added.len()].map(|range| range.start as u32..range.end as u32));
    }

    pub fn bytes_added(&self) -> usize {
        self.added.len()
    }

    /// Deletes a span, and its lines if nothing else stands on them.
    pub fn delete(&mut self, span: Span) {
        self.push(self.whole_lines(span.range()).unwrap_or(span.range()), b"");
    }

    /// Deletes a function with the comment that LLVM prints above it and the blank line before.
    pub fn delete_function(&mut self, span: Span) {
        let Some(mut range) = self.whole_lines(span.range()) else { return self.delete(span) };
        let is_ours: [fn(&[u8]) -> bool; 2] =
            [|line| line.starts_with(b"; Function Attrs:"), <[u8]>::is_empty];
        for is_ours in is_ours {
            let before = &self.source[..range.start];
            let before = before.strip_suffix(b"\n").unwrap_or(before);
            let before = before.strip_suffix(b"\r").unwrap_or(before);
            let start = before.iter().rposition(|&byte| is_line_end(byte)).map_or(0, |end| end + 1);
            if is_ours(&before[start..]) {
                range.start = start;
            }
        }
        self.push(range, b"");
    }

    fn whole_lines(&self, range: Range<usize>) -> Option<Range<usize>> {
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let start = range.start - self.source[..range.start].iter().rev().take_while(is_blank).count();
        let end = range.end + self.source[range.end..].iter().take_while(is_blank).count();
        let line_break = match self.source[end..] {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            [byte, ..] => is_line_end(byte).then_some(1)?,
        };
        self.source[..start].last().is_none_or(|&byte| is_line_end(byte)).then_some(start..end + line_break)
    }

    pub fn apply(self) -> Vec<u8> {
        let all = 0..self.source.len();
        self.apply_within(all)
    }

    /// The new text of a range that holds every edit.
    pub fn apply_within(mut self, within: Range<usize>) -> Vec<u8> {
        self.replacements.sort_by_key(|[old, _]| old.start);
        let mut text = Vec::with_capacity(within.len());
        let mut copied = within.start;
        for ranges in self.replacements {
            let [old, new] = ranges.map(|range| range.start as usize..range.end as usize);
            text.extend_from_slice(&self.source[copied..old.start.max(copied)]);
            text.extend_from_slice(&self.added[new]);
            copied = old.end;
        }
        text.extend_from_slice(&self.source[copied..within.end]);
        text
    }
}
