//! Maps virtual temporaries onto the chip's, channel by channel.
//!
//! It is a linear scan with no spilling. Virtual registers that use different channels share a real one, and
//! a lone RGB channel moves to whichever of `x`, `y` and `z` packs best.

mod intervals;
mod rewrite;

use alloc::vec::Vec;

pub use self::intervals::{Interval, LiveIntervals};
use self::intervals::{Span, Time};
use crate::PairedProgram;
use crate::program::{Channel, Mask};

/// How many of the highest registers are searched. No chip has more, and it keeps a refusal quick.
const REACH: usize = 128;

/// Where a virtual register goes.
#[derive(Clone, Copy, Default)]
struct Home {
    register: u16,
    /// For a lone RGB channel that moves: from where to where.
    shift: Option<(Channel, Channel)>,
    /// Whether some instruction depends on which channels it has.
    is_rigid: bool,
}

/// The pass's buffers.
#[derive(Default)]
pub struct Allocator {
    intervals: LiveIntervals,
    homes: Vec<Home>,
    /// Each virtual register below the time at which it starts.
    queue: Vec<u64>,
    /// For each real register and channel, the first time at which it is free.
    free_from: Vec<[Time; 4]>,
}

impl Allocator {
    /// Inputs go where `fixed` says, and the others in the lowest registers left, in the order listed.
    pub fn run(&mut self, code: &mut PairedProgram, fixed: impl Fn(u16) -> Option<u16>) {
        self.intervals.measure(code);
        self.homes.clear();
        self.homes.resize(self.intervals.spans.len(), Home::default());
        self.free_from.clear();
        rewrite::find_rigid(code, &mut self.homes);

        for is_fixed in [true, false] {
            for input in code.inputs.iter().filter(|input| fixed(input.input).is_some() == is_fixed) {
                let is_unused =
                    |register: &usize| self.free_from.get(*register).is_none_or(|times| *times == [0; 4]);
                let register = fixed(input.input).map(usize::from).or_else(|| (0..).find(is_unused));
                self.assign(input.register.into(), register.unwrap_or(0), None);
            }
        }
        self.queue.clear();
        for (virtual_register, spans) in self.intervals.spans.iter().enumerate() {
            let start = spans.iter().map(|span| span.start).min().unwrap_or(Time::MAX);
            if start != 0 && start != Time::MAX {
                self.queue.push(u64::from(start) << 32 | virtual_register as u64);
            }
        }
        self.queue.sort_unstable();
        for at in 0..self.queue.len() {
            self.choose(self.queue[at] as u32 as usize, (self.queue[at] >> 32) as Time);
        }
        rewrite::apply(code, &self.homes);
        code.temporaries = self.free_from.len().max(1) as u16;
    }

    fn choose(&mut self, virtual_register: usize, start: Time) {
        let spans = &self.intervals.spans[virtual_register];
        let used = Mask::XYZW.filter(|channel| spans[channel].is_used());
        let end = spans.iter().map(|span| span.end).max().unwrap_or(0) + 1;
        let lone = used
            .first()
            .filter(|&it| used.len() == 1 && it != Channel::W && !self.homes[virtual_register].is_rigid);
        let mut best = (u64::MAX, self.free_from.len(), None);
        for (register, free_from) in
            self.free_from.iter().enumerate().skip(self.free_from.len().saturating_sub(REACH))
        {
            let shift = match lone {
                Some(from) => {
                    match [Channel::Z, Channel::Y, Channel::X].into_iter().find(|&it| free_from[it] <= start)
                    {
                        Some(to) => Some((from, to)),
                        None => continue,
                    }
                }
                None if fits(spans, free_from) => None,
                None => continue,
            };
            // The cost is the time for which it keeps a whole RGB half, or a whole register, from others.
            let rgb_free = free_from[..3].iter().copied().max().unwrap_or(0).max(start);
            let whole_free = rgb_free.max(free_from[Channel::W]);
            let rgb_cost = if used.intersects(Mask::XYZ) { end.saturating_sub(rgb_free) } else { 0 };
            let cost = u64::from(2 * rgb_cost + end.saturating_sub(whole_free)) << 32
                | u64::from(whole_free.abs_diff(end));
            if cost < best.0 {
                best = (cost, register, shift);
            }
        }
        if best.0 == u64::MAX {
            best.2 = lone.map(|from| (from, Channel::Z));
        }
        self.assign(virtual_register, best.1, best.2);
    }

    fn assign(&mut self, virtual_register: usize, register: usize, shift: Option<(Channel, Channel)>) {
        if register >= self.free_from.len() {
            self.free_from.resize(register + 1, [0; 4]);
        }
        for (channel, span) in Channel::ALL.into_iter().zip(&self.intervals.spans[virtual_register]) {
            if span.is_used() {
                self.free_from[register][shift.map_or(channel, |(_, to)| to)] = span.end + 1;
            }
        }
        self.homes[virtual_register] = Home { register: register as u16, shift, is_rigid: false };
    }
}

#[inline]
fn fits(spans: &[Span; 4], free_from: &[Time; 4]) -> bool {
    spans.iter().zip(free_from).fold(true, |fits, (span, &free)| fits & (free <= span.start))
}
