//! What the verifier calls a mismatch, and what it lets pass.

use pretty_assertions::assert_eq;
use r300c::verify::{Evidence, Failure, Verifier};
use r300c::{Compiler, Options, Target};

use crate::support::{assemble, program};

/// Compares a source with one R500 instruction that reads `input[0]` through `src0`.
fn compare(source: &str, operations: &str) -> Result<Evidence, Failure> {
    compare_listing(source, &format!("src0.xyz = temp[0], src0.w = temp[0] SEM_WAIT\n{operations}"))
}

fn compare_listing(source: &str, listing: &str) -> Result<Evidence, Failure> {
    Verifier::new().quads(64).compare(&program(source), &assemble("r500", listing))
}

#[track_caller]
fn assert_mismatch(outcome: Result<Evidence, Failure>) {
    assert!(matches!(outcome, Err(Failure::Mismatch(_))), "{outcome:?}");
}

#[test]
fn a_comparison_that_differs_only_at_equality_is_a_mismatch() {
    let greater = "SGT output[0].w, input[0].xxxx, none.HHHH;";
    let evidence = compare(greater, "CND color[0].w, src0.1, src0.0, src0.x").unwrap();
    assert_eq!((evidence.exact, evidence.set_aside), (256, 0));
    assert_mismatch(compare(&greater.replace("SGT", "SGE"), "CND color[0].w, src0.1, src0.0, src0.x"));
}

#[test]
fn folding_in_single_precision_passes_and_a_slightly_wrong_constant_does_not() {
    let source = "const[0] = { 0.1 0.7 0 0 }
        MUL temp[0].x, input[0], const[0];
        MUL output[0].w, temp[0].xxxx, const[0].yyyy;";
    let scaled = |factor: f32| {
        let operation = "MAD color[0].w, src0.x, src1.x, src0.0";
        let sources = "src0.xyz = temp[0], src1.xyz = const[0] SEM_WAIT";
        compare_listing(source, &format!("const[0] = {{ {factor} 0 0 0 }}\n{sources}\n{operation}"))
    };
    assert_eq!(scaled(0.1 * 0.7).unwrap().set_aside, 0);
    assert_mismatch(scaled(0.070_001));
}

#[test]
fn a_blend_that_is_written_out_must_reach_its_ends_and_lrp_need_not() {
    let listing = "src0.xyz = temp[0], src0.w = temp[0]
        MAD temp[1].w, src0.y, src0.1, -src0.x
        src0.xyz = temp[0], src1.w = temp[1] SEM_WAIT
        MAD color[0].w, src0.z, src1.w, src0.x";
    let compare = |source| Verifier::new().compare(&program(source), &assemble("r500", listing));
    assert!(compare("LRP output[0].w, input[0].z, input[0].y, input[0].x").is_ok());
    assert_mismatch(compare(
        "ADD temp[0].w, none.1111, -input[0].z
         MUL temp[0].w, temp[0], input[0].x
         MAD output[0].w, input[0].z, input[0].y, temp[0]",
    ));
}

#[test]
fn a_pole_is_set_aside_and_a_program_with_no_other_pixels_is_inconclusive() {
    let evidence = compare("RCP output[0].w, input[0];", "RCP color[0].w, src0.x").unwrap();
    assert!((1..64).contains(&evidence.set_aside), "{evidence:?}");
    assert_eq!(compare("MOV output[0].w, temp[5];", "RCP color[0].w, src0.x"), Err(Failure::Inconclusive));
}

#[test]
fn the_root_of_negative_zero_is_positive() {
    let root = |operand| {
        let listing = format!(
            "src0.xyz = temp[0]\nMAX temp[0].w, |src0.x|, -|src0.y|\nsrc0.w = temp[0] SEM_WAIT\nRSQ color[0].w, {operand}"
        );
        let source = program("MAX temp[0].x, |input[0].x|, -|input[0].y|\nRSQ output[0].w, temp[0].x");
        Verifier::new().compare(&source, &assemble("r500", &listing))
    };
    assert!(root("|src0.w|").is_ok());
    assert_mismatch(root("src0.w"));
}

#[test]
fn a_clamp_to_the_largest_float_has_a_definite_result() {
    let source = "const[0] = { 3.4028235e38 0 0 0 }\nMIN output[0].w, input[0].x, const[0].x";
    assert_eq!(compare(source, "MAX color[0].w, src0.x, src0.x").unwrap().set_aside, 0);
    assert_mismatch(compare(source, "MAX color[0].w, src0.y, src0.y"));
}

