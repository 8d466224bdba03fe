//! Limits, the retries before a refusal, what a chip lacks, and the highest effort.

use pretty_assertions::assert_eq;
use r300c::{Compiler, Effort, ErrorKind, Options, Resource, Target};

use crate::support::*;

#[track_caller]
fn shortage(target: Target, text: &str) -> (Resource, usize, usize) {
    match *refusal(target, text).kind() {
        ErrorKind::Limit { resource, need, limit, .. } => (resource, need, limit),
        ref other => panic!("refused for another cause: {other}"),
    }
}

/// `body` takes `temp[0]` from an input to the output.
fn through(body: &str) -> String {
    format!("MOV temp[0], input[1]\n{body}\nMOV output[0], temp[0]")
}

/// Exactly `count` instructions, whose results stay finite and exact.
pub fn alu_instructions(count: usize) -> String {
    through(&"CMP temp[0], temp[0], input[0], -temp[0].yzxw\n".repeat(count))
}

#[test]
fn instructions_fit_up_to_the_limit() {
    for (target, resource, limit) in [
        (Target::R300, Resource::AluInstructions, 64),
        (Target::R400, Resource::AluInstructions, 512),
        (Target::R500, Resource::Instructions, 512),
    ] {
        assert_eq!(compile(target, &alu_instructions(limit)).stats.instructions, limit);
        assert_eq!(shortage(target, &alu_instructions(limit + 1)), (resource, limit + 1, limit));
    }
}

#[test]
fn dot_products_take_their_addends_only_if_the_program_is_too_long_otherwise() {
    let rounds = |count| {
        through(&repeat(count, |_| {
            "DP3 temp[1].x, temp[0].xxxx, input[0]; ADD temp[0].x, temp[1], input[2].w".into()
        }))
    };
    assert_eq!(r300(&rounds(20)).count("DP4"), 0);
    assert_eq!(r300(&rounds(33)).count("DP4"), 33);
}

#[test]
fn a_program_far_too_long_is_refused_with_its_need() {
    assert_eq!(shortage(Target::R500, &alu_instructions(7000)), (Resource::Instructions, 7000, 512));
}

pub fn dependent_lookups(count: usize) -> String {
    through(&"TEX temp[0], temp[0], 2D[0]\n".repeat(count))
}

#[test]
fn four_indirections_fit() {
    for target in [Target::R300, Target::R400] {
        assert_eq!(compile(target, &dependent_lookups(4)).stats.indirections, 4);
        assert_eq!(shortage(target, &dependent_lookups(5)), (Resource::Indirections, 5, 4));
    }
    assert_eq!(r500(&dependent_lookups(5)).stats.indirections, 5);
}

/// The greatest of `count` different texels, none of which depends on another.
fn independent_lookups(count: usize) -> String {
    through(&repeat(count, |n| {
        format!("TEX temp[1], input[{}], 2D[{}]; MAX temp[0], temp[0], temp[1]", n / 16, n % 16)
    }))
}

#[test]
fn r300_has_room_for_32_lookups() {
    let message = refusal(Target::R300, &independent_lookups(33)).to_string();
    assert!(message.contains("too many texture instructions: needs 33, and the limit is 32"), "{message}");
    assert_eq!(compile(Target::R400, &independent_lookups(33)).stats.lookups, 33);
}

#[test]
fn a_block_of_lookups_is_split_only_when_its_results_do_not_fit() {
    assert_eq!(compile(Target::R400, &independent_lookups(40)).stats.indirections, 1);
    let code = compile(Target::R400, &independent_lookups(70));
    assert!(code.stats.indirections > 1 && code.stats.temporaries <= 64);
}

#[test]
fn values_that_are_all_live_at_once_run_out_of_temporaries() {
    // The second chain starts from the end of the first, and then reads its steps backwards.
    let up = repeat(40, |n| format!("CMP temp[{}], temp[{n}], input[0], -temp[{n}].yzxw", n + 1));
    let down = repeat(19, |n| format!("CMP temp[40], temp[40], temp[{}], temp[{}]", 39 - 2 * n, 38 - 2 * n));
    let text = through(&format!("{up}{down}MOV temp[0], temp[40]"));
    assert_eq!(shortage(Target::R300, &text), (Resource::Temporaries, 39, 32));
    assert_eq!(compile(Target::R400, &text).stats.temporaries, 39);
}

/// The greatest of `count` vectors, which the source computes before it compares any.
fn computed_ahead(count: usize) -> String {
    let values = repeat(count, |n| format!("MUL temp[{}], input[{}], const[{}]", n + 1, n % 4, n / 4));
    through(&(values + &repeat(count, |n| format!("MAX temp[0], temp[0], temp[{}]", n + 1))))
}

