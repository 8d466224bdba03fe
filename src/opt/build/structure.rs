//! Where each branch and loop of the source ends, and what lies inside.

use alloc::vec::Vec;

use crate::ir::program::{Id, Instruction, List, Opcode};

#[derive(Clone, Copy)]
pub struct Construct {
    /// The `ELSE`.
    pub middle: Option<Id>,
    /// The `ENDIF` or `ENDLOOP`.
    pub end: Id,
    /// The instructions inside, other than moves and flow control.
    pub work: u32,
    pub has_lookup: bool,
    /// Whether a loop, a `BRK` or a `CONT` is inside.
    pub has_jump: bool,
}

#[derive(Default)]
pub struct Structure {
    /// By the id of the `IF` or `BGNLOOP`, one more than its place in `constructs`, or 0.
    places: Vec<u32>,
    constructs: Vec<Construct>,
    /// The constructs round the one that is being surveyed, each after the opener of the next.
    outer: Vec<(Id, Construct)>,
}

impl Structure {
    pub fn reset(&mut self) {
        self.places.clear();
        self.constructs.clear();
    }

    pub fn construct(&mut self, list: &List<Instruction>, opener: Id) -> Construct {
        self.places.resize(list.id_bound(), 0);
        if self.places[opener.index()] == 0 {
            self.survey(list, opener);
        }
        self.constructs[self.places[opener.index()] as usize - 1]
    }

    /// Walks a construct, and notes it with all those within it.
    fn survey(&mut self, list: &List<Instruction>, opener: Id) {
        let empty = Construct { middle: None, end: opener, work: 0, has_lookup: false, has_jump: false };
        let (mut inside, mut cursor) = (empty, Some(opener));
        while let Some(at) = cursor {
            match list[at].opcode {
                Opcode::Mov => {}
                opcode if !opcode.is_flow() => {
                    inside.work += 1;
                    inside.has_lookup |= opcode.is_lookup();
                }
                opcode @ (Opcode::If | Opcode::BgnLoop) => {
                    self.outer.push((at, inside));
                    inside = Construct { has_jump: opcode == Opcode::BgnLoop, ..empty };
                }
                Opcode::Else => inside.middle = Some(at),
                Opcode::Brk | Opcode::Cont => inside.has_jump = true,
                _ => {
                    let Some((start, outer)) = self.outer.pop() else { return };
                    self.constructs.push(Construct { end: at, ..inside });
                    self.places[start.index()] = self.constructs.len() as u32;
                    if start == opener {
                        return;
                    }
                    inside.middle = outer.middle;
                    inside.work += outer.work + 1;
                    inside.has_lookup |= outer.has_lookup;
                    inside.has_jump |= outer.has_jump;
                }
            }
            cursor = list.next(at);
        }
    }
}
