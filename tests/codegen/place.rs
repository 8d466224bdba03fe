//! Joins, presubtracts, constants and swizzles.

use pretty_assertions::assert_eq;

use crate::support::*;

#[test]
fn a_value_is_computed_straight_into_its_join() {
    let arm = format!("MOV temp[0], input[1]; {}", chain(5));
    let code = r500(&format!(
        "IF input[0].x; {arm}ELSE; {}ENDIF; FRC output[0], temp[0]",
        arm.replace("[1]", "[2]")
    ));
    // The arms, the condition and the FRC.
    assert_eq!(code.stats.alu, 12);
}

#[test]
fn a_value_that_outlives_the_branch_is_copied_to_the_join() {
    let rgb_work = |other| {
        let arm = format!("MOV temp[0], input[2]; {}", chain(13));
        let text = format!(
            "FRC temp[1], input[1]; MOV temp[0], temp[1]; IF input[0].w; {arm}ENDIF; MAX output[0], temp[0], {other}"
        );
        r500(&text).stats.rgb
    };
    assert_eq!(rgb_work("temp[1]"), rgb_work("input[1]") + 1);
}

#[test]
fn registers_that_a_loop_swaps_keep_both_values() {
    let swap = three_rounds("MOV temp[2], temp[0]; MOV temp[0], temp[1]; MOV temp[1], temp[2]");
    let code =
        r500(&format!("FRC temp[0], input[0]; FRC temp[1], input[1]; {swap}SUB output[0], temp[0], temp[1]"));
    assert_eq!(code.stats.loops, 1);
}

#[test]
fn a_loop_updates_a_value_in_place_only_if_the_update_waits_for_its_other_readers() {
    let moves = |step| {
        let body = three_rounds(&format!(
            "TEX temp[1].x, temp[0].xyxx, 2D[0]; MAD temp[0].xy, {step}, input[1], temp[0]; MAX temp[2].x, temp[2], temp[1]"
        ));
        let code = r500(&format!(
            "FRC temp[0].xy, input[0]; MOV temp[2].x, none.0; {body}ADD output[0].xy, temp[0], temp[2].x"
        ));
        code.count("src0.11_, src0.00_")
    };
    assert_eq!(["temp[1].x", "input[2].x"].map(moves), [0, 1]);
}

#[test]
fn each_of_the_four_presubtracts_saves_an_instruction() {
    for (sum, presubtract) in [
        ("SUB temp[0], none.1, input[0]", "(1 - src0)"),
        ("MAD temp[0], input[0], -const[0].x, none.1", "(1 - 2 * src0)"),
        ("ADD temp[0], input[0], input[1]", "(src1 + src0)"),
        ("SUB temp[0], input[0], input[1]", "(src1 - src0)"),
    ] {
        let text = format!("const[0] = {{ 2 0 0 0 }}; {sum}; MAX output[0], temp[0], input[2]");
        for code in [r300(&text), r500(&text)] {
            assert_eq!((code.stats.instructions, code.has(presubtract)), (1, true));
        }
    }
}

#[test]
fn a_sum_is_no_presubtract_if_it_is_clamped_or_a_lookup_reads_it() {
    assert_eq!(
        r500("ADD_SAT temp[0], input[0], input[1]; MAX output[0], temp[0], input[2]").stats.presubtracts,
        0
    );
    assert_eq!(r500("ADD temp[0], input[0], input[1]; TEX output[0], temp[0], 2D[0]").stats.presubtracts, 0);
}

#[test]
fn a_sum_is_no_presubtract_if_its_reader_has_no_room() {
    let code = r500("ADD temp[0], input[0], input[1]; CMP output[0], temp[0], input[2], input[3]");
    assert_eq!((code.stats.instructions, code.stats.presubtracts), (2, 0));
}

fn times(number: &str) -> String {
    format!("const[0] = {{ {number} 0 0 0 }}; MUL output[0], input[0], const[0].x")
}

#[test]
fn r500_holds_a_seven_bit_float_inline() {
    let code = r500(&times("-3.5"));
    assert_eq!((code.stats.literals, code.shader.constants().len()), (1, 0));
}

