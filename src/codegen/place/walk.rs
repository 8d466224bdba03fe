//! The forward walk: what each kind of op asks of registers and channels.

use super::locations::RegisterKind;
use super::order::Order;
use super::placer::Placer;
use super::routes::Purpose;
use crate::ir::graph::{Kind, Op, OpId, Operand, Sink, Vector};
use crate::ir::machine::HALVES;
use crate::ir::program::{Channel, Mask};

impl Placer<'_> {
    #[inline(never)]
    pub fn place_all(&mut self) {
        while let Some(&id) = self.graph.order.get(self.reached) {
            self.reached += 1;
            self.place(id);
        }
    }

    #[inline]
    fn place(&mut self, id: OpId) {
        let Op { kind, lanes, sink, .. } = self.graph[id];
        if lanes.is_empty() {
            return;
        }
        if sink == Sink::Free && kind.is_lanewise() && !kind.is_derivative() {
            return self.place_by_register(id, lanes);
        }
        match sink {
            Sink::Free | Sink::Phi(_) => {}
            Sink::Color(_) | Sink::Depth => {
                lanes.iter().for_each(|lane| self.locations[id.lane(lane)].channel = Some(lane))
            }
            Sink::Condition(_) if self.features.forms.any_alu_result => {}
            Sink::Condition(_) => self.locations[id.lane(Channel::X)].channel = Some(Channel::X),
            Sink::Kill => self.locations.put_in_new(id, lanes, Order::IDENTITY, RegisterKind::Whole),
        }
        match kind {
            Kind::Input(_) => self.locations.add_task_in_place(id, lanes, RegisterKind::Ordinary),
            Kind::Lookup(..) => self.place_lookup(id),
            Kind::Dot => self.place_dot(id),
            Kind::Ddx | Kind::Ddy => self.place_derivative(id),
            Kind::Phi => {
                self.for_each_register(id, |placer, lanes| placer.locations.add_task(id, lanes, false))
            }
            _ if !kind.is_lanewise() => self.locations.add_task(id, lanes, false),
            _ => self.place_by_register(id, lanes),
        }
    }

    #[inline(always)]
    fn place_by_register(&mut self, id: OpId, lanes: Mask) {
        if !self.graph.flow.is_straight() && self.locations.of(id).iter().any(|it| it.register.is_some()) {
            return self.for_each_register(id, |placer, lanes| placer.place_lanewise(id, lanes));
        }
        self.place_lanewise(id, lanes)
    }

    /// Visits the op's lanes, cut by the register that each already has. Phis may have claimed different ones.
    fn for_each_register(&mut self, id: OpId, mut visit: impl FnMut(&mut Self, Mask)) {
        let (mut left, registers) =
            (self.graph[id].lanes, self.locations.of(id).map(|location| location.register));
        while let Some(first) = left.first() {
            let lanes = left & Mask::from_fn(|lane| registers[lane] == registers[first]);
            visit(self, lanes);
            left &= !lanes;
        }
    }

    /// Brings `positions` of an argument of `id` into one register, with no modifiers.
    fn deliver_coordinate(&mut self, id: OpId, index: usize, positions: Mask) {
        let op = &self.graph[id];
        if !self.locations.is_coordinate(&op.args[index], positions, self.features) {
            let op = *op;
            self.graph[id].args[index] = self.deliver(&op, &op.args[index], positions, Purpose::Coordinate);
        }
    }

    fn place_lookup(&mut self, id: OpId) {
        let Op { kind, lanes, positions, .. } = self.graph[id];
        (0..kind.arity()).for_each(|index| self.deliver_coordinate(id, index, positions));
        if !self.features.fetch_swizzles {
            self.locations.add_task_in_place(id, lanes, RegisterKind::Whole);
        } else if lanes.len() > 1 {
            self.locations.add_task_in_place(id, lanes, RegisterKind::Ordinary);
        } else {
            self.locations.add_task(id, lanes, false);
        }
    }

    /// Each lane differentiates its own channel of `src0`, so a result goes where its operand is.
    #[inline(never)]
    fn place_derivative(&mut self, id: OpId) {
        let mut left = self.graph[id].lanes;
        if !self.features.forms.inline_derivative_factor {
            self.graph[id].args[1] = Vector::splat(self.stored_minus_one(id));
        }
        let wanted = self.graph[id].args[0];
        self.deliver_coordinate(id, 0, left);
        let operands = self.graph[id].args[0];
        let order =
            Order(Channel::ALL.map(|lane| self.locations[operands[lane].value()].channel.unwrap_or(lane)));
        while !left.is_empty() {
            // Lanes with the same operand would want the same channel.
            let distinct = wanted.distinct(left);
            self.locations.put_in_new(id, distinct, order, RegisterKind::Ordinary);
            let halves = HALVES.map(|half| distinct.filter(|lane| half.contains(order[lane])));
            halves
                .into_iter()
                .filter(|lanes| !lanes.is_empty())
                .for_each(|lanes| self.locations.add_task(id, lanes, false));
            left &= !distinct;
        }
    }

    fn stored_minus_one(&mut self, reader: OpId) -> Operand {
        let reader = self.graph[reader];
        let is_available =
            |stored: &Operand| self.graph.flow.dominates(self.graph[stored.op()].block, reader.block);
        let stored = self.minus_one.filter(is_available).unwrap_or_else(|| {
            let register = self.locations.new_register(RegisterKind::Ordinary);
            self.copy(&reader, &-Vector::ONE, Mask::W, register)[Channel::W]
        });
        *self.minus_one.insert(stored)
    }
}
