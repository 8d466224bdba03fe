//! Edits the export calls to follow a plan.

use alloc::string::ToString;
use alloc::vec::Vec;

use super::site::{FIRST_PARAMETER, Site};
use crate::amdgpu::ir::Edits;
use crate::amdgpu::plan::{Channel, Fate, Group, Plan};

pub fn apply(source: &[u8], sites: &[Site], plan: &Plan, groups: &[Group]) -> Vec<u8> {
    // The text that now stands in each site's place.
    let mut texts: Vec<Option<Vec<u8>>> = sites.iter().map(|_| None).collect();
    for slot in plan.slots.iter().filter(|slot| !matches!(slot.fate, Fate::Default | Fate::Duplicate(_))) {
        for (index, site) in sites.iter().enumerate().filter(|(_, site)| site.export.slot == slot.before) {
            let mut edits = Edits::new(source);
            if slot.after != slot.before {
                edits.replace(site.target.whole(), (FIRST_PARAMETER + slot.after).to_string());
            }
            let group = groups.iter().find(|group| group.leader == index);
            if let Some(group) = group {
                fill_free_channels(sites, group, &mut edits);
            }
            texts[group.map_or(index, |group| group.place)] = Some(edits.apply_within(site.span.range()));
        }
    }

    let mut edits = Edits::new(source);
    for (site, text) in sites.iter().zip(texts) {
        match text {
            Some(text) => edits.replace(site.span, text),
            None => edits.delete(site.span),
        }
    }
    edits.apply()
}

fn fill_free_channels(sites: &[Site], group: &Group, edits: &mut Edits) {
    let is_free =
        |site: &Site, c: usize| site.export.channels.is_none_or(|channels| channels[c] == Channel::Free);
    let leader = &sites[group.leader];
    let (mask_token, old_mask) = leader.mask;
    let mut mask = old_mask;
    for c in (0..4).filter(|&c| is_free(leader, c)) {
        if let Some(donor) = group.absorbed.iter().map(|&index| &sites[index]).find(|site| !is_free(site, c))
        {
            edits.replace(leader.operands[c].0, donor.operands[c].0.bytes());
            mask |= 1 << c;
        }
    }
    if mask != old_mask {
        edits.replace(mask_token.whole(), mask.to_string());
    }
}
