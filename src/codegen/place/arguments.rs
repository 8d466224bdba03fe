//! Resolves operands into machine arguments: addresses, a swizzle and a sign.

use super::locations::{Locations, TaskId};
use super::presubtract::{Fold, FoldId, Folds};
use super::readable::inline_lanes;
use crate::base::id::{EntityId, IdVec};
use crate::base::target::Features;
use crate::ir::graph::{Graph, Operand, Vector};
use crate::ir::machine::{
    ALPHA, Address, Arrangement, ConstantPool, Dependence, DependenceId, MachineArgument, MachineOpId,
    Pending, RGB, Scalar, half_of,
};
use crate::ir::program::{Channel, Mask, Select, Swizzle};

/// Tables that one resolution after another fills.
#[derive(Default)]
pub struct Tables {
    /// The machine op of each task so far, unless it was folded.
    pub machine_ops: IdVec<TaskId, Option<MachineOpId>>,
    /// For each fold, the addresses of its sources in each half.
    pub fold_addresses: IdVec<FoldId, [[Address; 2]; 2]>,
}

pub struct Resolver<'a> {
    pub graph: &'a Graph,
    pub locations: &'a mut Locations,
    pub folds: &'a Folds,
    pub features: &'static Features,
    pub tables: &'a mut Tables,
    pub constants: &'a mut ConstantPool,
    pub dependences: &'a mut IdVec<DependenceId, Dependence>,
    pub last_uses: &'a mut IdVec<MachineOpId, Option<DependenceId>>,
    /// The op at hand, where its dependences start, and whether it reads a fold.
    pub user: MachineOpId,
    pub first_dependence: usize,
    pub has_fold: bool,
}

impl<'a> Resolver<'a> {
    /// Makes `argument`, which is unused, give `operand` in every lane.
    #[inline(always)]
    pub fn scalar(&mut self, argument: &mut MachineArgument, operand: Operand) {
        argument.negate = operand.is_negated();
        let select = if !operand.is_constant() {
            argument.abs = operand.is_abs();
            self.read(argument, operand).into()
        } else if let Some(select) = operand.select() {
            select
        } else {
            argument.abs = operand.is_abs();
            argument.pending = Pending::Constant(self.constant(operand.unsigned()));
            Select::X
        };
        argument.swizzle = Swizzle::splat(select);
    }

    /// Makes `argument`, which is unused, give `lanes` of `wanted`. Placement has made them readable.
    #[inline(never)]
    pub fn vector(&mut self, argument: &mut MachineArgument, wanted: &Vector, lanes: Mask) {
        let first = lanes.first().unwrap_or(Channel::X);
        match wanted[first] {
            operand if wanted.is(operand, lanes) => self.scalar(argument, operand),
            operand if self.locations.is_in_place(wanted, lanes, first) => {
                self.in_place(argument, operand, lanes)
            }
            _ => self.varied(argument, wanted, lanes),
        }
    }

    /// The same, for lanes that are [in place](Locations::is_in_place).
    #[inline(always)]
    pub fn in_place(&mut self, argument: &mut MachineArgument, first: Operand, lanes: Mask) {
        (argument.negate, argument.abs) = (first.is_negated(), first.is_abs());
        argument.swizzle = Swizzle::IDENTITY.only(lanes);
        self.read(argument, first);
    }

    /// The same, for any lanes that are not all alike.
    #[inline(never)]
    pub fn varied(&mut self, argument: &mut MachineArgument, wanted: &Vector, lanes: Mask) {
        let (negate, abs) = modifiers(wanted, lanes);
        (argument.negate, argument.abs) = (negate, abs);
        let (constants, mut previous) = (lanes & wanted.constants(), None);
        for lane in lanes & !constants {
            let location = &self.locations[wanted[lane].value()];
            argument.swizzle[lane] = match location.channel {
                // Another lane of the same task needs no more than its channel.
                Some(channel) if previous == Some((location.task, half_of(channel))) => channel,
                _ => {
                    let task = location.task;
                    argument.negate = negate;
                    let channel = self.read(argument, wanted[lane]);
                    previous = argument.presubtract.is_none().then_some((task, half_of(channel)));
                    channel
                }
            }
            .into();
        }
        if !constants.is_empty() {
            self.add_constants(argument, wanted, constants, negate);
        }
    }