/// Compares with one instruction that reads `input[0]` through `src0` and this constant through `src1`.
fn compare_with_constant(
    target: &str,
    source: &str,
    constant: f32,
    operation: &str,
) -> Result<Evidence, Failure> {
    let wait = if target == "r500" { " SEM_WAIT" } else { "" };
    let listing = format!(
        "const[0] = {{ {constant:e} 0 0 0 }}\nsrc0.xyz = temp[0], src1.xyz = const[0]{wait}\n{operation}"
    );
    Verifier::new().quads(64).compare(&program(source), &assemble(target, &listing))
}

#[test]
fn a_product_must_stay_in_the_range_of_a_float24() {
    let source = "const[0] = { 1e-10 1e10 0 0 }
        MUL temp[0].x, input[0].x, const[0].x
        MUL temp[0].x, temp[0].x, const[0].y
        MUL output[0].w, temp[0].x, const[0].y";
    let scaled = |target| {
        let wait = if target == "r500" { " SEM_WAIT" } else { "" };
        let listing = format!(
            "const[0] = {{ 1e20 1e-10 0 0 }}
             src0.xyz = temp[0], src1.xyz = const[0]\nMAD temp[0].w, src0.x, src1.x, src0.0
             src0.w = temp[0], src1.xyz = const[0]{wait}\nMAD color[0].w, src0.w, src1.y, src0.0"
        );
        Verifier::new().quads(64).compare(&program(source), &assemble(target, &listing))
    };
    assert!(scaled("r500").is_ok());
    assert_mismatch(scaled("r300"));
}

#[test]
fn a_guard_may_grow_to_the_least_float24_but_not_vanish() {
    let source = "const[0] = { 1e-30 0 0 0 }\nSLT output[0].w, input[0].x, const[0].x";
    let guarded = |guard: f32| {
        let listing = format!(
            "const[0] = {{ {guard:e} 0 0 0 }}
             src0.xyz = temp[0], src1.xyz = const[0]\nMAD temp[0].w, src0.x, src0.1, -src1.x
             src0.w = temp[0]\nCMP color[0].w, src0.0, src0.1, src0.w"
        );
        Verifier::new().quads(64).compare(&program(source), &assemble("r300", &listing))
    };
    assert!(guarded(1e-30).is_ok());
    assert_mismatch(guarded(0.0));
}

#[test]
fn a_rounding_that_the_source_asks_for_must_be_kept() {
    let source = "const[0] = { 12582912 0 0 0 }
        ADD temp[0].x, input[0].x, const[0].x
        ADD output[0].w, temp[0].x, -const[0].x";
    assert_mismatch(compare_with_constant("r500", source, 0.0, "MAX color[0].w, src0.x, src0.x"));
}

#[test]
fn a_loop_with_a_known_count_is_followed_past_255_rounds() {
    let source = "const[0] = { 300 0 0 0 }
        MOV temp[0], none.0000
        BGNLOOP
          SGE temp[1].x, temp[0].x, const[0].x
          IF temp[1].x\nBRK\nENDIF
          ADD temp[0].x, temp[0].x, none.1111
        ENDLOOP
        MOV output[0].w, temp[0].x";
    assert!(compare_with_constant("r500", source, 300.0, "MAX color[0].w, src1.x, src1.x").is_ok());
    assert_mismatch(compare_with_constant("r500", source, 255.0, "MAX color[0].w, src1.x, src1.x"));
}

#[test]
fn the_state_key_and_the_compilers_lowering_of_it_agree() {
    use r300c::state::{CompareFunction, StateKey, TextureState, Wrap};
    let wraps = [Wrap::None, Wrap::Repeat, Wrap::MirroredRepeat, Wrap::MirroredClamp];
    for (number, kind) in (0..64).zip(["2D", "RECTSHADOW", "3D", "CUBE", "2DSHADOW"].iter().cycle()) {
        let opcode = ["TEX", "TXP", "TXB"][number % 3];
        let source = program(&format!(
            "input[1] = position\ninput[2] = face\n{opcode} temp[0], input[0], {kind}[1]
             MAD output[0], input[1], input[2].x, temp[0]"
        ));
        let state = TextureState::new()
            .with_wrap(wraps[number % 4])
            .with_compare(CompareFunction::ALL.get(number % 9).copied())
            .with_rectangle(number & 4 != 0)
            .with_clamp_and_scale(number & 8 != 0)
            .with_scale_cube(number & 16 != 0);
        let key = StateKey::new().with_texture(1, state).with_alpha_to_one(number & 32 != 0);
        for target in [Target::R300, Target::R500] {
            let outcome = Verifier::new().quads(32).verify(
                &mut Compiler::new(),
                &source,
                &Options::new(target).state(key),
            );
            assert!(outcome.is_ok(), "{target}, {state:?}\n{source}{}", outcome.unwrap_err());
        }
    }
}

