//! Live intervals: for each channel of each temporary, the stretch of the program in which it holds a value.

use alloc::vec::Vec;

use wide::{CmpGt, i32x4};

use crate::ir::paired::{Address, Counters, FlowOp, PairedInstruction, PairedProgram};
use crate::ir::program::{Channel, Mask, Opcode, Program, Register};

/// Instruction `n` reads at `2n + 1` and writes at `2n + 2`. Inputs are written at 0.
pub(super) type Time = i32;

/// When each channel of a temporary is in use, both ends included. It never is if its start is above its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ranges {
    pub starts: i32x4,
    pub ends: i32x4,
}

impl Ranges {
    const NO_HOLES: Self = Self { starts: i32x4::ZERO, ends: i32x4::ZERO };
    const UNUSED: Self = Self { starts: i32x4::new([Time::MAX; 4]), ends: i32x4::new([0; 4]) };

    #[inline]
    pub fn used(&self) -> Mask {
        !Mask::of_signs(self.starts.cmp_gt(self.ends))
    }

    #[inline]
    pub fn of(&self, channel: Channel) -> (Time, Time) {
        (self.starts.as_array_ref()[channel], self.ends.as_array_ref()[channel])
    }

    #[inline]
    pub fn start(&self) -> Time {
        self.starts.to_array().into_iter().fold(Time::MAX, Time::min)
    }

    #[inline]
    pub fn end(&self) -> Time {
        self.ends.to_array().into_iter().fold(0, Time::max)
    }

    /// The range of `channel`, in every channel.
    #[inline]
    pub fn spread(&self, channel: Channel) -> Self {
        let (start, end) = self.of(channel);
        Self { starts: i32x4::splat(start), ends: i32x4::splat(end) }
    }

    /// Makes `channels` last until `now`, which is the latest time so far.
    #[inline]
    fn extend(&mut self, channels: Mask, now: Time) {
        let (chosen, now) = (channels.words(), i32x4::splat(now));
        // No time has a bit that `Time::MAX` lacks.
        self.starts &= now | !(chosen & self.starts.cmp_gt(now));
        self.ends = chosen.blend(now, self.ends);
    }
}

/// What loops do to one channel.
#[derive(Clone, Debug)]
struct LoopFacts {
    /// The scopes of the latest write, and of the outermost write that every later read may have seen.
    writers: [ScopeNumber; 2],
    /// A loop to whose end it must last, or 0.
    live_through: ScopeNumber,
    /// The outermost loop round the first write, or 0.
    first_written_in: ScopeNumber,
}

impl LoopFacts {
    /// For a channel that has been in no loop.
    fn new(is_used: bool) -> Self {
        Self { writers: [if is_used { 0 } else { NOWHERE }; 2], live_through: 0, first_written_in: 0 }
    }
}

/// An arm, a loop's body, or as number 0 the whole program.
#[derive(Clone, Copy, Debug)]
struct Scope {
    start: Time,
    /// `Time::MAX` while it is open.
    end: Time,
}

/// Scopes are numbered as they open.
type ScopeNumber = usize;

const WHOLE_PROGRAM: ScopeNumber = 0;
const NOWHERE: ScopeNumber = ScopeNumber::MAX;

/// The stretch of a program in which one channel of a temporary must keep its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interval {
    /// The temporary.
    pub register: u16,
    /// Its channel.
    pub channel: Channel,
    /// The position of the first instruction, from 0.
    pub start: usize,
    /// The position of the last instruction.
    pub end: usize,
}

/// The live interval of each channel of each temporary.
///
/// A value that is written before a loop and read in it lives to the loop's end. One that may be read in a
/// later round than the one that wrote it, or after the loop, covers the whole loop.
///
/// ```
/// let text = "MOV temp[0].x, input[0]\nBGNLOOP\nMOV output[0], temp[0].xxxx\nBRK\nENDLOOP";
/// let intervals = r300c::LiveIntervals::of(&text.parse()?);
/// let only = intervals.iter().next().unwrap();
/// assert_eq!((only.register, only.start, only.end), (0, 0, 4));
/// # Ok::<(), r300c::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LiveIntervals {
    pub(super) ranges: Vec<Ranges>,

    /// Empty until the first loop.
    loop_facts: Vec<[LoopFacts; 4]>,
    /// For each channel, the longest stretch outside loops in which no active pixel needs it: from an arm's start
    /// until the arm writes it. Empty until there is one.
    holes: Vec<Ranges>,
    scopes: Vec<Scope>,
    open: Vec<ScopeNumber>,
    open_loops: Vec<ScopeNumber>,
}