#[test]
fn the_order_of_the_source_gives_way_only_if_it_needs_too_many_temporaries() {
    let reordered = compile(Target::R400, &computed_ahead(100));
    assert_eq!(reordered.stats.instructions, 200);
    assert!(reordered.stats.temporaries < 24);
    assert!(compile(Target::R400, &computed_ahead(50)).stats.temporaries > 24);
}

#[test]
fn constants_are_counted_by_the_channels_that_are_read() {
    let reading = |count, swizzle: &str| {
        through(&repeat(count, |n| format!("CMP temp[0], temp[0], const[{n}]{swizzle}, -temp[0].yzxw")))
    };
    assert_eq!(compile(Target::R400, &reading(32, "")).stats.constants, 32);
    assert_eq!(shortage(Target::R400, &reading(33, "")), (Resource::Constants, 33, 32));
    assert_eq!(compile(Target::R400, &reading(128, ".x")).stats.constants, 32);
    assert_eq!(shortage(Target::R500, &reading(257, "")), (Resource::Constants, 257, 256));
}

#[test]
fn constants_that_fit_only_if_none_is_stored_twice_fit() {
    let step =
        |mask, n: usize| format!("MAD temp[0].{mask}, const[{}], const[{}], temp[0]", 2 * n + 1, 2 * n + 2);
    let sum = repeat(14, |n| step(if n < 7 { "xz" } else { "xyzw" }, n));
    let text = format!(
        "MOV temp[0], input[0]; {sum}
        MAD temp[1], const[29], const[30], input[2]
        ADD temp[2].yzw, const[0].-x-yzw, input[1].wwww
        MAD output[1].yzw, input[0], temp[2], input[2]
        MAD output[0], input[0], temp[1], temp[0]"
    );
    assert!(r300(&text).stats.constants <= 32);
}

fn nested_branches(depth: usize, innermost: &str) -> String {
    let open = repeat(depth, |n| format!("IF const[{n}].x"));
    through(&format!("{open}{innermost}\n{}", "ENDIF\n".repeat(depth)))
}

#[test]
fn branches_too_deep_are_flattened() {
    let lookup = "TEX temp[0], temp[0], 2D[0]";
    let (deepest, deeper) = (r500(&nested_branches(32, lookup)), r500(&nested_branches(40, lookup)));
    assert_eq!((deepest.count("IF") - deepest.count("ENDIF"), deepest.count("CMP")), (32, 0));
    assert_eq!(deeper.stats.flow_control, deepest.stats.flow_control);
    let text = nested_branches(33, "BGNLOOP; FRC temp[0], -temp[0].yzwx; IF temp[0].x; BRK; ENDIF; ENDLOOP");
    assert_eq!(r500(&text).stats.loops, 1);
}

#[test]
fn loops_too_deep_are_unrolled_unless_their_counts_are_unknown() {
    let nested = |depth, condition: &str| {
        let close = format!("FRC temp[0], -temp[0].yzwx; IF {condition}; BRK; ENDIF; ENDLOOP\n");
        through(&("BGNLOOP\n".repeat(depth) + &close.repeat(depth)))
    };
    assert_eq!(r500(&nested(5, "none.1")).stats.loops, 0);
    assert_eq!(shortage(Target::R500, &nested(5, "temp[0].x")), (Resource::LoopDepth, 5, 4));
}

#[test]
fn what_a_chip_lacks_is_refused_by_name_at_its_line() {
    for (statement, feature) in [
        ("DDX temp[0], temp[0]", "derivatives (DDX and DDY)"),
        ("DDY temp[0], temp[0]", "derivatives (DDX and DDY)"),
        ("TXL temp[0], temp[0], 2D[0]", "(TXL)"),
        ("TXD temp[0], temp[0], input[0], input[2], 2D[0]", "(TXD)"),
        ("BGNLOOP; FRC temp[0], -temp[0].yzwx; IF temp[0].x; BRK; ENDIF; ENDLOOP", "count is not known"),
    ] {
        for target in [Target::R300, Target::R400] {
            let error = refusal(target, &through(statement));
            assert!(matches!(error.kind(), ErrorKind::Unsupported { .. }), "{error}");
            assert!(error.to_string().contains(feature), "{error}");
            assert_eq!(error.span().line(), Some(2));
        }
    }
}

