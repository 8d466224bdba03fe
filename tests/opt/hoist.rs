//! Arithmetic on draw-time constants, left to the CPU.

use pretty_assertions::assert_eq;
use r300c::{Compiler, Options, Shader, Target};

use crate::support::*;

fn hoisting(target: Target) -> Options {
    Options::new(target).hoist(true)
}

/// The instructions without hoisting and with it.
fn lengths(text: &str) -> [usize; 2] {
    [false, true].map(|hoist| compile_with(&Options::new(Target::R300).hoist(hoist), text).stats.instructions)
}

fn hoisted(text: &str) -> Shader {
    Compiler::new().compile(&parse(text), &hoisting(Target::R300)).unwrap()
}

#[test]
fn what_reads_only_uniforms_becomes_steps() {
    let text = "SUB temp[0].x, const[0].y, |const[0].x|; RCP temp[0].x, temp[0].x; MUL output[0], input[0], temp[0].x";
    assert_eq!(lengths(text), [3, 1]);
    let pixel = pixel_with(&hoisting(Target::R300), text, &[[1.0; 4]], [-1.0, 5.0, 0.0, 0.0]);
    assert_eq!(pixel.color(0), Some([0.25; 4]));
}

#[test]
fn factors_and_affine_maps_are_regrouped_so_that_uniforms_meet() {
    assert_eq!(lengths("MUL temp[0], input[0], const[0]; MUL output[0], temp[0], const[1]"), [2, 1]);
    assert_eq!(
        lengths("MAD temp[0], input[0], const[0], const[1]; MAD output[0], temp[0], const[2], const[3]"),
        [2, 1]
    );
    assert_eq!(
        lengths("MAD temp[0].xyz, const[0], const[1], input[0]; MUL output[0].xyz, temp[0], input[1]"),
        [2, 1]
    );
    assert_eq!(
        lengths("MAD temp[0], input[0], const[0], input[1]; MAD output[0], temp[0], const[2], input[2]"),
        [2, 2]
    );
}

#[test]
fn nothing_precise_is_hoisted() {
    let product = "temp[0].x, const[0].x, const[0].y";
    assert_eq!(hoisted(&format!("MUL {product}; MAX output[0], temp[0].x, input[0]")).derived().len(), 1);
    assert!(
        hoisted(&format!("MUL_PRECISE {product}; MAX output[0], temp[0].x, input[0]")).derived().is_empty()
    );
    assert!(
        hoisted(&format!("MUL {product}; ADD temp[0], temp[0].x, input[0]; FRC output[0], temp[0]"))
            .derived()
            .is_empty()
    );
}

#[test]
fn a_step_that_lost_its_readers_is_left_out() {
    let shader = hoisted(
        "MUL temp[0].x, input[0].x, const[0].x; MUL temp[0].x, temp[0].x, const[0].y; MUL output[0].x, temp[0].x, const[0].z",
    );
    assert_eq!((shader.derived().len(), shader.constants().len()), (2, 1));
}

#[test]
fn hoisting_gives_way_when_slots_run_short() {
    let terms = repeat(20, |n| {
        format!(
            "MIN temp[1], const[{n}], const[{}]; MUL temp[0], temp[0], const[{n}]; MAX temp[0], temp[0], temp[1]",
            n + 1
        )
    });
    let text = format!("MOV temp[0], input[0]; {terms}MOV output[0], temp[0]");
    let [plain, hoisted] = lengths(&text);
    assert!((41..plain).contains(&hoisted), "{hoisted} of {plain}");
}

#[test]
fn a_small_term_is_not_lost_in_a_hoisted_sum() {
    let tiny = 2.0_f32.powi(-20);
    for sum in [
        "SUB temp[0], const[0].x, input[0]; ADD output[0], temp[0], const[1].x",
        "SUB temp[0], none.1, input[0]; ADD output[0], temp[0], const[0].y",
        "SUB temp[0], none.1, input[0]; ADD output[0], temp[0], const[1].x",
        "SUB temp[0], none.1, input[0]; MAD output[0], temp[0], const[0].z, const[0].y",
    ] {
        let text = format!("const[1] = {{ {tiny} 0 0 0 }}; {sum}");
        let pixel = pixel_with(&hoisting(Target::R300), &text, &[[1.0; 4]], [1.0, tiny, 1000.0, 0.0]);
        assert_eq!(pixel.color(0), Some([tiny; 4]), "{sum}");
    }
}

