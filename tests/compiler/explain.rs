//! `Compiler::explain`.

use pretty_assertions::assert_eq;
use r300c::{Compiler, Explanation, Options, Resource, Target};

use crate::fitting::dependent_lookups;
use crate::support::*;

fn explain(target: Target, text: &str) -> Explanation {
    let explanation = Compiler::new().explain(&parse(text), &Options::new(target)).unwrap();
    println!("{explanation}");
    explanation
}

const BUMP: &str = "TEX temp[0], input[0], 2D[0]
    MAD temp[1].xy, temp[0], const[0], input[0]
    TEX temp[2], temp[1], 2D[1]
    FRC temp[3], input[1]
    MUL output[0], temp[2], temp[3]";

#[test]
fn a_small_program_in_full() {
    let explanation = explain(Target::R300, BUMP);
    assert_eq!(explanation.to_string(), include_str!("explanation.txt"));
    assert_eq!(explanation.stats(), r300(BUMP).stats);
}

#[test]
fn a_program_that_does_not_fit_shows_the_chain_to_cut() {
    let explanation = explain(Target::R300, &dependent_lookups(5));
    assert_eq!(explanation.need(Resource::Indirections), 5);
    let summary = explanation.summary().to_string();
    assert!(
        summary
            .contains("chain of 5: #0 (line 2) -> #2 (line 3) -> #4 (line 4) -> #6 (line 5) -> #8 (line 6)")
    );
    assert!(summary.contains("1 too many"));
}

#[test]
fn alu_work_before_the_first_lookup_is_an_indirection_only_on_r300() {
    let text = "FRC temp[0], input[0]; TEX output[0], temp[0], 2D[0]";
    assert!(explain(Target::R300, text).to_string().contains("  2: #1 (line 2)"));
    assert!(explain(Target::R500, text).to_string().contains("  1: #1 (line 2)"));
}

#[test]
fn a_chain_does_not_cross_between_the_halves_of_a_pair() {
    let text = "TEX temp[0], input[0], 2D[0]; FRC temp[1].xyz, temp[0]; FRC temp[2].x, input[1].x
        TEX temp[3], temp[2].x, 1D[1]; MUL output[0].xyz, temp[1], temp[3]";
    assert!(!explain(Target::R500, text).to_string().contains("chain of"));
}

#[test]
fn a_register_is_not_live_between_the_values_that_share_it() {
    let text = "MUL temp[0], input[0], input[1]; FRC temp[1], temp[0]; FRC temp[2], -temp[1]; MAX output[0], temp[1], temp[2]";
    let explanation = explain(Target::R300, text).to_string();
    let live: Vec<_> =
        explanation.lines().filter(|it| it.contains(": src0")).map(|it| it[14..24].trim()).collect();
    assert_eq!(live.iter().map(|it| it.contains('-')).collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn an_error_is_not_explained_with_the_previous_program() {
    let (mut compiler, options) = (Compiler::new(), Options::new(Target::R300));
    compiler.explain(&parse(BUMP), &options).unwrap();
    for text in ["DDX output[0], input[0]".into(), dependent_lookups(7000)] {
        assert_eq!(compiler.explain(&parse(&text), &options).unwrap_err(), refusal(Target::R300, &text));
    }
}
