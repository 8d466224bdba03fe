//! What the rules have to work with: the ops that one reader owns, and ways to make new ones.

use alloc::vec::Vec;

use super::tallies::Tallies;
use crate::base::condition::require;
use crate::ir::graph::{Graph, Kind, Op, OpId, Operand, Sink, Value, Vector};
use crate::ir::program::Mask;
use crate::opt::strategy::Plan;

/// Adding this rounds a float24 to sixteenths.
const LEAST_ROUNDING_TERM: f32 = 4096.0;

/// What is known about an op besides its form, which a rewrite may change.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    /// How many of the reads of its results are by dot products.
    pub dot_reads: u32,
    /// With hoisting, how many are by ops that only weigh and add.
    pub linear_reads: u32,
    /// With hoisting, whether it is computed from constants alone.
    pub is_uniform: bool,
    /// Whether a comparison tests it, so that it must stay exactly 0 where it is.
    pub is_tested: bool,
    /// Whether it is the cosine between two normalised vectors.
    pub is_cosine: bool,
    /// The lanes in which it has become a mere move, whose readers are to read its operand instead.
    pub forwarded: Mask,
    /// For a scalar, a value that has been made to hold its negative.
    pub negative: Option<Value>,
}

pub struct Rewriter<'a> {
    pub graph: &'a mut Graph,
    pub plan: &'a Plan,
    /// By op, for those that the graph had at the start.
    pub notes: &'a mut Vec<Notes>,
    /// The op at hand.
    pub id: OpId,
    /// The ops with forwarded lanes that may still have readers.
    pub forwards: &'a mut Vec<OpId>,
    pub tallies: &'a mut Tallies,
}