#[test]
fn a_floor_is_hoisted_whole_or_not_at_all() {
    let floor = "FRC temp[0].x, const[0].x; SUB temp[0].x, const[0].x, temp[0].x";
    for (rest, is_hoisted) in [("MOV temp[1], input[0]", true), ("FLR temp[1], input[0]", false)] {
        let text = format!("{floor}; {rest}; SEQ output[0], temp[0].x, temp[1]");
        assert_eq!(!hoisted(&text).derived().is_empty(), is_hoisted);
        let pixel = pixel_with(&hoisting(Target::R300), &text, &[[2.0; 4]], [2.7, 0.0, 0.0, 0.0]);
        assert_eq!(pixel.color(0), Some([1.0; 4]));
    }
}

#[test]
fn a_reciprocal_is_not_spread_over_a_sum() {
    let text =
        "RCP temp[0].x, const[0].y; SUB temp[1], input[0], const[0].x; MUL_SAT output[0], temp[1], temp[0].x";
    for &target in Target::ALL {
        let pixel = pixel_with(&hoisting(target), text, &[[0.1, 0.4, 0.6, 0.9]], [0.5, 0.0, 0.0, 0.0]);
        assert_eq!(pixel.color(0), Some([0.0, 0.0, 1.0, 1.0]));
    }
}

#[test]
fn a_clamped_exponential_takes_its_factor_into_the_exponent() {
    let fog = |last| {
        format!(
            "MUL temp[0].x, input[0].x, const[0].x; EX2 temp[0].x, -temp[0].x; {last} output[0].w, temp[0].x, const[0].y"
        )
    };
    assert_eq!([lengths(&fog("MUL_SAT")), lengths(&fog("MUL"))], [[3, 2], [3, 3]]);
    for &target in Target::ALL {
        for (factor, expected) in [(2.0, 0.5), (0.0, 0.0), (-2.0, 0.0)] {
            let pixel = pixel_with(&hoisting(target), &fog("MUL_SAT"), &[[1.0; 4]], [2.0, factor, 0.0, 0.0]);
            assert_eq!(pixel.color(0).map(|color| color[3]), Some(expected));
        }
    }
}

#[test]
fn a_select_on_a_uniform_chooses_between_coefficients() {
    let select = |test| {
        format!("MAD temp[0], input[0], const[0].y, const[0].z; CMP output[0], {test}, temp[0], input[0]")
    };
    assert_eq!(lengths(&select("const[0].x")), [2, 1]);
    assert_eq!(lengths(&select("input[1]")), [2, 2]);
    for (test, expected) in [(-1.0, 7.0), (1.0, 2.0)] {
        let pixel =
            pixel_with(&hoisting(Target::R300), &select("const[0].x"), &[[2.0; 4]], [test, 3.0, 1.0, 0.0]);
        assert_eq!(pixel.color(0), Some([expected; 4]));
    }
}

/// `temp[to] = M * temp[from]`, for the matrix that starts at `const[first]`.
fn transform(to: usize, from: usize, first: usize) -> String {
    let (second, third) = (first + 1, first + 2);
    format!(
        "MUL temp[{to}].xyz, const[{first}], temp[{from}].x; MAD temp[{to}].xyz, const[{second}], temp[{from}].y, temp[{to}]; MAD temp[{to}].xyz, const[{third}], temp[{from}].z, temp[{to}];"
    )
}

#[test]
fn matrices_are_composed_unless_the_vector_between_is_needed() {
    let both = format!("MOV temp[0], input[0]; {} {}", transform(1, 0, 0), transform(2, 1, 3));
    assert_eq!(lengths(&format!("{both} MOV output[0].xyz, temp[2]")), [6, 3]);
    assert_eq!(lengths(&format!("{both} DP3 output[0].x, temp[2], const[6]")), [7, 1]);
    assert_eq!(lengths(&format!("{both} MAX output[0].xyz, temp[2], temp[1]")), [7, 7]);
}

#[test]
fn an_affine_map_goes_into_all_of_its_readers_or_none() {
    let readers = |second| {
        lengths(&format!(
            "MAD temp[0], input[0], const[0], const[1]; MUL temp[1], temp[0], const[2]; MUL temp[2], temp[0], {second}; MAX output[0], temp[1], temp[2]"
        ))
    };
    assert_eq!(["const[3]", "input[1]"].map(readers), [[4, 3], [4, 4]]);
}

#[test]
fn a_term_that_is_added_and_taken_back_still_rounds() {
    let text = "ADD temp[0], input[0], const[0].x; SUB temp[0], temp[0], const[0].x; MUL output[0], temp[0], const[0].y";
    let pixel = pixel_with(&hoisting(Target::R500), text, &[[1.0625; 4]], [12582912.0, 3.0, 0.0, 0.0]);
    assert_eq!(pixel.color(0), Some([3.0; 4]));
}

