//! Reads the channel letters of masks and swizzles.

use super::scanner::Scanner;
use crate::Error;
use crate::program::{Channel, Mask};

/// The ways to name the four channels. One word keeps to one of them.
pub(crate) type Alphabets = &'static [&'static [u8; 4]];

pub(crate) const ANY_CASE: Alphabets = &[b"xyzw", b"XYZW"];

/// The channels that `word` spells, if it keeps to one alphabet.
pub(super) fn channels(word: &str, alphabets: Alphabets) -> Option<arrayvec::ArrayVec<Channel, 4>> {
    alphabets.iter().filter(|_| word.len() <= 4).find_map(|alphabet| {
        let channel = |letter| alphabet.iter().position(|&it| it == letter).map(Channel::from_bits);
        word.bytes().map(channel).collect()
    })
}

/// The letters after a destination's dot. There may be none.
pub(crate) fn mask(scanner: &mut Scanner<'_>, alphabets: Alphabets) -> Result<Mask, Error> {
    let start = scanner.here();
    channels(scanner.word(), alphabets)
        .filter(|channels| channels.is_sorted_by(|a, b| a < b))
        .map(Mask::from_iter)
        .ok_or_else(|| {
            scanner.error(start, "a write mask names each channel at most once, in the order `xyzw`")
        })
}

/// One letter.
pub(crate) fn channel(scanner: &mut Scanner<'_>, alphabets: Alphabets) -> Result<Channel, Error> {
    let Some(&[channel]) = channels(scanner.peek_word(), alphabets).as_deref() else {
        return Err(scanner.expected("one of `x`, `y`, `z` and `w`"));
    };
    scanner.word();
    Ok(channel)
}
