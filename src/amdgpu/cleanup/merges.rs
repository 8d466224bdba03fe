//! Replaces a phi or a select that can give only one value by that value.
//!
//! ```text
//! %p = phi float [ %a, %entry ], [ %p, %loop ]
//! %s = select i1 %c, float %p, float %a
//! ret float %s                                    =>    ret float %a
//! ```

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;

use super::changes::{Changes, Operand};
use crate::amdgpu::ir::{Instruction, InstructionId, Opcode, Token, ValueId};

/// A replacement is copied to each use, so a long one would make the text grow without bound.
const MAX_VALUE_BYTES: usize = 256;

struct Merge<'a> {
    id: InstructionId,
    result: ValueId,
    /// The inputs not yet shown to equal another.
    inputs: Vec<Operand<'a>>,
    /// An undefined input that was set aside.
    undefined: Option<Operand<'a>>,
}

pub fn run(changes: &mut Changes) {
    let instructions = changes.body.instructions.iter().enumerate();
    let mut queue: VecDeque<_> =
        instructions.filter_map(|(id, instruction)| Merge::new(id, instruction)).collect();
    // A merge that fails sleeps until one of the two inputs that it stopped at is replaced.
    let mut asleep = BTreeMap::new();
    let mut watchers: BTreeMap<ValueId, Vec<InstructionId>> = BTreeMap::new();
    while let Some(mut merge) = queue.pop_front() {
        if let Some(value) = merge.only_value(changes) {
            changes.remove(merge.id);
            changes.replace(merge.result, value);
            queue.extend(watchers.remove(&merge.result).iter().flatten().filter_map(|id| asleep.remove(id)));
        } else {
            for input in merge.inputs.iter().rev().take(2).filter_map(|&input| changes.local(input)) {
                watchers.entry(input).or_default().push(merge.id);
            }
            asleep.insert(merge.id, merge);
        }
    }
}

impl<'a> Merge<'a> {
    fn new(id: InstructionId, instruction: &Instruction<'a>) -> Option<Self> {
        let operands = instruction.operands();
        let inputs: Option<Vec<_>> = match instruction.opcode {
            Opcode::Phi => operands.map(|edge| edge.outer().last()?.inside().list().next()).collect(),
            Opcode::Select => operands.skip(1).map(|arm| Some(arm.split_type().1)).collect(),
            _ => None,
        };
        let inputs = inputs.filter(|inputs| inputs.iter().all(|input| !input.is_empty()))?;
        Some(Merge { id, result: instruction.result?, inputs, undefined: None })
    }

    fn only_value(&mut self, changes: &Changes<'a>) -> Option<Operand<'a>> {
        let instruction = &changes.body.instructions[self.id];
        let mut value = None;
        while let Some(input) = self.inputs.pop().map(|input| changes.resolve(input)) {
            let undefined = input.single().filter(|token| token.is_undefined());
            match value {
                _ if changes.local(input) == Some(self.result) => {}
                _ if undefined.is_some() && instruction.opcode == Opcode::Phi => {
                    // `undef` can stand for `poison`, but not the other way round.
                    self.undefined = self.undefined.filter(|kept| kept.has_word("undef")).or(Some(input));
                }
                Some(value) if !are_same(changes, value, input) => {
                    self.inputs.extend([input, value]);
                    return None;
                }
                _ => value = Some(input),
            }
        }
        let Some(value) = value else { return self.undefined };
        self.inputs.push(value);
        let is_usable = value.bytes().len() <= MAX_VALUE_BYTES
            && match changes.local(value) {
                // The value need not exist on the edge that brought `undef`.
                Some(local) => {
                    self.undefined.is_none() || changes.body.is_defined_on_entry(local, instruction.block)
                }
                None => value.tokens().all(|token| changes.body.value(token).is_none()),
            };
        is_usable.then_some(value)
    }
}

fn are_same(changes: &Changes, a: Operand, b: Operand) -> bool {
    let same_token = |(a, b): (Token, Token)| {
        a.bytes() == b.bytes() || a.double_bits().is_some_and(|bits| b.double_bits() == Some(bits))
    };
    match (changes.local(a), changes.local(b)) {
        (None, None) => a.len() == b.len() && a.tokens().zip(b.tokens()).all(same_token),
        (a, b) => a == b,
    }
}
