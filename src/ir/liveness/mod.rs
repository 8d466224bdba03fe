//! Finds what a program needs, by walking it backwards.
//!
//! An operand is live only if the result that it feeds is, so a dead cycle in a loop dies whole.
//! Each outermost loop is swept until the state at every head within it stops growing.

mod state;

use alloc::vec::Vec;
use core::ops::Range;

use self::state::{Piece, State};
use crate::ir::program::{Destination, Id, Instruction, List, Mask, Opcode, Program, Register, Source};

/// A sweep follows a value back through one round of its loop. Real loops settle in two or three.
const MAX_SWEEPS: usize = 24;

/// Bounds the memory that the heads of one nest of loops take.
const MAX_HEAD_PIECES: usize = 1 << 19;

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
    /// The last `ENDLOOP` of the present nest.
    nest_end: Option<Id>,
    /// The state after the nest, in `heads`, and the length of `dead` there.
    after_nest: Range<usize>,
    dead_after_nest: usize,
    /// How often the nest has been swept.
    sweeps: usize,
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
    pub fn analyse(&mut self, program: &Program, live_outputs: impl Fn(u16) -> Mask) {
        self.walk(&program.instructions, &live_outputs);
    }

    fn walk(&mut self, list: &List<Instruction>, live_outputs: &dyn Fn(u16) -> Mask) {
        self.needs.clear();
        self.needs.resize(list.id_bound(), Need::default());
        self.live.reset();
        self.dead.clear();
        self.kept = 0;
        let mut cursor = list.last();
        while let Some(at) = cursor {
            let instruction = &list[at];
            let wanted = match instruction.destination {
                Destination { register: register @ Register::Temp(_), mask }
                    if instruction.alu_result.is_none() =>
                {
                    let stored = self.live.take(register, mask);
                    self.record(at, Need { stored, tested: Mask::NONE }, stored == mask)
                }
                _ if instruction.opcode.has_destination() => self.step_result(at, instruction, live_outputs),
                _ => {
                    let wanted = self.step_effect(at, instruction.opcode);
                    if let Some(end) = self.restart_nest(list, at) {
                        cursor = Some(end);
                        continue;
                    }
                    wanted
                }
            };
            if !wanted.is_empty() {
                self.kept += 1;
                self.read_for(instruction, wanted);
            }
            cursor = list.previous(at);
        }
    }

    pub fn dead(&self) -> &[Id] {
        &self.dead
    }

    /// The channels of an instruction's result that matter. For `KIL` and flow control, it is empty
    /// unless the instruction must stay.
    pub fn needed(&self, at: Id) -> Mask {
        let need = self.need(at);
        need.stored | need.tested
    }

    pub(crate) fn need(&self, at: Id) -> Need {
        self.needs[at.index()]
    }

    /// Judges any instruction with a result, and gives the channels of it that are needed.
    #[cold]
    fn step_result(&mut self, at: Id, instruction: &Instruction, live_outputs: &dyn Fn(u16) -> Mask) -> Mask {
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
        self.record(at, Need { stored, tested }, is_whole)
    }

    /// The same for an instruction with no result.
    #[cold]
    fn step_effect(&mut self, at: Id, opcode: Opcode) -> Mask {
        let stays = match opcode {
            Opcode::Kil | Opcode::Kilp => true,
            Opcode::If => self.begin_branch(),
            Opcode::Else => self.switch_arms(),
            Opcode::EndIf => return self.end_branch(at),
            Opcode::BgnLoop => self.begin_loop(),
            Opcode::EndLoop => return self.end_loop(at),
            Opcode::Brk | Opcode::Cont => self.jump(opcode),
            _ => false,
        };
        self.record_effect(at, stays)
    }

    #[inline(always)]
    fn record(&mut self, at: Id, need: Need, is_whole: bool) -> Mask {
        self.needs[at.index()] = need;
        let wanted = need.stored | need.tested;
        if is_whole && !wanted.is_empty() { wanted } else { self.note_dead(at) }
    }

    #[cold]
    fn note_dead(&mut self, at: Id) -> Mask {
        self.dead.push(at);
        self.needed(at)
    }

    fn record_effect(&mut self, at: Id, stays: bool) -> Mask {
        self.record(at, Need { stored: Mask::from_fn(|_| stays), tested: Mask::NONE }, true)
    }

    #[inline(always)]
    fn read_for(&mut self, instruction: &Instruction, wanted: Mask) {
        let Some(positions) = instruction.common_positions(wanted) else {
            return instruction
                .for_each_read_for(wanted, |register, channels| self.live.add(register, channels));
        };
        instruction.for_each_source(|_, source| match (source.presubtract, source.register) {
            (None, Register::Temp(_)) => self.live.add(source.register, source.swizzle.channels(positions)),
            (None, Register::Const(_) | Register::Input(_)) => {}
            _ => self.read(source, positions),
        });
    }

    #[cold]
    fn read(&mut self, source: &Source, positions: Mask) {
        source.for_each_read(positions, |register, channels| self.live.add(register, channels));
    }

    /// If the nest starts at `start` and needs another sweep, prepares that and gives the nest's end.
    #[cold]
    fn restart_nest(&mut self, list: &List<Instruction>, start: Id) -> Option<Id> {
        let end = self.nest_end.filter(|_| self.open_loops.is_empty())?;
        if !self.is_stale {
            self.nest_end = None;
            return None;
        }
        self.live.clear();
        self.dead.truncate(self.dead_after_nest);
        self.sweeps += 1;
        if !self.is_widened && (self.sweeps == MAX_SWEEPS || self.heads.len() > MAX_HEAD_PIECES) {
            self.widen(list, start, end);
        }
        Some(end)
    }

    /// Nothing can be live within a nest but what it reads and what is live after it.
    fn widen(&mut self, list: &List<Instruction>, start: Id, end: Id) {
        self.live.add_all(&self.heads[self.after_nest.clone()]);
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

    fn start_sweep(&mut self, end: Id) {
        if self.nest_end.replace(end).is_none() {
            self.loops.clear();
            self.heads.clear();
            (self.sweeps, self.is_widened) = (0, false);
            self.live.move_to(&mut self.heads);
            (self.after_nest, self.dead_after_nest) = (0..self.heads.len(), self.dead.len());
        }
        self.live.add_all(&self.heads[self.after_nest.clone()]);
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

    /// Nothing is wanted of an end until its start has been judged.
    fn end_branch(&mut self, at: Id) -> Mask {
        let after = self.open_frame(at);
        self.live.add_all(&self.saved[after]);
        Mask::NONE
    }

    /// An `ELSE` is needed if anything after it is.
    fn switch_arms(&mut self) -> bool {
        let Some(frame) = self.frames.last() else { return false };
        let after = frame.saved..self.saved.len();
        self.live.move_to(&mut self.saved);
        self.live.add_all(&self.saved[after.clone()]);
        self.saved.drain(after);
        self.kept != frame.kept
    }

    fn begin_branch(&mut self) -> bool {
        let Some(frame) = self.frames.pop() else { return false };
        self.live.add_all(&self.saved[frame.saved..]);
        self.close_frame(&frame, self.kept != frame.kept)
    }

    fn end_loop(&mut self, at: Id) -> Mask {
        if self.open_loops.is_empty() {
            self.start_sweep(at);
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
        Mask::NONE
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
