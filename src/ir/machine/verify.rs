//! The machine program's invariants, which debug builds check before scheduling.

use alloc::format;

use super::address::{ALPHA, RGB};
use super::argument::Pending;
use super::program::{MachineOp, MachineOpId, MachineProgram, Operation, Unit, Write};
use super::sources::Sources;
use crate::base::error::Error;
use crate::base::target::Features;
use crate::ir::paired::{self, AluOp};
use crate::ir::program::{Channel, Mask};

impl MachineProgram {
    /// Checks that ops are in order, write what their units can, read what they depend on, and fit alone.
    pub(crate) fn verify(&self, features: &Features) -> Result<(), Error> {
        let mut previous = None;
        for (id, op) in self.ops.ids().zip(self.ops.iter()) {
            let broken = if previous.replace(op.block) > Some(op.block) {
                "is out of the order of blocks"
            } else if self.dependences_of(id).iter().any(|dependence| dependence.on >= id) {
                "depends on a later op"
            } else if !writes_own_channels(op) {
                "writes a channel that its unit cannot"
            } else if !self.reads_dependences(id) {
                "reads a temporary that none of its dependences writes"
            } else if op.unit != Unit::Texture && !has_native_swizzles(op, features) {
                "has a swizzle that the chip lacks, or that selects nothing in a lane that is read"
            } else if op.unit != Unit::Texture && !fits_alone(op) {
                "needs more source addresses than an instruction has"
            } else {
                continue;
            };
            return Err(Error::internal(format!("{id:?} {broken}:\n{self}")));
        }
        Ok(())
    }

    fn reads_dependences(&self, id: MachineOpId) -> bool {
        let addresses =
            self.ops[id].arguments.iter().flat_map(|argument| argument.addresses.into_iter().flatten());
        addresses.filter(|&address| matches!(address.into(), paired::Address::Temp(_))).all(|address| {
            let mut writes = self.dependences_of(id).iter().map(|dependence| self.ops[dependence.on].write);
            writes.any(|write| matches!(write, Write::Temp(temp) if address == temp.into()))
        })
    }
}

fn writes_own_channels(op: &MachineOp) -> bool {
    match op.unit {
        Unit::Rgb => Mask::XYZ.covers(op.channels) && !op.alu_op().is_transcendental(),
        Unit::Alpha => op.channels == Mask::W && !op.alu_op().is_dot_product(),
        Unit::Either => op.channels.is_empty(),
        Unit::Both | Unit::Texture | Unit::None => true,
    }
}

fn has_native_swizzles(op: &MachineOp, features: &Features) -> bool {
    op.arguments.iter().enumerate().all(|(index, argument)| {
        let lanes = match (op.operation, index) {
            (Operation::Alu(AluOp::D2a), 0 | 1) => Mask::XY,
            (Operation::Alu(AluOp::D2a), _) => Mask::Z,
            (Operation::Alu(AluOp::Dp3 | AluOp::Dp4), _) => Mask::XYZ,
            _ => op.channels & Mask::XYZ,
        };
        let is_addressed = argument.uses_half(RGB) || argument.uses_half(ALPHA);
        let is_blank = is_addressed && !lanes.is_empty() && !argument.swizzle.used().intersects(lanes);
        argument.is_native(lanes, features) && !is_blank
    })
}

/// Whether it fits wherever its unplaced operands land.
fn fits_alone(op: &MachineOp) -> bool {
    (0..1 << op.arguments.len()).all(|choices: usize| {
        let mut arguments = op.arguments.clone();
        for argument in &mut arguments {
            if let Pending::Unplaced(temp) = argument.pending {
                let first = op.arguments.iter().take_while(|other| other.pending != argument.pending).count();
                argument.settle_temp(
                    temp,
                    temp,
                    if choices >> first & 1 == 0 { Channel::X } else { Channel::W },
                );
            }
        }
        Sources::default().with(&arguments, op.is_derivative()).is_some()
    })
}

#[cfg(test)]
mod tests {
    use alloc::string::{String, ToString};

    use pretty_assertions::assert_eq;

    use super::super::{Address, Dependence, MachineArgument, Temp};
    use super::*;
    use crate::base::id::EntityId;
    use crate::base::target::Target;
    use crate::ir::flow::BlockId;
    use crate::ir::program::{Presubtract, Select, Swizzle};

    fn read(temp: usize) -> MachineArgument {
        let addresses = [[Temp::new(temp).into(), Address::NONE], [Address::NONE; 2]];
        MachineArgument { addresses, swizzle: Swizzle::IDENTITY.only(Mask::XYZ), ..MachineArgument::UNUSED }
    }

    /// What is wrong with four inputs and a `MAD` of the first three, once `spoil` has been at it.
    fn fault(spoil: impl FnOnce(&mut MachineProgram, MachineOpId)) -> Option<String> {
        let (mut program, user) = (MachineProgram::default(), MachineOpId::new(4));
        program.flow.reset();
        for input in 0..4 {
            let (operation, write) = (Operation::Input(input), Write::Temp(Temp::new(input.into())));
            let on =
                program.ops.push(MachineOp { operation, write, channels: Mask::XYZ, ..MachineOp::blank() });
            program.dependences.push(Dependence { user, on, is_early: false, previous: None });
        }
        program.ops.push(MachineOp {
            operation: Operation::Alu(AluOp::Mad),
            unit: Unit::Rgb,
            arguments: (0..3).map(read).collect(),
            write: Write::Color(0),
            channels: Mask::XYZ,
            dependences: 0..4,
            ..MachineOp::blank()
        });
        spoil(&mut program, user);
        let error = program.verify(Target::R300.features()).err()?.to_string();
        Some(error.split_once("%4 ")?.1.split([':', ',']).next()?.into())
    }

    #[test]
    fn each_broken_invariant_is_named() {
        let spoilt = |spoil: fn(&mut MachineOp)| fault(|program, id| spoil(&mut program.ops[id]));
        assert_eq!(spoilt(|_| {}), None);
        let faults = [
            fault(|program, _| program.ops[MachineOpId::new(3)].block = BlockId::FIRST.next()),
            fault(|program, id| program.dependences.iter_mut().for_each(|it| it.on = id)),
            spoilt(|op| op.channels = Mask::XYZW),
            spoilt(|op| op.dependences = 1..4),
            spoilt(|op| op.arguments[0].swizzle[Channel::X] = Select::Z),
            spoilt(|op| op.arguments[0].swizzle = Swizzle::UNUSED),
            spoilt(|op| {
                op.arguments[0].presubtract = Some(Presubtract::Add);
                op.arguments[0].addresses[RGB][1] = Temp::new(3).into();
            }),
        ];
        assert_eq!(
            faults.map(Option::unwrap_or_default),
            [
                "is out of the order of blocks",
                "depends on a later op",
                "writes a channel that its unit cannot",
                "reads a temporary that none of its dependences writes",
                "has a swizzle that the chip lacks",
                "has a swizzle that the chip lacks",
                "needs more source addresses than an instruction has",
            ]
        );
    }
}
