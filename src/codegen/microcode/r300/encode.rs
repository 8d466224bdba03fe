//! Lays out an R300 or R400 program in nodes and banks.

use alloc::vec::Vec;
use core::ops::Range;

use arrayvec::ArrayVec;

use super::instruction::{encode_fetch, encode_pair};
use super::layout::control::Stretch;
use super::layout::*;
use crate::base::error::Error;
use crate::base::target::{Resource, Target};
use crate::codegen::microcode::errors::{in_instruction, invalid, within_limit};
use crate::codegen::microcode::field::Words;
use crate::codegen::microcode::registers::{RegisterWrite, depth_source};
use crate::ir::paired::{PairedInstruction, PairedProgram};

#[derive(Default)]
struct Node {
    fetches: Range<usize>,
    pairs: Range<usize>,
    writes_color: bool,
    writes_depth: bool,
}

/// Where a bank's instructions go among the writes: each ALU array in turn, then the texture array.
struct Bank {
    start: usize,
    pairs: usize,
}

pub fn encode(program: &PairedProgram, writes_depth: bool) -> Result<Vec<RegisterWrite>, Error> {
    let target = program.target;
    let nodes = nodes(program)?;
    let (pairs, fetches) = nodes.last().map_or((0, 0), |last| (last.pairs.end, last.fetches.end));
    let is_r400 = target == Target::R400;
    let extended = pairs > BANK_PAIRS || fetches > BANK_FETCHES || program.temporaries > PLAIN_TEMPORARIES;
    let bank_count = pairs.div_ceil(BANK_PAIRS).max(fetches.div_ceil(BANK_FETCHES));
    let pair_words = if extended { ALU_WORDS } else { ALU_WORDS - 1 };
    let select = |bank: usize| {
        is_r400.then(|| {
            RegisterWrite::new(US_CODE_BANK, BANK.place(bank as u32) | EXTENDED.place(extended.into()))
        })
    };
    let ending = depth_source(writes_depth);

    let setup_count = if is_r400 { control::WORDS + bank_count + 1 } else { control::WORDS - 1 };
    let mut writes = Vec::with_capacity(setup_count + pairs * pair_words + fetches + ending.len());
    let setup = control::ADDRESSES.into_iter().zip(control_words(program, &nodes, pairs, fetches)?);
    for (address, value) in setup {
        if is_r400 || address != US_CODE_EXT {
            writes.push(RegisterWrite::new(address, value));
        }
    }
    let mut banks = ArrayVec::<Bank, BANKS>::new();
    for bank in 0..bank_count {
        let share = |total: usize, size: usize| total.saturating_sub(bank * size).min(size);
        writes.extend(select(bank));
        banks.push(Bank { start: writes.len(), pairs: share(pairs, BANK_PAIRS) });
        for &array in &US_ALU[..pair_words] {
            writes.extend(blank_array(array, share(pairs, BANK_PAIRS)));
        }
        writes.extend(blank_array(US_TEX_INST, share(fetches, BANK_FETCHES)));
    }
    // Leaving another bank selected misrenders.
    writes.extend(select(0));
    writes.extend(ending);

    fill(program, &banks, extended, &mut writes)?;
    Ok(writes)
}

fn blank_array(base: u32, length: usize) -> impl Iterator<Item = RegisterWrite> {
    (0..length as u32).map(move |element| RegisterWrite::new(base + 4 * element, 0))
}