impl Rewriter<'_> {
    pub fn notes_on(&self, op: OpId) -> Notes {
        self.notes.get(op.index()).copied().unwrap_or_default()
    }

    /// How often the results of `op` are read.
    pub fn reads_of(&self, op: OpId) -> u32 {
        self.graph[op].lanes.iter().map(|lane| self.graph.uses(op.lane(lane))).sum()
    }

    /// The op at hand as a move of `values`, with its output modifiers.
    pub fn as_move(op: &Op, values: Vector) -> Op {
        Op { kind: Kind::Mov, args: [values, Vector::UNDEFINED, Vector::UNDEFINED], ..*op }
    }

    /// Adds `a * b + c` ahead of `reader`, in its `lanes`.
    pub fn emit_mad(&mut self, reader: &Op, lanes: Mask, [a, b, c]: [Vector; 3]) -> Vector {
        let args = if a.are_numbers(lanes) { [b, a, c] } else { [a, b, c] };
        self.emit(reader.beside(Kind::Mad, lanes, &args))
    }

    /// Whether `reader` alone reads `operand`, `reads` times, and may change how it is computed.
    pub fn owns(&self, reader: &Op, operand: Operand, reads: u32) -> bool {
        let source = &self.graph[operand.op()];
        self.graph.uses(operand.value()) == reads
            && source.sink == Sink::Free
            && self.graph.flow.in_same_loop(source.block, reader.block)
    }

    pub fn replace(&mut self, id: OpId, new: Op) {
        let Op { sink, block, line, .. } = self.graph[id];
        self.graph.replace(id, Op { sink, block, line, known: Mask::NONE, ..new });
    }

    /// Adds an op ahead of the one at hand, and returns its results. A vector of equal lanes is computed once.
    pub fn emit(&mut self, mut op: Op) -> Vector {
        let lanes = op.lanes;
        let is_scalar = op.args[..op.kind.arity()].iter().all(|arg| arg.broadcast(lanes).is_some());
        let only = lanes.first().filter(|_| is_scalar || !op.kind.is_lanewise());
        op.lanes = only.map_or(lanes, Mask::from);
        self.graph.retain(&op);
        let id = self.graph.append(op);
        only.map_or(id.results(lanes), |lane| Vector::splat(id.lane(lane).into()))
    }

    /// The op behind `arg`, if `reader` alone needs those results. See [`Self::behind`].
    #[inline(always)]
    pub fn owned(&self, reader: &Op, arg: &Vector, positions: Mask) -> Option<Op> {
        let is_sole_reader = arg.all(positions, |operand| {
            let uses = self.graph.uses(operand.value());
            uses == 1 || uses as usize == (arg.reads_of(operand.value()) & positions).len()
        });
        if is_sole_reader { self.behind(reader, arg, positions) } else { None }
    }

    /// An op that computes `positions` of `arg`, modifiers and all, as it could be computed beside `reader`.
    #[inline(always)]
    pub fn behind(&self, reader: &Op, arg: &Vector, positions: Mask) -> Option<Op> {
        let first = arg[positions.first()?];
        let source = &self.graph[first.op()];
        let can_move = source.kind.is_alu() && !source.kind.is_derivative() && source.sink == Sink::Free;
        require(can_move && self.graph.flow.in_same_loop(source.block, reader.block))?;
        let op = |args| Op { lanes: positions, block: reader.block, known: Mask::NONE, args, ..*source };
        let mut args = source.args;
        if !source.kind.is_lanewise() {
            require(arg.is(first, positions))?;
        } else if arg.lanes_like(first).covers(positions) {
            args = args.map(|moved| moved.only(positions));
        } else {
            require(arg.lanes_from(first.op()).covers(positions))?;
            let picks = arg.0.map(|operand| operand.value().lane());
            args = args.map(|moved| moved.swizzled(picks).only(positions));
            if !arg.has_one_modifier(positions) {
                return negate_factors(op(args), arg);
            }
        }
        if first.is_plain() { Some(op(args)) } else { modified(op(args), first) }
    }

    /// The arguments of the lane behind `operand`, if that is an unmodified `MAD`. It is a quick first look, which
    /// takes no account of the operand's modifiers or its other readers.
    #[inline(always)]
    pub fn peek_mad(&self, operand: Operand) -> Option<[Operand; 3]> {
        (!operand.is_constant()).then(|| self.graph.args_of(operand, Kind::Mad))?
    }

    /// The unmodified, imprecise `a * b + c` behind argument `index`, if `reader` alone needs it and may regroup it.
    pub fn owned_mad(&self, reader: &Op, index: usize) -> Option<Op> {
        let positions = reader.positions_for(reader.lanes);
        self.owned_mad_in(reader, &reader.args[index], positions)
    }

    /// The same, behind `positions` of any vector that `reader` reads.
    pub fn owned_mad_in(&self, reader: &Op, arg: &Vector, positions: Mask) -> Option<Op> {
        let source = &self.graph[arg[positions.first()?].op()];
        if source.kind != Kind::Mad || source.has_output_modifier() || source.is_precise() {
            return None;
        }
        self.owned(reader, arg, positions).filter(|mad| mad.is_product() || !self.may_round(mad))
    }

    /// Whether `mad` has so large a term that it may be half of `(x + c) - c`.
    fn may_round(&self, mad: &Op) -> bool {
        let is_huge =
            |term| self.graph.number(term).is_some_and(|number| number.abs() >= LEAST_ROUNDING_TERM);
        let has_huge = |term: &Vector| (mad.lanes & term.numbers()).iter().any(|lane| is_huge(term[lane]));
        has_huge(&mad.args[2]) || has_huge(&mad.args[0])
    }
}

/// The product `op` with the signs of the lanes of `like`, if its numbers can carry them.
#[cold]
fn negate_factors(mut op: Op, like: &Vector) -> Option<Op> {
    require(op.is_product() && op.args[1].are_numbers(op.lanes) && !op.saturate)?;
    op.args[1] = op.args[1].negated_in(like.negated() & op.lanes);
    like.all(op.lanes, |operand| !operand.is_abs()).then_some(op)
}

/// `op` with its result under the modifiers of `like`, if its arguments can carry them.
#[inline(never)]
fn modified(mut op: Op, like: Operand) -> Option<Op> {
    if op.saturate {
        return (!like.is_negated()).then_some(op);
    }
    let is_product = op.is_product();
    let [a, b, c] = &mut op.args;
    if like.is_abs() {
        match op.kind {
            Kind::Mad if is_product => [*a, *b] = [a.abs(), b.abs()],
            Kind::Rcp => *a = a.abs(),
            _ => return None,
        }
    }
    if like.is_negated() {
        match op.kind {
            Kind::Mad => (*a, *c) = (-*a, -*c),
            Kind::Dot | Kind::Rcp => *a = -*a,
            Kind::Cmp => (*b, *c) = (-*b, -*c),
            Kind::Cnd => (*a, *b) = (-*a, -*b),
            Kind::Min => (op.kind, *a, *b) = (Kind::Max, -*a, -*b),
            Kind::Max => (op.kind, *a, *b) = (Kind::Min, -*a, -*b),
            _ => return None,
        }
    }
    Some(op)
}
