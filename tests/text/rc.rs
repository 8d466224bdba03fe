//! `.rc` text and the validator.

use pretty_assertions::assert_eq;
use r300c::program::*;
use r300c::{Program, limits};

use crate::support::{assert_refused, parse, refusal};

pub const EVERYTHING: &str = r#"property color_to_all_targets
input[0] = texcoord[1] "fragment.texcoord[1]"
input[1] = face
input[2] = "a \"odd\" \\ # näme\u{a}"
const[0] = "program.local[3]"
const[2] = { 0.5 -0.0 1e-7 0.15915494 }
const[3] = { inf -inf nan 0xffffffff }
const[4] = texrect_factor[3]
const[5] = viewport_scale
output[0] = color[2]
output[1] = depth.w
  0: TXD temp[1], input[0].xyxx, input[1], input[2], 2D_ARRAYSHADOW[15];
  1: MAD_SAT_PRECISE temp[2].xyz / 4, -(1 - temp[1]).xxx_, -|const[0].wwww|, |const[2]|.x-yz-1;
  2: ADD temp[3] * 8, (1 - 2 * temp[1]), |(const[2] - 2.000000 (0x40))|;
  3: MUL none., (temp[1] + input[0]), 0.250000 (0x28).w___; [aluresult = (x >= 0)]
  4: BGNLOOP;
  5:   IF aluresult.x___;
  6:     BRK;
  7:   ELSE;
  8:     KIL -none.1H0_;
  9:   ENDIF;
 10: ENDLOOP;
 11: DDX output[0], temp[3];
"#;

#[test]
fn all_of_the_syntax_prints_as_it_was_read() {
    assert_eq!(parse(EVERYTHING).to_string(), EVERYTHING);
}

#[test]
fn a_presubtract_lists_its_second_source_first() {
    let program = parse("MOV temp[0], -|(temp[1] - const[2])|.x-yzw");
    let source = program.instructions().iter().next().unwrap().sources()[0];
    assert_eq!(source.register, Register::Const(2));
    assert_eq!(source.presubtract, Some((Presubtract::Subtract, Register::Temp(1))));
    assert_eq!((source.abs, source.negate), (true, !Mask::Y));
}

#[test]
fn what_has_no_meaning_in_a_listing_is_dropped() {
    for (listed, plain) in [
        ("DDY temp[0], input[0], -none.1111;", "DDY temp[0], input[0]"),
        ("MOV temp[0] (OMOD DISABLE), input[0];", "MOV temp[0], input[0]"),
        ("BEGIN_TEX;\nTEX temp[0], input[0], 2D[0] SEM_WAIT SEM_ACQUIRE;", "TEX temp[0], input[0], 2D[0]"),
        ("mov_sat TEMP[ 0 ].XY , - Input[0].Z ;", "MOV_SAT temp[0].xy, -input[0].zzzz"),
        ("const[0]={1e-3, .5, 1., +2};", "const[0] = { 0.001 0.5 1.0 2.0 }"),
    ] {
        assert_eq!(parse(&format!("{listed}\nNOP")), parse(&format!("{plain}\nNOP")));
    }
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    for (text, place, cause) in [
        ("\n  MUK temp[0], temp[1], temp[1]", "2, column 3", "unknown opcode `MUK`; did you mean `MUL`?"),
        ("MVO temp[0], temp[1]", "1, column 1", "did you mean `MOV`?"),
        ("MOV temp[0], const[2 + addr[0]]", "1, column 19", "no relative addressing"),
        ("MOV temp[0], const[-1 + addr[0]]", "1, column 19", "no relative addressing"),
        ("ARL addr[0].x, temp[0]", "1, column 1", "`ARL` belongs to vertex programs"),
        ("ME_PRED_SEQ temp[0], temp[0]", "1, column 1", "belongs to vertex programs"),
        ("MOV_SAT2 temp[0], temp[0]", "1, column 1", "no `_SAT2`"),
        ("0: src0.xyz = temp[0]", "1, column 4", "after pairing"),
        ("ADD temp[0], temp[1];", "1, column 21", "ADD takes a destination and two operands"),
        ("MOV temp[0], temp[1], temp[2]", "1, column 21", "MOV takes a destination and one operand"),
        ("MOV temp[0].yx, temp[1]", "1, column 13", "in order"),
        ("MOV temp[0], temp[1].xyzwx", "1, column 22", "up to four"),
        ("MOV temp[0], |temp[1].x-yzw|", "1, column 23", "outside the bars"),
        ("MOV temp[0] * 3, temp[1]", "1, column 13", "2, 4 or 8"),
        ("MOV 1.5, temp[0]", "1, column 5", "but no destination"),
        ("MOV temp[0], 3.0 (0x40)", "1, column 14", "stands for 2, not 3"),
        ("MOV temp[4000000000], temp[0]", "1, column 10", "the limit is 32768"),
        ("TEX temp[0], temp[0], 2D[16]", "1, column 26", "texture units"),
        ("MOV input[0], temp[0]", "1, column 1", "input[0] cannot be written"),
        ("MOV temp[0], output[0]", "1, column 1", "output[0] cannot be read"),
        ("MOV temp[0], none", "1, column 1", "`none` has no channels"),
        ("MOV temp[0], (1 - none)", "1, column 1", "a presubtract reads"),
        ("KIL_SAT temp[0]", "1, column 1", "KIL has no result"),
        ("IF temp[0]\n  BRK\nENDIF", "2, column 3", "BRK is outside a loop"),
        ("BGNLOOP\nIF temp[0]\nENDLOOP", "3, column 1", "expected ENDIF"),
        ("IF temp[0]\nELSE\nELSE\nENDIF", "3, column 1", "expected ENDIF"),
        ("NOP\nBGNLOOP", "2, column 1", "BGNLOOP has no ENDLOOP"),
        ("ENDIF", "1, column 1", "ENDIF has no IF"),
        ("const[0] = { 1 2 3 }", "1, column 20", "expected a number"),
        ("const[0] = { 0,5 1,0 }", "1, column 18", "expected `,`"),
        ("const[0] = { 1.0.5 2 3 }", "1, column 17", "the end of the number"),
        ("const[0] = { 1 2 3 4 }\nconst[0] = { 1 2 3 5 }", "2, column 1", "declared twice"),
        ("output[0] = color[1]\noutput[1] = color[1]", "2, column 1", "two outputs are bound to color[1]"),
        ("\x1b[32mNOP\x1b[0m", "1, column 1", "without colour"),
        ("MOV\u{a0}temp[0], \u{2212}temp[1]", "1, column 14", "U+2212"),
    ] {
        assert_refused(text, place, cause);
    }
}

