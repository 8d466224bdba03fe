//! Handles to one token and to a run of tokens.

use alloc::string::String;
use core::fmt;
use core::iter;
use core::ops::Range;

use super::lexer::{Kind, Lexeme, Text};
use crate::amdgpu::error::Error;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    text: &'a Text<'a>,
    index: u32,
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Token<'a> {
    fn lexeme(self) -> &'a Lexeme {
        &self.text.lexemes[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.lexeme().kind
    }

    pub fn starts_line(self) -> bool {
        self.lexeme().starts_line
    }

    /// Its place in the source.
    pub fn range(self) -> Range<usize> {
        self.lexeme().start as usize..self.lexeme().end as usize
    }

    pub fn bytes(self) -> &'a [u8] {
        &self.text.source[self.range()]
    }

    pub fn spelling(self) -> String {
        String::from_utf8_lossy(self.bytes()).into()
    }

    pub fn is(self, spelling: &str) -> bool {
        self.bytes() == spelling.as_bytes()
    }

    pub fn is_any(self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.is(spelling))
    }

    /// The token that follows it, or that follows its closing bracket.
    pub fn next(self) -> Option<Token<'a>> {
        self.text.all().after(self).first()
    }

    pub fn is_followed_by(self, spelling: &str) -> bool {
        self.next().is_some_and(|next| next.is(spelling))
    }

    /// The token with, if it opens a bracket, everything up to the closing one.
    pub fn whole(self) -> Span<'a> {
        Span { text: self.text, start: self.index, end: self.lexeme().skip }
    }

    /// What stands between this opening bracket and its partner.
    pub fn inside(self) -> Span<'a> {
        let start = self.index + 1;
        Span { text: self.text, start, end: start.max(self.lexeme().skip - 1) }
    }

    pub fn error(self, cause: impl Into<String>) -> Error {
        self.whole().error(cause)
    }
}

/// For a message: cut short if it is absurdly long, and with nothing that drives a terminal.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 200;
        let (shown, rest) = self.bytes().split_at(self.bytes().len().min(LONGEST));
        let shown = String::from_utf8_lossy(shown).replace(char::is_control, "\u{fffd}");
        write!(f, "{shown}{}", if rest.is_empty() { "" } else { "..." })
    }
}

/// A run of tokens whose brackets are balanced.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    text: &'a Text<'a>,
    start: u32,
    end: u32,
}

impl Text<'_> {
    pub fn all(&self) -> Span<'_> {
        Span { text: self, start: 0, end: self.lexemes.len() as u32 }
    }
}

impl<'a> Span<'a> {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn first(self) -> Option<Token<'a>> {
        self.tokens().next()
    }

    pub fn last(self) -> Option<Token<'a>> {
        self.tokens().next_back()
    }

    /// Its token, if it has exactly one.
    pub fn single(self) -> Option<Token<'a>> {
        self.first().filter(|_| self.len() == 1)
    }

    pub fn position(self, token: Token) -> Option<usize> {
        (self.start..self.end).contains(&token.index).then(|| (token.index - self.start) as usize)
    }

    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Token<'a>> {
        (self.start..self.end).map(move |index| Token { text: self.text, index })
    }

    /// The tokens outside any bracket, with each opening bracket standing for its group.
    pub fn outer(self) -> impl Iterator<Item = Token<'a>> {
        iter::successors(self.first(), move |&token| self.after(token).first())
    }

    pub fn has_word(self, word: &str) -> bool {
        self.outer().any(|token| token.is(word))
    }

    pub fn before(self, token: Token) -> Span<'a> {
        Span { end: token.index, ..self }
    }

    /// The part up to and including `token` and its group.
    pub fn through(self, token: Token) -> Span<'a> {
        Span { end: token.lexeme().skip, ..self }
    }

    /// The part that follows `token` and its group.
    pub fn after(self, token: Token) -> Span<'a> {
        Span { start: token.lexeme().skip, ..self }
    }

    /// Splits before the first outer token that `ends` accepts, or at the end.
    pub fn split_at(self, mut ends: impl FnMut(Token<'a>) -> bool) -> (Span<'a>, Span<'a>) {
        let middle = self.outer().find(|&token| ends(token)).map_or(self.end, |token| token.index);
        (Span { end: middle, ..self }, Span { start: middle, ..self })
    }

    /// The parts between outer commas.
    pub fn list(self) -> impl Iterator<Item = Span<'a>> {
        let mut rest = (!self.is_empty()).then_some(self);
        iter::from_fn(move || {
            let (item, tail) = rest?.split_at(|token| token.kind() == Kind::Comma);
            rest = tail.first().map(|comma| tail.after(comma));
            Some(item)
        })
    }

    /// Splits into the type with which it starts and the rest.
    pub fn split_type(self) -> (Span<'a>, Span<'a>) {
        self.split_at(|token| token.index != self.start && !token.is_any(&["*", "addrspace", "("]))
    }

    /// The whole text of the module.
    pub fn source(self) -> &'a [u8] {
        self.text.source
    }

    /// Its place in the source. An empty span stands at the end of the token before it.
    pub fn range(self) -> Range<usize> {
        let end = self.end.checked_sub(1).map_or(0, |last| self.text.lexemes[last as usize].end as usize);
        self.first().map_or(end, |first| first.range().start)..end
    }

    pub fn bytes(self) -> &'a [u8] {
        &self.source()[self.range()]
    }

    pub fn error(self, cause: impl Into<String>) -> Error {
        self.text.malformed(self.range().start, cause)
    }

    pub fn limit(self, resource: &'static str, limit: usize) -> Error {
        self.text.limit(self.range().start, resource, limit)
    }
}
