//! Folds sums into their readers, which compute `1 - a`, `1 - 2a`, `b + a` or `b - a` for free.
//!
//! A sum is a candidate if its operands lie in the same channels. The walk then goes backwards, so that every
//! reader has had its say by the time that it reaches the sum. One reader with no room keeps the sum an op.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::locations::{Locations, RegisterKind, Task, TaskId};
use super::order::Order;
use super::readable::inline_lanes;
use crate::base::condition::require;
use crate::base::id::{IdVec, entity_id, restart};
use crate::ir::graph::{Graph, Kind, Op, OpId, Operand, Precision, Sink, Vector};
use crate::ir::machine::{ALPHA, HALVES, RGB, half_of};
use crate::ir::program::{Channel, Literal, Mask, Presubtract};
use crate::opt::strategy::{Choice, Plan};

entity_id!(FoldId, "fold");

/// A sum in the hardware's terms.
#[derive(Clone, Copy)]
pub struct Fold {
    pub kind: Presubtract,
    /// Whether the presubtract gives the sum's negative.
    pub negated: bool,
    /// `src0` and `src1` by lane: values with no modifiers, or numbers with their signs.
    pub sources: [Vector; 2],
    /// The channel in which each lane's operands meet. A lone scalar can go on being unplaced.
    pub channels: [Option<Channel>; 4],
    lanes: Mask,
    readers: u32,
}

impl Fold {
    pub fn sources(&self) -> &[Vector] {
        &self.sources[..self.kind.source_count()]
    }

    /// The constant source that `arg` is too, up to its sign, if `positions` read this fold's lanes as `sum` says.
    pub fn shared_constant(&self, sum: &Vector, arg: &Vector, positions: Mask) -> Option<(usize, bool)> {
        let picks = sum.0.map(|operand| operand.value().lane());
        let sources = self.sources().iter().map(|source| source.swizzled(picks)).enumerate();
        let mut constants = sources
            .filter(|(_, source)| source.are_constants(positions) && !sum.constants().intersects(positions));
        constants.find_map(|(index, source)| {
            let is_negated = !arg.equals(&source, positions);
            (!is_negated || arg.equals(&-source, positions)).then_some((index, is_negated))
        })
    }
}

#[derive(Default)]
pub struct Folds {
    folds: IdVec<FoldId, Fold>,
    by_task: IdVec<TaskId, Option<FoldId>>,
    /// For each op, the lanes of those of its tasks that were candidates.
    candidates: Vec<Mask>,
    /// The tasks that are candidates or may read one, each with whether it may.
    involved: Vec<(TaskId, bool)>,
}

/// Whether `op` is a sum of a form that might be folded.
#[inline]
pub fn may_fold(op: &Op) -> bool {
    let has_form =
        || (op.is_sum() || op.args[2].reads_of(Operand::ONE.value()).covers(op.lanes)) && !op.is_product();
    op.kind == Kind::Mad
        && has_form()
        && op.sink == Sink::Free
        && !op.has_output_modifier()
        && op.precision != Precision::Exact
}

/// Whether a sum of vectors alone reads another that is a candidate. Only one of the two can be folded, and the
/// earlier is the less likely to need a `NOP`.
#[inline(never)]
fn takes_candidate(graph: &Graph, sum: Task, candidates: &[Mask]) -> bool {
    let is_computed = |op: &Op| !(op.args[0].constants() | op.args[2].constants()).intersects(op.lanes);
    let is_sum = |source: OpId| candidates[source.index()].len() > 1 && is_computed(&graph[source]);
    let is_private = |arg: &Vector| arg.all(sum.lanes, |operand| graph.uses(operand.value()) == 1);
    sum.lanes.len() > 1
        && graph[sum.op].args.iter().any(|arg| arg.source(sum.lanes).is_some_and(is_sum) && is_private(arg))
}

struct Context<'a> {
    graph: &'a Graph,
    locations: &'a mut Locations,
    plan: &'a Plan,
}

impl Folds {
    /// The fold that stands for `task`, if it is not to be computed.
    #[inline]
    pub fn of(&self, task: TaskId) -> Option<(FoldId, &Fold)> {
        self.by_task[task].map(|id| (id, &self.folds[id]))
    }

    pub fn len(&self) -> usize {
        self.folds.len()
    }

