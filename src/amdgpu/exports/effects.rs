//! Which instructions an export must not be moved past.

use alloc::collections::BTreeSet;

use super::site::Intrinsic;
use crate::amdgpu::ir::{Instruction, Module, Name, Opcode, Span};

/// Intrinsics that LLVM knows to be free of effects, even if declared without attributes.
const PURE_FAMILIES: &str = "abs canonicalize ceil copysign cos dbg exp exp2 fabs floor fma fmuladd log log2 \
                             maxnum minnum pow rint round sin smax smin sqrt trunc umax umin";

pub struct Effects<'a> {
    pure_groups: BTreeSet<&'a [u8]>,
    pure_functions: BTreeSet<Name<'a>>,
}

impl<'a> Effects<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let mut effects = Effects { pure_groups: BTreeSet::new(), pure_functions: BTreeSet::new() };
        let groups = module.attribute_groups.iter().filter(|(_, attributes)| effects.are_pure(**attributes));
        effects.pure_groups = groups.map(|(&group, _)| group).collect();
        let signatures = module.functions.iter().map(|function| &function.signature);
        effects.pure_functions =
            signatures.filter(|each| effects.are_pure(each.attributes)).map(|each| each.name()).collect();
        effects
    }

    /// Whether it is unknown, or a call that may have a side effect and is not an export.
    pub fn is_barrier(&self, instruction: &Instruction<'a>) -> bool {
        let is_harmless = instruction.call().is_some_and(|call| {
            let name = call.name();
            Intrinsic::of(&name).is_some()
                || self.are_pure(call.attributes)
                || self.pure_functions.contains(&name)
                || is_pure_intrinsic(&name)
        });
        matches!(instruction.opcode, Opcode::Call | Opcode::Unknown) && !is_harmless
    }

    fn are_pure(&self, attributes: Span) -> bool {
        attributes.outer().any(|attribute| match attribute.bytes() {
            b"readnone" | b"readonly" => true,
            b"memory" => attribute.next().is_some_and(|list| {
                !list.inside().tokens().any(|access| access.is_any(&["write", "readwrite"]))
            }),
            group => self.pure_groups.contains(group),
        })
    }
}

fn is_pure_intrinsic(name: &Name) -> bool {
    let family = name.text().strip_prefix(b"llvm.").and_then(|rest| rest.split(|&byte| byte == b'.').next());
    family.is_some_and(|family| PURE_FAMILIES.split(' ').any(|pure| pure.as_bytes() == family))
}
