//! Packs constants into hardware slots, channel by channel.

use bitvec::array::BitArray;
use wide::{CmpEq, i32x4};

use super::address::{ALPHA, HALVES, RGB, SlotId};
use super::scalar::Scalar;
use crate::base::condition::require;
use crate::base::id::{EntityId, IdVec};
use crate::ir::paired::ConstantSource;
use crate::ir::program::{Channel, Mask, Select, Swizzle};

/// How a reader can rearrange the channels of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    /// Not at all, as under a presubtract.
    Fixed,
    /// By R300's native rotations.
    Rotated,
    /// In any way, within the RGB half.
    Any,
}

/// Where a scalar is stored, and whether it is its negative that is there.
#[derive(Clone, Copy)]
pub struct Cell {
    pub slot: SlotId,
    pub channel: Channel,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
struct Slot([Scalar; 4]);

impl Slot {
    const FREE: Self = Self([Scalar::FREE; 4]);

    #[inline]
    fn words(&self) -> i32x4 {
        i32x4::new(self.0.map(|held| held.0.cast_signed()))
    }

    #[inline]
    fn channels_with(&self, scalar: Scalar) -> Mask {
        Mask::of_signs(self.words().cmp_eq(i32x4::splat(scalar.0.cast_signed())))
    }

    /// The channels that hold what some channel of `other` does.
    #[inline]
    fn shared_with(&self, other: &Self) -> Mask {
        let words = self.words();
        let matches = other.0.map(|scalar| words.cmp_eq(i32x4::splat(scalar.0.cast_signed())));
        Mask::of_signs(matches[0] | matches[1] | matches[2] | matches[3])
    }

    /// The channels that are free, or that only a mask uses.
    #[inline]
    fn open(&self) -> Mask {
        self.channels_with(Scalar::FREE)
            | self.channels_with(Scalar::ANY_NEGATIVE)
            | self.channels_with(Scalar::ANY_POSITIVE)
    }

    /// The channels in which `scalar`, or its negative, could be stored.
    #[inline]
    fn room_for(&self, scalar: Scalar) -> Mask {
        if scalar.as_number().is_some_and(f32::is_normal) {
            self.open()
        } else {
            self.channels_with(Scalar::FREE)
        }
    }

    /// Takes in `lanes` of `wanted`, each in the channel that `pick` gives. Returns how many it had to add.
    #[inline]
    fn take(
        &mut self,
        wanted: &[Scalar; 4],
        lanes: Mask,
        mut pick: impl FnMut(&Self, Channel) -> Option<Channel>,
    ) -> Option<usize> {
        let mut added = 0;
        for lane in lanes {
            let channel = pick(self, lane)?;
            let held = &mut self.0[channel];
            if *held == Scalar::FREE {
                added += 1;
            } else if *held != wanted[lane] {
                return None;
            }
            *held = wanted[lane];
        }
        Some(added)
    }
}

#[derive(Debug, Default)]
pub struct ConstantPool {
    slots: IdVec<SlotId, Slot>,
    /// For each half, the slots before this one have no room in it.
    first_open: [usize; 2],
    /// The hashes of all that is stored. Most searches are for something new, which this spares.
    seen: BitArray<[u32; 16]>,
}

impl ConstantPool {
    /// How many of the latest slots are searched. No chip has as many, and it keeps a refusal quick.
    const REACH: usize = 320;

    pub fn clear(&mut self) {
        self.slots.clear();
        (self.first_open, self.seen) = Default::default();
    }

    pub fn sources(&self) -> impl Iterator<Item = [ConstantSource; 4]> {
        self.slots.iter().map(|slot| slot.0.map(Scalar::source))
    }

    #[inline]
    fn searched(&self) -> impl Iterator<Item = (usize, &Slot)> {
        self.searched_from(0)
    }

