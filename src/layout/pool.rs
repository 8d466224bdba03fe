//! Packs constants into hardware slots, channel by channel.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::reader::{ALPHA, RGB, half_of};
use crate::graph::{Graph, Kind, Operand, Vector};
use crate::paired::ConstantSource;
use crate::program::{Channel, Mask};

pub const HALVES: [Mask; 2] = [Mask::XYZ, Mask::W];

/// One channel of one slot.
pub type Cell = (u16, Channel);

#[derive(Default)]
pub struct Pool {
    /// Numbers are stored with their signs; an undefined channel is vacant.
    slots: Vec<Vector>,
    /// For each half, no slot before this one has a vacancy.
    filled: [usize; 2],
    /// How many of the latest slots are searched, which keeps the cost of a search bounded.
    reach: usize,
    pub is_frugal: bool,
    /// Placements that are taken back unless they are committed.
    tentative: ArrayVec<Cell, 6>,
}

impl Pool {
    pub fn reset(&mut self, is_frugal: bool) {
        self.slots.clear();
        self.tentative.clear();
        (self.filled, self.reach, self.is_frugal) = ([0; 2], if is_frugal { 320 } else { 48 }, is_frugal);
    }

    fn searched(&self) -> impl DoubleEndedIterator<Item = (u16, &Vector)> {
        let start = self.slots.len().saturating_sub(self.reach);
        self.slots[start..].iter().enumerate().map(move |(at, slot)| ((start + at) as u16, slot))
    }

    /// The channel of `slot` within `half` that holds one of `wanted`.
    #[inline]
    pub fn find_in(&self, slot: u16, half: usize, wanted: [Operand; 2]) -> Option<Cell> {
        let held = self.slots.get(usize::from(slot)).unwrap_or(&Vector::UNDEFINED);
        Some((slot, ((held.lanes_of(wanted[0]) | held.lanes_of(wanted[1])) & HALVES[half]).first()?))
    }

    /// For each half, a cell that holds one of `wanted`.
    #[inline]
    pub fn find(&self, wanted: [Operand; 2]) -> [Option<Cell>; 2] {
        let mut found = [None; 2];
        for (slot, held) in self.searched() {
            for channel in held.lanes_of(wanted[0]) | held.lanes_of(wanted[1]) {
                found[half_of(channel)] = Some((slot, channel));
            }
        }
        found
    }

    pub fn held(&self, (slot, channel): Cell) -> Operand {
        self.slots[usize::from(slot)][channel]
    }

    /// The first vacancy in `half`, which may be in a slot that does not exist yet.
    pub fn vacancy(&self, half: usize) -> Cell {
        let vacancy = |slot| self.find_in(slot as u16, half, [Operand::UNDEFINED; 2]);
        (self.filled[half]..=self.slots.len()).find_map(vacancy).unwrap_or((0, Channel::X))
    }

    pub fn try_store(&mut self, cell: Cell, constant: Operand) {
        self.tentative.push(cell);
        self.store(cell, constant);
    }

    fn store(&mut self, (slot, channel): Cell, constant: Operand) {
        if usize::from(slot) == self.slots.len() {
            self.slots.push(Vector::UNDEFINED);
        }
        self.slots[usize::from(slot)][channel] = constant;
    }

    #[inline]
    pub fn roll_back(&mut self) {
        while let Some(cell) = self.tentative.pop() {
            self.store(cell, Operand::UNDEFINED);
            self.slots.pop_if(|last| *last == Vector::UNDEFINED);
        }
    }

    #[inline]
    pub fn commit(&mut self) {
        if !self.tentative.is_empty() {
            self.tentative.clear();
            self.skip_filled();
        }
    }

    fn skip_filled(&mut self) {
        self.filled = [RGB, ALPHA].map(|half| self.vacancy(half).0.into());
    }

    /// Finds or makes one slot that holds `lanes` of `wanted`, and returns it with the channel for each lane.
    ///
    /// `orders` are the arrangements that the reader can undo; with none, any arrangement within RGB will do.
    pub fn bind(&mut self, wanted: &Vector, lanes: Mask, orders: &[[Channel; 4]]) -> (u16, [Channel; 4]) {
        let mut best = (usize::MAX, 0, Channel::ALL);
        let fresh = (self.slots.len() as u16, &Vector::UNDEFINED);
        let first = lanes.first().map_or(Operand::UNDEFINED, |lane| wanted[lane]);
        let room: Mask = orders.first().map_or(Mask::XYZ, |order| {
            if lanes.iter().any(|it| order[it] == Channel::W) { Mask::W } else { Mask::XYZ }
        });
        let is_possible = |(_, held): &(u16, &Vector)| {
            (held.lanes_of(first) | held.lanes_of(Operand::UNDEFINED)).intersects(room)
        };
        for (slot, held) in self.searched().filter(is_possible).chain([fresh]) {
            let mut consider = |order: Option<&[Channel; 4]>| {
                if let Some((added, channels)) = fit(*held, wanted, lanes, order)
                    && added < best.0
                {
                    best = (added, slot, channels);
                }
            };
            // In an empty half every order does as well as the first.
            let is_empty = held.lanes_of(Operand::UNDEFINED) & room == room;
            match orders {
                [] => consider(None),
                _ => orders[..if is_empty { 1 } else { orders.len() }]
                    .iter()
                    .for_each(|order| consider(Some(order))),
            }
            if best.0 == 0 {
                break;
            }
        }
        let (_, slot, channels) = best;
        lanes.iter().for_each(|lane| self.store((slot, channels[lane]), wanted[lane]));
        self.skip_filled();
        (slot, channels)
    }

    pub fn export(&self, graph: &Graph, constants: &mut Vec<[ConstantSource; 4]>) {
        let source = |operand: Operand| match graph[operand.op()].kind {
            _ if operand == Operand::UNDEFINED => ConstantSource::Unused,
            Kind::Uniform(index) => ConstantSource::Uniform(index, operand.value().lane()),
            Kind::State(state) => ConstantSource::State(state, operand.value().lane()),
            _ => ConstantSource::Value(graph.number(operand).unwrap_or(0.0).to_bits()),
        };
        constants.clear();
        constants.extend(self.slots.iter().map(|slot| slot.0.map(source)));
    }
}

/// How many channels `held` would have to take in, and where each lane would be.
#[inline]
fn fit(
    mut held: Vector,
    wanted: &Vector,
    lanes: Mask,
    order: Option<&[Channel; 4]>,
) -> Option<(usize, [Channel; 4])> {
    let (mut added, mut channels) = (0, Channel::ALL);
    for lane in lanes {
        let allowed = order.map_or(Mask::XYZ, |order| order[lane].into());
        channels[lane] = match (held.lanes_of(wanted[lane]) & allowed).first() {
            Some(channel) => channel,
            None => {
                let vacant = held.lanes_of(Operand::UNDEFINED) & allowed;
                added += 1;
                if vacant.contains(lane) { lane } else { vacant.first()? }
            }
        };
        held[channels[lane]] = wanted[lane];
    }
    Some((added, channels))
}
