//! What folding leaves unread, and arms that are not worth a jump.

use pretty_assertions::assert_eq;
use r300c::{Pass, Target};

use crate::support::*;

fn pruned(text: &str) -> String {
    after(Pass::Simplify, Target::R500, text)
}

fn lookup_or(arm: &str) -> String {
    pruned(&format!(
        "IF input[0].x; TEX temp[0], input[1], 2D[0]; ELSE; {arm}; ENDIF; MOV output[0], temp[0]"
    ))
}

#[test]
fn a_cheap_arm_runs_before_the_branch() {
    assert_eq!(lookup_or("MOV temp[0], none.0"), "IF TEX ENDIF");
    assert_eq!(lookup_or("FRC temp[0], input[2]"), "FRC IF TEX ENDIF");
}

#[test]
fn a_long_arm_or_one_with_a_lookup_keeps_its_else() {
    assert_eq!(lookup_or(&format!("MOV temp[0], input[2]; {}", chain(3))), "IF TEX ELSE MAD MAD MAD ENDIF");
    assert_eq!(lookup_or("TEX temp[0], input[2], 2D[1]"), "IF TEX ELSE TEX ENDIF");
}

#[test]
fn a_branch_goes_when_folding_leaves_it_unread() {
    let times = |factor| {
        pruned(&format!(
            "MOV temp[0], input[1]; IF input[0].x; TEX temp[0], input[1], 2D[0]; ENDIF
            MAD output[0], temp[0], {factor}, input[2]"
        ))
    };
    assert_eq!(times("none.0"), "");
    assert_eq!(times("none.H"), "IF TEX ENDIF MAD");
}

#[test]
fn a_branch_that_only_kills_stays() {
    let text = "IF input[0].x; TEX temp[0], input[1], 2D[0]; KIL temp[0]; ENDIF; MOV output[0], input[1]";
    assert_eq!(pruned(text), "IF TEX KIL ENDIF");
}

#[test]
fn a_value_that_takes_many_rounds_to_reach_the_output_is_kept() {
    for length in [3, 40] {
        let clear = repeat(length, |n| format!("MOV temp[{}].x, none.0", n + 1));
        let shift = repeat(length, |n| format!("MOV temp[{}].x, temp[{}].x", length - n, length - n - 1));
        let text = format!(
            "{clear}MOV temp[0].x, input[0].x; MOV temp[99].x, input[0].y
            BGNLOOP; SGE temp[99].y, none.0, temp[99].x; IF temp[99].y; BRK; ENDIF
            {shift}ADD temp[99].x, temp[99].x, -none.1; ENDLOOP
            MOV output[0], temp[{length}].x"
        );
        let after_rounds = |rounds| color(Target::R500, &text, &[[0.25, rounds as f32, 0.0, 0.0]])[0];
        assert_eq!([length - 1, length].map(after_rounds), [0.0, 0.25]);
    }
}