#[test]
fn garbage_may_be_read_but_not_used() {
    let select = |condition| {
        let operation = format!("CMP color[0].w, src0.x, src1.x, {condition}");
        let listing = format!("src0.xyz = temp[0], src1.xyz = temp[1] SEM_WAIT\n{operation}");
        compare_listing("MOV output[0].w, input[0].xxxx;", &listing)
    };
    assert!(select("src0.1").is_ok());
    assert_mismatch(select("src0.y"));
}

#[test]
fn a_lookup_s_unit_kind_and_coordinates_all_count() {
    let fetch = |lookup: &str| {
        let copy = "src0.xyz = temp[1] SEM_WAIT\nMAX color[0].xyz, src0.xyz, src0.xyz";
        compare_listing(
            "TEX output[0].xyz, input[0], 2D[1];",
            &format!("{lookup} SEM_WAIT SEM_ACQUIRE\n{copy}"),
        )
    };
    assert!(fetch("TEX temp[1], temp[0].xyxx, texture[1]").is_ok());
    for wrong in [
        "TEX temp[1], temp[0], texture[0]",
        "TEX temp[1], temp[0].yxzw, texture[1]",
        "TEX temp[1], temp[0], texture[1].zyxw",
        "TEX temp[1], temp[0], texture[1] UNSCALED",
        "TXB temp[1], temp[0], texture[1]",
        "TXP temp[1], temp[0], texture[1]",
    ] {
        assert_mismatch(fetch(wrong));
    }
}

#[test]
fn a_kill_of_negative_zero_is_reported_with_its_inputs() {
    let kill = |operation| {
        let listing = format!(
            "src0.xyz = temp[0]\n{operation}\nKIL temp[0].wwww SEM_WAIT SEM_ACQUIRE\nALU OUT SEM_WAIT"
        );
        compare_listing("KIL -input[0].xxxx;", &listing)
    };
    assert!(kill("MAD temp[0].w, -src0.x, src0.1, src0.0").is_ok());
    let report = kill("MAX temp[0].w, -src0.x, -src0.x").unwrap_err().to_string();
    assert!(report.starts_with("the pixel should not be killed, at pixel "), "{report}");
    assert!(report.contains("\n  input[0] = 0,") && report.ends_with("compiled: killed"), "{report}");
}

#[test]
fn a_write_that_the_source_lacks_is_wrong() {
    let failure =
        compare("MOV output[0].w, input[0];", "MAX color[0].w depth.w, src0.w, src0.w").unwrap_err();
    assert_eq!(failure.to_string(), "the microcode writes depth, and the source does not");
}

#[test]
fn zeroed_derivatives_are_zero_after_every_pass() {
    let source = program("DDX temp[0], input[0]\nADD output[0], temp[0], input[1]");
    for &target in Target::ALL {
        let options = Options::new(target).zero_derivatives(true);
        let outcome =
            Verifier::new().quads(16).every_pass(true).verify(&mut Compiler::new(), &source, &options);
        assert_eq!(outcome.map(|evidence| evidence.exact + evidence.close), Ok(64), "{target}");
    }
}

#[test]
fn a_reciprocal_of_zero_that_is_clamped_to_the_largest_float_raises_no_false_alarm() {
    let text = "const[0] = { 3.4028235e38 0 0 0 }
        ADD temp[0].x, input[0].x, -input[0].x
        RCP temp[0].x, temp[0].x
        MIN temp[0].x, temp[0].x, const[0].x
        RSQ output[0].x, temp[0].x";
    let (program, options) = (program(text), Options::new(Target::R500).precise(true));
    let outcome = Verifier::new().verify(&mut Compiler::new(), &program, &options);
    assert!(matches!(outcome, Err(Failure::Inconclusive)), "{outcome:?}");
}
