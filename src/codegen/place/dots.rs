//! Arranges the terms of a dot product for `DP3`, `DP4` or `D2A`.
//!
//! Afterwards each term is in the position that the ALU reads it from, and an addend is in `c.z`.

use super::lanes::Shape;
use super::locations::RegisterKind;
use super::order::{Order, OrderSet};
use super::placer::Placer;
use crate::ir::graph::{Kind, Op, OpId, Operand, Vector};
use crate::ir::machine::{HALVES, half_of};
use crate::ir::program::Channel::{self, W, X, Y, Z};
use crate::ir::program::Mask;

impl Placer<'_> {
    pub fn place_dot(&mut self, id: OpId) {
        let op = &self.graph[id];
        let (lanes, addend) = (op.lanes, find_addend(op));

        if op.positions != Mask::XYZ
            || addend.is_some()
            || !self.locations.are_at_hand(&op.args[..2], Mask::XYZ, self.features)
        {
            self.arrange_terms(id, addend);
        }
        self.locations.add_task(id, lanes, false);
    }

    #[inline(never)]
    fn arrange_terms(&mut self, id: OpId, addend: Option<(Channel, Operand)>) {
        let terms =
            self.graph[id].positions & addend.map_or(Mask::XYZW, |(position, _)| !Mask::from(position));
        self.even_out_signs(id, terms);
        let shape = self.best_terms(id, terms);
        self.deliver_args(id, shape);
        let mut order = shape.order;
        (terms & !shape.lanes).iter().for_each(|term| order.0[term] = W);
        let op = &mut self.graph[id];
        op.args = op.args.map(|arg| order.arrange(&arg, terms));
        match terms.len() {
            4 => return self.fit_fourth_term(id),
            2 => op.args[2][Z] = addend.map_or(Operand::ZERO, |(_, addend)| addend),
            _ => {}
        }
        op.positions = Mask::XYZ;
    }

    /// The terms that go to the RGB unit, and their order. A precise sum keeps the order that it has.
    ///
    /// No term is split off as a `MAD`, though that can save a copy: it would be rounded once more.
    fn best_terms(&self, id: OpId, terms: Mask) -> Shape {
        let lanes = if terms == Mask::XYZW { Mask::XYZ } else { terms };
        let orders = match lanes.len() {
            _ if self.graph[id].is_precise() || self.features.any_swizzle => {
                return Shape { lanes, order: Order::packed(lanes), cost: 0 };
            }
            2 => OrderSet::WITHIN_XY,
            _ => OrderSet::ALL,
        };
        self.cheapest_order(id, lanes, Order::packed(lanes), orders, [0; 6])
    }

    /// With arguments on both units, a dot product can need more addresses than one half has.
    fn fit_fourth_term(&mut self, id: OpId) {
        let op = self.graph[id];
        let factors = Vector([op.args[0][W], op.args[1][W], Operand::UNDEFINED, Operand::UNDEFINED]);
        // The RGB arguments take two addresses of a half at most, so there is room unless both factors need it.
        for lane in Mask::XY {
            if self.locations.is_unplaced(factors[lane]) {
                let is_dot = self.graph[factors[lane].op()].kind == Kind::Dot;
                self.locations.pin(factors[lane].value(), if is_dot { X } else { W });
            }
        }
        let [Some(first), Some(second)] = [X, Y].map(|lane| self.locations[factors[lane].value()].cell())
        else {
            return;
        };
        let half = half_of(first.1);
        let reads = |arg: &Vector, register| {
            let is_there = |(held, channel)| held == register && HALVES[half].contains(channel);
            !arg.all(Mask::XYZ, |operand| !self.locations[operand.value()].cell().is_some_and(is_there))
        };
        let is_addressed = |register| op.args[..2].iter().any(|arg| reads(arg, register));
        let may_use_half = |arg: &Vector| {
            let is_elsewhere = |operand: Operand| {
                self.locations[operand.value()].channel.is_some_and(|channel| half_of(channel) != half)
            };
            !arg.all(Mask::XYZ, |operand| is_elsewhere(operand) || operand == Operand::ZERO)
                && !arg.is(Operand::ONE, Mask::XYZ)
        };
        let are_apart = half == half_of(second.1) && first.0 != second.0;
        if are_apart
            && !is_addressed(first.0)
            && !is_addressed(second.0)
            && op.args[..2].iter().all(may_use_half)
        {
            let register = self.locations.new_register(RegisterKind::Ordinary);
            let copies = self.copy(&op, &factors, Mask::XY, register);
            self.graph[id].args[0][W] = copies[X];
            self.graph[id].args[1][W] = copies[Y];
        }
    }
}

/// The term of three that `D2A` can add as it is, from a register of its own.
fn find_addend(op: &Op) -> Option<(Channel, Operand)> {
    if op.positions.len() != 3 || op.is_precise() {
        return None;
    }
    [(0, 1), (1, 0)].into_iter().find_map(|(term, factor)| {
        let ones = op.args[factor].lanes_of(Operand::ONE) & op.positions;
        let position = ones.first().filter(|_| ones.len() == 1)?;
        Some((position, op.args[term][position]))
    })
}
