//! Finds what a program needs, by walking it backwards.
//!
//! An operand is live only if the result that it feeds is, so a dead cycle in a loop dies whole.
//! Each outermost loop is swept until the state at every head within it stops growing.

mod state;

use alloc::vec::Vec;
use core::ops::Range;

use self::state::{Piece, State};
use crate::ir::program::{Id, Instruction, List, Mask, Opcode, Program, Register, Source};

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

impl Need {
    #[inline]
    fn is_all_of(self, instruction: &Instruction) -> bool {
        self.stored.covers(instruction.destination.mask)
            && self.tested.is_empty() == instruction.alu_result.is_none()
    }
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
    otherwise: Option<Id>,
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
    /// The instructions that are needed only in part, or not at all, from last to first.
    dead: Vec<Id>,
    has_flow: bool,
    live: State,
    /// Counts the instructions found to be needed, so that a frame can tell whether it holds any.
    kept: usize,
    frames: Vec<Frame>,
    saved: Vec<Piece>,
    open_loops: Vec<OpenLoop>,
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
        (self.kept, self.has_flow) = (0, false);
        let mut cursor = list.last();
        while let Some(mut at) = cursor {
            let instruction = &list[at];
            if instruction.opcode == Opcode::EndLoop {
                at = self.solve_nest(list, at, &live_outputs);
            } else {
                self.step(at, instruction, &live_outputs);
            }
            cursor = list.previous(at);
        }
        if self.has_flow {
            self.find_dead(list);
        }
    }

    /// Lists them afresh, since flow control is judged only when its start is reached.
    fn find_dead(&mut self, list: &List<Instruction>) {
        self.dead.clear();
        let mut precedes_endif = false;
        for (at, instruction) in list.entries().rev() {
            let need = self.needs[at.index()];
            if precedes_endif && instruction.opcode == Opcode::Else {
                self.needs[at.index()] = Need::default();
            }
            let is_needed = !self.needed(at).is_empty();
            if is_needed {
                precedes_endif = instruction.opcode == Opcode::EndIf;
            }
            if !is_needed || !need.is_all_of(instruction) {
                self.dead.push(at);
            }
        }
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

    /// Solves the outermost loop that ends at `end`, and gives its start.
    fn solve_nest(&mut self, list: &List<Instruction>, end: Id, live_outputs: &impl Fn(u16) -> Mask) -> Id {
        self.loops.clear();
        self.heads.clear();
        self.is_widened = false;
        self.live.move_to(&mut self.heads);
        let after = 0..self.heads.len();
        let mut sweeps = 0;
        loop {
            self.live.add_all(&self.heads[after.clone()]);
            (self.next_loop, self.is_stale) = (0, false);
            let start = walk_nest(list, end, |at, instruction| self.step(at, instruction, live_outputs));
            if !self.is_stale {
                return start;
            }
            self.live.clear();
            sweeps += 1;
            if !self.is_widened && (sweeps == MAX_SWEEPS || self.heads.len() > MAX_HEAD_PIECES) {
                self.widen(list, end, after.clone());
            }
        }
    }

    /// Nothing can be live within a nest but what it reads and what is live after it.
    fn widen(&mut self, list: &List<Instruction>, end: Id, after: Range<usize>) {
        self.live.add_all(&self.heads[after]);
        walk_nest(list, end, |_, instruction| {
            instruction.for_each_read(|register, channels| self.live.add(register, channels))
        });
        let start = self.heads.len();
        self.live.move_to(&mut self.heads);
        for each in &mut self.loops {
            (each.head, each.is_needed) = (start..self.heads.len(), true);
        }
        self.is_widened = true;
    }

    #[inline(always)]
    fn step(&mut self, at: Id, instruction: &Instruction, live_outputs: &impl Fn(u16) -> Mask) {
        if !instruction.opcode.has_destination() {
            return self.step_effect(at, instruction);
        }
        let destination = instruction.destination;
        let mut stored = self.live.take(destination.register, destination.mask);
        if let Register::Output(index) = destination.register {
            stored &= live_outputs(index);
        }
        let tested = match instruction.alu_result {
            Some((channel, _)) if !self.live.take(Register::AluResult, Mask::X).is_empty() => channel.into(),
            _ => Mask::NONE,
        };
        let need = Need { stored, tested };
        self.needs[at.index()] = need;
        if (!need.is_all_of(instruction) || (stored | tested).is_empty()) && !self.has_flow {
            self.dead.push(at);
        }
        self.read_for(instruction, stored | tested);
    }

    #[inline(always)]
    fn read_for(&mut self, instruction: &Instruction, wanted: Mask) {
        if !wanted.is_empty() {
            self.kept += 1;
            let may_be_written = |source: &Source| {
                matches!(source.register, Register::Temp(_) | Register::AluResult)
                    || source.presubtract.is_some()
            };
            instruction.for_some_reads(wanted, may_be_written, |register, channels| {
                self.live.add(register, channels)
            });
        }
    }

    fn step_effect(&mut self, at: Id, instruction: &Instruction) {
        let stays = match instruction.opcode {
            Opcode::Kil | Opcode::Kilp => true,
            Opcode::If => self.begin_branch(),
            Opcode::BgnLoop => self.begin_loop(),
            Opcode::Brk | Opcode::Cont => self.jump(instruction.opcode),
            Opcode::Else => return self.switch_arms(at),
            Opcode::EndIf => return self.end_branch(at),
            Opcode::EndLoop => return self.end_loop(at),
            _ => false,
        };
        if stays {
            self.keep(at);
            self.read_for(instruction, Mask::XYZW);
        } else if !self.has_flow {
            self.dead.push(at);
        }
    }

    fn keep(&mut self, at: Id) {
        self.needs[at.index()].stored = Mask::XYZW;
    }

    /// Moves the state into a new frame.
    fn open_frame(&mut self, end: Id) -> Range<usize> {
        let start = self.saved.len();
        self.has_flow = true;
        self.frames.push(Frame { saved: start, kept: self.kept, end, otherwise: None });
        self.live.move_to(&mut self.saved);
        start..self.saved.len()
    }

    /// Keeps the frame's flow control if anything within it is needed, and says whether so.
    fn close_frame(&mut self, frame: &Frame) -> bool {
        self.saved.truncate(frame.saved);
        let is_needed = self.kept != frame.kept;
        if is_needed {
            frame.otherwise.into_iter().chain([frame.end]).for_each(|at| self.keep(at));
        }
        is_needed
    }

    fn end_branch(&mut self, at: Id) {
        let after = self.open_frame(at);
        self.live.add_all(&self.saved[after]);
    }

    fn switch_arms(&mut self, at: Id) {
        let Some(frame) = self.frames.last_mut() else { return };
        frame.otherwise = Some(at);
        let after = frame.saved..self.saved.len();
        self.live.move_to(&mut self.saved);
        self.live.add_all(&self.saved[after.clone()]);
        self.saved.drain(after);
    }

    fn begin_branch(&mut self) -> bool {
        let Some(frame) = self.frames.pop() else { return false };
        self.live.add_all(&self.saved[frame.saved..]);
        self.close_frame(&frame)
    }

    fn end_loop(&mut self, at: Id) {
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
        let is_needed = self.close_frame(&frame) || self.is_widened;
        let known = &mut self.loops[open.number];
        self.is_stale |= (known.is_needed, known.is_endless) != (is_needed, !open.has_break);
        (known.is_needed, known.is_endless) = (is_needed, !open.has_break);
        if self.is_widened {
            self.keep(frame.end);
        } else {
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

/// Visits the loop that ends at `end` from last to first, and gives its start.
fn walk_nest(list: &List<Instruction>, end: Id, mut visit: impl FnMut(Id, &Instruction)) -> Id {
    let (mut at, mut depth) = (end, 0);
    loop {
        let instruction = &list[at];
        visit(at, instruction);
        depth += usize::from(instruction.opcode == Opcode::EndLoop);
        depth -= usize::from(instruction.opcode == Opcode::BgnLoop);
        match list.previous(at) {
            Some(previous) if depth > 0 => at = previous,
            _ => return at,
        }
    }
}
