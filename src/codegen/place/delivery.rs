//! Carries routes out: gets the lanes of one argument or coordinate into places that the hardware can read together.

use super::locations::RegisterKind;
use super::placer::Placer;
use super::routes::{Purpose, Request, Route};
use crate::ir::graph::{Op, Value, Vector};
use crate::ir::program::Channel::W;
use crate::ir::program::Mask;

impl Placer<'_> {
    /// Operands equal to `lanes` of `wanted` that `reader` can read as one.
    pub fn deliver(&mut self, reader: &Op, wanted: &Vector, lanes: Mask, purpose: Purpose) -> Vector {
        let request = self.request(reader, wanted, lanes, purpose);
        let route = self.routes(&request).unordered(&request);
        let routed = self.follow(reader, &request, route);
        Vector::from_fn(lanes, |lane| {
            let twin = (request.values.lanes_of(request.values[lane]) & request.lanes).first();
            let source = if request.lanes.contains(lane) { Some(lane) } else { twin };
            source.map_or(wanted[lane], |source| routed[source].modified_like(request.modifier))
        })
    }

    /// Carries out `route`, and returns the operand that is now in each lane's channel.
    fn follow(&mut self, reader: &Op, request: &Request, Route { base, layout }: Route) -> Vector {
        let is_argument = request.purpose == Purpose::Argument;
        let base = base.unwrap_or_else(|| self.locations.new_register(RegisterKind::Ordinary));
        let (mut routed, mut missing) = (request.values, Mask::NONE);
        for lane in request.lanes {
            let (operand, channel) = (request.values[lane], layout[lane]);
            let any_register = is_argument && channel == W;
            let own = Some(operand.value()).filter(|_| operand.is_plain());
            let is_there = |value: &Value| {
                self.locations[*value]
                    .cell()
                    .is_some_and(|cell| cell.1 == channel && (any_register || cell.0 == base))
            };
            match own.filter(is_there).or_else(|| self.copy_for(reader, operand).filter(is_there)) {
                Some(value) => routed[lane] = value.into(),
                None if any_register
                    && self.features.any_swizzle
                    && operand.is_constant()
                    && operand.is_plain() => {}
                None => missing |= lane,
            }
        }
        for half in [missing.filter(|lane| layout[lane] != W), missing.filter(|lane| layout[lane] == W)] {
            if half.is_empty() {
                continue;
            }
            let is_apart = is_argument && layout.image(half) == Mask::W;
            let register = if is_apart { self.locations.new_register(RegisterKind::Ordinary) } else { base };
            for lane in half & request.unplaced {
                self.locations.put(request.values[lane].value(), register, layout[lane]);
            }
            let copied = half & !request.unplaced;
            if copied.is_empty() {
                continue;
            }
            let copies =
                self.copy(reader, &layout.arrange(&request.values, copied), layout.image(copied), register);
            for lane in copied {
                let original = request.values[lane];
                routed[lane] = copies[layout[lane]];
                if !original.is_abs() && original.select().is_none() {
                    self.locations[original.value()].copy = routed[lane].negated_if(original.is_negated());
                }
            }
        }
        routed
    }
}
