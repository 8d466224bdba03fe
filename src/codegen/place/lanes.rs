//! Chooses the lane of the ALU in which each scalar of a lanewise op is computed.
//!
//! The lanes that stay together take the RGB unit, in the order under which their arguments need the fewest
//! copies. A lane that would cost more than an operation of its own is split off as a scalar.

use arrayvec::ArrayVec;

use super::locations::{RegisterKind, Use};
use super::order::{Order, OrderSet, RGB_ORDERS, is_mirrored};
use super::placer::Placer;
use super::presubtract::may_fold;
use super::routes::Purpose;
use crate::base::costs;
use crate::ir::graph::{Kind, Op, OpId, Sink, Vector};
use crate::ir::program::Channel::{self, W};
use crate::ir::program::Mask;
use crate::opt::strategy::Choice;

/// Adds `extra` to the `costs` of `orders`.
#[inline]
fn charge(costs: &mut [u32; 6], orders: OrderSet, extra: [u32; 6]) {
    *costs =
        core::array::from_fn(|order| costs[order] + if orders.contains(order) { extra[order] } else { 0 });
}

/// The lanes of an op that run together in the RGB unit, their order, and what the whole op then costs extra.
#[derive(Clone, Copy)]
pub struct Shape {
    pub lanes: Mask,
    pub order: Order,
    pub cost: u32,
}

impl Shape {
    pub fn plus(self, cost: u32) -> Self {
        Self { cost: self.cost + cost, ..self }
    }

    pub fn or_cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}

