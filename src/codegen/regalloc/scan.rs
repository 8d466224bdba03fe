//! The linear scan.

use alloc::vec::Vec;

use wide::{CmpGt, i32x4};

use super::intervals::{LiveIntervals, Ranges, Time};
use super::rewrite::{self, Assignment};
use crate::ir::paired::PairedProgram;
use crate::ir::program::{Channel, Mask};

/// How many of the highest registers are searched. No chip has more, and it keeps a refusal quick.
const REACH: usize = 128;

/// When each channel of a real register is taken.
#[derive(Clone, Default)]
struct Occupancy {
    free_from: i32x4,
    /// A later stretch in which it is taken after all.
    reserved_from: i32x4,
    reserved_until: i32x4,
    /// The latest of `free_from`.
    all_free_from: Time,
}

/// The pass's buffers.
#[derive(Default)]
pub struct Allocator {
    intervals: LiveIntervals,
    assignments: Vec<Assignment>,
    registers: Vec<Occupancy>,
    /// For each time, the first temporary that starts then; and for each temporary, the next.
    first_at: Vec<Option<u16>>,
    next: Vec<Option<u16>>,
}

impl Allocator {
    /// `fixed` has the inputs whose registers are given, read or not. The others take the lowest registers left,
    /// in the order listed.
    #[inline(never)]
    pub fn run(&mut self, code: &mut PairedProgram, fixed: &[(u16, u16)]) {
        self.intervals.measure(code, code.temporaries);
        self.assignments.clear();
        self.assignments.resize(self.intervals.ranges.len(), Assignment::default());
        rewrite::find_fixed_channels(code, &mut self.assignments);
        // The rasteriser fills a fixed register even if nothing reads it.
        self.registers.clear();
        let last = fixed.iter().map(|&(_, register)| register.into()).fold(0, usize::max);
        self.registers.resize(last + 1, Occupancy::default());

        let mut free = (0..).filter(|free| fixed.iter().all(|(_, register)| register != free));
        for input in &code.inputs {
            let given = fixed.iter().find(|(fixed, _)| *fixed == input.input).map(|&(_, register)| register);
            if let Some(register) = given.or_else(|| free.next()) {
                let ranges = self.intervals.ranges[usize::from(input.register)];
                self.assign(
                    input.register.into(),
                    &ranges,
                    ranges.used(),
                    register.into(),
                    [0, ranges.end()],
                );
            }
        }
        self.list_by_start(2 * code.instructions.len() + 1);
        for start in 1..self.first_at.len() {
            let mut next = self.first_at[start];
            while let Some(temp) = next.map(usize::from) {
                self.choose(temp, start as Time);
                next = self.next[temp];
            }
        }
        rewrite::apply(code, &self.assignments);
        code.temporaries =
            u16::try_from(self.registers.len()).expect("there are no more real registers than virtual ones");
    }

    fn list_by_start(&mut self, times: usize) {
        self.first_at.clear();
        self.first_at.resize(times, None);
        self.next.resize(self.intervals.ranges.len(), None);
        for (temp, (ranges, next)) in self.intervals.ranges.iter().zip(&mut self.next).enumerate().rev() {
            if let Some(first) = self.first_at.get_mut(ranges.start() as usize) {
                *next = first.replace(temp as u16);
            }
        }
    }

    #[inline]
    fn choose(&mut self, temp: usize, start: Time) {
        let ranges = self.intervals.ranges[temp];
        let (used, end) = (ranges.used(), ranges.end());
        if used.len() > 1 || used == Mask::W || self.assignments[temp].has_fixed_channels {
            let (register, _) = self.best_register(&ranges, start, end + 1, Mask::is_empty);
            return self.assign(temp, &ranges, used, register, [start, end]);
        }
        // A lone channel can move to any that is free in the RGB half.
        let anywhere = Ranges { starts: i32x4::splat(start), ends: i32x4::splat(end) };
        let (register, taken) =
            self.best_register(&anywhere, start, end + 1, |taken| !taken.covers(Mask::XYZ));
        let last_free = [Channel::Z, Channel::Y].into_iter().find(|&channel| !taken.contains(channel));
        let to = last_free.unwrap_or(Channel::X);
        self.assignments[temp].shift = used.first().map(|from| (from, to));
        self.assign(temp, &anywhere, to.into(), register, [start, end]);
    }

