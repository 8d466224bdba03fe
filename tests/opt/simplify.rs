//! Copy propagation, folding, common subexpressions, conditions, flattening and unrolling.

use pretty_assertions::assert_eq;
use r300c::{Pass, Target};

use crate::support::*;

fn simplified(text: &str) -> String {
    after(Pass::Simplify, Target::R500, text)
}

fn simplified_for_r300(text: &str) -> String {
    after(Pass::Simplify, Target::R300, text)
}

#[test]
fn copies_propagate_with_their_swizzles_and_signs() {
    let code =
        r500("MOV temp[0], -input[0].zyxw; MOV temp[1], |temp[0].yxzw|; MUL output[0], temp[1], input[1]");
    assert_eq!(code.stats.instructions, 1);
    assert!(code.has("|src0.yzx|"));
}

#[test]
fn a_copy_that_clamps_stays() {
    assert_eq!(simplified("MOV_SAT temp[0], input[0]; MUL output[0], temp[0], input[1]"), "MOV_SAT MUL");
}

#[test]
fn a_copy_keeps_the_value_from_before_its_source_is_overwritten() {
    let text =
        "FRC temp[0], input[0]; MOV temp[1], temp[0]; FRC temp[0], input[1]; MAX output[0], temp[0], temp[1]";
    assert_eq!(simplified(text), "FRC FRC MAX");
}

#[test]
fn numbers_fold_and_draw_time_constants_do_not() {
    let text = "MAD temp[0], const[0], const[0], const[0].x; RCP temp[1], temp[0].x; MAX output[0], temp[0], temp[1]";
    assert_eq!(simplified(&format!("const[0] = {{ 1 2 3 4 }}; {text}")), "");
    assert_eq!(simplified(text), "MAD RCP MAX");
}

#[test]
fn factors_of_one_and_zero_fold_and_a_half_does_not() {
    assert_eq!(simplified("MAD output[0], input[0], none.1, none.0"), "");
    assert_eq!(simplified("MAD output[0], input[0], none.0, input[1]"), "");
    assert_eq!(simplified("MAD output[0], input[0], none.H, input[1]"), "MAD");
}

#[test]
fn inverse_functions_cancel_unless_precise() {
    assert_eq!(after(Pass::Combine, Target::R500, "RCP temp[0], input[0].x; RCP output[0], temp[0].x"), "");
    assert_eq!(after(Pass::Combine, Target::R500, "EX2 temp[0], input[0].x; LG2 output[0], temp[0].x"), "");
    assert_eq!(
        after(Pass::Combine, Target::R500, "RCP_PRECISE temp[0], input[0].x; RCP output[0], temp[0].x"),
        "RCP RCP"
    );
    assert_eq!(
        after(Pass::Combine, Target::R500, "EX2 temp[0], input[0].x; LG2_PRECISE output[0], temp[0].x"),
        "EX2 LG2"
    );
}

#[test]
fn a_value_minus_itself_is_zero_unless_precise() {
    assert_eq!(simplified("SUB output[0], input[0], input[0]"), "");
    assert_eq!(simplified("SUB_PRECISE output[0], input[0], input[0]"), "ADD");
}

#[test]
fn a_product_is_shared_whatever_its_order_and_sign() {
    let with = |second| {
        simplified(&format!("MUL temp[0], input[0], input[1]; {second}; MAX output[0], temp[0], temp[1]"))
    };
    assert_eq!(with("MUL temp[1], -input[1], input[0]"), "MUL MAX");
    assert_eq!(with("MUL temp[1], |input[1]|, input[0]"), "MUL MUL MAX");
}

#[test]
fn a_lookup_is_shared_only_on_the_same_unit() {
    let on = |unit: u8| {
        simplified(&format!(
            "TEX temp[0], input[0], 2D[0]; TEX temp[1], input[0], 2D[{unit}]; MUL output[0], temp[0], temp[1]"
        ))
    };
    assert_eq!(on(0), "TEX MUL");
    assert_eq!(on(1), "TEX TEX MUL");
}

#[test]
fn a_value_from_inside_an_arm_is_not_shared_after_it() {
    let text = "MOV temp[0], input[1]
        IF input[0].x; TEX temp[0], input[1], 2D[0]; ENDIF
        TEX temp[1], input[1], 2D[0]; MUL output[0], temp[0], temp[1]";
    assert_eq!(simplified(text), "IF TEX ENDIF TEX MUL");
}

