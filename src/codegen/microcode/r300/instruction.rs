//! Single instructions of R300 and R400, in both directions.

use alloc::format;

use super::layout::alu::HalfFields;
use super::layout::{ALU_WORDS, alu, fetch};
use crate::base::error::Error;
use crate::base::target::{Resource, Target};
use crate::codegen::microcode::alu::{
    PRESUBTRACTS, Unit, check, destination_code, modifier_code, tidy, with_destination, with_modifier,
};
use crate::codegen::microcode::errors::{invalid, malformed, register_index, same_words, unsupported};
use crate::codegen::microcode::field::Words;
use crate::ir::paired::{
    Address, Argument, Coordinate, Fetch, FetchOp, Half, NATIVE_SWIZZLES, Pair, Slot, native_swizzle_index,
};
use crate::ir::program::Select::{self, Unused};
use crate::ir::program::{Channel, Mask, Omod, Swizzle};

pub fn encode_pair(pair: &Pair, target: Target) -> Result<[u32; ALU_WORDS], Error> {
    // A copy for each chip, so that its limits are constants.
    if target == Target::R300 {
        encode_pair_for(pair, Target::R300)
    } else {
        encode_pair_for(pair, Target::R400)
    }
}

#[inline(always)]
fn encode_pair_for(pair: &Pair, target: Target) -> Result<[u32; ALU_WORDS], Error> {
    check(pair, target)?;
    if pair.alu_result.is_some() {
        return Err(unsupported(target, "ALU result"));
    }
    if pair.waits {
        return Err(unsupported(target, "texture semaphore"));
    }
    let mut words = Words::ZERO;
    words.put(alu::NOP, pair.nop_after);
    words.put(alu::WRITES_DEPTH, pair.writes_depth);
    put_half(&mut words, &alu::RGB, &pair.rgb, target)?;
    put_half(&mut words, &alu::ALPHA, &pair.alpha, target)?;
    words.finish()
}

pub fn decode_pair(found: [u32; ALU_WORDS], target: Target) -> Result<Pair, Error> {
    let words = Words::new(found);
    let pair = Pair {
        rgb: decode_half(&words, &alu::RGB)?,
        alpha: decode_half(&words, &alu::ALPHA)?,
        writes_depth: words.is_set(alu::WRITES_DEPTH),
        nop_after: words.is_set(alu::NOP),
        ..Pair::default()
    };
    tidy(pair, found, |pair| encode_pair(pair, target))
}

#[inline(always)]
fn put_half(
    words: &mut Words<ALU_WORDS>,
    fields: &HalfFields,
    half: &Half,
    target: Target,
) -> Result<(), Error> {
    if half.disables_omod == Some(true) {
        return Err(unsupported(target, "way to disable omod"));
    }
    // Spelled out, so that every field's place is a constant.
    put_operand(words, fields, half, 0, target)?;
    put_operand(words, fields, half, 1, target)?;
    put_operand(words, fields, half, 2, target)?;
    words.put(fields.presubtract, half.presubtract as u32);
    words.put_fitting(fields.op, fields.unit.op_code(half.op));
    words.put(fields.omod, half.omod as u32);
    words.put(fields.clamp, half.saturate);
    words.put_split(fields.destination, destination_code(half));
    words.put_fitting(fields.write, fields.unit.mask_code(half.write));
    words.put_fitting(fields.output, fields.unit.mask_code(half.output));
    words.put(fields.target, half.target);
    Ok(())
}

/// One source address and one argument.
#[inline(always)]
fn put_operand(
    words: &mut Words<ALU_WORDS>,
    fields: &HalfFields,
    half: &Half,
    index: usize,
    target: Target,
) -> Result<(), Error> {
    let (register, is_constant) = fields.sources[index];
    if let Address::Literal(_) = half.sources[index] {
        return Err(unsupported(target, "inline constants"));
    }
    words.put_split(register, half.sources[index].index());
    words.put(is_constant, matches!(half.sources[index], Address::Const(_)));
    let ((selector, modifier), argument) = (fields.arguments[index], &half.arguments[index]);
    words.put_fitting(
        selector,
        selector_code(fields.unit, argument).ok_or_else(|| not_native(argument, target))?,
    );
    words.put(modifier, modifier_code(argument));
    Ok(())
}

