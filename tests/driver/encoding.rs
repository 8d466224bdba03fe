//! The words of instructions and of the registers round them.

use pretty_assertions::assert_eq;
use r300c::shader::RegisterWrite;
use r300c::{ErrorKind, Resource, Shader, Target};

use crate::support::*;

const US_CONFIG: u32 = 0x4600;
const US_CODE_OFFSET: u32 = 0x4608;
const US_CODE_BANK: u32 = 0x46b8;
const US_CODE_EXT: u32 = 0x46bc;
const VECTOR_DATA: u32 = 0x4254;

const PAIR: &str = "src0.xyz = temp[0]\nFRC temp[1].x, src0.x__\n";
const LOOKUP: &str = "TEX temp[1], temp[0], texture[0]\n";

fn nodes(shader: &Shader) -> Vec<u32> {
    (0..4).flat_map(|node| written(shader, 0x4610 + 4 * node)).collect()
}

#[test]
fn r300_packets_are_mesas() {
    let expected = "00001180 00000008 00001181 00000000 00001182 00000000
        00031184 00000000 00000000 00000000 00400000
        00001230 40024200 000011b0 1c021800 00001270 40018509 000011f0 01000800 00001188 00008000
        000012f6 00000000 000011ad 00000000";
    assert_eq!(assemble("r300", TINT_R300).packets().collect::<Vec<_>>(), words(expected));
}

#[test]
fn r500_packets_are_mesas() {
    let expected = "00001180 00000002 00001181 00000001 00001189 00000000
        0000118d 00010000 0000118e 00000000 0000118c 00010000 00001094 00000000 000b9095
        00007807 02400000 e400f400 00000000 00000000 00000000
        001f8005 08040400 0a840400 00442220 0068c000 1c36e000
        000012f6 00000000 000011ad 00000000";
    assert_eq!(assemble("r500", TINT_R500).packets().collect::<Vec<_>>(), words(expected));
}

#[test]
fn r400_clears_its_extensions_for_a_small_program() {
    let shader = assemble("r400", TINT_R300);
    assert_eq!((written(&shader, US_CODE_BANK), written(&shader, US_CODE_EXT)), (vec![0, 0], vec![0]));
    assert_eq!(written(&shader, 0x4ac0).len(), 0);
}

#[test]
fn nodes_are_right_aligned_and_announce_their_outputs() {
    let depth = "ALU\nFRC depth.w, src0.0\n";
    let color = "ALU\nFRC color[0].x, src0.0__\n";
    let shader =
        assemble("r300", &[&PAIR.repeat(3), depth, "KIL temp[2]\n", &PAIR.repeat(4), color].concat());
    assert_eq!(nodes(&shader), [0, 0, 0x0080_00c0, 0x0040_0104]);
    assert_eq!(
        [US_CONFIG, US_CODE_OFFSET, 0x4620, 0x4bd8].map(|at| written(&shader, at)[0]),
        [1, 0x200, 0x10002, 1]
    );
}

#[test]
fn the_first_node_has_the_highest_group_of_extension_bits() {
    let shader = assemble("r400", &[10, 84, 19].map(|count| PAIR.repeat(count)).join(LOOKUP));
    assert_eq!(written(&shader, US_CODE_EXT), [0x0020_1008]);
    assert_eq!(written(&shader, US_CODE_BANK), [0x10, 0x11, 0x10]);
}

#[test]
fn more_than_32_fetches_use_the_high_bits_and_more_banks() {
    let shader = assemble("r400", &[&LOOKUP.repeat(100), PAIR, &LOOKUP.repeat(40), PAIR].concat());
    // 139 is 4 * 32 + 11; the nodes have 100 = 3 * 32 + 4 fetches, and 40 = 32 + 8.
    assert_eq!(written(&shader, US_CODE_OFFSET), [4 << 28 | 11 << 18 | 1 << 6]);
    assert_eq!(nodes(&shader)[2..], [3 << 28 | 3 << 17, 1 << 28 | 3 << 24 | 7 << 17 | 4 << 12 | 1]);
    assert_eq!(written(&shader, US_CODE_BANK), [0x10, 0x11, 0x12, 0x13, 0x14, 0x10]);
}

