//! The algebra of selects, powers, ranges and sums. Each rule has a program that it changes, and one that it must not.

use pretty_assertions::assert_eq;
use r300c::{Pass, Target};

use crate::support::*;

/// `const[1]` is -2, 3, 0.3 and 5.
fn combined(text: &str) -> String {
    after(Pass::Combine, Target::R500, &format!("const[1] = {{ -2 3 0.3 5 }}; {text}"))
}

const TWO_TESTS: &str =
    "CMP temp[0].x, input[0].x, none.1, none.0; CMP temp[0].y, input[0].y, none.0, none.1";

#[test]
fn a_select_on_two_conditions_tests_what_they_compare() {
    let select = "CMP output[0], -temp[0].z, input[1], input[2]";
    for connective in ["MUL", "MIN", "MAX", "ADD", "ADD_SAT"] {
        let text = format!("{TWO_TESTS}; {connective} temp[0].z, temp[0].x, temp[0].y; {select}");
        assert_eq!(combined(&text), "CMP CMP", "{connective}");
    }
    assert_eq!(
        combined(&format!(
            "{TWO_TESTS}; MUL temp[0].z, temp[0].x, temp[0].y; SUB temp[0].z, none.1, temp[0].z; {select}"
        )),
        "CMP CMP"
    );
    assert_eq!(
        combined(&format!("{TWO_TESTS}; SUB temp[0].z, temp[0].x, temp[0].y; {select}")),
        "CMP CMP ADD CMP"
    );
}

#[test]
fn nested_selects_with_an_arm_in_common_leave_one_of_a_vector() {
    let vector_selects = |arm| {
        r500(&format!(
            "CMP temp[0].xyz, input[0].x, input[1], input[2]; CMP output[0].xyz, input[0].y, temp[0], {arm}"
        ))
        .stats
        .rgb
    };
    assert_eq!(["input[2]", "input[3]"].map(vector_selects), [1, 2]);
}

#[test]
fn a_blend_is_a_select_only_if_its_weight_is_a_condition() {
    let blend = |weight: &str, form: &str| combined(&format!("{weight}; {form}"));
    let written_out = "SUB temp[1], none.1, temp[0].x; MUL temp[1], temp[1], input[1]; MAD output[0], temp[0].x, input[2], temp[1]";
    let by_difference = "SUB temp[1], input[2], input[1]; MAD output[0], temp[0].x, temp[1], input[1]";
    assert_eq!([written_out, by_difference].map(|form| blend(TWO_TESTS, form)), ["CMP", "CMP"]);
    assert_eq!(blend("MOV_SAT temp[0].x, input[0]", written_out), "MOV_SAT ADD MUL MAD");
}

#[test]
fn a_smoothstep_takes_two_instructions() {
    let length = |factor| {
        r500(&format!("const[1] = {{ {factor} 3 0 0 }}; MAD temp[0], input[0], const[1].x, const[1].y; MUL temp[0], input[0], temp[0]; MUL output[0], input[0], temp[0]")).stats.instructions
    };
    assert_eq!([-2, -3].map(length), [2, 3]);
}

#[test]
fn a_product_fuses_with_a_sum_across_a_gather() {
    let length = |opcode| {
        r300(&format!("{opcode} temp[0].xyz, input[0], input[1]; MOV temp[0].w, none.1; ADD temp[0], input[2], temp[0]; MAD output[0], temp[0], input[3], input[4]")).stats.instructions
    };
    assert_eq!(["MUL", "MUL_PRECISE"].map(length), [2, 3]);
}

#[test]
fn equal_weights_in_a_chain_share_a_multiplication() {
    let length = |last| {
        let terms = format!(
            "MUL temp[0].xyz, input[0], const[0].x; MAD temp[0].xyz, input[1], const[0].y, temp[0]; MAD temp[0].xyz, input[2], const[0].z, temp[0]; MAD output[0].xyz, input[3], const[0].{last}, temp[0]"
        );
        r300(&terms).stats.instructions
    };
    assert_eq!(["x", "w"].map(length), [3, 4]);
}

