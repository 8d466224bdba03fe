//! Gets the lanes of one argument or coordinate into places that the hardware can read together.
//!
//! An argument reads one RGB register and any one alpha register; a coordinate reads a single register.
//! A route names that register, and the channel for each lane. A lane that is not there already is tied
//! there if it floats, merged in with its register if that fits, and copied otherwise.

use arrayvec::ArrayVec;

use super::{Place, Placer, RegisterId, Role};
use crate::graph::{Kind, Op, Operand, Sink, Value, Vector};
use crate::program::Channel::{self, W, X, Y, Z};
use crate::program::Mask;

/// The costs of an operation on each unit, which differ since the RGB unit is the busier.
pub const RGB_OP: u32 = 6;
pub const ALPHA_OP: u32 = 3;
pub const IMPOSSIBLE: u32 = 1 << 20;

/// R300's native swizzles of more than one channel.
pub const ROTATIONS: [[Channel; 4]; 3] = [[X, Y, Z, W], [Y, Z, X, W], [Z, X, Y, W]];
const REVERSED: [Channel; 4] = [W, Z, Y, X];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Argument,
    Coordinate,
}

/// What is to be delivered.
struct Request<'a> {
    reader: &'a Op,
    /// Without the modifiers that the argument itself applies.
    values: Vector,
    /// The lanes that need a channel: not those that a swizzle supplies, nor repeats that it can share.
    lanes: Mask,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
struct Route {
    /// A new register if there is none.
    base: Option<RegisterId>,
    cells: [Channel; 4],
    cost: u32,
}

/// How one lane gets to its cell.
enum Step {
    Stay(Operand),
    Tie,
    Merge(RegisterId),
    Copy,
    Blocked,
}

