//! Defaults, duplicates, placement and renumbering, on IR text.

use pretty_assertions::assert_eq;
use r300c::amdgpu::{Error, Fate, Obstacle, Options, optimize};

use crate::support::{assert_becomes, assert_unchanged, run, run_with, shader, text};

fn offsets(body: &str) -> Vec<u8> {
    run(&shader(body)).plan.offsets
}

#[test]
fn constants_take_the_first_default_that_fits() {
    let body = "exp 0 0.0 0.0 0.0 0.0
                exp 1 - poison - 1.0
                exp 2 1.0 - - -
                exp 3 0x3FF0000000000000 1.000000e+00 1.0 1.0
                exp 4 - - - -
                exp 5 zeroinitializer 0.0 %a %b mask=3";
    assert_eq!(offsets(body), [64, 65, 66, 67, 64, 64]);
    assert_becomes(&shader(&format!("exp -20 %a %a %a %a\n{body}")), &shader("exp -20 %a %a %a %a"));
}

#[test]
fn other_constants_stay() {
    assert_unchanged(&shader(
        "exp 0 0.0 1.0 0.0 0.0\n exp 1 -0.0 0.0 0.0 0.0\n exp 2 0x36A0000000000000 - - -",
    ));
}

#[test]
fn constants_compare_by_bits() {
    assert_eq!(offsets("exp 0 0xFFFFFFFFE0000000 %a - -\n exp 1 0xffffffffe0000000 %a - -"), [0, 0]);
    assert_eq!(offsets("exp 0 0.5 %a - -\n exp 1 0x3FE0000000000000 %a - -"), [0, 0]);
    // A signalling NaN and the quiet one that a conversion would make of it.
    assert_eq!(offsets("exp 0 0x7FF0000020000000 %a - -\n exp 1 0x7FF8000020000000 %a - -"), [0, 1]);
    assert_eq!(offsets("exp 0 0.0 %a - -\n exp 1 -0.0 %a - -"), [0, 1]);
}

#[test]
fn free_channels_are_filled_and_unmasked() {
    assert_becomes(&shader("exp 0 %a %b %a - mask=3\n exp 1 %a - %c -"), &shader("exp 0 %a %b %c - mask=7"));
    assert_unchanged(&shader("exp 0 %a %b - -\n exp 1 %b %a - -"));
    assert_eq!(offsets("exp 0 %a - - -\n exp 1 %a %b - -\n exp 2 %a %c - -"), [0, 0, 1]);
}

#[test]
fn an_export_moves_down_to_a_late_value_unless_an_effect_is_in_the_way() {
    let with = |middle: &str, done: &str, rest: &str| {
        shader(&format!("exp 0 %a - - -{done}\n {middle}\n exp 1 %a %s - -")) + rest
    };
    let add = "%s = fadd float %a, %b";
    assert_becomes(&with(add, "", ""), &shader(&format!("{add}\n exp 0 %a %s - -")));
    assert_unchanged(&with(add, " done", ""));
    assert_unchanged(&with("%s = frobnicate float %a", "", ""));

    let slots =
        |call: &str, rest: &str| run(&with(&format!("%s = call float {call}"), "", rest)).plan.params_after;
    assert_eq!(slots("@f()", "declare float @f()"), 2);
    assert_eq!(slots("@f()", "declare float @f() memory(read, argmem: write)"), 2);
    assert_eq!(slots("asm sideeffect \"\", \"=v\"()", ""), 2);
    assert_eq!(slots("@f()", "declare float @f() readnone"), 1);
    assert_eq!(slots("@f() #0", "declare float @f()\nattributes #0 = { memory(read) }"), 1);
    assert_eq!(slots("@llvm.fabs.f32(float %a)", ""), 1);
}

#[test]
fn exports_merge_across_blocks_only_under_dominance() {
    let diamond = |top: &str, left: &str, right: &str| {
        offsets(&format!(
            "{top}\n br i1 %t, label %l, label %r\n l:\n {left}\n br label %e\n r:\n {right}\n br label %e\n e:"
        ))
    };
    assert_eq!(diamond("exp 0 %a - - -", "exp 1 %a %b - -", ""), [0, 0]);
    assert_eq!(diamond("", "exp 0 %a - - -", "exp 1 %a - - -"), [0, 1]);
    assert_eq!(diamond("%s = fneg float %a\n exp 0 %a - - -", "exp 1 %a %s - -", ""), [0, 0]);
    assert_eq!(diamond("exp 0 %a - - -\n %s = fneg float %a", "exp 1 %a %s - -", ""), [0, 1]);
    assert_eq!(diamond("exp 0 %a - - -", "%s = fneg float %a\n exp 1 %a %s - -", ""), [0, 1]);
    assert_eq!(diamond("", "exp 0 1.0 1.0 1.0 1.0", ""), [67]);
}

#[test]
fn exports_in_a_loop_merge_only_within_their_block() {
    let looped = |before: &str, inside: &str, after: &str| {
        offsets(&format!(
            "{before}\n br label %l\n l:\n {inside}\n br i1 %t, label %l, label %e\n e:\n {after}"
        ))
    };
    let (first, second) = ("exp 0 %a - - -", "exp 1 %a - - -");
    assert_eq!(looped(first, second, ""), [0, 1]);
    assert_eq!(looped("", first, second), [0, 1]);
    assert_eq!(looped("", &format!("{first}\n{second}"), ""), [0, 0]);
    assert_eq!(looped(first, "", second), [0, 0]);
}

