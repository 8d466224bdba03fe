//! The decision on a plain list of exports.

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use r300c::amdgpu::Channel::{self, Free, Value};
use r300c::amdgpu::{Error, Export, Options, Plan, plan};

fn plan_for(channels: &[[Channel; 4]]) -> Plan {
    let exports: Vec<_> =
        channels.iter().zip(0..).map(|(&channels, slot)| Export::new(slot, channels)).collect();
    plan(&exports, &Options::default()).unwrap()
}

#[test]
fn beats_first_fit() {
    // First fit joins the first two, after which neither of the others fits anywhere.
    let (a, b, c, d) = (Value(1), Value(2), Value(3), Value(4));
    let plan =
        plan_for(&[[a, Free, Free, Free], [Free, b, Free, Free], [a, c, Free, Free], [d, b, Free, Free]]);
    assert_eq!(plan.offsets, [0, 1, 0, 1]);
}

#[test]
fn keeps_first_fit_where_it_is_as_good() {
    let plan =
        plan_for(&[[Value(1), Free, Free, Free], [Value(2), Free, Free, Free], [Free, Value(3), Free, Free]]);
    assert_eq!(plan.offsets, [0, 1, 0]);
}

#[test]
fn refuses_a_slot_that_does_not_exist() {
    assert_eq!(plan(&[Export::opaque(32)], &Options::default()), Err(Error::BadSlot(32)));
}

/// The fewest groups, by trying every partition.
fn fewest(groups: &mut Vec<Vec<[Channel; 4]>>, rest: &[[Channel; 4]]) -> usize {
    let Some((next, rest)) = rest.split_first() else { return groups.len() };
    groups.push(vec![*next]);
    let mut best = fewest(groups, rest);
    groups.pop();
    for index in 0..groups.len() {
        let agrees =
            |other: &[Channel; 4]| (0..4).all(|c| next[c] == other[c] || [next[c], other[c]].contains(&Free));
        if groups[index].iter().all(agrees) {
            groups[index].push(*next);
            best = best.min(fewest(groups, rest));
            groups[index].pop();
        }
    }
    best
}

fn exports(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<[Channel; 4]>> {
    let channel = prop_oneof![Just(Free), (0..3u32).prop_map(Value)];
    prop::collection::vec(
        prop::array::uniform4(channel).prop_filter("a default", |all| all != &[Free; 4]),
        count,
    )
}

proptest! {
    #[test]
    fn small_lists_get_the_fewest_slots(channels in exports(1..10)) {
        prop_assert_eq!(plan_for(&channels).params_after, fewest(&mut Vec::new(), &channels));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]
    #[test]
    fn full_lists_deliver_every_channel(channels in exports(32..33)) {
        let plan = plan_for(&channels);
        for (wanted, &code) in channels.iter().zip(&plan.offsets) {
            let carried = plan.slots.iter().find_map(|slot| slot.channels.filter(|_| slot.after == code)).unwrap();
            prop_assert!((0..4).all(|c| wanted[c] == Free || wanted[c] == carried[c]));
        }
    }
}
