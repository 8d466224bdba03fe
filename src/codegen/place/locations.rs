//! Where values live, and the tasks that compute them.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::order::Order;
use crate::base::id::{IdVec, entity_id, restart};
use crate::ir::graph::{OpId, Operand, Value, Vector};
use crate::ir::machine::Temp;
use crate::ir::program::{Channel, Mask};

entity_id!(TaskId, "task");

/// Some lanes of an op that one unit computes together.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub op: OpId,
    pub lanes: Mask,
    /// Whether it is a move whose lanes come through several arguments.
    pub gathers: bool,
}

/// The most demanding way in which a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Scalar,
    /// With other values, through one argument.
    Vector,
    /// By the texture unit, which on R300 cannot swizzle.
    Coordinate,
}

#[derive(Clone, Copy)]
pub struct Location {
    /// An output or a condition has a channel but no register. A value with neither is *unplaced*.
    pub register: Option<Temp>,
    pub channel: Option<Channel>,
    pub task: Option<TaskId>,
    /// The latest copy of the value, or zero.
    pub copy: Operand,
    /// The channel that a reader would like it in.
    pub hint: Option<Channel>,
    pub used_as: Use,
    /// Whether another value takes over its channel, so that it cannot be read later than the source reads it.
    pub is_overwritten: bool,
}

impl Location {
    const UNPLACED: Self = Self {
        register: None,
        channel: None,
        task: None,
        copy: Operand::ZERO,
        hint: None,
        used_as: Use::Scalar,
        is_overwritten: false,
    };