#[test]
fn other_numbers_and_other_chips_take_a_constant() {
    for code in [r500(&times("3.3")), r300(&times("3.5"))] {
        assert_eq!((code.stats.literals, code.shader.constants().len()), (0, 1));
    }
}

#[test]
fn a_half_comes_from_the_swizzle() {
    assert_eq!(r300(&times("0.5")).shader.constants().len(), 0);
}

#[test]
fn scalar_constants_share_a_slot_and_vectors_do_not() {
    let slots = |swizzle: &str| {
        let steps = repeat(3, |n| format!("MAD temp[0], temp[0], const[{}]{swizzle}, input[0]", 10 * n));
        r300(&format!("MOV temp[0], input[1]; {steps}MOV output[0], temp[0]")).shader.constants().len()
    };
    assert_eq!(slots(".x"), 1);
    assert_eq!(slots(""), 3);
}

fn swizzled(swizzle: &str) -> String {
    format!("MAX output[0].xyz, input[0].{swizzle}, input[1]")
}

#[test]
fn r300_reads_its_native_swizzles_directly() {
    for swizzle in ["yzx_", "zxy_", "wzy_", "yyy_"] {
        assert_eq!(r300(&swizzled(swizzle)).stats.instructions, 1);
    }
}

#[test]
fn only_r300_pays_for_another_swizzle() {
    assert_eq!(r300(&swizzled("yxx_")).stats.instructions, 2);
    assert_eq!(r500(&swizzled("yxx_")).stats.instructions, 1);
}

#[test]
fn r300_stores_a_constant_in_the_order_that_is_read() {
    assert_eq!(r300("MAX output[0].xyz, input[0], const[0].yxw_").stats.instructions, 1);
}

#[test]
fn one_instruction_gathers_two_registers_but_on_r300_not_three() {
    let with_z = |z| format!("MOV output[0].x, input[0]; MOV output[0].y, input[1]; MOV output[0].z, {z}");
    assert_eq!(r500(&with_z("input[1]")).stats.instructions, 1);
    assert_eq!(r300(&with_z("input[1]")).stats.instructions, 1);
    assert_eq!(r300(&with_z("input[2]")).stats.instructions, 2);
}

#[test]
fn only_r300_copies_a_swizzled_coordinate() {
    let text = "TEX temp[0], input[0].zwww, 2D[0]; MOV output[0], temp[0]";
    assert_eq!(r500(text).position("TEX"), 0);
    assert!(r300(text).position("TEX") > 0);
}

#[test]
fn a_sum_is_folded_beside_vectors_that_the_swizzle_supplies() {
    let length = |arms| {
        r500(&format!("SUB temp[0].x, input[0].x, const[0].x; CMP output[0].xyz, temp[0].x, {arms}"))
            .stats
            .instructions
    };
    assert_eq!(["none.100, none.010", "input[1].xyw, input[2].xyw"].map(length), [1, 2]);
}

#[test]
fn a_tree_of_sums_is_folded_alike_with_and_without_a_fourth_lane() {
    let rgb_ops = |lanes| {
        let sums = format!(
            "ADD temp[0].{lanes}, input[0], input[1]; ADD temp[0].{lanes}, temp[0], input[2]
            ADD temp[0].{lanes}, temp[0], input[3]; MUL output[0].{lanes}, temp[0], input[4]"
        );
        r500(&sums).stats.rgb
    };
    assert_eq!(["xyz", "xyzw"].map(rgb_ops), [2, 2]);
}

#[test]
fn of_two_sums_in_a_row_the_earlier_is_folded_unless_it_has_another_reader() {
    let sums = "ADD temp[0].xyz, input[0], input[1]; ADD temp[1].xyz, temp[0], input[2]
        ADD output[0].xyz, temp[1], input[3]";
    let code = r500(sums);
    assert_eq!((code.stats.instructions, code.count("NOP")), (2, 0));
    let code = r500(&format!("{sums}; DDX output[1].xyz, temp[0]"));
    assert!(code.position("srcp.xyz =") > code.position("MAD temp"));
}