impl LiveIntervals {
    /// The intervals of a source program.
    pub fn of(program: &Program) -> Self {
        let (mut intervals, mut registers) = (Self::default(), 0);
        let mut count = |register, _| {
            if let Register::Temp(index) = register {
                registers = registers.max(usize::from(index) + 1)
            }
        };
        for instruction in program.instructions.iter() {
            instruction.for_each_read(&mut count);
            instruction.for_each_write(&mut count);
        }
        intervals.reset(registers);
        for (now, instruction) in (1..).step_by(2).zip(program.instructions.iter()) {
            let temp = |register| if let Register::Temp(index) = register { Some(index) } else { None };
            instruction.for_each_read(|register, mask| {
                temp(register).into_iter().for_each(|temp| intervals.read(temp, mask, now))
            });
            instruction.for_each_write(|register, mask| {
                temp(register).into_iter().for_each(|temp| intervals.write(temp, mask, now + 1))
            });
            if matches!(instruction.opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop) {
                intervals.close(now);
            }
            if matches!(instruction.opcode, Opcode::Else | Opcode::If | Opcode::BgnLoop) {
                intervals.open(now, instruction.opcode == Opcode::BgnLoop);
            }
        }
        intervals.finish();
        intervals
    }

    /// The intervals of a paired program. An input's starts at position 0.
    pub fn of_paired(program: &PairedProgram) -> Self {
        let mut intervals = Self::default();
        intervals.measure(program, program.temporaries_needed());
        intervals
    }

