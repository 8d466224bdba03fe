//! Makes a machine op of each task.

use super::arguments::{Resolver, Tables};
use super::frugal;
use super::locations::{Location, Locations, RegisterKind, Task};
use super::operands::{Arguments, add};
use super::order::Order;
use super::presubtract::Folds;
use crate::base::id::{EntityId, IdVec, restart};
use crate::ir::graph::{Graph, Kind, Op, Operand, Sink, Vector};
use crate::ir::machine::{
    Address, MachineArgument, MachineOp, MachineOpId, MachineProgram, Operation, Unit, Write,
};
use crate::ir::paired::{AluOp, FetchOp};
use crate::ir::program::Channel::{W, X, Z};
use crate::ir::program::{Mask, Swizzle, TextureTarget};
use crate::opt::strategy::Plan;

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
        restart(&mut machine.dependences, 2 * locations.tasks.len());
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
            if let Some((fold_id, fold)) = folds.of(id) {
                resolver.address_fold(fold_id, fold, task.lanes);
                resolver.locations.displace(task);
                continue;
            }
            let rescaled = is_frugal.then(|| frugal::with_scale_as_omod(graph, &graph[task.op]));
            let op = if let Some(Some(rescaled)) = &rescaled { rescaled } else { &graph[task.op] };
            resolver.tables.machine_ops[id] = Some(resolver.select(task, op, &mut machine.ops));
        }
        locations.tasks = tasks;
        machine.last_uses.truncate(machine.ops.len());
        if is_frugal {
            frugal::store_scalars_once(machine, plan.features);
        }
        machine.free_channels.clear();
        machine.free_channels.extend(locations.all_free_channels());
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
            Kind::Lookup(..) | Kind::Kill => self.select_fetch(op, selected),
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
        self.resolve_all(&op.args[..1], Mask::X, arguments);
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
        let is_moved = !is_scalar
            && self.locations.in_place(task.op) != task.lanes
            && self.locations.order_of(task.op) != Order::IDENTITY;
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

    fn select_dot(&mut self, op: &Op, arguments: &mut Arguments) -> Operation {
        if op.args[2][Z] != Operand::UNDEFINED {
            self.resolve_all(&[op.args[0], op.args[1], Vector::splat(op.args[2][Z])], Mask::XY, arguments);
            return Operation::Alu(AluOp::D2a);
        }
        self.resolve_all(&op.args[..2], Mask::XYZ, arguments);
        if op.positions == Mask::XYZ {
            return Operation::Alu(AluOp::Dp3);
        }
        op.args[..2].iter().for_each(|arg| self.vector(add(arguments), arg, Mask::W));
        Operation::Alu(AluOp::Dp4)
    }

    #[inline(always)]
    fn select_fetch(&mut self, op: &Op, selected: &mut MachineOp) -> Operation {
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
        } else if let Some(only) = op.lanes.first().filter(|_| op.lanes.len() == 1) {
            texel.set(selected.channels, only.into());
        }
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
