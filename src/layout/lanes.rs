//! Chooses the lane of the ALU in which each scalar of an op is computed.

use arrayvec::ArrayVec;

use super::route::{ALPHA_OP, IMPOSSIBLE, Purpose, RGB_OP};
use super::{Place, Placer, RegisterId, Role};
use crate::graph::{Kind, Op, OpId, Operand, Sink, Vector};
use crate::program::Channel::{self, W, X, Y, Z};
use crate::program::Mask;
use crate::strategy::Choice;

/// For each of an op's lanes, the ALU lane that it goes to. No two share one.
type Order = [Channel; 4];

/// What it costs to put a result where a reader does not want it.
const UNWISHED: u32 = 3;
/// What it costs on R300 to leave a vector in an order that no rotation undoes.
const MIRRORED: u32 = 2;

/// The orders of the RGB lanes: the rotations, then their mirror images.
const PERMUTATIONS: [Order; 6] =
    [[X, Y, Z, W], [Y, Z, X, W], [Z, X, Y, W], [X, Z, Y, W], [Z, Y, X, W], [Y, X, Z, W]];

fn is_mirrored(order: &Order, lanes: Mask) -> bool {
    let mut channels = lanes.iter().map(|lane| order[lane].index());
    lanes.len() == 3
        && channels.next().zip(channels.next()).is_some_and(|(first, second)| (first + 1) % 3 != second)
}

/// The op's `lanes` that `order` sends to the RGB unit, and the ALU lanes that they take.
fn rgb_part(order: &Order, lanes: Mask) -> (Mask, Mask) {
    let part = lanes.filter(|lane| order[lane] != Channel::W);
    (part, part.iter().map(|lane| order[lane]).collect())
}

fn arrange(arg: &Vector, order: &Order, lanes: Mask) -> Vector {
    let mut arranged = Vector::UNDEFINED;
    lanes.iter().for_each(|lane| arranged[order[lane]] = arg[lane]);
    arranged
}

/// Gives each lane the ALU lane that it asks for, if that is one of `allowed` and not taken, or else another.
fn grant(lanes: Mask, allowed: Mask, asked: impl Fn(Channel) -> Option<Channel>) -> Order {
    let (mut order, mut vacant, mut left) = (Channel::ALL, allowed, lanes);
    for round in 0..3 {
        for lane in left {
            let choice = [asked(lane), Some(lane), vacant.first()][round];
            if let Some(channel) = choice.filter(|&channel| vacant.contains(channel)) {
                order[lane] = channel;
                vacant &= !Mask::from(channel);
                left &= !Mask::from(lane);
            }
        }
    }
    order
}