/// Each run of fetches starts a node.
fn nodes(program: &PairedProgram) -> Result<ArrayVec<Node, NODES>, Error> {
    let target = program.target;
    let mut nodes = ArrayVec::new();
    let (mut node, mut count) = (Node::default(), 1);
    for instruction in program.instructions.iter() {
        match instruction {
            PairedInstruction::Alu(pair) => {
                node.pairs.end += 1;
                node.writes_color |= !(pair.rgb.output | pair.alpha.output).is_empty();
                node.writes_depth |= pair.writes_depth;
            }
            PairedInstruction::Fetch(_) if node.pairs.is_empty() => node.fetches.end += 1,
            PairedInstruction::Fetch(_) => {
                let (fetch, pair) = (node.fetches.end, node.pairs.end);
                let next = Node { fetches: fetch..fetch + 1, pairs: pair..pair, ..Node::default() };
                // Nodes past the limit are only counted, for the error.
                let _ = nodes.try_push(core::mem::replace(&mut node, next));
                count += 1;
            }
            PairedInstruction::Flow(_) => {}
        }
    }
    within_limit(target, Resource::Indirections, count)?;
    within_limit(target, Resource::TextureInstructions, node.fetches.end)?;
    within_limit(target, Resource::AluInstructions, node.pairs.end)?;
    if node.pairs.is_empty() {
        return Err(invalid("the last texture instruction must be followed by an ALU instruction"));
    }
    nodes.push(node);
    Ok(nodes)
}

fn control_words(
    program: &PairedProgram,
    nodes: &[Node],
    pairs: usize,
    fetches: usize,
) -> Result<[u32; control::WORDS], Error> {
    let mut words = Words::ZERO;
    words.put(control::LAST_NODE, nodes.len() as u32 - 1);
    words.put(control::STARTS_WITH_FETCHES, !nodes[0].fetches.is_empty());
    words.put(control::HIGHEST_TEMPORARY, program.temporaries.saturating_sub(1));
    put_stretch(&mut words, control::ALL_PAIRS, &(0..pairs));
    put_stretch(&mut words, control::ALL_FETCHES, &(0..fetches));
    for (index, node) in nodes.iter().enumerate() {
        let fields = control::node(index, nodes.len());
        put_stretch(&mut words, fields.pairs, &node.pairs);
        put_stretch(&mut words, fields.fetches, &node.fetches);
        words.put(fields.writes_color, node.writes_color);
        words.put(fields.writes_depth, node.writes_depth);
    }
    words.finish()
}

#[inline(always)]
fn put_stretch(words: &mut Words<{ control::WORDS }>, fields: Stretch, range: &Range<usize>) {
    words.put_split(fields.start, range.start as u32);
    words.put_split(fields.extent, range.len().saturating_sub(1) as u32);
}

/// Encodes each instruction into the places that have been left for it.
fn fill(
    program: &PairedProgram,
    banks: &[Bank],
    extended: bool,
    writes: &mut [RegisterWrite],
) -> Result<(), Error> {
    let pair_words = if extended { ALU_WORDS } else { ALU_WORDS - 1 };
    let (mut pairs, mut fetches) = (0, 0);
    for (position, instruction) in program.instructions.iter().enumerate() {
        let located = |error| in_instruction(position, error);
        let has_high_bits = match instruction {
            PairedInstruction::Alu(pair) => {
                let words = encode_pair(pair).map_err(located)?;
                let bank = &banks[pairs / BANK_PAIRS];
                for (array, &word) in words[..pair_words].iter().enumerate() {
                    writes[bank.start + array * bank.pairs + pairs % BANK_PAIRS].value = word;
                }
                pairs += 1;
                words[ALU_WORDS - 1] != 0
            }
            PairedInstruction::Fetch(fetch) => {
                let bank = &banks[fetches / BANK_FETCHES];
                writes[bank.start + pair_words * bank.pairs + fetches % BANK_FETCHES].value =
                    encode_fetch(fetch).map_err(located)?;
                fetches += 1;
                fetch.sources[0].register >= PLAIN_TEMPORARIES
                    || (fetch.register >= PLAIN_TEMPORARIES && !fetch.write.is_empty())
            }
            PairedInstruction::Flow(_) => false,
        };
        if has_high_bits && !extended {
            return Err(located(invalid("it uses a temporary above 31, but the program declares fewer")));
        }
    }
    Ok(())
}