    /// The register that `ranges` pack best into, which may be a new one, and the channels there that are taken.
    ///
    /// That is the first whose other channels last until `end`, or else the one that comes nearest to it, so that
    /// it keeps a whole register from others for as short a time as it can.
    #[inline(always)]
    fn best_register(
        &self,
        ranges: &Ranges,
        start: Time,
        end: Time,
        has_room: impl Fn(Mask) -> bool,
    ) -> (usize, Mask) {
        let (mut latest, mut best) = (Time::MIN, (self.registers.len(), Mask::NONE));
        let first = self.registers.len().saturating_sub(REACH);
        for (register, occupancy) in (first..).zip(&self.registers[first..]) {
            let busy = Mask::of_signs(occupancy.free_from.cmp_gt(ranges.starts));
            if !has_room(busy) || occupancy.all_free_from <= latest {
                continue;
            }
            let taken = busy | occupancy.reserved_during(ranges);
            if has_room(taken) {
                (latest, best) = (occupancy.all_free_from.max(start), (register, taken));
                if latest >= end {
                    break;
                }
            }
        }
        best
    }

    /// Gives `channels` of `register` to `temp`, for the `ranges` that they have there, which lie from `now` to `end`.
    #[inline(always)]
    fn assign(
        &mut self,
        temp: usize,
        ranges: &Ranges,
        channels: Mask,
        register: usize,
        [now, end]: [Time; 2],
    ) {
        if register >= self.registers.len() {
            self.registers.resize(register + 1, Occupancy::default());
        }
        let (assignment, occupancy) = (&mut self.assignments[temp], &mut self.registers[register]);
        assignment.register = register as u16;
        let holes = self.intervals.holes(temp);
        let leaves_gaps =
            holes.ends.cmp_gt(holes.starts) | channels.words() & ranges.starts.cmp_gt(i32x4::splat(now + 2));
        if leaves_gaps.any() {
            let holes = assignment.shift.map_or(*holes, |(from, _)| holes.spread(from));
            return occupancy.take_with_gaps(channels, ranges, &holes, now);
        }
        occupancy.free_from = channels.words().blend(ranges.ends + 1, occupancy.free_from);
        occupancy.all_free_from = occupancy.all_free_from.max(end + 1);
    }
}

impl Occupancy {
    /// The channels whose reservations meet their `ranges`.
    #[inline]
    fn reserved_during(&self, ranges: &Ranges) -> Mask {
        Mask::of_signs(self.reserved_until.cmp_gt(ranges.starts) & !self.reserved_from.cmp_gt(ranges.ends))
    }

    /// Leaves the hole in a range, or the wait for its start, to others if the channel's one reservation is to be had.
    #[inline(never)]
    fn take_with_gaps(&mut self, channels: Mask, ranges: &Ranges, holes: &Ranges, now: Time) {
        let (has_hole, after) = (holes.ends.cmp_gt(holes.starts), ranges.ends + 1);
        let waits = ranges.starts.cmp_gt(i32x4::splat(now + 2));
        let reserves = channels.words() & (has_hole | waits) & !self.reserved_until.cmp_gt(i32x4::splat(now));
        self.free_from = (channels.words() & !reserves).blend(after, self.free_from);
        self.free_from = (reserves & has_hole).blend(holes.starts, self.free_from);
        self.reserved_from = reserves.blend(has_hole.blend(holes.ends, ranges.starts), self.reserved_from);
        self.reserved_until = reserves.blend(after, self.reserved_until);
        self.all_free_from = self.free_from.to_array().into_iter().fold(0, Time::max);
    }
}
