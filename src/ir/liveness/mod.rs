//! Finds what a program needs, by walking it backwards.
//!
//! An operand is live only if the result that it feeds is, so a dead cycle in a loop dies whole.
//! Each outermost loop is swept until the state at every head within it stops growing.

mod state;

use alloc::vec::Vec;
use core::ops::Range;

use self::state::{Piece, State};
use crate::base::condition::require;
use crate::ir::program::{Destination, Id, Instruction, List, Mask, Opcode, Program, Register, Source};

/// A sweep follows a value back through one round of its loop. Real loops settle in two or three.
const MAX_SWEEPS: usize = 24;

/// Bounds the memory that the heads of one nest of loops take.
const MAX_HEAD_PIECES: usize = 1 << 20;

/// Which channels of an instruction's result matter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Need {
    /// Those that are read from the destination. All four for a `KIL` or flow control that must stay.
    pub stored: Mask,
    /// The one that sets the ALU result, if that is read.
    pub tested: Mask,
}

/// An `IF` or a loop whose end has been passed and whose start has not.
#[derive(Debug)]
struct Frame {
    /// Where the frame's copy of the state starts in `saved`. It runs to the next frame's.
    /// It is the state after the construct or, between `ELSE` and `IF`, that before the second arm.
    saved: usize,
    /// What [`Liveness::kept`] was at the end.
    kept: usize,
    end: Id,
}

/// What is known of a loop from one sweep to the next.
#[derive(Clone, Debug, Default)]
struct Loop {
    /// The state at its head, in `heads`.
    head: Range<usize>,
    is_needed: bool,
    /// It has no `BRK`, so it is left only when the hardware gives up.
    is_endless: bool,
}

/// A loop that the walk is inside.
#[derive(Debug)]
struct OpenLoop {
    /// Its place in `loops`.
    number: usize,
    /// The state after it, in `saved`.
    after: Range<usize>,
    has_break: bool,
}

/// The outermost loop, which the walk goes through again for as long as it learns something.
#[derive(Debug, Default)]
struct Nest {
    /// The state after it, at the start of `heads`.
    after: Range<usize>,
    /// How many instructions after it are dead.
    dead: usize,
    sweeps: usize,
}

/// The result of the analysis, and buffers that the next one reuses.
#[derive(Debug, Default)]
pub(crate) struct Liveness {
    needs: Vec<Need>,
    /// The instructions that are needed only in part, or not at all.
    dead: Vec<Id>,
    live: State,
    /// Counts the instructions found to be needed, so that a frame can tell whether it holds any.
    kept: usize,
    frames: Vec<Frame>,
    saved: Vec<Piece>,
    open_loops: Vec<OpenLoop>,
    nest: Nest,
    /// The loops of the present nest, in the order of their ends from last to first.
    loops: Vec<Loop>,
    next_loop: usize,
    heads: Vec<Piece>,
    /// Whether this sweep has learnt something that an earlier part of it should have known.
    is_stale: bool,
    /// Whether every head is taken to be all that the nest reads, because the exact answer costs too much.
    is_widened: bool,
}

impl Liveness {
    /// Analyses a valid program. `live_outputs` gives the channels of each output that are wanted.
    #[inline(never)]
    pub fn analyse(&mut self, program: &Program, live_outputs: impl Fn(u16) -> Mask) {
        let list = &program.instructions;
        self.needs.clear();
        self.needs.resize(list.id_bound(), Need::default());
        self.live.reset();
        self.dead.clear();
        self.loops.clear();
        (self.kept, self.nest.sweeps) = (0, 0);
        let mut cursor = list.last();
        while let Some(at) = cursor {
            cursor = match self.step_quickly(at, &list[at]) {
                Some(()) => list.previous(at),
                None => self.step(list, at, &live_outputs),
            };
        }
    }

    pub fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn dead(&self) -> &[Id] {
        &self.dead
    }

    /// The channels of an instruction's result that matter. For `KIL` and flow control, it is empty
    /// unless the instruction must stay.
    #[inline]
    pub fn needed(&self, at: Id) -> Mask {
        let need = self.need(at);
        need.stored | need.tested
    }

    #[inline]
    pub(crate) fn need(&self, at: Id) -> Need {
        self.needs[at.index()]
    }

