//! Resolves all the arguments of one op, in an order that lets them share addresses.

use arrayvec::ArrayVec;

use super::arguments::Resolver;
use crate::ir::graph::{Operand, Vector};
use crate::ir::machine::{MachineArgument, Pending};
use crate::ir::program::{Channel, Mask, Swizzle};

pub type Arguments = ArrayVec<MachineArgument, 4>;

impl Resolver<'_> {
    /// Adds an argument for `lanes` of each of `args`.
    #[inline(always)]
    pub fn resolve_all(&mut self, args: &[Vector], lanes: Mask, arguments: &mut Arguments) {
        let first = lanes.first().unwrap_or(Channel::X);
        match lanes == first.into() {
            true => self.resolve_scalars(args, first, arguments),
            false => self.resolve_vectors(args, lanes, first, arguments),
        }
    }

    #[inline(never)]
    fn resolve_scalars(&mut self, args: &[Vector], lane: Channel, arguments: &mut Arguments) {
        self.has_fold = false;
        args.iter().for_each(|arg| self.scalar(add(arguments), arg[lane]));
        if self.has_fold && has_pending_constant(arguments) {
            self.resolve_constants(args, lane.into(), arguments);
        }
    }

    #[inline(never)]
    fn resolve_vectors(&mut self, args: &[Vector], lanes: Mask, first: Channel, arguments: &mut Arguments) {
        let mut has_constant_vectors = false;
        self.has_fold = false;
        for arg in args {
            let argument = add(arguments);
            if arg.is(arg[first], lanes) {
                self.scalar(argument, arg[first]);
            } else if arg.are_constants(lanes) {
                has_constant_vectors = true;
            } else if self.locations.is_in_place(arg, lanes, first) {
                self.in_place(argument, arg[first], lanes);
            } else {
                self.varied(argument, arg, lanes);
            }
        }
        if has_constant_vectors || (self.has_fold && has_pending_constant(arguments)) {
            self.resolve_constants(args, lanes, arguments);
        }
    }

    /// Constant vectors come last, since a constant may have to share the address of a presubtract's source.
    #[inline(never)]
    fn resolve_constants(&mut self, args: &[Vector], lanes: Mask, arguments: &mut Arguments) {
        for (index, arg) in args.iter().enumerate() {
            let is_scalar = matches!(arguments[index].pending, Pending::Constant(_));
            let is_left = arguments[index].swizzle == Swizzle::UNUSED && !arg.is(Operand::UNDEFINED, lanes);
            if !is_scalar && !is_left {
                continue;
            }
            let special = if self.has_fold {
                let mut folded =
                    args.iter().zip(&*arguments).filter(|(_, argument)| argument.presubtract.is_some());
                folded.find_map(|(sum, folded)| self.shared_with_fold(arg, lanes, sum, folded))
            } else if !is_scalar && lanes == Mask::XY && !self.features.any_swizzle {
                self.packed_pair(arg)
            } else {
                None
            };
            match special {
                Some(argument) => arguments[index] = argument,
                None if !is_scalar => self.varied(&mut arguments[index], arg, lanes),
                None => {}
            }
        }
    }
}

fn has_pending_constant(arguments: &[MachineArgument]) -> bool {
    arguments.iter().any(|argument| matches!(argument.pending, Pending::Constant(_)))
}

/// Adds an unused argument, to be filled in.
#[inline(always)]
pub fn add(arguments: &mut Arguments) -> &mut MachineArgument {
    let index = arguments.len();
    arguments.push(MachineArgument::UNUSED);
    &mut arguments[index]
}