impl Placer<'_> {
    /// Places `lanes` of `id`, which have no channels yet or else all have one in the same register.
    #[inline(always)]
    pub fn place_lanewise(&mut self, id: OpId, lanes: Mask) {
        let Some(first) = lanes.first() else { return };
        if lanes == first.into() {
            return self.locations.add_scalar_task(id.lane(first));
        }
        let is_fixed = self.locations.of(id)[first].channel.is_some();
        let (rgb, is_plain) = (lanes & Mask::XYZ, self.is_plain(id, lanes, is_fixed));
        let together = match (is_plain, is_fixed) {
            _ if self.plan.strategy.split_constant_pairs && self.graph[id].reads_constant_pair(lanes) => {
                Mask::NONE
            }
            (true, false) => {
                self.locations.add_task_in_place(id, rgb, RegisterKind::Ordinary);
                rgb
            }
            (true, true) if !rgb.is_empty() => {
                self.locations.add_task(id, rgb, false);
                rgb
            }
            _ => self.place_by_search(id, lanes, is_fixed),
        };
        for lane in lanes & !together {
            self.locations.add_scalar_task(id.lane(lane));
        }
    }

    /// Places the lanes that are best kept together, and returns them.
    #[inline(never)]
    fn place_by_search(&mut self, id: OpId, lanes: Mask, is_fixed: bool) -> Mask {
        let shape = self.search_shape(id, lanes, is_fixed);
        if !is_fixed && shape.lanes.len() > 1 {
            self.locations.put_in_new(id, shape.lanes, shape.order, RegisterKind::Ordinary);
        }
        if self.is_move(&self.graph[id]) && shape.lanes.len() > 1 {
            self.add_move_tasks(id, shape.lanes, shape.order);
        } else if !shape.lanes.is_empty() {
            if shape.cost > 0 {
                self.deliver_args(id, shape);
            }
            self.locations.add_task(id, shape.lanes, false);
        }
        shape.lanes
    }

    /// A kill's register is no mere move: it needs its `MAD`, which turns -0 into 0.
    fn is_move(&self, op: &Op) -> bool {
        op.kind == Kind::Mov && op.sink != Sink::Kill
    }

    /// The common case, which needs no search: each lane stays in its channel and finds its arguments there.
    #[inline(always)]
    fn is_plain(&self, id: OpId, lanes: Mask, is_fixed: bool) -> bool {
        let (op, own, rgb) = (&self.graph[id], self.locations.of(id), lanes & Mask::XYZ);
        let stays = match is_fixed {
            true => lanes.iter().all(|lane| own[lane].channel == Some(lane)),
            false => rgb == lanes || lanes == Mask::XYZW,
        };
        stays
            && self.locations.are_at_hand(&op.args, rgb, self.features)
            && self.plan.decide(Choice::KeepLanes, id, true)
    }

    fn search_shape(&mut self, id: OpId, lanes: Mask, is_fixed: bool) -> Shape {
        self.need_hints();
        self.even_out_signs(id, lanes);
        let own = self.locations.of(id);
        let in_alpha = match is_fixed {
            true => lanes.filter(|lane| own[lane].channel == Some(W)),
            false if lanes == Mask::XYZW => {
                lanes.iter().find(|&lane| own[lane].hint == Some(W)).unwrap_or(W).into()
            }
            false => Mask::NONE,
        };
        let mut best = self.shape_of(id, lanes & !in_alpha, is_fixed);
        // What it costs to compute a lane by itself: an RGB operation if it must end up beside the others.
        let split_cost = |lane: Channel| match own[lane].used_as {
            _ if is_fixed => costs::SPLIT_FIXED_LANE,
            Use::Scalar => costs::SPLIT_SCALAR_LANE,
            _ if self.features.any_swizzle => costs::SPLIT_SWIZZLED_LANE,
            _ => costs::SPLIT_VECTOR_LANE,
        } + self.plan.noise(Choice::Split, id.lane(lane).index());
        let whole = best;
        // With free swizzles, a copy is cheaper than a lane by itself.
        if whole.lanes.len() == 3 && !self.features.any_swizzle {
            for lane in whole.lanes {
                let rest = whole.lanes & !Mask::from(lane);
                let is_readable = |arg| {
                    self.locations.readable(arg, rest & Mask::XYZ, self.features).orders != OrderSet::NONE
                };
                if split_cost(lane) < best.cost && self.graph[id].args.iter().all(is_readable) {
                    best = best.or_cheaper(self.shape_of(id, rest, is_fixed).plus(split_cost(lane)));
                }
            }
        }
        if whole.lanes.len() > 1 {
            let apart = whole.lanes.iter().map(split_cost).sum::<u32>().saturating_sub(costs::RGB_OP);
            best = best.or_cheaper(Shape {
                lanes: Mask::NONE,
                order: Order::IDENTITY,
                cost: apart + costs::SPLIT_ALL_LANES,
            });
        }
        best.plus(1)
    }

    /// The best order for `lanes` of a lanewise op in the RGB unit.
    fn shape_of(&self, id: OpId, lanes: Mask, is_fixed: bool) -> Shape {
        let (op, own) = (&self.graph[id], self.locations.of(id));
        if is_fixed {
            return self.cheapest_order(id, lanes, self.locations.order_of(id), OrderSet::IDENTITY, [0; 6]);
        }
        let start = Order::hinted(lanes, Mask::XYZ, |lane| own[lane].hint);
        if self.features.any_swizzle {
            return self.cheapest_order(id, lanes, start, OrderSet::IDENTITY, [0; 6]);
        }
        let (rotated, mirrored) = match lanes.iter().map(|lane| own[lane].used_as).max() {
            Some(Use::Coordinate) => (costs::MISPLACED_COORDINATE, costs::MISPLACED_COORDINATE),
            Some(Use::Vector) => (
                if may_fold(op) { costs::ROTATED_SUM } else { costs::ROTATED_VECTOR },
                costs::MIRRORED_VECTOR,
            ),
            _ => (0, 0),
        };
        let penalties =
            core::array::from_fn(
                |order| if is_mirrored(order) { mirrored } else { rotated * u32::from(order != 0) },
            );
        self.cheapest_order(id, lanes, start, OrderSet::ALL, penalties)
    }

    /// The cheapest of `orders`, each applied after `start`, given what each costs besides its arguments.
    pub fn cheapest_order(
        &self,
        id: OpId,
        lanes: Mask,
        start: Order,
        orders: OrderSet,
        mut costs: [u32; 6],
    ) -> Shape {
        let (op, positions) = (&self.graph[id], start.image(lanes));
        // A copy of what some orders can read in place gets its true price only once another order would win.
        let mut unpriced = ArrayVec::<(Vector, OrderSet), 3>::new();
        for (index, arg) in op.args.iter().enumerate() {
            let is_repeat =
                || op.args[..index].iter().any(|earlier| earlier.plain().equals(&arg.plain(), lanes));
            if lanes.len() < 2 || arg.broadcast(lanes).is_some() || arg.are_numbers(lanes) || is_repeat() {
                continue;
            }
            let arg = start.arrange(arg, lanes);
            let readable = self.locations.readable(&arg, positions, self.features);
            if readable.unswizzled & orders == orders {
                continue;
            }
            if self.is_move(op) {
                let exact = self.graph.has_exact_moves;
                charge(
                    &mut costs,
                    !self.locations.gatherable(&arg, positions, self.features, exact),
                    [costs::RGB_OP; 6],
                );
            } else if readable.orders == OrderSet::NONE {
                charge(&mut costs, OrderSet::ALL, self.copy_costs(op, &arg, positions));
            } else {
                if may_fold(op) || arg.source(positions).is_some_and(|source| may_fold(&self.graph[source])) {
                    charge(&mut costs, !readable.unswizzled, [costs::LOST_PRESUBTRACT; 6]);
                }
                charge(&mut costs, !readable.orders, [costs::UNPRICED_COPY; 6]);
                unpriced.push((arg, !readable.orders));
            }
        }
        loop {
            let ranks = core::array::from_fn::<_, 6, _>(|order| {
                let cost = costs[order] + self.plan.noise(Choice::Order, 8 * id.index() + order);
                if orders.contains(order) { 8 * cost + order as u32 } else { u32::MAX }
            });
            let best = ranks.into_iter().fold(u32::MAX, u32::min) as usize % 8;
            let Some(at) = unpriced.iter().position(|(_, copied)| copied.contains(best)) else {
                return Shape { lanes, order: start.then(RGB_ORDERS[best]), cost: costs[best] };
            };
            let (arg, copied) = unpriced.swap_remove(at);
            charge(
                &mut costs,
                copied,
                self.copy_costs(op, &arg, positions).map(|cost| cost.saturating_sub(costs::UNPRICED_COPY)),
            );
        }
    }

    /// What it costs to bring `positions` of `arg` where `reader` can read them, under each order.
    fn copy_costs(&self, reader: &Op, arg: &Vector, positions: Mask) -> [u32; 6] {
        // A copy that other readers will use too is cheaper than it looks.
        let is_shared =
            arg.all(positions, |operand| !operand.is_constant() && self.graph.uses(operand.value()) > 1);
        let eighths = if is_shared { costs::SHARED_COPY_EIGHTHS } else { costs::PRIVATE_COPY_EIGHTHS };
        self.routes(&self.request(reader, arg, positions, Purpose::Argument))
            .costs()
            .map(|cost| cost * eighths / 8)
    }

    /// Makes each argument of the shape's lanes readable.
    pub fn deliver_args(&mut self, id: OpId, Shape { lanes, order, .. }: Shape) {
        let positions = order.image(lanes);
        for index in 0..3 {
            let op = &self.graph[id];
            let wanted = order.arrange(&op.args[index], lanes);
            if !self.locations.can_read(&wanted, positions, self.features) {
                let delivered = self.deliver(&{ *op }, &wanted, positions, Purpose::Argument);
                let arg = &mut self.graph[id].args[index];
                *arg = arg.with(lanes, &delivered.swizzled(order.0));
            }
        }
    }

    /// An argument has one sign for all lanes, but a vector of numbers can carry any.
    pub fn even_out_signs(&mut self, id: OpId, lanes: Mask) {
        let op = &mut self.graph[id];
        if !matches!(op.kind, Kind::Mad | Kind::Dot) {
            return;
        }
        for (signed, other) in [(0, 1), (1, 0)] {
            let negated = lanes & op.args[signed].negated();
            if negated.is_empty() || negated == lanes || op.args[signed].are_numbers(lanes) {
                continue;
            }
            let others_negated = lanes & op.args[other].negated();
            if op.args[other].are_numbers(lanes) || [negated, lanes & !negated].contains(&others_negated) {
                op.args[0] = op.args[0].negated_in(negated);
                op.args[1] = op.args[1].negated_in(negated);
            }
        }
    }
}