#[test]
fn the_bound_on_a_cosine_is_a_clamp() {
    let normalise = |to: &str, from: &str| {
        format!("DP3 {to}.w, {from}, {from}; RSQ {to}.w, {to}.w; MUL {to}.xyz, {from}, {to}.w")
    };
    let has_max = |other: &str| {
        let vectors = format!("{}; {}", normalise("temp[0]", "input[0]"), normalise("temp[1]", "input[1]"));
        combined(&format!("{vectors}; DP3 temp[2].x, temp[0], {other}; MAX output[0].x, temp[2].x, none.0"))
            .contains("MAX")
    };
    assert_eq!(["temp[1]", "input[1]", "temp[1].xxy_"].map(has_max), [false, true, true]);
}

#[test]
fn a_small_whole_power_is_multiplied_out() {
    let power = |channel| combined(&format!("POW output[0].x, |input[0].x|, const[1].{channel}"));
    assert_eq!(["y", "w", "z"].map(power), ["MUL MUL", "MUL MUL MUL", "LG2 MUL EX2"]);
}

#[test]
fn the_square_of_a_root_is_its_argument() {
    let product = |other| {
        combined(&format!(
            "RSQ temp[0].x, input[0].x; RCP temp[0].x, temp[0].x; MUL output[0].x, temp[0].x, {other}"
        ))
    };
    assert_eq!(["temp[0].x", "input[0].x"].map(product), ["", "RSQ RCP MUL"]);
}

#[test]
fn numbers_meet_across_a_product() {
    let chain = |opcode| {
        combined(&format!(
            "MUL temp[0], input[0], const[1].y; {opcode} temp[0], temp[0], input[1]; MUL output[0], temp[0], const[1].z"
        ))
    };
    assert_eq!(["MUL", "MUL_PRECISE"].map(chain), ["MUL MUL", "MUL MUL MUL"]);
}

#[test]
fn on_r300_scalars_meet_only_if_one_is_known_to_be_moderate() {
    let rgb_work = |scalar: &str| {
        r300(&format!("{scalar} temp[1].x, input[1].w; MUL temp[0].xyz, input[0], temp[1].x; MUL output[0].xyz, temp[0], input[2].w")).stats.rgb
    };
    assert_eq!(["EX2_SAT", "EX2"].map(rgb_work), [1, 2]);
}

#[test]
fn a_factor_joins_the_weights_of_a_dot_product_only_if_that_is_exact() {
    let dot = |weights| {
        combined(&format!("MUL temp[0], input[0], const[1].w; DP3 output[0].x, temp[0], const[1].{weights}"))
    };
    assert_eq!(dot("xyw_"), "DP3");
    assert_ne!(dot("xyz_"), "DP3");
}

#[test]
fn a_precise_sum_absorbs_only_an_exact_product() {
    let sum = |factor| {
        combined(&format!(
            "MUL temp[0], input[0], const[1].{factor}; ADD_PRECISE output[0], temp[0], input[1]"
        ))
    };
    assert_eq!(["x", "y"].map(sum), ["MAD", "MUL ADD"]);
}

#[test]
fn a_factor_joins_the_weights_of_a_chain_only_if_that_is_exact() {
    let scaled = |weight| {
        combined(&format!(
            "MUL temp[0], input[0], const[1].y; MAD temp[0], input[1], const[1].{weight}, temp[0]; MUL output[0], temp[0], const[1].w"
        ))
    };
    assert_eq!(["x", "z"].map(scaled), ["MUL MAD", "MUL MAD MUL"]);
}

#[test]
fn the_square_of_a_doubled_value_takes_one_product() {
    let square = |factor| {
        combined(&format!("MUL temp[0], input[0], const[1].{factor}; MUL output[0], temp[0], temp[0]"))
    };
    assert_eq!(["x", "y"].map(square), ["MUL*4", "MUL MUL"]);
}

