//! One argument of one unit: whether the hardware can deliver a set of lanes through it.

use super::place::{Place, Places};
use crate::graph::{Graph, Kind, OpId, Operand, Value, Vector};
use crate::paired::{Address, Slot, native_swizzle};
use crate::program::{Channel, Literal, Mask, Presubtract, Select, Swizzle};
use crate::target::Features;

/// An [`Address`] in one word, since the scheduler compares them all the time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Port(u16);

impl Port {
    pub const NONE: Self = Self(0);
    /// Virtual registers must stay below this.
    pub const REGISTERS: usize = 0x7fff;
    const CONSTANT: u16 = 0x8000;
    const LITERAL: u16 = 0xc000;
    const FLOATING: u16 = 0xe000;

    pub fn constant(slot: u16) -> Self {
        Self(Self::CONSTANT | slot & 0x3fff)
    }

    pub fn literal(literal: Literal) -> Self {
        Self(Self::LITERAL | u16::from(literal.code()))
    }

    pub fn slot(self) -> Option<u16> {
        (Self::CONSTANT..Self::LITERAL).contains(&self.0).then_some(self.0 & 0x3fff)
    }

    pub fn address(self) -> Address {
        match self.0 {
            0 => Address::Unused,
            1..Self::CONSTANT => Address::Temp(self.0 - 1),
            Self::CONSTANT..Self::LITERAL => Address::Const(self.0 & 0x3fff),
            _ => Address::Literal(Literal::from_code(self.0 as u8)),
        }
    }
}

pub const RGB: usize = 0;
pub const ALPHA: usize = 1;

pub fn half_of(channel: Channel) -> usize {
    usize::from(channel == Channel::W)
}

/// What is needed to find out where an operand is.
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub graph: &'a Graph,
    pub places: &'a Places,
    pub features: Features,
}

#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// For each half: the address, or under a presubtract those of `src0` and `src1`.
    pub ports: [[Port; 2]; 2],
    pub presubtract: Option<(Presubtract, OpId)>,
    /// A constant with no address yet, which `constant_lanes` read. It may go in either half.
    pub constant: Operand,
    pub constant_lanes: Mask,
    pub swizzle: Swizzle,
    /// Once a lane depends on them.
    pub negate: Option<bool>,
    pub abs: Option<bool>,
}

impl Reader {
    pub const EMPTY: Self = Self {
        ports: [[Port::NONE; 2]; 2],
        presubtract: None,
        constant: Operand::UNDEFINED,
        constant_lanes: Mask::NONE,
        swizzle: Swizzle::UNUSED,
        negate: None,
        abs: None,
    };

    pub fn uses_half(&self, half: usize) -> bool {
        self.ports[half][0] != Port::NONE
    }

    /// Makes `lane` deliver `operand`. On failure the reader is spoilt.
    ///
    /// A floating value takes both halves, so that whatever is found to fit still does once it has a place.
    #[inline]
    pub fn add(&mut self, lane: Channel, operand: Operand, at: Locator<'_>) -> bool {
        if let Some(select) = operand.select() {
            self.swizzle[lane] = select;
            return operand.is_signless() || agree(&mut self.negate, operand.is_negated());
        }
        let value = operand.value();
        let (ports, channel, negated) = match at.places[value].place {
            Place::Temp(register, channel) => ([Port(register + 1), Port::NONE], Some(channel), false),
            Place::Presubtract { kind, negated, sources } => {
                let is_first = !self.uses_half(RGB) && !self.uses_half(ALPHA);
                if is_first {
                    self.presubtract = Some((kind, value.op()));
                }
                let [(first, channel), (second, other)] = sources.map(|source| at.locate(source));
                let second = if kind.source_count() == 2 { second } else { Port::NONE };
                ([first, second], channel.or(other), negated && !operand.is_abs())
            }
            _ if at.graph.is_constant(operand) => return self.add_constant(lane, operand, at),
            _ => {
                let (port, channel) = at.locate(value);
                ([port, Port::NONE], channel, false)
            }
        };
        // Both halves come from `srcp` or neither does. One op's lanes at most, so that it can be unfolded alone.
        if self.presubtract.map(|(_, op)| op) != at.places.is_presubtract(operand).then_some(value.op()) {
            return false;
        }
        let mut claim = |half: usize| {
            let held = core::mem::replace(&mut self.ports[half], ports);
            held == ports || held[0] == Port::NONE
        };
        let fits = match channel {
            Some(channel) => claim(half_of(channel)),
            None => claim(RGB) && claim(ALPHA),
        };
        self.swizzle[lane] = channel.map_or(Select::X, Select::from);
        fits && agree(&mut self.negate, operand.is_negated() != negated)
            && agree(&mut self.abs, operand.is_abs())
    }

    fn add_constant(&mut self, lane: Channel, operand: Operand, at: Locator<'_>) -> bool {
        let held = core::mem::replace(&mut self.constant, operand.value().into());
        self.constant_lanes |= lane;
        (held == Operand::UNDEFINED || held == self.constant)
            && agree(&mut self.negate, operand.is_negated())
            && (at.graph.is_number(operand) || agree(&mut self.abs, operand.is_abs()))
    }

    /// Whether the RGB unit has an argument for the lanes added so far.
    #[inline]
    pub fn is_native(&self, features: Features) -> bool {
        if !self.constant_lanes.is_empty() {
            let has_room = self.presubtract.is_none() && !(self.uses_half(RGB) && self.uses_half(ALPHA));
            return if features.any_swizzle { has_room } else { self.swizzle == Swizzle::UNUSED };
        }
        let slot = if self.presubtract.is_some() { Slot::Presubtract } else { Slot::Src0 };
        features.any_swizzle || native_swizzle(self.swizzle, slot).is_some()
    }
}

#[inline]
fn agree(setting: &mut Option<bool>, wanted: bool) -> bool {
    *setting.get_or_insert(wanted) == wanted
}

impl Locator<'_> {
    /// The address of a value that is no presubtract, and its channel unless any might do.
    #[inline]
    pub fn locate(self, value: Value) -> (Port, Option<Channel>) {
        match (self.places[value].place, self.graph[value.op()].kind) {
            (Place::Temp(register, channel), _) => (Port(register + 1), Some(channel)),
            (_, Kind::Slot(slot)) => (Port::constant(slot), Some(value.lane())),
            _ => (
                self.literal(value.into()).map_or(Port(Port::FLOATING | value.index() as u16), Port::literal),
                None,
            ),
        }
    }

    /// The inline constant for the operand's magnitude.
    #[inline]
    pub fn literal(self, operand: Operand) -> Option<Literal> {
        Literal::from_value(self.graph.number(operand.unsigned()).filter(|_| self.features.inline_literals)?)
    }

    /// The argument that delivers `lanes` of `wanted`, if there is one.
    #[inline]
    pub fn reader(self, wanted: &Vector, lanes: Mask) -> Option<Reader> {
        let mut reader = Reader::EMPTY;
        let fits = lanes.iter().all(|lane| reader.add(lane, wanted[lane], self));
        (fits && (lanes.len() == 1 || reader.is_native(self.features))).then_some(reader)
    }
}
