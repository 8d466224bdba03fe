//! Scratch sizes and the two queries.

use pretty_assertions::assert_eq;
use r300c::amdgpu::{Memory, Options, inspect};

use crate::support::{run_with, shader};

fn memory(header: &str, body: &str) -> Memory {
    inspect(format!("{header}\n{}", shader(body)).as_bytes()).unwrap()
}

#[test]
fn sizes_follow_the_amdgpu_layout() {
    let types =
        "%pair = type { i8, <4 x float> }\n%list = type { %list addrspace(5)*, i8 }\n%hidden = type opaque";
    for (allocated, dwords, reference) in [
        ("i1, align 1", Some(1), 0),
        ("float, align 4", Some(1), 4),
        ("i16, i32 3, align 2", Some(2), 0),
        ("<3 x float>, align 16", Some(4), 16),
        ("<5 x float>, align 4", Some(8), 8),
        ("<64 x i1>, align 1", Some(2), 0),
        ("[3 x <3 x half>], align 1", Some(6), 4),
        ("[3 x i8 addrspace(3)*], align 4", Some(3), 8),
        ("[3 x ptr addrspace(6)], align 1", Some(3), 3),
        ("i8 addrspace(3)* addrspace(1)*, align 1", Some(2), 2),
        ("void (i32)*, align 1", Some(2), 2),
        ("ptr addrspace(7), align 1", Some(8), 2),
        ("{ i8, i64, i8 }", Some(6), 0),
        ("<{ i8, i64, i8 }>", Some(3), 0),
        ("{}", Some(0), 0),
        ("[2 x %pair]", Some(16), 0),
        ("%list", Some(2), 0),
        ("float, i32 %n, align 4", None, 4),
        ("%hidden", None, 0),
        ("[4294967296 x [4294967296 x i32]]", None, 0),
    ] {
        let scratch = memory(types, &format!("%x = alloca {allocated}, addrspace(5)")).allocas[0].scratch;
        assert_eq!((scratch.dwords, scratch.reference_dwords), (dwords, reference), "{allocated}");
    }
}

#[test]
fn the_module_s_layout_wins() {
    let body = "%v = alloca <3 x float>\n %p = alloca ptr addrspace(5)\n %s = alloca { i32, i64 }";
    let allocas = memory("target datalayout = \"e-p:64:64-v96:32\"", body).allocas;
    assert_eq!(allocas.iter().map(|alloca| alloca.scratch.dwords.unwrap()).collect::<Vec<_>>(), [3, 2, 3]);
}

#[test]
fn scratch_is_summed_over_every_block_of_the_entry_only() {
    let other = "define void @other() {\n %x = alloca i64\n ret void\n}";
    let total = |last: &str| {
        let source = shader(&format!("%x = alloca i8\n br label %l\n l:\n %y = alloca {last}")) + other;
        run_with(&source, Options::default().cleanup(false)).scratch.dwords
    };
    assert_eq!((total("i8"), total("i8, i32 %n")), (Some(2), None));
}

#[test]
fn dynamic_indexing_is_seen_through_geps_and_casts() {
    let memory = memory(
        "",
        "%x = alloca [4 x float]
         %y = alloca [4 x float]
         %p = getelementptr [4 x float], ptr %x, i32 0, i32 1
         %q = addrspacecast ptr %p to ptr addrspace(1)
         %r = getelementptr float, ptr addrspace(1) %q, i32 %n, !tag !0
         %s = getelementptr [4 x float], ptr %y, i32 0, i32 2",
    );
    let answers = ["%x", "%p", "%q", "%r", "%y"].map(|name| memory.is_dynamically_indexed(name));
    assert_eq!(answers, [true, true, true, false, false]);
}

#[test]
fn gep_offsets_are_a_constant_and_terms() {
    let offset = |gep: &str| {
        let memory = memory("%s = type { i8, [4 x <3 x float>] }", &format!("%g = getelementptr {gep}"));
        let offset = memory.geps[0].offset.clone()?;
        let terms = offset.terms.iter().map(|term| format!(" + {}*{}", term.index, term.stride));
        Some(format!("{}{}", offset.constant, terms.collect::<String>()))
    };
    for (gep, expected) in [
        ("inbounds %s, %s addrspace(5)* null, i32 1, i32 1, i32 %n, i32 2", Some("104 + %n*16")),
        ("%s, ptr null, i32 %n, i32 1, i32 -1", Some("0 + %n*80")),
        ("i32, ptr null, i8 255", Some("-4")),
        ("i32, ptr addrspace(5) null, i64 1073741825", Some("4")),
        ("i32, ptr addrspace(1) null, i64 1073741825", Some("4294967300")),
        ("i8, ptr addrspace(7) null, i64 4294967295", Some("-1")),
        ("i32, ptr null, <2 x i32> zeroinitializer", None),
        ("%s, ptr null, i32 0, i32 2", None),
    ] {
        assert_eq!(offset(gep).as_deref(), expected, "{gep}");
    }
}
