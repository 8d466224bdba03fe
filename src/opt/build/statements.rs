//! Runs instructions: reads their operands, and writes their results to registers and outputs.

use super::walk::{GraphBuilder, Reach, Walk};
use crate::base::error::{Error, ErrorKind, Span};
use crate::base::limits;
use crate::ir::graph::{Graph, Kind, Op, Operand, Sink, Vector};
use crate::ir::program::{
    Channel, Constant, Id, Instruction, Mask, Omod, Opcode, OutputBinding, Presubtract, Program, Register,
    Source,
};
use crate::opt::strategy::Plan;

/// Bounds the memory that phis and selects can take, since their number is not linear in the input.
const MAX_OPS: usize = 8 * limits::INSTRUCTIONS;

impl GraphBuilder {
    /// Builds the graph of `program`, which is valid.
    pub fn run(&mut self, program: &Program, plan: &Plan, graph: &mut Graph) -> Result<(), Error> {
        graph.reset(program.instructions.len());
        self.registers.reset();
        self.structure.reset();
        self.computed.reset(2 * program.instructions.len());
        self.loaded.clear();
        self.guards.clear();
        self.loops.clear();
        self.loop_writes.clear();
        self.loop_phis.clear();
        self.escapes.iter_mut().for_each(|escapes| escapes.clear());
        self.long_loops.clear();
        (self.steps, self.uniforms) = (0, 0);
        let (features, span) = (plan.features, Span::default());
        let mut walk =
            Walk { program, plan, features, graph, state: self, span, precise: false, has_spares: false };
        walk.sequence(program.instructions.first())?;
        walk.write_outputs();
        Ok(())
    }
}

