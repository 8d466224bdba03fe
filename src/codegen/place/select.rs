//! Makes a machine op of each task.

use arrayvec::ArrayVec;

use super::arguments::{Resolver, Tables};
use super::locations::{Locations, RegisterKind, Task};
use super::order::Order;
use super::presubtract::Folds;
use crate::ir::graph::{Graph, Kind, Op, Operand, Sink, Vector};
use crate::ir::machine::{
    Address, Arrangement, MachineArgument, MachineOp, MachineProgram, Operation, Pending, RGB, Scalar, Unit,
    Write,
};
use crate::ir::paired::{AluOp, FetchOp};
use crate::ir::program::Channel::{self, W, X, Z};
use crate::ir::program::{Mask, Omod, Select, Swizzle, TextureTarget};
use crate::opt::strategy::Plan;

type Arguments = ArrayVec<MachineArgument, 4>;

/// The step's buffers.
#[derive(Default)]
pub struct Selector {
    tables: Tables,
}

impl Selector {
    pub fn run(
        &mut self,
        graph: &Graph,
        locations: &mut Locations,
        folds: &Folds,
        plan: &Plan,
        machine: &mut MachineProgram,
    ) {
        let tables = &mut self.tables;
        tables.machine_ops.clear();
        tables.fold_addresses.reset(folds.len(), Default::default());
        tables.draw_time.clear();
        tables.draw_time.resize(graph.op_count(), [Scalar::FREE; 4]);
        machine.ops.clear();
        machine.ops.reserve_exact(locations.tasks.len());
        machine.dependences.clear();
        machine.constants.clear();
        machine.flow.copy_from(&graph.flow);

        let mut resolver = Resolver {
            graph,
            locations,
            folds,
            features: plan.features,
            is_frugal: plan.strategy.frugal_constants,
            tables,
            machine,
            first_dependence: 0,
            packs_pairs: false,
        };
        for id in resolver.locations.tasks.ids() {
            let task = resolver.locations.tasks[id];
            let op = match folds.of(id) {
                Some((fold_id, fold)) => {
                    resolver.address_fold(fold_id, fold, task.lanes);
                    None
                }
                None => {
                    let op = resolver.select(task);
                    Some(resolver.machine.ops.push(op))
                }
            };
            resolver.tables.machine_ops.push(op);
        }
        if plan.strategy.frugal_constants {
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
    #[inline]
    fn select(&mut self, task: Task) -> MachineOp {
        let op = &self.graph[task.op];
        let rescaled = self.is_frugal.then(|| self.with_factor_as_omod(op)).flatten();
        let op = rescaled.as_ref().unwrap_or(op);
        let first = task.lanes.first().unwrap_or(X);
        self.first_dependence = self.machine.dependences.len();
        let (write, channel) = self.destination(task, op, first);
        let order = self.locations.order_of(task.op);
        let mut channels = if task.lanes.len() == 1 {
            channel.map_or(Mask::NONE, Mask::from)
        } else {
            order.image(task.lanes)
        };
        let mut arguments = Arguments::new();
        let operation = match op.kind {
            Kind::Input(input) => Operation::Input(input),
            Kind::Phi => Operation::Phi,
            Kind::Lookup(..) | Kind::Kill => {
                if !self.features.fetch_swizzles {
                    channels = Mask::XYZW;
                }
                self.select_fetch(op, order, &mut arguments)
            }
            Kind::Dot => self.select_dot(op, &mut arguments),
            kind if kind.is_transcendental() => {
                arguments.push(self.scalar(op.args[0][X]));
                Operation::Alu(alu_op(kind))
            }
            _ if task.gathers => {
                self.select_gather(&order.arrange(&op.args[0], task.lanes), channels, &mut arguments)
            }
            _ if task.lanes.len() == 1 => self.select_lanewise(op, &op.args, task.lanes, &mut arguments),
            _ => self.select_lanewise(
                op,
                &op.args.map(|arg| order.arrange(&arg, task.lanes)),
                channels,
                &mut arguments,
            ),
        };
        MachineOp {
            operation,
            unit: unit(op, channels),
            arguments,
            omod: op.omod,
            saturate: op.saturate,
            write,
            channels: if op.kind == Kind::Kill { Mask::NONE } else { channels },
            shares_channels: matches!(write, Write::Temp(temp) if self.locations.kind(temp) == RegisterKind::Phi),
            keeps_form: op.sink == Sink::Kill,
            block: op.block,
            line: op.line,
            dependences: self.first_dependence..self.machine.dependences.len(),
last_use: None,
        }
    }

    /// `x * 2^n + c` as `(x + c / 2^n) * 2^n`, if the swizzle can supply the new addend. That saves a constant.
    #[cold]
    fn with_factor_as_omod(&self, op: &Op) -> Option<Op> {
        let number = |index: usize| self.graph.number(op.args[index].broadcast(op.lanes)?);
        let (factor, addend) =
            number(1).zip(number(2)).filter(|_| op.kind == Kind::Mad && op.sink != Sink::Kill)?;
        let omod = Omod::from_factor(factor.abs() * op.omod.factor())?;
        let inline = [Operand::ZERO, Operand::HALF, -Operand::HALF, Operand::ONE, -Operand::ONE];
        let addend =
            inline.into_iter().find(|&inline| self.graph.number(inline) == Some(addend / factor.abs()))?;
        let [one, addend] = [Operand::ONE.negated_if(factor < 0.0), addend].map(Vector::splat);
        Some(Op { args: [op.args[0], one, addend], omod, ..*op })
    }

    /// Where the task writes, and the channel of its `first` lane. A value that is still unplaced gets a
    /// register of its own, and a channel unless either unit could compute it.
    #[inline]
    fn destination(&mut self, task: Task, op: &Op, first: Channel) -> (Write, Option<Channel>) {
        let value = task.op.lane(first);
        let location = self.locations[value];
        let channel = location.channel.or_else(|| match op.kind {
            Kind::Lookup(..) if first == W => Some(W),
            kind if kind.is_transcendental() => Some(W),
            kind => (!kind.is_lanewise()).then_some(X),
        });
        let write = match op.sink {
            Sink::Color(target) => Write::Color(target),
            Sink::Depth => Write::Depth,
            Sink::Condition(test) => Write::Condition(test),
            _ if op.kind == Kind::Kill => Write::Nothing,
            _ => Write::Temp(location.register.unwrap_or_else(|| {
                let register = self.locations.new_register(RegisterKind::Ordinary);
                match channel {
                    Some(channel) => self.locations.put(value, register, channel),
                    None => self.locations[value].register = Some(register),
                }
                register
            })),
        };
        (write, channel)
    }

    /// `args` are by the ALU's `lanes`, or else there is only one lane.
    #[inline]
    fn select_lanewise(
        &mut self,
        op: &Op,
        args: &[Vector; 3],
        lanes: Mask,
        arguments: &mut Arguments,
    ) -> Operation {
        if op.kind == Kind::Mov {
            let value = self.vector(&args[0], lanes);
            // `MAX` passes every bit on, where a `MAD` turns -0 and denormals into 0.
            if self.graph.has_exact_moves && op.sink != Sink::Kill {
                arguments.extend([value, value]);
                return Operation::Alu(AluOp::Max);
            }
            arguments.extend([value, MachineArgument::ONE, MachineArgument::ZERO]);
            return Operation::Copy;
        }
        self.resolve_all(&args[..op.kind.arity()], |_| lanes, arguments);
        if op.kind == Kind::Cmp {
            arguments.swap(0, 2);
        }
        Operation::Alu(alu_op(op.kind))
    }

    /// Constant vectors come last, since one may have to share the address of a presubtract's source.
    #[inline]
    fn resolve_all(&mut self, args: &[Vector], lanes: impl Fn(usize) -> Mask, arguments: &mut Arguments) {
        let mut deferred = ArrayVec::<usize, 3>::new();
        for (index, arg) in args.iter().enumerate() {
            let is_inline = || arg.broadcast(lanes(index)).is_some_and(|operand| operand.select().is_some());
            if arg.are_constants(lanes(index)) && !is_inline() {
                deferred.push(index);
                arguments.push(MachineArgument::UNUSED);
            } else {
                arguments.push(self.vector(arg, lanes(index)));
            }
        }
        for index in deferred {
            let folded = args.iter().zip(&*arguments).filter(|(_, argument)| argument.presubtract.is_some());
            self.packs_pairs = !self.features.any_swizzle && folded.clone().next().is_none();
            let shared = folded
                .into_iter()
                .find_map(|(sum, folded)| self.shared_with_fold(&args[index], lanes(index), sum, folded));
            arguments[index] = shared.unwrap_or_else(|| self.vector(&args[index], lanes(index)));
            self.packs_pairs = false;
        }
    }

    fn select_dot(&mut self, op: &Op, arguments: &mut Arguments) -> Operation {
        if op.args[2][Z] != Operand::UNDEFINED {
            self.resolve_all(&op.args, |index| if index < 2 { Mask::XY } else { Mask::Z }, arguments);
            return Operation::Alu(AluOp::D2a);
        }
        self.resolve_all(&op.args[..2], |_| Mask::XYZ, arguments);
        if op.positions == Mask::XYZ {
            return Operation::Alu(AluOp::Dp3);
        }
        arguments.extend([self.scalar(op.args[0][W]), self.scalar(op.args[1][W])]);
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
            let (slot, swizzle) = self.machine.constants.store_vector(&signs, channels, Arrangement::Rotated);
            mask = MachineArgument { swizzle, ..MachineArgument::UNUSED };
            mask.addresses[RGB][0] = slot.into();
        }
        let other = if odd.is_empty() { rest } else { odd };
        arguments.extend([self.vector(values, rest), self.vector(values, other), mask]);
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
            arguments.push(self.vector(&arg, channels));
        }
        Operation::Alu(AluOp::Mad)
    }