    /// Makes `argument` address a computed value, and returns its channel.
    #[inline(always)]
    fn read(&mut self, argument: &mut MachineArgument, operand: Operand) -> Channel {
        let location = &self.locations[operand.value()];
        let (Some(task), channel) = (location.task, location.channel) else {
            unreachable!("a value is computed before it is read")
        };
        let (Some(op), Some(register)) = (self.tables.machine_ops[task], location.register) else {
            return self.read_fold(argument, operand, task);
        };
        if channel.is_none() {
            argument.pending = Pending::Unplaced(register);
        }
        let channel = channel.unwrap_or(Channel::X);
        argument.addresses[half_of(channel)][0] = register.into();
        self.depend_on(op, false);
        channel
    }

    #[inline(never)]
    fn read_fold(&mut self, argument: &mut MachineArgument, operand: Operand, task: TaskId) -> Channel {
        let Some((id, fold)) = self.folds.of(task) else {
            unreachable!("a task that is read has an op or a fold")
        };
        let lane = operand.value().lane();
        let mut channel = fold.channels[lane];
        for source in fold.sources().iter().map(|source| source[lane]).filter(|source| !source.is_constant())
        {
            let location = self.locations[source.value()];
            channel = channel.or(location.channel);
            if let (None, Some(register)) = (channel, location.register) {
                argument.pending = Pending::Unplaced(register);
            }
            if let Some(op) = location.task.and_then(|task| self.tables.machine_ops[task]) {
                self.depend_on(op, true);
            }
        }
        let channel = channel.unwrap_or(Channel::X);
        argument.addresses[half_of(channel)] = self.tables.fold_addresses[id][half_of(channel)];
        (argument.presubtract, self.has_fold) = (Some(fold.kind), true);
        argument.negate ^= fold.negated && !operand.is_abs();
        channel
    }

    #[inline(always)]
    fn depend_on(&mut self, on: MachineOpId, is_early: bool) {
        let user = self.user;
        let last_use = &mut self.last_uses[on];
        match *last_use {
            Some(last) if last.index() >= self.first_dependence => {
                self.dependences[last].is_early |= is_early
            }
            previous => *last_use = Some(self.dependences.push(Dependence { user, on, is_early, previous })),
        }
    }

    /// Supplies the `constants` lanes, from the swizzle where it can and from a half that is still free otherwise.
    #[inline(always)]
    fn add_constants(
        &mut self,
        argument: &mut MachineArgument,
        wanted: &Vector,
        constants: Mask,
        negate: bool,
    ) {
        let inline =
            if self.features.any_swizzle { inline_lanes(wanted, constants, negate) } else { Mask::NONE };
        for lane in inline {
            argument.swizzle[lane] = wanted[lane].select().unwrap_or(Select::Unused);
        }
        let stored = constants & !inline;
        let Some(first) = stored.first() else { return };
        let scalars = self.scalars(wanted, stored, negate);
        let literal = scalars[first]
            .literal()
            .filter(|_| self.features.inline_literals && wanted.broadcast(stored).is_some());
        let (half, address, swizzle) = match (literal, argument.uses_half(RGB)) {
            (Some(literal), true) => (ALPHA, literal.into(), Swizzle::splat(Channel::W)),
            (Some(literal), false) => (RGB, literal.into(), Swizzle::splat(Channel::X)),
            (None, true) => {
                let (slot, _) =
                    self.constants.store_vector(&[scalars[first]; 4], Mask::W, Arrangement::Fixed);
                (ALPHA, slot.into(), Swizzle::splat(Channel::W))
            }
            (None, false) => {
                let arrangement =
                    if self.features.any_swizzle { Arrangement::Any } else { Arrangement::Rotated };
                let (slot, swizzle) = self.constants.store_vector(&scalars, stored, arrangement);
                (RGB, slot.into(), swizzle)
            }
        };
        argument.addresses[half][0] = address;
        stored.iter().for_each(|lane| argument.swizzle[lane] = swizzle[lane]);
    }