#[test]
fn a_number_that_is_added_and_taken_back_rounds_only_its_own_term() {
    let text =
        "const[1] = { 12582912 3 0 0 }; ADD temp[0], input[0], const[1].x; SUB temp[0], temp[0], const[1].x
        ADD temp[0], input[1], temp[0]; MUL output[0].x, temp[0], const[1].y";
    for hoist in [false, true] {
        let pixel = pixel_with(&Options::new(Target::R500).hoist(hoist), text, &[[1.25; 4]; 2], [0.0; 4]);
        assert_eq!(pixel.color(0).unwrap()[0], 6.75);
    }
}

#[test]
fn an_arm_that_a_uniform_rules_out_may_be_infinite() {
    let text = "RCP temp[0], input[0].x; MAD temp[0], temp[0], const[0].y, input[0]; CMP temp[0], const[0].x, temp[0], input[0]; MUL output[0], temp[0], const[0].z";
    for &target in Target::ALL {
        let pixel = pixel_with(&hoisting(target), text, &[[0.0, 1.0, 2.0, 3.0]], [1.0, 2.0, 2.0, 0.0]);
        assert_eq!(pixel.color(0), Some([0.0, 2.0, 4.0, 6.0]));
    }
}

#[test]
fn bounds_of_one_kind_are_merged() {
    let bounded =
        |second| lengths(&format!("MIN temp[0], input[0], const[0]; {second} output[0], temp[0], const[1]"));
    assert_eq!(["MIN", "MAX"].map(bounded), [[2, 1], [2, 2]]);
}

#[test]
fn what_reaches_an_amplifier_is_hoisted_only_if_no_copy_of_it_varies() {
    let fractions = |second| {
        hoisted(&format!(
            "MUL temp[0], const[0].x, const[0].y; FRC temp[0], temp[0]; MUL temp[1], input[0], const[0].y; {second} temp[1], temp[1]; SUB output[0], temp[0], temp[1]"
        ))
        .derived()
        .len()
    };
    assert_eq!(["MOV", "FRC"].map(fractions), [2, 0]);
}

#[test]
fn a_positive_number_leaves_a_max_to_meet_a_uniform() {
    let lit = |bound, factor| {
        lengths(&format!(
            "const[1] = {{ -0.8 0 0 0 }}; MUL temp[0], input[0], const[1].x; MAX temp[0], temp[0], {bound}; MUL output[0], temp[0], {factor}"
        ))
    };
    assert_eq!(lit("none.0", "const[0]"), [3, 2]);
    assert_eq!([lit("none.1", "const[0]"), lit("none.0", "input[1]")], [[3, 3]; 2]);
}

#[test]
fn a_colour_is_composed_apart_from_its_alpha() {
    let tinted = |alpha| {
        format!(
            "MUL temp[0].xyz, input[0], const[0]; MOV temp[0].w, {alpha}; MUL output[0], temp[0], const[1]"
        )
    };
    assert_eq!(lengths(&tinted("input[1]")), [2, 1]);
    assert_eq!(hoisted(&tinted("input[1]")).derived().len(), 3);
    assert_eq!(hoisted(&tinted("const[2]")).derived().len(), 4);
}

#[test]
fn a_blend_of_uniforms_reaches_its_ends() {
    let text = "SUB temp[0], none.1, input[0]; MUL temp[0], temp[0], const[0].x; MAD temp[0], input[0], const[0].y, temp[0]; MUL output[0], temp[0], const[0].z";
    for &target in Target::ALL {
        let pixel =
            pixel_with(&hoisting(target), text, &[[0.0, 1.0, 0.0, 1.0]], [1073741824.0, 3.0, 2.0, 0.0]);
        assert_eq!(pixel.color(0), Some([2147483648.0, 6.0, 2147483648.0, 6.0]));
    }
}

#[test]
fn what_is_compared_is_not_multiplied_out() {
    let blend = "SUB temp[0], input[0], const[0]; MAD temp[0], temp[0], const[1], const[2]";
    assert!(hoisted(&format!("{blend}; SGE output[0], temp[0], input[1]")).derived().is_empty());
    assert!(!hoisted(&format!("{blend}; MAX output[0], temp[0], input[1]")).derived().is_empty());
}

#[test]
fn constants_of_mixed_signs_are_stored_with_their_signs() {
    let offset = |swizzle| format!("MAX output[0].xyz, input[0], const[0].{swizzle}");
    assert_eq!(lengths(&offset("x-yzw")), [2, 1]);
    assert!(hoisted(&offset("-x-y-zw")).derived().is_empty());
}

