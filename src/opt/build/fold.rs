//! The graph's basic operations, with the algebra that needs no use counts.

use super::walk::Walk;
use crate::ir::graph::{Guard, Kind, Op, OpId, Operand, Vector, clamp, evaluate, is_exact};
use crate::ir::program::{Channel, Mask};

const UNUSED: Vector = Vector::UNDEFINED;

impl Walk<'_> {
    pub(super) fn splat(&mut self, number: f32) -> Vector {
        Vector::splat(self.graph.intern(number))
    }

    pub(super) fn abs(&self, operand: Operand) -> Operand {
        let plain = operand.value().into();
        if self.graph.is_own_magnitude(plain) { plain } else { operand.abs() }
    }

    #[inline(never)]
    pub(super) fn abs_all(&self, values: Vector, lanes: Mask) -> Vector {
        Vector::from_fn(lanes, |lane| self.abs(values[lane]))
    }

    pub(super) fn add(&mut self, lanes: Mask, a: Vector, b: Vector) -> Vector {
        self.mad(lanes, a, Vector::ONE, b)
    }

    pub(super) fn mul(&mut self, lanes: Mask, a: Vector, b: Vector) -> Vector {
        self.mad(lanes, a, b, Vector::ZERO)
    }

    pub(super) fn mad(&mut self, lanes: Mask, a: Vector, b: Vector, c: Vector) -> Vector {
        let [a, b] = if a.are_numbers(lanes) && !b.are_numbers(lanes) { [b, a] } else { [a, b] };
        if may_simplify(&a, &b, &c).intersects(lanes) || lanes.is_empty() {
            return self.simplified_mad(lanes, [a, b, c]);
        }
        self.plain_mad(lanes, [a, b, c])
    }

    /// Puts numbers in `b` and `c`, and makes a factor of 1 or -1 a plain sum.
    #[inline(never)]
    fn simplified_mad(&mut self, lanes: Mask, [mut a, mut b, mut c]: [Vector; 3]) -> Vector {
        if a.are_numbers(lanes) {
            let product = self.exact_products(lanes, &a, &b);
            [a, b, c] = product.map_or([b, a, c], |product| [c, Vector::ONE, product]);
        }
        if b.is(-Operand::ONE, lanes) {
            (a, b) = (-a, Vector::ONE);
        }
        if b.is(Operand::ONE, lanes) && a.equals(&c, lanes) {
            (b, c) = (self.splat(2.0), Vector::ZERO);
        }
        self.lanewise(Kind::Mad, lanes, &[a, b, c])
    }

    fn exact_products(&mut self, lanes: Mask, a: &Vector, b: &Vector) -> Option<Vector> {
        let mut products = UNUSED;
        for lane in lanes {
            products[lane] = self.fold_mad([a[lane], b[lane], Operand::ZERO])?;
        }
        Some(products)
    }

    pub(super) fn unary(&mut self, kind: Kind, lanes: Mask, a: Vector) -> Vector {
        self.lanewise(kind, lanes, &[a, UNUSED, UNUSED])
    }

    pub(super) fn saturate(&mut self, lanes: Mask, mut a: Vector) -> Vector {
        for (kind, bound) in
            [(Kind::Min, Operand::ONE), (Kind::Max, Operand::ZERO), (Kind::Min, Operand::ONE)]
        {
            a = self.without_bound(lanes, a, kind, bound).unwrap_or(a);
        }
        self.lanewise(Kind::Mov, lanes, &[a, UNUSED, UNUSED])
    }

    /// `x`, if every lane of `a` is `kind(x, bound)`.
    fn without_bound(&self, lanes: Mask, a: Vector, kind: Kind, bound: Operand) -> Option<Vector> {
        let mut inner = UNUSED;
        for lane in lanes {
            let args =
                self.graph.args_of(a[lane], kind).filter(|args| args[1] == bound && a[lane].is_plain())?;
            inner[lane] = args[0];
        }
        Some(inner)
    }

    pub(super) fn extreme(&mut self, kind: Kind, lanes: Mask, mut a: Vector, mut b: Vector) -> Vector {
        if a.are_numbers(lanes) {
            (a, b) = (b, a);
        }
        let is_clamp = match kind {
            Kind::Min => {
                b.is(Operand::ONE, lanes) && a.all(lanes, |operand| self.graph.is_not_negative(operand))
            }
            _ => {
                b.is(Operand::ZERO, lanes) && self.without_bound(lanes, a, Kind::Min, Operand::ONE).is_some()
            }
        };
        if is_clamp { self.saturate(lanes, a) } else { self.lanewise(kind, lanes, &[a, b, UNUSED]) }
    }

    /// The simplest form of "`test` is negative", looking through selects between numbers.
    #[inline(always)]
    pub(super) fn guard(&self, test: Operand) -> Guard {
        let mut guard = Guard { test, when_negative: true };
        while let Some([inner, below, other]) = self.graph.as_select(guard.test)
            && let Some(below) = self.graph.number(below)
            && let Some(other) = self.graph.number(other)
        {
            if (below < 0.0) == (other < 0.0) {
                return Guard { test: if below < 0.0 { -Operand::ONE } else { Operand::ZERO }, ..guard };
            }
            guard = Guard { test: inner, when_negative: guard.when_negative == (below < 0.0) };
        }
        guard
    }

    /// `test < 0 ? below : other`.
    pub(super) fn cmp(
        &mut self,
        lanes: Mask,
        mut test: Vector,
        mut below: Vector,
        mut other: Vector,
    ) -> Vector {
        let mut simple = UNUSED;
        let mut inverted = Mask::NONE;
        for lane in lanes {
            let guard = self.guard(test[lane]);
            simple[lane] = guard.test;
            inverted |= if guard.when_negative { Mask::NONE } else { lane.into() };
        }
        if inverted == lanes {
            (test, below, other) = (simple, other, below);
        } else if inverted.is_empty() {
            test = simple;
        }
        for lane in lanes & !(below.constants() & other.constants()) {
            // Inside an arm of a select, the same test has only one answer.
            for (arm, index) in [(&mut below[lane], 1), (&mut other[lane], 2)] {
                if let Some(inner) = self.graph.as_select(*arm).filter(|inner| inner[0] == test[lane]) {
                    *arm = inner[index];
                }
            }
        }
        // A choice between numbers stays a CMP, since later tests look through those.
        let is_boolean = below.are_numbers(lanes) && other.are_numbers(lanes);
        match (!is_boolean && self.features.forms.cnd).then(|| self.over_half(lanes, test)).flatten() {
            Some(value) => self.lanewise(Kind::Cnd, lanes, &[below, other, value]),
            None => self.lanewise(Kind::Cmp, lanes, &[test, below, other]),
        }
    }

    /// `x`, if every lane of `test` is `0.5 - x`.
    fn over_half(&self, lanes: Mask, test: Vector) -> Option<Vector> {
        let mut value = UNUSED;
        for lane in lanes {
            let [a, b, c] = self.graph.args_of(test[lane], Kind::Mad).filter(|_| !test[lane].is_abs())?;
            let is_half = c.modified_like(test[lane]) == Operand::HALF;
            value[lane] = (b == Operand::ONE && is_half).then(|| -a.modified_like(test[lane]))?;
        }
        Some(value)
    }

    /// `c > 0.5 ? a : b`.
    pub(super) fn cnd(&mut self, lanes: Mask, a: Vector, b: Vector, c: Vector) -> Vector {
        let test = self.add(lanes, -c, Vector::splat(Operand::HALF));
        self.cmp(lanes, test, a, b)
    }

    pub(super) fn transcendental(&mut self, kind: Kind, a: Operand) -> Operand {
        let exact = a.is_number().then(|| self.exact(kind, [a, Operand::ZERO, Operand::ZERO])).flatten();
        let arg = Vector::splat(a).only(Mask::X);
        exact.unwrap_or_else(|| self.wide(self.op(kind, Mask::X, &[arg])).lane(Channel::X).into())
    }

    /// The sum of `a * b` over `positions`.
    pub(super) fn dot(&mut self, positions: Mask, a: Vector, b: Vector) -> Operand {
        let positions = positions & !(a.lanes_of(Operand::ZERO) | b.lanes_of(Operand::ZERO));
        let add_term = |sum, position| self.fold_mad([a[position], b[position], sum]);
        let is_known = a.are_numbers(positions) && b.are_numbers(positions);
        if let Some(sum) = is_known.then(|| positions.iter().try_fold(Operand::ZERO, add_term)).flatten() {
            return sum;
        }
        if let Some(only) = positions.first().filter(|_| positions.len() == 1) {
            return self.mul(Mask::X, Vector::splat(a[only]), Vector::splat(b[only]))[Channel::X];
        }
        let (a, b) = (a.only(positions), b.only(positions));
        // The order is by constants, and then by the first position that differs.
        let first = (!a.agreement(&b)).first().unwrap_or(Channel::X);
        let place = |arg: &Vector| (arg.constants().bits(), arg[first]);
        let args = if place(&a) > place(&b) { [b, a] } else { [a, b] };
        self.wide(Op { positions, ..self.op(Kind::Dot, Mask::X, &args) }).lane(Channel::X).into()
    }

    /// The result of one lane of a lanewise op, if it needs no instruction. A `Mov` here is a clamp.
    pub(super) fn fold(&mut self, kind: Kind, [a, b, c]: [Operand; 3]) -> Option<Operand> {
        let graph = &*self.graph;
        match kind {
            Kind::Mad => self.fold_mad([a, b, c]),
            Kind::Cmp if b == c => Some(b),
            Kind::Cmp => match graph.estimate(a) {
                Some(number) => Some(if number.is_negated() { b } else { c }),
                None => graph.is_not_negative(a).then_some(c),
            },
            Kind::Cnd if a == b => Some(a),
            Kind::Cnd => Some(if graph.number(graph.estimate(c)?)? > 0.5 { a } else { b }),
            Kind::Min | Kind::Max if a == b => Some(a),
            Kind::Min | Kind::Max => {
                let bound = graph.number(b)?;
                let a_is_less = match graph.number(a) {
                    Some(number) => number < bound,
                    None if bound <= 0.0 && graph.is_not_negative(a) => false,
                    None if bound >= 1.0 && graph.is_saturated(a) => true,
                    None => return None,
                };
                Some(if a_is_less == (kind == Kind::Min) { a } else { b })
            }
            Kind::Mov => match graph.number(a) {
                Some(number) => Some(self.graph.intern(clamp(number.into()) as f32)),
                None => graph.is_saturated(a).then_some(a),
            },
            Kind::Frc if a.is_plain() && graph.args_of(a, Kind::Frc).is_some() => Some(a),
            Kind::Frc => self.exact(kind, [a, Operand::ZERO, Operand::ZERO]),
            _ => a.is_constant().then_some(Operand::ZERO),
        }
    }

    fn fold_mad(&mut self, [a, b, c]: [Operand; 3]) -> Option<Operand> {
        match c {
            _ if a == Operand::ZERO || b == Operand::ZERO => Some(c),
            Operand::ZERO if b.unsigned() == Operand::ONE => Some(a.modified_like(b)),
            Operand::ZERO if a.unsigned() == Operand::ONE => Some(b.modified_like(a)),
            _ if b == Operand::ONE && a == -c && !self.precise => Some(Operand::ZERO),
            _ => self.exact(Kind::Mad, [a, b, c]),
        }
    }

    /// The number that `kind` makes of `operands`, if they are numbers and the chip would get just the same.
    fn exact(&mut self, kind: Kind, [a, b, c]: [Operand; 3]) -> Option<Operand> {
        let numbers = [self.graph.number(a)?, self.graph.number(b)?, self.graph.number(c)?];
        is_exact(kind, numbers, self.features).then(|| self.graph.intern(evaluate(kind, numbers) as f32))
    }

    /// Gives an op its place, and works out the lanes whose operands are known, so that branches can be decided.
    #[inline(always)]
    pub(super) fn admit(&mut self, id: OpId, kind: Kind, has_numbers: bool) {
        self.graph.order.push(id);
        if matches!(kind, Kind::Cmp | Kind::Dot | Kind::Frc | Kind::Sin | Kind::Cos) {
            self.graph.landmarks.push(id);
        }
        if (has_numbers || self.graph.has_estimates) && kind.is_alu() {
            self.estimate_lanes(id);
        }
    }

    #[inline(never)]
    fn estimate_lanes(&mut self, id: OpId) {
        let op = self.graph[id];
        for lane in op.lanes {
            let graph = &*self.graph;
            let numbers = |position| {
                let [a, b, c] = op.lane_args(position).map(|operand| graph.number(graph.estimate(operand)?));
                Some([a?, b?, c?])
            };
            let add_term = |sum: f64, position| {
                numbers(position).map(|[a, b, _]| sum + evaluate(Kind::Mad, [a, b, 0.0]))
            };
            let result = match op.kind {
                Kind::Dot => op.positions.iter().try_fold(0.0, add_term),
                kind => numbers(lane).map(|numbers| evaluate(kind, numbers)),
            };
            if let Some(result) = result {
                self.graph
                    .set_estimate(id.lane(lane), if op.saturate { clamp(result) } else { result } as f32);
            }
        }
    }
}

/// The lanes in which a `MAD` may fold or take another form. It spares most sums and products those questions.
fn may_simplify(a: &Vector, b: &Vector, c: &Vector) -> Mask {
    let is_sum = b.reads_of(Operand::ONE.value());
    a.numbers()
        | b.lanes_of(Operand::ZERO)
        | b.lanes_of(-Operand::ONE)
        | (is_sum & (c.lanes_of(Operand::ZERO) | a.plain().agreement(&c.plain())))
}
