//! Shares an instruction's six source addresses out among its arguments.

use super::address::{ALPHA, Address, HALVES, RGB, half_of};
use super::argument::{MachineArgument, Pending};
use super::constants::{Cell, ConstantPool, Scalar};
use crate::base::target::Features;
use crate::ir::paired::Slot;
use crate::ir::program::{Channel, Mask, Presubtract};

/// The addresses that an instruction reads. Arguments can be added in any order, since an address moves to
/// another slot when a later argument needs its own.
#[derive(Clone, Copy, Default)]
pub struct Sources {
    pub addresses: [[Address; 3]; 2],
    pub presubtract: [Option<Presubtract>; 2],
    /// For each half, a bit for each slot whose address may not move.
    pinned: [u8; 2],
    /// How many addresses are taken, and how many are kept for pending constants.
    used: u8,
    pending: u8,
}

impl Sources {
    const COUNT: u8 = 6;

    /// These sources with room for `arguments` as well, if they have it. No argument may be unplaced.
    ///
    /// A derivative reads its first argument from `src0`, whatever its fields say.
    #[inline(never)]
    #[must_use]
    pub fn with(mut self, arguments: &[MachineArgument], is_derivative: bool) -> Option<Self> {
        self.add_all(arguments, is_derivative).map(|()| self)
    }

    /// The same in place, which leaves them spoilt if it fails.
    #[inline(always)]
    #[must_use]
    pub fn add_all(&mut self, arguments: &[MachineArgument], is_derivative: bool) -> Option<()> {
        if is_derivative {
            self.pin_halves(&arguments[0], 0)?;
        }
        let mut has_mixed = false;
        for argument in arguments {
            match (argument.presubtract, argument.uses_half(RGB), argument.uses_half(ALPHA)) {
                (None, false, false) => self.pending += u8::from(argument.pending != Pending::Nothing),
                (None, true, false) => self.add(RGB, argument.addresses[RGB][0])?,
                (None, false, true) => self.add(ALPHA, argument.addresses[ALPHA][0])?,
                (None, true, true) => has_mixed = true,
                (Some(kind), ..) => self.add_presubtract(argument, kind)?,
            }
        }
        // These come last, so that they can share the slots that a presubtract has pinned.
        if has_mixed {
            let is_mixed = |argument: &&MachineArgument| {
                argument.presubtract.is_none() && argument.uses_half(RGB) && argument.uses_half(ALPHA)
            };
            arguments.iter().filter(is_mixed).try_for_each(|argument| self.add_to_both_halves(argument))?;
        }
        (self.used + self.pending <= Self::COUNT).then_some(())
    }

    #[inline]
    pub fn has_pending(&self) -> bool {
        self.pending > 0
    }

    #[inline(always)]
    fn add(&mut self, half: usize, address: Address) -> Option<()> {
        let slots = &mut self.addresses[half];
        if !slots.contains(&address) {
            *slots.iter_mut().find(|held| **held == Address::NONE)? = address;
            self.used += 1;
        }
        Some(())
    }

    /// Puts `address` in `slot` for good, and finds another for what was there.
    #[inline(always)]
    fn pin(&mut self, half: usize, slot: usize, address: Address) -> Option<()> {
        let (slots, pinned) = (&mut self.addresses[half], self.pinned[half]);
        let is_pinned = |slot: usize| pinned >> slot & 1 != 0;
        self.pinned[half] |= 1 << slot;
        if slots[slot] == address || is_pinned(slot) {
            return (slots[slot] == address).then_some(());
        }
        if let Some(from) = (0..3).find(|&from| slots[from] == address && !is_pinned(from)) {
            slots.swap(from, slot);
            return Some(());
        }
        match core::mem::replace(&mut slots[slot], address) {
            Address::NONE => self.used += 1,
            evicted => self.add(half, evicted)?,
        }
        Some(())
    }

    #[inline(never)]
    fn pin_halves(&mut self, argument: &MachineArgument, slot: usize) -> Option<()> {
        let mut halves = [RGB, ALPHA].into_iter().filter(|&half| argument.uses_half(half));
        halves.try_for_each(|half| self.pin(half, slot, argument.addresses[half][0]))
    }