#[test]
fn a_select_looks_through_a_comparison() {
    let text = "SGE temp[0], input[0], none.0; CMP output[0], -temp[0], input[1], input[2]";
    assert_eq!(simplified(text), "CMP");
}

#[test]
fn a_select_does_not_look_through_unknown_arms() {
    let text = "CMP temp[0], input[0], const[0], none.0; CMP output[0], -temp[0], input[1], input[2]";
    assert_eq!(simplified(text), "CMP CMP");
}

#[test]
fn above_a_half_is_one_cnd_but_at_least_a_half_is_not() {
    let with = |test| {
        r500_documented(&format!(
            "{test} temp[0], input[0], none.H; CMP output[0], -temp[0], input[1], input[2]"
        ))
        .has("CND")
    };
    assert!(with("SGT"));
    assert!(!with("SGE"));
}

#[test]
fn bounds_of_zero_and_one_are_a_clamp_and_others_are_not() {
    assert_eq!(simplified("MAX temp[0], input[0], none.0; MIN output[0], temp[0], none.1"), "MOV_SAT");
    assert_eq!(simplified("MIN temp[0], input[0], none.1; MAX output[0], temp[0], none.0"), "MOV_SAT");
    assert_eq!(simplified("MAX temp[0], input[0], none.H; MIN output[0], temp[0], none.H"), "MAX MIN");
}

#[test]
fn a_bound_that_is_known_to_hold_goes() {
    assert_eq!(simplified("MAX output[0], |input[0]|, none.0"), "");
    assert_eq!(simplified("MAX output[0], input[0], none.0"), "MAX");
}

#[test]
fn a_known_condition_picks_its_arm() {
    let on = |condition| {
        simplified(&format!(
            "IF {condition}; TEX output[0], input[0], 2D[0]; ELSE; FRC output[0], input[0]; ENDIF"
        ))
    };
    assert_eq!(on("none.1"), "TEX");
    assert_eq!(on("none.0"), "FRC");
    assert!(on("const[0].x").contains("IF"));
}

fn guarded(arm: &str) -> String {
    format!("MOV temp[0], input[1]; IF input[0].x; {arm}; ENDIF; MOV output[0], temp[0]")
}

#[test]
fn r500_flattens_up_to_twelve_instructions() {
    assert!(!simplified(&guarded(&chain(12))).contains("IF"));
    assert!(simplified(&guarded(&chain(13))).contains("IF"));
}

#[test]
fn only_a_chip_with_no_branches_flattens_a_lookup() {
    let text = guarded("TEX temp[0], input[1], 2D[0]");
    assert_eq!(simplified(&text), "IF TEX ENDIF");
    assert_eq!(simplified_for_r300(&text), "TEX CMP");
}

#[test]
fn a_flattened_kill_keeps_its_condition() {
    assert_eq!(simplified_for_r300(&guarded("KIL input[2]")), "CMP KIL");
}

#[test]
fn only_a_chip_with_no_loops_unrolls() {
    let text = format!("MOV temp[0], input[0]; {}MOV output[0], temp[0]", three_rounds(&chain(1)));
    assert_eq!(simplified_for_r300(&text), "MAD MAD MAD");
    assert_eq!(r500(&text).stats.loops, 1);
}

#[test]
fn an_unrolled_loop_keeps_a_break_that_depends_on_the_pixel() {
    let body = format!("{}SLT temp[1].x, temp[0].x, none.0; IF temp[1].x; BRK; ENDIF", chain(1));
    let text = format!("MOV temp[0], input[0]; {}MOV output[0], temp[0]", three_rounds(&body));
    let work = simplified_for_r300(&text);
    assert_eq!(work.matches("MAD").count(), 3);
    assert!(work.contains("CMP"));
}

#[test]
fn a_lone_break_takes_its_condition_and_one_after_work_does_not() {
    let looping = |body: &str| {
        r500_documented(&format!("MOV temp[0], input[0]; {}MOV output[0], temp[0]", three_rounds(body)))
    };
    assert_eq!(looping(&chain(1)).count("ENDIF"), 0);
    assert_eq!(looping(&format!("IF input[1].x; {}BRK; ENDIF", chain(1))).count("ENDIF"), 1);
}