    /// The intervals, by register and then by channel.
    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        let position = |time: Time| (time - 1).max(0) as usize / 2;
        (0..=u16::MAX).zip(&self.ranges).flat_map(move |(register, ranges)| {
            ranges.used().iter().map(move |channel| Interval {
                register,
                channel,
                start: position(ranges.of(channel).0),
                end: position(ranges.of(channel).1),
            })
        })
    }

    /// For each channel, a stretch in which it is free after all. Its end is not part of it.
    #[inline]
    pub(super) fn holes(&self, register: usize) -> &Ranges {
        self.holes.get(register).unwrap_or(&Ranges::NO_HOLES)
    }

    /// The program uses no temporary from `registers` on.
    #[inline(never)]
    pub(super) fn measure(&mut self, program: &PairedProgram, registers: u16) {
        self.reset(registers.into());
        for input in &program.inputs {
            self.write(input.register, input.channels, 0);
        }
        for (now, instruction) in (1..).step_by(2).zip(program.instructions.iter()) {
            if let PairedInstruction::Flow(flow) = instruction {
                let closed = match flow.op {
                    FlowOp::Jump if flow.on_stay == Counters::Decrement => flow.pop_count,
                    op => u8::from(flow.swaps_arms || op == FlowOp::EndLoop),
                };
                (0..closed).for_each(|_| self.close(now));
                if flow.swaps_arms || flow.on_stay == Counters::Increment || flow.op == FlowOp::Loop {
                    self.open(now, flow.op == FlowOp::Loop);
                }
                continue;
            }
            instruction.for_each_read(
                #[inline(always)]
                |address, channels| {
                    if let Address::Temp(register) = address {
                        self.read(register, channels, now);
                    }
                },
            );
            instruction.for_each_write(|register, channels| self.write(register, channels, now + 1));
        }
        self.finish();
    }

    fn reset(&mut self, registers: usize) {
        self.ranges.clear();
        self.ranges.resize(registers, Ranges::UNUSED);
        self.loop_facts.clear();
        self.holes.clear();
        self.scopes.clear();
        self.scopes.push(Scope { start: 0, end: Time::MAX });
        self.open.clear();
        self.open_loops.clear();
    }

    fn open(&mut self, now: Time, is_loop: bool) {
        if is_loop && self.loop_facts.is_empty() {
            let loop_facts =
                |ranges: &Ranges| Channel::ALL.map(|channel| LoopFacts::new(ranges.used().contains(channel)));
            self.loop_facts.extend(self.ranges.iter().map(loop_facts));
        }
        let scope = self.scopes.len();
        self.scopes.push(Scope { start: now, end: Time::MAX });
        self.open.push(scope);

        self.open_loops.extend(is_loop.then_some(scope));
    }

    fn close(&mut self, now: Time) {
        if let Some(scope) = self.open.pop() {
            self.scopes[scope].end = now;
            self.open_loops.pop_if(|innermost| *innermost == scope);
        }
    }

    #[inline(always)]
    fn write(&mut self, register: u16, channels: Mask, now: Time) {
        let register = usize::from(register);
        if !self.loop_facts.is_empty() {
            self.follow_write(register, channels);
        }
        if !self.open.is_empty() && self.ranges[register].used().intersects(channels) {
            self.note_holes(register, channels, now);
        }
        self.ranges[register].extend(channels, now);
    }

    #[inline(never)]
    fn note_holes(&mut self, register: usize, channels: Mask, now: Time) {
        let Some(&arm) = self.open.last().filter(|_| self.open_loops.is_empty()) else { return };
        self.holes.resize(self.ranges.len(), Ranges::NO_HOLES);
        let (ranges, holes, start) =
            (&self.ranges[register], &mut self.holes[register], self.scopes[arm].start + 1);
        for channel in channels & ranges.used() {
            let held = holes.of(channel);
            if ranges.of(channel).1 < start && now - start > held.1 - held.0 {
                (holes.starts.as_array_mut()[channel], holes.ends.as_array_mut()[channel]) = (start, now);
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, register: u16, channels: Mask, now: Time) {
        self.ranges[usize::from(register)].extend(channels, now);
        if !self.loop_facts.is_empty() {
            self.follow_read(register.into(), channels);
        }
    }

    #[inline(never)]
    fn follow_write(&mut self, register: usize, channels: Mask) {
        let (ranges, scope) = (&self.ranges[register], self.open.last().copied().unwrap_or(WHOLE_PROGRAM));
        for channel in channels {
            let facts = &mut self.loop_facts[register][channel];
            if !ranges.used().contains(channel) {
                facts.first_written_in = self.open_loops.first().copied().unwrap_or(WHOLE_PROGRAM);
            }
            facts.writers =
                [scope, if is_open(&self.scopes, facts.writers[1]) { facts.writers[1] } else { scope }];
        }
    }

    #[inline(never)]
    fn follow_read(&mut self, register: usize, channels: Mask) {
        for channel in channels {
            let facts = &mut self.loop_facts[register][channel];
            if self.open_loops.is_empty() && facts.first_written_in == 0 {
                continue;
            }
            // An open loop with a higher number lies inside the writer's.
            let writer = facts.writers.into_iter().find(|&scope| is_open(&self.scopes, scope));
            let repeated =
                self.open_loops.iter().copied().find(|&scope| writer.is_none_or(|writer| scope > writer));
            if let Some(scope) = repeated {
                let lasts_longer = facts.live_through != 0 && is_open(&self.scopes, facts.live_through);
                facts.live_through = if lasts_longer { facts.live_through.min(scope) } else { scope };
            }
            for scope in [repeated.unwrap_or(WHOLE_PROGRAM), facts.first_written_in]
                .into_iter()
                .filter(|&scope| scope != 0 && writer.is_none())
            {
                let start = &mut self.ranges[register].starts.as_array_mut()[channel];
                *start = self.scopes[scope].start.min(*start);
            }
        }
    }

    fn finish(&mut self) {
        for (ranges, loop_facts) in self.ranges.iter_mut().zip(&self.loop_facts) {
            for (end, facts) in ranges.ends.as_array_mut().iter_mut().zip(loop_facts) {
                if !is_open(&self.scopes, facts.live_through) {
                    *end = self.scopes[facts.live_through].end.max(*end);
                }
            }
        }
    }
}

#[inline]
fn is_open(scopes: &[Scope], scope: ScopeNumber) -> bool {
    scopes.get(scope).is_some_and(|scope| scope.end == Time::MAX)
}