    #[inline]
    fn searched_from(&self, first: usize) -> impl Iterator<Item = (usize, &Slot)> {
        let start = self.slots.len().saturating_sub(Self::REACH).max(first);
        (start..).zip(&self.slots.as_slice()[start..])
    }

    #[inline]
    pub fn may_hold(&self, scalar: Scalar) -> bool {
        self.seen[scalar.hash()]
    }

    /// Where `scalar` or its negative is among `channels` of `slot`.
    #[inline]
    pub fn find_in(&self, slot: SlotId, channels: Mask, scalar: Scalar) -> Option<Cell> {
        let held = &self.slots[slot];
        let channel =
            ((held.channels_with(scalar) | held.channels_with(scalar.opposite())) & channels).first()?;
        Some(Cell { slot, channel, is_negated: held.0[channel] != scalar })
    }

    /// The same, in any slot.
    pub fn find(&self, channels: Mask, scalar: Scalar) -> Option<Cell> {
        require(self.may_hold(scalar))?;
        let opposite = scalar.opposite();
        let holds =
            |held: &Slot| (held.channels_with(scalar) | held.channels_with(opposite)).intersects(channels);
        let (index, _) = self.searched().find(|(_, held)| holds(held))?;
        self.find_in(SlotId::new(index), channels, scalar)
    }

    /// Stores `scalar` among `channels` of `slot`, if there is room.
    pub fn store_in(&mut self, slot: SlotId, channels: Mask, scalar: Scalar) -> Option<Cell> {
        let held = &mut self.slots[slot];
        let room = held.room_for(scalar) & channels;
        // A mask's channels are of use only to numbers, so they go first.
        let masked = room & !held.channels_with(Scalar::FREE);
        let channel = masked.first().or(room.first())?;
        let is_negative = scalar.as_number().is_some_and(f32::is_sign_negative);
        let is_negated = masked.contains(channel) && (held.0[channel] == Scalar::ANY_NEGATIVE) != is_negative;
        self.seen.set(scalar.hash(), true);
        held.0[channel] = if is_negated { scalar.opposite() } else { scalar };
        Some(Cell { slot, channel, is_negated })
    }

    /// Stores `scalar` among `channels`, which are not empty.
    ///
    /// Many instructions have only an alpha address to spare and a slot has only one `w`, so the others go first.
    pub fn store(&mut self, channels: Mask, scalar: Scalar) -> Cell {
        let slot = self.with_room(RGB, channels, scalar).or_else(|| self.with_room(ALPHA, channels, scalar));
        let slot = slot.unwrap_or_else(|| self.slots.push(Slot::FREE));
        self.store_in(slot, channels, scalar).expect("the slot has room")
    }

    /// The first slot with room for `scalar` in those of `channels` that are in `half`.
    #[inline(always)]
    fn with_room(&mut self, half: usize, channels: Mask, scalar: Scalar) -> Option<SlotId> {
        let channels = channels & HALVES[half];
        require(!channels.is_empty())?;
        let later = &self.slots.as_slice()[self.first_open[half]..];
        self.first_open[half] +=
            later.iter().take_while(|held| !held.open().intersects(HALVES[half])).count();
        let mut open = self.searched_from(self.first_open[half]);
        open.find(|(_, held)| held.room_for(scalar).intersects(channels)).map(|(index, _)| SlotId::new(index))
    }