#[test]
fn a_high_temporary_turns_on_extended_mode() {
    let body = "TEX temp[33], temp[34], texture[1]\nsrc1.xyz = temp[33]\nFRC temp[63].w, src1.x";
    let shader = assemble("r400", body);
    assert_eq!([0x4604, 0x4620, 0x4ac0].map(|at| written(&shader, at)[0]), [63, 0x0018_8842, 0x82]);
    let understated = try_assemble("r400", &format!("temporaries = 4\n{body}")).unwrap_err();
    assert_eq!(
        understated.to_string(),
        "instruction 0: it uses a temporary above 31, but the program declares fewer"
    );
}

#[test]
fn the_largest_programs_decode_to_what_was_encoded() {
    let node = |fetches, pairs| LOOKUP.repeat(fetches) + &PAIR.repeat(pairs);
    for (target, body) in
        [("r300", node(8, 16).repeat(4)), ("r400", node(128, 128).repeat(4)), ("r500", node(256, 256))]
    {
        let program: r300c::PairedProgram = format!("target = {target}\n{body}").parse().unwrap();
        assert_eq!(Shader::encode(&program).unwrap().decode().unwrap(), program);
    }
}

#[test]
fn flow_control_has_mesas_encodings() {
    let body = "BGNLOOP -> end\ntop: IF -> other on_jump=increment\nBRK -> out pop=1\nELSE -> end
        other: CONT -> end pop=1\nENDIF -> end\nend: ENDLOOP -> top\nout: ALU OUT SEM_WAIT";
    let shader = assemble("r500", body);
    let found: Vec<_> = written(&shader, VECTOR_DATA)
        .chunks(6)
        .flat_map(|words| [words[0], words[1], words[2], words[3]])
        .collect();
    let expected = "402 0 10000001 60000  402 0 1a000f00 40000  402 0 1401ff05 70000  402 0 04010010 60000
        402 0 1401ff07 60000  402 0 01010020 60000  402 0 1000ff22 10000  5 0 0 0";
    assert_eq!(found, words(expected));
    assert_eq!((written(&shader, 0x4624), written(&shader, 0x4c00)), (vec![0x8000_0000], vec![255]));
}

#[test]
fn only_a_plain_selection_disables_omod() {
    let omod = |line: &str| written(&assemble("r500", line), VECTOR_DATA)[4] >> 26 & 7;
    assert_eq!(omod("MAX temp[0].w, src0.0, src0.1"), 7);
    assert_eq!(omod("MAX_SAT temp[0].w, src0.0, src0.1"), 0);
    assert_eq!(omod("MAX temp[0].w * 2, src0.0, src0.1"), 1);
    assert_eq!(omod("FRC temp[0].w, src0.1"), 0);
}

#[test]
fn a_kills_mask_names_the_channels_of_its_swizzle() {
    let kill =
        |operand: &str| written(&assemble("r500", &format!("KIL {operand}")), VECTOR_DATA)[..3].to_vec();
    assert_eq!(kill("temp[2]"), [0x7803, 0x0080_0000, 0xe402]);
    assert_eq!(kill("temp[2].y___"), [0x1003, 0x0080_0000, 0x5502]);
}

#[test]
fn each_limit_is_reported_with_the_need() {
    for (target, body, expected) in [
        ("r300", PAIR.repeat(65), (Resource::AluInstructions, 65, 64)),
        ("r400", PAIR.repeat(513), (Resource::AluInstructions, 513, 512)),
        ("r300", LOOKUP.repeat(33) + PAIR, (Resource::TextureInstructions, 33, 32)),
        ("r400", [LOOKUP, PAIR].concat().repeat(7), (Resource::Indirections, 7, 4)),
        ("r500", PAIR.repeat(513), (Resource::Instructions, 513, 512)),
        ("r300", "src0 = temp[32]".into(), (Resource::Temporaries, 33, 32)),
        ("r500", "FRC temp[128].w, src0.1".into(), (Resource::Temporaries, 129, 128)),
        ("r400", "src2.w = const[32]".into(), (Resource::Constants, 33, 32)),
        ("r500", "src2.w = const[256]".into(), (Resource::Constants, 257, 256)),
    ] {
        let error = try_assemble(target, &body).unwrap_err();
        let ErrorKind::Limit { resource, need, limit, .. } = *error.kind() else { panic!("{error}") };
        assert_eq!((resource, need, limit), expected);
    }
}

