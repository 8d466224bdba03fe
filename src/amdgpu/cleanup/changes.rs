//! The instructions removed from a function and the values that replace them, and their text.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use crate::amdgpu::ir::{
    Body, Edits, Instruction, InstructionId, Kind, MAX_BYTES, Opcode, Span, Token, ValueId,
};

/// The text of a value: a local name or a constant.
pub type Operand<'a> = Span<'a>;

pub struct Changes<'a> {
    pub body: &'a Body<'a>,
    removed: Vec<bool>,
    replacements: Vec<Cell<Option<Operand<'a>>>>,
}

impl<'a> Changes<'a> {
    pub fn new(body: &'a Body<'a>) -> Self {
        let replacements = vec![Cell::new(None); body.value_count()];
        Changes { body, removed: vec![false; body.instructions.len()], replacements }
    }

    pub fn remove(&mut self, id: InstructionId) {
        self.removed[id] = true;
    }

    pub fn remaining(&self) -> impl Iterator<Item = (InstructionId, &'a Instruction<'a>)> {
        self.body.instructions.iter().enumerate().filter(|&(id, _)| !self.removed[id])
    }

    pub fn count_removed(&self, opcode: Opcode) -> usize {
        let instructions = self.body.instructions.iter().zip(&self.removed);
        instructions.filter(|&(instruction, &removed)| removed && instruction.opcode == opcode).count()
    }

    pub fn replace(&mut self, value: ValueId, operand: Operand<'a>) {
        self.replacements[value.index()].set(Some(operand));
    }

    pub fn local(&self, operand: Operand) -> Option<ValueId> {
        self.body.value(operand.single()?)
    }

    /// What an operand stands for now.
    pub fn resolve(&self, operand: Operand<'a>) -> Operand<'a> {
        let link =
            |operand| Some(&self.replacements[self.local(operand)?.index()]).filter(|to| to.get().is_some());
        let mut end = operand;
        while let Some(next) = link(end).and_then(Cell::get) {
            end = next;
        }
        // Shorten the chain, so that a long one is walked once.
        let mut at = operand;
        while let Some(next) = link(at).and_then(|link| link.replace(Some(end))) {
            at = next;
        }
        end
    }

    /// Gives up once the new text is sure to be past the limit.
    pub fn write(&self, edits: &mut Edits) -> Option<()> {
        if !self.removed.contains(&true) {
            return Some(());
        }
        let numbers = self.new_numbers();
        let new_number = |token| numbers[self.body.value(token)?.index()];
        let rewrite = |edits: &mut Edits, token: Token<'a>| {
            let operand = self.resolve(token.whole());
            match operand.single().and_then(new_number) {
                Some(number) if token.kind() == Kind::Label => {
                    edits.replace(token.whole(), format!("{number}:"))
                }
                Some(number) => edits.replace(token.whole(), format!("%{number}")),
                None if operand.first() != Some(token) => edits.replace(token.whole(), operand.bytes()),
                None => {}
            }
            (edits.bytes_added() <= MAX_BYTES).then_some(())
        };
        for label in self.body.span.outer().filter(|token| token.kind() == Kind::Label) {
            rewrite(edits, label)?;
        }
        for (instruction, &removed) in self.body.instructions.iter().zip(&self.removed) {
            if removed {
                edits.delete(instruction.span);
            } else {
                let mut locals = instruction.span.tokens().filter(|token| token.kind() == Kind::Local);
                locals.try_for_each(|local| rewrite(edits, local))?;
            }
        }
        Some(())
    }

    /// The number of each unnamed value that must move down to close a gap, as LLVM 14 demands.
    fn new_numbers(&self) -> Vec<Option<u32>> {
        let mut is_gone = vec![false; self.body.value_count()];
        for (instruction, &removed) in self.body.instructions.iter().zip(&self.removed) {
            if let Some(result) = instruction.result {
                is_gone[result.index()] = removed;
            }
        }
        let mut numbers = vec![None; self.body.value_count()];
        let mut gaps = 0;
        for &(number, value) in self.body.numbered_values() {
            numbers[value.index()] = (gaps > 0).then_some(number - gaps);
            gaps += u32::from(is_gone[value.index()]);
        }
        numbers
    }
}
