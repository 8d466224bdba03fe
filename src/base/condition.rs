//! Conditions in functions that give an `Option`, as rewrites do.

/// `require(a == b)?` gives up unless the condition holds.
#[inline(always)]
pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