    fn select_fetch(&mut self, op: &Op, order: Order, arguments: &mut Arguments) -> Operation {
        for arg in &op.args[..op.kind.arity()] {
            let mut coordinate = self.vector(arg, op.positions);
            coordinate.swizzle = coordinate.swizzle.only(op.positions);
            let register =
                coordinate.addresses.into_iter().flatten().find(|&address| address != Address::NONE);
            coordinate.addresses = [[register.unwrap_or(Address::NONE), Address::NONE], [Address::NONE; 2]];
            arguments.push(coordinate);
        }
        let mut texel = Swizzle::IDENTITY;
        let Kind::Lookup(fetch, sampler) = op.kind else {
            return Operation::Fetch { op: FetchOp::Kil, unit: 0, texel, is_unscaled: false };
        };
        op.lanes.iter().for_each(|lane| texel[order[lane]] = lane.into());
        Operation::Fetch {
            op: fetch,
            unit: sampler.unit,
            texel,
            is_unscaled: sampler.target == TextureTarget::Rect,
        }
    }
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

#[inline]
fn unit(op: &Op, channels: Mask) -> Unit {
    let (in_rgb, in_alpha) = (channels.intersects(Mask::XYZ), channels.contains(W));
    match op.kind {
        Kind::Input(_) | Kind::Phi => Unit::None,
        Kind::Lookup(..) | Kind::Kill => Unit::Texture,
        Kind::Dot if in_alpha || op.positions.contains(W) => Unit::Both,
        kind if kind.is_transcendental() && in_rgb => Unit::Both,
        _ if in_rgb => Unit::Rgb,
        _ if in_alpha => Unit::Alpha,
        _ => Unit::Either,
    }
}
