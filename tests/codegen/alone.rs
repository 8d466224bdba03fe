//! Pairing, register allocation and hazards, each by itself on a program written by hand.

use pretty_assertions::assert_eq;
use r300c::{Compiler, Options, PairedProgram, Pass, Target};

use crate::support::parse;

fn instructions(program: &PairedProgram) -> Vec<String> {
    let one_line = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    program.instructions().iter().map(|instruction| one_line(instruction.to_string())).collect()
}

#[test]
fn pairing_fuses_nothing() {
    let program = parse(
        "MUL temp[0].xyz, input[0], input[1]; RCP temp[0].w, input[0].w; ADD output[0].xyz, temp[0], temp[0].w",
    );
    let paired = Compiler::new().pair(&program, &Options::new(Target::R300)).unwrap();
    let listed = instructions(&paired);
    assert_eq!(listed.len(), 2);
    assert!(
        listed[0].contains("MAD temp") && listed[0].contains("RCP temp") && listed[1].contains("MAD color"),
        "{listed:?}"
    );
}

#[test]
fn virtual_registers_share_a_real_one_by_channel_and_by_time() {
    let mut program = PairedProgram::parse_virtual(
        "target = r300
        input[0] = temp[500].xyz
        0: src0.xyz = temp[500]
           DP3 temp[40].x, src0.xyz, src0.xyz
        1: src0.xyz = temp[40]
           RSQ temp[1000].w, src0.x
        2: src0.w = temp[1000]
           FRC color[0].xyz, src0.www",
    )
    .unwrap();
    program.allocate_registers().unwrap();
    assert_eq!(program.temporaries(), 1);
    assert_eq!(instructions(&program)[1], "src0.xyz = temp[0] RSQ temp[0].w, src0.z");
}

#[test]
fn hazards_add_the_nop_and_the_waits() {
    let mut program = PairedProgram::parse_virtual(
        "target = r500
        input[0] = temp[0]
        0: TEX temp[1], temp[0], texture[0] SEM_ACQUIRE
        1: src0.xyz = temp[0]
           FRC temp[2].xyz, src0.xyz
        2: src0.xyz = temp[2], src1.xyz = temp[1], srcp.xyz = (1 - src0)
           MAX color[0].xyz, srcp.xyz, src1.xyz",
    )
    .unwrap();
    program.mark_hazards();
    let flags: Vec<_> =
        instructions(&program).iter().map(|text| (text.contains("NOP"), text.contains("SEM_WAIT"))).collect();
    assert_eq!(flags, [(false, true), (true, false), (false, true)]);
}

#[test]
fn only_the_passes_that_leave_a_source_program_run_on_one() {
    let program = parse("input[0] = face; FRC temp[1], input[1]; MUL output[0], input[0], input[1]");
    let run = |pass| Compiler::new().run_pass(pass, &program, &Options::new(Target::R500));
    let [lowered, pruned] = [Pass::Lower, Pass::Deadcode].map(|pass| run(pass).unwrap().instructions().len());
    assert!(lowered > 2, "the face takes instructions of its own");
    assert_eq!(pruned, 1);
    assert_eq!(
        run(Pass::Place).unwrap_err().to_string(),
        "`place` leaves no source program: see `Compiler::pair`"
    );
}
