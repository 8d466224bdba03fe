//! Refuses an instruction that the paired form can hold but the chip cannot run. The compiler makes none.

use alloc::format;

use super::alu::Unit;
use super::errors::{invalid, register_index, unsupported};
use crate::base::error::Error;
use crate::base::target::{Resource, Target};
use crate::ir::paired::{
    Address, AluOp, Argument, Fetch, FetchOp, Half, Pair, PairedInstruction, native_swizzle_index,
};
use crate::ir::program::{Channel, Mask, Omod, Swizzle};

pub fn instruction(instruction: &PairedInstruction, target: Target) -> Result<(), Error> {
    match instruction {
        PairedInstruction::Alu(it) => pair(it, target),
        PairedInstruction::Fetch(it) => fetch(it, target),
        PairedInstruction::Flow(_) if target.features().flow_control => Ok(()),
        PairedInstruction::Flow(_) => Err(unsupported(target, "flow control")),
    }
}

/// Fails for the first feature that is marked as used but missing.
fn refuse_missing(target: Target, features: &[(bool, &'static str)]) -> Result<(), Error> {
    let missing = features.iter().find(|(is_missed, _)| *is_missed);
    missing.map_or(Ok(()), |(_, feature)| Err(unsupported(target, feature)))
}

pub fn pair(pair: &Pair, target: Target) -> Result<(), Error> {
    let (rgb, alpha, results, has) = (&pair.rgb, &pair.alpha, pair.results(), target.features());
    if (rgb.write | rgb.output).contains(Channel::W) || (alpha.write | alpha.output).intersects(Mask::XYZ) {
        return Err(invalid("the RGB unit writes only x, y and z, and the alpha unit only w"));
    }
    if rgb.op == AluOp::Sop && !alpha.op.is_transcendental() && results.intersects(Mask::XYZ) {
        return Err(invalid("SOP needs EX2, LG2, RCP, RSQ, SIN or COS in the alpha unit"));
    }
    if alpha.op == AluOp::Dp && !rgb.op.is_dot_product() && results.contains(Channel::W) {
        return Err(invalid("DP needs DP3, DP4 or D2A in the RGB unit"));
    }
    half(rgb, Unit::Rgb, target)?;
    half(alpha, Unit::Alpha, target)?;
    let missing = [
        (pair.alu_result.is_some() && !has.flow_control, "ALU result"),
        (pair.waits && !has.semaphore, "texture semaphore"),
    ];
    refuse_missing(target, &missing)?;
    let writes_out = pair.writes_depth || !(rgb.output | alpha.output).is_empty();
    if writes_out && !pair.is_output && target == Target::R500 {
        return Err(invalid("only an instruction of type OUT writes colour or depth"));
    }
    if let Some((Channel::Y | Channel::Z, _)) = pair.alu_result {
        return Err(invalid("the ALU result tests lane x or w"));
    }
    let is_foreign = |it: &&Argument| !has.any_swizzle && native_swizzle_index(it.swizzle, it.slot).is_none();
    if let Some(argument) = rgb.arguments.iter().find(is_foreign) {
        let [x, y, z] = [Channel::X, Channel::Y, Channel::Z].map(|lane| argument.swizzle[lane]);
        return Err(invalid(format!(
            "{}.{x}{y}{z} is not a native swizzle on {target}",
            argument.slot.name()
        )));
    }
    Ok(())
}

fn half(half: &Half, unit: Unit, target: Target) -> Result<(), Error> {
    let has = target.features();
    let written = (!half.write.is_empty()).then_some(Address::Temp(half.register));
    for address in half.sources.into_iter().chain(written) {
        match address {
            Address::Temp(index) => register_index(target, Resource::Temporaries, index)?,
            Address::Const(index) => register_index(target, Resource::Constants, index)?,
            Address::Literal(_) if !has.inline_literals => {
                return Err(unsupported(target, "inline constants"));
            }
            Address::Literal(_) | Address::Unused => {}
        }
    }
    let disables_omod = half.disables_omod == Some(true);
    let missing = [
        (half.op.is_derivative() && !has.derivatives, "derivatives"),
        (matches!(half.op, AluOp::Sin | AluOp::Cos) && !has.trigonometry, "SIN or COS"),
        (disables_omod && target != Target::R500, "way to disable omod"),
    ];
    refuse_missing(target, &missing)?;
    if unit.ops().code(half.op).is_none() {
        return Err(invalid(format!("{} is no {}", half.op.name(), unit.ops().name)));
    }
    if disables_omod && (half.omod != Omod::Mul1 || half.saturate) {
        return Err(invalid("a result with omod disabled cannot be scaled or clamped"));
    }
    Ok(())
}

pub fn fetch(fetch: &Fetch, target: Target) -> Result<(), Error> {
    let (samples, has) = (fetch.op != FetchOp::Kil, target.features());
    let rearranges = |swizzle: Swizzle| swizzle != Swizzle::IDENTITY.only(swizzle.used());
    let is_swizzled = rearranges(fetch.sources[0].swizzle) || rearranges(fetch.texel);
    let missing = [
        (matches!(fetch.op, FetchOp::Txl | FetchOp::Txd) && !has.derivatives, "TXL or TXD"),
        (is_swizzled && !has.fetch_swizzles, "swizzles on texture instructions"),
        (samples && fetch.write != Mask::XYZW && !has.fetch_swizzles, "write masks on texture instructions"),
        (fetch.unscaled && !has.unscaled_coordinates, "coordinates in texels"),
        ((fetch.waits || fetch.acquires || fetch.waits_for_alu) && !has.semaphore, "texture semaphore"),
    ];
    refuse_missing(target, &missing)?;
    let sources = fetch.sources[..fetch.op.source_count()].iter().map(|it| (it.register, it.swizzle));
    for (register, swizzle) in sources.chain(samples.then_some((fetch.register, fetch.texel))) {
        if swizzle.used().iter().any(|position| swizzle[position].channel().is_none()) {
            return Err(invalid("the texture unit cannot select 0, 0.5 or 1"));
        }
        register_index(target, Resource::Temporaries, register)?;
    }
    Ok(())
}