#[test]
fn every_kind_of_op_can_be_hoisted() {
    let forms =
        ["DP3 $, @, const[2]", "MOV_SAT $, @", "MUL_SAT $ * 4, @, const[2]", "CND $, const[1], const[2], @"];
    let unary = ["EX2", "RSQ", "SIN", "COS"].map(|opcode| format!("{opcode} $, @"));
    for form in forms.into_iter().chain(unary.iter().map(String::as_str)) {
        let length = |operand| {
            let op = form.replace('$', "temp[0].x").replace('@', operand);
            let text = format!("{op}; MAX output[0], temp[0].x, input[0]");
            compile_with(&hoisting(Target::R500).proven_only(false), &text).stats.instructions
        };
        assert_eq!(["const[0].wzyx", "input[1].wzyx"].map(length), [1, 2], "{form}");
    }
}

#[test]
fn a_weight_on_a_product_of_two_values_goes_into_an_affine_factor() {
    let weighted = |addend| {
        lengths(&format!(
            "MAD temp[0], input[0], const[0], {addend}; MAD temp[0], temp[0], input[1], const[3]; MUL output[0], temp[0], const[2]"
        ))
    };
    assert_eq!(["const[1]", "input[2]"].map(weighted), [[3, 2], [3, 3]]);
}

#[test]
fn a_dot_product_takes_in_the_affine_maps_on_both_sides() {
    let between = |clamp| {
        lengths(&format!(
            "MAD{clamp} temp[0].xyz, input[0], const[0], const[1]; DP3 temp[0].x, temp[0], const[2]
            MAD output[0].w, temp[0].x, const[3].x, const[3].y"
        ))
    };
    assert_eq!(["", "_SAT"].map(between), [[3, 2], [3, 3]]);
}

#[test]
fn lanes_that_are_scaled_apart_are_composed_as_one_vector() {
    let scaled = |second| {
        lengths(&format!(
            "MAD temp[0].x, input[0].x, const[0].x, const[0].y; MAD temp[0].y, {second}, const[1].x, const[1].y
            MAD output[0].xy, temp[0], const[2], const[3]"
        ))[1]
    };
    assert_eq!(["input[0].y", "|input[0].y|"].map(scaled), [1, 2]);
}

#[test]
fn a_quotient_is_spread_over_a_sum_once_it_is_normalised_or_clamped() {
    let scaled_by = |factor: &str| {
        let text =
            format!("{factor}; MAD temp[1], input[0], const[1], const[2]; MUL output[0], temp[1], temp[0].x");
        lengths(&text)[1]
    };
    let normalised = |component| {
        format!(
            "DP3 temp[0].x, const[0], const[0]; RSQ temp[0].x, temp[0].x; MUL temp[0].x, temp[0].x, {component}"
        )
    };
    assert_eq!(["const[0].y", "const[0].w"].map(|component| scaled_by(&normalised(component))), [1, 2]);
    assert_eq!(["RCP_SAT temp[0].x, const[0].x", "RCP temp[0].x, const[0].x"].map(scaled_by), [1, 2]);
}

#[test]
fn a_positive_number_leaves_a_max_from_behind_another_factor() {
    let lit = |addend| {
        lengths(&format!(
            "const[1] = {{ 0.3 0.7 0 0 }}; MAD temp[0], input[0], const[1].x, {addend}; MUL temp[0], temp[0], input[1]
            MAX temp[0], temp[0], none.0; MUL output[0], temp[0], const[0]"
        ))
    };
    assert_eq!(["const[1].x", "const[1].y"].map(lit), [[4, 3], [4, 4]]);
}

#[test]
fn a_program_with_no_channel_to_spare_is_not_hoisted() {
    let steps = |slots| {
        let terms = repeat(slots, |n| {
            format!("MAD temp[0], temp[0], const[{n}], input[0]; MAX temp[0], temp[0], input[1]")
        });
        let text = format!(
            "MIN temp[0].x, const[0].x, const[0].y; MAX temp[0], temp[0].x, input[0]; {terms}MOV output[0], temp[0]"
        );
        compile_with(&hoisting(Target::R400), &text).shader.derived().len()
    };
    assert_eq!([31, 32].map(steps), [1, 0]);
}

#[test]
fn the_derivative_of_a_hoisted_value_is_zero() {
    let differentiates = |operand| {
        let text = format!("EX2 temp[0], {operand}; DDX temp[0], temp[0]; MAX output[0], temp[0], input[0]");
        compile_with(&hoisting(Target::R500), &text).has("MDH")
    };
    assert_eq!(["const[0].x", "input[1].x"].map(differentiates), [false, true]);
}