    /// Stores lanes `x` and `y` of `wanted` in `w` and `z` of a slot whose other channels are taken, if there is
    /// one and the vector is not stored yet. The swizzle `wzy` reads them, at the price of an address in each half.
    pub fn store_pair_in_gap(&mut self, wanted: &[Scalar; 4]) -> Option<SlotId> {
        let pair = [wanted[1], wanted[0]];
        let is_held = |held: &Slot| {
            // Each native swizzle that can read a pair: `xy`, `yz`, `zx` and `wz`.
            !held.channels_with(wanted[0]).is_empty()
                && [(0, 1), (1, 2), (2, 0), (3, 2)].iter().any(|&(x, y)| [held.0[y], held.0[x]] == pair)
        };
        let is_gap = |held: &Slot| held.channels_with(Scalar::FREE) == !Mask::XY;
        let (index, _) = self
            .searched()
            .find(|(_, held)| is_held(held))
            .or_else(|| self.searched().find(|(_, held)| is_gap(held)))?;
        let held = &mut self.slots[SlotId::new(index)];
        if !is_held(held) {
            held.0[2..].copy_from_slice(&pair);
            pair.iter().for_each(|scalar| self.seen.set(scalar.hash(), true));
        }
        (held.0[2..] == pair).then(|| SlotId::new(index))
    }

    /// Finds or makes a slot that holds `lanes` of `wanted`, and returns it with the swizzle that reads them.
    ///
    /// Only a `Fixed` vector may have a lane `w`.
    pub fn store_vector(
        &mut self,
        wanted: &[Scalar; 4],
        lanes: Mask,
        arrangement: Arrangement,
    ) -> (SlotId, Swizzle) {
        let reach = if arrangement == Arrangement::Fixed { lanes } else { Mask::XYZ };
        let (mut distinct, mut new) = (Mask::NONE, Mask::NONE);
        for lane in lanes {
            if !Slot(*wanted).channels_with(wanted[lane]).intersects(distinct) {
                distinct |= lane;
                new |= if self.seen.replace(wanted[lane].hash(), true) { Mask::NONE } else { lane.into() };
            }
        }
        let (mut best, mut fewest) = (None, 4);
        for (index, held) in self.searched() {
            // It must take in at least the scalars that it has nowhere.
            let free = (held.channels_with(Scalar::FREE) & reach).len();
            if free >= new.len()
                && (distinct & !Slot(*wanted).shared_with(held)).len() <= fewest.min(free)
                && let Some((added, filled, swizzle)) = fit(held, wanted, lanes, arrangement)
                && added <= fewest
            {
                best = Some((index, filled, swizzle));
                if added <= new.len() {
                    break;
                }
                fewest = added - 1;
            }
        }
        let (index, filled, swizzle) = best.unwrap_or_else(|| {
            let (_, filled, swizzle) = fit(&Slot::FREE, wanted, lanes, arrangement).expect("it is empty");
            (self.slots.push(Slot::FREE).index(), filled, swizzle)
        });
        self.slots[SlotId::new(index)] = filled;
        (SlotId::new(index), swizzle)
    }
}

/// The fewest channels that `held` must take in to hold the vector, the slot then, and the swizzle.
#[inline]
fn fit(
    held: &Slot,
    wanted: &[Scalar; 4],
    lanes: Mask,
    arrangement: Arrangement,
) -> Option<(usize, Slot, Swizzle)> {
    use Channel::{W, X, Y, Z};
    const ROTATIONS: [[Channel; 4]; 3] = [[X, Y, Z, W], [Y, Z, X, W], [Z, X, Y, W]];
    let attempt = |rotation: &[Channel; 4]| {
        let (mut filled, mut swizzle) = (*held, Swizzle::UNUSED);
        let added = filled.take(wanted, lanes, |slot, lane| {
            let channel = match arrangement {
                Arrangement::Any => {
                    let find = |scalar| (slot.channels_with(scalar) & Mask::XYZ).first();
                    find(wanted[lane]).or_else(|| find(Scalar::FREE))?
                }
                _ => rotation[lane],
            };
            swizzle[lane] = Select::from(channel);
            Some(channel)
        })?;
        Some((added, filled, swizzle))
    };
    let rotates = arrangement == Arrangement::Rotated && !held.channels_with(Scalar::FREE).covers(Mask::XYZ);
    ROTATIONS[..if rotates { 3 } else { 1 }].iter().filter_map(attempt).min_by_key(|found| found.0)
}
