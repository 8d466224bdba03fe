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
use crate::ir::graph::{Kind, Op, Operand, Value, Vector};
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
}

struct Sum<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    root: &'a Op,
    has_weights: bool,
    terms: ArrayVec<Term, MAX_TERMS>,
    expansions: usize,
    has_select: bool,
    /// The values that would no longer be computed, each read by them or by the root, and what they cost.
    dead: ArrayVec<Value, { 4 * MAX_EXPANSIONS }>,
    reads: ArrayVec<Value, { 12 * (MAX_EXPANSIONS + 1) }>,
    saved: u32,
}

/// Whether `op` is linear in all that it reads, or would be once its other operands are hoisted.
pub fn is_linear(op: &Op, is_constant: impl Fn(&Vector) -> bool) -> bool {
    let [a, b, _] = &op.args;
    !op.is_precise()
        && match op.kind {
            Kind::Mad | Kind::Dot => is_constant(a) || is_constant(b),
            Kind::Cmp => is_constant(a),
            _ => false,
        }
}

/// Whether `op` is of a kind that may be multiplied out.
fn is_open(op: &Op) -> bool {
    matches!(op.kind, Kind::Mad | Kind::Dot | Kind::Cmp) && !op.has_output_modifier() && !op.is_precise()
}

#[inline(never)]
pub fn compose(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let positions = op.positions_for(op.lanes);
    require(rewriter.may_hoist() && is_linear(op, |arg| arg.are_constants(positions)))?;
    let (notes, first) = (rewriter.notes_on(rewriter.id), positions.first()?);
    require(op.args.iter().any(|arg| is_open(&rewriter.graph[arg[first].op()])))?;
    // A lone linear reader will take this op along with its own.
    let is_inner =
        notes.linear_reads == op.lanes.len() as u32 && rewriter.reads_of(rewriter.id) == notes.linear_reads;
    if is_inner || notes.is_tested || (op.kind == Kind::Dot && op.lanes.len() > 1) {
        return None;
    }
    let mut trial = Sum::new(rewriter, op, false);
    trial.take_root()?;
    let mut best = (0, 0);
    while trial.expansions < MAX_EXPANSIONS && trial.expand_next().is_some() {
        let gain = trial.cost().map_or(0, |cost| trial.saved.saturating_sub(cost));
        if gain > best.0 {
            best = (gain, trial.expansions);
        }
    }
    let expansions = Some(best.1).filter(|&expansions| expansions > 0)?;
    drop(trial);
    let mut sum = Sum::new(rewriter, op, true);
    sum.take_root()?;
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
    #[inline(always)]
    fn new(rewriter: &'a mut Rewriter<'b>, root: &'a Op, has_weights: bool) -> Self {
        let (terms, dead, reads) = (ArrayVec::new(), ArrayVec::new(), ArrayVec::new());
        Self {
            rewriter,
            root,
            has_weights,
            terms,
            expansions: 0,
            has_select: false,
            dead,
            reads,
            saved: cost_of(root),
        }
    }

    fn take_root(&mut self) -> Option<()> {
        let (root, one) = (self.root, Vector::ONE);
        let whole = Term {
            value: one,
            cofactor: one,
            weight: one,
            arms: BOTH_ARMS,
            is_finite: true,
            is_scalar: true,
        };
        root.for_each_operand(root.lanes, |operand| self.reads.push(operand.value()));
        self.can_multiply_out(&whole, root).then(|| self.multiply_out(whole, root))?
    }

    fn is_constant(&self, vector: &Vector) -> bool {
        vector.are_constants(self.root.lanes)
    }

    fn is_one(&self, vector: &Vector) -> bool {
        vector.is(Operand::ONE, self.root.lanes)
    }

    /// Whether only the root and dead values read `vector`.
    fn owns(&self, vector: &Vector) -> bool {
        vector.all(self.root.lanes, |operand| {
            let reads = self.reads.iter().filter(|&&read| read == operand.value()).count();
            self.rewriter.graph.uses(operand.value()) as usize == reads
        })
    }

    /// The op that computes `vector` in the root's lanes, if it may be taken apart.
    fn source(&self, vector: &Vector) -> Option<Op> {
        let lanes = self.root.lanes;
        let behind = |lanes: Mask| {
            is_open(&self.rewriter.graph[vector[lanes.first()?].op()])
                .then(|| self.rewriter.behind(self.root, vector, lanes))?
        };
        if vector.source(lanes).is_some() {
            return behind(lanes);
        }
        // Several ops may each scale and bias a lane of one vector.
        let mut args = [Vector::UNDEFINED; 3];
        for lane in lanes {
            let [a, b, c] = behind(lane.into()).filter(|op| op.kind == Kind::Mad)?.lane_args(lane);
            [args[0][lane], args[1][lane], args[2][lane]] =
                if a.is_constant() { [b, a, c] } else { [a, b, c] };
        }
        let op = self.root.beside(Kind::Mad, lanes, &args);
        (self.is_affine(&op) && args[0].source(lanes).is_some() && args[0].has_one_modifier(lanes))
            .then_some(op)
    }

    /// Whether `op` is `x * j + k`, which takes a further weight for free.
    fn is_affine(&self, op: &Op) -> bool {
        op.kind == Kind::Mad && is_linear(op, |arg| self.is_constant(arg)) && self.is_constant(&op.args[2])
    }

    /// Multiplies out one term. Dot products and selects come last, since they make more terms.
    fn expand_next(&mut self) -> Option<()> {
        let candidates = self.terms.iter().enumerate().filter(|(_, term)| self.is_one(&term.cofactor));
        let (at, op, is_owned) = candidates
            .filter_map(|(at, term)| {
                let op = self.source(&term.value).filter(|op| self.can_multiply_out(term, op))?;
                // Among other terms it may be half of a blend, which must reach its ends.
                let is_alone = || self.terms.iter().filter(|other| other.arms & term.arms != 0).count() == 1;
                require(!is_fade(&op) || is_alone())?;
                let is_owned = self.owns(&term.value);
                // An op that others read goes too, if they all take it in as this one does.
                let may_go = |operand: Operand| {
                    self.rewriter.notes_on(operand.op()).linear_reads >= self.rewriter.reads_of(operand.op())
                };
                let is_spared = is_owned || (self.is_affine(&op) && term.value.all(self.root.lanes, may_go));
                is_spared.then_some((at, op, is_owned))
            })
            .min_by_key(|(_, op, is_owned)| (!is_owned, op.kind != Kind::Mad))?;
        let term = self.terms.remove(at);
        self.expansions += 1;
        if is_owned {
            self.bury(&term.value)
        } else {
            self.saved += 1
        }
        self.multiply_out(term, &op)
    }

    fn bury(&mut self, values: &Vector) {
        for lane in self.root.lanes {
            let value = values[lane].value();
            if !self.dead.contains(&value) {
                let op = &self.rewriter.graph[value.op()];
                self.dead.push(value);
                op.for_each_operand(value.lane().into(), |operand| self.reads.push(operand.value()));
                if op.lanes.iter().all(|lane| self.dead.contains(&value.op().lane(lane))) {
                    // A sum might have been a presubtract.
                    self.saved += if op.is_sum() { cost_of(op) / 2 } else { cost_of(op) };
                }
            }
        }
    }

    fn can_multiply_out(&self, term: &Term, op: &Op) -> bool {
        let is_linear = is_linear(op, |arg| arg.are_constants(op.positions_for(op.lanes)));
        // Spread over a sum, an infinity could meet its opposite.
        (term.is_finite || op.is_product())
            && match op.kind {
                Kind::Mad => {
                    is_linear
                        || self.is_one(&term.weight)
                        || self.weighable_factor(term, op.args[0], op.args[1]).is_some()
                }
                Kind::Cmp => is_linear && !self.has_select,
                _ => is_linear,
            }
    }

    /// The two factors, of which the first can take a weight for free.
    fn weighable_factor(&self, term: &Term, a: Vector, b: Vector) -> Option<[Vector; 2]> {
        let lanes = self.root.lanes;
        let is_private = |factor: &Vector| self.rewriter.owned_mad_in(self.root, factor, lanes);
        let suits = |factor: &Vector| term.is_scalar || factor.broadcast(lanes).is_none();
        [[a, b], [b, a]]
            .into_iter()
            .find(|[factor, _]| suits(factor) && is_private(factor).is_some_and(|op| self.is_affine(&op)))
    }

    /// Adds the terms that `op` makes of `term`, whose value it computes.
    fn multiply_out(&mut self, term: Term, op: &Op) -> Option<()> {
        let [a, b, c] = op.args;
        match op.kind {
            Kind::Mad => {
                self.add_product(term, a, b)?;
                self.add_product(term, c, Vector::ONE)
            }
            Kind::Dot => op
                .positions
                .iter()
                .try_for_each(|at| self.add_product(term, Vector::splat(a[at]), Vector::splat(b[at]))),
            _ => {
                self.has_select = true;
                let (one, zero) = (Operand::ONE, Operand::ZERO);
                [(1, b, [one, zero]), (2, c, [zero, one])].into_iter().try_for_each(
                    |(arms, value, [below, other])| {
                        let mut mask = |lane| self.rewriter.graph.derive(Kind::Cmp, [a[lane], below, other]);
                        let mask =
                            if self.has_weights { Vector::from_fn(op.lanes, &mut mask) } else { SOME_WEIGHT };
                        self.add_product(Term { arms, is_scalar: false, ..term }, value, mask)
                    },
                )
            }
        }
    }

    /// Adds `a * b`, under the weight of `term`.
    fn add_product(&mut self, mut term: Term, a: Vector, b: Vector) -> Option<()> {
        let lanes = self.root.lanes;
        let (value, factor) = if self.is_constant(&b) { (a, b) } else { (b, a) };
        if value.is(Operand::ZERO, lanes) {
            return Some(());
        }
        // Such an addend may be there to round the sum.
        require(value.all(lanes, |operand| !is_large_number(self.rewriter.graph, operand)))?;
        term.value = value;
        if !self.is_constant(&factor) {
            term.cofactor = factor;
        } else if !self.is_one(&factor) {
            term.is_scalar &= factor.broadcast(lanes).is_some();
            term.is_finite &= self.rewriter.is_finite(&factor, lanes);
            term.weight = self.mad([&term.weight, &factor, &Vector::ZERO])?;
        }
        let is_like = |other: &Term| {
            (other.value.equals(&value, lanes) || other.value.equals(&-value, lanes))
                && other.cofactor.equals(&term.cofactor, lanes)
        };
        let Some(at) = self.terms.iter().position(is_like) else { return self.terms.try_push(term).ok() };
        let other = self.terms[at];
        let added = if other.value.equals(&value, lanes) { term.weight } else { -term.weight };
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
        self.rewriter.fold_mad(self.root.lanes, args, Rounding::Forbidden)
    }

    fn variable_terms(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| !self.is_constant(&term.value))
    }

    /// For a scalar root, the terms that one dot product can add up: three or four results of one op.
    fn dot_terms(&self) -> ArrayVec<Term, 4> {
        let Some(lane) = self.root.lanes.first().filter(|_| self.root.lanes.len() == 1) else {
            return ArrayVec::new();
        };
        let linear =
            self.variable_terms().filter(|term| self.is_one(&term.cofactor) && !term.value[lane].is_abs());
        let group = |first: &Term| {
            let source = first.value[lane].op();
            linear
                .clone()
                .filter(|term| term.value[lane].op() == source)
                .copied()
                .take(4)
                .collect::<ArrayVec<_, 4>>()
        };
        linear.clone().map(group).find(|group| group.len() >= 3).unwrap_or_default()
    }

    /// What the sum costs, unless it has nothing to compute or might multiply an infinity by 0.
    fn cost(&self) -> Option<u32> {
        let (lanes, mut terms) = (self.root.lanes, self.variable_terms());
        let vanishes = |factor| self.rewriter.vanishes_times_zero(factor, lanes);
        require(
            terms
                .clone()
                .all(|term| term.arms == BOTH_ARMS || (vanishes(&term.value) && vanishes(&term.cofactor))),
        )?;
        let (count, in_dot) = (terms.clone().count(), self.dot_terms().len());
        let has_addend = count < self.terms.len();
        let is_bare = |term: &Term| self.is_one(&term.weight) && self.is_one(&term.cofactor);
        let mads = match in_dot {
            0 => count.checked_sub(1)? + usize::from(has_addend || count == 1 || !terms.any(is_bare)),
            _ => count - in_dot + usize::from(has_addend),
        };
        Some(mads as u32 * cost_of_mad(lanes) + if in_dot > 0 { costs::RGB_OP } else { 0 })
    }

    /// Emits all ops but the last, and returns that one.
    fn emit(&mut self) -> Option<Op> {
        let (root, lanes) = (self.root, self.root.lanes);
        let first = lanes.first()?;
        let in_dot = self.dot_terms();
        let mut terms: ArrayVec<Term, MAX_TERMS> = self.variable_terms().copied().collect();
        let mut addend = Vector::ZERO;
        for term in self.terms.clone() {
            if self.is_constant(&term.value) {
                addend = self.mad([&term.value, &term.weight, &addend])?;
            }
        }
        let mut pending = None;
        if !in_dot.is_empty() {
            terms.retain(|term| {
                in_dot
                    .iter()
                    .all(|taken| taken.value[first] != term.value[first] || !self.is_one(&term.cofactor))
            });
            let (mut args, mut positions) = ([Vector::UNDEFINED; 2], Mask::NONE);
            for Term { value, weight, .. } in in_dot {
                let (value, at): (_, Channel) = (value[first], value[first].value().lane());
                (args[0][at], args[1][at]) = (value.unsigned(), weight[first].negated_if(value.is_negated()));
                positions |= at;
            }
            pending = Some(Op { positions, ..root.beside(Kind::Dot, lanes, &args) });
            if !addend.is(Operand::ZERO, lanes) {
                terms.push(Term {
                    value: addend,
                    cofactor: Vector::ONE,
                    weight: Vector::ONE,
                    ..self.terms[0]
                });
            }
        }
        // What is ready first is added first, but a bare term can start the chain for free.
        terms.sort_unstable_by_key(|term| {
            (term.value[first].op().index().max(term.cofactor[first].op().index()), term.value[first])
        });
        let is_bare = |term: &Term| self.is_one(&term.weight) && self.is_one(&term.cofactor);
        if pending.is_none()
            && terms.len() > 1
            && addend.is(Operand::ZERO, lanes)
            && let Some(at) = terms.iter().position(is_bare)
        {
            addend = terms.remove(at).value;
        }
        // Ownership is judged before any op is added.
        let factors = |term: &Term| {
            self.weighable_factor(term, term.value, term.cofactor).unwrap_or([term.value, term.cofactor])
        };
        let products: ArrayVec<_, MAX_TERMS> = terms.iter().map(|term| (factors(term), *term)).collect();
        for ([a, b], term) in products {
            let sum = pending.map_or(addend, |op| self.rewriter.emit(op));
            let [a, b] = match (self.is_one(&term.cofactor), self.is_one(&term.weight)) {
                (true, _) => [term.value, term.weight],
                (false, true) => [a, b],
                (false, false) => [self.rewriter.emit_mad(root, lanes, [a, term.weight, Vector::ZERO]), b],
            };
            pending = Some(root.beside(Kind::Mad, lanes, &[a, b, sum]));
        }
        pending.map(|last| Op { omod: root.omod, saturate: root.saturate, ..last })
    }
}
