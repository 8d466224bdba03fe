//! Prices the ways to get the lanes of one argument or coordinate into places that the hardware can read together.
//!
//! A route names a base register, and a layout: the channel for each lane. A lane that is not there already is tied
//! there if it is unplaced, and copied otherwise. An argument can
//! take `w` from any register, while a coordinate lies wholly in the base.
//!
//! All layouts are priced at once, eight to a vector.

use arrayvec::ArrayVec;
use wide::{CmpEq, i16x8};

use super::locations::Locations;
use super::order::{LAYOUTS, Order, OrderSet, is_mirrored};
use super::placer::Placer;
use super::readable::inline_lanes;
use crate::base::costs;
use crate::ir::graph::{Kind, Op, Operand, Vector};
use crate::ir::machine::Temp;
use crate::ir::program::Channel::{self, W};
use crate::ir::program::Mask;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Argument,
    Coordinate,
}

/// A register that holds some of the values, or copies of them.
#[derive(Clone, Copy)]
struct Holder {
    register: Temp,
    /// A byte for each lane, with the channels in which it is.
    cells: u32,
    free: Mask,
}

/// What is to be delivered.
pub struct Request {
    pub purpose: Purpose,
    /// Without `modifier`, which the argument itself applies.
    pub values: Vector,
    pub modifier: Operand,
    /// The lanes that need a channel: not those that a swizzle supplies, nor repeats that it can share.
    pub lanes: Mask,
    pub unplaced: Mask,
    holders: ArrayVec<Holder, 8>,
}

