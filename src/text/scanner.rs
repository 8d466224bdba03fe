//! The cursor over text that all three formats are read with.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crate::base::condition::require;
use crate::base::error::{Error, ErrorKind, Span};
use crate::ir::program::Warning;

/// Always rests at the start of a token, a significant line break or the end.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    breaks_are_blank: bool,
    at: usize,
    line: usize,
    /// The line's offset, advanced past the extra bytes of wide characters so that columns count characters.
    line_start: usize,
    /// The line and column just after the latest token.
    token_end: (usize, usize),
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner =
            Self { text, breaks_are_blank: false, at: 0, line: 1, line_start: 0, token_end: (1, 1) };
        scanner.skip_blanks();
        scanner
    }

    /// From here on, a line break is like a space and does not end a statement.
    pub fn free_form(self) -> Self {
        Self { breaks_are_blank: true, ..self }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn at_end(&self) -> bool {
        self.peek().is_none()
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b'\r'))
    }

    pub fn at_digit(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_digit())
    }

    /// Takes `length` bytes as a token.
    #[inline]
    pub fn take(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.at..self.at + length];
        self.at += length;
        self.token_end = (self.line, self.column());
        if self.peek().is_some_and(|byte| !(b'$'..=b'~').contains(&byte)) {
            self.skip_blanks();
        }
        token
    }

    /// As [`take`](Self::take), for a token that may not be ASCII.
    pub fn take_text(&mut self, length: usize) {
        self.line_start += length - self.rest()[..length].chars().count();
        self.take(length);
    }

    /// Takes a run of ASCII bytes, which may be empty.
    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        match self.run_length(0, wanted) {
            0 => "",
            length => self.take(length),
        }
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        if found {
            self.take(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Result<(), Error> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_punctuation(punctuation)) }
    }

    /// Letters, digits, `_` and `$`. It is empty if there are none.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.take_while(is_word_byte)
    }

    pub fn peek_word(&self) -> &'a str {
        &self.rest()[..self.run_length(0, is_word_byte)]
    }

    /// Takes the next word if it is `keyword` in either case.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        let found =
            rest.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
                && !rest.get(keyword.len()).is_some_and(|&byte| is_word_byte(byte));
        if found {
            self.take(keyword.len());
        }
        found
    }

    /// Takes the next word if it is `keyword` in just that case.
    pub fn eat_exactly(&mut self, keyword: &str) -> bool {
        self.rest().starts_with(keyword) && self.eat_keyword(keyword)
    }

    /// Runs `read`, and goes back to where it started unless it gives a value.
    #[inline]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Takes the words and punctuation of `phrase` if they are next, however they are spaced.
    pub fn eat_phrase(&mut self, mut phrase: &str) -> bool {
        let read = |ahead: &mut Self| {
            while let Some(&first) = phrase.as_bytes().first() {
                let word = phrase.bytes().take_while(|&byte| is_word_byte(byte)).count();
                require(if word == 0 { ahead.eat(first) } else { ahead.eat_keyword(&phrase[..word]) })?;
                phrase = phrase[word.max(1)..].trim_start();
            }
            Some(())
        };
        self.attempt(read).is_some()
    }

    /// Takes the next word if `table` has it in either case.
    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(keyword, _)| self.eat_keyword(keyword)).map(|entry| entry.1)
    }

    /// A whole number below `limit`, which counts `what`.
    #[inline]
    pub fn index(&mut self, what: &'static str, limit: usize) -> Result<u16, Error> {
        if !self.at_digit() {
            return Err(self.expected("an index"));
        }
        let start = self.here();
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let value = digits.bytes().fold(0, |sum, digit| (sum * 10 + usize::from(digit - b'0')).min(limit));
        if value < limit {
            Ok(value as u16)
        } else {
            Err(ErrorKind::TooLarge { what, limit }.at(self.since(start)))
        }
    }

    /// An index in square brackets.
    pub fn subscript(&mut self, what: &'static str, limit: usize) -> Result<u16, Error> {
        self.expect(b'[')?;
        let index = self.index(what, limit)?;
        self.expect(b']')?;
        Ok(index)
    }

    /// `[n]` or `[first..last]`.
    pub fn range(&mut self, what: &'static str, limit: usize) -> Result<RangeInclusive<u16>, Error> {
        let start = self.here();
        self.expect(b'[')?;
        let first = self.index(what, limit)?;
        let last =
            if self.eat(b'.') { self.expect(b'.').and_then(|()| self.index(what, limit))? } else { first };
        self.expect(b']')?;
        if first <= last { Ok(first..=last) } else { Err(self.error(start, "a range runs from low to high")) }
    }

    /// Takes a sign if there is one, and says whether it was a minus.
    pub fn sign(&mut self) -> bool {
        !self.eat(b'+') && self.eat(b'-')
    }

    /// An unsigned decimal number, such as `1`, `1.`, `.5` or `1e-3`.
    pub fn decimal(&mut self) -> Result<f32, Error> {
        let bytes = self.rest().as_bytes();
        let digits_from = |offset| offset + self.run_length(offset, |byte| byte.is_ascii_digit());
        let mut length = digits_from(0);
        if bytes.get(length) == Some(&b'.') {
            length = digits_from(length + 1);
        }
        if let Some(b'e' | b'E') = bytes.get(length) {
            let exponent = length + 1 + usize::from(matches!(bytes.get(length + 1), Some(b'+' | b'-')));
            length = Some(digits_from(exponent)).filter(|&end| end > exponent).unwrap_or(length);
        }
        let value = self.rest()[..length].parse().map_err(|_| self.expected("a number"))?;
        self.take(length);
        Ok(value)
    }

    /// A signed decimal number, `inf`, `nan`, or a float's bits after `0x`.
    pub fn float(&mut self) -> Result<f32, Error> {
        let sign = u32::from(self.sign()) << 31;
        let bits = if let [b'0', b'x' | b'X', ..] = self.rest().as_bytes() {
            let word = self.peek_word();
            let bits = u32::from_str_radix(&word[2..], 16).map_err(|_| self.expected("32 bits in hex"))?;
            self.take(word.len());
            bits
        } else {
            let named = [("inf", f32::INFINITY), ("infinity", f32::INFINITY), ("nan", QUIET_NAN)];
            self.eat_one_of(&named).map_or_else(|| self.decimal(), Ok)?.to_bits()
        };
        // Otherwise `1.0.5` and `1-2` would each pass for two numbers.
        if self.token_end.1 == self.column()
            && self.peek().is_some_and(|byte| is_word_byte(byte) || b".+-".contains(&byte))
        {
            return Err(self.expected("the end of the number"));
        }
        Ok(f32::from_bits(bits ^ sign))
    }

    /// Four numbers in braces, with commas between all of them or none.
    pub fn vector(&mut self, number: fn(&mut Self) -> Result<f32, Error>) -> Result<[f32; 4], Error> {
        self.expect(b'{')?;
        let mut values = [number(self)?; 4];
        let has_commas = self.peek() == Some(b',');
        for value in &mut values[1..] {
            if has_commas {
                self.expect(b',')?;
            }
            *value = number(self)?;
        }
        self.expect(b'}')?;
        Ok(values)
    }

    /// Skips the `12:` that numbers an instruction, and gives the number.
    pub fn skip_label(&mut self) -> Option<usize> {
        self.attempt(|ahead| {
            ahead.take_while(|byte| byte.is_ascii_digit()).parse().ok().filter(|_| ahead.eat(b':'))
        })
    }

    pub fn skip_blank_lines(&mut self) {
        let breaks_were_blank = core::mem::replace(&mut self.breaks_are_blank, true);
        self.skip_blanks();
        self.breaks_are_blank = breaks_were_blank;
    }

    /// A scanner at each line that is not blank, from here on.
    pub fn lines(mut self) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            self.skip_blank_lines();
            let line = self;
            self.skip_line();
            (!line.at_end()).then_some(line)
        })
    }

    /// Says so if there is more than comments after a program's `END`.
    pub fn warn_of_rest(self, warnings: &mut Vec<Warning>) {
        warnings.extend(
            self.lines().next().map(|rest| Warning::new(rest.here(), "the text after `END` is ignored")),
        );
    }

    /// Checks that a statement is over, and moves to the next line.
    pub fn end_line(&mut self) -> Result<(), Error> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.skip_line();
        Ok(())
    }

    /// Moves to the next line, whatever is left of this one.
    pub fn skip_line(&mut self) {
        self.skip_to_line_end();
        self.cross_line_break();
        self.skip_blanks();
    }

    /// An empty span at the next token, for [`since`](Self::since).
    #[inline]
    pub fn here(&self) -> Span {
        Span::new(self.line, self.column(), 0)
    }

    /// From `start` to the end of the latest token, if that is on the same line.
    pub fn since(&self, start: Span) -> Span {
        let line = start.line().unwrap_or(0);
        let length =
            if line == self.token_end.0 { self.token_end.1.saturating_sub(start.column()) } else { 1 };
        Span::new(line, start.column(), length)
    }

    /// A syntax error about the tokens since `start`.
    #[cold]
    pub fn error(&self, start: Span, message: impl Into<String>) -> Error {
        Error::syntax(self.since(start), message)
    }

    /// A syntax error about the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let word = self.peek_word();
        let found = match self.rest().chars().next() {
            None => "the end of the text".into(),
            Some('\n' | '\r') => "the end of the line".into(),
            Some('\x1b') => "a terminal's escape code: save the text without colour".into(),
            Some('/') if ["//", "/*"].iter().any(|opener| self.rest().starts_with(opener)) => {
                "`/`: a comment starts with `#`".into()
            }
            Some('\u{fffd}') => "bytes that are not UTF-8".into(),
            Some(other) if !other.is_ascii_graphic() => format!("the character U+{:04X}", u32::from(other)),
            Some(other) if word.is_empty() => format!("`{other}`"),
            Some(_) => quoted(word),
        };
        let span = Span::new(self.line, self.column(), word.len().max(1));
        Error::syntax(span, format!("expected {what}, but found {found}"))
    }

    #[cold]
    fn expected_punctuation(&self, punctuation: u8) -> Error {
        let error = self.expected(&format!("`{}`", char::from(punctuation)));
        // What is missing at the end of a line is reported there, not at the next statement.
        let (line, column) = self.token_end;
        if line == self.line { error } else { error.kind().clone().at(Span::new(line, column, 1)) }
    }

    fn column(&self) -> usize {
        self.at - self.line_start + 1
    }

    #[inline]
    fn run_length(&self, offset: usize, wanted: impl Fn(u8) -> bool) -> usize {
        self.text.as_bytes()[self.at + offset..].iter().take_while(|&&byte| wanted(byte)).count()
    }

    fn skip_to_line_end(&mut self) {
        self.at += self.run_length(0, |byte| byte != b'\n' && byte != b'\r');
    }

    fn cross_line_break(&mut self) {
        if !self.at_end() {
            self.at += if self.text.as_bytes()[self.at..].starts_with(b"\r\n") { 2 } else { 1 };
            self.line += 1;
            self.line_start = self.at;
        }
    }

    fn skip_blanks(&mut self) {
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'#' => self.skip_to_line_end(),
                b'\n' | b'\r' if self.breaks_are_blank => self.cross_line_break(),
                0..0x80 => return,
                _ => {
                    let is_blank =
                        |letter: &char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}');
                    let Some(blank) = self.rest().chars().next().filter(is_blank) else { return };
                    self.at += blank.len_utf8();
                    self.line_start += blank.len_utf8() - 1;
                }
            }
        }
    }
}

/// What `nan` stands for. `f32::NAN` does not promise its bits.
pub(super) const QUIET_NAN: f32 = f32::from_bits(0x7fc0_0000);

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// A word for a message, cut short if it is absurdly long.
pub(crate) fn quoted(word: &str) -> String {
    format!("`{word:.48}{}`", if word.len() > 48 { "..." } else { "" })
}
