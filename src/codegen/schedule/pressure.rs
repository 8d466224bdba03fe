//! Register pressure: the channels that are live as ops are issued.
//!
//! It is followed only for a program that may run out of registers.

use crate::base::id::IdVec;
use crate::ir::machine::{ALPHA, MachineOp, MachineOpId, MachineProgram, RGB, Unit, Write};
use crate::ir::program::{Channel, Mask};
use crate::opt::strategy::Strategy;

/// A count of channels in the RGB register file, and in the alpha one.
type Channels = [i32; 2];

fn plus(a: Channels, b: Channels) -> Channels {
    [RGB, ALPHA].map(|half| a[half] + b[half])
}

fn less(a: Channels, b: Channels) -> Channels {
    [RGB, ALPHA].map(|half| a[half] - b[half])
}

/// The thirds of a register that one op can add. With this much slack, the budget never binds.
pub const ONE_REGISTER: i32 = 3;

#[derive(Clone, Copy)]
struct Value {
    /// The channels that it keeps from other use. While it is unplaced, alpha is assumed.
    weight: Channels,
    unissued_users: u32,
}

#[derive(Default)]
pub struct Pressure {
    values: IdVec<MachineOpId, Value>,
    live: Channels,
    /// The registers that are needed in any case: by the ops in the order of rank, or by those issued so far.
    budget: i32,
    /// On a walk backwards, the results that a later op reads.
    is_read: IdVec<MachineOpId, bool>,
    /// For each op, how many results it is the last to read.
    deaths: IdVec<MachineOpId, u32>,
}

/// The channels that an op's result takes up. Two of one register mostly leave the third unused.
fn weight(op: &MachineOp) -> Channels {
    match (op.write, op.unit) {
        (Write::Temp(_), _) if op.shares_channels && op.unit != Unit::None => [0, 0],
        (Write::Temp(_), Unit::Either) => [0, 1],
        (Write::Temp(_), _) => {
            [[0, 1, 3, 3][(op.channels & Mask::XYZ).len()], i32::from(op.channels.contains(Channel::W))]
        }
        _ => [0, 0],
    }
}

impl Pressure {
    /// Whether there are more than `limit` results live at once in the source's order, with one more for each lookup.
    /// Hardly any other program needs more registers than that.
    pub fn may_pass(&mut self, machine: &MachineProgram, limit: usize) -> bool {
        if machine.ops.len() <= limit {
            return false;
        }
        self.deaths.reset(machine.ops.len(), 0);
        let (mut live, mut peak, mut fetches) = (0, 0, 0);
        for ((id, op), last_use) in machine.ops.ids().zip(machine.ops.iter()).zip(machine.last_uses.iter()) {
            live -= self.deaths[id];
            if let &Some(last_use) = last_use {
                self.deaths[machine.dependences[last_use].user] += 1;
                live += 1;
            }
            (peak, fetches) = (peak.max(live), fetches + usize::from(op.unit == Unit::Texture));
        }
        peak as usize + fetches > limit
    }

    pub fn reset(&mut self, machine: &MachineProgram, budget: i32) {
        self.values.clear();
        self.values.extend(machine.ops.iter().map(|op| Value { weight: weight(op), unissued_users: 0 }));
        machine.dependences.iter().for_each(|dependence| self.values[dependence.on].unissued_users += 1);
        (self.live, self.budget) = ([0; 2], budget);
    }

    /// The most registers that are live at once if the ops run in `order`. An unplaced scalar can take any
    /// channel that is left.
    pub fn peak(&mut self, machine: &MachineProgram, order: &[MachineOpId]) -> i32 {
        self.is_read.reset(machine.ops.len(), false);
        let (mut live, mut twelfths) = ([0; 2], 0);
        for &id in order.iter().rev() {
            let op = &machine.ops[id];
            twelfths = twelfths.max(4 * live[RGB]).max(3 * (live[RGB] + live[ALPHA]));
            if self.is_read[id] {
                live = less(live, weight(op));
            }
            for dependence in machine.dependences_in(op) {
                if !core::mem::replace(&mut self.is_read[dependence.on], true) {
                    live = plus(live, weight(&machine.ops[dependence.on]));
                }
            }
        }
        (twelfths + 11) / 12
    }

    /// Counts the result of `op` as live, and the results that only it still had to read as dead.
    #[inline(never)]
    pub fn issue(&mut self, machine: &MachineProgram, op: MachineOpId) {
        if machine.ops[op].unit == Unit::Either && machine.ops[op].channels != Mask::W {
            self.values[op].weight.reverse();
        }
        self.live = self.after(machine, op);
        machine
            .dependences_of(op)
            .iter()
            .for_each(|dependence| self.values[dependence.on].unissued_users -= 1);
        self.budget = self.budget.max(self.live[ALPHA]).max((self.live[RGB] + 2) / 3);
    }

    /// What would be live after `op`.
    fn after(&self, machine: &MachineProgram, op: MachineOpId) -> Channels {
        let sources = machine.dependences_of(op).iter().map(|dependence| &self.values[dependence.on]);
        let dying = sources.filter(|source| source.unissued_users == 1).map(|source| source.weight);
        dying.fold(plus(self.live, self.values[op].weight), less)
    }

    /// The thirds of a register by which `op` would pass the budget, in the RGB unit and in the alpha one.
    pub fn excess(&self, machine: &MachineProgram, op: MachineOpId, strategy: &Strategy) -> [i32; 2] {
        let allowed = ONE_REGISTER * self.budget + strategy.pressure_slack;
        let excess = |rgb: i32, alpha: i32| {
            (rgb - allowed.max(self.live[RGB])).max(0)
                + (ONE_REGISTER * alpha - allowed.max(ONE_REGISTER * self.live[ALPHA])).max(0)
        };
        let [rgb, alpha] = self.after(machine, op);
        let moved = if machine.ops[op].unit == Unit::Either { self.values[op].weight[ALPHA] } else { 0 };
        [excess(rgb + moved, alpha - moved), excess(rgb, alpha)]
    }
}
