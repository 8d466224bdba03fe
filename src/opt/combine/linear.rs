//! Linear maps with constant weights, composed by the CPU: matrices, blends by a uniform, scales and biases.
//!
//! The op at hand is written as a sum of weighted terms, and the ops that only it needs are multiplied out one
//! by one. If that sum is at some point cheaper than the ops that went into it, it takes their place.
//!
//! ```text
//! dot(M * (v * j + k), w)    becomes    dot(v, j * Mᵀw) + dot(k, Mᵀw)
//! ```

use arrayvec::ArrayVec;

use super::constants::Rounding;
use super::ranges::{is_fade, is_large_number};
use super::rewriter::Rewriter;
use crate::base::condition::require;
use crate::base::costs;
use crate::ir::graph::{Kind, Op, Operand, Vector};
use crate::ir::program::{Channel, Mask};

const MAX_EXPANSIONS: usize = 24;
const MAX_TERMS: usize = 16;

/// Stands for any weight but 1 while only the shape of the sum matters, so that no steps are made in vain.
const SOME_WEIGHT: Vector = Vector::UNDEFINED;

/// The arms of the select that has been multiplied out, as bits.
const BOTH_ARMS: u8 = 3;

/// `value * cofactor * weight`. The cofactor is 1 unless two computed values meet.
#[derive(Clone, Copy)]
struct Term {
    value: Vector,
    cofactor: Vector,
    weight: Vector,
    /// Where the source uses the term. Elsewhere its weight is 0.
    arms: u8,
    /// Whether the weight is finite if the uniforms are.
    is_finite: bool,
    /// Whether it is the same in all lanes.
    is_scalar: bool,
    /// What computes the value, unless it is known that it cannot be multiplied out.
    source: Option<Source>,
}

/// Dot products and selects are multiplied out last, since they make more terms.
#[derive(Clone, Copy)]
enum Source {
    Mad,
    Other,
}

/// The rank of a term whose value has other readers, after those of the [`Source`]s.
const SHARED: usize = 2;

impl Term {
    const ONE: Self = Self {
        value: Vector::ONE,
        cofactor: Vector::ONE,
        weight: Vector::ONE,
        arms: BOTH_ARMS,
        is_finite: true,
        is_scalar: true,
        source: None,
    };
}

struct Sum<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    root: &'a Op,
    has_weights: bool,
    lanes: Mask,
    /// The first of those.
    first: Channel,
    terms: &'a mut ArrayVec<Term, MAX_TERMS>,
    expansions: usize,
    has_select: bool,
    /// What the ops cost that would no longer be computed.
    saved: u32,
}

/// Whether `op` is linear in all that it reads, or would be once its other operands are hoisted.
pub fn is_linear(op: &Op, is_constant: impl Fn(usize) -> bool) -> bool {
    !op.is_precise()
        && match op.kind {
            Kind::Mad | Kind::Dot => is_constant(0) || is_constant(1),
            Kind::Cmp => is_constant(0),
            _ => false,
        }
}

/// Whether `op` is of a kind that may be multiplied out.
fn is_open(op: &Op) -> bool {
    matches!(op.kind, Kind::Mad | Kind::Dot | Kind::Cmp) && !op.has_output_modifier() && !op.is_precise()
}

pub fn compose(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let (notes, positions) = (rewriter.notes_on(rewriter.id), op.positions_for(op.lanes));
    // A lone linear reader will take this op along with its own.
    let is_inner =
        notes.linear_reads == op.lanes.len() as u32 && rewriter.reads_of(rewriter.id) == notes.linear_reads;
    require(!is_inner && !notes.is_tested && (op.kind != Kind::Dot || op.lanes.len() == 1))?;
    require(rewriter.may_hoist() && is_linear(op, |side| op.args[side].are_constants(positions)))?;
    let reads_open = |operand: Operand| !operand.is_constant() && is_open(&rewriter.graph[operand.op()]);
    op.lane_args(positions.first()?).into_iter().any(reads_open).then(|| compose_if_cheaper(rewriter, op))?
}

