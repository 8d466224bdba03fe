//! Removes each alloca that is only written, with its addresses and the writes to it.
//!
//! ```text
//! %x = alloca [4 x float], addrspace(5)
//! %p = getelementptr [4 x float], ptr addrspace(5) %x, i32 0, i32 %n
//! store float %a, ptr addrspace(5) %p                                  =>    nothing
//! ```

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::changes::Changes;
use crate::amdgpu::ir::{Instruction, InstructionId, Opcode, Token};

#[derive(Default)]
struct Alloca {
    /// Itself, and the instructions that go if it does.
    dependants: Vec<InstructionId>,
    /// How many uses may read it or let its address escape.
    keepers: usize,
}

pub fn run(changes: &mut Changes) {
    let roots = changes.remaining().filter(|(_, instruction)| instruction.opcode == Opcode::Alloca);
    let mut allocas: Vec<_> = roots.map(|(id, _)| Alloca { dependants: vec![id], keepers: 0 }).collect();
    if allocas.is_empty() {
        return;
    }
    let users = users_by_value(changes);
    let mut kept_by: BTreeMap<InstructionId, Vec<usize>> = BTreeMap::new();
    for (index, alloca) in allocas.iter_mut().enumerate() {
        let mut followed = 0;
        while let Some(&id) = alloca.dependants.get(followed) {
            followed += 1;
            let Some(address) = changes.body.instructions[id].result else { continue };
            for &(user, is_target) in &users[address.index()] {
                if is_target {
                    alloca.dependants.push(user);
                } else {
                    alloca.keepers += 1;
                    kept_by.entry(user).or_default().push(index);
                }
            }
        }
    }

    let mut dead: Vec<_> = (0..allocas.len()).filter(|&index| allocas[index].keepers == 0).collect();
    while let Some(index) = dead.pop() {
        for id in core::mem::take(&mut allocas[index].dependants) {
            changes.remove(id);
            // A copy into this alloca may have been all that kept its source.
            for source in kept_by.remove(&id).into_iter().flatten() {
                allocas[source].keepers -= 1;
                dead.extend((allocas[source].keepers == 0).then_some(source));
            }
        }
    }
}

/// For each value, the instructions that use it and whether each does so as its target.
fn users_by_value(changes: &Changes) -> Vec<Vec<(InstructionId, bool)>> {
    let mut users = vec![Vec::new(); changes.body.value_count()];
    for (id, instruction) in changes.remaining() {
        let target = target(instruction);
        for token in changes.body.uses(instruction) {
            if let Some(value) = changes.local(changes.resolve(token.whole())) {
                users[value.index()].push((id, Some(token) == target));
            }
        }
    }
    users
}

/// The address that an instruction does no more than extend, write to or mark.
fn target<'a>(instruction: &Instruction<'a>) -> Option<Token<'a>> {
    let Some(call) = instruction.call() else {
        return instruction.pointer().filter(|_| !instruction.tail.has_word("volatile"));
    };
    let name = call.name();
    let is = |prefix: &str| name.text().starts_with(prefix.as_bytes());
    if is("llvm.lifetime.start") || is("llvm.lifetime.end") {
        call.arguments.last()
    } else if is("llvm.memcpy.") || is("llvm.memmove.") || is("llvm.memset.") {
        let volatile = call.arguments.last()?.integer()?;
        call.arguments.list().next()?.last().filter(|_| volatile == 0)
    } else {
        None
    }
}