    #[inline(never)]
    pub fn run(&mut self, graph: &Graph, locations: &mut Locations, plan: &Plan) {
        let mut context = Context { graph, locations, plan };
        restart(&mut self.folds, context.locations.tasks.len() / 4);
        restart(&mut self.involved, context.locations.tasks.len() / 2);
        self.by_task.reset(context.locations.tasks.len(), None);
        self.candidates.clear();
        self.candidates.resize(graph.op_count(), Mask::NONE);
        for (id, &task) in context.locations.tasks.ids().zip(context.locations.tasks.iter()) {
            let op = &graph[task.op];
            let is_reader = !self.folds.is_empty()
                && op.reads_any(task.lanes, |source| !self.candidates[source.index()].is_empty());
            if may_fold(op)
                && !(is_reader && takes_candidate(graph, task, &self.candidates))
                && let Some(fold) = context.candidate(task)
            {
                self.by_task[id] = Some(self.folds.push(fold));
                self.candidates[task.op.index()] |= task.lanes;
            } else if !is_reader {
                continue;
            }
            self.involved.push((id, is_reader));
        }
        while let Some((id, is_reader)) = self.involved.pop() {
            let task = context.locations.tasks[id];
            let is_folded = self.of(id).is_some_and(|(_, fold)| context.commit(task, fold));
            if !is_folded {
                self.by_task[id] = None;
            }
            if is_reader {
                self.ask_reader(&mut context, task, is_folded);
            }
        }
    }

    /// Drops the candidates that `reader` reads but has no room for.
    #[inline(always)]
    fn ask_reader(&mut self, context: &mut Context<'_>, reader: Task, is_folded: bool) {
        let op = &context.graph[reader.op];
        let positions = op.positions_for(reader.lanes);
        // Each half has one presubtract.
        let mut owners: [Option<TaskId>; 2] = [None; 2];
        for (index, arg) in op.args.iter().enumerate() {
            let mut seen = None;
            for position in positions & !arg.constants() {
                let task = context.locations[arg[position].value()].task;
                let Some((task, id)) =
                    task.filter(|_| seen != task).and_then(|task| Some((task, self.by_task[task]?)))
                else {
                    continue;
                };
                seen = Some(task);
                let takes_any = op.kind.is_alu() && !op.kind.is_derivative() && !is_folded && !reader.gathers;
                let halves =
                    takes_any.then(|| context.room_for(reader, index, task, &self.folds[id])).flatten();
                let wanted = HALVES.map(|half| halves.is_some_and(|halves| halves.intersects(half)));
                let is_free = |half: usize| !wanted[half] || owners[half].is_none_or(|owner| owner == task);
                if halves.is_some() && is_free(RGB) && is_free(ALPHA) {
                    self.folds[id].readers += u32::from(!owners.contains(&Some(task)));
                    owners = [RGB, ALPHA].map(|half| if wanted[half] { Some(task) } else { owners[half] });
                } else {
                    self.by_task[task] = None;
                }
            }
        }
    }
}