#[inline(never)]
fn compose_if_cheaper(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let terms = &mut ArrayVec::new();
    let mut trial = Sum::of_root(rewriter, op, terms, false)?;
    let mut best = (0, 0);
    while trial.expansions < MAX_EXPANSIONS && trial.expand_next().is_some() {
        let gain = trial.cost().map_or(0, |cost| trial.saved.saturating_sub(cost));
        if gain > best.0 {
            best = (gain, trial.expansions);
        }
    }
    let expansions = Some(best.1).filter(|&expansions| expansions > 0)?;
    let mut sum = Sum::of_root(rewriter, op, terms, true)?;
    while sum.expansions < expansions {
        sum.expand_next()?;
    }
    sum.emit()
}

fn cost_of_mad(lanes: Mask) -> u32 {
    match lanes.len() {
        1 => costs::ALPHA_OP,
        4 => costs::RGB_OP + costs::ALPHA_OP,
        _ => costs::RGB_OP,
    }
}

fn cost_of(op: &Op) -> u32 {
    if op.kind == Kind::Dot { costs::RGB_OP } else { cost_of_mad(op.lanes) }
}

impl<'a, 'b> Sum<'a, 'b> {
    fn of_root(
        rewriter: &'a mut Rewriter<'b>,
        root: &'a Op,
        terms: &'a mut ArrayVec<Term, MAX_TERMS>,
        has_weights: bool,
    ) -> Option<Self> {
        terms.clear();
        rewriter.tallies.restart(rewriter.graph.op_count());
        rewriter.tallies.count_reads(root, root.lanes);
        let (lanes, first, saved) = (root.lanes, root.lanes.first()?, cost_of(root));
        let mut sum = Self {
            rewriter,
            root,
            has_weights,
            lanes,
            first,
            terms,
            expansions: 0,
            has_select: false,
            saved,
        };
        sum.multiply_out(&Term::ONE, root).map(|()| sum)
    }

    fn is_constant(&self, vector: &Vector) -> bool {
        vector.are_constants(self.lanes)
    }

    fn is_one(&self, vector: &Vector) -> bool {
        vector.is(Operand::ONE, self.lanes)
    }

    /// Whether only the root and dead values read `vector`.
    fn owns(&self, vector: &Vector) -> bool {
        let Rewriter { graph, tallies, .. } = &*self.rewriter;
        vector.all(self.lanes, |operand| graph.uses(operand.value()) == tallies.reads(operand.value()))
    }

    /// The op that computes `vector` in the root's lanes, if it may be taken apart.
    fn source(&self, vector: &Vector) -> Option<Op> {
        let lanes = self.lanes;
        if vector.source(lanes).is_some() {
            return self.rewriter.behind(self.root, vector, lanes);
        }
        // Several ops may each scale and bias a lane of one vector.
        let mut args = [Vector::UNDEFINED; 3];
        for lane in lanes {
            let source = &self.rewriter.graph[vector[lane].op()];
            require(source.kind == Kind::Mad && is_open(source))?;
            let [a, b, c] = self.rewriter.behind(self.root, vector, lane.into())?.lane_args(lane);
            [args[0][lane], args[1][lane], args[2][lane]] =
                if a.is_constant() { [b, a, c] } else { [a, b, c] };
        }
        let op = self.root.beside(Kind::Mad, lanes, &args);
        (self.is_affine(&op) && args[0].source(lanes).is_some() && args[0].has_one_modifier(lanes))
            .then_some(op)
    }

    /// Whether `op` is `x * j + k`, which takes a further weight for free.
    fn is_affine(&self, op: &Op) -> bool {
        op.kind == Kind::Mad
            && is_linear(op, |side| self.is_constant(&op.args[side]))
            && self.is_constant(&op.args[2])
    }