#[test]
fn a_root_that_is_added_to_keeps_its_values_at_zero_and_infinity() {
    let text = "RCP temp[0].x, input[0].x; RSQ temp[0].x, |temp[0].x|; RCP temp[0].x, temp[0].x
        ADD output[0].x, temp[0].x, input[1].x";
    let sum = |inverse_square| color(Target::R500, text, &[[inverse_square; 4], [3.0; 4]])[0];
    assert_eq!([f32::INFINITY, 0.0].map(sum), [3.0, f32::INFINITY]);
}

#[test]
fn a_normal_map_needs_no_constant_unless_its_length_is_read() {
    let constants = |alpha| {
        let text = format!(
            "ADD temp[0].xyz, input[0], -none.H; DP3 temp[0].w, temp[0], temp[0]; RSQ temp[0].w, temp[0].w
            MUL output[0].xyz, temp[0], temp[0].w; MOV output[0].w, {alpha}"
        );
        r300(&text).stats.constants
    };
    assert_eq!(["none.1", "temp[0].w"].map(constants), [0, 1]);
}

#[test]
fn a_clamp_of_a_gathered_vector_goes_into_the_ops_that_it_owns() {
    let clamped = |alpha| {
        combined(&format!(
            "DP3 temp[0].x, input[0], input[1]; DP3 temp[0].y, input[0], input[2]; MOV_SAT temp[1].xy, temp[0]
            MUL output[0].xy, temp[1], input[3]; MOV output[0].w, {alpha}"
        ))
    };
    assert_eq!(["none.1", "temp[0].x"].map(|alpha| clamped(alpha).matches("DP3_SAT").count()), [2, 0]);
}

#[test]
fn an_alpha_test_is_fused_whatever_else_reads_its_product() {
    let test = |opcode, color| {
        combined(&format!(
            "{opcode} temp[0].x, input[0].w, const[0].w; SUB temp[1].x, temp[0].x, const[2].x; KIL temp[1].x; FRC output[0], {color}"
        ))
    };
    assert!(test("MUL", "input[1]").starts_with("MAD"));
    assert!(test("MUL", "temp[0].x").starts_with("MUL MAD"));
    assert!(test("MUL_PRECISE", "input[1]").starts_with("MUL ADD"));
}

#[test]
fn a_regrouped_half_becomes_an_omod_unless_the_scalar_is_shared() {
    let packed = |alpha| {
        combined(&format!(
            "RSQ temp[0].w, input[1].x; MUL temp[0].xyz, input[0], temp[0].w; MAD output[0].xyz, temp[0], none.H, none.H
            MAX output[0].w, {alpha}, input[0].w"
        ))
    };
    assert_eq!(["input[1].w", "temp[0].w"].map(|alpha| packed(alpha).contains("MUL")), [false, true]);
}

#[test]
fn a_doubling_is_left_to_the_presubtract() {
    let power = |exponent| {
        r500(&format!("const[1] = {{ {exponent} 0 0 0 }}; POW output[0].w, input[0].x, const[1].x"))
            .stats
            .instructions
    };
    assert_eq!([16, -16, 32].map(power), [2, 2, 3]);
    let text = "const[1] = { -16 0 0 0 }; POW output[0], input[0].x, const[1].x";
    assert_eq!(color(Target::R300, text, &[[0.5; 4]]), [65536.0; 4]);
}

#[test]
fn numbers_fold_into_a_select_between_numbers() {
    let map = "MAD temp[0].x, temp[0].x, const[1].x, const[1].y; MAX output[0], temp[0].x, input[1]";
    assert_eq!(combined(&format!("{TWO_TESTS}; {map}")), "CMP MAX");
    assert_eq!(combined(&format!("CMP temp[0].x, input[0].x, input[0].y, none.0; {map}")), "CMP MAD MAX");
}