impl Context<'_> {
    #[inline(never)]
    fn candidate(&self, Task { op: id, lanes, .. }: Task) -> Option<Fold> {
        let register = self.locations[id.lane(lanes.first()?)].register;
        if register.is_some_and(|register| self.locations.kind(register) == RegisterKind::Phi) {
            return None;
        }
        let (kind, negated, sources) = self.form(&self.graph[id], lanes)?;
        let mut fold = Fold { kind, negated, sources, channels: [None; 4], lanes, readers: 0 };
        fold.channels = self.line_up(fold.sources(), lanes)?;
        // A constant under a presubtract must be in its partner's channel, which may mean storing it again.
        let is_stored =
            |source: &Vector| source.are_constants(lanes) && self.literal(source, lanes).is_none();
        let spends_constants = self.plan.strategy.frugal_constants && fold.sources().iter().any(is_stored);
        self.plan.decide(Choice::Presubtract, id, !spends_constants).then_some(fold)
    }

    fn form(&self, op: &Op, lanes: Mask) -> Option<(Presubtract, bool, [Vector; 2])> {
        let [a, b, c] = op.args;
        let sign = |arg: &Vector| {
            let first = arg[lanes.first()?];
            (arg.has_one_modifier(lanes) && !first.is_abs()).then_some(first.is_negated())
        };
        let unit = |arg: &Vector| arg.broadcast(lanes).filter(|operand| operand.unsigned() == Operand::ONE);
        if !b.is(Operand::ONE, lanes) {
            let (factor, one) = (self.graph.number(b.broadcast(lanes)?)?, unit(&c)?);
            let is_bias = factor.abs() == 2.0 && (sign(&a)? != (factor < 0.0)) != one.is_negated();
            return is_bias.then(|| (Presubtract::Bias, one.is_negated(), [a.plain(), Vector::UNDEFINED]));
        }
        let (a, c) = if a.are_numbers(lanes) { (c, a) } else { (a, c) };
        let negated = sign(&a)?;
        Some(match sign(&c) {
            Some(other) if other != negated && unit(&c).is_some() => {
                (Presubtract::Invert, !negated, [a.plain(), Vector::UNDEFINED])
            }
            Some(same) if same == negated => (Presubtract::Add, negated, [a.plain(), c.plain()]),
            Some(_) => (Presubtract::Subtract, negated, [c.plain(), a.plain()]),
            None if c.are_numbers(lanes) => {
                (Presubtract::Add, negated, [a.plain(), if negated { -c } else { c }])
            }
            None => return None,
        })
    }

    fn literal(&self, source: &Vector, lanes: Mask) -> Option<Literal> {
        Literal::from_value(self.graph.number(source.broadcast(lanes)?)?)
            .filter(|_| self.plan.features.inline_literals)
    }

    /// The channel in which the operands of each lane meet, if they do or can be made to.
    fn line_up(&self, sources: &[Vector], lanes: Mask) -> Option<[Option<Channel>; 4]> {
        let first = lanes.first()?;
        let is_at_home = |source: &Vector| self.locations.is_in_place(source, lanes, first);
        if is_at_home(&sources[0]) && sources[1..].iter().all(|it| it.are_constants(lanes) || is_at_home(it))
        {
            return Some(Channel::ALL.map(|lane| lanes.contains(lane).then_some(lane)));
        }
        let (mut channels, mut unplaced) = ([None; 4], ArrayVec::<Kind, 2>::new());
        for source in sources {
            if source.are_constants(lanes) {
                continue;
            }
            let mut registers = [None; 2];
            for lane in lanes {
                let (operand, location) = (source[lane], &self.locations[source[lane].value()]);
                match location.cell() {
                    _ if location.is_overwritten || operand.is_constant() => return None,
                    Some((register, channel)) => {
                        let is_together = *registers[half_of(channel)].get_or_insert(register) == register;
                        require(is_together && *channels[lane].get_or_insert(channel) == channel)?;
                    }
                    None if lanes.len() == 1 => unplaced.push(self.graph[operand.op()].kind),
                    None => return None,
                }
            }
        }
        let addressed = || sources.iter().filter(|source| self.literal(source, lanes).is_none()).count();
        let prefers_rgb = |kind: &Kind| *kind == Kind::Dot;
        match (channels[first], &unplaced[..]) {
            (None, [kind]) if kind.is_lanewise() && addressed() == 1 => return Some(channels),
            (None, []) if lanes.len() > 1 && Mask::XYZ.covers(lanes) => return Some(Channel::ALL.map(Some)),
            (None, _) if lanes.len() > 1 => return None,
            (None, _) => {
                channels[first] = Some(if unplaced.iter().any(prefers_rgb) { Channel::X } else { Channel::W })
            }
            _ => {}
        }
        // A tie is worth it only if the value's own unit can write there.
        let ties = |kind: &Kind| {
            let subject =
                sources[0][first].value().index() ^ sources[sources.len() - 1][first].value().index() << 8;
            kind.is_lanewise()
                && self.plan.decide_by(Choice::Tie, subject, self.plan.strategy.tie_for_presubtracts)
        };
        let suits = |kind: &Kind| {
            kind.is_fetch() || ties(kind) || prefers_rgb(kind) == (channels[first] != Some(Channel::W))
        };
        let are_distinct = lanes.len() == 1
            || lanes.iter().filter_map(|lane| channels[lane]).collect::<Mask>().len() == lanes.len();
        (unplaced.iter().all(suits) && are_distinct).then_some(channels)
    }

    /// The halves whose presubtract `reader` would need to read argument `index` from `fold`, if it can.
    fn room_for(&mut self, reader: Task, index: usize, sum: TaskId, fold: &Fold) -> Option<Mask> {
        let op = &self.graph[reader.op];
        let mut all = op.positions_for(reader.lanes);
        if op.kind == Kind::Dot && all == Mask::XYZW {
            // The fourth term must leave the RGB half its addresses.
            let is_in_alpha = |factor: Operand| {
                let location = &self.locations[factor.value()];
                factor.select().is_some()
                    || factor.is_constant()
                    || (location.channel == Some(Channel::W) && location.task != Some(sum))
            };
            let is_in_rgb = Mask::XYZ.iter().all(|lane| {
                fold.channels[op.args[index][lane].value().lane()]
                    .is_some_and(|channel| channel != Channel::W)
            });
            require(is_in_rgb && op.args[..2].iter().all(|arg| is_in_alpha(arg[Channel::W])))?;
            all = Mask::XYZ;
        }
        let (arg, positions) = (&op.args[index], all & !op.args[index].lanes_of(Operand::UNDEFINED));
        let computed = positions & !arg.constants();
        let is_own = |operand: Operand| self.locations[operand.value()].task == Some(sum);
        // Swizzle constants share the argument's sign, which the fold may turn round.
        let inline = if fold.negated {
            arg.lanes_of(Operand::ZERO)
        } else {
            inline_lanes(arg, positions, arg[computed.first()?].is_negated())
        };
        if !arg.all(computed, is_own) || !(computed | inline).covers(positions) {
            return None;
        }
        let channel = |position: Channel| fold.channels[arg[position].value().lane()];
        if !self.plan.features.any_swizzle && arg.broadcast(positions).is_none() {
            let order =
                if op.kind == Kind::Dot { Order::IDENTITY } else { self.locations.order_of(reader.op) };
            require(positions.iter().all(|position| channel(position) == Some(order[position])))?;
        }
        let halves = computed.iter().fold(Mask::NONE, |halves, position| {
            halves | channel(position).map_or(Mask::XYZW, |channel| HALVES[half_of(channel)])
        });
        if fold.kind.source_count() == 1 {
            return Some(halves);
        }
        // Two sources leave one address in their half, so one of two other arguments must do without it.
        let [a, b, c] = &op.args;
        let others = match index {
            0 => [b, c],
            1 => [c, a],
            _ => [a, b],
        };
        let competes = |other: &&Vector| {
            self.competes(other, arg, all & !other.lanes_of(Operand::UNDEFINED), fold, halves)
        };
        if others.iter().any(|other| other.is(Operand::ZERO, all) || other.is(Operand::ONE, all))
            || !others.iter().all(competes)
        {
            return Some(halves);
        }
        let can_move = |operand: &Operand| {
            halves == Mask::XYZ
                && self.locations.is_unplaced(*operand)
                && self.graph[operand.op()].kind != Kind::Dot
        };
        let moved = others
            .into_iter()
            .filter_map(|other| other.broadcast(all))
            .find(can_move)
            .filter(|_| positions.len() > 1)?;
        self.locations.pin(moved.value(), Channel::W);
        Some(halves)
    }

    /// Whether `positions` of `other` may need an address of their own in one of `halves`, beside the fold that `sum` reads.
    fn competes(&self, other: &Vector, sum: &Vector, positions: Mask, fold: &Fold, halves: Mask) -> bool {
        if positions.is_empty() || other.plain().equals(&sum.plain(), positions) {
            return false;
        }
        if other.are_constants(positions) {
            let scalar = other.broadcast(positions);
            let is_inline = scalar.is_some_and(|scalar| scalar.select().is_some())
                || (self.plan.features.any_swizzle && inline_lanes(other, positions, false) == positions);
            let goes_elsewhere =
                if scalar.is_some() { halves != Mask::XYZW } else { !halves.intersects(Mask::XYZ) };
            return !is_inline && !goes_elsewhere && fold.shared_constant(sum, other, positions).is_none();
        }
        let mut used = [false; 2];
        let mut competes = !other.is(Operand::ZERO, other.constants() & positions);
        for position in positions & !other.constants() {
            let value = other[position].value();
            let is_source = |source: &Vector| source.reads_of(value).intersects(fold.lanes);
            let Some((register, channel)) = self.locations[value].cell() else {
                competes |= !fold.sources().iter().any(is_source);
                continue;
            };
            let is_beside = |operand: Operand| {
                self.locations[operand.value()]
                    .cell()
                    .is_some_and(|cell| cell.0 == register && half_of(cell.1) == half_of(channel))
            };
            let is_shared =
                fold.sources().iter().any(|source| !source.all(fold.lanes, |operand| !is_beside(operand)));
            used[half_of(channel)] = true;
            competes |= halves.contains(channel) && !is_shared;
        }
        competes || (used[RGB] && used[ALPHA])
    }

    /// Ties the fold's unplaced operands to its channels, unless it is not to be folded after all.
    #[inline(always)]
    fn commit(&mut self, task: Task, fold: &Fold) -> bool {
        let limit = self.plan.strategy.presubtract_readers[usize::from(task.lanes.len() == 1)];
        let mut ties = ArrayVec::<_, 8>::new();
        for lane in task.lanes {
            let Some(wanted) = fold.channels[lane] else { continue };
            for operand in fold.sources().iter().map(|source| source[lane]).filter(|it| !it.is_constant()) {
                match self.locations[operand.value()].channel {
                    None => ties.push((operand.value(), wanted)),
                    // A later fold may have tied it elsewhere.
                    Some(held) if held != wanted => return false,
                    Some(_) => {}
                }
            }
        }
        if fold.readers > limit {
            return false;
        }
        for (value, channel) in ties {
            if self.locations[value].channel.is_none() {
                self.locations.pin(value, channel);
            }
        }
        true
    }
}
