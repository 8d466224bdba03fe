//! Single instructions of R300 and R400, in both directions.

use alloc::format;

use super::layout::alu::HalfFields;
use super::layout::{ALU_WORDS, alu, fetch};
use crate::base::error::Error;
use crate::base::target::Target;
use crate::codegen::microcode::alu::{
    PRESUBTRACTS, Unit, destination_code, modifier_code, tidy, with_destination, with_modifier,
};
use crate::codegen::microcode::check;
use crate::codegen::microcode::errors::{malformed, same_words};
use crate::codegen::microcode::field::Words;
use crate::ir::paired::{
    Address, Argument, Coordinate, Fetch, FetchOp, Half, NATIVE_SWIZZLES, Pair, Slot, first_native_swizzle,
};
use crate::ir::program::Select::{self, Unused};
use crate::ir::program::{Channel, Mask, Omod, Swizzle};

#[inline(always)]
pub fn encode_pair(pair: &Pair) -> Result<[u32; ALU_WORDS], Error> {
    let mut words = Words::ZERO;
    words.put(alu::NOP, pair.nop_after);
    words.put(alu::WRITES_DEPTH, pair.writes_depth);
    put_half(&mut words, &alu::RGB, &pair.rgb);
    put_half(&mut words, &alu::ALPHA, &pair.alpha);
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
    check::pair(&pair, target)?;
    tidy(pair, found, encode_pair)
}

#[inline(always)]
fn put_half(words: &mut Words<ALU_WORDS>, fields: &HalfFields, half: &Half) {
    for index in 0..3 {
        let ((register, is_constant), address) = (fields.sources[index], half.sources[index]);
        words.put_split(register, address.index());
        words.put(is_constant, matches!(address, Address::Const(_)));
        let ((selector, modifier), argument) = (fields.arguments[index], &half.arguments[index]);
        words.put(selector, selector_code(fields.unit, argument));
        words.put(modifier, modifier_code(argument));
    }
    words.put(fields.presubtract, half.presubtract as u32);
    words.put_fitting(fields.op, fields.unit.op_code(half.op));
    words.put(fields.omod, half.omod as u32);
    words.put(fields.clamp, half.saturate);
    words.put_split(fields.destination, destination_code(half));
    words.put_fitting(fields.write, fields.unit.mask_code(half.write));
    words.put_fitting(fields.output, fields.unit.mask_code(half.output));
    words.put(fields.target, half.target);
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

/// A swizzle that is not native gets a code that is too large for the field.
#[inline(always)]
fn selector_code(unit: Unit, argument: &Argument) -> u8 {
    let by_slot = match unit {
        Unit::Rgb => &alu::RGB_SELECTORS[first_native_swizzle(argument.swizzle)],
        Unit::Alpha => &alu::ALPHA_SELECTORS[argument.swizzle[Channel::W] as usize],
    };
    by_slot[argument.slot as usize]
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

pub fn encode_fetch(fetch: &Fetch) -> Result<u32, Error> {
    let mut word = Words::<1>::ZERO;
    word.put(fetch::OP, fetch::OPS.code(fetch.op).unwrap_or(u32::MAX));
    word.put(fetch::UNIT, fetch.unit);
    word.put_split(fetch::SOURCE, fetch.sources[0].register);
    if fetch.op != FetchOp::Kil {
        word.put_split(fetch::DESTINATION, fetch.register);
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
    check::fetch(&fetch, target)?;
    same_words(&[found], &[encode_fetch(&fetch)?])?;
    Ok(fetch)
}