    /// Multiplies out the first term that may be, of those that only this sum needs if there are any.
    fn expand_next(&mut self) -> Option<()> {
        // A bit for each term, in a row for each rank.
        let mut candidates = 0_u64;
        for (at, term) in self.terms.iter().enumerate() {
            let rank = match term.source {
                Some(source) if self.owns(&term.value) => source as usize,
                Some(Source::Mad) => SHARED,
                _ => continue,
            };
            candidates |= 1 << (rank * MAX_TERMS + at);
        }
        while candidates != 0 {
            let place = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let (is_shared, at) = (place / MAX_TERMS == SHARED, place % MAX_TERMS);
            let term = &self.terms[at];
            if is_shared && !self.may_go(&term.value) {
                continue;
            }
            let Some(op) = &self.source(&term.value) else {
                self.terms[at].source = None;
                continue;
            };
            // Among other terms it may be half of a blend, which must reach its ends.
            let is_alone = || self.terms.iter().filter(|other| other.arms & term.arms != 0).count() == 1;
            if (!is_shared || self.is_affine(op))
                && self.can_multiply_out(term, op)
                && (!is_fade(op) || is_alone())
            {
                let term = self.terms.remove(at);
                self.expansions += 1;
                self.saved += if is_shared { 1 } else { self.bury(&term.value) };
                return self.multiply_out(&term, op);
            }
        }
        None
    }

    /// An op that others read goes too, if it is affine and they all take it in as this sum does.
    fn may_go(&self, values: &Vector) -> bool {
        let rewriter = &*self.rewriter;
        values.all(self.lanes, |operand| {
            rewriter.graph[operand.op()].args[2][operand.value().lane()].is_constant()
                && rewriter.notes_on(operand.op()).linear_reads >= rewriter.reads_of(operand.op())
        })
    }

    /// Notes that `values` would no longer be computed, and gives what that saves.
    fn bury(&mut self, values: &Vector) -> u32 {
        let (Rewriter { graph, tallies, .. }, mut saved, mut left) = (&mut *self.rewriter, 0, self.lanes);
        while let Some(first) = left.first() {
            let (id, op) = (values[first].op(), &graph[values[first].op()]);
            let positions = left & values.lanes_from(id);
            left &= !positions;
            let dead = tallies.dead(id);
            let lanes = positions.iter().map(|at| values[at].value().lane()).collect::<Mask>() & !*dead;
            *dead |= lanes;
            if !lanes.is_empty() && dead.covers(op.lanes) {
                // A sum might have been a presubtract.
                saved += if op.is_sum() { cost_of(op) / 2 } else { cost_of(op) };
            }
            if !lanes.is_empty() {
                tallies.count_reads(op, lanes);
            }
        }
        saved
    }

    fn can_multiply_out(&self, term: &Term, op: &Op) -> bool {
        let is_linear = is_linear(op, |side| op.args[side].are_constants(op.positions_for(op.lanes)));
        // Spread over a sum, an infinity could meet its opposite.
        (term.is_finite || op.is_product())
            && match op.kind {
                Kind::Mad => {
                    is_linear
                        || self.is_one(&term.weight)
                        || self.weighable_factor(term, &op.args[0], &op.args[1]).is_some()
                }
                Kind::Cmp => is_linear && !self.has_select,
                _ => is_linear,
            }
    }

    /// The two factors, of which the first can take a weight for free.
    fn weighable_factor(&self, term: &Term, a: &Vector, b: &Vector) -> Option<[Vector; 2]> {
        let lanes = self.lanes;
        let is_private = |factor: &Vector| self.rewriter.owned_mad_in(self.root, factor, lanes);
        let suits = |factor: &Vector| term.is_scalar || factor.broadcast(lanes).is_none();
        [[a, b], [b, a]]
            .into_iter()
            .find(|[factor, _]| suits(factor) && is_private(factor).is_some_and(|op| self.is_affine(&op)))
            .map(|[a, b]| [*a, *b])
    }

