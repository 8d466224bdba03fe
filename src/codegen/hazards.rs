//! Sets the bits that make an instruction wait: `NOP` before an early read, and R500's texture semaphore.
//!
//! It runs on real registers, since allocation can bring a write and a read together that were unrelated.

use alloc::vec::Vec;

use crate::ir::paired::{Address, FetchOp, FlowOp, Half, Pair, PairedInstruction, PairedProgram, Slot};
use crate::ir::program::channel_set::{ChannelSet, word_of};
use crate::ir::program::{Id, Mask};

/// R500's temporaries. A program with more is refused, whatever its waits.
const TEMPORARIES: usize = 128;

/// What the texture unit may not have finished.
#[derive(Clone, Copy, Default)]
struct Pending {
    channels: ChannelSet<[u32; word_of(TEMPORARIES)]>,
    any: bool,
}

impl Pending {
    fn touches(&self, register: u16, channels: Mask) -> bool {
        self.channels.get(register.into()).intersects(channels)
    }

    fn include(&mut self, other: &Self) {
        self.channels.union_with(&other.channels);
        self.any |= other.any;
    }

    fn blocks(&self, instruction: &PairedInstruction) -> bool {
        // Most pairs name no register that is pending, whichever channels they use.
        if let PairedInstruction::Alu(Pair { rgb, alpha, .. }) = instruction {
            let is_clear = |half: &Half| {
                !self.touches(half.register, half.write)
                    && !half
                        .sources
                        .iter()
                        .any(|&it| matches!(it, Address::Temp(it) if self.touches(it, Mask::XYZW)))
            };
            if is_clear(rgb) && is_clear(alpha) {
                return false;
            }
        }
        let mut blocks = false;
        instruction.for_each_read(|address, channels| {
            blocks |= matches!(address, Address::Temp(register) if self.touches(register, channels));
        });
        instruction.for_each_write(|register, channels| blocks |= self.touches(register, channels));
        blocks
    }
}

/// The pass's buffers.
#[derive(Default)]
pub struct Hazards {
    /// What is pending at each forward jump whose target has not been reached.
    jumps: Vec<(usize, Pending)>,
    /// The positions, before any was added, of the instructions that have been given a filler in front.
    fillers: Vec<u16>,
}

impl Hazards {
    #[inline(never)]
    pub fn run(&mut self, code: &mut PairedProgram) {
        self.mark_nops(code);
        if code.target.features().semaphore {
            self.mark_waits(code);
        }
    }

    fn mark_waits(&mut self, code: &mut PairedProgram) {
        self.jumps.clear();
        let (mut pending, mut issuing) = (Pending::default(), Pending::default());
        let mut follows_kill = false;
        let (mut position, last) = (0, code.instructions.len().saturating_sub(1));
        code.instructions.for_each_mut(|instruction| {
            self.jumps.retain(|(target, from)| {
                if *target == position {
                    pending.include(from);
                }
                *target > position
            });
            let is_blocked = pending.any && pending.blocks(instruction);
            let waits = match instruction {
                PairedInstruction::Alu(pair) => set(&mut pair.waits, is_blocked || position == last),
                PairedInstruction::Fetch(fetch) => set(&mut fetch.waits, is_blocked || fetch.acquires),
                // Nothing stays pending from one round of a loop to the next, so one sweep is enough.
                PairedInstruction::Flow(flow) => set(
                    &mut flow.waits,
                    core::mem::take(&mut follows_kill) || (pending.any && flow.op == FlowOp::EndLoop),
                ),
            };
            if waits && pending.any {
                pending = Pending::default();
            }
            match instruction {
                PairedInstruction::Fetch(fetch) => {
                    issuing.channels.insert(fetch.register.into(), fetch.write);
                    issuing.any = true;
                    follows_kill |= fetch.op == FetchOp::Kil;
                    if fetch.acquires {
                        pending = core::mem::take(&mut issuing);
                    }
                }
                PairedInstruction::Flow(flow) if pending.any => {
                    // Accounts differ on whether a loop that is skipped runs its `ENDLOOP`, so that wait does not count.
                    self.jumps
                        .push((usize::from(flow.target) + usize::from(flow.op == FlowOp::Loop), pending))
                }
                _ => {}
            }
            position += 1;
        });
    }
}

fn set(bit: &mut bool, value: bool) -> bool {
    *bit = value;
    value
}

impl Hazards {
    fn mark_nops(&mut self, code: &mut PairedProgram) {
        self.fillers.clear();
        let list = &mut code.instructions;
        let (mut cursor, mut previous, mut position): (_, Option<Id>, u16) = (list.first(), None, 0);
        while let Some(at) = cursor {
            if let PairedInstruction::Alu(pair) = &list[at] {
                let differentiates = pair.rgb.op.is_derivative() || pair.alpha.op.is_derivative();
                let reads_early = differentiates || pair.reads_presubtract();
                match reads_early.then(|| previous.and_then(|id| Some((id, list.get(id)?)))).flatten() {
                    Some((previous, PairedInstruction::Alu(before))) => {
                        if (differentiates || presubtracts_result_of(pair, before))
                            && let PairedInstruction::Alu(before) = &mut list[previous]
                        {
                            before.nop_after = true;
                        }
                    }
                    // Only an ALU instruction has the bit, and no card is known to have run a derivative without it.
                    _ if differentiates => {
                        list.insert_before(
                            at,
                            PairedInstruction::Alu(Pair { nop_after: true, ..Pair::default() }),
                        );
                        self.fillers.push(position);
                    }
                    _ => {}
                }
            }
            previous = cursor;
            cursor = list.next(at);
            position = position.saturating_add(1);
        }
        if !self.fillers.is_empty() {
            list.for_each_mut(|instruction| {
                if let PairedInstruction::Flow(flow) = instruction {
                    let old = flow.target;
                    self.fillers
                        .iter()
                        .take_while(|&&filler| filler < old)
                        .for_each(|_| flow.target = flow.target.saturating_add(1));
                }
            });
        }
    }
}

/// Whether the presubtract of `pair`, which reads a cycle early, reads what `before` writes.
fn presubtracts_result_of(pair: &Pair, before: &Pair) -> bool {
    let written = |own: &Half, earlier: &Half| {
        let is_written = |slot: usize| own.sources[slot] == Address::Temp(earlier.register);
        if is_written(0) || is_written(1) && own.presubtract.source_count() == 2 {
            earlier.write
        } else {
            Mask::NONE
        }
    };
    let written = written(&pair.rgb, &before.rgb) | written(&pair.alpha, &before.alpha);
    !written.is_empty() && pair.slots_read()[Slot::Presubtract as usize].intersects(written)
}
