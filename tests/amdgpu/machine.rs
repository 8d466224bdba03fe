//! An interpreter for the IR that `delivery` generates. It shares no code with the optimiser.

use std::collections::BTreeMap;

/// A value's bits, or `None` if nobody may rely on them.
pub type Bits = Option<u32>;

/// What a vertex leaves in each export target.
pub type Delivered = BTreeMap<u32, [Bits; 4]>;

/// Runs a shader. Bit n of `path` decides the nth conditional branch, and later ones go to their
/// second label.
pub fn execute(module: &str, mut path: u32) -> Delivered {
    let lines: Vec<Vec<&str>> = module
        .lines()
        .map(|line| line.split([' ', ',', '(', ')', '[', ']']).filter(|word| !word.is_empty()).collect())
        .collect();
    let mut values = BTreeMap::from([("%a", Some(0x1111)), ("%b", Some(0x2222))]);
    let mut delivered = Delivered::new();
    let (mut block, mut previous) = ("%0".to_owned(), String::new());
    let mut on_entry = values.clone();
    let mut next = 1;
    loop {
        let line = &lines[next];
        next += 1;
        let mut jump = None;
        match line[..] {
            ["ret", ..] => return delivered,
            ["br", "label", target] => jump = Some(target),
            ["br", _, _, _, first, _, second] => {
                jump = Some(if path & 1 == 1 { first } else { second });
                path >>= 1;
            }
            [result, "=", "phi", _, ref edges @ ..] => {
                let edge =
                    edges.chunks(2).find(|edge| edge[1] == previous).expect("an edge from the last block");
                values.insert(result, read(&on_entry, edge[0]));
            }
            [result, "=", "select", .., first, _, second] => {
                values.insert(result, read(&values, if path & 1 == 1 { first } else { second }));
            }
            [result, "=", "fadd", _, left, right] => {
                let mixed =
                    |(left, right): (u32, u32)| (left ^ right.rotate_left(7)).wrapping_mul(0x9E37_79B1) ^ 5;
                values.insert(result, read(&values, left).zip(read(&values, right)).map(mixed));
            }
            ["call", _, "@llvm.amdgcn.exp.f32", _, target, _, mask, ref operands @ ..] => {
                let channels = delivered.entry(target.parse().unwrap()).or_default();
                for (c, channel) in channels.iter_mut().enumerate() {
                    let value = read(&values, operands[2 * c + 1]);
                    if mask.parse::<u32>().unwrap() >> c & 1 == 1 {
                        *channel = value;
                    }
                }
            }
            ["call", _, "@llvm.amdgcn.s.barrier"] | [_, "=", "alloca", ..] => {}
            _ => panic!("cannot run {line:?}"),
        }
        if let Some(target) = jump {
            let label = format!("{}:", &target[1..]);
            next = 1 + lines.iter().position(|line| line == &[&label]).expect("the label");
            previous = std::mem::replace(&mut block, target.to_owned());
            on_entry = values.clone();
        }
    }
}

fn read(values: &BTreeMap<&str, Bits>, operand: &str) -> Bits {
    match operand {
        "undef" | "poison" => None,
        "0xFFFFFFFFE0000000" => Some(u32::MAX),
        _ if operand.starts_with('%') => {
            *values.get(operand).unwrap_or_else(|| panic!("{operand} is not set yet"))
        }
        _ => Some(operand.parse::<f32>().unwrap().to_bits()),
    }
}
