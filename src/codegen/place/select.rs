//! Makes a machine op of each task.

use arrayvec::ArrayVec;

use super::arguments::{Resolver, Tables};
use super::locations::{Location, Locations, RegisterKind, Task};
use super::presubtract::Folds;
use crate::base::id::{EntityId, IdVec, restart};
use crate::ir::graph::{Graph, Kind, Op, Operand, Sink, Vector};
use crate::ir::machine::{
    Address, Arrangement, MachineArgument, MachineOp, MachineOpId, MachineProgram, Operation, Pending, RGB,
    Scalar, Unit, Write,
};
use crate::ir::paired::{AluOp, FetchOp};
use crate::ir::program::Channel::{self, W, X, Z};
use crate::ir::program::{Mask, Omod, Select, Swizzle, TextureTarget};
use crate::opt::strategy::Plan;

type Arguments = ArrayVec<MachineArgument, 4>;

/// The unit that a lanewise op needs, by the channels that it writes.
const UNITS: [Unit; 16] = {
    let mut units = [Unit::Rgb; 16];
    (units[0], units[Mask::W.bits() as usize]) = (Unit::Either, Unit::Alpha);
    units
};

/// The step's buffers.
#[derive(Default)]
pub struct Selector {
    tables: Tables,
}

impl Selector {
    #[inline(never)]
    pub fn run(
        &mut self,
        graph: &Graph,
        locations: &mut Locations,
        folds: &Folds,
        plan: &Plan,
        machine: &mut MachineProgram,
    ) {
        let tables = &mut self.tables;
        tables.machine_ops.reset(locations.tasks.len(), None);
        tables.fold_addresses.reset(folds.len(), Default::default());
        restart(&mut machine.ops, locations.tasks.len());
        machine.dependences.clear();
        machine.last_uses.reset(locations.tasks.len(), None);
        machine.constants.clear();
        machine.flow.copy_from(&graph.flow);

        let (tasks, is_frugal) = (core::mem::take(&mut locations.tasks), plan.strategy.frugal_constants);
        let mut resolver = Resolver {
            graph,
            locations,
            folds,
            features: plan.features,
            tables,
            constants: &mut machine.constants,
            dependences: &mut machine.dependences,
            last_uses: &mut machine.last_uses,
            user: MachineOpId::new(0),
            first_dependence: 0,
            has_fold: false,
        };
        for (id, &task) in tasks.ids().zip(tasks.iter()) {
            let (mut op, rescaled);
            op = &graph[task.op];
            if is_frugal {
                rescaled = resolver.with_scale_as_omod(op);
                op = rescaled.as_ref().unwrap_or(op);
            }
            resolver.tables.machine_ops[id] = match folds.of(id) {
                Some((fold_id, fold)) => {
                    resolver.address_fold(fold_id, fold, task.lanes);
                    resolver.locations.displace(task);
                    continue;
                }
                None => Some(resolver.select(task, op, &mut machine.ops)),
            };
        }
        locations.tasks = tasks;
        machine.last_uses.truncate(machine.ops.len());
        if is_frugal {
            store_scalars_once(machine, plan);
        }
        machine.free_channels.clear();
        machine.free_channels.extend(locations.all_free_channels());
    }
}

/// Gives each pending constant one place, in the holes that the vectors have left. The scheduler would store it
/// again whenever that let two ops pair.
#[cold]
fn store_scalars_once(machine: &mut MachineProgram, plan: &Plan) {
    // Three plain arguments fit an instruction whichever halves they read.
    let has_room = |op: &&mut MachineOp| {
        op.arguments.len() < 4
            && op
                .arguments
                .iter()
                .all(|argument| argument.addresses.iter().all(|half| half[1] == Address::NONE))
    };
    for argument in machine.ops.iter_mut().filter(has_room).flat_map(|op| &mut op.arguments) {
        if let Pending::Constant(scalar) = argument.pending
            && !(plan.features.inline_literals && scalar.literal().is_some())
        {
            let cell = machine
                .constants
                .find(Mask::XYZW, scalar)
                .unwrap_or_else(|| machine.constants.store(Mask::XYZW, scalar));
            argument.settle_constant(cell.slot.into(), cell.channel, cell.is_negated);
        }
    }
}