    /// The argument for constants in `x` and `y`, if they fit a gap in the pool. It takes an address in each half.
    #[inline(never)]
    pub fn packed_pair(&mut self, wanted: &Vector) -> Option<MachineArgument> {
        let (negate, abs) = modifiers(wanted, Mask::XY);
        let scalars = self.scalars(wanted, Mask::XY, negate);
        let addresses = [[self.constants.store_pair_in_gap(&scalars)?.into(), Address::NONE]; 2];
        let swizzle = Swizzle::new([Select::W, Select::Z, Select::Unused, Select::Unused]);
        Some(MachineArgument { addresses, swizzle, negate, abs, ..MachineArgument::UNUSED })
    }

    /// What must be stored for an argument with this sign to give `lanes` of `wanted`.
    #[inline]
    fn scalars(&self, wanted: &Vector, lanes: Mask, negate: bool) -> [Scalar; 4] {
        let mut scalars = [Scalar::FREE; 4];
        lanes.iter().for_each(|lane| scalars[lane] = self.constant(wanted[lane].negated_if(negate)));
        scalars
    }

    /// A number with its sign, or a draw-time constant without its modifiers.
    #[inline(always)]
    fn constant(&self, operand: Operand) -> Scalar {
        Scalar::of(self.graph.source_of(operand))
    }

    /// Finds the addresses of a fold's sources, storing each constant in its partner's channel.
    #[inline(never)]
    pub fn address_fold(&mut self, id: FoldId, fold: &Fold, lanes: Mask) {
        let mut addresses = [[Address::NONE; 2]; 2];
        let (mut channels, mut by_half) = (Channel::ALL, [Mask::NONE; 2]);
        for lane in lanes {
            let held =
                || fold.sources().iter().find_map(|source| self.locations[source[lane].value()].channel);
            channels[lane] = fold.channels[lane].or_else(held).unwrap_or(Channel::X);
            by_half[half_of(channels[lane])] |= lane;
        }
        for (addresses, lanes) in addresses.iter_mut().zip(by_half) {
            let Some(first) = lanes.first() else { continue };
            for (address, source) in addresses.iter_mut().zip(fold.sources()) {
                *address = match self.locations[source[first].value()].register {
                    Some(register) if !source[first].is_constant() => register.into(),
                    _ => self.store_in_channels(source, lanes, channels),
                };
            }
        }
        self.tables.fold_addresses[id] = addresses;
    }

    /// The argument for constants that are also a source of the presubtract that `folded` reads as `sum`.
    pub fn shared_with_fold(
        &self,
        wanted: &Vector,
        lanes: Mask,
        sum: &Vector,
        folded: &MachineArgument,
    ) -> Option<MachineArgument> {
        let first = lanes.first()?;
        let task = self.locations[sum[first].value()].task?;
        let (source, negate) = self.folds.of(task)?.1.shared_constant(sum, wanted, lanes)?;
        let addresses = folded.addresses.map(|addresses| [addresses[source], Address::NONE]);
        // Like any scalar it serves in every lane, since a `D2A` reads its addend in `z`.
        let scalar = wanted.broadcast(lanes).map(|_| Swizzle::splat(folded.swizzle[first]));
        let swizzle = scalar.unwrap_or(folded.swizzle);
        Some(MachineArgument { addresses, swizzle, presubtract: None, negate, abs: false, ..*folded })
    }

    #[inline(never)]
    fn store_in_channels(&mut self, constants: &Vector, lanes: Mask, channels: [Channel; 4]) -> Address {
        let (mut scalars, mut taken) = ([Scalar::FREE; 4], Mask::NONE);
        for lane in lanes {
            scalars[channels[lane]] = self.constant(constants[lane]);
            taken |= channels[lane];
        }
        let literal = constants.broadcast(lanes).and_then(|number| self.constant(number).literal());
        match literal.filter(|_| self.features.inline_literals) {
            Some(literal) => literal.into(),
            None => self.constants.store_vector(&scalars, taken, Arrangement::Fixed).0.into(),
        }
    }
}

/// The negation and the abs of the one argument that reads `lanes` of `wanted`. Numbers can be stored to suit.
#[inline]
fn modifiers(wanted: &Vector, lanes: Mask) -> (bool, bool) {
    match (lanes & !wanted.numbers()).first() {
        Some(model) => (wanted[model].is_negated(), wanted[model].is_abs()),
        None => (wanted.all(lanes, |number| number.is_negated() || number.is_signless()), false),
    }
}
