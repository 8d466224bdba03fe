//! The rules that rewrites must keep, each with the value that the microcode has to give.

use pretty_assertions::assert_eq;
use r300c::{Options, Target};

use crate::support::*;

fn on_every_chip(text: &str, inputs: &[[f32; 4]], expected: f32) {
    for &target in Target::ALL {
        let found = color(target, text, inputs)[0];
        assert!(
            found == expected || (found / expected - 1.0).abs() < 1e-3,
            "{target}: {found}, not {expected}"
        );
    }
}

const BLEND: &str = "ADD temp[0], none.1, -input[2].x; MUL temp[1], input[0], temp[0]; MAD output[0], input[1], input[2].x, temp[1]";

#[test]
fn an_infinite_arm_with_no_weight_stays_out_of_a_blend() {
    let text = format!("RCP temp[3], input[0].x; {}", BLEND.replace("input[0]", "temp[3]"));
    on_every_chip(&text, &[[0.0; 4], [0.375; 4], [1.0; 4]], 0.375);
}

#[test]
fn lrp_with_a_comparison_as_its_weight_is_a_select() {
    let text = "SGE temp[0], input[2], none.H; LRP output[0], temp[0], input[1], input[0]";
    on_every_chip(text, &[[1e9; 4], [0.375; 4], [1.0; 4]], 0.375);
}

#[test]
fn a_small_vector_that_is_scaled_up_and_squared_stays_in_range() {
    let text = "const[1] = { 1e-10 0 0 0 }; MUL temp[0].xyz, input[0], const[1].x; RCP temp[1].x, temp[0].z
        MUL temp[0].xyz, temp[0], temp[1].x; MUL output[0].xyz, temp[0], temp[0]";
    on_every_chip(text, &[[1.0, 1.0, 2.0, 0.0]], 0.25);
}

#[test]
fn factors_of_unknown_size_keep_their_order_on_float24() {
    for (vector, scalar) in [(1e-12, 1e12), (1e12, 1e-12)] {
        let inputs = [[vector; 4], [scalar; 4], [scalar; 4]];
        on_every_chip(
            "MUL temp[0].xyz, input[0], input[1].w; MUL output[0].xyz, temp[0], input[2].w",
            &inputs,
            scalar,
        );
        let inputs = [[vector; 4], [scalar; 4], [vector, 0.0, 0.0, 0.0]];
        on_every_chip(
            "MUL temp[0].xyz, input[0], input[1].w; DP3 output[0].x, temp[0], input[2]",
            &inputs,
            vector,
        );
    }
}

#[test]
fn a_rounding_by_adding_is_not_cancelled() {
    let rounding = |magic: u32, scale| {
        format!(
            "const[1] = {{ {magic} {scale} 0 0 }}; MAD temp[0], input[0], const[1].y, const[1].x; ADD output[0], temp[0], -const[1].x"
        )
    };
    assert_eq!(color(Target::R500, &rounding(12_582_912, 1), &[[2.7; 4]]), [3.0; 4]);
    assert_eq!(color(Target::R500, &rounding(12_582_912, 3), &[[0.9; 4]]), [3.0; 4]);
    assert_eq!(color(Target::R300, &rounding(98_304, 1), &[[2.2; 4]]), [2.0; 4]);
}

#[test]
fn a_tiny_guard_still_guards() {
    let text = "const[1] = { 1e-30 0 0 0 }; MAX temp[0].x, input[0].x, const[1].x; RSQ output[0].x, temp[0].x; SLT output[0].y, input[0].x, const[1].x";
    for &target in Target::ALL {
        let [root, is_below, ..] = color(target, text, &[[0.0; 4]]);
        assert!(root.is_finite() && is_below == 1.0, "{target}: {root}, {is_below}");
    }
}

#[test]
fn an_abs_is_kept_on_what_may_be_minus_zero() {
    for operation in ["RSQ output[0], temp[0].x", "RCP output[0], |temp[0].x|"] {
        on_every_chip(
            &format!("MAX temp[0].x, |input[1].x|, -input[0].x; {operation}"),
            &[[0.0; 4]; 2],
            f32::INFINITY,
        );
    }
}

#[test]
fn an_abs_is_kept_on_the_reciprocal_of_a_clamp_but_not_of_a_fraction() {
    let has_abs = |operation| {
        let text = format!(
            "{operation} temp[0].x, input[0]; RCP temp[0].x, temp[0].x; MUL output[0].x, |temp[0].x|, input[1]"
        );
        r500(&text).count("|") > 0
    };
    assert_eq!(["MOV_SAT", "FRC"].map(has_abs), [true, false]);
}

#[test]
fn a_precise_move_keeps_every_bit() {
    let (first, second) = ([-0.0, 1e-40, -0.0, -0.0], [-0.0; 4]);
    let bits = |color: [f32; 4]| color.map(f32::to_bits);
    assert_eq!(bits(color(Target::R500, "MOV_PRECISE output[0], input[0]", &[first])), bits(first));
    let gather = "MOV output[0].xy, input[0]; MOV output[0].zw, input[1]";
    let pixel = pixel_with(&Options::new(Target::R500).precise(true), gather, &[first, second], [0.0; 4]);
    assert_eq!(bits(pixel.color(0).unwrap()), bits(first));
}

#[test]
fn the_precise_option_stops_fusion() {
    let text = "MUL temp[0], input[0], input[1]; ADD output[0], temp[0], input[2]";
    let length =
        |precise| compile_with(&Options::new(Target::R300).precise(precise), text).stats.instructions;
    assert_eq!([false, true].map(length), [1, 2]);
}

#[test]
fn constants_are_folded_unless_their_rounding_would_be_amplified() {
    let hash = |factor: &str| {
        let text = format!(
            "const[1] = {{ 0.3 0.7 {factor} 0 }}; MUL temp[0].x, const[1].x, const[1].y; MUL temp[0].x, temp[0].x, const[1].z; FRC temp[0].x, temp[0].x; MUL output[0], input[0], temp[0].x"
        );
        r500(&text).count("FRC")
    };
    assert_eq!(["7.7", "43758.5"].map(hash), [0, 1]);
}

#[test]
fn a_blend_written_as_two_mads_reaches_its_ends() {
    let text = "MAD temp[0].xyz, -input[0], input[2].x, input[0]; MAD output[0].xyz, input[1], input[2].x, temp[0]; MOV output[0].w, none.1";
    for &target in Target::ALL {
        assert_eq!(color(target, text, &[[1073741824.0; 4], [3.0; 4], [1.0; 4]]), [3.0, 3.0, 3.0, 1.0]);
    }
}
