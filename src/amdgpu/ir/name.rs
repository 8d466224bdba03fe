//! Names, free of their spelling: `%a`, `%"a"`, `%"\61"` and the label `a:` are all the same.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{Kind, Token};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Name<'a> {
    /// The name in a local, global or label token.
    pub fn of(token: Token<'a>) -> Self {
        let bytes = token.bytes();
        match if token.kind() == Kind::Label { &bytes[..bytes.len() - 1] } else { &bytes[1..] } {
            [b'"', quoted @ .., b'"'] => Name::Text(unescape(quoted).into()),
            bare => number(bare).map_or(Name::Text(bare.into()), Name::Number),
        }
    }

    /// Its text, which is empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Name::Number(_) => b"",
            Name::Text(text) => text,
        }
    }
}

fn number(digits: &[u8]) -> Option<u32> {
    digits
        .iter()
        .try_fold(0u32, |sum, &digit| sum.checked_mul(10)?.checked_add((digit as char).to_digit(10)?))
}

fn unescape(mut quoted: &[u8]) -> Vec<u8> {
    let hex = |digit: &u8| (*digit as char).to_digit(16);
    let mut bytes = Vec::with_capacity(quoted.len());
    while let [first, rest @ ..] = quoted {
        let (byte, used) = match (first, rest.first().and_then(hex), rest.get(1).and_then(hex)) {
            (b'\\', Some(high), Some(low)) => ((high * 16 + low) as u8, 2),
            (b'\\', ..) if rest.starts_with(b"\\") => (b'\\', 1),
            _ => (*first, 0),
        };
        bytes.push(byte);
        quoted = &rest[used..];
    }
    bytes
}
