//! Dead allocas, trivial phis and selects, and unused functions.

use pretty_assertions::assert_eq;
use r300c::amdgpu::Options;

use crate::support::{assert_becomes, assert_unchanged, run, run_with, shader, text};

const EXPORT: &str = "exp 0 %a - - -";

#[test]
fn an_alloca_that_is_only_written_goes() {
    let before = shader(&format!(
        "%x = alloca [4 x float]
         %y = alloca [4 x float]
         %box = alloca ptr
         call void @llvm.lifetime.start.p0(i64 16, ptr %x)
         %p = getelementptr inbounds [4 x float], ptr %x, i32 0, i32 %n
         %q = addrspacecast ptr %p to ptr addrspace(1)
         %r = bitcast ptr addrspace(1) %q to ptr addrspace(1)
         %same = select i1 %t, ptr addrspace(1) %r, ptr addrspace(1) %r
         store float %a, ptr addrspace(1) %same, align 4, !tag !0
         store ptr %x, ptr %box
         call void @llvm.memset.p0.i32(ptr align 4 %x, i8 0, i32 16, i1 false)
         call void @llvm.memmove.p0.p0.i32(ptr %y, ptr %x, i32 16, i1 false)
         {EXPORT}"
    ));
    assert_becomes(&before, &shader(EXPORT));
    assert_eq!((run(&before).removed.allocas, run(&before).scratch.dwords), (3, Some(0)));
    assert_eq!(text(&run_with(&before, Options::default().cleanup(false))), before);
}

#[test]
fn any_other_use_keeps_an_alloca() {
    for keeper in [
        "%v = load float, ptr %x",
        "store volatile float %a, ptr %x",
        "store ptr %x, ptr null",
        "store ptr %x, ptr %x",
        "%i = ptrtoint ptr %x to i32",
        "call void @llvm.memcpy.p0.p0.i32(ptr null, ptr %x, i32 4, i1 false)",
        "call void @llvm.memset.p0.i32(ptr %x, i8 0, i32 4, i1 true)",
        "%p = getelementptr i8, ptr %x, i32 1\n %v = load i8, ptr %p",
        "frobnicate [ %x ]",
        "#dbg_declare(ptr %x, !1, !DIExpression(), !2)",
    ] {
        assert_unchanged(&shader(&format!("%x = alloca float\n store float %a, ptr %x\n {keeper}")));
    }
}

fn after_a_branch(left: &str, phis: &str) -> String {
    shader(&format!("e:\n br i1 %t, label %l, label %j\n l:\n {left}\n br label %j\n j:\n {phis}"))
}

#[test]
fn a_phi_with_one_value_goes() {
    let phi = |first: &str, second: &str| {
        after_a_branch("", &format!("%p = phi nsz float [ {first}, %e ], [ {second}, %l ]\n exp 0 %p %b - -"))
    };
    let replaced = |value: &str| after_a_branch("", &format!("exp 0 {value} %b - -"));
    assert_becomes(&phi("%a", "%a"), &replaced("%a"));
    assert_becomes(&phi("%a", "poison"), &replaced("%a"));
    assert_becomes(&phi("undef", "poison"), &replaced("-"));
    assert_becomes(&phi("0x4000000000000000", "2.0"), &replaced("0x4000000000000000"));
    assert_becomes(
        &after_a_branch("%p = phi float [ %a, %e ]\n exp 0 %p - - -", ""),
        &after_a_branch(EXPORT, ""),
    );
    assert_unchanged(&phi("%a", "%b"));
    assert_unchanged(&phi("0.0", "-0.0"));
}

#[test]
fn undef_is_not_the_same_as_a_value_that_does_not_dominate() {
    assert_unchanged(&after_a_branch("%v = fneg float %a", "%p = phi float [ undef, %e ], [ %v, %l ]"));
    let in_loop = "%p = phi float [ undef, %e ], [ %v, %l ]\n %v = fneg float %p";
    assert_unchanged(&shader(&format!(
        "e:\n br label %l\n l:\n {in_loop}\n br i1 %t, label %l, label %x\n x:"
    )));
}

#[test]
fn merges_run_to_a_fixed_point() {
    let looped = |inside: &str| {
        shader(&format!("e:\n br label %l\n l:\n {inside}\n br i1 %t, label %l, label %x\n x:"))
    };
    let merges =
        "%p = phi float [ %a, %e ], [ %s, %l ]\n %s = select i1 %t, float %p, float %p\n exp 0 %s - - -";
    assert_becomes(&looped(merges), &looped(EXPORT));
}

#[test]
fn a_select_with_different_arms_stays() {
    assert_unchanged(&shader(
        "%s = select i1 %t, float %a, float %b\n %u = select i1 %t, float %a, float undef",
    ));
}

#[test]
fn unnamed_values_and_labels_are_renumbered() {
    let before = "define amdgpu_vs float @main(float, i1 %1) {
  %3 = select i1 %1, float %0, float %0 ; same
  fneg float %3
  br label %5
; <label>:5:
  %6 = phi float [ %4, %2 ]
  br i1 %1, label %7, label %7
7:
  %8 = fadd float %6, %3
  ret float %8
}";
    let after = "define amdgpu_vs float @main(float, i1 %1) {
   ; same
  fneg float %0
  br label %4
; <label>:5:
  br i1 %1, label %5, label %5
5:
  %6 = fadd float %3, %0
  ret float %6
}";
    assert_becomes(before, after);
}

#[test]
fn a_body_stays_if_renumbering_could_miss_or_hit_the_wrong_name() {
    assert_unchanged(&("%2 = type { float }\n".to_owned() + &shader("%1 = alloca float\n %2 = alloca %2")));
    assert_unchanged(
        &(shader("%1 = alloca float\n br label %2\n 2:") + "@g = global ptr blockaddress(@main, %2)"),
    );
}

#[test]
fn unused_functions_go_with_their_callees() {
    let main = shader(EXPORT);
    let visible = "\ndefine void @visible() {\n  ret void\n}\n";
    let dead = "
; Function Attrs: nounwind
declare void @leaf() nounwind

define internal void @caller() {
  call void @leaf()
  call void @caller()
  ret void
}
";
    let source = format!("{main}{dead}{visible}");
    assert_becomes(&source, &main);
    assert_eq!(text(&run_with(&source, Options::default().library(true))), main + visible);
}

#[test]
fn a_function_that_is_mentioned_or_is_an_entry_point_stays() {
    let function = "define internal void @f() {\n  ret void\n}\n";
    for mention in ["@g = global ptr @\"f\"", "@g = alias void (), ptr @f", "!0 = !{ptr @f}", "novelty @f"] {
        assert_unchanged(&format!("{}{function}{mention}", shader("")));
    }
    assert_unchanged(&(shader("call void @f()") + function));
    assert_unchanged(&(shader("") + &function.replace("internal", "amdgpu_ps")));
    let selected = shader("%p = select i1 %t, ptr @f, ptr @f\n call void %p()");
    assert_becomes(&(selected + function), &(shader("call void @f()") + function));
}
