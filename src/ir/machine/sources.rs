//! Shares an instruction's six source addresses out among its arguments.

use super::address::{ALPHA, Address, HALVES, RGB, half_of};
use super::argument::{MachineArgument, Pending};
use super::constants::{Cell, ConstantPool};
use super::scalar::Scalar;
use crate::base::condition::require;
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
    /// How many addresses are kept for pending constants.
    pending: u8,
}

impl Sources {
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
            match (argument.uses_half(RGB), argument.uses_half(ALPHA), argument.presubtract) {
                (false, false, _) => self.pending += u8::from(argument.pending != Pending::Nothing),
                (.., Some(kind)) => self.add_presubtract(argument, kind)?,
                (true, false, None) => self.add(RGB, argument.addresses[RGB][0])?,
                (false, true, None) => self.add(ALPHA, argument.addresses[ALPHA][0])?,
                (true, true, None) => has_mixed = true,
            }
        }
        if has_mixed {
            self.add_mixed(arguments)?;
        }
        let free = || self.addresses.as_flattened().iter().filter(|&&held| held == Address::NONE).count();
        require(self.pending == 0 || usize::from(self.pending) <= free())
    }

    #[inline]
    pub fn has_pending(&self) -> bool {
        self.pending > 0
    }

    #[inline(always)]
    fn add(&mut self, half: usize, address: Address) -> Option<()> {
        let slots = &mut self.addresses[half];
        // Only pinning leaves a gap before an address.
        if self.pinned[half] == 0 || !slots.contains(&address) {
            *slots.iter_mut().find(|held| **held == Address::NONE || **held == address)? = address;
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
        let evicted = core::mem::replace(&mut slots[slot], address);
        match (0..3).find(|&from| slots[from] == address && from != slot && !is_pinned(from)) {
            Some(from) => slots[from] = evicted,
            None if evicted == Address::NONE => {}
            None => self.add(half, evicted)?,
        }
        Some(())
    }

    #[inline(never)]
    fn pin_halves(&mut self, argument: &MachineArgument, slot: usize) -> Option<()> {
        let mut halves = [RGB, ALPHA].into_iter().filter(|&half| argument.uses_half(half));
        halves.try_for_each(|half| self.pin(half, slot, argument.addresses[half][0]))
    }

    /// An argument that mixes `w` with other channels needs the same slot in both halves. It comes after the
    /// presubtracts, so as to share the slots that they pin, and takes the last that it can, since they need the first two.
    #[inline(never)]
    fn add_mixed(&mut self, arguments: &[MachineArgument]) -> Option<()> {
        for argument in arguments {
            if argument.presubtract.is_none() && argument.uses_half(RGB) && argument.uses_half(ALPHA) {
                let new_pins = |slot: usize| {
                    [RGB, ALPHA].into_iter().try_fold(0, |pins, half| match self.pinned[half] >> slot & 1 {
                        0 => Some(pins + 1),
                        _ => (self.addresses[half][slot] == argument.addresses[half][0]).then_some(pins),
                    })
                };
                let slots = (0..3).rev().filter_map(|slot| Some((slot, new_pins(slot)?)));
                self.pin_halves(argument, slots.min_by_key(|slot| slot.1)?.0)?;
            }
        }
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
            open |= if addresses.contains(&Address::NONE) { half } else { Mask::NONE };
        }
        if pool.may_hold(scalar) {
            for (addresses, half) in self.addresses.iter().zip(HALVES) {
                if let Some(cell) =
                    addresses.iter().find_map(|address| pool.find_in(address.slot()?, half, scalar))
                {
                    return cell;
                }
            }
        }
        let mut addressed = self.addresses[RGB].iter().filter_map(|address| address.slot());
        pool.find(open, scalar)
            .or_else(|| addressed.find_map(|slot| pool.store_in(slot, Mask::XYZ, scalar)))
            .unwrap_or_else(|| pool.store(open, scalar))
    }
}
