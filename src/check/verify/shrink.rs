//! Makes a failing program small.

use alloc::vec::Vec;

use crate::ir::program::{
    Channel, Instruction, Mask, Omod, Opcode, Program, Register, Source, Swizzle, Table,
};

/// A program that still `fails`, from which no instruction, branch, modifier or operand can be taken.
pub fn shrink(program: &Program, fails: impl FnMut(&Program) -> bool) -> Program {
    let mut shrinker = Shrinker { best: program.clone(), fails };
    while shrinker.remove_runs() | shrinker.unwrap_blocks() | shrinker.simplify() {}
    shrinker.drop_unused_constants();
    shrinker.best
}

struct Shrinker<F> {
    best: Program,
    fails: F,
}

impl<F: FnMut(&Program) -> bool> Shrinker<F> {
    fn code(&self) -> Vec<Instruction> {
        self.best.instructions().iter().cloned().collect()
    }

    fn offer(&mut self, candidate: Program) -> bool {
        let is_better = candidate != self.best && candidate.validate().is_ok() && (self.fails)(&candidate);
        if is_better {
            self.best = candidate;
        }
        is_better
    }

    fn offer_edit(&mut self, edit: impl FnOnce(&mut Vec<Instruction>)) -> bool {
        let mut code = self.code();
        edit(&mut code);
        let mut candidate = Program { instructions: Default::default(), ..self.best.clone() };
        candidate.instructions.extend(code);
        self.offer(candidate)
    }

    fn len(&self) -> usize {
        self.best.instructions().len()
    }

    /// Long runs go first, and later instructions before those that feed them.
    fn remove_runs(&mut self) -> bool {
        let before = self.len();
        for length in (0..=before.max(1).ilog2()).rev().map(|power| 1 << power) {
            for start in (0..self.len()).step_by(length).rev() {
                self.offer_edit(|code| drop(code.drain(start..code.len().min(start + length))));
            }
        }
        self.len() < before
    }

    /// Takes away a whole branch or loop, or all of it but one arm or its body.
    fn unwrap_blocks(&mut self) -> bool {
        let before = self.len();
        for start in (0..before).rev() {
            let Some((middle, end)) = block_at(&self.code(), start) else { continue };
            for kept in [0..0, start + 1..middle, middle + 1..end] {
                let is_kept = |at: &usize| !(start..=end).contains(at) || kept.contains(at);
                if self
                    .offer_edit(|code| *code = (0..code.len()).filter(is_kept).map(|at| code[at]).collect())
                {
                    break;
                }
            }
        }
        self.len() < before
    }

    fn simplify(&mut self) -> bool {
        let mut has_changed = false;
        for at in 0..self.len() {
            while simpler(&self.code()[at])
                .into_iter()
                .any(|simpler| self.offer_edit(|code| code[at] = simpler))
            {
                has_changed = true;
            }
        }
        has_changed
    }

    fn drop_unused_constants(&mut self) {
        let mut constants = Table::default();
        for source in self.best.instructions().iter().flat_map(Instruction::sources) {
            for register in [source.register, source.presubtract.map_or(Register::None, |(_, second)| second)]
            {
                if let Register::Const(index) = register
                    && let Some(constant) = self.best.constant(index)
                {
                    constants.set(index, constant);
                }
            }
        }
        self.offer(Program { constants, ..self.best.clone() });
    }
}

/// The `ELSE` (or else the end) and the end of the block that opens at `start`.
fn block_at(code: &[Instruction], start: usize) -> Option<(usize, usize)> {
    let (mut depth, mut middle) = (0, None);
    for (at, instruction) in code.iter().enumerate().skip(start) {
        match instruction.opcode {
            Opcode::If | Opcode::BgnLoop => depth += 1,
            _ if depth == 0 => break,
            Opcode::Else if depth == 1 => middle = Some(at),
            Opcode::EndIf | Opcode::EndLoop if depth == 1 => return Some((middle.unwrap_or(at), at)),
            Opcode::EndIf | Opcode::EndLoop => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Instructions that are each one step plainer. No step can be undone by another, so shrinking ends.
fn simpler(instruction: &Instruction) -> Vec<Instruction> {
    let mut all = Vec::new();
    let mut add = |edit: &dyn Fn(&mut Instruction)| {
        let mut edited = *instruction;
        edit(&mut edited);
        all.push(edited);
    };
    add(&|edited| edited.saturate = false);
    add(&|edited| edited.omod = Omod::Mul1);
    add(&|edited| edited.precise = false);
    for channel in instruction.destination.mask.iter().filter(|_| instruction.destination.mask.len() > 1) {
        add(&|edited| edited.destination.mask &= !Mask::from(channel));
    }
    for (index, source) in instruction.sources().iter().enumerate() {
        if instruction.opcode.has_destination() && instruction.opcode != Opcode::Mov {
            add(&|edited| *edited = Instruction::new(Opcode::Mov, edited.destination, &[*source]));
        }
        let mut replace = |source: Source| add(&|edited| edited.sources_mut()[index] = source);
        replace(Source { presubtract: None, ..*source });
        replace(Source { abs: false, ..*source });
        replace(Source { negate: Mask::NONE, ..*source });
        replace(Source { swizzle: Swizzle::IDENTITY, ..*source });
        if source.swizzle != Swizzle::IDENTITY {
            replace(Source { swizzle: Swizzle::splat(source.swizzle[Channel::X]), ..*source });
        }
        if !matches!(source.register, Register::Input(_)) {
            replace(Source { register: Register::Input(index as u16), ..*source });
        }
    }
    all
}
