//! Chooses the lane of the ALU in which each scalar of an op is computed.

use arrayvec::ArrayVec;

use super::route::{ALPHA_OP, IMPOSSIBLE, Purpose, RGB_OP};
use super::{Placer, Role};
use crate::graph::{Kind, Op, OpId, Operand, Vector};
use crate::program::{Channel, Mask};

/// For each of an op's lanes, the ALU lane that it goes to. No two share one.
type Order = [Channel; 4];

/// What it costs to put a result where a reader does not want it.
const UNWISHED: u32 = 3;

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
    pub(super) fn place_lanewise(&mut self, id: OpId) {
        let mut left = self.graph[id].lanes;
        while let Some(first) = left.first() {
            // Joins may have claimed lanes for different registers.
            let register = self.places.register(id.lane(first));
            let lanes = left.filter(|lane| self.places.register(id.lane(lane)) == register);
            left &= !lanes;
            if lanes.len() == 1 {
                self.finish_task(id, lanes, &Channel::ALL);
            } else {
                self.place_vector(id, lanes);
            }
        }
    }

    fn place_vector(&mut self, id: OpId, lanes: Mask) {
        self.even_out_signs(id, lanes);
        self.prefer_copies(id, lanes);
        let op = self.graph[id];
        let is_fixed = lanes.iter().any(|lane| self.places.channel(id.lane(lane)).is_some());
        let (order, cost) = if is_fixed {
            let order = Channel::ALL.map(|lane| self.places.channel(id.lane(lane)).unwrap_or(lane));
            (order, self.order_cost(&op, &order, lanes))
        } else {
            self.best_order(id, lanes, if lanes.len() == 4 { Mask::XYZW } else { Mask::XYZ })
        };
        let (rgb, _) = rgb_part(&order, lanes);
        if rgb.len() > 1 && !is_fixed {
            let register = self.places.new_register(Role::Ordinary);
            rgb.iter().for_each(|lane| self.places.put(id.lane(lane), register, order[lane]));
        }
        let mut parts = ArrayVec::from_iter([rgb]);
        if cost >= RGB_OP {
            let native = self.native_parts(&op, &order, rgb);
            if RGB_OP * (native.len() as u32 - 1) < cost + u32::from(!self.is_read_again(&op, rgb)) {
                parts = native;
            }
        }
        for part in parts.into_iter().chain([lanes & !rgb]).filter(|part| !part.is_empty()) {
            self.finish_task(id, part, &order);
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
        self.add_task(id, lanes);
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
            let negated = lanes.filter(|lane| op.args[signed][lane].is_negated());
            if negated.is_empty() || negated == lanes || self.graph.are_numbers(&op.args[signed], lanes) {
                continue;
            }
            let others_negated = lanes.filter(|lane| op.args[other][lane].is_negated());
            if self.graph.are_numbers(&op.args[other], lanes)
                || [negated, lanes & !negated].contains(&others_negated)
            {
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
            if arg.all(lanes, |it| self.places[it.value()].copy().is_none()) || arg.broadcast(lanes).is_some()
            {
                continue;
            }
            let copied = Vector::from_fn(lanes, |lane| {
                let copy = self.copy_for(op, arg[lane].value());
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
        let mut tried = ArrayVec::<Order, 48>::new();
        let mut consider = |order: Order| {
            let in_alpha = lanes.len() < 4 && lanes.iter().any(|lane| order[lane] == Channel::W);
            let unwished = lanes.iter().any(|lane| wish(lane).is_some_and(|wish| wish != order[lane]));
            let penalty = UNWISHED * u32::from(unwished) + (ALPHA_OP + 1) * u32::from(in_alpha);
            if penalty < best.2 && !tried.contains(&order) && tried.try_push(order).is_ok() {
                let cost = self.order_cost(op, &order, lanes);
                if cost + penalty < best.2 {
                    best = (order, cost, cost + penalty);
                }
            }
            best.2
        };
        let wished = grant(lanes, allowed, wish);
        if consider(wished) > 0 {
            let mut likely = ArrayVec::<Order, 4>::from_iter([wished]);
            if !self.features.any_swizzle {
                let vectors = op.args[..op.kind.arity()].iter().filter(|arg| arg.broadcast(lanes).is_none());
                likely.extend(vectors.filter_map(|arg| self.native_order(arg, lanes, allowed)));
            }
            let reach = if is_lanewise { Mask::XYZW } else { allowed };
            for order in likely {
                consider(order);
                for lane in lanes.iter().filter(|_| reach.contains(Channel::W)) {
                    consider(grant(lanes, reach, |it| {
                        if it == lane {
                            Some(Channel::W)
                        } else {
                            Some(order[it]).filter(|&to| to != Channel::W)
                        }
                    }));
                }
            }
            if self.plan.strategy.all_lane_orders && !self.features.any_swizzle {
                for code in 0..256_usize {
                    let order = [0, 2, 4, 6].map(|shift| Channel::from_bits(code >> shift));
                    if order.into_iter().collect::<Mask>() == Mask::XYZW {
                        consider(grant(lanes, reach, |lane| Some(order[lane])));
                    }
                }
            }
        }
        (best.0, best.1)
    }

    /// The order in which R300 reads `arg` most easily: straight, or as `wzy` if `w` is among its channels.
    fn native_order(&self, arg: &Vector, lanes: Mask, allowed: Mask) -> Option<Order> {
        let at = self.locator();
        let channel = |lane: Channel| match self.places[arg[lane].value()].place {
            super::Place::Presubtract { sources, .. } => at.locate(sources[0]).1,
            _ => self.places.channel(arg[lane].value()),
        };
        let held: Mask = lanes.iter().filter_map(channel).collect();
        let is_reversed = held.contains(Channel::W) && lanes.len() < 4;
        let shift = if allowed == Mask::XY && held.contains(Channel::Z) {
            1 + usize::from(held.contains(Channel::X))
        } else {
            0
        };
        let lane_for = |held: Channel| match is_reversed {
            true => Channel::from_bits(3 - held.index()),
            false if held == Channel::W => held,
            false => Channel::from_bits((held.index() + 3 - shift) % 3),
        };
        (!held.is_empty()).then(|| grant(lanes, allowed, |lane| channel(lane).map(lane_for)))
    }

    fn order_cost(&self, op: &Op, order: &Order, lanes: Mask) -> u32 {
        let (part, channels) = rgb_part(order, lanes);
        let mut cost = 0;
        for (index, arg) in op.args[..op.kind.arity()].iter().enumerate() {
            let is_repeat = op.args[..index].iter().any(|earlier| earlier.equals(arg, part));
            if arg.broadcast(part).is_none() && !is_repeat && !part.is_empty() {
                cost += self.cost_of(op, &arrange(arg, order, part), channels);
            }
        }
        cost
    }

    /// Cuts `lanes` into parts whose arguments need no copy.
    fn native_parts(&self, op: &Op, order: &Order, mut lanes: Mask) -> ArrayVec<Mask, 3> {
        let mut parts = ArrayVec::new();
        while let Some(first) = lanes.first() {
            let part = lanes.iter().skip(1).fold(Mask::from(first), |part, lane| {
                if self.order_cost(op, order, part | lane) == 0 { part | lane } else { part }
            });
            parts.push(part);
            lanes &= !part;
        }
        parts
    }

    /// Whether gathering the op's scattered arguments might serve another reader too.
    fn is_read_again(&self, op: &Op, lanes: Mask) -> bool {
        op.args[..op.kind.arity()].iter().any(|arg| {
            let is_shared = |it: Operand| !self.graph.is_constant(it) && self.graph.uses(it.value()) > 1;
            self.spread(arg, lanes) > 3 && arg.all(lanes, is_shared)
        })
    }
}