#[test]
fn a_mask_of_two_conditions_becomes_two_selects() {
    let masked = |connective| {
        combined(&format!(
            "{TWO_TESTS}; {connective} temp[0].z, temp[0].x, temp[0].y; MUL output[0], temp[0].z, input[1]"
        ))
    };
    assert_eq!(["MUL", "ADD"].map(masked), ["CMP CMP", "CMP CMP ADD MUL"]);
}

#[test]
fn a_select_moves_onto_a_scalar_factor_unless_zero_could_meet_infinity() {
    let ops = |target, vector| {
        let text = format!(
            "{vector}; MAD temp[0].xyz, temp[0], input[1].x, input[2]; CMP output[0].xyz, input[1].y, temp[0], input[2]"
        );
        after(Pass::Combine, target, &text)
    };
    let (bounded, unbounded) = ("FRC temp[0], input[0]", "MAX temp[0], input[0], input[3]");
    assert_eq!(ops(Target::R300, bounded), "FRC CMP MAD");
    assert_eq!(ops(Target::R300, unbounded), "MAX MAD CMP");
    assert_eq!(ops(Target::R500, unbounded), "MAX CMP MAD");
}

#[test]
fn a_blend_from_a_product_computes_it_once() {
    let length = |factor| {
        r500(&format!("MAD temp[0].xyz, -input[0], input[1], input[2]; MUL temp[0].xyz, temp[0], input[3]; MAD output[0].xyz, input[0], {factor}, temp[0]")).stats.instructions
    };
    assert_eq!(["input[1]", "input[2]"].map(length), [2, 3]);
}

#[test]
fn a_scalar_is_computed_with_the_sign_of_the_vector_that_it_joins() {
    let length = |scalar| {
        let text = format!(
            "MOV temp[0].xy, -input[0]; {scalar} temp[0].z, input[1].x; DP3 output[0].x, temp[0], input[2]"
        );
        r500(&text).stats.instructions
    };
    assert_eq!(["RCP", "EX2"].map(length), [2, 3]);
}

#[test]
fn a_select_on_a_negated_or_chosen_condition_tests_what_they_compare() {
    let select_on = |condition: &str| {
        combined(&format!("{TWO_TESTS}; {condition}; CMP output[0], -temp[0].z, input[1], input[2]"))
    };
    let either = "MAX temp[0].z, temp[0].x, temp[0].y";
    assert_eq!(select_on(&format!("{either}; SUB temp[0].z, none.1, temp[0].z")), "CMP CMP");
    assert_eq!(select_on(&format!("{either}; SUB temp[0].z, none.H, temp[0].z")), "CMP CMP MAX ADD CMP");
    for arms in ["none.0, temp[0].y", "none.1, temp[0].y", "temp[0].y, none.0", "temp[0].y, none.1"] {
        assert_eq!(select_on(&format!("CMP temp[0].z, input[0].z, {arms}")), "CMP CMP", "{arms}");
    }
    assert_eq!(select_on("CMP temp[0].z, input[0].z, temp[0].x, temp[0].y"), "CMP CMP CMP CMP");
}

#[test]
fn dividing_by_a_multiple_of_a_root_takes_one_reciprocal() {
    let divided = |root| {
        combined(&format!(
            "{root} temp[0].x, input[0].x; RCP temp[0].x, temp[0].x; MUL temp[0].x, temp[0].x, const[1].y; RCP output[0].w, temp[0].x"
        ))
    };
    assert_eq!(["RSQ", "EX2"].map(divided), ["RSQ MUL", "EX2 RCP MUL RCP"]);
}

#[test]
fn the_modifiers_of_a_result_go_into_the_arguments_that_can_carry_them() {
    let length = |op, result| r500_documented(&format!("{op}; MOV output[0].w, {result}")).stats.instructions;
    assert_eq!(length("RCP temp[0].x, input[0].x", "-|temp[0].x|"), 1);
    assert_eq!(length("CND temp[0].x, input[0], input[1], input[2]", "-temp[0].x"), 1);
    assert_eq!(length("LG2 temp[0].x, input[0].x", "-temp[0].x"), 2);
}