#[test]
fn what_a_chip_cannot_express_is_named() {
    for (target, body, message) in [
        ("r300", "src0 = temp[0]\nFRC temp[0].xy, src0.yx_", "src0.yx_ is not a native swizzle on r300"),
        ("r400", "src0 = temp[0]\nFRC temp[0].xy, srcp.yz_", "srcp.yz_ is not a native swizzle on r400"),
        ("r300", "src0 = 2.0", "r300 has no inline constants"),
        ("r300", "SIN temp[0].w, src0.1", "r300 has no SIN or COS"),
        ("r400", "TXL temp[0], temp[0], texture[0]", "r400 has no TXL or TXD"),
        ("r300", "TEX temp[0].x, temp[0], texture[0]", "r300 has no write masks on texture instructions"),
        ("r300", "KIL temp[0].xxxx", "r300 has no swizzles on texture instructions"),
        ("r300", "here: JUMP -> here", "r300 has no flow control"),
        ("r300", "ALU SEM_WAIT", "r300 has no texture semaphore"),
        ("r300", "KIL temp[0]", "the last texture instruction must be followed by an ALU instruction"),
        ("r500", "RCP temp[0].x, src0.1__", "RCP is no RGB operation"),
        ("r500", "SOP temp[0].x", "SOP needs EX2, LG2, RCP, RSQ, SIN or COS in the alpha unit"),
        ("r500", "DP temp[0].w", "DP needs DP3, DP4 or D2A in the RGB unit"),
        ("r500", "FRC aluresult(y < 0), src0._1_", "the ALU result tests lane x or w"),
        ("r500", "KIL temp[128]", "too many temporaries: needs 129, and the limit is 128"),
        ("r400", "src0 = const[32]", "too many constants: needs 33, and the limit is 32"),
        ("r500", "KIL temp[0].xy01", "the texture unit cannot select 0, 0.5 or 1"),
    ] {
        assert_eq!(try_assemble(target, body).unwrap_err().kind().to_string(), message);
    }
}

/// A flipped bit must give an error or another program: the decoder never drops one.
#[test]
fn every_bit_of_an_instruction_is_decoded_or_refused() {
    let high = TINT_R300.replace("temp[0]", "temp[40]");
    for shader in [assemble("r300", TINT_R300), assemble("r400", &high), everything()] {
        let instruction_words = |shader: &Shader| -> Vec<RegisterWrite> {
            let is_instruction = |address| match shader.target() {
                Target::R500 => address == VECTOR_DATA,
                _ => address == 0x4620 || (0x46c0..0x4bc0).contains(&address),
            };
            shader.registers().iter().copied().filter(|write| is_instruction(write.address)).collect()
        };
        for (at, bit) in (0..shader.registers().len()).flat_map(|at| (0..32).map(move |bit| (at, bit))) {
            let mut writes = shader.registers().to_vec();
            writes[at].value ^= 1 << bit;
            let flipped = Shader::from_registers(shader.target(), writes);
            if let Ok(program) = flipped.decode()
                && instruction_words(&flipped) != instruction_words(&shader)
            {
                assert_eq!(
                    instruction_words(&Shader::encode(&program).unwrap()),
                    instruction_words(&flipped)
                );
            }
        }
    }
}

#[test]
fn control_registers_that_contradict_the_code_are_refused() {
    for (target, body, address, value, message) in [
        ("r300", TINT_R300, 0x461c, 0, "instruction 1: it writes an output that node 0 does not announce"),
        ("r300", TINT_R300, 0x461c, 0x0040_0040, "a node runs past the size in US_CODE_OFFSET"),
        ("r300", TINT_R300, US_CODE_BANK, 0, "US_CODE_BANK or US_CODE_EXT is written, which only R400 has"),
        ("r400", TINT_R300, US_CODE_BANK, 0x11, "US_CODE_BANK is not left at bank 0"),
        ("r400", TINT_R300, 0x4604, 32, "more than 32 temporaries need R400's extended mode"),
        ("r500", TINT_R500, 0x4634, 0, "US_CODE_RANGE does not cover the program"),
        (
            "r500",
            TINT_R500,
            0x4bd8,
            1,
            "the program does not write depth, but FG_DEPTH_SRC or US_W_FMT says otherwise",
        ),
    ] {
        let shader = assemble(target, body);
        let writes = [shader.registers(), &[RegisterWrite::new(address, value)]].concat();
        assert_eq!(
            Shader::from_registers(shader.target(), writes).decode().unwrap_err().to_string(),
            message
        );
    }
}
