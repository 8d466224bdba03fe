//! Copies and constant vectors. One RGB operation gathers from two arguments.

use arrayvec::ArrayVec;

use super::route::ROTATIONS;
use super::{Place, Placer, RegisterId};
use crate::graph::{Kind, Op, OpId, Operand, Sink, Vector};
use crate::program::{Channel, Mask};

impl Placer<'_> {
    /// A move to an output or a join, which no op reads and so any ops can replace.
    pub(super) fn place_final_copy(&mut self, id: OpId) {
        let op = self.graph[id];
        for (register, lanes) in self.lanes_by_register(id) {
            let (mut values, mut channels) = (Vector::UNDEFINED, Mask::NONE);
            for lane in lanes {
                let channel = self.places.channel(id.lane(lane)).unwrap_or(lane);
                (values[channel], channels) = (op.args[0][lane], channels | channel);
            }
            for half in [Mask::XYZ, Mask::W] {
                self.copy(&op, op.sink, &values, channels & half, register);
            }
        }
    }

    /// Copies `values` to `channels`, all in one half, of `register` or of an output. Returns the copies.
    pub(super) fn copy(
        &mut self,
        beside: &Op,
        sink: Sink,
        values: &Vector,
        channels: Mask,
        register: Option<RegisterId>,
    ) -> Vector {
        let (mut values, mut copies) = (*values, Vector::UNDEFINED);
        if !self.locator().can_read(&values, channels) {
            self.unfold_all(&values, channels);
            let constants = channels.filter(|channel| values[channel].is_constant());
            if !self.locator().can_read(&values, constants) {
                let bound = self.bind_constants(&values, constants);
                constants.iter().for_each(|channel| values[channel] = bound[channel]);
            }
        }
        for pair in self.pieces(&values, channels).chunks(2) {
            let op = match *pair {
                [first, second] => self.gather(beside, &values, first, second),
                _ => beside.beside(Kind::Mov, pair[0], &[values]),
            };
            let id = self.add_op(Op { sink, ..op });
            for channel in op.lanes {
                copies[channel] = id.lane(channel).into();
                match register {
                    Some(register) => self.places.put(id.lane(channel), register, channel),
                    None => self.places[id.lane(channel)].place = Place::Lane(channel),
                }
            }
            self.add_task(id, op.lanes);
        }
        copies
    }

    /// Cuts `channels` into sets that one argument each can read, once constants are bound.
    pub(super) fn pieces(&self, values: &Vector, mut channels: Mask) -> ArrayVec<Mask, 3> {
        let mut pieces = ArrayVec::new();
        while let Some(first) = channels.first() {
            let piece = channels.iter().skip(1).fold(Mask::from(first), |piece, channel| {
                let wider = piece | channel;
                if self.locator().can_read(values, wider) { wider } else { piece }
            });
            pieces.push(piece);
            channels &= !piece;
        }
        pieces
    }

    /// An op that takes the `first` lanes through one argument and the `second` through another.
    fn gather(&mut self, beside: &Op, values: &Vector, first: Mask, second: Mask) -> Op {
        let lanes = first | second;
        let only = |piece: Mask, rest| {
            Vector::from_fn(lanes, |it| if piece.contains(it) { values[it] } else { rest })
        };
        if self.features.any_swizzle {
            return beside.beside(
                Kind::Mad,
                lanes,
                &[only(first, Operand::ZERO), Vector::ONE, only(second, Operand::ZERO)],
            );
        }
        // With the odd lane out always negative, one stored mask serves every gather by rotation.
        let (odd, rest) = if first.len() == 1 { (first, second) } else { (second, first) };
        let signs = Vector::from_fn(lanes, |lane| Operand::ONE.negated_if(odd.contains(lane)));
        let signs = self.bind_constants(&signs, lanes);
        beside.beside(
            Kind::Cmp,
            lanes,
            &[signs, only(odd, Operand::UNDEFINED), only(rest, Operand::UNDEFINED)],
        )
    }

    /// The same constants, read from one slot.
    pub(super) fn bind_constants(&mut self, constants: &Vector, lanes: Mask) -> Vector {
        let orders: &[[Channel; 4]] = if self.features.any_swizzle { &[] } else { &ROTATIONS };
        // A number can be stored with either sign, so it follows the draw-time constants or its first lane.
        let uniform = lanes.iter().find(|&lane| !constants[lane].is_number());
        let negate = match uniform {
            Some(lane) => constants[lane].is_negated(),
            None => constants.all(lanes, |it| it.is_negated() || it.is_signless()),
        };
        let is_swizzle =
            |it: Operand| it.select().is_some() && (it.is_signless() || it.is_negated() == negate);
        let stored = lanes.filter(|lane| !(self.features.any_swizzle && is_swizzle(constants[lane])));
        self.bind_in_order(constants, stored, orders, negate)
    }

    pub(super) fn bind_in_order(
        &mut self,
        constants: &Vector,
        lanes: Mask,
        orders: &[[Channel; 4]],
        negate: bool,
    ) -> Vector {
        let is_number = lanes.filter(|lane| constants[lane].is_number());
        let stored = Vector::from_fn(lanes, |lane| match is_number.contains(lane) {
            true => constants[lane].negated_if(negate),
            false => constants[lane].value().into(),
        });
        let (slot, channels) = self.pool.bind(&stored, lanes, orders);
        let id = self.add_op(Op::new(Kind::Slot(slot), Mask::XYZW, &[]));
        let mut bound = *constants;
        for lane in lanes {
            let cell = Operand::from(id.lane(channels[lane]));
            bound[lane] = if is_number.contains(lane) {
                cell.negated_if(negate)
            } else {
                cell.modified_like(constants[lane])
            };
        }
        bound
    }
}