    /// Takes the usual instruction, which only writes a temporary and is needed whole.
    #[inline(always)]
    fn step_quickly(&mut self, at: Id, instruction: &Instruction) -> Option<()> {
        let Destination { register: register @ Register::Temp(_), mask } = instruction.destination else {
            return None;
        };
        require(instruction.alu_result.is_none() && !mask.is_empty())?;
        let positions = instruction.common_positions(mask)?;
        self.live.take_all(register, mask)?;
        self.needs[at.index()] = Need { stored: mask, tested: Mask::NONE };
        self.kept += 1;
        instruction.for_each_source(|_, source| match source.register {
            _ if source.presubtract.is_some() => self.read(source, positions),
            Register::Temp(_) => self.live.add(source.register, source.swizzle.channels(positions)),
            Register::AluResult => self.read(source, positions),
            _ => {}
        });
        Some(())
    }

    /// Takes any instruction, and gives the one to take next.
    #[inline(never)]
    fn step(&mut self, list: &List<Instruction>, at: Id, live_outputs: &dyn Fn(u16) -> Mask) -> Option<Id> {
        let instruction = &list[at];
        let stays = match instruction.opcode {
            Opcode::Nop => false,
            Opcode::Kil | Opcode::Kilp => true,
            Opcode::Brk | Opcode::Cont => self.jump(instruction.opcode),
            Opcode::If => self.begin_branch(),
            Opcode::BgnLoop => {
                let end = self.frames.last()?.end;
                let stays = self.begin_loop();
                if self.open_loops.is_empty() && self.sweeps_again(list, at, end) {
                    return Some(end);
                }
                stays
            }
            opcode => {
                match opcode {
                    Opcode::Else => self.switch_arms(at),
                    Opcode::EndIf => self.end_branch(at),
                    Opcode::EndLoop => self.end_loop(at),
                    _ => self.compute(at, instruction, live_outputs),
                }
                return list.previous(at);
            }
        };
        self.record_effect(at, stays);
        self.read_for(instruction, self.needed(at));
        list.previous(at)
    }

    fn compute(&mut self, at: Id, instruction: &Instruction, live_outputs: &dyn Fn(u16) -> Mask) {
        let Destination { register, mask } = instruction.destination;
        let mut stored = self.live.take(register, mask);
        if let Register::Output(index) = register {
            stored &= live_outputs(index);
        }
        let tested = match instruction.alu_result {
            Some((channel, _)) if !self.live.take(Register::AluResult, Mask::X).is_empty() => channel.into(),
            _ => Mask::NONE,
        };
        let is_whole = stored == mask && tested.is_empty() == instruction.alu_result.is_none();
        self.record(at, Need { stored, tested }, is_whole);
        self.read_for(instruction, stored | tested);
    }

    fn record(&mut self, at: Id, need: Need, is_whole: bool) {
        self.needs[at.index()] = need;
        if !is_whole || (need.stored | need.tested).is_empty() {
            self.dead.push(at);
        }
    }

    fn record_effect(&mut self, at: Id, stays: bool) {
        self.record(at, Need { stored: Mask::from_fn(|_| stays), tested: Mask::NONE }, true);
    }

    fn read_for(&mut self, instruction: &Instruction, wanted: Mask) {
        if !wanted.is_empty() {
            self.kept += 1;
            instruction.for_each_read_for(wanted, |register, channels| self.live.add(register, channels));
        }
    }

    #[cold]
    fn read(&mut self, source: &Source, positions: Mask) {
        source.for_each_read(positions, |register, channels| self.live.add(register, channels));
    }

    /// Prepares another sweep of the nest from `start` to `end`, if the last one was not enough.
    fn sweeps_again(&mut self, list: &List<Instruction>, start: Id, end: Id) -> bool {
        if !self.is_stale {
            self.nest.sweeps = 0;
            return false;
        }
        self.live.clear();
        self.dead.truncate(self.nest.dead);
        self.nest.sweeps += 1;
        if !self.is_widened && (self.nest.sweeps == MAX_SWEEPS || self.heads.len() > MAX_HEAD_PIECES) {
            self.widen(list, start, end);
        }
        true
    }

    /// Nothing can be live within a nest but what it reads and what is live after it.
    fn widen(&mut self, list: &List<Instruction>, start: Id, end: Id) {
        self.live.add_all(&self.heads[self.nest.after.clone()]);
        for at in core::iter::successors(Some(start), |&at| list.next(at)).take_while(|&at| at != end) {
            list[at].for_each_read(|register, channels| self.live.add(register, channels));
        }
        let start = self.heads.len();
        self.live.move_to(&mut self.heads);
        for each in &mut self.loops {
            (each.head, each.is_needed) = (start..self.heads.len(), true);
        }
        self.is_widened = true;
    }

