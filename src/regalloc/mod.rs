//! Maps virtual temporaries onto the chip's, channel by channel.
//!
//! It is a linear scan with no spilling. Virtual registers that use different channels share a real one, and
//! a lone RGB channel moves to whichever of `x`, `y` and `z` packs best.

mod intervals;
mod rewrite;

use alloc::vec::Vec;
use core::ops::Range;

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

/// One channel of a real register.
#[derive(Clone, Default)]
struct Cell {
    free_from: Time,
    /// A later stretch in which it is taken after all.
    reserved: Range<Time>,
}

/// The pass's buffers.
#[derive(Default)]
pub struct Allocator {
    intervals: LiveIntervals,
    homes: Vec<Home>,
    /// Each virtual register below the time at which it starts.
    queue: Vec<u64>,
    registers: Vec<[Cell; 4]>,
}

impl Allocator {
    /// Inputs go where `fixed` says, and the others in the lowest registers left, in the order listed.
    pub fn run(&mut self, code: &mut PairedProgram, fixed: impl Fn(u16) -> Option<u16>) {
        self.intervals.measure(code);
        self.homes.clear();
        self.homes.resize(self.intervals.spans.len(), Home::default());
        self.registers.clear();
        rewrite::find_rigid(code, &mut self.homes);

        for is_fixed in [true, false] {
            for input in code.inputs.iter().filter(|input| fixed(input.input).is_some() == is_fixed) {
                let is_unused = |register: &usize| {
                    self.registers.get(*register).is_none_or(|cells| cells.iter().all(|it| it.free_from == 0))
                };
                let register = fixed(input.input).map(usize::from).or_else(|| (0..).find(is_unused));
                self.assign(input.register.into(), register.unwrap_or(0), None, 0);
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
        code.temporaries = self.registers.len().max(1) as u16;
    }

    fn choose(&mut self, virtual_register: usize, start: Time) {
        let spans = &self.intervals.spans[virtual_register];
        let used = Mask::from_bits((0..4).fold(0, |bits, at| bits | u8::from(spans[at].is_used()) << at));
        let end = spans.iter().map(|span| span.end).max().unwrap_or(0) + 1;
        let is_lone = used.len() == 1 && used != Mask::W && !self.homes[virtual_register].is_rigid;
        let first = used.first().unwrap_or(Channel::X);
        let lone = is_lone.then_some(first);
        let mut best = (u64::MAX, self.registers.len(), lone.map(|from| (from, Channel::Z)));
        for (register, cells) in
            self.registers.iter().enumerate().skip(self.registers.len().saturating_sub(REACH))
        {
            let shift = match lone {
                Some(from) => match [Channel::Z, Channel::Y, Channel::X]
                    .into_iter()
                    .find(|&it| cells[it].admits(&spans[from]))
                {
                    Some(to) => Some((from, to)),
                    None => continue,
                },
                None if cells[first].admits(&spans[first])
                    && cells.iter().zip(spans).all(|(cell, span)| cell.admits(span)) =>
                {
                    None
                }
                None => continue,
            };
            // The cost is the time for which it keeps a whole RGB half, or a whole register, from others.
            let rgb_free = cells[..3].iter().map(|cell| cell.free_from).max().unwrap_or(0).max(start);
            let whole_free = rgb_free.max(cells[Channel::W].free_from);
            let rgb_cost = if used.intersects(Mask::XYZ) { end.saturating_sub(rgb_free) } else { 0 };
            let cost = u64::from(2 * rgb_cost + end.saturating_sub(whole_free)) << 32
                | u64::from(whole_free.abs_diff(end));
            if cost < best.0 {
                best = (cost, register, shift);
            }
        }
        self.assign(virtual_register, best.1, best.2, start);
    }

    fn assign(
        &mut self,
        virtual_register: usize,
        register: usize,
        shift: Option<(Channel, Channel)>,
        now: Time,
    ) {
        if register >= self.registers.len() {
            self.registers.resize(register + 1, Default::default());
        }
        for (channel, span) in Channel::ALL.into_iter().zip(&self.intervals.spans[virtual_register]) {
            if span.is_used() {
                self.registers[register][shift.map_or(channel, |(_, to)| to)].book(span, now);
            }
        }
        self.homes[virtual_register] = Home { register: register as u16, shift, is_rigid: false };
    }
}

impl Cell {
    #[inline]
    fn admits(&self, span: &Span) -> bool {
        span.start >= self.free_from && (span.start >= self.reserved.end || span.end < self.reserved.start)
    }

    /// Leaves a hole in `span`, or the wait for its start, to others if the one reservation is to be had.
    fn book(&mut self, span: &Span, now: Time) {
        let end = span.end + 1;
        if self.reserved.end > now {
            self.free_from = end;
        } else if !span.hole.is_empty() {
            (self.free_from, self.reserved) = (span.hole.start, span.hole.end..end);
        } else if span.start > now + 2 {
            self.reserved = span.start..end;
        } else {
            self.free_from = end;
        }
    }
}
