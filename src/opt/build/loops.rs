//! Loops: kept, with phis at the head and the exit, or unrolled until a `BRK` is certain.

use core::ops::Range;

use super::registers::{self, RegisterIndex};
use super::trip_count::{self, TripCount};
use super::walk::{BREAK, CONTINUE, Loop, Reach, Walk};
use crate::base::error::Error;
use crate::base::limits;
use crate::ir::flow::Exit;
use crate::ir::graph::{Kind, OpId, Operand, Sink, Vector};
use crate::ir::program::{Id, Mask, Opcode};

/// A loop that changes no number for so many rounds is no nearer to an end that can be known.
const MAX_IDLE_ROUNDS: usize = 2;

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn run_loop(&mut self, opener: Id) -> Result<Reach, Error> {
        let written = self.list_writes(opener);
        let is_native = self.features.flow_control && !self.plan.strategy.unroll;
        let phis = is_native.then_some(self.state.loop_phis.len());
        let outer_guards = self.state.guards.len();
        self.state.loops.push(Loop {
            written: written.clone(),
            phis,
            outer_guards,
            escaped: [Operand::ZERO; 2],
        });
        let body = self.program.instructions.next(opener);
        if is_native {
            let (span, first_op, entry) = (self.span, self.graph.order.len(), self.graph.flow.last_block());
            self.native_loop(body)?;
            self.span = span;
            match trip_count::of_loop(self.graph, first_op, entry) {
                TripCount::UnknownOrShort => {}
                TripCount::Long => self.state.long_loops.push(opener),
                TripCount::TooLong => return Err(self.unsupported("loops of more than 64,000 rounds")),
            }
        } else {
            self.unroll(body)?;
        }
        self.state.loops.pop();
        self.state.loop_writes.truncate(written.start);
        self.state.loop_phis.truncate(phis.unwrap_or(usize::MAX));
        Ok(Reach::FallsThrough)
    }

    fn innermost(&mut self) -> &mut Loop {
        self.state.loops.last_mut().expect("a valid program has BRK and CONT only in loops")
    }

    fn list_writes(&mut self, opener: Id) -> Range<usize> {
        let (list, written) = (&self.program.instructions, &mut self.state.loop_writes);
        let (start, end) = (written.len(), self.state.structure.construct(list, opener).end);
        let mut cursor = list.next(opener);
        while let Some(at) = cursor.filter(|&at| at != end) {
            list[at].for_each_write(|register, mask| {
                written.extend(registers::index_of(register).zip(Some(mask)))
            });
            // Scanning counts as work, or nested loops that end at once could cost without bound.
            self.state.steps += usize::from(!self.state.loops.is_empty() && !self.features.flow_control);
            cursor = list.next(at);
        }
        written[start..].sort_unstable_by_key(|write| write.0);
        let mut end = start;
        for at in start..written.len() {
            let (register, lanes) = written[at];
            if end > start && written[end - 1].0 == register {
                written[end - 1].1 |= lanes;
            } else {
                written[end] = (register, lanes);
                end += 1;
            }
        }
        written.truncate(end);
        start..written.len()
    }

    #[inline(never)]
    pub(super) fn escape(&mut self, opcode: Opcode) -> Result<(), Error> {
        let Loop { phis, outer_guards, .. } = *self.innermost();
        match (phis, opcode) {
            (None, Opcode::Brk) => self.unrolled_escape(BREAK),
            (None, _) => self.unrolled_escape(CONTINUE),
            (Some(_), Opcode::Brk) => self.escape_under_guards(Exit::Break, outer_guards)?,
            (Some(_), _) => self.escape_under_guards(Exit::Continue, outer_guards)?,
        }
        Ok(())
    }

    fn native_loop(&mut self, body: Option<Id>) -> Result<(), Error> {
        let written = self.innermost().written.clone();
        for at in written {
            let phi = self.op(Kind::Phi, self.state.loop_writes[at].1, &[]);
            let phis = [self.graph.append(phi), self.graph.append(phi)];
            self.state.loop_phis.push(phis);
        }
        self.write_phis(CONTINUE);
        self.enter_region(Exit::Loop, self.graph.flow.last_block())?;
        self.read_phis(CONTINUE);
        if self.sequence(body)? == Reach::FallsThrough {
            self.write_back()?;
        }
        self.leave_region(Exit::EndLoop)?;
        self.read_phis(BREAK);
        Ok(())
    }

    /// Visits the innermost loop's registers, each with its phi of the given kind.
    fn for_each_phi(&mut self, kind: usize, mut visit: impl FnMut(&mut Self, RegisterIndex, Mask, OpId)) {
        let Loop { written, phis, .. } = self.innermost().clone();
        for (at, phi) in written.zip(phis.into_iter().flat_map(|first| first..)) {
            let (register, lanes) = self.state.loop_writes[at];
            visit(self, register, lanes, self.state.loop_phis[phi][kind]);
        }
    }

    fn write_phis(&mut self, kind: usize) {
        self.for_each_phi(kind, |walk, register, lanes, phi| {
            let values = walk.state.registers.get(register);
            // A phi is copied to itself too, since that is what keeps it alive to the end of the round.
            walk.write_to(Sink::Phi(phi), lanes & !values.lanes_of(Operand::UNDEFINED), values);
        });
    }

    fn read_phis(&mut self, kind: usize) {
        self.for_each_phi(kind, |walk, register, lanes, phi| {
            walk.graph[phi].block = walk.graph.flow.last_block();
            walk.state.registers.set(register, lanes, phi.results(lanes));
        });
    }

    /// Hands the registers to the next round. The copies get a block to themselves, after every reader of
    /// the values that they replace; and as they may run in any order, none reads a phi that another writes.
    fn write_back(&mut self) -> Result<(), Error> {
        self.for_each_phi(CONTINUE, |walk, register, lanes, phi| {
            let values = walk.state.registers.get(register);
            let is_head =
                |op: OpId| walk.graph[op].kind == Kind::Phi && walk.graph[op].block == walk.graph[phi].block;
            let moved =
                (lanes & !values.agreement(&phi.results(lanes))).filter(|lane| is_head(values[lane].op()));
            let saved = walk.write_to(Sink::Free, moved, values);
            walk.state.registers.set(register, moved, saved.results(moved));
        });
        self.end_block(Exit::Next)?;
        self.write_phis(CONTINUE);
        Ok(())
    }

    pub(super) fn native_escape(&mut self, exit: Exit) -> Result<(), Error> {
        if exit == Exit::Continue {
            self.write_back()?;
        } else {
            self.write_phis(BREAK);
        }
        self.end_block(exit)
    }

    fn unroll(&mut self, body: Option<Id>) -> Result<(), Error> {
        let span = self.span;
        let [breaks, continues] = [BREAK, CONTINUE].map(|kind| self.state.escapes[kind].len());
        let (mut earlier, mut idle_rounds) = (self.known_counters(), 0);
        for _ in 0..limits::LOOP_ROUNDS {
            let reach = self.sequence(body)?;
            self.innermost().escaped[CONTINUE] = Operand::ZERO;
            if self.gather_escapes(CONTINUE, continues, reach) == Reach::Escapes {
                self.gather_escapes(BREAK, breaks, Reach::Escapes);
                return Ok(());
            }
            let counters = self.known_counters();
            idle_rounds =
                if core::mem::replace(&mut earlier, counters) == earlier { idle_rounds + 1 } else { 0 };
            if idle_rounds == MAX_IDLE_ROUNDS {
                break;
            }
        }
        self.span = span;
        Err(self.unsupported("loops, and this one's count is not known at compile time or is over 255"))
    }

    /// A hash of the numbers that the innermost loop's registers hold.
    fn known_counters(&mut self) -> u64 {
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let written = self.innermost().written.clone();
        let values = self.state.loop_writes[written]
            .iter()
            .flat_map(|&(register, _)| self.state.registers.get(register).0);
        let bits =
            values.map(|value| self.graph.number(value).map_or(u64::MAX, |number| number.to_bits().into()));
        bits.fold(0, |hash, bits| (hash ^ bits).wrapping_mul(MIXER).rotate_left(29))
    }

    fn unrolled_escape(&mut self, kind: usize) {
        let Loop { written, outer_guards, escaped, .. } = self.innermost().clone();
        // An earlier BRK takes priority when the escapes are gathered, but an earlier CONT does not.
        let mut taken = self.cmp(Mask::X, Vector::splat(escaped[CONTINUE]), Vector::ZERO, -Vector::ONE);
        taken = self.within_guards(outer_guards, Mask::X, taken);
        self.innermost().escaped[kind] =
            self.cmp(Mask::X, taken, -Vector::ONE, Vector::splat(escaped[kind])).0[0];
        self.state.steps += written.len() / 4;
        let state = &mut *self.state;
        let values = state.loop_writes[written].iter().map(|&(register, _)| state.registers.get(register));
        state.escapes[kind].extend(values.chain([taken]));
    }

    /// Brings the pixels that escaped since `start` back together with those that `reach` here.
    fn gather_escapes(&mut self, kind: usize, start: usize, mut reach: Reach) -> Reach {
        let written = self.innermost().written.clone();
        while self.state.escapes[kind].len() > start {
            let escapes = &self.state.escapes[kind];
            let first = escapes.len() - written.len() - 1;
            let taken = Vector::splat(escapes[escapes.len() - 1].0[0]);
            for (at, value) in written.clone().zip(first..) {
                let register = self.state.loop_writes[at].0;
                let escaped = self.state.escapes[kind][value];
                let stayed =
                    if reach == Reach::Escapes { escaped } else { self.state.registers.get(register) };
                self.merge_register(register, [escaped, stayed], |walk, lanes, [a, b]| {
                    walk.cmp(lanes, taken, a, b)
                });
            }
            self.state.escapes[kind].truncate(first);
            reach = Reach::FallsThrough;
        }
        reach
    }
}
