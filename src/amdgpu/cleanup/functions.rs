//! Finds the functions that an entry point or a statement outside any function can reach.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::changes::Changes;
use crate::amdgpu::ir::{Function, Kind, Module, Name, Span};

/// Says for each function whether it stays, once `changes` are made to the bodies.
pub fn find_used(module: &Module, changes: &[Option<Changes>], library: bool) -> Vec<bool> {
    let functions = &module.functions;
    // A module without an entry point can only be meant as a library.
    let library = library || !functions.iter().any(Function::is_entry_point);
    let by_name: BTreeMap<_, _> =
        functions.iter().map(|function| function.signature.name()).zip(0..).collect();
    let mention = |span: Span, reached: &mut Vec<usize>| {
        let globals = span.tokens().filter(|token| token.kind() == Kind::Global);
        reached.extend(globals.filter_map(|global| by_name.get(&Name::of(global))));
    };

    let mut reached: Vec<_> =
        (0..functions.len()).filter(|&index| is_root(&functions[index], library)).collect();
    module.others.iter().for_each(|&statement| mention(statement, &mut reached));
    let mut used = vec![false; functions.len()];
    while let Some(index) = reached.pop() {
        if core::mem::replace(&mut used[index], true) {
            continue;
        }
        let Some(changes) = &changes[index] else {
            mention(functions[index].span, &mut reached);
            continue;
        };
        mention(functions[index].signature.attributes, &mut reached);
        for (_, instruction) in changes.remaining() {
            mention(instruction.tail, &mut reached);
            // A local may have been replaced by a function's address.
            for local in changes.body.uses(instruction) {
                mention(changes.resolve(local.whole()), &mut reached);
            }
        }
    }
    used
}

fn is_root(function: &Function, library: bool) -> bool {
    let is_visible = || !function.prefix.outer().any(|word| word.is_any(&["internal", "private"]));
    // Deleting `@0` would leave a gap in the numbers of the globals.
    let is_numbered = matches!(function.signature.name(), Name::Number(_));
    is_numbered
        || match function.body {
            Some(_) => function.is_entry_point() || library && is_visible(),
            // What follows a declaration on a new line may be an unknown statement.
            None => function.signature.attributes.outer().any(|token| token.starts_line()),
        }
}
