//! Renames registers in instructions, and moves lone channels.

use crate::ir::paired::{Address, Fetch, Half, Pair, PairedInstruction, PairedProgram};
use crate::ir::program::{Channel, Mask, Select, Swizzle};

/// Where a virtual register goes.
#[derive(Clone, Copy, Default)]
pub struct Assignment {
    pub register: u16,
    /// For a lone RGB channel that moves: from where to where.
    pub shift: Option<(Channel, Channel)>,
    /// Whether some instruction depends on which channels it has.
    pub has_fixed_channels: bool,
}

/// Marks the registers whose channels cannot move without breaking an instruction.
#[inline(never)]
pub fn find_fixed_channels(code: &PairedProgram, assignments: &mut [Assignment]) {
    let features = code.target.features();
    let mut fix = |address| {
        if let Address::Temp(register) = address {
            assignments[usize::from(register)].has_fixed_channels = true;
        }
    };
    for instruction in code.instructions.unordered() {
        match instruction {
            PairedInstruction::Fetch(fetch) if !features.fetch_swizzles => {
                fix(Address::Temp(fetch.sources[0].register))
            }
            PairedInstruction::Alu(pair @ Pair { rgb, .. }) => {
                if rgb.op.is_derivative() {
                    [rgb.sources[0], Address::Temp(rgb.register)].into_iter().for_each(&mut fix);
                }
                if pair.reads_presubtract() {
                    rgb.sources[..rgb.presubtract.source_count()].iter().copied().for_each(&mut fix);
                }
                // Beside `w`, only the channels of `wzy` are native.
                for argument in &rgb.arguments {
                    if !features.any_swizzle
                        && argument.swizzle[Channel::X] == Select::W
                        && argument.swizzle.channels(Mask::XYZ) != Mask::W
                    {
                        rgb.sources.get(argument.slot as usize).copied().into_iter().for_each(&mut fix);
                    }
                }
            }
            _ => {}
        }
    }
}

pub fn apply(code: &mut PairedProgram, assignments: &[Assignment]) {
    for input in &mut code.inputs {
        input.register = assignments[usize::from(input.register)].register;
    }
    code.instructions.unordered_mut().for_each(|instruction| match instruction {
        PairedInstruction::Alu(pair) => rewrite_pair(pair, assignments),
        PairedInstruction::Fetch(fetch) => rewrite_fetch(fetch, assignments),
        PairedInstruction::Flow(_) => {}
    });
}

fn rewrite_pair(pair: &mut Pair, assignments: &[Assignment]) {
    for slot in 0..3 {
        if let Address::Temp(register) = &mut pair.alpha.sources[slot] {
            *register = assignments[usize::from(*register)].register;
        }
        let Address::Temp(register) = &mut pair.rgb.sources[slot] else { continue };
        let assigned = assignments[usize::from(*register)];
        *register = assigned.register;
        if let Some(shift) = assigned.shift {
            follow_source(pair, slot, shift);
        }
    }
    rewrite_destination(&mut pair.rgb, assignments);
    rewrite_destination(&mut pair.alpha, assignments);
}

#[inline(never)]
fn follow_source(pair: &mut Pair, slot: usize, shift: (Channel, Channel)) {
    let arguments = pair.rgb.arguments.iter_mut().chain(&mut pair.alpha.arguments);
    arguments
        .filter(|argument| argument.slot as usize == slot)
        .for_each(|argument| follow(&mut argument.swizzle, shift));
}

fn rewrite_destination(half: &mut Half, assignments: &[Assignment]) {
    if half.write.is_empty() {
        return;
    }
    let assigned = assignments[usize::from(half.register)];
    half.register = assigned.register;
    if let Some((from, to)) = assigned.shift {
        half.write = to.into();
        if !half.op.is_dot_product() {
            half.arguments.iter_mut().for_each(|argument| move_lane(&mut argument.swizzle, from, to));
        }
    }
}

#[inline(never)]
fn rewrite_fetch(fetch: &mut Fetch, assignments: &[Assignment]) {
    for source in &mut fetch.sources[..fetch.op.source_count()] {
        let assigned = assignments[usize::from(source.register)];
        source.register = assigned.register;
        assigned.shift.into_iter().for_each(|shift| follow(&mut source.swizzle, shift));
    }
    if !fetch.write.is_empty() {
        let assigned = assignments[usize::from(fetch.register)];
        fetch.register = assigned.register;
        if let Some((from, to)) = assigned.shift {
            fetch.write = to.into();
            fetch.texel[to] = fetch.texel[from];
        }
    }
}

/// Makes `swizzle` read a channel where it has moved to.
fn follow(swizzle: &mut Swizzle, (from, to): (Channel, Channel)) {
    swizzle.replace(from.into(), to.into());
}

fn move_lane(swizzle: &mut Swizzle, from: Channel, to: Channel) {
    swizzle[to] = core::mem::replace(&mut swizzle[from], Select::Unused);
}