impl Placer<'_> {
    /// What it would cost to read `lanes` of `wanted` as an argument of `reader`.
    pub(super) fn cost_of(&self, reader: &Op, wanted: &Vector, lanes: Mask) -> u32 {
        if self.locator().reader(wanted, lanes).is_some()
            || wanted.all(lanes, |it| self.graph.is_constant(it))
        {
            return 0;
        }
        self.best_route(&self.request(reader, wanted, lanes, Purpose::Argument).0).cost
    }

    /// Operands equal to `lanes` of `wanted` that `reader` can read as one.
    pub(super) fn deliver(
        &mut self,
        reader: &Op,
        mut wanted: Vector,
        lanes: Mask,
        purpose: Purpose,
    ) -> Vector {
        if purpose == Purpose::Argument {
            if self.locator().reader(&wanted, lanes).is_some() {
                return wanted;
            }
            if wanted.all(lanes, |it| self.graph.is_constant(it)) {
                wanted = self.bind_constants(&wanted, lanes);
            }
            self.unfold_all(&wanted, lanes);
            if self.locator().reader(&wanted, lanes).is_some() {
                return wanted;
            }
        }
        let (request, modifier) = self.request(reader, &wanted, lanes, purpose);
        let route = self.best_route(&request);
        let routed = self.follow(&request, &route);
        Vector::from_fn(lanes, |lane| {
            let source = (request.values.lanes_of(request.values[lane]) & request.lanes).first();
            let source = if request.lanes.contains(lane) { Some(lane) } else { source };
            source.map_or(wanted[lane], |source| routed[source].modified_like(modifier))
        })
    }

    /// The request for `wanted`, and an operand with the modifiers that were taken off it.
    fn request<'a>(
        &self,
        reader: &'a Op,
        wanted: &Vector,
        lanes: Mask,
        purpose: Purpose,
    ) -> (Request<'a>, Operand) {
        let mut modifier = Operand::ONE;
        let signed = lanes.filter(|lane| !self.graph.is_number(wanted[lane]));
        if let (Purpose::Argument, Some(first)) = (purpose, signed.first()) {
            let is_shared = wanted.all(lanes, |it| it.bits() & 3 == wanted[first].bits() & 3);
            modifier =
                if is_shared { wanted[first] } else { modifier.negated_if(wanted[first].is_negated()) };
        }
        let values = Vector::from_fn(lanes, |lane| match modifier.is_abs() {
            true => wanted[lane].value().into(),
            false => wanted[lane].negated_if(modifier.is_negated()),
        });
        let needs_channel = |lane: Channel| {
            let is_free =
                purpose == Purpose::Argument && values[lane].select().is_some() && values[lane].is_plain();
            !is_free && (values.lanes_of(values[lane]) & lanes).first() == Some(lane)
        };
        let lanes = if self.features.any_swizzle { lanes.filter(needs_channel) } else { lanes };
        (Request { reader, values, lanes, purpose }, modifier)
    }

    fn best_route(&self, request: &Request<'_>) -> Route {
        let mut bases = ArrayVec::<Option<RegisterId>, 9>::new();
        for lane in request.lanes {
            for value in self.holders(request.reader, request.values[lane]) {
                if let Place::Temp(register, channel) = self.places[value].place
                    && (channel != W || request.purpose == Purpose::Coordinate)
                    && !bases.contains(&Some(register))
                {
                    bases.push(Some(register));
                }
            }
        }
        bases.push(None);
        let mut best = Route { base: None, cells: Channel::ALL, cost: IMPOSSIBLE + 1 };
        for base in bases {
            let mut consider = |cells| {
                let cost = self.route_cost(request, base, &cells);
                if cost < best.cost {
                    best = Route { base, cells, cost };
                }
            };
            match request.purpose {
                _ if self.features.any_swizzle => {
                    self.free_cells(request, base).into_iter().for_each(consider)
                }
                Purpose::Coordinate => consider(Channel::ALL),
                Purpose::Argument if base.is_none() => {
                    [ROTATIONS[0], REVERSED].into_iter().for_each(consider)
                }
                Purpose::Argument => ROTATIONS.into_iter().chain([REVERSED]).for_each(consider),
            }
            if best.cost == 0 {
                break;
            }
        }
        best
    }

    /// Where the lanes would go in `base` on a chip that can read them from any channels.
    fn free_cells(&self, request: &Request<'_>, base: Option<RegisterId>) -> Option<[Channel; 4]> {
        let (mut cells, mut left) = (Channel::ALL, request.lanes);
        let mut vacant = self.vacant_cells(request, base);
        let mut taken = Mask::NONE;
        for lane in request.lanes {
            let here = self.holders(request.reader, request.values[lane]).find_map(|holder| {
                let channel = self.places.channel(holder).filter(|&channel| !taken.contains(channel))?;
                self.is_at(request, holder, base, channel).then_some(channel)
            });
            if let Some(channel) = here {
                (cells[lane], taken, left) = (channel, taken | channel, left & !Mask::from(lane));
            }
        }
        vacant &= !taken;
        if vacant.contains(W) {
            let gain = |&lane: &Channel| match self.graph[request.values[lane].op()].kind {
                _ if self.places.channel(request.values[lane].value()) == Some(W) => 5,
                _ if self.places.channel(request.values[lane].value()).is_some() => 3,
                Kind::Dot => 0,
                kind if kind.is_transcendental() => 4,
                _ => 2,
            };
            let is_crowded = left.len() > (vacant & Mask::XYZ).len();
            // Copies into a new register share an operation, so a lane in alpha would add one.
            let least =
                if base.is_none() && left.len() > 1 && self.needs_copies(request, left) { 4 } else { 1 };
            if let Some(lane) = left.iter().max_by_key(gain).filter(|lane| is_crowded || gain(lane) >= least)
            {
                (cells[lane], left) = (W, left & !Mask::from(lane));
            }
        }
        vacant &= Mask::XYZ;
        for lane in left {
            let own = self.places.channel(request.values[lane].value()).unwrap_or(lane);
            cells[lane] = if vacant.contains(own) { own } else { vacant.first()? };
            vacant &= !Mask::from(cells[lane]);
        }
        Some(cells)
    }

    fn needs_copies(&self, request: &Request<'_>, lanes: Mask) -> bool {
        lanes.filter(|lane| !self.floats(request.values[lane])).len() > 1
    }

    pub(super) fn floats(&self, operand: Operand) -> bool {
        let kind = self.graph[operand.op()].kind;
        operand.is_plain()
            && self.places[operand.value()].place == Place::Floating
            && (kind.is_alu() || kind.is_fetch())
    }

    fn vacant_cells(&self, request: &Request<'_>, base: Option<RegisterId>) -> Mask {
        let any_alpha = if request.purpose == Purpose::Argument { Mask::W } else { Mask::NONE };
        base.map_or(Mask::XYZW, |base| self.places.vacancies(base)) | any_alpha
    }

    fn is_at(&self, request: &Request<'_>, value: Value, base: Option<RegisterId>, cell: Channel) -> bool {
        matches!(self.places[value].place, Place::Temp(register, channel)
            if channel == cell && (Some(register) == base || cell == W && request.purpose == Purpose::Argument))
    }

    /// A copy that holds `operand`, modifiers applied, and that `reader` can use.
    #[inline]
    pub(super) fn copy_for(&self, reader: &Op, operand: Operand) -> Option<Value> {
        let copy = self.places[operand.value()].copy.modified_like(operand);
        let is_usable = copy != Operand::ZERO && copy.is_plain();
        (is_usable && self.graph.flow.dominates(self.graph[copy.op()].block, reader.block))
            .then(|| copy.value())
    }

    /// The values that hold `operand`: itself if it has no modifiers, and its copy.
    #[inline]
    fn holders(&self, reader: &Op, operand: Operand) -> impl Iterator<Item = Value> {
        operand.is_plain().then(|| operand.value()).into_iter().chain(self.copy_for(reader, operand))
    }

    #[inline]
    fn step(
        &self,
        request: &Request<'_>,
        base: Option<RegisterId>,
        cells: &[Channel; 4],
        lane: Channel,
    ) -> Step {
        let (operand, cell) = (request.values[lane], cells[lane]);
        let value = operand.value();
        if let Some(holder) =
            self.holders(request.reader, operand).find(|&it| self.is_at(request, it, base, cell))
        {
            return Step::Stay(holder.into());
        }
        let is_any_alpha = cell == W && request.purpose == Purpose::Argument && self.features.any_swizzle;
        if is_any_alpha && operand.is_plain() && self.graph.is_constant(operand) {
            return Step::Stay(operand);
        }
        if !self.vacant_cells(request, base).contains(cell) {
            return Step::Blocked;
        }
        match (self.places[value].place, base) {
            _ if self.floats(operand) => Step::Tie,
            (Place::Temp(from, channel), Some(base)) if channel == cell && operand.is_plain() => {
                let is_own = |lane: Channel| {
                    let operand = request.values[lane];
                    operand.is_plain() && self.places[operand.value()].place == Place::Temp(from, cells[lane])
                };
                let promised: Mask =
                    request.lanes.iter().filter(|&lane| !is_own(lane)).map(|lane| cells[lane]).collect();
                let members = !self.places.vacancies(from);
                let fits = !members.intersects(promised | !self.places.vacancies(base));
                if fits && self.places.role(from) == Role::Ordinary { Step::Merge(from) } else { Step::Copy }
            }
            _ => Step::Copy,
        }
    }

    fn route_cost(&self, request: &Request<'_>, base: Option<RegisterId>, cells: &[Channel; 4]) -> u32 {
        let mut cost = 0;
        let (mut copied, mut channels) = (Vector::UNDEFINED, Mask::NONE);
        for lane in request.lanes {
            let (operand, cell) = (request.values[lane], cells[lane]);
            cost += match self.step(request, base, cells, lane) {
                Step::Blocked => return IMPOSSIBLE,
                Step::Stay(_) | Step::Merge(_) => 0,
                Step::Tie => match (self.graph[operand.op()].kind, cell) {
                    (Kind::Dot, W) => ALPHA_OP,
                    (Kind::Dot | Kind::Lookup(..), _) | (_, W) => 0,
                    (kind, _) if kind.is_transcendental() => RGB_OP - 1,
                    _ => RGB_OP - ALPHA_OP - 1,
                },
                Step::Copy if cell == W => ALPHA_OP,
                Step::Copy => {
                    (copied[cell], channels) = (operand, channels | cell);
                    0
                }
            };
        }
        cost + RGB_OP * self.pieces(&copied, channels).len().div_ceil(2) as u32
    }

    fn follow(&mut self, request: &Request<'_>, route: &Route) -> Vector {
        let base = route.base.unwrap_or_else(|| self.places.new_register(Role::Ordinary));
        let alpha = match request.purpose {
            Purpose::Coordinate => base,
            Purpose::Argument => self.places.new_register(Role::Ordinary),
        };
        let (mut routed, mut copied, mut channels) = (request.values, Vector::UNDEFINED, Mask::NONE);
        for lane in request.lanes {
            let cell = route.cells[lane];
            match self.step(request, Some(base), &route.cells, lane) {
                Step::Stay(operand) => routed[lane] = operand,
                Step::Tie => {
                    self.places.put(routed[lane].value(), if cell == W { alpha } else { base }, cell)
                }
                Step::Merge(from) => self.places.merge(from, base),
                Step::Copy | Step::Blocked => (copied[cell], channels) = (routed[lane], channels | cell),
            }
        }
        for (half, register) in [(Mask::XYZ, base), (Mask::W, alpha)] {
            let copies = self.copy(request.reader, Sink::Free, &copied, channels & half, Some(register));
            for lane in request.lanes.filter(|lane| (channels & half).contains(route.cells[lane])) {
                let original = core::mem::replace(&mut routed[lane], copies[route.cells[lane]]);
                if !original.is_abs() && original.select().is_none() {
                    self.places[original.value()].copy = routed[lane].negated_if(original.is_negated());
                }
            }
        }
        routed
    }
}