fn decode_half(words: &Words<ALU_WORDS>, fields: &HalfFields) -> Result<Half, Error> {
    let mut arguments = [Argument::default(); 3];
    for (argument, &(selector, modifier)) in arguments.iter_mut().zip(&fields.arguments) {
        *argument = with_modifier(decode_selector(fields.unit, words.get(selector))?, words.get(modifier));
    }
    let half = Half {
        sources: fields.sources.map(|(index, is_constant)| {
            let index = words.get_split(index) as u16;
            if words.is_set(is_constant) { Address::Const(index) } else { Address::Temp(index) }
        }),
        presubtract: PRESUBTRACTS[words.get(fields.presubtract) as usize],
        op: fields.unit.op(words.get(fields.op))?,
        arguments,
        omod: *Omod::ALL
            .get(words.get(fields.omod) as usize)
            .ok_or_else(|| malformed("omod 7 is reserved"))?,
        saturate: words.is_set(fields.clamp),
        write: fields.unit.mask(words.get(fields.write)),
        target: words.get(fields.target) as u8,
        output: fields.unit.mask(words.get(fields.output)),
        ..Half::default()
    };
    Ok(with_destination(half, words.get_split(fields.destination)))
}

#[inline(always)]
fn selector_code(unit: Unit, argument: &Argument) -> Option<u8> {
    let by_slot = match unit {
        Unit::Rgb => &alu::RGB_SELECTORS[native_swizzle_index(argument.swizzle, argument.slot)?],
        // An unread argument, which is past the table's end, takes the first row.
        Unit::Alpha => {
            &alu::ALPHA_SELECTORS[argument.swizzle[Channel::W] as usize % alu::ALPHA_SELECTORS.len()]
        }
    };
    Some(by_slot[argument.slot as usize])
}

fn decode_selector(unit: Unit, code: u32) -> Result<Argument, Error> {
    let table: &[[u8; 4]] = if unit == Unit::Rgb { &alu::RGB_SELECTORS } else { &alu::ALPHA_SELECTORS };
    let found = table.as_flattened().iter().position(|&selector| u32::from(selector) == code);
    let found = found.ok_or_else(|| malformed(format!("argument selector {code} is reserved")))?;
    let (row, slot) = (found / 4, Slot::ALL[found % 4]);
    let selects = match (unit, NATIVE_SWIZZLES[row]) {
        (Unit::Rgb, [x, y, z]) => [x, y, z, Unused],
        (Unit::Alpha, _) => [Unused, Unused, Unused, Select::ALL[row]],
    };
    Ok(Argument { slot, swizzle: Swizzle::new(selects), ..Argument::default() })
}

#[cold]
fn not_native(argument: &Argument, target: Target) -> Error {
    let [x, y, z] = [Channel::X, Channel::Y, Channel::Z].map(|lane| argument.swizzle[lane]);
    invalid(format!("{}.{x}{y}{z} is not a native swizzle on {target}", argument.slot.name()))
}

pub fn encode_fetch(fetch: &Fetch, target: Target) -> Result<u32, Error> {
    let op = fetch::OPS.code(fetch.op).ok_or_else(|| unsupported(target, "TXL or TXD"))?;
    let is_identity =
        |swizzle: Swizzle| Channel::ALL.iter().all(|&at| [Unused, at.into()].contains(&swizzle[at]));
    if !is_identity(fetch.sources[0].swizzle) || !is_identity(fetch.texel) {
        return Err(unsupported(target, "swizzles on texture instructions"));
    }
    if fetch.op != FetchOp::Kil && fetch.write != Mask::XYZW {
        return Err(unsupported(target, "write masks on texture instructions"));
    }
    if fetch.unscaled {
        return Err(unsupported(target, "coordinates in texels"));
    }
    if fetch.waits || fetch.acquires || fetch.waits_for_alu {
        return Err(unsupported(target, "texture semaphore"));
    }
    let mut word = Words::<1>::ZERO;
    word.put(fetch::OP, op);
    word.put(fetch::UNIT, fetch.unit);
    word.put_split(fetch::SOURCE, register_index(target, Resource::Temporaries, fetch.sources[0].register)?);
    if fetch.op != FetchOp::Kil {
        word.put_split(fetch::DESTINATION, register_index(target, Resource::Temporaries, fetch.register)?);
    }
    Ok(word.finish()?[0])
}

pub fn decode_fetch(found: u32, target: Target) -> Result<Fetch, Error> {
    let word = Words::new([found]);
    let mut fetch = Fetch::new(fetch::OPS.meaning(word.get(fetch::OP))?, word.get(fetch::UNIT) as u8);
    fetch.sources[0] =
        Coordinate { register: word.get_split(fetch::SOURCE) as u16, swizzle: Swizzle::IDENTITY };
    if fetch.op != FetchOp::Kil {
        (fetch.register, fetch.write) = (word.get_split(fetch::DESTINATION) as u16, Mask::XYZW);
    }
    same_words(&[found], &[encode_fetch(&fetch, target)?])?;
    Ok(fetch)
}
