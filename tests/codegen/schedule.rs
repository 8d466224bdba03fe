//! Pairing, blocks of lookups, latency and flow control.

use pretty_assertions::assert_eq;

use crate::support::*;

#[test]
fn a_scalar_runs_in_the_alpha_unit_beside_a_vector() {
    let text = "FRC temp[0].xyz, input[0]; MAX temp[1].x, input[1].x, input[1].y; MUL output[0].xyz, temp[0], temp[1].x";
    for code in [r300(text), r500(text)] {
        assert_eq!((code.stats.instructions, code.stats.alpha), (2, 1));
    }
}

#[test]
fn a_scalar_is_not_paired_with_its_reader_or_beside_a_dp4() {
    assert_eq!(
        r500("RCP temp[0].x, input[0].x; MUL output[0].xyz, input[1], temp[0].x").stats.instructions,
        2
    );
    let text =
        "DP4 temp[0].x, input[0], input[1]; RCP temp[1].x, input[0].x; MAX output[0], temp[0].x, temp[1].x";
    assert_eq!(r500(text).stats.instructions, 3);
}

#[test]
fn unrelated_scalars_share_the_rgb_unit_only_for_one_operation() {
    let with = |second| {
        let code = r500(&format!(
            "RCP temp[0].x, input[0].w; MAX temp[1].x, input[0].x, input[1].x; {second}
            CMP output[0], temp[0].x, temp[1].x, temp[2].x"
        ));
        code.stats.instructions
    };
    assert_eq!(with("MAX temp[2].x, input[0].y, input[1].y"), 2);
    assert_eq!(with("FRC temp[2].x, input[0].y"), 3);
}

fn two_lookups(second_coordinate: &str) -> String {
    format!(
        "TEX temp[0], input[0], 2D[0]; FRC temp[1], temp[0]
        TEX temp[2], {second_coordinate}, 2D[1]; MUL output[0], temp[1], temp[2]"
    )
}

#[test]
fn independent_lookups_share_a_block() {
    let text = two_lookups("input[1]");
    assert_eq!([r300(&text).stats.indirections, r500(&text).stats.indirections], [1, 1]);
}

#[test]
fn a_dependent_lookup_starts_a_block() {
    let text = two_lookups("temp[1]");
    assert_eq!([r300(&text).stats.indirections, r500(&text).stats.indirections], [2, 2]);
}

#[test]
fn r300_puts_a_filler_between_nodes_that_have_no_alu_work() {
    let code = r300("TEX temp[0], input[0], 2D[0]; TEX output[0], temp[0], 2D[1]");
    assert_eq!((code.stats.indirections, code.position("texture[1]")), (2, 2));
}

fn lookup_after_branch(coordinate: &str) -> Code {
    r500(&format!(
        "TEX temp[0], input[0], 2D[0]
        IF temp[0].x; TEX temp[0], input[1], 2D[1]; ENDIF
        TEX temp[1], {coordinate}, 2D[2]; MUL output[0], temp[0], temp[1]"
    ))
}

#[test]
fn a_lookup_after_a_branch_joins_a_block_before_it() {
    let code = lookup_after_branch("input[2]");
    assert_eq!(code.stats.indirections, 2);
    assert!(code.position("texture[2]") < code.position("IF"));
}

#[test]
fn a_lookup_stays_in_its_arm_and_after_what_it_reads() {
    let code = lookup_after_branch("temp[0]");
    assert!(code.position("texture[1]") > code.position("IF"));
    assert!(code.position("texture[2]") > code.position("ENDIF"));
}

#[test]
fn independent_work_hides_the_latency_of_a_lookup() {
    let first_wait = |start| {
        let code = r500(&format!(
            "TEX temp[1], input[1], 2D[0]; FRC temp[2], temp[1]; MOV temp[0], {start}
            {}MUL output[0], temp[0], temp[2]",
            chain(4)
        ));
        code.position("SEM_WAIT\n")
    };
    assert_eq!(first_wait("input[2]"), 4);
    assert_eq!(first_wait("temp[1]"), 1);
}

pub fn nested_branches(after_inner: &str) -> String {
    format!(
        "MOV temp[0], input[1]
        IF input[0].x; IF input[0].y; TEX temp[0], input[1], 2D[0]; ENDIF; {after_inner}
        ENDIF; MOV output[0], temp[0]"
    )
}

#[test]
fn branches_that_end_together_share_an_endif() {
    assert_eq!(r500_documented(&nested_branches("")).count("ENDIF"), 1);
    assert_eq!(r500_documented(&nested_branches("TEX temp[0], temp[0], 2D[1]")).count("ENDIF"), 2);
}

#[test]
fn a_lookups_reader_waits_while_two_ops_need_the_alpha_unit_but_not_for_one() {
    let with = |second| {
        r500(&format!(
            "TEX temp[0], input[0], 2D[0]; MAX temp[0].xy, temp[0], input[1]; RCP temp[1].x, input[2].x; {second}
            MUL output[0].x, temp[0], temp[1]; MIN output[1].y, temp[0], temp[2].x"
        ))
    };
    let code = with("RCP temp[2].x, input[2].y");
    assert!(code.position("RCP") < code.position("MAX"));
    let code = with("MOV temp[2].x, temp[1].x");
    assert_eq!(code.position("RCP"), code.position("MAX"));
}