    /// An argument that mixes `w` with other channels needs the same slot in both halves. It takes the
    /// last that it can, since presubtracts need the first two.
    #[inline(never)]
    fn add_to_both_halves(&mut self, argument: &MachineArgument) -> Option<()> {
        let pinned_in = |slot| {
            let mut sources = *self;
            sources.pin_halves(argument, slot).map(|()| sources)
        };
        let pins = |sources: &Self| sources.pinned[RGB].count_ones() + sources.pinned[ALPHA].count_ones();
        *self = (0..3).rev().filter_map(pinned_in).min_by_key(pins)?;
        Some(())
    }

    #[inline(never)]
    fn add_presubtract(&mut self, argument: &MachineArgument, kind: Presubtract) -> Option<()> {
        for half in [RGB, ALPHA].into_iter().filter(|&half| argument.uses_half(half)) {
            if *self.presubtract[half].get_or_insert(kind) != kind {
                return None;
            }
            for slot in 0..kind.source_count() {
                self.pin(half, slot, argument.addresses[half][slot])?;
            }
        }
        Some(())
    }

    /// The slot through which a settled argument that has been added is read.
    #[inline(always)]
    pub fn slot_of(&self, argument: &MachineArgument) -> Slot {
        let find = |serves: &dyn Fn(usize) -> bool| match () {
            () if serves(0) => Slot::Src0,
            () if serves(1) => Slot::Src1,
            () => Slot::Src2,
        };
        let holds = |half: usize, slot: usize| self.addresses[half][slot] == argument.addresses[half][0];
        match (argument.uses_half(RGB), argument.uses_half(ALPHA)) {
            (false, false) => Slot::Src0,
            _ if argument.presubtract.is_some() => Slot::Presubtract,
            (true, false) => find(&|slot| holds(RGB, slot)),
            (false, true) => find(&|slot| holds(ALPHA, slot)),
            (true, true) => find(&|slot| holds(RGB, slot) && holds(ALPHA, slot)),
        }
    }

    /// Gives an address to the pending constant of an argument that has been added, storing it if need be.
    #[inline(always)]
    pub fn settle_constant(
        &mut self,
        argument: &mut MachineArgument,
        scalar: Scalar,
        pool: &mut ConstantPool,
        features: &Features,
    ) {
        let holds = |half: usize, address| self.addresses[half].contains(&address);
        let (address, channel, is_negated) = match scalar.literal().filter(|_| features.inline_literals) {
            Some(literal) => {
                let in_alpha = holds(ALPHA, literal.into())
                    || (holds(ALPHA, Address::NONE) && !holds(RGB, literal.into()));
                (literal.into(), if in_alpha { Channel::W } else { Channel::X }, false)
            }
            None => {
                let cell = self.cell_for(scalar, pool);
                (cell.slot.into(), cell.channel, cell.is_negated)
            }
        };
        argument.settle_constant(address, channel, is_negated);
        self.pending -= 1;
        let is_added = self.add(half_of(channel), address).is_some();
        debug_assert!(is_added, "an address was kept for it");
    }

    /// Finds or stores `scalar`, if possible in a slot that has an address already.
    #[inline]
    fn cell_for(&self, scalar: Scalar, pool: &mut ConstantPool) -> Cell {
        let mut open = Mask::NONE;
        for (addresses, half) in self.addresses.iter().zip(HALVES) {
            for address in addresses {
                if let Some(cell) = address.slot().and_then(|slot| pool.find_in(slot, half, scalar)) {
                    return cell;
                }
                open |= if *address == Address::NONE { half } else { Mask::NONE };
            }
        }
        let mut addressed = self.addresses[RGB].iter().filter_map(|address| address.slot());
        pool.find(open, scalar)
            .or_else(|| addressed.find_map(|slot| pool.store_in(slot, Mask::XYZ, scalar)))
            .unwrap_or_else(|| pool.store(open, scalar))
    }
}