    /// Adds the terms that `op` makes of `term`, whose value it computes.
    fn multiply_out(&mut self, term: &Term, op: &Op) -> Option<()> {
        let [a, b, c] = &op.args;
        match op.kind {
            Kind::Mad => {
                self.add_product(term, a, b)?;
                if c.is(Operand::ZERO, self.lanes) {
                    Some(())
                } else {
                    self.add_product(term, c, &Vector::ONE)
                }
            }
            Kind::Dot => op
                .positions
                .iter()
                .try_for_each(|at| self.add_product(term, &Vector::splat(a[at]), &Vector::splat(b[at]))),
            _ => {
                self.has_select = true;
                let (one, zero) = (Operand::ONE, Operand::ZERO);
                [(1, b, [one, zero]), (2, c, [zero, one])].into_iter().try_for_each(
                    |(arms, value, [below, other])| {
                        let mut mask = |lane| self.rewriter.graph.derive(Kind::Cmp, [a[lane], below, other]);
                        let mask =
                            if self.has_weights { Vector::from_fn(op.lanes, &mut mask) } else { SOME_WEIGHT };
                        self.add_product(&Term { arms, is_scalar: false, ..*term }, value, &mask)
                    },
                )
            }
        }
    }

    /// Adds `a * b`, under the weight of `term`.
    #[inline(always)]
    fn add_product(&mut self, term: &Term, a: &Vector, b: &Vector) -> Option<()> {
        let (lanes, graph) = (self.lanes, &*self.rewriter.graph);
        let (value, factor) = if self.is_constant(b) { (a, b) } else { (b, a) };
        if value.is(Operand::ZERO, lanes) {
            return Some(());
        }
        // Such an addend may be there to round the sum.
        require(value.all(lanes & value.numbers(), |operand| !is_large_number(graph, operand)))?;
        let mut term = Term { value: *value, source: None, ..*term };
        if !self.is_constant(factor) {
            term.cofactor = *factor;
        } else {
            let source = &graph[value[self.first].op()];
            term.source =
                is_open(source).then_some(if source.kind == Kind::Mad { Source::Mad } else { Source::Other });
            if !self.is_one(factor) {
                term.is_scalar &= factor.is(factor[self.first], lanes);
                term.is_finite &= self.rewriter.is_finite(factor, lanes);
                term.weight = self.mad([&term.weight, factor, &Vector::ZERO])?;
            }
        }
        let is_like = |other: &Term| {
            other.value[self.first].unsigned() == value[self.first].unsigned()
                && (other.value.equals(value, lanes) || other.value.equals(&-*value, lanes))
                && other.cofactor.equals(&term.cofactor, lanes)
        };
        let Some(at) = self.terms.iter().position(is_like) else { return self.terms.try_push(term).ok() };
        let other = self.terms[at];
        let added = if other.value.equals(value, lanes) { term.weight } else { -term.weight };
        self.terms[at] = Term {
            weight: self.mad([&added, &Vector::ONE, &other.weight])?,
            arms: other.arms | term.arms,
            is_finite: other.is_finite && term.is_finite,
            is_scalar: other.is_scalar && term.is_scalar,
            ..other
        };
        Some(())
    }

    fn mad(&mut self, args: [&Vector; 3]) -> Option<Vector> {
        if !self.has_weights {
            return Some(SOME_WEIGHT);
        }
        self.rewriter.fold_mad(self.lanes, args, Rounding::Forbidden)
    }

    fn is_bare(&self, term: &Term) -> bool {
        self.is_one(&term.weight) && self.is_one(&term.cofactor)
    }

    /// For a scalar root, the operands that one dot product can add up: three or four results of one op.
    fn dot_terms(&self) -> ArrayVec<Operand, 4> {
        if self.lanes.len() > 1 || self.terms.len() < 3 {
            return ArrayVec::new();
        }
        let mut linear = ArrayVec::<Operand, MAX_TERMS>::new();
        for term in self.terms.iter() {
            let value = term.value[self.first];
            if !value.is_constant() && !value.is_abs() && term.cofactor[self.first] == Operand::ONE {
                linear.push(value);
            }
        }
        let mut rest = linear.as_slice();
        while let [first, others @ ..] = rest {
            let mut group = others.iter().filter(|value| value.op() == first.op());
            if let (Some(second), Some(third)) = (group.next(), group.next()) {
                return [first, second, third].into_iter().chain(group.next()).copied().collect();
            }
            rest = others;
        }
        ArrayVec::new()
    }

