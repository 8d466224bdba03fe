//! Packs constants into hardware slots, channel by channel.

use bitvec::array::BitArray;
use wide::{CmpEq, i32x4};

use super::address::{ALPHA, HALVES, RGB, SlotId};
use crate::base::condition::require;
use crate::base::id::{EntityId, IdVec};
use crate::ir::paired::ConstantSource;
use crate::ir::program::{Channel, Literal, Mask, Select, StateConstant, Swizzle};

/// One constant in one word: the bits of a number, or else a NaN whose payload names a draw-time value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar(u32);

impl Scalar {
    /// What a free channel holds.
    pub const FREE: Self = Self(u32::MAX);
    /// Any number with this sign, for a mask of which only the signs are read. A real number may take its place.
    pub const ANY_NEGATIVE: Self = Self(u32::MAX - 1);
    pub const ANY_POSITIVE: Self = Self(u32::MAX - 2);

    // A draw-time value is one of these, plus four times its index, plus its channel.
    const DRAW_TIME: u32 = Self::UNIFORM;
    const UNIFORM: u32 = 0xff84_0000;
    const DERIVED: u32 = 0xff88_0000;
    const STATE: u32 = 0xff8c_0000;

    #[inline]
    pub fn of(source: ConstantSource) -> Self {
        let (kind, index, channel) = match source {
            ConstantSource::Unused => return Self::FREE,
            ConstantSource::Value(bits) => return Self::number(f32::from_bits(bits)),
            ConstantSource::Uniform(index, channel) => (Self::UNIFORM, index, channel),
            ConstantSource::Derived(step) => (Self::DERIVED, step, Channel::X),
            ConstantSource::State(state, channel) => {
                let kind =
                    StateConstant::all_for(state.unit().unwrap_or(0)).iter().position(|&it| it == state);
                (
                    Self::STATE,
                    u16::from_be_bytes([kind.unwrap_or(0) as u8, state.unit().unwrap_or(0)]),
                    channel,
                )
            }
        };
        Self(kind | u32::from(index) << 2 | channel as u32)
    }

    #[inline(always)]
    pub fn source(self) -> ConstantSource {
        let (index, channel) = ((self.0 >> 2) as u16, Channel::from_bits(self.0 as usize));
        match self.0 {
            ..Self::DRAW_TIME => ConstantSource::Value(self.0),
            Self::UNIFORM..Self::DERIVED => ConstantSource::Uniform(index, channel),
            _ if self == Self::FREE => ConstantSource::Unused,
            _ => self.rare_source(index, channel),
        }
    }

    #[cold]
    fn rare_source(self, index: u16, channel: Channel) -> ConstantSource {
        match self.0 {
            Self::DERIVED..Self::STATE => ConstantSource::Derived(index),
            _ if self == Self::ANY_NEGATIVE => ConstantSource::Value((-1.0_f32).to_bits()),
            _ if self == Self::ANY_POSITIVE => ConstantSource::Value(1.0_f32.to_bits()),
            _ => {
                let [kind, unit] = index.to_be_bytes();
                ConstantSource::State(StateConstant::all_for(unit)[usize::from(kind)], channel)
            }
        }
    }

    pub fn number(number: f32) -> Self {
        Self(if number.is_nan() { 0x7fc0_0000 } else { number.to_bits() })
    }

    #[inline]
    fn as_number(self) -> Option<f32> {
        (self.0 < Self::DRAW_TIME).then(|| f32::from_bits(self.0))
    }

    /// Nine bits that are the same for its negative.
    #[inline]
    fn hash(self) -> usize {
        ((self.0 << 1).wrapping_mul(0x9e37_79b1) >> 23) as usize
    }

    /// Its negative, if it is a number. Otherwise itself.
    #[inline]
    fn opposite(self) -> Self {
        self.as_number().map_or(self, |number| Self::number(-number))
    }

    #[inline]
    pub fn literal(self) -> Option<Literal> {
        Literal::from_value(f32::from_bits(self.0))
    }
}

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
        let slot =
            [RGB, ALPHA].into_iter().filter(|&half| channels.intersects(HALVES[half])).find_map(|half| {
                let is_full = |(_, held): &(usize, &Slot)| !held.open().intersects(HALVES[half]);
                let mut open = self.searched_from(self.first_open[half]).skip_while(is_full).peekable();
                let first_open = open.peek().map_or(self.slots.len(), |open| open.0);
                let found = open.find(|(_, held)| held.room_for(scalar).intersects(channels & HALVES[half]));
                let found = found.map(|(index, _)| SlotId::new(index));
                drop(open);
                self.first_open[half] = first_open;
                found
            });
        let slot = slot.unwrap_or_else(|| self.slots.push(Slot::FREE));
        self.store_in(slot, channels, scalar).expect("the slot has room")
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