#[test]
fn limits_are_exact() {
    let nested = |depth| "IF input[0]\n".repeat(depth) + &"ENDIF\n".repeat(depth);
    parse(&nested(limits::NESTING));
    assert!(refusal(&nested(limits::NESTING + 1)).contains("too many nested branches and loops"));
    parse(&"NOP\n".repeat(limits::INSTRUCTIONS));
    assert_eq!(
        refusal(&"NOP\n".repeat(limits::INSTRUCTIONS + 1)),
        "line 32769, column 1: too many instructions: the limit is 32768"
    );
}

#[test]
fn programs_built_by_hand_are_held_to_the_same_rules() {
    let temp = Register::Temp(0);
    let check = |edit: &dyn Fn(&mut Program)| {
        let mut program = Program::new();
        edit(&mut program);
        program.validate().unwrap_err().to_string()
    };
    let with = |instruction: Instruction| check(&|program| _ = program.instructions_mut().push(instruction));
    assert_eq!(with(Instruction::new(Opcode::Add, temp, &[])), "ADD takes a destination and two operands");
    assert!(with(Instruction::new(Opcode::Tex, temp, &[temp.into()])).contains("then a sampler"));
    assert!(
        with(Instruction::new(Opcode::Mov, temp, &[Register::Input(32).into()])).contains("input registers")
    );
    assert!(with(Instruction::new(Opcode::Kil, temp, &[temp.into()])).contains("no result"));
    assert!(check(&|program| program.set_output(0, OutputBinding::Color(4))).contains("colour targets"));
    assert!(check(&|program| program.set_input(40, InputMeaning::Fog)).contains("input registers"));
    assert!(
        check(&|program| program.set_constant(0, Constant::State(StateConstant::TexrectFactor(16))))
            .contains("units")
    );
    assert!(check(&|program| program.set_name(temp, "t")).contains("cannot be named"));
}

#[test]
fn numbers_colour_letters_and_short_swizzles_are_operands() {
    let short =
        "MAD temp[0].rg, input[0].g-r, -2.5, { 1 2 3 4 }.a\nADD output[0], const[3], |2.5|\n=\nexpected text";
    let long = "const[4] = { 2.5 2.5 2.5 2.5 }\nconst[5] = { 1 2 3 4 }
        MAD temp[0].xy, input[0].y-x__, -const[4].xxxx, const[5].wwww\nADD output[0], const[3], |const[4].xxxx|";
    assert_eq!(parse(short), parse(long));
}

#[test]
fn a_program_that_fails_a_test_is_shown_as_text() {
    assert_eq!(
        format!("{:#?}", parse("FRC output[0].x, input[1]")),
        "Program {\n  0: FRC output[0].x, input[1];\n}"
    );
}