    fn start_sweep(&mut self) {
        if self.nest.sweeps == 0 {
            self.loops.clear();
            self.heads.clear();
            self.is_widened = false;
            self.live.move_to(&mut self.heads);
            self.nest = Nest { after: 0..self.heads.len(), dead: self.dead.len(), sweeps: 0 };
        }
        self.live.add_all(&self.heads[self.nest.after.clone()]);
        (self.next_loop, self.is_stale) = (0, false);
    }

    /// Moves the state into a new frame.
    fn open_frame(&mut self, end: Id) -> Range<usize> {
        let start = self.saved.len();
        self.frames.push(Frame { saved: start, kept: self.kept, end });
        self.live.move_to(&mut self.saved);
        start..self.saved.len()
    }

    fn close_frame(&mut self, frame: &Frame, is_needed: bool) -> bool {
        self.saved.truncate(frame.saved);
        self.record_effect(frame.end, is_needed);
        is_needed
    }

    fn end_branch(&mut self, at: Id) {
        let after = self.open_frame(at);
        self.live.add_all(&self.saved[after]);
    }

    fn switch_arms(&mut self, at: Id) {
        let Some(frame) = self.frames.last() else { return };
        let after = frame.saved..self.saved.len();
        self.record_effect(at, self.kept != frame.kept);
        self.live.move_to(&mut self.saved);
        self.live.add_all(&self.saved[after.clone()]);
        self.saved.drain(after);
    }

    fn begin_branch(&mut self) -> bool {
        let Some(frame) = self.frames.pop() else { return false };
        self.live.add_all(&self.saved[frame.saved..]);
        self.close_frame(&frame, self.kept != frame.kept)
    }

    fn end_loop(&mut self, at: Id) {
        if self.open_loops.is_empty() {
            self.start_sweep();
        }
        let number = self.next_loop;
        self.next_loop += 1;
        if number == self.loops.len() {
            self.loops.push(Loop::default());
        }
        let after = self.open_frame(at);
        self.live.add_all(&self.heads[self.loops[number].head.clone()]);
        if self.loops[number].is_endless {
            self.live.add_all(&self.saved[after.clone()]);
        }
        self.open_loops.push(OpenLoop { number, after, has_break: false });
    }

    /// A jump is needed with its loop, and keeps the branches round it.
    fn jump(&mut self, opcode: Opcode) -> bool {
        let Some(open) = self.open_loops.last_mut() else { return false };
        let known = &self.loops[open.number];
        self.live.clear();
        if opcode == Opcode::Cont {
            self.live.add_all(&self.heads[known.head.clone()]);
        }
        if opcode == Opcode::Brk || known.is_endless {
            self.live.add_all(&self.saved[open.after.clone()]);
        }
        open.has_break |= opcode == Opcode::Brk;
        known.is_needed
    }

    fn begin_loop(&mut self) -> bool {
        let (Some(frame), Some(open)) = (self.frames.pop(), self.open_loops.pop()) else { return false };
        if self.kept == frame.kept {
            // The loop will be deleted, so whatever is live after it is live before it.
            self.live.add_all(&self.saved[open.after]);
        }
        let is_needed = self.close_frame(&frame, self.kept != frame.kept || self.is_widened);
        let known = &mut self.loops[open.number];
        self.is_stale |= (known.is_needed, known.is_endless) != (is_needed, !open.has_break);
        (known.is_needed, known.is_endless) = (is_needed, !open.has_break);
        if !self.is_widened {
            self.record_head(open.number);
        }
        is_needed
    }

    fn record_head(&mut self, number: usize) {
        let start = self.heads.len();
        if start > MAX_HEAD_PIECES {
            self.is_stale = true;
            return;
        }
        let head = &mut self.loops[number].head;
        self.live.add_all(&self.heads[head.clone()]);
        self.live.move_to(&mut self.heads);
        self.live.add_all(&self.heads[start..]);
        if state::count(&self.heads[start..]) == state::count(&self.heads[head.clone()]) {
            self.heads.truncate(start);
        } else {
            *head = start..self.heads.len();
            self.is_stale = true;
        }
    }
}
