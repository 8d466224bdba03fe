//! Programs that were once compiled wrongly, most of them found by the generator and then shrunk.

use pretty_assertions::assert_eq;
use r300c::paired::{FlowOp, PairedInstruction};
use r300c::sim::{Environment, Simulator};
use r300c::{Compiler, Options, Target};

use crate::support::*;

fn compiles_right_on_every_chip(text: &str) {
    for &target in Target::ALL {
        compile(target, text);
    }
}

#[test]
fn the_first_flow_control_after_a_kill_waits() {
    let code = r500(include_str!("regressions/flow-after-kill.rc"));
    assert!(code.listing.lines().any(|line| line.contains("ENDIF") && line.contains("SEM_WAIT")));
}

#[test]
fn a_scalar_product_added_to_a_reciprocal_reads_the_right_channels() {
    compiles_right_on_every_chip(include_str!("regressions/scalar-product-added-to-reciprocal.rc"));
}

#[test]
fn opposite_presubtracts_can_be_scheduled() {
    compiles_right_on_every_chip(include_str!("regressions/opposite-presubtracts.rc"));
}

#[test]
fn a_scalar_presubtract_between_maxima_reads_the_right_channels() {
    compiles_right_on_every_chip(include_str!("regressions/scalar-presubtract-between-maxima.rc"));
}

#[test]
fn a_dot_product_of_a_dot_product_reads_the_right_channels() {
    compiles_right_on_every_chip(include_str!("regressions/dot-product-of-dot-product.rc"));
}

#[test]
fn a_value_that_a_loop_carries_unchanged_outlives_the_round() {
    r500(include_str!("regressions/carried-unchanged.rc"));
}

#[test]
fn a_presubtract_fits_after_a_later_reader_unfolds_its_neighbour() {
    compiles_right_on_every_chip(include_str!("regressions/neighbour-unfolded.rc"));
}

#[test]
fn equal_presubtracts_of_different_ops_can_be_unfolded_apart() {
    compiles_right_on_every_chip(include_str!("regressions/equal-presubtracts.rc"));
}

#[test]
fn the_cosine_of_the_fraction_of_a_huge_number_is_one() {
    let program = parse("FRC temp[0], input[0]; COS output[0], temp[0].x");
    for target in [Target::R300, Target::R400] {
        let shader = Compiler::new().compile(&program, &Options::new(target)).unwrap();
        let environment = Environment::new().input(0, [1_048_576.0; 4]);
        let pixel = Simulator::microcode(&shader).unwrap().run(&environment).unwrap();
        assert_eq!(pixel.color(0), Some([1.0; 4]));
    }
}

#[test]
fn negative_numbers_beside_a_zero_need_no_copy() {
    let code = r500("const[0] = { 0 0.125 0.25 0 }; ADD output[0].xyz, input[0], -const[0]");
    assert_eq!(code.stats.instructions, 1);
}

#[test]
fn a_task_does_not_count_on_a_vacancy_that_another_constant_can_take() {
    let options = Options::new(Target::R500).proven_only(true);
    compile_with(&options, include_str!("regressions/vacancy-taken.rc"));
}

#[test]
fn no_work_moves_in_among_the_copies_for_the_next_round() {
    for proven_only in [false, true] {
        let options = Options::new(Target::R500).proven_only(proven_only);
        compile_with(&options, include_str!("regressions/vector-among-copies.rc"));
    }
}

#[test]
fn a_flattened_test_of_nan_that_no_pixel_makes_is_no_fault_of_a_pass() {
    r300(
        "LG2 temp[0].x, input[0].x; MOV temp[1], input[2]
        BGNLOOP
          SGE temp[2], input[0], none.0000; IF temp[2].x; IF temp[0].x; BRK; ENDIF; ENDIF
          FRC temp[1], temp[1]; BRK
        ENDLOOP
        MOV output[0], temp[1]",
    );
}

#[test]
fn a_loop_that_no_pixel_enters_leaves_the_outer_one_open() {
    let loops_that_never_jump = |text: &str| {
        r500(text);
        let code = r500_documented(text).shader.decode().unwrap();
        let never_jumps =
            |it: &&_| matches!(it, PairedInstruction::Flow(flow) if flow.op == FlowOp::Loop && flow.jump_any);
        code.instructions().iter().filter(never_jumps).count()
    };
    let text = include_str!("regressions/loop-with-no-pixel.rc");
    assert_eq!(loops_that_never_jump(text), 1);
    assert_eq!(loops_that_never_jump(&text.replace("CONT", "KILP")), 0);
    let inner = "    BGNLOOP\n      FRC temp[0], -temp[0].yzwx\n      BRK\n    ENDLOOP";
    let in_both_arms = text.replace(inner, &format!("IF temp[2].z; {inner}; ELSE; {inner}; {inner}; ENDIF"));
    assert_eq!(loops_that_never_jump(&in_both_arms), 2);
}

#[test]
fn a_tiny_guard_is_not_lost_in_a_larger_addend() {
    let text = "const[1] = { 1e-30 0.75 0 0 }; SUB temp[0].x, input[0].x, const[1].y; SLT output[0], temp[0].x, const[1].x";
    for &target in Target::ALL {
        assert_eq!(color(target, text, &[[0.75; 4]]), [1.0; 4]);
    }
}

#[test]
fn arguments_that_mix_both_halves_share_the_sources_of_a_presubtract() {
    let text = "SUB temp[0].zw, const[0].zwxx, input[0]; CMP temp[0].zw, temp[0], input[0], const[0].zwxx
        MAD output[0].z, temp[0].w, input[0], temp[0]";
    assert_eq!(r500(text).stats.instructions, 2);
}

#[test]
fn a_lane_of_a_split_sum_shares_no_address_with_its_other_lanes() {
    let text = "MOV temp[0], none.0; MOV temp[3], none.0; MOV temp[0].w, const[1]
        SGE temp[3].yzw, input[0].xxxx, temp[0]
        MOV temp[0].yw, temp[3]
        ADD temp[0].xz, input[0], input[0]
        IF temp[0].x
          SUB temp[0].zw, temp[3].x-y-z-w, temp[0]
        ELSE
          SUB temp[0], 0.375000, temp[0]
        ENDIF
        MOV temp[4].zw, temp[0]
        MOV temp[6].xy, temp[0]
        ADD output[1].xy, temp[6], temp[4].wzyz";
    assert!(r300(text).stats.instructions <= 12);
}

#[test]
fn a_half_is_given_only_one_presubtract() {
    compiles_right_on_every_chip(include_str!("regressions/presubtract-in-both-halves.rc"));
}

#[test]
fn the_reciprocal_root_of_a_zero_with_a_sign_is_positive() {
    let text =
        "const[1] = { 0 0 0 -0.5 }; SNE temp[0].yw, input[0].zzzz, input[0]; RSQ output[0].w, temp[0].y
        TXP output[0].y, (temp[0] + const[1]).-www-w, 2D[0]";
    assert_eq!(color(Target::R500, text, &[[0.0, 1.0, 1.0, -1.0]])[3], f32::INFINITY);
}

#[test]
fn the_addend_of_a_dot_product_can_share_the_constant_of_its_presubtract() {
    let text = "const[0] = { 8 8 8 8 }; SUB temp[0].xy, input[0], const[0]; DP2A output[0].z, temp[0], input[0], const[0]";
    for &target in Target::ALL {
        assert_eq!(color(target, text, &[[1.0, -1.0, 1.0, 1.0]])[2], 10.0, "{target}");
    }
}
