//! Scalars that one reader wants as a vector are computed as one, if their own operands line up.
//!
//! ```text
//! u = a.x * 2 + c.x; TEX (u, c.y)    becomes    u.xy = a.x * (2, 0) + c.xy; TEX u.xy
//! ```

use super::rewriter::{Notes, Rewriter};
use crate::base::condition::require;
use crate::ir::graph::{Kind, Op, OpId, Operand, Sink, Vector};
use crate::ir::program::{Channel, Mask};
use crate::opt::strategy::Choice;

/// How many ops back the operands of a new vector may themselves have to be gathered.
const DEPTH: u32 = 3;

/// Whether some argument of `op` has lanes from different ops, other than constants alone.
#[inline(always)]
pub fn is_scattered(op: &Op) -> bool {
    let positions = op.positions_for(op.lanes);
    positions.len() > 1 && op.args.iter().any(|arg| arg.is_scattered(positions))
}

impl Rewriter<'_> {
    #[inline(never)]
    pub(super) fn vectorise_args(&mut self, id: OpId) {
        let op = &self.graph[id];
        let positions = op.positions_for(op.lanes);
        if positions.len() < 2 || op.sink == Sink::Kill || op.kind == Kind::Kill {
            return;
        }
        // The copies for a loop's next round overwrite what the body reads, so no work may move in among them.
        if matches!(op.sink, Sink::Phi(phi) if self.graph[phi].block <= op.block) {
            return;
        }
        // A fourth lane goes to the alpha unit, which can read anything.
        let is_color = op.kind == Kind::Mov && op.sink != Sink::Free;
        let lanes = if positions.len() == 4 || is_color { positions & Mask::XYZ } else { positions };
        for index in 0..3 {
            if self.graph[id].args[index].is_scattered(lanes) {
                self.vectorise(id, index, lanes);
            }
        }
    }

    #[inline(never)]
    fn vectorise(&mut self, id: OpId, index: usize, lanes: Mask) {
        let wanted = self.graph[id].args[index];
        if !self.plan.decide(Choice::Vectorise, id, self.plan.strategy.vectorise) {
            return;
        }
        let Some(vector) = self.as_one_op(&self.graph[id], &wanted, lanes, DEPTH) else {
            return self.even_out_signs(id, index, lanes);
        };
        let mut reader = self.graph[id];
        self.graph.retain(&vector);
        let new = self.graph.add(vector);
        for arg in reader.args.iter_mut().filter(|arg| arg.equals(&wanted, lanes)) {
            lanes.iter().for_each(|lane| arg[lane] = new.lane(lane).into());
        }
        self.graph.replace(id, reader);
        self.vectorise_args(new);
        self.graph.order.push(new);
    }

    /// An argument has one sign. A scalar that has the other is computed negated, which saves copying it.
    fn even_out_signs(&mut self, id: OpId, index: usize, lanes: Mask) {
        let wanted = self.graph[id].args[index];
        if wanted.has_one_modifier(lanes) || wanted.constants().intersects(lanes) {
            return;
        }
        let is_odd = |&odd: &Channel| {
            let (source, rest) = (&self.graph[wanted[odd].op()], lanes & !Mask::from(odd));
            wanted.negated_in(odd.into()).has_one_modifier(lanes)
                && wanted.source(rest).is_some()
                && source.lanes.len() == 1
                && !source.is_precise()
                && !wanted[odd].is_abs()
        };
        let Some(odd) = lanes.iter().find(is_odd) else { return };
        let (mut reader, operand, source) = (self.graph[id], wanted[odd], wanted[odd].op());
        // Readers share it, so that the original goes if they all want it.
        let known = self.notes_on(source).negative.filter(|negative| {
            let op = &self.graph[negative.op()];
            op.block == reader.block && op.lanes.contains(negative.lane()) && !op.saturate
        });
        let negative = known.or_else(|| {
            let op = self.behind(&reader, &Vector::splat(-Operand::from(operand.value())), Mask::X)?;
            Some(self.emit(op)[Channel::X].value())
        });
        let Some(negative) = negative else { return };
        self.notes.resize(self.graph.op_count(), Notes::default());
        self.notes[source.index()].negative = Some(negative);
        reader.args[index][odd] = Operand::from(negative).negated_if(!operand.is_negated());
        self.graph.replace(id, reader);
    }

    /// One op that computes `lanes` of `wanted`, if it replaces at least one and needs no copies itself.
    fn as_one_op(&self, reader: &Op, wanted: &Vector, lanes: Mask, depth: u32) -> Option<Op> {
        let mut computed = (lanes & !wanted.constants()).iter();
        require(computed.any(|lane| self.graph[wanted[lane].op()].kind.is_lanewise()))?;
        let reads = reader.args.iter().filter(|arg| arg.equals(wanted, lanes)).count().max(1) as u32;
        let may_take_part = reader.kind.is_fetch() && !self.plan.features.fetch_swizzles;
        let scalar = |lane| {
            let operand: Operand = wanted[lane];
            let source = &self.graph[operand.op()];
            require(source.kind.is_lanewise())?;
            let repeats = (wanted.reads_of(operand.value()) & lanes).len() as u32;
            let is_taken = |lane| wanted.reads_of(operand.op().lane(lane)).intersects(lanes);
            // Taking part of an op leaves the rest to be computed, which pays only where it saves a copy.
            require(self.graph.uses(operand.value()) == reads * repeats)?;
            require(may_take_part || source.lanes.iter().all(is_taken))?;
            require(self.notes_on(operand.op()).forwarded.is_empty())?;
            self.behind(reader, wanted, Mask::from(lane))
        };
        let mut vector = lanes.iter().find_map(scalar)?;
        let model = vector.lane_args(vector.lanes.first()?);
        for lane in lanes & !vector.lanes {
            let is_alike =
                |op: &Op| (op.kind, op.omod, op.saturate) == (vector.kind, vector.omod, vector.saturate);
            let forms = match scalar(lane).filter(is_alike) {
                Some(like) => {
                    vector.precision = vector.precision.max(like.precision);
                    rearrangements(like.kind, like.lane_args(lane))
                }
                None if vector.has_output_modifier()
                    || (self.graph.has_exact_moves && vector.kind == Kind::Mad) =>
                {
                    return None;
                }
                None => self.copies(vector.kind, wanted[lane], model, reader.kind.is_fetch())?,
            };
            let form = self.closest(&forms, model);
            (0..3).for_each(|at| vector.args[at][lane] = form[at]);
            vector.lanes |= lane;
        }
        let is_readable = |arg: &Vector| {
            self.lies_together(arg, lanes)
                || (depth > 0 && self.as_one_op(&vector, arg, lanes, depth - 1).is_some())
        };
        vector.args[..vector.kind.arity()].iter().all(is_readable).then_some(vector)
    }

    /// The ways in which a lane of a `kind` can simply pass `value` on.
    fn copies(
        &self,
        kind: Kind,
        value: Operand,
        model: [Operand; 3],
        is_coordinate: bool,
    ) -> Option<[[Operand; 3]; 4]> {
        let (zero, one) = (Operand::ZERO, Operand::ONE);

        match kind {
            Kind::Mad => {
                // Should the neighbour's factor be infinite, the lookup has no meaning in any case.
                let spare = |factor: Operand| if is_coordinate || factor.is_number() { factor } else { zero };
                Some([
                    [value, one, zero],
                    [one, value, zero],
                    [spare(model[0]), zero, value],
                    [zero, spare(model[1]), value],
                ])
            }
            Kind::Min | Kind::Max => Some([[value, value, Operand::UNDEFINED]; 4]),
            Kind::Cmp => Some([[model[0], value, value]; 4]),
            Kind::Cnd => Some([[value, value, model[2]]; 4]),
            _ => None,
        }
    }

    /// The first of the `forms` whose operands are the likeliest to share arguments with those of `model`.
    fn closest(&self, forms: &[[Operand; 3]; 4], model: [Operand; 3]) -> [Operand; 3] {
        let any_swizzle = self.plan.features.any_swizzle;
        let distance = |a: Operand, b: Operand| match () {
            () if a.op() == b.op() || (a.is_constant() && b.is_constant()) => 0,
            () if any_swizzle && (a.select().is_some() || b.select().is_some()) => 1,
            () if a.is_constant() == b.is_constant()
                && self.graph[a.op()].kind == self.graph[b.op()].kind =>
            {
                2
            }
            () => 4,
        };
        let mut best = (u32::MAX, &forms[0]);
        for form in forms {
            let total = form.iter().zip(model).map(|(&a, b)| distance(a, b)).sum();
            if total < best.0 {
                best = (total, form);
            }
            if total == 0 {
                break;
            }
        }
        *best.1
    }

    /// Whether one argument can be expected to read `lanes` of `arg`.
    fn lies_together(&self, arg: &Vector, lanes: Mask) -> bool {
        let any_swizzle = self.plan.features.any_swizzle;
        if arg.are_constants(lanes) {
            // A number can be stored with either sign, and so can what the CPU computes.
            return arg.are_numbers(lanes)
                || self.may_hoist()
                || arg.has_one_modifier(lanes & !arg.numbers());
        }
        let unless_inline = |inline: Mask| if any_swizzle { lanes & !inline } else { lanes };
        let (lanes, stored) =
            (unless_inline(arg.lanes_of(Operand::ZERO)), unless_inline(arg.lanes_from(OpId::FIXED)));
        if !arg.has_one_modifier(lanes) {
            return lanes.is_empty();
        }
        // These can be written to any channel of any register at no cost.
        let lands_anywhere = |operand: Operand| {
            let op = &self.graph[operand.op()];
            op.lanes.len() == 1 && (op.kind == Kind::Dot || (any_swizzle && op.kind.is_fetch()))
        };
        arg.source(stored).is_some() || arg.all(stored, lands_anywhere)
    }
}

