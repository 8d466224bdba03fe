//! One argument of one unit: whether the hardware can deliver a set of lanes through it.

use super::place::{Place, Places};
use crate::graph::{ABS, Graph, Kind, Modifiers, NEGATE, OpId, Operand, Value, Vector};
use crate::paired::{Address, Argument, Slot, native_swizzle_index};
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
pub struct Locator<'a> {
    pub graph: &'a Graph,
    pub places: &'a Places,
    pub features: Features,
}

#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// For each half: the address, or under a presubtract those of `src0` and `src1`.
    pub ports: [[Port; 2]; 2],
    /// The op whose lanes it reads as a presubtract. One at most, so that each can be unfolded alone.
    folded: OpId,
    pub presubtract: Option<Presubtract>,
    /// Whether the presubtract gives the negative of that op, so that unfolding would turn the sign round.
    is_flipped: bool,
    /// A constant with no address yet, which `constant_lanes` read. It may go in either half.
    pub constant: Operand,
    pub constant_lanes: Mask,
    pub swizzle: Swizzle,
    /// The modifiers that some lane needs, and those that some lane cannot have.
    required: Modifiers,
    forbidden: Modifiers,
}

impl Reader {
    pub const EMPTY: Self = Self {
        ports: [[Port::NONE; 2]; 2],
        folded: OpId::FIXED,
        presubtract: None,
        is_flipped: false,
        constant: Operand::UNDEFINED,
        constant_lanes: Mask::NONE,
        swizzle: Swizzle::UNUSED,
        required: 0,
        forbidden: 0,
    };

    #[inline]
    pub fn uses_half(&self, half: usize) -> bool {
        self.ports[half][0] != Port::NONE
    }

    /// Whether the two read different ops through the same half of `srcp`.
    pub fn shares_presubtract(&self, other: &Self) -> bool {
        let overlaps = [RGB, ALPHA].into_iter().any(|half| self.uses_half(half) && other.uses_half(half));
        self.presubtract.is_some() && other.presubtract.is_some() && self.folded != other.folded && overlaps
    }

    /// The argument, but for its slot and the channel of its constant.
    #[inline]
    pub fn argument(&self) -> Argument {
        let (negate, abs) = (self.required & NEGATE != 0, self.required & ABS != 0);
        Argument { slot: Slot::Src0, swizzle: self.swizzle, negate, abs }
    }

    /// Makes `lane` deliver `operand`. On failure the reader is spoilt.
    ///
    /// A floating value takes both halves, so that whatever is found to fit still does once it has a place.
    #[inline(always)]
    pub fn add(&mut self, lane: Channel, operand: Operand, at: &Locator<'_>) -> bool {
        if let Some(select) = operand.select() {
            self.swizzle[lane] = select;
            return operand.is_signless() || self.modify(operand.modifiers(), NEGATE);
        }
        match at.places[operand.value()].place {
            Place::Temp(register, channel) => self.add_stored(lane, operand, Port(register + 1), channel),
            _ => self.add_other(lane, operand, at),
        }
    }

    /// Makes all `lanes` of an empty reader deliver `operand`.
    #[inline]
    pub fn fill(&mut self, lanes: Mask, operand: Operand, at: &Locator<'_>) {
        let Some(first) = lanes.first().filter(|_| operand != Operand::UNDEFINED) else { return };
        self.add(first, operand, at);
        if lanes != first.into() {
            lanes.iter().for_each(|lane| self.swizzle[lane] = self.swizzle[first]);
            self.constant_lanes = if self.constant_lanes.is_empty() { Mask::NONE } else { lanes };
        }
    }

    #[inline(always)]
    fn add_stored(&mut self, lane: Channel, operand: Operand, port: Port, channel: Channel) -> bool {
        self.swizzle[lane] = channel.into();
        self.claim(half_of(channel), [port, Port::NONE])
            & self.presubtract.is_none()
            & self.modify(operand.modifiers(), NEGATE | ABS)
    }

