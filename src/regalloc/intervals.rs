//! Live intervals: for each channel of each temporary, the stretch of the program in which it holds a value.

use alloc::vec::Vec;
use core::ops::Range;

use crate::paired::{Address, Counters, FlowOp, PairedInstruction};
use crate::program::{Channel, Mask, Opcode, Register};
use crate::{PairedProgram, Program};

/// Instruction `n` reads at `2n + 1` and writes at `2n + 2`. Inputs are written at 0.
pub(super) type Time = u32;

/// When one channel is in use, both ends included. It is never in use if `start` is above `end`.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub start: Time,
    pub end: Time,
    /// The longest stretch inside in which no active pixel needs it: from an arm's start until the arm writes it.
    pub hole: Range<Time>,
    /// The scopes of the latest write, and of the outermost write that every later read may have seen.
    writers: [u16; 2],
    /// A loop to whose end it must last, or 0.
    outlasts: u16,
    /// The outermost loop round the first write, or 0.
    born_in: u16,
}

impl Span {
    const UNUSED: Self =
        Self { start: Time::MAX, end: 0, hole: 0..0, writers: [NOWHERE; 2], outlasts: 0, born_in: 0 };

    pub fn is_used(&self) -> bool {
        self.start <= self.end
    }
}

/// An arm, a loop's body, or as number 0 the whole program.
#[derive(Clone, Copy, Debug)]
struct Scope {
    start: Time,
    /// `Time::MAX` while it is open.
    end: Time,
}

const NOWHERE: u16 = u16::MAX;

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
    pub(super) spans: Vec<[Span; 4]>,
    scopes: Vec<Scope>,
    open: Vec<u16>,
    open_loops: Vec<u16>,
}

impl LiveIntervals {
    /// The intervals of a source program.
    pub fn of(program: &Program) -> Self {
        let mut intervals = Self::default();
        intervals.reset(0);
        for (now, instruction) in (1..).step_by(2).zip(program.instructions.iter()) {
            let temp = |register| if let Register::Temp(index) = register { Some(index) } else { None };
            instruction
                .for_each_read(|it, mask| temp(it).into_iter().for_each(|it| intervals.read(it, mask, now)));
            instruction.for_each_write(|it, mask| {
                temp(it).into_iter().for_each(|it| intervals.write(it, mask, now + 1))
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
        intervals.measure(program);
        intervals
    }

    /// The intervals, by register and then by channel.
    pub fn iter(&self) -> impl Iterator<Item = Interval> {
        let position = |time: Time| time.saturating_sub(1) as usize / 2;
        (0..=u16::MAX).zip(&self.spans).flat_map(move |(register, spans)| {
            Mask::XYZW.filter(|channel| spans[channel].is_used()).iter().map(move |channel| Interval {
                register,
                channel,
                start: position(spans[channel].start),
                end: position(spans[channel].end),
            })
        })
    }

    pub(super) fn measure(&mut self, program: &PairedProgram) {
        self.reset(program.temporaries.into());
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
            instruction.for_each_read(|address, channels| {
                if let Address::Temp(register) = address {
                    self.read(register, channels, now);
                }
            });
            instruction.for_each_write(|register, channels| self.write(register, channels, now + 1));
        }
        self.finish();
    }

    fn reset(&mut self, registers: usize) {
        self.spans.clear();
        self.spans.resize(registers, [Span::UNUSED; 4]);
        self.scopes.clear();
        self.scopes.push(Scope { start: 0, end: Time::MAX });
        self.open.clear();
        self.open_loops.clear();
    }

    fn open(&mut self, now: Time, is_loop: bool) {
        let scope = self.scopes.len().min(usize::from(NOWHERE) - 1) as u16;
        self.scopes.push(Scope { start: now, end: Time::MAX });
        self.open.push(scope);
        self.open_loops.extend(is_loop.then_some(scope));
    }

    fn close(&mut self, now: Time) {
        if let Some(scope) = self.open.pop() {
            self.scopes[usize::from(scope)].end = now;
            self.open_loops.pop_if(|innermost| *innermost == scope);
        }
    }

    #[inline]
    fn make_room(&mut self, register: u16) -> usize {
        let register = usize::from(register);
        if register >= self.spans.len() {
            self.spans.resize(register + 1, [Span::UNUSED; 4]);
        }
        register
    }

    #[inline]
    fn write(&mut self, register: u16, channels: Mask, now: Time) {
        let register = self.make_room(register);
        if self.scopes.len() == 1 {
            for channel in channels {
                let span = &mut self.spans[register][channel];
                (span.start, span.end, span.writers) = (span.start.min(now), now, [0; 2]);
            }
            return;
        }
        let scope = self.open.last().copied().unwrap_or(0);
        for channel in channels {
            let span = &mut self.spans[register][channel];
            if !span.is_used() {
                (span.start, span.born_in) = (now, self.open_loops.first().copied().unwrap_or(0));
            } else if self.open_loops.is_empty() {
                let hole = self.scopes[usize::from(scope)].start + 1..now;
                if span.end < hole.start && hole.len() > span.hole.len() {
                    span.hole = hole;
                }
            }
            span.end = now;
            span.writers =
                [scope, if is_open(&self.scopes, span.writers[1]) { span.writers[1] } else { scope }];
        }
    }

    #[inline]
    fn read(&mut self, register: u16, channels: Mask, now: Time) {
        let register = self.make_room(register);
        let spans = &mut self.spans[register];
        for channel in channels {
            let span = &mut spans[channel];
            (span.start, span.end) = (span.start.min(now), now);
            if self.open_loops.is_empty() && span.born_in == 0 {
                continue;
            }
            // Scopes are numbered as they open, so an open loop with a higher number lies inside the writer's.
            let writer = span.writers.into_iter().find(|&scope| is_open(&self.scopes, scope));
            let repeated =
                self.open_loops.iter().copied().find(|&scope| writer.is_none_or(|writer| scope > writer));
            if let Some(scope) = repeated {
                let lasts_longer =
                    self.scopes[usize::from(span.outlasts)].end == Time::MAX && span.outlasts != 0;
                span.outlasts = if lasts_longer { span.outlasts.min(scope) } else { scope };
            }
            for scope in [repeated.unwrap_or(0), span.born_in]
                .into_iter()
                .filter(|&scope| scope != 0 && writer.is_none())
            {
                span.start = span.start.min(self.scopes[usize::from(scope)].start);
            }
        }
    }

    fn finish(&mut self) {
        if self.scopes.len() > 1 {
            for span in self.spans.as_flattened_mut().iter_mut().filter(|span| span.outlasts != 0) {
                let end = self.scopes[usize::from(span.outlasts)].end;
                span.end = span.end.max(if end == Time::MAX { 0 } else { end });
            }
        }
    }
}

#[inline]
fn is_open(scopes: &[Scope], scope: u16) -> bool {
    scopes.get(usize::from(scope)).is_some_and(|scope| scope.end == Time::MAX)
}
