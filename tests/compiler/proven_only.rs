//! Each feature that Mesa has not given to real cards is used by default, and not under `proven_only`.

use pretty_assertions::assert_eq;
use r300c::{Options, Target};

use crate::schedule::nested_branches;
use crate::support::*;

/// The code by default, and with proven features only.
fn both(target: Target, text: &str) -> [Code; 2] {
    [false, true].map(|proven_only| compile_with(&Options::new(target).proven_only(proven_only), text))
}

#[track_caller]
fn is_unproven(feature: &str, target: Target, text: &str) {
    assert_eq!(both(target, text).map(|code| code.has(feature)), [true, false]);
}

#[test]
fn cnd() {
    is_unproven("CND", Target::R500, "CND output[0], input[0], input[1], input[2]");
}

#[test]
fn d2a() {
    is_unproven("D2A", Target::R300, "DP2 output[0], input[0], input[1]");
    is_unproven("D2A", Target::R500, "DP2A output[0], input[0], input[1], input[2]");
}

fn branch_on(condition: &str) -> String {
    format!(
        "{condition}; MOV temp[0], input[1]; IF temp[1].x; TEX temp[0], input[1], 2D[0]; ENDIF; MOV output[0], temp[0]"
    )
}

#[test]
fn a_test_other_than_not_zero() {
    for (opcode, test) in [("SLT", "< 0)"), ("SGE", ">= 0)"), ("SEQ", "== 0)")] {
        is_unproven(test, Target::R500, &branch_on(&format!("{opcode} temp[1].x, input[0].x, input[0].y")));
    }
}

#[test]
fn a_test_of_the_alpha_result() {
    is_unproven("aluresult(w", Target::R500, &branch_on("MUL temp[1].x, input[0].x, input[0].y"));
}

#[test]
fn a_conditional_break() {
    let text = format!("MOV temp[0], input[0]; {}MOV output[0], temp[0]", three_rounds(&chain(1)));
    is_unproven("when=", Target::R500, &text);
}

#[test]
fn a_shared_endif() {
    assert_eq!(both(Target::R500, &nested_branches("")).map(|code| code.count("ENDIF")), [1, 2]);
}

#[test]
fn a_colour_write_beside_a_write_to_another_place() {
    let text = "FRC output[0].xyz, input[0]; RCP output[1].w, input[0].w";
    assert_eq!(both(Target::R500, text).map(|code| code.stats.instructions), [1, 2]);
}

#[test]
fn a_derivative_with_no_stall_before_it() {
    let text = "DDX temp[0], input[0]; FRC output[0], temp[0]";
    assert_eq!(both(Target::R500, text).map(|code| code.has("NOP")), [false, true]);
}
