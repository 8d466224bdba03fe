//! Moves: those that the program asks for, and the copies that bring an argument's lanes together.

use alloc::format;
use alloc::vec::Vec;

use super::locations::Locations;
use super::order::Order;
use super::placer::Placer;
use crate::ir::graph::{Kind, Op, OpId, Operand, Value, Vector};
use crate::ir::machine::Temp;
use crate::ir::program::Mask;

impl Placer<'_> {
    /// Copies `values` to `channels`, all in one half, of `register`. Returns the copies.
    pub fn copy(&mut self, reader: &Op, values: &Vector, channels: Mask, register: Temp) -> Vector {
        if self.plan.is_shown {
            self.log_copy(reader, values, channels, register);
        }
        let id = self.add_op(reader.beside(Kind::Mov, channels, &[values.only(channels)]));
        channels.iter().for_each(|channel| self.locations.put(id.lane(channel), register, channel));
        self.add_move_tasks(id, channels, Order::IDENTITY);
        id.results(channels)
    }

    /// Says why a copy is made, in the terms of the listing after `place`.
    #[cold]
    fn log_copy(&self, reader: &Op, values: &Vector, channels: Mask, register: Temp) {
        let name = |operand: Operand| {
            let (sign, bar) =
                (if operand.is_negated() { "-" } else { "" }, if operand.is_abs() { "|" } else { "" });
            match self.locations[operand.value()].cell() {
                _ if operand.is_constant() => "a constant".into(),
                Some((register, channel)) => format!("{sign}{bar}{register:?}.{channel}{bar}"),
                None => format!("{sign}{bar}a scalar{bar}"),
            }
        };
        log::debug!(
            "line {}: {register:?}.{channels} is a copy of ({}), since one {} cannot read its lanes where they lie",
            reader.line,
            channels.iter().map(|channel| name(values[channel])).collect::<Vec<_>>().join(", "),
            if reader.kind.is_fetch() { "lookup" } else { "argument" }
        );
    }

    /// Adds the tasks for `lanes` of a move, which `order` sends to one half.
    pub fn add_move_tasks(&mut self, id: OpId, lanes: Mask, order: Order) {
        let (values, channels) = (order.arrange(&self.graph[id].args[0], lanes), order.image(lanes));
        let locations: &mut Locations = self.locations;
        if locations.can_read(&values, channels, self.features) {
            return locations.add_task(id, lanes, false);
        }
        match lanes.first() {
            Some(odd)
                if !locations
                    .gatherable(&values, channels, self.features, self.graph.has_exact_moves)
                    .contains(0) =>
            {
                locations.add_task(id, lanes & !Mask::from(odd), true);
                locations.add_task(id, odd.into(), false);
            }
            _ => locations.add_task(id, lanes, true),
        }
    }

    /// A copy that holds `operand`, modifiers applied, and that `reader` can use.
    #[inline(always)]
    pub fn copy_for(&self, reader: &Op, operand: Operand) -> Option<Value> {
        let copy = Some(self.locations[operand.value()].copy)
            .filter(|&copy| copy != Operand::ZERO)?
            .modified_like(operand);
        (copy.is_plain() && self.graph.flow.dominates(self.graph[copy.op()].block, reader.block))
            .then(|| copy.value())
    }
}