    fn add_other(&mut self, lane: Channel, operand: Operand, at: &Locator<'_>) -> bool {
        let (value, mut modifiers) = (operand.value(), operand.modifiers());
        if operand.is_constant() {
            let held = core::mem::replace(&mut self.constant, value.into());
            self.constant_lanes |= lane;
            let matter = if operand.is_number() { NEGATE } else { NEGATE | ABS };
            return (held == Operand::UNDEFINED || held == self.constant) && self.modify(modifiers, matter);
        }
        let (ports, channel, folded) = match (at.places[value].place, at.graph[value.op()].kind) {
            (_, Kind::Slot(slot)) => {
                return self.add_stored(lane, operand, Port::constant(slot), value.lane());
            }
            (Place::Presubtract { kind, negated, sources }, _) => {
                if !self.uses_half(RGB) && !self.uses_half(ALPHA) {
                    (self.presubtract, self.folded) = (Some(kind), value.op());
                }
                let [(first, channel), (second, other)] = sources.map(|source| at.locate(source));
                self.is_flipped = negated && !operand.is_abs();
                modifiers ^= if self.is_flipped { NEGATE } else { 0 };
                (
                    [first, if kind.source_count() == 2 { second } else { Port::NONE }],
                    channel.or(other),
                    value.op(),
                )
            }
            _ => ([at.locate(value).0, Port::NONE], None, OpId::FIXED),
        };
        self.swizzle[lane] = channel.map_or(Select::X, Select::from);
        let fits = match channel {
            Some(channel) => self.claim(half_of(channel), ports),
            None => self.claim(RGB, ports) & self.claim(ALPHA, ports),
        };
        fits & (self.folded == folded) & self.modify(modifiers, NEGATE | ABS)
    }

    #[inline(always)]
    fn claim(&mut self, half: usize, ports: [Port; 2]) -> bool {
        let held = core::mem::replace(&mut self.ports[half], ports);
        (held == ports) | (held[0] == Port::NONE)
    }

    /// Settles the modifiers that `matter` to a lane.
    #[inline(always)]
    fn modify(&mut self, modifiers: Modifiers, matter: Modifiers) -> bool {
        self.required |= modifiers & matter;
        self.forbidden |= !modifiers & matter;
        self.required & self.forbidden == 0
    }

    /// Whether the RGB unit has an argument for the lanes added so far.
    #[inline]
    pub fn is_native(&self, features: Features) -> bool {
        if !self.constant_lanes.is_empty() {
            let has_room = self.presubtract.is_none() && !(self.uses_half(RGB) && self.uses_half(ALPHA));
            return if features.any_swizzle { has_room } else { self.swizzle == Swizzle::UNUSED };
        }
        if self.is_flipped
            && Mask::XYZ.iter().any(|lane| matches!(self.swizzle[lane], Select::Half | Select::One))
        {
            return false;
        }
        let slot = if self.presubtract.is_some() { Slot::Presubtract } else { Slot::Src0 };
        features.any_swizzle || native_swizzle_index(self.swizzle, slot).is_some()
    }
}

impl Locator<'_> {
    /// The address of a value that is no presubtract, and its channel unless any might do.
    #[inline]
    pub fn locate(&self, value: Value) -> (Port, Option<Channel>) {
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
    pub fn literal(&self, operand: Operand) -> Option<Literal> {
        Literal::from_value(self.graph.number(operand.unsigned()).filter(|_| self.features.inline_literals)?)
    }

    /// Whether one argument can deliver `lanes` of `wanted`.
    pub fn can_read(&self, wanted: &Vector, lanes: Mask) -> bool {
        let Some(first) = lanes.first().filter(|_| lanes.len() > 1) else { return true };
        // Nearly always, the lanes are where an earlier op left them.
        if let Some(register) = self.places.register(wanted[first].value())
            && lanes.iter().all(|lane| self.places.home(wanted[lane].value()) == Some((register, lane)))
        {
            return wanted.has_one_modifier(lanes);
        }
        // Without free swizzles, different constants must be stored side by side first.
        if wanted.are_constants(lanes) && !self.features.any_swizzle {
            return wanted.broadcast(lanes).is_some();
        }
        let mut reader = Reader::EMPTY;
        lanes.iter().all(|lane| reader.add(lane, wanted[lane], self)) && reader.is_native(self.features)
    }
}