#[test]
fn opaque_slots_are_only_renumbered() {
    let body = |slots: [u8; 3]| {
        format!(
            "exp {0} 0.0 0.0 0.0 0.0
             exp {0} 0.0 0.0 0.0 0.0
             call void @llvm.amdgcn.exp.compr.v2f16(i32 {1}, i32 15, <2 x half> undef, <2 x half> undef, i1 0, i1 0)
             call void @llvm.amdgcn.exp.row.f32(i32 {2}, i32 1, float 0.0, i32 %n)",
            slots[0],
            32 + slots[1],
            32 + slots[2]
        )
    };
    let optimized = run(&shader(&format!("exp 0 - - - -\n{}", body([3, 1, 2]))));
    assert_eq!(text(&optimized), shader(&body([0, 1, 2])));
    let fates: Vec<_> = optimized.plan.slots.iter().map(|slot| slot.fate).collect();
    assert_eq!(fates, [Fate::Default, Fate::Rewritten, Fate::Opaque, Fate::Opaque]);
}

#[test]
fn kept_and_done_exports_survive_but_absorb_others() {
    let source = shader("exp 0 0.0 - - -\n exp 1 - %a - -\n exp 2 - %a - - done\n exp 3 - %a - -");
    let optimized = run_with(&source, Options::default().keep([0, 3]));
    assert_eq!(text(&optimized), shader("exp 0 0.0 %a - -\n exp 1 - %a - - done\n exp 2 - %a - -"));
    assert_eq!(optimized.plan.offsets, [0, 0, 1, 2]);
}

#[test]
fn integer_exports_use_bits_and_do_not_merge_with_floats() {
    let export = |target, w| {
        format!(
            "call void @llvm.amdgcn.exp.i32(i32 {target}, i32 8, i32 0, i32 0, i32 0, i32 {w}, i1 0, i1 0)\n"
        )
    };
    let body = export(32, 1i64) + &export(33, 0x3F80_0000) + &export(34, -1) + &export(35, 0xFFFF_FFFF);
    assert_eq!(offsets(&(body + "exp 4 %a - - -")), [0, 65, 1, 1, 2]);
}

#[test]
fn the_legacy_intrinsic_has_its_own_argument_order() {
    let export = |mask, done, target, compressed, y| {
        format!(
            "tail call void @llvm.SI.export(i32 {mask}, i32 0, i32 {done}, i32 {target}, i32 {compressed}, \
             float 0.0, float {y}, float 0.0, float 0.0) #1, !tag !0\n"
        )
    };
    let before = [
        export(15, 0, 32, 0, "0.0"),
        export(15, 0, 33, 1, "0.0"),
        export(1, 1, 34, 0, "0.0"),
        export(2, 0, 35, 0, "%a"),
    ];
    assert_becomes(
        &shader(&before.concat()),
        &shader(&(export(15, 0, 32, 1, "0.0") + &export(3, 1, 33, 0, "%a"))),
    );
}

#[test]
fn the_table_is_mapped_in_one_step() {
    let source = shader("exp 3 %a - - -\n exp 0 %b - - -\n exp 5 - - - -\n exp 1 %c - - -\n exp 6 %b - - -");
    let table = Options::default().offsets([0, 1, 2, 3, 5, 5, 6, 6, 66, 255]);
    assert_eq!(run_with(&source, table).plan.offsets, [1, 2, 255, 0, 64, 64, 1, 1, 66, 255]);
}

#[test]
fn gaps_stay_when_nothing_is_deleted() {
    let source = shader("exp 4 %a - - -\n exp 1 %b - - -");
    assert_unchanged(&source);
    assert_eq!(run(&source).plan.offsets, [255, 1, 255, 255, 4]);
    assert_eq!(run_with(&source, Options::default().offsets([9, 4])).plan.offsets, [9, 4]);
}

#[test]
fn an_obstacle_leaves_every_export_alone() {
    let plain = shader("exp 0 - - - -");
    let helper = plain.replace("amdgpu_vs void @main", "void @helper");
    let cases = [
        (plain.clone() + &helper, Obstacle::ExportOutsideEntry("@helper".into())),
        (helper, Obstacle::NoEntry),
        (plain.clone() + &plain.replace("@main", "@second"), Obstacle::SeveralEntries),
        (shader("exp 0 - - - -\n exp 1 - - - - mask=%n"), Obstacle::NotLiteral),
        (plain.clone() + "@address = global ptr @llvm.amdgcn.exp.f32", Obstacle::IndirectUse),
        (plain.replace('}', "uselistorder float %a, { 1, 0 }\n}"), Obstacle::UseListOrder),
    ];
    for (source, obstacle) in cases {
        let optimized = run_with(&source, Options::default().library(true));
        assert_eq!((text(&optimized), &optimized.obstacle), (&*source, &Some(obstacle)));
        assert_eq!(optimized.plan.params_after, optimized.plan.params_before);
    }
}

#[test]
fn bad_codes_are_refused() {
    let refusal = |options| optimize(shader("").as_bytes(), &options).unwrap_err();
    assert_eq!(refusal(Options::default().offsets([0, 32])), Error::BadOffset(32));
    assert_eq!(refusal(Options::default().offsets([68])), Error::BadOffset(68));
    assert_eq!(refusal(Options::default().keep([32])), Error::BadSlot(32));
}