    /// What the sum costs, unless it has nothing to compute or might multiply an infinity by 0.
    fn cost(&self) -> Option<u32> {
        let vanishes = |factor| self.rewriter.vanishes_times_zero(factor, self.lanes);
        let (mut count, mut has_bare) = (0_usize, false);
        for term in self.terms.iter().filter(|term| !self.is_constant(&term.value)) {
            require(term.arms == BOTH_ARMS || (vanishes(&term.value) && vanishes(&term.cofactor)))?;
            count += 1;
            has_bare |= self.is_bare(term);
        }
        let (has_addend, in_dot) = (count < self.terms.len(), self.dot_terms().len());
        let mads = match in_dot {
            0 => count.checked_sub(1)? + usize::from(has_addend || count == 1 || !has_bare),
            _ => count - in_dot + usize::from(has_addend),
        };
        Some(mads as u32 * cost_of_mad(self.lanes) + if in_dot > 0 { costs::RGB_OP } else { 0 })
    }

    /// Emits all ops but the last, and returns that one.
    #[inline(never)]
    fn emit(&mut self) -> Option<Op> {
        let Self { root, lanes, first, .. } = *self;
        let in_dot = self.dot_terms();
        let (mut addend, mut args, mut positions) = (Vector::ZERO, [Vector::UNDEFINED; 2], Mask::NONE);
        let mut kept = 0;
        for index in 0..self.terms.len() {
            let term = self.terms[index];
            let (value, at) = (term.value[first], term.value[first].value().lane());
            if self.is_constant(&term.value) {
                addend = self.mad([&term.value, &term.weight, &addend])?;
            } else if in_dot.contains(&value) && self.is_one(&term.cofactor) {
                (args[0][at], args[1][at]) =
                    (value.unsigned(), term.weight[first].negated_if(value.is_negated()));
                positions |= at;
            } else {
                self.terms[kept] = term;
                kept += 1;
            }
        }
        self.terms.truncate(kept);
        let mut pending =
            (!in_dot.is_empty()).then(|| Op { positions, ..root.beside(Kind::Dot, lanes, &args) });
        if pending.is_some() && !addend.is(Operand::ZERO, lanes) {
            self.terms.push(Term { value: addend, ..Term::ONE });
        }
        // What is ready first is added first, but a bare term can start the chain for free.
        self.terms.sort_unstable_by_key(|term| {
            (term.value[first].op().index().max(term.cofactor[first].op().index()), term.value[first])
        });
        if pending.is_none()
            && self.terms.len() > 1
            && addend.is(Operand::ZERO, lanes)
            && let Some(at) = self.terms.iter().position(|term| self.is_bare(term))
        {
            addend = self.terms.remove(at).value;
        }
        // Ownership is judged before any op is added.
        for at in 0..self.terms.len() {
            let term = &self.terms[at];
            if !self.is_one(&term.cofactor)
                && let Some(factors) = self.weighable_factor(term, &term.value, &term.cofactor)
            {
                [self.terms[at].value, self.terms[at].cofactor] = factors;
            }
        }
        for at in 0..self.terms.len() {
            let Term { value, cofactor, weight, .. } = self.terms[at];
            let sum = pending.map_or(addend, |op| self.rewriter.emit(op));
            let [a, b] = match (self.is_one(&cofactor), self.is_one(&weight)) {
                (true, _) => [value, weight],
                (false, true) => [value, cofactor],
                (false, false) => {
                    [self.rewriter.emit_mad(root, lanes, [value, weight, Vector::ZERO]), cofactor]
                }
            };
            pending = Some(root.beside(Kind::Mad, lanes, &[a, b, sum]));
        }
        pending.map(|last| Op { omod: root.omod, saturate: root.saturate, ..last })
    }
}