#[test]
fn a_derivative_that_is_dead_or_taken_as_zero_is_accepted() {
    assert_eq!(r300("DDX temp[0], input[0]; MOV output[0], input[0]").stats.instructions, 1);
    let options = Options::new(Target::R300).zero_derivatives(true);
    let shader = Compiler::new().compile(&parse("DDX output[0], input[0]"), &options).unwrap();
    assert_eq!(shader, r300("MOV output[0], none.0").shader);
}

#[test]
fn the_highest_effort_finds_shorter_code() {
    let text = include_str!("../../data/tiles.rc");
    let usual = r300(text).stats;
    let best = compile_with(&Options::new(Target::R300).effort(Effort::Max), text).stats;
    assert!(best.instructions < usual.instructions && best.cycles < usual.cycles);
}

#[test]
fn the_highest_effort_gives_the_same_code_every_time() {
    let program = include_str!("../../data/yuv.rc").parse().unwrap();
    let (mut compiler, options) = (Compiler::new(), Options::new(Target::R300).effort(Effort::Max));
    assert_eq!(compiler.compile(&program, &options).unwrap(), compiler.compile(&program, &options).unwrap());
}

#[test]
fn a_refusal_names_every_limit_that_is_missed_worst_first() {
    let text = through(&"TEX temp[0], temp[0], 2D[0]\n".repeat(35));
    let message = refusal(Target::R300, &text).to_string();
    let expected = "too many texture indirections: needs 35, and the limit is 4; \
                    too many texture instructions: needs 35, and the limit is 32";
    assert_eq!(message, expected);
}

#[test]
fn the_rasteriser_has_ten_inputs_and_on_r300_eight_coordinates() {
    let product = |count: usize, declares: bool| {
        let declaration = |n| if declares { format!("input[{n}] = generic[{n}]\n") } else { String::new() };
        let factors = (0..count).map(|n| format!("{}MUL temp[0], temp[0], input[{n}]\n", declaration(n)));
        format!("MOV temp[0], 1\n{}MOV output[0], temp[0]", factors.collect::<String>())
    };
    for &target in Target::ALL {
        compile(target, &product(10, false));
        assert_eq!(shortage(target, &product(11, false)), (Resource::Inputs, 11, 10));
    }
    assert_eq!(shortage(Target::R300, &product(9, true)), (Resource::Coordinates, 9, 8));
    compile(Target::R500, &(product(10, true) + "\ninput[10] = face\nMOV output[1], input[10].xxxx"));
}

#[test]
fn the_compilers_figures_are_the_shaders() {
    let (mut compiler, options) = (Compiler::new(), Options::new(Target::R300));
    let shader = compiler.compile(&dependent_lookups(4).parse().unwrap(), &options).unwrap();
    assert_eq!(compiler.stats(), r300c::Stats::of_shader(&shader).ok());
    compiler.compile(&dependent_lookups(5).parse().unwrap(), &options).unwrap_err();
    assert_eq!(compiler.stats(), None);
}

#[test]
fn a_power_of_two_becomes_an_omod_to_save_the_last_slot() {
    let sum = repeat(32, |n| format!("MAX temp[0], -temp[0], const[{n}]"));
    let text = |factor| {
        format!(
            "const[40] = {{ {factor} 0 0 0 }}; MUL temp[0], input[1], const[40].x; {sum}MAX output[0], temp[0], input[1]"
        )
    };
    assert_eq!(r300(&text(4)).stats.constants, 32);
    assert!(refusal(Target::R300, &text(3)).to_string().contains("constants"));
}

#[test]
fn an_addend_of_two_becomes_an_omod_to_save_the_last_slot() {
    let sum = repeat(32, |n| format!("MAX temp[0], -temp[0], const[{n}]"));
    let text = |addend| {
        format!(
            "const[40] = {{ {addend} 0 0 0 }}; SUB temp[0], const[40].x, input[1]; {sum}MAX output[0], temp[0], input[1]"
        )
    };
    assert_eq!(r300(&text(2)).stats.constants, 32);
    assert!(refusal(Target::R300, &text(4)).to_string().contains("constants"));
}

#[test]
fn pairs_of_constants_are_split_only_if_they_do_not_fit_otherwise() {
    let reading = |vectors| {
        let wide = repeat(vectors, |n| format!("CMP temp[0].xyz, temp[0], const[{n}], -temp[0].yzxw"));
        let pairs = repeat(8, |n| format!("MAX temp[0].xy, -temp[0], const[{}]", 40 + n));
        compile(Target::R400, &through(&(wide + &pairs))).stats
    };
    let (roomy, tight) = (reading(20), reading(31));
    assert!(tight.rgb + tight.alpha >= roomy.rgb + roomy.alpha + 11 + 6);
}