impl Placer<'_> {
    /// The op's lanes, cut by the register that each already has. Joins may have claimed different ones.
    pub(super) fn lanes_by_register(&self, id: OpId) -> ArrayVec<(Option<RegisterId>, Mask), 4> {
        let (mut parts, mut left) = (ArrayVec::new(), self.graph[id].lanes);
        while let Some(first) = left.first() {
            let register = self.places.register(id.lane(first));
            let lanes = left.filter(|lane| self.places.register(id.lane(lane)) == register);
            parts.push((register, lanes));
            left &= !lanes;
        }
        parts
    }

    pub(super) fn place_lanewise(&mut self, id: OpId) {
        for (_, lanes) in self.lanes_by_register(id) {
            if lanes.len() == 1 {
                self.finish_task(id, lanes, &Channel::ALL);
            } else {
                self.place_vector(id, lanes);
            }
        }
    }

    fn place_vector(&mut self, id: OpId, lanes: Mask) {
        if !self.plan.flips(Choice::LaneOrder, id) && self.place_as_it_stands(id, lanes) {
            return;
        }
        self.even_out_signs(id, lanes);
        self.prefer_copies(id, lanes);
        let op = self.graph[id];
        let is_fixed = lanes.iter().any(|lane| self.places.channel(id.lane(lane)).is_some());
        let (order, cost) = if is_fixed {
            let order = Channel::ALL.map(|lane| self.places.channel(id.lane(lane)).unwrap_or(lane));
            (order, self.order_cost(&op, &order, lanes, IMPOSSIBLE))
        } else {
            self.best_order(id, lanes, if lanes.len() == 4 { Mask::XYZW } else { Mask::XYZ })
        };
        let (rgb, _) = rgb_part(&order, lanes);
        if rgb.len() > 1 && !is_fixed {
            let register = self.places.new_register(Role::Ordinary);
            rgb.iter().for_each(|lane| self.places.put(id.lane(lane), register, order[lane]));
        }
        let mut parts = ArrayVec::from_iter([rgb]);
        let is_flipped = self.plan.flips(Choice::Split, id);
        if cost >= RGB_OP || is_flipped {
            // At equal cost, a gather that others will read again beats a split.
            let gathering = cost + u32::from(!self.is_read_again(&op, rgb));
            if gathering > RGB_OP || is_flipped {
                let native = self.native_parts(&op, &order, rgb);
                if (RGB_OP * (native.len() as u32 - 1) < gathering) != is_flipped {
                    parts = native;
                }
            }
        }
        for part in parts.into_iter().chain([lanes & !rgb]).filter(|part| !part.is_empty()) {
            self.finish_task(id, part, &order);
        }
    }

    /// The common case, which needs no search: each lane stays in its channel and finds its arguments there.
    fn place_as_it_stands(&mut self, id: OpId, lanes: Mask) -> bool {
        let (op, rgb) = (&self.graph[id], lanes & Mask::XYZ);
        let info = |lane| &self.places[id.lane(lane)];
        let is_free = info(lanes.first().unwrap_or(X)).place == Place::Floating;
        let stays = |lane| match info(lane).place {
            Place::Temp(_, channel) | Place::Lane(channel) => channel == lane,
            _ => info(lane).wish.is_none_or(|wish| wish == lane),
        };
        if (rgb != lanes && lanes != Mask::XYZW) || !lanes.iter().all(stays) || !self.are_readable(op, rgb) {
            return false;
        }
        if is_free {
            let register = self.places.new_register(Role::Ordinary);
            rgb.iter().for_each(|lane| self.places.put(id.lane(lane), register, lane));
        }
        self.deliver_constants(id, rgb);
        for part in [rgb, lanes & !rgb].into_iter().filter(|part| !part.is_empty()) {
            self.unfold_until_sources_fit(id, part, &Channel::ALL);
            self.add_task(id, part);
        }
        true
    }

    fn are_readable(&self, op: &Op, lanes: Mask) -> bool {
        let is_readable = |arg: &Vector| {
            arg.are_constants(lanes) || arg.broadcast(lanes).is_some() || self.locator().can_read(arg, lanes)
        };
        op.args[..op.kind.arity()].iter().all(is_readable)
    }

    fn deliver_constants(&mut self, id: OpId, lanes: Mask) {
        for index in 0..self.graph[id].kind.arity() {
            let arg = self.graph[id].args[index];
            if arg.are_constants(lanes) && arg.broadcast(lanes).is_none() {
                let delivered = self.deliver(&{ self.graph[id] }, arg, lanes, Purpose::Argument);
                lanes.iter().for_each(|lane| self.graph[id].args[index][lane] = delivered[lane]);
            }
        }
    }

    /// Makes the arguments of `lanes` readable under `order`, and adds their task.
    fn finish_task(&mut self, id: OpId, lanes: Mask, order: &Order) {
        if lanes.len() > 1 {
            self.deliver_args(id, lanes, order);
        }
        self.unfold_until_sources_fit(id, lanes, order);
        self.add_task(id, lanes);
    }

    pub(super) fn deliver_args(&mut self, id: OpId, lanes: Mask, order: &Order) {
        let op = self.graph[id];
        let channels = rgb_part(order, lanes).1;
        for index in (0..op.kind.arity()).filter(|&index| op.args[index].broadcast(lanes).is_none()) {
            let delivered =
                self.deliver(&op, arrange(&op.args[index], order, lanes), channels, Purpose::Argument);
            lanes.iter().for_each(|lane| self.graph[id].args[index][lane] = delivered[order[lane]]);
        }
    }

    pub(super) fn place_dot(&mut self, id: OpId) {
        let mut terms = self.graph[id].positions;
        let addend = self.take_addend(id);
        if terms == Mask::XYZ && addend.is_none() && self.are_readable(&self.graph[id], terms) {
            self.deliver_constants(id, terms);
            self.unfold_until_sources_fit(id, terms, &Channel::ALL);
            return self.add_task(id, self.graph[id].lanes);
        }
        terms &= addend.map_or(Mask::XYZW, |(position, _)| !Mask::from(position));
        self.even_out_signs(id, terms);
        self.prefer_copies(id, terms);
        let allowed = [Mask::XY, Mask::XYZ, Mask::XYZW][terms.len() - 2];
        let (order, _) = self.best_order(id, terms, allowed);
        self.deliver_args(id, rgb_part(&order, terms).0, &order);
        let op = &mut self.graph[id];
        op.args = op.args.map(|arg| arrange(&arg, &order, terms));
        op.positions = allowed;
        if let Some((_, addend)) = addend {
            (op.args[2][Channel::Z], op.positions) = (addend, Mask::XYZ);
        }
        let (positions, lanes) = (op.positions, op.lanes);
        self.unfold_until_sources_fit(id, positions, &Channel::ALL);
        if positions == Mask::XYZW {
            self.fit_fourth_term(id);
        }
        self.add_task(id, lanes);
    }

    /// With arguments on both units, a dot product can need more sources than one half has.
    fn fit_fourth_term(&mut self, id: OpId) {
        let op = self.graph[id];
        let factors = Vector([op.args[0][W], op.args[1][W], Operand::UNDEFINED, Operand::UNDEFINED]);
        for lane in Mask::XY {
            if self.floats(factors[lane]) && !self.sources_fit(id, Mask::XYZW, &Channel::ALL) {
                let is_dot = self.graph[factors[lane].op()].kind == Kind::Dot;
                self.places.pin(factors[lane].value(), if is_dot { X } else { W });
            }
        }
        if !self.sources_fit(id, Mask::XYZW, &Channel::ALL) {
            let register = self.places.new_register(Role::Ordinary);
            let copies = self.copy(&op, Sink::Free, &factors, Mask::XY, Some(register));
            (self.graph[id].args[0][W], self.graph[id].args[1][W]) = (copies[X], copies[Y]);
        }
    }

    /// The term of three that `D2A` can add as it is, from a register of its own.
    fn take_addend(&self, id: OpId) -> Option<(Channel, Operand)> {
        let op = &self.graph[id];
        if op.positions.len() != 3 || self.plan.proven_only {
            return None;
        }
        [(0, 1), (1, 0)].into_iter().find_map(|(term, factor)| {
            let ones = op.args[factor].lanes_of(Operand::ONE) & op.positions;
            let position = ones.first().filter(|_| ones.len() == 1)?;
            Some((position, op.args[term][position]))
        })
    }

    /// An argument has one sign for all lanes, but a vector of numbers can carry any.
    fn even_out_signs(&mut self, id: OpId, lanes: Mask) {
        let op = &self.graph[id];
        if !matches!(op.kind, Kind::Mad | Kind::Dot) {
            return;
        }
        for (signed, other) in [(0, 1), (1, 0)] {
            let op = &self.graph[id];
            let negated = lanes & op.args[signed].lanes_where(Operand::is_negated);
            if negated.is_empty() || negated == lanes || op.args[signed].are_numbers(lanes) {
                continue;
            }
            let others_negated = lanes & op.args[other].lanes_where(Operand::is_negated);
            if op.args[other].are_numbers(lanes) || [negated, lanes & !negated].contains(&others_negated) {
                for lane in negated {
                    let args = &mut self.graph[id].args;
                    (args[0][lane], args[1][lane]) = (-args[0][lane], -args[1][lane]);
                }
            }
        }
    }

    /// Reads a vector from the register in which an earlier op had it gathered.
    fn prefer_copies(&mut self, id: OpId, lanes: Mask) {
        for index in 0..self.graph[id].kind.arity() {
            let op = &self.graph[id];
            let arg = op.args[index];
            if arg.broadcast(lanes).is_some()
                || arg.all(lanes, |it| self.places[it.value()].copy == Operand::ZERO)
            {
                continue;
            }
            let copied = Vector::from_fn(lanes, |lane| {
                let copy = self.copy_for(op, arg[lane].value().into());
                copy.map_or(arg[lane], |copy| Operand::from(copy).modified_like(arg[lane]))
            });
            if self.spread(&copied, lanes) < self.spread(&arg, lanes) {
                lanes.iter().for_each(|lane| self.graph[id].args[index][lane] = copied[lane]);
            }
        }
    }

    /// How scattered the lanes are: the registers that they lie in, with alpha halves counting for less.
    fn spread(&self, arg: &Vector, lanes: Mask) -> usize {
        let mut seen = ArrayVec::<_, 4>::new();
        for value in lanes.iter().map(|lane| arg[lane].value()) {
            let half = (self.places.register(value), self.places.channel(value) == Some(Channel::W));
            if !seen.contains(&half) {
                seen.push(half);
            }
        }
        seen.iter().map(|&(_, is_alpha)| if is_alpha { 2 } else { 3 }).sum()
    }

    /// The cheapest order among the likely ones, and what its arguments cost.
    fn best_order(&self, id: OpId, lanes: Mask, allowed: Mask) -> (Order, u32) {
        let op = &self.graph[id];
        let is_lanewise = op.kind != Kind::Dot;
        let wish = |lane| self.places[id.lane(lane)].wish.filter(|_| is_lanewise);
        let mut best = (Channel::ALL, IMPOSSIBLE, IMPOSSIBLE);
        let mut tried = ArrayVec::<Order, 32>::new();
        // A flip bars the first order, which is the natural one.
        let mut is_barred = self.plan.flips(Choice::LaneOrder, id);
        let mut consider = |order: Order| {
            let in_alpha = lanes.len() < 4 && lanes.iter().any(|lane| order[lane] == Channel::W);
            let unwished = lanes.iter().any(|lane| wish(lane).is_some_and(|wish| wish != order[lane]));
            let is_mirrored = !self.features.any_swizzle && is_lanewise && is_mirrored(&order, lanes);
            let penalty = UNWISHED * u32::from(unwished)
                + (ALPHA_OP + 1) * u32::from(in_alpha)
                + MIRRORED * u32::from(is_mirrored)
                + 2 * RGB_OP * u32::from(core::mem::take(&mut is_barred));
            if penalty < best.2 && !tried.contains(&order) && tried.try_push(order).is_ok() {
                let cost = self.order_cost(op, &order, lanes, best.2 - penalty);
                if cost + penalty < best.2 {
                    best = (order, cost, cost + penalty);
                }
            }
            best.2
        };
        let is_natural =
            lanes & allowed == lanes && lanes.iter().all(|lane| wish(lane).is_none_or(|wish| wish == lane));
        let wished = if is_natural { Channel::ALL } else { grant(lanes, allowed, wish) };

        let mut cost = consider(wished);
        let mut likely = ArrayVec::<Order, 7>::from_iter([wished]);
        if cost > 0 && !self.features.any_swizzle && lanes.len() < 4 {
            let plain = grant(lanes, allowed, |_| None);
            let is_scattered = |arg: &&Vector| self.spread(arg, lanes) > 5 && !arg.are_constants(lanes);
            let gathers = op.args[..op.kind.arity()]
                .iter()
                .find(is_scattered)
                .filter(|_| !self.plan.strategy.all_lane_orders);
            // No order brings two RGB registers together, so one gather is as good as it is likely to get.
            let enough = if gathers.is_some() { RGB_OP } else { 0 };
            for permutation in PERMUTATIONS {
                let order = plain.map(|channel| permutation[channel]);
                if cost > enough && lanes.iter().all(|lane| allowed.contains(order[lane])) {
                    cost = consider(order);
                    likely.push(order);
                }
            }
        }
        if lanes.len() == 4 && cost > 0 || is_lanewise && cost > ALPHA_OP + 1 {
            let tries = if self.plan.strategy.all_lane_orders { likely.len() } else { 1 };
            for order in &likely[..tries] {
                for lane in lanes {
                    let asked = |it| {
                        if it == lane {
                            Some(Channel::W)
                        } else {
                            Some(order[it]).filter(|&to| to != Channel::W)
                        }
                    };
                    consider(grant(lanes, Mask::XYZW, asked));
                }
            }
        }
        (best.0, best.1)
    }

    /// What the arguments cost under `order`, or if that is `bound` or more, at least `bound`.
    fn order_cost(&self, op: &Op, order: &Order, lanes: Mask, bound: u32) -> u32 {
        let (part, channels) = rgb_part(order, lanes);
        let mut cost = 0;
        for (index, arg) in op.args[..op.kind.arity()].iter().enumerate() {
            let is_repeat = || op.args[..index].iter().any(|earlier| earlier.equals(arg, part));
            if cost < bound && part.len() > 1 && arg.broadcast(part).is_none() && !is_repeat() {
                cost += self.cost_of(op, &arrange(arg, order, part), channels, bound - cost);
            }
        }
        cost
    }

    /// Cuts `lanes` into parts whose arguments need no copy.
    fn native_parts(&self, op: &Op, order: &Order, mut lanes: Mask) -> ArrayVec<Mask, 3> {
        let mut parts = ArrayVec::new();
        while let Some(first) = lanes.first() {
            let part = lanes.iter().skip(1).fold(Mask::from(first), |part, lane| {
                if self.order_cost(op, order, part | lane, 1) == 0 { part | lane } else { part }
            });
            parts.push(part);
            lanes &= !part;
        }
        parts
    }

    /// Whether gathering the op's scattered arguments might serve another reader too.
    fn is_read_again(&self, op: &Op, lanes: Mask) -> bool {
        op.args[..op.kind.arity()].iter().any(|arg| {
            let is_shared = |it: Operand| !it.is_constant() && self.graph.uses(it.value()) > 1;
            self.spread(arg, lanes) > 3 && arg.all(lanes, is_shared)
        })
    }
}
