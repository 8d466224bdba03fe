//! Whether one export can stand in for another, given where the two and their operands are.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::OnceCell;

use super::effects::Effects;
use super::site::Site;
use crate::amdgpu::ir::{BlockId, Body, Definition, InstructionId, Module};
use crate::amdgpu::plan::{Channel, Placement};

pub struct Places<'a> {
    module: &'a Module<'a>,
    body: &'a Body<'a>,
    sites: &'a [Site<'a>],
    // Few shaders raise these questions, so each is answered on first need.
    barriers: OnceCell<Vec<InstructionId>>,
    on_cycle: Vec<OnceCell<bool>>,
}

impl<'a> Places<'a> {
    pub fn new(module: &'a Module<'a>, body: &'a Body<'a>, sites: &'a [Site<'a>]) -> Self {
        Places {
            module,
            body,
            sites,
            barriers: OnceCell::new(),
            on_cycle: vec![OnceCell::new(); sites.len()],
        }
    }

    fn block(&self, site: usize) -> BlockId {
        self.body.instructions[self.sites[site].instruction].block
    }

    fn is_on_cycle(&self, site: usize) -> bool {
        *self.on_cycle[site].get_or_init(|| self.body.cfg().is_on_cycle(self.block(site)))
    }

    fn has_barrier_between(&self, first: usize, second: usize) -> bool {
        let barriers = self.barriers.get_or_init(|| {
            let (effects, instructions) = (Effects::new(self.module), &self.body.instructions);
            (0..instructions.len()).filter(|&id| effects.is_barrier(&instructions[id])).collect()
        });
        let passed = |site: usize| barriers.partition_point(|&id| id < self.sites[site].instruction);
        passed(first) != passed(second)
    }
}

impl Placement for Places<'_> {
    fn merge(&self, leader: usize, place: usize, duplicate: usize, copied: [Channel; 4]) -> Option<usize> {
        let (home, away) = (self.block(place), self.block(duplicate));
        let operands = self.sites[duplicate].operands.iter().zip(copied);
        let mut values =
            operands.filter(|&(_, copied)| copied != Channel::Free).filter_map(|(operand, _)| operand.1);
        let are_ready = values.all(|value| match self.body.definition(value) {
            Definition::Instruction(id) if self.body.instructions[id].block == home => {
                id < self.sites[place].instruction
            }
            _ => home == away || self.body.is_defined_on_entry(value, home),
        });

        if home != away {
            // On a cycle, the two could see the same name in different iterations.
            let runs_first_and_once = || {
                self.body.cfg().dominates(home, away)
                    && !self.is_on_cycle(place)
                    && !self.is_on_cycle(duplicate)
            };
            (are_ready && runs_first_and_once()).then_some(place)
        } else if are_ready {
            Some(place)
        } else {
            (!self.sites[leader].export.done && !self.has_barrier_between(place, duplicate))
                .then_some(duplicate)
        }
    }
}