impl Resolver<'_> {
    /// Adds the machine op of `task` to `ops`.
    #[inline(always)]
    fn select(&mut self, task: Task, op: &Op, ops: &mut IdVec<MachineOpId, MachineOp>) -> MachineOpId {
        (self.user, self.first_dependence) = (ops.next_id(), self.dependences.len());
        ops.push(MachineOp {
            omod: op.omod,
            saturate: op.saturate,
            keeps_form: op.sink == Sink::Kill,
            block: op.block,
            line: op.line,
            ..MachineOp::blank()
        });
        let Some(selected) = ops.last_mut() else { unreachable!("it has just been added") };
        let is_moved = self.destination(task, op, selected);
        let (arguments, channels) = (&mut selected.arguments, selected.channels);
        selected.unit = UNITS[usize::from(channels.bits() & 15)];
        selected.operation = match op.kind {
            Kind::Input(input) => {
                selected.unit = Unit::None;
                Operation::Input(input)
            }
            Kind::Phi => {
                selected.unit = Unit::None;
                Operation::Phi
            }
            Kind::Lookup(..) | Kind::Kill => self.select_fetch(task, op, selected),
            Kind::Dot => {
                if (channels | op.positions).contains(W) {
                    selected.unit = Unit::Both;
                }
                self.select_dot(op, arguments)
            }
            kind if kind.is_transcendental() => {
                if channels != Mask::W {
                    selected.unit = Unit::Both;
                }
                self.select_transcendental(op, arguments)
            }
            _ if is_moved || task.gathers => self.select_rearranged(task, op, channels, arguments),
            _ => self.select_lanewise(op, &op.args, task.lanes, arguments),
        };
        selected.dependences = self.first_dependence as u32..self.dependences.len() as u32;
        self.user
    }

    #[inline(never)]
    fn select_transcendental(&mut self, op: &Op, arguments: &mut Arguments) -> Operation {
        self.resolve_scalars(&op.args[..1], X, arguments);
        // What is known not to be negative can still be -0.
        if op.kind == Kind::Rsq && !op.args[0][X].is_number() {
            (arguments[0].abs, arguments[0].negate) = (true, false);
        }
        Operation::Alu(alu_op(op.kind))
    }

    /// For a lanewise op whose lanes go to other `channels`, or come through several arguments.
    #[inline(never)]
    fn select_rearranged(
        &mut self,
        task: Task,
        op: &Op,
        channels: Mask,
        arguments: &mut Arguments,
    ) -> Operation {
        let order = self.locations.order_of(task.op);
        match task.gathers {
            true => self.select_gather(&order.arrange(&op.args[0], task.lanes), channels, arguments),
            false => self.select_lanewise(
                op,
                &op.args.map(|arg| order.arrange(&arg, task.lanes)),
                channels,
                arguments,
            ),
        }
    }

    /// `x * j + k` as `(x * (j / 2^n) + k / 2^n) * 2^n`, if the swizzle can supply both new numbers. That saves a
    /// constant.
    #[cold]
    fn with_scale_as_omod(&self, op: &Op) -> Option<Op> {
        let number = |index: usize| self.graph.number(op.args[index].broadcast(op.lanes)?);
        let (factor, addend) =
            number(1).zip(number(2)).filter(|_| op.kind == Kind::Mad && op.sink != Sink::Kill)?;
        let inline = |number: f32| {
            let magnitudes = [Operand::ZERO, Operand::HALF, Operand::ONE];
            let found = magnitudes.into_iter().find(|&it| self.graph.number(it) == Some(number.abs()))?;
            Some(Vector::splat(found.negated_if(number < 0.0)))
        };
        [1.0, factor.abs(), 2.0 * factor.abs()].into_iter().find_map(|scale| {
            let omod = Omod::from_factor(scale * op.omod.factor())?;
            Some(Op { args: [op.args[0], inline(factor / scale)?, inline(addend / scale)?], omod, ..*op })
        })
    }

    /// Says where the task writes, and returns whether it is a vector whose lanes may have moved. A value that is
    /// still unplaced gets a register of its own, and a channel unless either unit could compute it.
    #[inline(always)]
    fn destination(&mut self, task: Task, op: &Op, selected: &mut MachineOp) -> bool {
        let first = task.lanes.first().unwrap_or(X);
        let value = task.op.lane(first);
        let Location { register, channel, .. } = self.locations[value];
        let channel = channel.or_else(|| match op.kind {
            kind if kind.is_lanewise() => None,
            kind if kind.is_transcendental() => Some(W),
            Kind::Lookup(..) if first == W => Some(W),
            _ => Some(X),
        });
        selected.write = match (op.sink, register) {
            (Sink::Free | Sink::Kill | Sink::Phi(_), Some(register)) => {
                selected.shares_channels = self.locations.kind(register) == RegisterKind::Phi;
                Write::Temp(register)
            }
            (Sink::Color(target), _) => Write::Color(target),
            (Sink::Depth, _) => Write::Depth,
            (Sink::Condition(test), _) => Write::Condition(test),
            _ if op.kind == Kind::Kill => Write::Nothing,
            _ => Write::Temp(self.locations.put_alone(value, channel)),
        };
        let is_scalar = task.lanes == first.into();
        let is_moved = !is_scalar && self.locations.in_place(task.op) != task.lanes;
        selected.channels = match () {
            () if is_scalar => channel.map_or(Mask::NONE, Mask::from),
            () if is_moved => self.locations.order_of(task.op).image(task.lanes),
            () => task.lanes,
        };
        is_moved
    }

    /// `args` are by the ALU's `lanes`, or else there is only one lane.
    #[inline(always)]
    fn select_lanewise(
        &mut self,
        op: &Op,
        args: &[Vector; 3],
        lanes: Mask,
        arguments: &mut Arguments,
    ) -> Operation {
        if op.kind == Kind::Mov {
            self.vector(add(arguments), &args[0], lanes);
            // `MAX` passes every bit on, where a `MAD` turns -0 and denormals into 0.
            if self.graph.has_exact_moves && op.sink != Sink::Kill {
                arguments.push(arguments[0]);
                return Operation::Alu(AluOp::Max);
            }
            arguments.push(MachineArgument::ONE);
            arguments.push(MachineArgument::ZERO);
            return Operation::Copy;
        }
        self.resolve_all(&args[..op.kind.arity()], lanes, arguments);
        if op.kind == Kind::Cmp {
            arguments.swap(0, 2);
        }
        Operation::Alu(alu_op(op.kind))
    }

    /// Adds an argument for `lanes` of each of `args`.
    #[inline(always)]
    fn resolve_all(&mut self, args: &[Vector], lanes: Mask, arguments: &mut Arguments) {
        let first = lanes.first().unwrap_or(X);
        match lanes == first.into() {
            true => self.resolve_scalars(args, first, arguments),
            false => self.resolve_vectors(args, lanes, first, arguments),
        }
    }

    #[inline(never)]
    fn resolve_scalars(&mut self, args: &[Vector], lane: Channel, arguments: &mut Arguments) {
        self.has_fold = false;
        args.iter().for_each(|arg| self.scalar(add(arguments), arg[lane]));
        if self.has_fold && has_pending_constant(arguments) {
            self.resolve_constants(args, lane.into(), arguments);
        }
    }

    #[inline(never)]
    fn resolve_vectors(&mut self, args: &[Vector], lanes: Mask, first: Channel, arguments: &mut Arguments) {
        let mut has_constant_vectors = false;
        self.has_fold = false;
        for arg in args {
            let argument = add(arguments);
            if arg.is(arg[first], lanes) {
                self.scalar(argument, arg[first]);
            } else if arg.are_constants(lanes) {
                has_constant_vectors = true;
            } else if self.locations.is_in_place(arg, lanes, first) {
                self.in_place(argument, arg[first], lanes);
            } else {
                self.varied(argument, arg, lanes);
            }
        }
        if has_constant_vectors || (self.has_fold && has_pending_constant(arguments)) {
            self.resolve_constants(args, lanes, arguments);
        }
    }

    /// Constant vectors come last, since a constant may have to share the address of a presubtract's source.
    #[inline(never)]
    fn resolve_constants(&mut self, args: &[Vector], lanes: Mask, arguments: &mut Arguments) {
        for (index, arg) in args.iter().enumerate() {
            let is_scalar = matches!(arguments[index].pending, Pending::Constant(_));
            let is_left = arguments[index].swizzle == Swizzle::UNUSED && !arg.is(Operand::UNDEFINED, lanes);
            if !is_scalar && !is_left {
                continue;
            }
            let special = if self.has_fold {
                let mut folded =
                    args.iter().zip(&*arguments).filter(|(_, argument)| argument.presubtract.is_some());
                folded.find_map(|(sum, folded)| self.shared_with_fold(arg, lanes, sum, folded))
            } else if !is_scalar && lanes == Mask::XY && !self.features.any_swizzle {
                self.packed_pair(arg)
            } else {
                None
            };
            match special {
                Some(argument) => arguments[index] = argument,
                None if !is_scalar => self.varied(&mut arguments[index], arg, lanes),
                None => {}
            }
        }
    }

    fn select_dot(&mut self, op: &Op, arguments: &mut Arguments) -> Operation {
        if op.args[2][Z] != Operand::UNDEFINED {
            self.resolve_all(&[op.args[0], op.args[1], Vector::splat(op.args[2][Z])], Mask::XY, arguments);
            // The addend is read in `z`.
            arguments[2].swizzle = Swizzle::splat(arguments[2].swizzle[X]);
            return Operation::Alu(AluOp::D2a);
        }
        self.resolve_all(&op.args[..2], Mask::XYZ, arguments);
        if op.positions == Mask::XYZ {
            return Operation::Alu(AluOp::Dp3);
        }
        op.args[..2].iter().for_each(|arg| self.vector(add(arguments), arg, Mask::W));
        Operation::Alu(AluOp::Dp4)
    }

    /// One RGB operation that takes each piece of `values` through an argument of its own.
    #[inline(never)]
    fn select_gather(&mut self, values: &Vector, channels: Mask, arguments: &mut Arguments) -> Operation {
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

    #[inline(always)]
    fn select_fetch(&mut self, task: Task, op: &Op, selected: &mut MachineOp) -> Operation {
        selected.unit = Unit::Texture;
        for arg in &op.args[..op.kind.arity()] {
            let coordinate = add(&mut selected.arguments);
            self.vector(coordinate, arg, op.positions);
            coordinate.swizzle = coordinate.swizzle.only(op.positions);
            let register =
                coordinate.addresses.into_iter().flatten().find(|&address| address != Address::NONE);
            coordinate.addresses = [[register.unwrap_or(Address::NONE), Address::NONE], [Address::NONE; 2]];
        }
        let mut texel = Swizzle::IDENTITY;
        let Kind::Lookup(fetch, sampler) = op.kind else {
            selected.channels = Mask::NONE;
            return Operation::Fetch { op: FetchOp::Kil, unit: 0, texel, is_unscaled: false };
        };
        if !self.features.fetch_swizzles {
            selected.channels = Mask::XYZW;
        }
        let order = self.locations.order_of(task.op);
        op.lanes.iter().for_each(|lane| texel[order[lane]] = lane.into());
        Operation::Fetch {
            op: fetch,
            unit: sampler.unit,
            texel,
            is_unscaled: sampler.target == TextureTarget::Rect,
        }
    }
}

fn has_pending_constant(arguments: &[MachineArgument]) -> bool {
    arguments.iter().any(|argument| matches!(argument.pending, Pending::Constant(_)))
}

/// Adds an unused argument, to be filled in.
#[inline(always)]
fn add(arguments: &mut Arguments) -> &mut MachineArgument {
    let index = arguments.len();
    arguments.push(MachineArgument::UNUSED);
    &mut arguments[index]
}

#[inline]
fn alu_op(kind: Kind) -> AluOp {
    match kind {
        Kind::Min => AluOp::Min,
        Kind::Max => AluOp::Max,
        Kind::Cmp => AluOp::Cmp,
        Kind::Cnd => AluOp::Cnd,
        Kind::Frc => AluOp::Frc,
        Kind::Ddx => AluOp::Mdh,
        Kind::Ddy => AluOp::Mdv,
        Kind::Ex2 => AluOp::Ex2,
        Kind::Lg2 => AluOp::Lg2,
        Kind::Rcp => AluOp::Rcp,
        Kind::Rsq => AluOp::Rsq,
        Kind::Sin => AluOp::Sin,
        Kind::Cos => AluOp::Cos,
        _ => AluOp::Mad,
    }
}
