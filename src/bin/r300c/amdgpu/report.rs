//! What `r300c amdgpu` prints: JSON for a driver, and tables for a person.

use std::path::Path;

use anyhow::Result;
use r300c::amdgpu::{Fate, Optimized, Removed, Slot};
use serde_json::json;

use crate::diagnostic::label;

pub fn json(path: &Path, optimized: &Optimized) -> Result<String> {
    let Optimized { plan, scratch, removed, obstacle, .. } = optimized;
    let slot = |slot: &Slot| json!({ "before": slot.before, "after": slot.after, "fate": explain(slot).0 });
    let report = json!({
        "file": path.to_string_lossy(),
        "params_before": plan.params_before,
        "params_after": plan.params_after,
        "offsets": plan.offsets,
        "scratch_dwords": scratch.dwords,
        "reference_scratch_dwords": scratch.reference_dwords,
        "slots": plan.slots.iter().map(slot).collect::<Vec<_>>(),
        "removed": serde_json::Map::from_iter(counts(removed).map(|(what, count)| (what.into(), count.into()))),
        "obstacle": obstacle.as_ref().map(ToString::to_string),
    });
    Ok(serde_json::to_string(&report)? + "\n")
}

fn counts(removed: &Removed) -> [(&'static str, usize); 4] {
    let Removed { allocas, phis, selects, functions, .. } = *removed;
    [("allocas", allocas), ("phis", phis), ("selects", selects), ("functions", functions)]
}

/// A slot's fate as a keyword and as a phrase.
fn explain(slot: &Slot) -> (&'static str, String) {
    match slot.fate {
        Fate::Default => {
            let (xyz, w) = (slot.after >> 1 & 1, slot.after & 1);
            ("default", format!("removed: reads as the built-in ({xyz},{xyz},{xyz},{w})"))
        }
        Fate::Duplicate(of) => ("duplicate", format!("removed: merged into the export to old slot {of}")),
        Fate::Needed => ("needed", "stays: not a default, and cannot join an earlier export".into()),
        Fate::Kept => ("kept", "stays: in the keep set".into()),
        Fate::Done => ("done", "stays: carries the done bit".into()),
        Fate::Rewritten => ("rewritten", "stays: exported more than once".into()),
        _ => ("opaque", "stays: compressed, or an unknown kind of export".into()),
    }
}

pub fn slot_table(optimized: &Optimized) -> String {
    let Optimized { plan, scratch, removed, obstacle, .. } = optimized;
    let mut lines = Vec::new();
    if let Some(obstacle) = obstacle {
        lines.push(format!("exports left alone: {obstacle}"));
    } else if !plan.slots.is_empty() {
        lines.push("slot  now         why".into());
        lines.extend(plan.slots.iter().map(|slot| {
            let kind = if slot.fate == Fate::Default { "default" } else { "slot" };
            format!("{:>4}  {:<10}  {}", slot.before, format!("{kind} {}", slot.after), explain(slot).1)
        }));
    }
    let offsets: Vec<_> = plan.offsets.iter().map(u8::to_string).collect();
    lines.push(format!("slots:   {} -> {}", plan.params_before, plan.params_after));
    lines.push(format!("offsets: {}", offsets.join(",")));
    lines.push(format!(
        "scratch: {} dwords (Mesa counts {})",
        known(scratch.dwords),
        scratch.reference_dwords
    ));
    let removed = counts(removed).into_iter().filter(|&(_, count)| count > 0);
    let removed: Vec<_> = removed.map(|(what, count)| format!("{what} {count}")).collect();
    if !removed.is_empty() {
        lines.push(format!("removed: {}", removed.join(", ")));
    }
    lines.join("\n") + "\n"
}

fn known(figure: Option<u64>) -> String {
    figure.map_or("unknown".into(), |figure| figure.to_string())
}

/// A row for each file, and their total.
#[derive(Default)]
pub struct StatsTable {
    rows: Vec<([Option<u64>; 4], String)>,
}

impl StatsTable {
    pub fn add(&mut self, path: &Path, optimized: &Optimized) {
        let Optimized { plan, scratch, obstacle, .. } = optimized;
        let (before, after) = (plan.params_before as u64, plan.params_after as u64);
        let note = obstacle.as_ref().map(|obstacle| format!(" (left alone: {obstacle})")).unwrap_or_default();
        let name = label(path) + &note;
        self.rows.push(([Some(before), Some(after), scratch.dwords, Some(scratch.reference_dwords)], name));
    }

    pub fn finish(mut self) -> String {
        if self.rows.len() > 1 {
            let total =
                |column: usize| self.rows.iter().try_fold(0u64, |sum, row| sum.checked_add(row.0[column]?));
            self.rows.push((std::array::from_fn(total), format!("total of {} files", self.rows.len())));
        }
        let line = |[before, after, scratch, mesa]: [String; 4], name: &str| {
            format!("{before:>6} {after:>6} {scratch:>8} {mesa:>8}  {name}\n")
        };
        let heading = line(["slots", "after", "scratch", "(Mesa)"].map(String::from), "file");
        let rows = self.rows.iter().map(|(figures, name)| line(figures.map(known), name));
        (!self.rows.is_empty()).then_some(heading).into_iter().chain(rows).collect()
    }
}