impl Request {
    #[inline]
    fn note(&mut self, lane: Channel, (register, channel): (Temp, Channel), locations: &Locations) {
        let cell = 1 << (8 * lane.index() + channel.index());
        match self.holders.iter_mut().find(|holder| holder.register == register) {
            Some(holder) => holder.cells |= cell,
            None => {
                self.holders.push(Holder { register, cells: cell, free: locations.free_channels(register) })
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Route {
    /// A new register if there is none.
    pub base: Option<Temp>,
    pub layout: Order,
}

/// A route as a number that sorts by merit: its cost, then its base's place among the holders, then its layout.
/// Until a route is complete, its lowest bits count the copies to RGB channels, which share an op.
type Price = i16;

const BASE_SHIFT: u32 = 5;
const COST_SHIFT: u32 = 9;
const RGB_COPY: Price = 1;

const fn price(cost: u32) -> Price {
    (cost << COST_SHIFT) as Price
}

/// For each lane, the channel that each layout sends it to, as a mask. Then each layout's number, and the order of
/// its RGB lanes as a set.
const BY_LAYOUT: [[i16x8; 3]; 6] = {
    let (mut table, mut at) = ([[i16x8::new([0; 8]); 3]; 6], 0);
    while at < 6 * 3 {
        let (row, mut entries, mut entry) = (at / 3, [0; 8], 0);
        while entry < 8 {
            let layout = 8 * (at % 3) + entry;
            entries[entry] = match row {
                4 => layout as i16,
                5 => 1 << (layout % 6),
                lane => 1 << LAYOUTS[layout].0[lane].index(),
            };
            entry += 1;
        }
        table[row][at % 3] = i16x8::new(entries);
        at += 1;
    }
    table
};

/// For each order of the reader's lanes, the cheapest route.
pub struct Routes([Price; 6]);

impl Routes {
    #[inline]
    pub fn costs(&self) -> [u32; 6] {
        self.0.map(|price| (price >> COST_SHIFT) as u32)
    }

    /// The route for the lanes in their own order.
    pub fn unordered(&self, request: &Request) -> Route {
        let price = self.0[0] as usize;
        let base = request.holders.get((price % (1 << COST_SHIFT)) >> BASE_SHIFT);
        Route { base: base.map(|holder| holder.register), layout: LAYOUTS[price % (1 << BASE_SHIFT)] }
    }
}

impl Placer<'_> {
    pub fn request(&self, reader: &Op, wanted: &Vector, mut lanes: Mask, purpose: Purpose) -> Request {
        let mut modifier = Operand::ONE;
        if let (Purpose::Argument, Some(first)) = (purpose, (lanes & !wanted.numbers()).first()) {
            // The sign that most lanes have spares the most copies.
            let negate =
                2 * (lanes & wanted.negated()).len() + usize::from(wanted[first].is_negated()) > lanes.len();
            modifier =
                if wanted.has_one_modifier(lanes) { wanted[first] } else { modifier.negated_if(negate) };
        }
        let values = match modifier.is_abs() {
            true => wanted.plain(),
            false if modifier.is_negated() => -*wanted,
            false => *wanted,
        };
        let distinct = values.distinct(lanes);
        if self.features.any_swizzle {
            let inline =
                if purpose == Purpose::Argument { inline_lanes(&values, lanes, false) } else { Mask::NONE };
            lanes = distinct & !inline;
        }
        let mut request =
            Request { purpose, values, modifier, lanes, unplaced: Mask::NONE, holders: ArrayVec::new() };
        for lane in lanes {
            let operand = values[lane];
            let location = &self.locations[operand.value()];
            if operand.is_plain() {
                match location.cell() {
                    Some(cell) => request.note(lane, cell, self.locations),
                    None if distinct.contains(lane) && self.locations.is_unplaced(operand) => {
                        request.unplaced |= lane
                    }
                    None => {}
                }
            }
            if let Some(cell) = self.copy_for(reader, operand).and_then(|copy| self.locations[copy].cell()) {
                request.note(lane, cell, self.locations);
            }
        }
        request
    }

    pub fn routes(&self, request: &Request) -> Routes {
        let cheapest = |prices: &[Price]| prices.iter().copied().fold(Price::MAX, Price::min);
        if self.features.any_swizzle {
            let [a, b, c] = self.price_layouts(request);
            return Routes([cheapest(a.min(b).min(c).as_array_ref()); 6]);
        }
        if request.purpose == Purpose::Coordinate {
            return Routes([self.price_layouts::<1>(request)[0].to_array()[0]; 6]);
        }
        // A swizzle can undo a rotation, or else be `wzy`.
        let prices = self.price_layouts::<2>(request).map(i16x8::to_array);
        let (in_rgb, by_wzy) = prices.as_flattened().split_at(6);
        let rotated = [cheapest(&in_rgb[..3]), cheapest(&in_rgb[3..])];
        Routes(core::array::from_fn(|order| rotated[usize::from(is_mirrored(order))].min(by_wzy[order])))
    }

    /// The cheapest route with each of the first layouts.
    #[inline(always)]
    fn price_layouts<const VECTORS: usize>(&self, request: &Request) -> [i16x8; VECTORS] {
        const ALPHA_CELLS: u32 = 0x0808_0808;
        let lacks = |masks: i16x8, set: u8| (masks & i16x8::splat(set.into())).cmp_eq(i16x8::ZERO);
        let is_argument = request.purpose == Purpose::Argument;
        let mut steps = [[i16x8::ZERO; VECTORS]; 4];
        for lane in request.lanes {
            let [in_rgb, in_alpha] = self.step_prices(request, lane).map(i16x8::splat);
            steps[lane] = core::array::from_fn(|at| {
                lacks(BY_LAYOUT[lane.index()][at], Mask::W.bits()).blend(in_rgb, in_alpha)
            });
        }
        let gatherable = if request.lanes.len() - request.unplaced.len() < 3 {
            OrderSet::ALL
        } else {
            self.gatherable(request)
        };
        let (anywhere, always_free) = match is_argument {
            true => (request.holders.iter().fold(0, |all, holder| all | holder.cells) & ALPHA_CELLS, Mask::W),
            false => (0, Mask::NONE),
        };
        let mut best = [i16x8::splat(Price::MAX); VECTORS];
        for number in 0..request.holders.len() + 1 {
            let (mut there, mut free) = (anywhere, Mask::XYZW);
            if let Some(base) = request.holders.get(number) {
                if is_argument && base.cells & !ALPHA_CELLS == 0 {
                    continue;
                }
                there |= base.cells;
                free = base.free | always_free;
            }
            let mut totals = [i16x8::ZERO; VECTORS];
            for lane in request.lanes {
                for (at, total) in totals.iter_mut().enumerate() {
                    let channels = BY_LAYOUT[lane.index()][at];
                    let blocked = lacks(channels, free.bits()) & i16x8::splat(Price::MAX);
                    let is_absent = lacks(channels, there.to_le_bytes()[lane]);
                    *total = total.saturating_add((steps[lane][at] | blocked) & is_absent);
                }
            }
            for (at, total) in totals.into_iter().enumerate() {
                let (copies, one_op) =
                    (total & i16x8::splat(3 * RGB_COPY), i16x8::splat(price(costs::RGB_OP)));
                let needs_two =
                    copies.cmp_eq(i16x8::splat(3 * RGB_COPY)) & lacks(BY_LAYOUT[5][at], gatherable.0);
                let ops = (!copies.cmp_eq(i16x8::ZERO) & one_op) + (needs_two & one_op);
                let name = BY_LAYOUT[4][at] + i16x8::splat((number as Price) << BASE_SHIFT);
                best[at] = best[at].min((total - copies).saturating_add(ops + name));
            }
        }
        best
    }

    /// What it takes to bring `lane` to a free channel of the RGB half, and to a free `w`.
    #[inline]
    fn step_prices(&self, request: &Request, lane: Channel) -> [Price; 2] {
        let operand = request.values[lane];
        if !request.unplaced.contains(lane) {
            let has_address = request.purpose == Purpose::Argument && self.features.any_swizzle;
            let is_free = has_address && operand.is_constant() && operand.is_plain();
            return [RGB_COPY, if is_free { 0 } else { price(costs::COPY_TO_ALPHA) }];
        }
        match self.graph[operand.op()].kind {
            Kind::Dot => [0, price(costs::ALPHA_OP)],
            Kind::Lookup(..) => [0; 2],
            kind if kind.is_transcendental() => [price(costs::TIE_TRANSCENDENTAL_TO_RGB), 0],
            _ => [price(costs::TIE_SCALAR_TO_RGB), 0],
        }
    }

    /// The orders under which one op can copy three of the lanes.
    fn gatherable(&self, request: &Request) -> OrderSet {
        let rgb = if request.lanes == Mask::XYZW { Mask::XYZ } else { request.lanes };
        let packing = if rgb.contains(W) { Order::packed(rgb) } else { Order::IDENTITY };
        let values = packing.arrange(&request.values, rgb);
        self.locations.gatherable(&values, Mask::XYZ, self.features, self.graph.has_exact_moves)
    }
}
