//! Generic clean-ups, which expose constant and duplicate exports and shrink scratch memory.
//!
//! Each pass reaches its own fixed point and makes work only for those after it, so one round is
//! enough: a merged select can free an alloca, and a dead store can free a function.

mod allocas;
mod changes;
mod functions;
mod merges;

use alloc::vec::Vec;

use super::ir::{Edits, MAX_BYTES, Module, Opcode};
use changes::Changes;

/// How much the clean-ups removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// Allocas that were only written.
    pub allocas: usize,
    /// Phis that could give only one value.
    pub phis: usize,
    /// Selects whose arms were the same.
    pub selects: usize,
    /// Definitions and declarations that nothing used.
    pub functions: usize,
}

/// The cleaned text, or `None` if there is nothing to remove or the text would grow past the limit.
pub fn run(module: &Module, library: bool) -> Option<(Vec<u8>, Removed)> {
    if module.has_use_list_order() {
        return None;
    }
    // A block address names a block from outside its function, where renumbering does not reach.
    let has_block_addresses = module.has_word(&["blockaddress"]);
    let changes = module.functions.iter().map(|function| {
        let body = function.body.as_ref().filter(|body| !body.has_ambiguous_names && !has_block_addresses)?;
        let mut changes = Changes::new(body);
        merges::run(&mut changes);
        allocas::run(&mut changes);
        Some(changes)
    });
    let changes: Vec<_> = changes.collect();
    let used = functions::find_used(module, &changes, library);

    let mut edits = Edits::new(module.span.source());
    let mut removed = Removed::default();
    for ((function, changes), is_used) in module.functions.iter().zip(&changes).zip(used) {
        if !is_used {
            edits.delete_function(function.span);
            removed.functions += 1;
        } else if let Some(changes) = changes {
            changes.write(&mut edits)?;
            removed.allocas += changes.count_removed(Opcode::Alloca);
            removed.phis += changes.count_removed(Opcode::Phi);
            removed.selects += changes.count_removed(Opcode::Select);
        }
    }
    (removed != Removed::default())
        .then(|| (edits.apply(), removed))
        .filter(|(text, _)| text.len() <= MAX_BYTES)
}
