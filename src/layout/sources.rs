//! Shares an instruction's six source addresses out among its arguments.

use super::pool::{Cell, Pool};
use super::reader::{ALPHA, Locator, Port, RGB, Reader};
use crate::graph::Operand;
use crate::paired::{Argument, Slot};
use crate::program::{Channel, Presubtract};

/// The addresses of one instruction.
#[derive(Clone, Copy, Default)]
pub struct Sources {
    pub ports: [[Port; 3]; 2],
    pub presubtract: [Option<Presubtract>; 2],
}

/// The cost of a slot whose address another argument has.
const TAKEN: u8 = 4;

/// One way to deliver a constant.
#[derive(Clone, Copy)]
struct Offer {
    cost: u8,
    half: usize,
    slot: usize,
    port: Port,
    /// Unless it is inline: where it is, and whether it has yet to be stored there.
    cell: Option<(Cell, bool)>,
}

impl Sources {
    /// Finds addresses for `readers` and fills in their `arguments`. New constants are stored tentatively.
    ///
    /// With `is_alone`, a constant is stored a second time if need be even in a frugal pool.
    pub fn assign(
        readers: &[&Reader],
        arguments: &mut [Argument],
        pool: &mut Pool,
        at: &Locator<'_>,
        is_alone: bool,
    ) -> Option<Self> {
        let mut sources = Self::default();
        pool.roll_back();
        // The fewer slots would suit a reader, the earlier it chooses.
        let mut turns = 0_u32;
        for (index, reader) in readers.iter().enumerate() {
            let halves = usize::from(reader.uses_half(RGB)) + usize::from(reader.uses_half(ALPHA));
            let turn = match (halves, reader.constant != Operand::UNDEFINED) {
                _ if reader.presubtract.is_some() => 0,
                (2, _) | (1, true) => 1,
                (1, false) => 2,
                (_, true) => 3,
                _ => {
                    arguments[index] = reader.argument();
                    continue;
                }
            };
            turns |= 1 << (8 * turn + index);
        }
        while turns != 0 {
            let index = turns.trailing_zeros() as usize % 8;
            turns &= turns - 1;
            arguments[index] = sources.place(readers[index], pool, at, is_alone)?;
        }
        Some(sources)
    }

    #[inline]
    fn place(
        &mut self,
        reader: &Reader,
        pool: &mut Pool,
        at: &Locator<'_>,
        is_alone: bool,
    ) -> Option<Argument> {
        let mut argument = reader.argument();
        if let Some(kind) = reader.presubtract {
            argument.slot = Slot::Presubtract;
            let mut halves = [RGB, ALPHA].into_iter().filter(|&half| reader.uses_half(half));
            return halves
                .all(|half| self.claim_presubtract(half, kind, reader.ports[half]))
                .then_some(argument);
        }
        let slot = if reader.constant == Operand::UNDEFINED {
            let cheapest = (0..3).map(|slot| self.cost(reader, slot) << 2 | slot as u8).min()?;
            (cheapest >> 2 < TAKEN).then_some(usize::from(cheapest & 3))?
        } else {
            let offer = self.best_offer(reader, pool, at, is_alone)?;
            let mut channel = if offer.half == ALPHA { Channel::W } else { Channel::X };
            if let Some((cell, is_new)) = offer.cell {
                if is_new {
                    pool.try_store(cell, reader.constant);
                }
                channel = cell.1;
                argument.negate ^= pool.held(cell).is_negated();
            }
            reader.constant_lanes.iter().for_each(|lane| argument.swizzle[lane] = channel.into());
            self.ports[offer.half][offer.slot] = offer.port;
            offer.slot
        };
        for half in [RGB, ALPHA] {
            if reader.uses_half(half) {
                self.ports[half][slot] = reader.ports[half][0];
            }
        }
        argument.slot = Slot::ALL[slot];
        Some(argument)
    }

    fn claim_presubtract(&mut self, half: usize, kind: Presubtract, ports: [Port; 2]) -> bool {
        let count = kind.source_count();
        match self.presubtract[half].replace(kind) {
            Some(held) => held == kind && self.ports[half][..count] == ports[..count],
            None => {
                self.ports[half][..2].copy_from_slice(&ports);
                true
            }
        }
    }

    /// How many more addresses `reader` would take in `slot`, or at least [`TAKEN`].
    #[inline]
    fn cost(&self, reader: &Reader, slot: usize) -> u8 {
        let cost = |half: usize| {
            let (wanted, held) = (reader.ports[half][0], self.ports[half][slot]);
            u8::from((wanted != Port::NONE) & (wanted != held)) * if held == Port::NONE { 1 } else { TAKEN }
        };
        cost(RGB) + cost(ALPHA)
    }

    fn best_offer(&self, reader: &Reader, pool: &Pool, at: &Locator<'_>, is_alone: bool) -> Option<Offer> {
        const NEW_ADDRESS: u8 = 4;
        const SECOND_COPY: u8 = 12;
        let literal = at.literal(reader.constant).map(Port::literal);
        // The negative of a number serves as well, unless other lanes share the modifier.
        let stands_alone = reader.swizzle.used().is_empty() && reader.constant.is_number();
        let wanted = [reader.constant, reader.constant.negated_if(stands_alone)];
        let stored = if literal.is_some() { [None; 2] } else { pool.find(wanted) };
        let storing = match stored {
            [None, None] => Some(0),
            _ => (is_alone || !pool.is_frugal).then_some(SECOND_COPY),
        };
        let mut best: Option<Offer> = None;
        for half in [ALPHA, RGB].into_iter().filter(|&half| !reader.uses_half(half)) {
            let mut has_offered_free_slot = false;
            for slot in 0..3 {
                let base = self.cost(reader, slot);
                if base >= TAKEN {
                    continue;
                }
                let held = self.ports[half][slot];
                let store = |cell| storing.map(|cost| (cost, Some((cell, true))));
                let way = match (held, literal) {
                    (Port::NONE, _) if has_offered_free_slot && !reader.uses_half(1 - half) => None,
                    (Port::NONE, Some(_)) => Some((NEW_ADDRESS, None)),
                    (Port::NONE, None) => match stored[half] {
                        Some(cell) => Some((NEW_ADDRESS, Some((cell, false)))),
                        None => {
                            let cell = pool.vacancy(half);
                            let is_later = cell.0 > pool.vacancy(1 - half).0;
                            let penalty = if pool.is_frugal { SECOND_COPY } else { 1 };
                            let is_allowed = !is_later || !pool.is_frugal || is_alone;
                            store(cell)
                                .filter(|_| is_allowed)
                                .map(|(cost, cell)| (cost + NEW_ADDRESS + penalty * u8::from(is_later), cell))
                        }
                    },
                    (_, Some(literal)) => (held == literal).then_some((0, None)),
                    (_, None) => held.slot().and_then(|number| match pool.find_in(number, half, wanted) {
                        Some(cell) => Some((0, Some((cell, false)))),
                        None => store(pool.find_in(number, half, [Operand::UNDEFINED; 2])?),
                    }),
                };
                has_offered_free_slot |= held == Port::NONE;
                let Some((cost, cell)) = way else { continue };
                let cost = cost + NEW_ADDRESS * base;
                if best.is_none_or(|best| cost < best.cost) {
                    let port =
                        cell.map_or(literal.unwrap_or(held), |((number, _), _)| Port::constant(number));
                    best = Some(Offer { cost, half, slot, port, cell });
                }
            }
        }
        best
    }
}