/// The orders in which one lane's operands can be given.
fn rearrangements(kind: Kind, [a, b, c]: [Operand; 3]) -> [[Operand; 3]; 4] {
    match kind {
        Kind::Mad if b == Operand::ONE => [[a, b, c], [c, b, a], [b, a, c], [b, c, a]],
        Kind::Mad => [[a, b, c], [b, a, c], [-a, -b, c], [-b, -a, c]],
        Kind::Min | Kind::Max => [[a, b, c], [b, a, c], [a, b, c], [a, b, c]],
        _ => [[a, b, c]; 4],
    }
}

/// An op of four lanes as one for each unit, if an argument has its last lane from elsewhere. Each can then be
/// hoisted or composed by itself.
pub fn split_off_alpha(rewriter: &mut Rewriter<'_>, op: &Op) -> Option<Op> {
    let is_parted = |arg: &Vector| {
        arg.source(Mask::XYZW).is_none()
            && arg.source(Mask::XYZ).is_some_and(|rgb| rewriter.graph[rgb].kind.is_alu())
    };
    require(rewriter.may_hoist() && op.lanes == Mask::XYZW && op.args.iter().any(is_parted))?;
    let [rgb, alpha] = [Mask::XYZ, Mask::W]
        .map(|lanes| rewriter.emit(Op { lanes, spare: Mask::NONE, known: Mask::NONE, ..*op }));
    Some(op.beside(Kind::Mov, op.lanes, &[rgb.with(Mask::W, &alpha)]))
}