    #[inline]
    pub fn cell(&self) -> Option<(Temp, Channel)> {
        self.register.zip(self.channel)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterKind {
    Ordinary,

    /// An R300 lookup or a kill needs all four channels.
    Whole,
    /// Several values take turns in each channel, so each must be computed in its own block.
    Phi,
}

#[derive(Clone, Copy)]
struct Register {
    kind: RegisterKind,
    /// The channels that another value could take.
    free: Mask,
}

#[derive(Default)]
pub struct Locations {
    /// By op and lane.
    values: Vec<[Location; 4]>,
    /// For each op, lanes that one task leaves in their own channels of one register. Most vectors are read so.
    in_place: Vec<Mask>,
    registers: IdVec<Temp, Register>,
    /// By block, each after the tasks that it reads.
    pub tasks: IdVec<TaskId, Task>,
}

impl Locations {
    pub fn reset(&mut self, ops: usize) {
        // Copies add ops.
        restart(&mut self.values, ops + ops / 2);
        self.values.resize(ops, [Location::UNPLACED; 4]);
        self.in_place.clear();
        self.in_place.resize(ops, Mask::NONE);
        restart(&mut self.registers, ops);
        restart(&mut self.tasks, ops);
    }

    /// Makes room for the results of one more op.
    #[inline]
    pub fn add_op(&mut self) {
        self.values.push([Location::UNPLACED; 4]);
    }

    #[inline]
    pub fn add_task(&mut self, op: OpId, lanes: Mask, gathers: bool) {
        let task = self.tasks.push(Task { op, lanes, gathers });
        let locations = &mut self.values[op.index()];
        lanes.iter().for_each(|lane| locations[lane].task = Some(task));
    }

    #[inline]
    pub fn add_scalar_task(&mut self, value: Value) {
        self[value].task =
            Some(self.tasks.push(Task { op: value.op(), lanes: value.lane().into(), gathers: false }));
    }

    #[inline]
    pub fn of(&self, op: OpId) -> &[Location; 4] {
        &self.values[op.index()]
    }

    /// The channel of each lane of `op` that has one.
    #[inline]
    pub fn order_of(&self, op: OpId) -> Order {
        let locations = self.of(op);
        Order(Channel::ALL.map(|lane| locations[lane].channel.unwrap_or(lane)))
    }

    pub fn register_count(&self) -> usize {
        self.registers.len()
    }

    #[inline]
    pub fn new_register(&mut self, kind: RegisterKind) -> Temp {
        self.new_register_with(kind, Mask::NONE)
    }

    #[inline]
    fn new_register_with(&mut self, kind: RegisterKind, taken: Mask) -> Temp {
        self.registers
            .push(Register { kind, free: if kind == RegisterKind::Ordinary { !taken } else { Mask::NONE } })
    }

    #[inline]
    pub fn kind(&self, register: Temp) -> RegisterKind {
        self.registers[register].kind
    }

    #[inline]
    pub fn put(&mut self, value: Value, register: Temp, channel: Channel) {
        let location = &mut self[value];
        location.register = Some(register);
        location.channel = Some(channel);
        self.registers[register].free &= !Mask::from(channel);
    }

    /// Puts `lanes` of `op` in a new register, as `order` says.
    #[inline]
    pub fn put_in_new(&mut self, op: OpId, lanes: Mask, order: Order, kind: RegisterKind) {
        let register = self.new_register_with(kind, order.image(lanes));
        let locations = &mut self.values[op.index()];
        for lane in lanes {
            locations[lane].register = Some(register);
            locations[lane].channel = Some(order[lane]);
        }
    }

    /// Puts `lanes` of `op` in their own channels of a new register, and adds the task that computes them.
    #[inline(always)]
    pub fn add_task_in_place(&mut self, op: OpId, lanes: Mask, kind: RegisterKind) {
        let register = self.new_register_with(kind, lanes);
        let task = self.tasks.push(Task { op, lanes, gathers: false });
        let locations = &mut self.values[op.index()];
        for lane in Channel::ALL.into_iter().filter(|&lane| lanes.contains(lane)) {
            let location = &mut locations[lane];
            (location.register, location.channel, location.task) = (Some(register), Some(lane), Some(task));
        }
        self.in_place[op.index()] = lanes;
    }

    /// The lanes that [`add_task_in_place`](Self::add_task_in_place) has been given for `op`.
    #[inline]
    pub fn in_place(&self, op: OpId) -> Mask {
        self.in_place.get(op.index()).copied().unwrap_or(Mask::NONE)
    }

    /// Notes that `task` will not be computed after all.
    pub fn displace(&mut self, task: Task) {
        self.in_place.get_mut(task.op.index()).into_iter().for_each(|lanes| *lanes &= !task.lanes);
    }

    /// Whether `lanes` of `wanted`, of which `first` is one, are such lanes of one op, with the same modifiers.
    #[inline]
    pub fn is_in_place(&self, wanted: &Vector, lanes: Mask, first: Channel) -> bool {
        (wanted.lanes_like(wanted[first]) & self.in_place(wanted[first].op())).covers(lanes)
    }

    /// Gives `value` a register of its own, and `channel` if that is known.
    #[inline]
    pub fn put_alone(&mut self, value: Value, channel: Option<Channel>) -> Temp {
        let register = self.new_register_with(RegisterKind::Ordinary, channel.map_or(Mask::NONE, Mask::from));
        let location = &mut self[value];
        (location.register, location.channel) = (Some(register), channel);
        register
    }

    pub fn pin(&mut self, value: Value, channel: Channel) {
        self.put_alone(value, Some(channel));
    }

    /// Whether `operand` is a computed value that could still be tied to any channel.
    #[inline]
    pub fn is_unplaced(&self, operand: Operand) -> bool {
        !operand.is_constant() && self[operand.value()].channel.is_none()
    }

    /// The channels of `register` that another value could take.
    #[inline]
    pub fn free_channels(&self, register: Temp) -> Mask {
        self.registers[register].free
    }

    /// [`free_channels`](Self::free_channels) of every register, in order.
    pub fn all_free_channels(&self) -> impl Iterator<Item = Mask> {
        self.registers.iter().map(|register| register.free)
    }
}

impl Index<Value> for Locations {
    type Output = Location;

    #[inline]
    fn index(&self, value: Value) -> &Location {
        &self.values.as_flattened()[value.index()]
    }
}

impl IndexMut<Value> for Locations {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Location {
        &mut self.values.as_flattened_mut()[value.index()]
    }
}
