//! `IF`: decided at compile time, flattened into selects, or kept as blocks that meet in phis.

use super::registers::{self, Changes, RegisterIndex};
use super::structure::Construct;
use super::walk::{Reach, Walk};
use crate::base::error::{Error, ErrorKind};
use crate::base::target::Resource;
use crate::ir::flow::{Block, BlockId, Exit, Region, RegionId};
use crate::ir::graph::{Guard, Kind, Op, Sink, Vector};
use crate::ir::program::{Id, Mask, Opcode, Test};
use crate::opt::flattening;

/// Far more blocks than the chip has instructions. It bounds the work done before a refusal.
const MAX_BLOCKS: usize = 4096;

/// What running one arm came to.
struct Arm {
    reach: Reach,
    changes: Changes,
    last_block: BlockId,
}

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn branch(&mut self, opener: Id) -> Result<Reach, Error> {
        let list = &self.program.instructions;
        let construct = self.state.structure.construct(list, opener);
        let mut arms = [list.next(opener), construct.middle.and_then(|middle| list.next(middle))];
        let value = self.read_condition(&list[opener]);
        let mut guard = self.guard(-self.abs(value));
        if let Some(number) = self.graph.estimate(guard.test) {
            return self.sequence(arms[usize::from(number.is_negated() != guard.when_negative)]);
        }
        if self.flattens(construct) {
            return self.flatten(guard, arms);
        }
        // An arm that only leaves the loop goes first, so that the other needs no branch round it.
        let only_breaks = |arm: Option<Id>| arm.is_some_and(|first| list[first].opcode == Opcode::Brk);
        if only_breaks(arms[1]) {
            guard = guard.inverse();
            arms.reverse();
        }
        if only_breaks(arms[0]) && self.features.forms.conditional_break {
            self.set_condition(guard);
            self.native_escape(Exit::BreakIf)?;
            return self.sequence(arms[1]);
        }
        self.native_branch(guard, arms)
    }

    fn flattens(&self, construct: Construct) -> bool {
        let is_unrolling = self.state.loops.last().is_some_and(|innermost| innermost.phis.is_none());
        let Construct { work, has_lookup, has_jump, .. } = construct;
        let branch = flattening::Branch { work, has_lookup, has_jump, depth: self.state.registers.open_arms };
        is_unrolling || !self.state.guards.is_empty() || branch.is_flattened(self.plan)
    }

    /// Leaves the innermost loop's body by `exit`, for the pixels that get here through its flattened branches.
    pub(super) fn escape_under_guards(&mut self, exit: Exit, outer_guards: usize) -> Result<(), Error> {
        if self.state.guards.len() == outer_guards {
            return self.native_escape(exit);
        }
        let taken = self.within_guards(outer_guards, Mask::X, -Vector::ONE);
        let opener = self.graph.flow.last_block();
        self.set_condition(self.guard(taken.0[0]));
        self.enter_region(Exit::If, opener)?;
        self.native_escape(exit)?;
        self.enter_region(Exit::Else, opener)?;
        self.leave_region(Exit::EndIf)
    }

    fn arm(&mut self, first: Option<Id>) -> Result<Arm, Error> {
        let mark = self.state.registers.open_arm();
        let reach = self.sequence(first)?;
        let changes = self.state.registers.close_arm(mark);
        Ok(Arm { reach, changes, last_block: self.graph.flow.last_block() })
    }

    fn flatten(&mut self, guard: Guard, [first, second]: [Option<Id>; 2]) -> Result<Reach, Error> {
        let mut guarded = |guard, first| {
            self.state.guards.push(guard);
            let arm = self.arm(first);
            self.state.guards.pop();
            arm
        };
        let arms = [guarded(guard, first)?, guarded(guard.inverse(), second)?];
        Ok(self.merge(&arms, |walk, lanes, [then, otherwise]| walk.choose(lanes, guard, then, otherwise)))
    }

    fn native_branch(&mut self, guard: Guard, [first, second]: [Option<Id>; 2]) -> Result<Reach, Error> {
        let opener = self.graph.flow.last_block();
        self.set_condition(guard);
        self.enter_region(Exit::If, opener)?;
        let then = self.arm(first)?;
        self.enter_region(Exit::Else, opener)?;
        // After an arm that never gets to the ENDIF, the other can simply follow it.
        let (inside, after) = if then.reach == Reach::Escapes { (None, second) } else { (second, None) };
        let arms = [then, self.arm(inside)?];
        self.leave_region(Exit::EndIf)?;
        let reach = self.merge(&arms, |walk, lanes, values| {
            let phi = walk.graph.append(walk.op(Kind::Phi, lanes, &[]));
            for (arm, values) in arms.iter().zip(values) {
                let writer = walk.write_to(Sink::Phi(phi), lanes, values);
                walk.graph[writer].block = arm.last_block;
            }
            phi.results(lanes)
        });
        if after.is_some() { self.sequence(after) } else { Ok(reach) }
    }

    /// Gives each register its value after the branch, calling `meet` for the lanes in which the arms differ.
    fn merge(
        &mut self,
        arms: &[Arm; 2],
        mut meet: impl FnMut(&mut Self, Mask, [Vector; 2]) -> Vector,
    ) -> Reach {
        let reach = match [arms[0].reach, arms[1].reach] {
            [Reach::Escapes, Reach::Escapes] => Reach::Escapes,
            [Reach::FallsThrough, Reach::FallsThrough] => {
                let mut changes = arms.each_ref().map(|arm| arm.changes.clone());
                while let Some((register, values)) = self.state.registers.merge_up_to_conflict(&mut changes) {
                    self.merge_register(register, values, &mut meet);
                }
                Reach::FallsThrough
            }
            [first, _] => {
                self.state.registers.apply(arms[usize::from(first == Reach::Escapes)].changes.clone());
                Reach::FallsThrough
            }
        };
        self.state.registers.changes.truncate(arms[0].changes.start);
        reach
    }

    /// Sets a register from its values on two paths.
    pub(super) fn merge_register(
        &mut self,
        register: RegisterIndex,
        [a, b]: [Vector; 2],
        meet: impl FnOnce(&mut Self, Mask, [Vector; 2]) -> Vector,
    ) {
        let (mut merged, differing) = registers::join(&a, &b);
        if !differing.is_empty() {
            merged = merged.with(differing, &meet(self, differing, [a, b]));
        }
        self.state.registers.set(register, Mask::XYZW, merged);
    }

    pub(super) fn choose(&mut self, lanes: Mask, guard: Guard, holds: Vector, fails: Vector) -> Vector {
        let [below, other] = guard.arms(holds, fails);
        self.cmp(lanes, Vector::splat(guard.test), below, other)
    }

    /// `values` for the pixels that pass every guard from the `first` on, and 0 for the others.
    pub(super) fn within_guards(&mut self, first: usize, lanes: Mask, values: Vector) -> Vector {
        (first..self.state.guards.len())
            .fold(values, |values, at| self.choose(lanes, self.state.guards[at], values, Vector::ZERO))
    }

    /// `values` for the pixels that really get here through flattened code, and 0 for the others.
    pub(super) fn unless_skipped(&mut self, lanes: Mask, mut values: Vector) -> Vector {
        values = self.within_guards(0, lanes, values);
        for at in 0..self.state.loops.len() {
            for escaped in self.state.loops[at].escaped {
                values = self.cmp(lanes, Vector::splat(escaped), Vector::ZERO, values);
            }
        }
        values
    }

    fn set_condition(&mut self, Guard { test: value, when_negative }: Guard) {
        let (value, test) = match value.is_negated() && (value.is_abs() || self.graph.is_not_negative(-value))
        {
            true => (value.value().into(), Test::NotZero),
            false => (value, Test::Negative),
        };
        let sink = Sink::Condition(if when_negative { test } else { test.inverse() });
        let condition =
            self.append_landmark(Op { sink, ..self.op(Kind::Mov, Mask::X, &[Vector::splat(value)]) });
        let current = self.graph.flow.last_block();
        self.graph.conditions[current] = Some(condition);
    }

    fn current_region(&self) -> RegionId {
        self.graph.flow.blocks[self.graph.flow.last_block()].region
    }

    /// Ends the current block with `exit`, and starts one in the same region.
    pub(super) fn end_block(&mut self, exit: Exit) -> Result<(), Error> {
        self.start_block(exit, self.current_region())
    }

    /// Ends the current block with `exit`, and starts an arm or a loop body of `opener`.
    pub(super) fn enter_region(&mut self, exit: Exit, opener: BlockId) -> Result<(), Error> {
        if exit == Exit::Else {
            self.close_region();
        }
        let flow = &mut self.graph.flow;
        let (id, parent) = (flow.regions.next_id(), flow.blocks[opener].region);
        let innermost_loop = if exit == Exit::Loop { id } else { flow.regions[parent].innermost_loop };
        flow.regions.push(Region { parent, opener, last: BlockId::END, innermost_loop });
        self.start_block(exit, id)
    }

    pub(super) fn leave_region(&mut self, exit: Exit) -> Result<(), Error> {
        let parent = self.close_region();
        self.start_block(exit, parent)
    }

    fn close_region(&mut self) -> RegionId {
        let (id, last) = (self.current_region(), self.graph.flow.last_block());
        debug_assert_ne!(id, RegionId::TOP);
        let region = &mut self.graph.flow.regions[id];
        region.last = last;
        region.parent
    }

    fn start_block(&mut self, exit: Exit, region: RegionId) -> Result<(), Error> {
        let current = self.graph.flow.last_block();
        let blocks = &mut self.graph.flow.blocks;
        if blocks.len() == MAX_BLOCKS {
            // Of the three blocks of a branch, at least the IF's costs an instruction.
            return Err(
                ErrorKind::limit(self.plan.target, Resource::Instructions, MAX_BLOCKS / 3).at(self.span)
            );
        }
        blocks[current].exit = exit;
        blocks.push(Block { region, exit: Exit::Next });
        self.graph.conditions.push(None);
        Ok(())
    }
}
