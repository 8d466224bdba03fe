//! Which tasks have run, which are ready, and how many channels are live.

use alloc::vec::Vec;

use super::stages::Stages;
use super::tasks::{Channels, Node, TaskGraph, Unit};

/// How far one task has got.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    /// Its place in [`Progress::ranked`].
    pub rank: u32,
    unissued_sources: u32,
    unissued_readers: u32,
    pub is_issued: bool,
    /// The number of the latest block of lookups that it reads from, or 0.
    pub lookups: u32,
    /// The number of the latest pair that it reads through a presubtract, or 0.
    pub early: u32,
}

impl State {
    pub fn waiting_for(sources: u32) -> Self {
        Self { unissued_sources: sources, ..Self::default() }
    }
}

/// What a task has run in. Blocks of lookups and pairs are each numbered from 1.
#[derive(Clone, Copy, Default)]
pub struct Occasion {
    pub lookups: u32,
    pub pair: u32,
}

#[derive(Default)]
pub struct Progress {
    /// The tasks by stage, with the texture unit's last in each, and otherwise in the source's order.
    pub ranked: Vec<u32>,
    /// A bit for each rank. The words are as wide on every host, since the scheduler looks ahead by words.
    ready: Vec<u64>,
    buckets: Vec<u32>,
    /// The lowest rank that has not been issued.
    pub front: usize,
    live: Channels,
    /// The registers that are needed in any case: by the tasks in the order of rank, or by those issued so far.
    budget: i32,
}

impl Progress {
    pub fn reset(&mut self, tasks: &mut TaskGraph, stages: &Stages) {
        let count = tasks.nodes.len();
        self.rank(tasks, stages);
        self.ready.clear();
        self.ready.resize(count.div_ceil(64), 0);
        (self.front, self.live, self.budget) = (0, [0; 2], 0);

        // A dry run, which counts the readers issued instead of those left.
        let (mut tied, mut total) = ([0; 2], 0);
        let mut count = |node: &Node, sign: i32| {
            total += sign * (node.weight[0] + node.weight[1]);
            tied = add(tied, node.weight, if node.unit == Unit::Either { 0 } else { sign });
            [tied[0], tied[1], total]
        };
        let (nodes, mut peaks) = (&mut tasks.nodes[..], [0; 3]);
        for (rank, &task) in self.ranked.iter().enumerate() {
            for edge in &tasks.edges[nodes[task as usize].sources()] {
                let source = &mut nodes[edge.source()];
                source.state.unissued_readers += 1;
                if source.state.unissued_readers == source.reader_count {
                    count(source, -1);
                }
            }
            let node = &mut nodes[task as usize];
            let live = count(node, 1);
            peaks = [0, 1, 2].map(|at| peaks[at].max(live[at]));
            node.state.rank = rank as u32;
            if node.state.unissued_sources == 0 {
                self.ready[rank / 64] |= 1 << (rank % 64);
            }
        }
        self.budget = registers([peaks[0], peaks[1]]).max((peaks[2] + 3) / 4);
    }

    /// A counting sort: each stage has a bucket for what is received, one for the ALU, and one for lookups.
    fn rank(&mut self, tasks: &TaskGraph, stages: &Stages) {
        let bucket = |node: &Node| {
            let turn = usize::from(node.unit != Unit::None) + usize::from(node.unit == Unit::Texture);
            3 * (stages.firsts[usize::from(node.block)] + usize::from(node.level)) + turn
        };
        self.buckets.clear();
        self.buckets.resize(3 * stages.firsts.last().unwrap_or(&0), 0);
        tasks.nodes.iter().for_each(|node| self.buckets[bucket(node)] += 1);
        self.buckets.iter_mut().fold(0, |start, size| start + core::mem::replace(size, start));
        self.ranked.resize(tasks.nodes.len(), 0);
        for (task, node) in tasks.nodes.iter().enumerate() {
            let next = &mut self.buckets[bucket(node)];
            self.ranked[*next as usize] = task as u32;
            *next += 1;
        }
    }

    /// The first task by rank that has not been issued.
    #[inline]
    pub fn first(&mut self, tasks: &TaskGraph) -> Option<usize> {
        loop {
            let task = *self.ranked.get(self.front)? as usize;
            if !tasks.nodes[task].state.is_issued {
                return Some(task);
            }
            self.front += 1;
        }
    }

    /// The ready tasks by rank, as far as `words` words of the set from the front.
    #[inline]
    pub fn ready(&self, words: usize) -> impl Iterator<Item = usize> {
        let set = &self.ready;
        let (mut next, mut rest) = (self.front / 64, 0_u64);
        let end = set.len().min(next + words);
        core::iter::from_fn(move || {
            while rest == 0 {
                rest = *set[..end].get(next)?;
                next += 1;
            }
            let rank = 64 * (next - 1) + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(self.ranked[rank] as usize)
        })
    }

    /// The thirds of a register that are left in each file, unless there is room for any task.
    #[inline]
    pub fn scarce_room(&self, slack: i32) -> Option<Channels> {
        let room = [3 * self.budget + slack - self.live[0], 3 * (self.budget - self.live[1]) + slack];
        (room[0] < 3 || room[1] < 3).then_some(room)
    }

    /// Records that `task` has run.
    pub fn issue(&mut self, tasks: &mut TaskGraph, task: usize, occasion: Occasion) {
        let (nodes, ready) = (&mut tasks.nodes[..], &mut self.ready[..]);
        let mut flip = |rank: u32| ready[rank as usize / 64] ^= 1 << (rank % 64);
        let node = &mut nodes[task];
        node.state.is_issued = true;
        flip(node.state.rank);
        let (readers, mut live) = (node.readers(&tasks.edges), add(self.live, node.weight, 1));
        for edge in &tasks.edges[node.sources()] {
            let source = &mut nodes[edge.source()];
            source.state.unissued_readers -= 1;
            if source.state.unissued_readers == 0 {
                live = add(live, source.weight, -1);
            }
        }
        (self.live, self.budget) = (live, self.budget.max(registers(live)));
        for edge in readers {
            let state = &mut nodes[edge.reader()].state;
            state.unissued_sources -= 1;
            state.lookups = state.lookups.max(occasion.lookups);
            if edge.is_early {
                state.early = state.early.max(occasion.pair);
            }
            if state.unissued_sources == 0 {
                flip(state.rank);
            }
        }
    }
}

/// By how many thirds of a register `node` would go past `room` in the RGB unit, and in the alpha unit.
#[inline]
pub fn excess(tasks: &TaskGraph, node: &Node, room: Channels) -> [i32; 2] {
    let over = |growth: Channels| {
        let over = |growth: i32, room: i32| (growth - room.max(0)).max(0);
        over(growth[0], room[0]) + over(3 * growth[1], room[1])
    };
    let sources = tasks.edges[node.sources()].iter().map(|edge| &tasks.nodes[edge.source()]);
    let freed = sources.filter(|source| source.state.unissued_readers == 1);
    let growth = freed.fold(node.weight, |growth, source| add(growth, source.weight, -1));
    let moved = if node.unit == Unit::Either { node.weight[1] } else { 0 };
    [over(add(growth, [1, -1], moved)), over(growth)]
}

#[inline]
fn add(sum: Channels, term: Channels, times: i32) -> Channels {
    [sum[0] + times * term[0], sum[1] + times * term[1]]
}

fn registers([rgb, alpha]: Channels) -> i32 {
    alpha.max(((rgb + 2) as u32 / 3) as i32)
}
