//! Each index and count, taken to its limit.

use pretty_assertions::assert_eq;
use r300c::{Compiler, ErrorKind, Options, Resource, Target};

use crate::support::*;

#[test]
fn scalars_that_lie_far_apart_keep_their_own_addresses() {
    for distance in [254, 2046, 8190, 16382] {
        let text = format!(
            "const[0] = {{ 3 3 3 3 }}; MOV temp[1].x, const[0].x; EX2 temp[0].x, input[0].x
            {}EX2 temp[0].y, input[0].y; MUL output[0].xy, temp[0], input[1]; MUL output[0].w, input[0].w, temp[1].x",
            "ADD temp[1].x, temp[1].x, const[0].x\n".repeat(distance)
        );
        for &target in Target::ALL {
            assert_eq!(color(target, &text, &[[1.0, 3.0, 0.0, 0.0], [1.0; 4]])[..2], [2.0, 8.0]);
        }
    }
}

#[test]
fn a_jump_leaves_any_number_of_branches() {
    for (depth, jump) in [(30, "BRK"), (31, "BRK"), (32, "BRK"), (33, "BRK"), (33, "CONT"), (100, "BRK")] {
        let open = repeat(depth, |n| {
            format!("ADD temp[1].x, input[0].x, -temp[0].{}; IF temp[1].x", ["y", "z"][n % 2])
        });
        let text = format!(
            "MOV temp[0], none.0
            {}MOV output[0], temp[0].x",
            three_rounds(&format!(
                "ADD temp[9].x, temp[9].x, none.H; {open}{jump}\n{}ADD temp[0].x, temp[0].x, none.1",
                "ENDIF\n".repeat(depth)
            ))
        );
        assert_eq!(color(Target::R500, &text, &[[1.0; 4]])[0], 0.0, "{depth} {jump}");
        assert_eq!(color(Target::R500, &text, &[[0.0; 4]])[0], 2.0, "{depth} {jump}");
    }
}

fn counted_loop(rounds: u32) -> String {
    format!(
        "const[1] = {{ {rounds} 0 0 0 }}; MOV temp[0], none.0
        BGNLOOP; SGE temp[1].x, temp[0].x, const[1].x; IF temp[1].x; BRK; ENDIF
        ADD temp[0].x, temp[0].x, none.1; ADD temp[0].y, temp[0].y, input[0].x; ENDLOOP
        MOV output[0], temp[0].y"
    )
}

#[test]
fn a_loop_with_a_known_count_runs_to_its_end() {
    for rounds in [253_u16, 254, 255, 256, 300, 508, 509, 5000] {
        for options in [Options::new(Target::R500), Options::new(Target::R500).proven_only(false)] {
            let pixel = pixel_with(&options, &counted_loop(rounds.into()), &[[1.0; 4]], [0.0; 4]);
            assert_eq!(pixel.color(0), Some([rounds.into(); 4]));
        }
    }
    assert_eq!([254, 255].map(|rounds| r500(&counted_loop(rounds)).stats.loops), [1, 2]);
}

#[test]
fn a_loop_too_long_for_two_is_refused_at_its_line() {
    let error = refusal(Target::R500, &counted_loop(70_000));
    assert_eq!(error.to_string(), "line 3, column 9: r500 has no loops of more than 64,000 rounds");
}

#[test]
fn every_constant_slot_and_temporary_can_be_used() {
    let sum = repeat(256, |n| format!("MAD temp[0], temp[0], input[0], const[{n}]"));
    assert_eq!(r500(&format!("MOV temp[0], input[0]; {sum}MOV output[0], temp[0]")).stats.constants, 256);
    assert_eq!(r500("MOV temp[32767], const[32767]; FRC output[0], temp[32767]").stats.instructions, 1);
}

#[test]
fn the_largest_programs_are_refused_for_their_size_and_never_as_a_fault_of_ours() {
    let scattered = |n: usize| {
        format!(
            "DP4 temp[{}].{}, temp[{}].wxzy, temp[{}].yxwz",
            n % 7,
            ["x", "y", "z", "w"][n % 4],
            (n + 3) % 7,
            (n + 5) % 7
        )
    };
    let start = repeat(7, |n| format!("MOV temp[{n}], input[{n}]"));
    for length in [5900, 32_000] {
        let text = format!("{start}{}ADD output[0], temp[0], temp[1]", repeat(length, scattered));
        for &target in Target::ALL {
            let error = refusal(target, &text);
            assert!(
                matches!(
                    error.kind(),
                    ErrorKind::Limit { resource: Resource::AluInstructions | Resource::Instructions, .. }
                ),
                "{error}"
            );
        }
    }
}

#[test]
fn a_fixed_input_that_is_not_read_keeps_its_register() {
    let options = Options::new(Target::R500).input_register(0, 0).input_register(1, 5);
    let shader = Compiler::new().compile(&parse("FRC output[0], input[2]"), &options).unwrap();
    assert_eq!(shader.inputs()[0].register, 1);
    assert_eq!(shader.decode().unwrap().temporaries(), 6);
}

#[test]
fn a_program_that_is_edited_after_it_was_read_is_validated_again() {
    use r300c::program::{Destination, Instruction, Opcode};
    let mut program = parse("MOV output[0], input[0]");
    program.instructions_mut().push(Instruction::new(Opcode::Brk, Destination::NONE, &[]));
    let error = r300c::Compiler::new().compile(&program, &r300c::Options::new(Target::R500)).unwrap_err();
    assert!(error.to_string().contains("BRK is outside a loop"), "{error}");
}

#[test]
fn unrolling_stops_at_its_limit() {
    let counted = |counter: usize, body: &str| {
        format!(
            "MOV temp[{counter}].x, none.0; BGNLOOP; SGE temp[{counter}].y, temp[{counter}].x, const[0].x; IF temp[{counter}].y; BRK; ENDIF
            {body}; ADD temp[{counter}].x, temp[{counter}].x, none.1; ENDLOOP"
        )
    };
    let nest = counted(1, &counted(2, "MAD temp[0], temp[0], temp[0], input[0]"));
    let text = format!("const[0] = {{ 200 0 0 0 }}; MOV temp[0], input[0]; {nest}; MOV output[0], temp[0]");
    let error = refusal(Target::R300, &text);
    assert!(
        matches!(error.kind(), ErrorKind::TooLarge { what: "instructions after unrolling", .. }),
        "{error}"
    );
}
