//! Splits the text into tokens and pairs its brackets.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::amdgpu::error::{Error, Result};

pub const MAX_BYTES: usize = 16 << 20;
const MAX_TOKENS: usize = 1 << 22;
const MAX_BRACKET_DEPTH: usize = 256;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `%name`: a value, a block or a named type.
    Local,
    /// `@name`.
    Global,
    /// `!name`, or the `!` before a node or a string.
    Metadata,
    /// `#0` or `#dbg_value`.
    Hash,
    /// `name:`, with its colon.
    Label,
    /// A keyword or a number.
    Word,
    String,
    Open,
    Close,
    Comma,
    Equals,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub start: u32,
    pub end: u32,
    /// The index of the next token outside this one: past the closing bracket, for an opening one.
    pub skip: u32,
    pub kind: Kind,
    pub starts_line: bool,
}

/// The source and its tokens. Comments and spacing are the gaps between tokens.
pub struct Text<'a> {
    pub(super) source: &'a [u8],
    pub(super) lexemes: Vec<Lexeme>,
}

impl<'a> Text<'a> {
    pub fn lex(source: &'a [u8]) -> Result<Self> {
        let mut text = Text { source, lexemes: Vec::new() };
        if source.len() > MAX_BYTES {
            return Err(text.limit(MAX_BYTES, "bytes", MAX_BYTES));
        }
        if source.starts_with(b"BC\xC0\xDE") {
            return Err(text.malformed(0, "this is LLVM bitcode; turn it into text with llvm-dis"));
        }
        let mut open = Vec::new();
        let mut at = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut starts_line = true;
        while let Some(&byte) = source.get(at) {
            at = match byte {
                b' ' | b'\t' => at + 1,
                b'\n' | b'\r' => {
                    starts_line = true;
                    at + 1
                }
                b';' => text.scan(at, |byte| !is_line_end(byte)),
                b'/' if source.get(at + 1) == Some(&b'*') => text.block_comment_end(at)?,
                _ => text.push(at, core::mem::take(&mut starts_line), &mut open)?,
            };
        }
        match open.last().map(|&index| text.lexemes[index].start as usize) {
            Some(at) => Err(text.malformed(at, format!("this `{}` is never closed", source[at] as char))),
            None => Ok(text),
        }
    }

    /// Adds the token that starts at `at`, and returns its end.
    fn push(&mut self, at: usize, starts_line: bool, open: &mut Vec<usize>) -> Result<usize> {
        let index = self.lexemes.len();
        if index == MAX_TOKENS {
            return Err(self.limit(at, "tokens", MAX_TOKENS));
        }
        let (kind, end) = self.token(at)?;
        let skip = index as u32 + 1;
        match kind {
            Kind::Open if open.len() == MAX_BRACKET_DEPTH => {
                return Err(self.limit(at, "nested brackets", MAX_BRACKET_DEPTH));
            }
            Kind::Open => open.push(index),
            Kind::Close => {
                let opener = self.opener(at, open.pop())?;
                self.lexemes[opener].skip = skip;
            }
            _ => {}
        }
        self.lexemes.push(Lexeme { start: at as u32, end: end as u32, skip, kind, starts_line });
        Ok(end)
    }

    fn token(&self, at: usize) -> Result<(Kind, usize)> {
        let or_label = |kind, end: usize| match self.source.get(end) {
            Some(b':') => (Kind::Label, end + 1),
            _ => (kind, end),
        };
        Ok(match self.source[at] {
            b',' => (Kind::Comma, at + 1),
            b'=' => (Kind::Equals, at + 1),
            b'(' | b'[' | b'{' | b'<' => (Kind::Open, at + 1),
            b')' | b']' | b'}' | b'>' => (Kind::Close, at + 1),
            b'%' => (Kind::Local, self.name_end(at)?),
            b'@' => (Kind::Global, self.name_end(at)?),
            b'!' => (Kind::Metadata, self.scan(at + 1, is_word_byte)),
            b'#' => (Kind::Hash, self.scan(at + 1, is_word_byte)),
            b'"' => or_label(Kind::String, self.string_end(at)?),
            byte if is_word_byte(byte) => or_label(Kind::Word, self.scan(at, is_word_byte)),
            byte if byte.is_ascii_graphic() => (Kind::Other, at + 1),
            0 => return Err(self.malformed(at, "a zero byte: this is a binary file, or UTF-16 text")),
            byte => {
                let cause = format!("byte 0x{byte:02X} can stand only in a comment or between quotes");
                return Err(self.malformed(at, cause));
            }
        })
    }

    fn scan(&self, from: usize, accept: impl Fn(u8) -> bool) -> usize {
        from + self.source[from..].iter().take_while(|&&byte| accept(byte)).count()
    }

    fn name_end(&self, sigil: usize) -> Result<usize> {
        match self.source.get(sigil + 1) {
            Some(b'"') => self.string_end(sigil + 1),
            Some(&byte) if is_word_byte(byte) => Ok(self.scan(sigil + 1, is_word_byte)),
            _ => {
                Err(self.malformed(sigil, format!("expected a name after `{}`", self.source[sigil] as char)))
            }
        }
    }

    /// LLVM prints a line break in a string as `\0A`, so a raw one means a lost quote.
    fn string_end(&self, quote: usize) -> Result<usize> {
        let end = self.scan(quote + 1, |byte| byte != b'"' && !is_line_end(byte));
        match self.source.get(end) {
            Some(b'"') => Ok(end + 1),
            _ => Err(self.malformed(quote, "this string is not closed on its line")),
        }
    }

    fn block_comment_end(&self, at: usize) -> Result<usize> {
        let length = self.source[at + 2..].windows(2).position(|pair| pair == b"*/");
        length.map(|length| at + length + 4).ok_or_else(|| self.malformed(at, "this comment is never closed"))
    }

    /// Checks that the innermost open bracket is the one that the bracket at `at` closes.
    fn opener(&self, at: usize, innermost: Option<usize>) -> Result<usize> {
        let close = self.source[at] as char;
        let index = innermost.ok_or_else(|| self.malformed(at, format!("this `{close}` closes nothing")))?;
        let start = self.lexemes[index].start as usize;
        match (self.source[start] as char, close) {
            ('(', ')') | ('[', ']') | ('{', '}') | ('<', '>') => Ok(index),
            // The brace is likely a function's, far from the fault.
            ('{', _) => Err(self.malformed(at, format!("this `{close}` closes nothing"))),
            (open, _) => {
                let cause = format!("this `{open}` is still open at the `{close}` on line {}", self.line(at));
                Err(self.malformed(start, cause))
            }
        }
    }

    fn line(&self, at: usize) -> usize {
        let ends_line = |&at: &usize| match self.source[at] {
            b'\r' => self.source.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        1 + (0..at).filter(ends_line).count()
    }

    pub(super) fn malformed(&self, at: usize, cause: impl Into<String>) -> Error {
        Error::Malformed { line: self.line(at), cause: cause.into() }
    }

    pub(super) fn limit(&self, at: usize, resource: &'static str, limit: usize) -> Error {
        Error::Limit { line: self.line(at), resource, limit }
    }
}

pub(super) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$' | b'-' | b'+');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}
