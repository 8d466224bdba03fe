//! Each source opcode in terms of what the chip has.

use super::walk::Walk;
use crate::base::error::Error;
use crate::ir::graph::{Kind, Op, Operand, Precision, Vector, evaluate};
use crate::ir::paired::FetchOp;
use crate::ir::program::Channel::{W, X, Y, Z};
use crate::ir::program::{Instruction, Mask, Opcode, Sampler, StateConstant, Test, TextureTarget};

impl Walk<'_> {
    /// The `lanes` of an instruction's result, before its output modifiers, unless it is a move, a sum or a product.
    #[inline(always)]
    pub(super) fn expand(&mut self, instruction: &Instruction, lanes: Mask, sources: &[Vector; 3]) -> Vector {
        let [a, b, c] = *sources;
        let scalar = |index: usize| sources[index][instruction.sources()[index].scalar_position()];
        match instruction.opcode {
            Opcode::Abs => self.abs_all(a, lanes),
            Opcode::Sub => self.add(lanes, a, -b),
            Opcode::Lrp => self.blend(lanes, a, b, c),
            Opcode::Min => self.extreme(Kind::Min, lanes, a, b),
            Opcode::Max => self.extreme(Kind::Max, lanes, a, b),
            Opcode::Cmp => self.cmp(lanes, a, b, c),
            Opcode::Cnd => self.cnd(lanes, a, b, c),
            Opcode::Frc => self.unary(Kind::Frc, lanes, a),
            Opcode::Flr => self.floor(lanes, a),
            Opcode::Ceil => -self.floor(lanes, -a),
            Opcode::Trunc => {
                let magnitude = self.floor(lanes, a.abs());
                self.cmp(lanes, a, -magnitude, magnitude)
            }
            Opcode::Round => {
                let shifted = self.add(lanes, a, Vector::splat(Operand::HALF));
                self.floor(lanes, shifted)
            }
            Opcode::Ssg => {
                let positive = self.compare(lanes, -a, Test::Negative);
                self.cmp(lanes, a, -Vector::ONE, positive)
            }
            Opcode::Slt => self.relate(lanes, a, b, Test::Negative),
            Opcode::Sgt => self.relate(lanes, b, a, Test::Negative),
            Opcode::Sge => self.relate(lanes, a, b, Test::NotNegative),
            Opcode::Sle => self.relate(lanes, b, a, Test::NotNegative),
            Opcode::Seq => self.relate(lanes, a, b, Test::Zero),
            Opcode::Sne => self.relate(lanes, a, b, Test::NotZero),
            Opcode::Ddx => self.derivative(Kind::Ddx, lanes, a),
            Opcode::Ddy => self.derivative(Kind::Ddy, lanes, a),
            Opcode::Rcp => Vector::splat(self.transcendental(Kind::Rcp, scalar(0))),
            Opcode::Rsq => Vector::splat(self.transcendental(Kind::Rsq, self.abs(scalar(0)))),
            Opcode::Ex2 => Vector::splat(self.transcendental(Kind::Ex2, scalar(0))),
            Opcode::Lg2 => Vector::splat(self.transcendental(Kind::Lg2, scalar(0))),
            Opcode::Pow => Vector::splat(self.power(scalar(0), scalar(1), false)),
            Opcode::Sin => Vector::splat(self.wave(Kind::Sin, scalar(0))),
            Opcode::Cos => Vector::splat(self.wave(Kind::Cos, scalar(0))),
            Opcode::Scs => self.sine_and_cosine(lanes, scalar(0)),
            Opcode::Dp2 => Vector::splat(self.dot(Mask::XY, a, b)),
            Opcode::Dp3 => Vector::splat(self.dot(Mask::XYZ, a, b)),
            Opcode::Dp4 => Vector::splat(self.dot(Mask::XYZW, a, b)),
            Opcode::Dph => Vector::splat(self.dot(Mask::XYZW, Vector([a[X], a[Y], a[Z], Operand::ONE]), b)),
            Opcode::Dp2a => {
                let product = Vector::splat(self.dot(Mask::XY, a, b));
                Vector::splat(self.add(Mask::X, product, Vector::splat(c[Z]))[X])
            }
            Opcode::Xpd => self.cross(lanes, a, b),
            Opcode::Dst => Vector([Operand::ONE, self.mul(lanes & Mask::Y, a, b)[Y], a[Z], b[W]]),
            Opcode::Lit => self.lighting(lanes, a),
            _ => match instruction.sampler {
                Some(sampler) => self.lookup(instruction.opcode, sampler, *sources),
                None => Vector::UNDEFINED,
            },
        }
    }

    /// 1 where `value` passes the test, and 0 elsewhere.
    pub(super) fn compare(&mut self, lanes: Mask, value: Vector, test: Test) -> Vector {
        let tested = match test {
            Test::Negative | Test::NotNegative => value,
            Test::Zero | Test::NotZero => -self.abs_all(value, lanes),
        };
        match test {
            Test::Negative | Test::NotZero => self.cmp(lanes, tested, Vector::ONE, Vector::ZERO),
            Test::NotNegative | Test::Zero => self.cmp(lanes, tested, Vector::ZERO, Vector::ONE),
        }
    }

    fn relate(&mut self, lanes: Mask, a: Vector, b: Vector, test: Test) -> Vector {
        let difference = self.add(lanes, a, -b);
        self.compare(lanes, difference, test)
    }

    fn floor(&mut self, lanes: Mask, a: Vector) -> Vector {
        let fraction = self.unary(Kind::Frc, lanes, a);
        self.add(lanes, a, -fraction)
    }

    fn blend(&mut self, lanes: Mask, weight: Vector, to: Vector, from: Vector) -> Vector {
        if weight.all(lanes, |operand| self.graph.is_boolean(operand)) {
            return self.cmp(lanes, -weight, to, from);
        }
        if !self.precise && !weight.are_numbers(lanes) {
            let span = self.add(lanes, to, -from);
            return self.mad(lanes, weight, span, from);
        }
        let rest = self.add(lanes, -weight, Vector::ONE);
        let kept = self.mul(lanes, rest, from);
        self.mad(lanes, weight, to, kept)
    }

    fn cross(&mut self, lanes: Mask, a: Vector, b: Vector) -> Vector {
        let yzx = |v: Vector| Vector([v[Y], v[Z], v[X], Operand::UNDEFINED]);
        let second = self.mul(lanes & Mask::XYZ, yzx(yzx(a)), yzx(b));
        let mut result = self.mad(lanes & Mask::XYZ, yzx(a), yzx(yzx(b)), -second);
        result[W] = Operand::ZERO;
        result
    }

    fn power(&mut self, base: Operand, exponent: Operand, defines_zero_to_zero: bool) -> Operand {
        let exponent = Vector::splat(exponent);
        let logarithm = Vector::splat(self.transcendental(Kind::Lg2, base));
        let mut scaled = self.mul(Mask::X, logarithm, exponent);
        if defines_zero_to_zero && !self.features.zero_times_anything {
            scaled = self.cmp(Mask::X, -exponent.abs(), scaled, Vector::ZERO);
        }
        self.transcendental(Kind::Ex2, scaled[X])
    }

    fn lighting(&mut self, lanes: Mask, a: Vector) -> Vector {
        let clamped =
            self.extreme(Kind::Max, Mask::XY.filter(|lane| a[lane] != Operand::UNDEFINED), a, Vector::ZERO);
        let mut highlight = Vector::UNDEFINED;
        if lanes.contains(Z) {
            let limit = self.splat(128.0);
            let exponent = self.extreme(Kind::Max, Mask::W, a, -limit);
            let exponent = self.extreme(Kind::Min, Mask::W, exponent, limit);
            let power = Vector::splat(self.power(clamped[Y], exponent[W], true));
            highlight = self.cmp(Mask::X, -a, power, Vector::ZERO);
        }
        Vector([Operand::ONE, clamped[X], highlight[X], Operand::ONE])
    }

    fn sine_and_cosine(&mut self, lanes: Mask, radians: Operand) -> Vector {
        let per_radian = self.splat(0.5 / core::f32::consts::PI);
        let turns = self.mul(Mask::X, Vector::splat(radians), per_radian);
        let turns = self.unary(Kind::Frc, Mask::X, turns)[X];
        Vector::from_fn(lanes, |lane| match lane {
            X => self.wave(Kind::Cos, turns),
            Y => self.wave(Kind::Sin, turns),
            _ => Operand::ZERO,
        })
    }

    /// The sine or cosine of `turns`.
    fn wave(&mut self, kind: Kind, turns: Operand) -> Operand {
        if self.features.trigonometry {
            return self.transcendental(kind, turns);
        }
        let wave = self.parabolic_wave(kind, turns);
        // If the result is folded, it may as well be the true one.
        if let Some(turns) = self.graph.estimate(turns).and_then(|turns| self.graph.number(turns))
            && !wave.is_constant()
        {
            let exact = evaluate(kind, [turns, 0.0, 0.0]) as f32;
            self.graph.set_estimate(wave.value(), if wave.is_negated() { -exact } else { exact });
        }
        wave
    }

    /// A parabola through each half wave, then refined.
    fn parabolic_wave(&mut self, kind: Kind, turns: Operand) -> Operand {
        let mut phase = Vector::splat(turns);
        if !self.graph.is_saturated(turns) {
            phase = self.unary(Kind::Frc, Mask::X, phase);
        }
        let (two, four, refinement) = (self.splat(2.0), self.splat(4.0), self.splat(0.225));
        // In half turns from a zero of the wave.
        let mut centred = self.mad(Mask::X, -phase, two, Vector::ONE);
        if kind == Kind::Cos {
            centred = self.add(Mask::X, centred.abs(), Vector::splat(-Operand::HALF));
        }
        let arch = self.mad(Mask::X, -centred, centred.abs(), centred);
        let parabola = self.mul(Mask::X, arch, four);
        let error = self.mad(Mask::X, parabola, parabola.abs(), -parabola);
        self.mad(Mask::X, error, refinement, parabola)[X]
    }

    fn derivative(&mut self, kind: Kind, lanes: Mask, a: Vector) -> Vector {
        match self.features.derivatives {
            true => self.lanewise(kind, lanes, &[a, -Vector::ONE, Vector::UNDEFINED]),
            false => Vector::ZERO,
        }
    }

    /// Refuses an opcode that needs derivatives, unless the chip has them.
    pub(super) fn check_derivatives(&self, opcode: Opcode) -> Result<(), Error> {
        Err(self.unsupported(match opcode {
            _ if self.features.derivatives => return Ok(()),
            Opcode::Txl => "lookups at an explicit level (TXL)",
            Opcode::Txd => "lookups with gradients (TXD)",
            _ if self.plan.zero_derivatives => return Ok(()),
            _ => "derivatives (DDX and DDY)",
        }))
    }

    fn lookup(&mut self, opcode: Opcode, mut sampler: Sampler, mut sources: [Vector; 3]) -> Vector {
        let op = match opcode {
            Opcode::Txp if sources[0][W] != Operand::ONE => FetchOp::Txp,
            Opcode::Txb if sources[0][W] != Operand::ZERO => FetchOp::Txb,
            Opcode::Txl => FetchOp::Txl,
            Opcode::Txd => FetchOp::Txd,
            _ => FetchOp::Tex,
        };
        if sampler.target == TextureTarget::Rect && !self.features.unscaled_coordinates {
            let factor = self.state_constant(StateConstant::TexrectFactor(sampler.unit));
            let scaled = self.mul(Mask::XY, sources[0], factor);
            sources[0] = sources[0].with(Mask::XY, &scaled);
            sampler.target = TextureTarget::D2;
        }
        sampler.shadow = false;
        let reads_w = matches!(op, FetchOp::Txp | FetchOp::Txb | FetchOp::Txl);
        let positions = sampler.target.coordinates() | if reads_w { Mask::W } else { Mask::NONE };
        let args = sources.map(|source| source.only(positions));
        let lookup = self.op(Kind::Lookup(op, sampler), Mask::XYZW, &args);
        self.wide(Op { positions, precision: Precision::Free, ..lookup }).results(Mask::XYZW)
    }
}
