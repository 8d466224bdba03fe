//! Constants that the CPU computes from other constants, once for each upload.

use super::memo::Key;
use super::op::{Kind, Op};
use super::operand::{OpId, Operand};
use super::store::Graph;
use super::vector::Vector;
use crate::ir::paired::ConstantSource;
use crate::ir::program::{Channel, Mask};

/// The first word of the memo's keys. A step adds the code of its kind, which is not 0.
const KEY: u32 = 1 << 31;

fn pole_key(constant: Operand) -> Key {
    [KEY, Operand::from(constant.value()).bits(), 0, 0]
}

impl Graph {
    /// The constant that one lane of a `kind` makes of the constants `operands`.
    pub fn derive(&mut self, kind: Kind, operands: [Operand; 3]) -> Operand {
        let key = [KEY | kind.code(), operands[0].bits(), operands[1].bits(), operands[2].bits()];
        if *self.memo.entry(key) == Operand::UNDEFINED {
            self.add(Op::new(kind, Mask::X, &operands.map(Vector::splat)));
            let constant = self.add(Op::new(Kind::Derived, Mask::X, &[]));
            self.derived.push(constant);
            *self.memo.entry(key) = constant.lane(Channel::X).into();
            if !self.step_stays_finite(kind, operands) {
                *self.memo.entry(pole_key(constant.lane(Channel::X).into())) = Operand::ONE;
            }
        }
        *self.memo.entry(key)
    }

    /// A number with its sign, or a draw-time constant without its modifiers. Steps go by their place in `derived`.
    #[inline(always)]
    pub fn source_of(&self, constant: Operand) -> ConstantSource {
        let lane = constant.value().lane();
        match (self.number(constant), self[constant.op()].kind) {
            (Some(number), _) => ConstantSource::Value(number.to_bits()),
            (_, Kind::Uniform(index)) => ConstantSource::Uniform(index, lane),
            (_, Kind::State(state)) => ConstantSource::State(state, lane),
            (_, Kind::Derived) => ConstantSource::Derived(self.place_of_step(constant.op())),
            _ => unreachable!("any other constant is a number"),
        }
    }

    fn place_of_step(&self, derived: OpId) -> u16 {
        let place = self.derived.partition_point(|earlier| earlier.index() < derived.index());
        u16::try_from(place).expect("hoisting has a budget")
    }

    /// Whether `constant` is finite if the uniforms are, since no division or logarithm can take it to a pole.
    pub fn stays_finite(&self, constant: Operand) -> bool {
        self[constant.op()].kind != Kind::Derived || self.memo.get(pole_key(constant)) == Operand::UNDEFINED
    }

    fn step_stays_finite(&self, kind: Kind, [a, b, c]: [Operand; 3]) -> bool {
        let is_finite = |operand| self.stays_finite(operand);
        match kind {
            Kind::Rcp | Kind::Rsq | Kind::Lg2 => false,
            Kind::Mad if self.normalises(a, b) || self.normalises(b, a) => is_finite(c),
            Kind::Min
                if is_finite(b) && self.step_args(a, Kind::Max).is_some_and(|[_, low, _]| is_finite(low)) =>
            {
                true
            }
            Kind::Cmp => is_finite(b) && is_finite(c),
            _ => [a, b, c].into_iter().all(is_finite),
        }
    }

    /// Whether `scale` is the reciprocal length of a vector that has this finite `component`.
    fn normalises(&self, scale: Operand, component: Operand) -> bool {
        let Some([square, ..]) = self.step_args(scale, Kind::Rsq) else { return false };
        let terms = core::iter::successors(self.step_args(square.value().into(), Kind::Mad), |term| {
            self.step_args(term[2], Kind::Mad)
        });
        let is_square = |[a, b, _]: &[Operand; 3]| a == b;
        self.stays_finite(component)
            && terms.take(4).take_while(is_square).any(|term| term[0].value() == component.value())
    }

    fn step_args(&self, constant: Operand, kind: Kind) -> Option<[Operand; 3]> {
        let step = (constant.is_plain() && self[constant.op()].kind == Kind::Derived)
            .then(|| self.step_of(constant.op()))?;
        (step.0 == kind).then_some(step.1)
    }

    /// What a [`Kind::Derived`] is computed by: the op just before it, which is in no block.
    pub fn step_of(&self, derived: OpId) -> (Kind, [Operand; 3]) {
        let step = &self.ops[derived.index() - 1];
        (step.kind, step.lane_args(Channel::X))
    }
}