impl Walk<'_> {
    /// Runs from `cursor` to the end of its arm, its loop body or the program.
    #[inline(never)]
    pub fn sequence(&mut self, mut cursor: Option<Id>) -> Result<Reach, Error> {
        let list = &self.program.instructions;
        while let Some(at) = cursor {
            let instruction = &list[at];
            cursor = list.next(at);
            self.span = instruction.span;
            self.precise = instruction.precise | self.plan.precise;
            self.count_step()?;
            match instruction.opcode {
                opcode if opcode.has_destination() => self.assign(instruction)?,
                Opcode::If | Opcode::BgnLoop => {
                    let reach = match instruction.opcode {
                        Opcode::If => self.branch(at)?,
                        _ => self.run_loop(at)?,
                    };
                    if reach == Reach::Escapes {
                        return Ok(reach);
                    }
                    cursor = list.next(self.state.structure.construct(list, at).end);
                }
                Opcode::Brk | Opcode::Cont => {
                    self.escape(instruction.opcode)?;
                    return Ok(Reach::Escapes);
                }
                Opcode::Nop => {}
                Opcode::Kil | Opcode::Kilp => self.kill(instruction),
                _ => break,
            }
        }
        Ok(Reach::FallsThrough)
    }

    fn count_step(&mut self) -> Result<(), Error> {
        self.state.steps += 1;
        let (what, limit) = if self.state.steps > limits::UNROLLED_INSTRUCTIONS {
            ("instructions after unrolling", limits::UNROLLED_INSTRUCTIONS)
        } else if self.graph.op_count() > MAX_OPS {
            ("operations after expansion", MAX_OPS)
        } else {
            return Ok(());
        };
        Err(ErrorKind::TooLarge { what, limit }.at(self.span))
    }

    fn assign(&mut self, instruction: &Instruction) -> Result<(), Error> {
        let (opcode, mut lanes) = (instruction.opcode, instruction.destination.mask);
        let is_modified =
            instruction.saturate || instruction.omod != Omod::Mul1 || instruction.alu_result.is_some();
        if is_modified {
            lanes = instruction.computed();
        }
        if lanes.is_empty() {
            return Ok(());
        }
        let mut sources = [Vector::UNDEFINED; 3];
        match instruction.common_positions(lanes) {
            Some(positions) => instruction.for_each_source(
                #[inline(always)]
                |index, source| sources[index] = self.read(source, positions),
            ),
            None => self.read_apart(instruction, lanes, &mut sources),
        }
        if self.has_spares && (opcode != Opcode::Mov || is_modified) {
            sources.iter_mut().for_each(|values| self.skip_spares(values));
        }
        let mut result = match opcode {
            Opcode::Mov => {
                self.graph.has_exact_moves |= self.precise && !is_modified;
                sources[0]
            }
            Opcode::Add => self.add(lanes, sources[0], sources[1]),
            Opcode::Mul => self.mul(lanes, sources[0], sources[1]),
            Opcode::Mad => self.mad(lanes, sources[0], sources[1], sources[2]),
            Opcode::Ddx | Opcode::Ddy | Opcode::Txl | Opcode::Txd => {
                self.check_derivatives(opcode)?;
                self.expand(instruction, lanes, &sources)
            }
            _ => self.expand(instruction, lanes, &sources),
        };
        if is_modified {
            result = self.modify(instruction, lanes, result);
        }
        self.state.registers.write(instruction.destination.register, instruction.destination.mask, result);
        Ok(())
    }

    /// Scales, clamps and tests `lanes` of a result.
    #[inline(never)]
    fn modify(&mut self, instruction: &Instruction, lanes: Mask, mut result: Vector) -> Vector {
        if instruction.omod != Omod::Mul1 {
            let factor = self.splat(instruction.omod.factor());
            result = self.mul(lanes, result, factor);
        }
        if instruction.saturate {
            result = self.saturate(lanes, result);
        }
        if let Some((channel, test)) = instruction.alu_result {
            let holds = self.compare(Mask::X, Vector::splat(result[channel]), test);
            self.state.registers.write(Register::AluResult, Mask::X, holds);
        }
        result
    }

    /// Reads each operand in the positions that `lanes` of the result need of it.
    #[inline(never)]
    fn read_apart(&mut self, instruction: &Instruction, lanes: Mask, sources: &mut [Vector]) {
        for (index, (source, values)) in instruction.sources().iter().zip(sources).enumerate() {
            *values = self.read(source, instruction.positions_read(index, lanes));
        }
    }

    #[inline(always)]
    fn read(&mut self, source: &Source, positions: Mask) -> Vector {
        let Vector([x, y, z, w]) = match source.register {
            _ if source.presubtract.is_some() => self.presubtract(source, positions),
            Register::Temp(_) => self.state.registers.read(source.register).or(&Vector::ZERO),
            register => self.load(register, source.swizzle.channels(positions)),
        };
        let choices = [x, y, z, w, Operand::ZERO, Operand::HALF, Operand::ONE, Operand::ZERO];
        let mut values = Vector(Channel::ALL.map(|at| choices[source.swizzle[at] as usize])).only(positions);
        if source.abs {
            values = self.abs_all(values, positions);
        }
        if source.negate.is_empty() { values } else { values.negated_in(source.negate) }
    }

    /// The value that an `IF` tests.
    pub fn read_condition(&mut self, branch: &Instruction) -> Operand {
        let mut values = [Vector::UNDEFINED];
        self.read_apart(branch, Mask::X, &mut values);
        self.skip_spares(&mut values[0]);
        values[0][branch.sources()[0].scalar_position()]
    }

    #[cold]
    fn presubtract(&mut self, source: &Source, positions: Mask) -> Vector {
        let lanes = source.swizzle.channels(positions);
        let first = self.load(source.register, lanes);
        let Some((presubtract, second)) = source.presubtract else { return first };
        let second = self.load(second, lanes);
        match presubtract {
            Presubtract::Add => self.add(lanes, second, first),
            Presubtract::Subtract => self.add(lanes, second, -first),
            Presubtract::Invert => self.add(lanes, Vector::ONE, -first),
            Presubtract::Bias => {
                let two = self.splat(2.0);
                self.mad(lanes, -first, two, Vector::ONE)
            }
        }
    }

    /// What `register` holds now, in `channels` at least. What was never written reads as 0.
    #[inline(always)]
    fn load(&mut self, register: Register, channels: Mask) -> Vector {
        match register {
            Register::Const(index) => match self.program.constants.get_by_index(index) {
                Some(Constant::Immediate(numbers)) => {
                    Vector::from_fn(channels, |channel| self.graph.intern(numbers[channel]))
                }
                _ if channels.is_empty() => Vector::UNDEFINED,
                Some(&Constant::State(state)) => self.state_constant(state),
                None => self.supplied(limits::INTERFACE_REGISTERS + usize::from(index), Kind::Uniform(index)),
            },
            Register::Input(index) if !channels.is_empty() => self.supplied(index.into(), Kind::Input(index)),
            Register::Literal(literal) => self.splat(literal.value()),
            _ => self.state.registers.read(register).or(&Vector::ZERO),
        }
    }

    /// An input or a uniform, which has `place` among those that are loaded.
    #[inline(always)]
    fn supplied(&mut self, place: usize, kind: Kind) -> Vector {
        if place >= self.state.loaded.len() {
            self.state.loaded.resize(place + 32, None);
        }
        let id = match self.state.loaded[place] {
            Some(id) => id,
            None if matches!(kind, Kind::Input(_)) => self.graph.append(Op::new(kind, Mask::XYZW, &[])),
            None => {
                self.state.uniforms += 1;
                self.graph.add(Op::new(kind, Mask::XYZW, &[]))
            }
        };
        self.state.loaded[place] = Some(id);
        id.results(Mask::XYZW)
    }

    #[inline(never)]
    fn kill(&mut self, instruction: &Instruction) {
        let mut tested = [-Vector::ONE.only(Mask::X)];
        self.read_apart(instruction, Mask::XYZW, &mut tested);
        let lanes = Mask::XYZW.filter(|lane| !self.graph.is_not_negative(tested[0][lane]));
        let tested = self.unless_skipped(lanes, tested[0]);
        let Some(first) = lanes.first() else { return };
        if tested.all(lanes, |operand| self.graph.is_not_negative(operand)) {
            return;
        }
        // The chip tests all four channels, so the spare ones repeat a real one.
        let filled =
            Vector::from_fn(Mask::XYZW, |lane| tested[if lanes.contains(lane) { lane } else { first }]);
        let register = self.write_to(Sink::Kill, Mask::XYZW, filled).results(Mask::XYZW);
        self.append_landmark(Op { positions: Mask::XYZW, ..self.op(Kind::Kill, Mask::X, &[register]) });
    }

    fn write_outputs(&mut self) {
        let bound = if self.program.outputs.is_empty() { limits::COLOR_TARGETS } else { 0 };
        for index in (0..).take(bound).chain(self.program.outputs.iter().map(|(index, _)| index)) {
            let values = self.state.registers.read(Register::Output(index));
            let lanes = !values.lanes_of(Operand::UNDEFINED);
            match self.program.output(index) {
                Some(OutputBinding::Color(target)) if !lanes.is_empty() => {
                    self.write_to(Sink::Color(target), lanes, values);
                }
                Some(OutputBinding::Depth(channel)) if lanes.contains(channel) => {
                    self.write_to(Sink::Depth, Mask::W, Vector::splat(values[channel]));
                }
                // The driver sets up depth output by what the text says, even if no path writes it.
                Some(OutputBinding::Depth(channel)) if self.text_writes(Register::Output(index), channel) => {
                    self.write_to(Sink::Depth, Mask::W, Vector::ZERO);
                }
                _ => {}
            }
        }
    }

    fn text_writes(&self, register: Register, channel: Channel) -> bool {
        let mut destinations = self.program.instructions.iter().map(|instruction| instruction.destination);
        destinations.any(|written| written.register == register && written.mask.contains(channel))
    }
}
