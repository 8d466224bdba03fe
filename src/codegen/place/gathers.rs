//! Selects the one op that brings together lanes which no single argument can read.

use super::arguments::Resolver;
use super::operands::{Arguments, add};
use crate::ir::graph::{Operand, Vector};
use crate::ir::machine::{Arrangement, MachineArgument, Operation, RGB, Scalar};
use crate::ir::paired::AluOp;
use crate::ir::program::{Channel, Mask, Select};

impl Resolver<'_> {
    /// One RGB operation that takes each piece of `values` through an argument of its own.
    #[inline(never)]
    pub fn select_gather(&mut self, values: &Vector, channels: Mask, arguments: &mut Arguments) -> Operation {
        let mut pieces = self.locations.pieces(values, channels, self.features);
        if self.features.any_swizzle && !self.graph.has_exact_moves {
            return self.gather_by_sum(values, &mut pieces, arguments);
        }
        let (rest, odd) = (pieces[0], channels & !pieces[0]);
        let mut mask = MachineArgument { negate: true, ..MachineArgument::ZERO };
        if self.features.any_swizzle {
            mask.swizzle.set(odd, Select::One);
        } else {
            // With the odd lane out always negative, one stored mask serves every gather by rotation.
            let signs = Channel::ALL
                .map(|lane| if odd.contains(lane) { Scalar::ANY_NEGATIVE } else { Scalar::ANY_POSITIVE });
            let (slot, swizzle) = self.constants.store_vector(&signs, channels, Arrangement::Rotated);
            mask = MachineArgument { swizzle, ..MachineArgument::UNUSED };
            mask.addresses[RGB][0] = slot.into();
        }
        let other = if odd.is_empty() { rest } else { odd };
        [rest, other].into_iter().for_each(|piece| self.vector(add(arguments), values, piece));
        arguments.push(mask);
        Operation::Alu(AluOp::Cmp)
    }

    /// `(a, 1, 0) * (1, b, 0) + (0, 0, c)`, or with fewer pieces the same without `b`.
    fn gather_by_sum(
        &mut self,
        values: &Vector,
        pieces: &mut [Mask],
        arguments: &mut Arguments,
    ) -> Operation {
        let channels = pieces.iter().fold(Mask::NONE, |all, &piece| all | piece);
        let is_negated = |piece: Mask| values.negated().intersects(piece);
        // The factors share a sign, and of three pieces two have the same.
        while pieces.len() == 3 && is_negated(pieces[0]) != is_negated(pieces[1]) {
            pieces.rotate_left(1);
        }
        let [a, b] = [pieces[0], if pieces.len() == 3 { pieces[1] } else { Mask::NONE }];
        let one = Vector::splat(Operand::ONE.negated_if(is_negated(b)));
        let first = Vector::ZERO.with(a, values).with(b, &one);
        let second = Vector::ONE.with(b, &if is_negated(b) { -*values } else { *values });
        for arg in [first, second, Vector::ZERO.with(channels & !(a | b), values)] {
            self.vector(add(arguments), &arg, channels);
        }
        Operation::Alu(AluOp::Mad)
    }
}