#[test]
fn only_r500_has_a_sine() {
    let text = "FRC temp[0].x, input[0]; SIN output[0], temp[0].x";
    assert_eq!(simplified(text), "FRC SIN");
    assert!(!simplified_for_r300(text).contains("SIN"));
}

const DIVIDED_BY_SCALED_ROOT: &str = "RSQ temp[0].x, input[0]; RCP temp[0].x, temp[0]
    MUL temp[0].x, temp[0], const[0]; RCP output[0].x, temp[0]";

#[test]
fn a_division_by_a_scaled_square_root_multiplies_by_its_reciprocal() {
    let text = after(Pass::Combine, Target::R500, DIVIDED_BY_SCALED_ROOT);
    assert_eq!(text.matches("RCP").count(), 1, "{text}");
}

#[test]
fn a_precise_scaled_square_root_is_divided_by() {
    let source = DIVIDED_BY_SCALED_ROOT.replace("MUL", "MUL_PRECISE");
    let text = after(Pass::Combine, Target::R500, &source);
    assert_eq!(text.matches("RCP").count(), 2, "{text}");
}

#[test]
fn a_known_lane_is_computed_again_only_where_swizzles_are_scarce() {
    let program = parse(
        "MAX temp[0].x, input[0], input[1]; MAX temp[1].xy, input[0], input[1]
        MUL output[0].x, temp[0], input[2]; MUL output[1].xy, temp[1], input[3]",
    );
    let lanes = |target| {
        let simple =
            r300c::Compiler::new().run_pass(Pass::Simplify, &program, &r300c::Options::new(target)).unwrap();
        let maxima = simple.instructions().iter().filter(|it| it.opcode == r300c::program::Opcode::Max);
        maxima.map(|it| it.destination.mask.len()).sum::<usize>()
    };
    assert_eq!([Target::R300, Target::R500].map(lanes), [3, 2]);
}

#[test]
fn depth_that_no_path_writes_is_still_written() {
    let compiled = |statement| {
        let text = format!(
            "output[0] = color[0]; output[1] = depth.z; MOV output[0], input[0]; IF none.0; {statement}; ENDIF"
        );
        r300c::Compiler::new().compile(&parse(&text), &r300c::Options::new(Target::R500)).unwrap()
    };
    assert_eq!(
        ["MOV output[1], input[1]", "MOV output[0], input[1]"].map(|it| compiled(it).writes_depth()),
        [true, false]
    );
}

#[test]
fn an_angle_is_brought_into_one_turn_unless_it_lies_there() {
    let fractions = |clamp| {
        r300(&format!("MUL{clamp} temp[0].x, input[0].x, input[0].y; SIN output[0], temp[0].x")).count("FRC")
    };
    assert_eq!(["", "_SAT"].map(fractions), [1, 0]);
}

#[test]
fn nothing_follows_a_branch_whose_arms_both_leave_the_loop() {
    let body = |last| {
        let arms = format!(
            "IF input[0].x; TEX temp[0], temp[0], 2D[0]; BRK; ELSE; TEX temp[0], temp[0], 2D[1]; {last}; ENDIF"
        );
        let round = three_rounds(&format!("{arms}; EX2 temp[0], temp[0].x"));
        r500(&format!("MOV temp[0], input[1]; {round}MOV output[0], temp[0]")).has("EX2")
    };
    assert_eq!(["BRK", "NOP"].map(body), [false, true]);
}

#[test]
fn an_unrolled_round_ends_at_a_continue_that_every_pixel_takes() {
    let round = |last| {
        format!(
            "const[0] = {{ 2 0 0 0 }}; MOV temp[0], input[0]; MOV temp[1].x, none.0
            BGNLOOP; SGE temp[1].y, temp[1].x, const[0].x; IF temp[1].y; BRK; ENDIF
            ADD temp[1].x, temp[1].x, none.1; EX2 temp[0], temp[0].x
            IF temp[1].x; {last}; ENDIF; MIN temp[0], temp[0], input[1]; ENDLOOP; MOV output[0], temp[0]"
        )
    };
    assert_eq!(["CONT", "NOP"].map(|last| simplified_for_r300(&round(last))), ["EX2 EX2", "EX2 MIN EX2 MIN"]);
}
