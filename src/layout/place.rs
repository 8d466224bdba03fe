//! Where values live: virtual registers, and the ties between their channels.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use crate::graph::{Operand, Value, Vector};
use crate::program::{Channel, Mask, Presubtract};

/// A virtual temporary.
pub type RegisterId = u16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// Nowhere yet. A scalar that is still floating when it is scheduled goes to whichever unit is idle.
    #[default]
    Floating,
    Temp(RegisterId, Channel),
    /// In no register, but computed in this lane for an output or a condition.
    Lane(Channel),
    /// Nowhere: each reader computes it from `src0` and `src1`.
    Presubtract {
        kind: Presubtract,
        negated: bool,
        sources: [Value; 2],
    },
}

#[derive(Clone, Copy, Default)]
pub struct ValueInfo {
    pub place: Place,
    /// The task that computes it.
    pub task: u32,
    /// What is the same as it and was made latest, unless that is zero.
    pub copy: Operand,
    /// The channel that a reader would like it in.
    pub wish: Option<Channel>,
    /// Whether another value takes over its channel, so that it cannot be read later than the source reads it.
    pub is_overwritten: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// The rasteriser fills it, so it can take in other values but not be merged away.
    Input,
    /// An R300 lookup or a kill needs all four channels.
    Whole,
    /// Several values take turns in each channel, so each must be computed in its own block.
    Shared,
}

#[derive(Clone, Copy)]
pub struct VirtualRegister {
    pub role: Role,
    members: Vector,
}

#[derive(Default)]
pub struct Places {
    values: Vec<ValueInfo>,
    registers: Vec<VirtualRegister>,
}

impl Places {
    pub fn reset(&mut self, values: usize) {
        self.values.clear();
        self.registers.clear();
        self.grow(values);
    }

    pub fn grow(&mut self, values: usize) {
        self.values.resize(values, ValueInfo::default());
    }

    pub fn register_count(&self) -> usize {
        self.registers.len()
    }

    pub fn new_register(&mut self, role: Role) -> RegisterId {
        self.registers.push(VirtualRegister { role, members: Vector::UNDEFINED });
        (self.registers.len() - 1) as RegisterId
    }

    pub fn role(&self, register: RegisterId) -> Role {
        self.registers[usize::from(register)].role
    }

    #[inline]
    pub fn put(&mut self, value: Value, register: RegisterId, channel: Channel) {
        self[value].place = Place::Temp(register, channel);
        self.registers[usize::from(register)].members[channel] = value.into();
    }

    /// Gives `value` a channel, in a register of its own.
    pub fn pin(&mut self, value: Value, channel: Channel) {
        let register = self.new_register(Role::Ordinary);
        self.put(value, register, channel);
    }

    /// The channels of `register` that another value could take.
    #[inline]
    pub fn vacancies(&self, register: RegisterId) -> Mask {
        let register = &self.registers[usize::from(register)];
        match register.role {
            Role::Ordinary | Role::Input => register.members.lanes_of(Operand::UNDEFINED),
            Role::Whole | Role::Shared => Mask::NONE,
        }
    }

    /// Moves the members of `from` to the same channels of `to`, if those are vacant.
    pub fn try_merge(&mut self, from: RegisterId, to: RegisterId) -> bool {
        let channels = !self.vacancies(from);
        if channels.intersects(!self.vacancies(to)) {
            return false;
        }
        let members = core::mem::replace(&mut self.registers[usize::from(from)].members, Vector::UNDEFINED);
        channels.iter().for_each(|channel| self.put(members[channel].value(), to, channel));
        true
    }

    #[inline]
    pub fn home(&self, value: Value) -> Option<(RegisterId, Channel)> {
        match self[value].place {
            Place::Temp(register, channel) => Some((register, channel)),
            _ => None,
        }
    }

    /// The lane in which `value` is computed, unless it floats.
    #[inline]
    pub fn channel(&self, value: Value) -> Option<Channel> {
        match self[value].place {
            Place::Temp(_, channel) | Place::Lane(channel) => Some(channel),
            _ => None,
        }
    }

    #[inline]
    pub fn register(&self, value: Value) -> Option<RegisterId> {
        self.home(value).map(|home| home.0)
    }

    #[inline]
    pub fn is_presubtract(&self, operand: Operand) -> bool {
        matches!(self[operand.value()].place, Place::Presubtract { .. })
    }
}

impl Index<Value> for Places {
    type Output = ValueInfo;

    #[inline]
    fn index(&self, value: Value) -> &ValueInfo {
        &self.values[value.index()]
    }
}

impl IndexMut<Value> for Places {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut ValueInfo {
        &mut self.values[value.index()]
    }
}
