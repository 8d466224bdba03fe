//! Which tasks have run, which are ready, and how many channels are live.

use alloc::vec::Vec;

use super::tasks::{Channels, Node, TaskGraph, Unit};

#[derive(Clone, Copy, Default)]
pub struct State {
    /// Its place in [`Progress::ranked`].
    pub rank: u32,
    unissued_sources: u32,
    unissued_readers: u32,
    pub is_issued: bool,
    /// The number of the latest block of lookups that it reads from, or 0.
    pub lookups: u32,
}

#[derive(Default)]
pub struct Progress {
    pub states: Vec<State>,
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
    pub fn reset(&mut self, tasks: &TaskGraph) {
        let count = tasks.nodes.len();
        self.rank(tasks);
        self.states.clear();
        self.states.resize(count, State::default());
        self.ready.clear();
        self.ready.resize(count.div_ceil(64), 0);
        (self.front, self.live, self.budget) = (0, [0; 2], 0);

        // A dry run, which counts the readers issued instead of those left.
        let (mut tied, mut floating) = ([0; 2], 0);
        let mut count = |node: &Node, sign: i32| {
            match node.unit {
                Unit::Either => floating += sign * node.weight[1],
                _ => tied = add(tied, node.weight, sign),
            }
            registers(tied).max((tied[0] + tied[1] + floating + 3) / 4)
        };
        for (rank, &task) in self.ranked.iter().enumerate() {
            let task = task as usize;
            for source in tasks.sources(task) {
                let readers = &mut self.states[source].unissued_readers;
                *readers += 1;
                if *readers as usize == tasks.nodes[source].readers.len() {
                    count(&tasks.nodes[source], -1);
                }
            }
            self.budget = self.budget.max(count(&tasks.nodes[task], 1));
            let state = &mut self.states[task];
            (state.rank, state.unissued_sources) = (rank as u32, tasks.nodes[task].sources.len() as u32);
            if state.unissued_sources == 0 {
                self.ready[rank / 64] |= 1 << (rank % 64);
            }
        }
    }

    /// A counting sort: each stage has a bucket for what is received, one for the ALU, and one for lookups.
    fn rank(&mut self, tasks: &TaskGraph) {
        let bucket = |node: &Node| {
            let turn = usize::from(node.unit != Unit::None) + usize::from(node.unit == Unit::Texture);
            3 * (tasks.first_stages[usize::from(node.block)] + usize::from(node.level)) + turn
        };
        self.buckets.clear();
        self.buckets.resize(3 * tasks.first_stages.last().unwrap_or(&0), 0);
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
    pub fn first(&mut self) -> Option<usize> {
        loop {
            let task = *self.ranked.get(self.front)? as usize;
            if !self.states[task].is_issued {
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

    /// By how much issuing `task` would raise the number of live channels.
    #[inline]
    fn growth(&self, tasks: &TaskGraph, task: usize) -> Channels {
        let freed = tasks.sources(task).filter(|&source| self.states[source].unissued_readers == 1);
        freed.fold(tasks.nodes[task].weight, |growth, source| add(growth, tasks.nodes[source].weight, -1))
    }

    /// The thirds of a register that are left in each file, unless there is room for any task.
    #[inline]
    pub fn scarce_room(&self, slack: i32) -> Option<Channels> {
        let room = [3 * self.budget + slack - self.live[0], 3 * (self.budget - self.live[1]) + slack];
        (room[0] < 3 || room[1] < 3).then_some(room)
    }

    /// By how many thirds of a register `task` would go over budget in the RGB unit, and in the alpha unit.
    #[inline]
    pub fn excess(&self, tasks: &TaskGraph, task: usize, room: Channels) -> [i32; 2] {
        let over = |growth: Channels| {
            let over = |growth: i32, room: i32| (growth - room.max(0)).max(0);
            over(growth[0], room[0]) + over(3 * growth[1], room[1])
        };
        let (node, growth) = (&tasks.nodes[task], self.growth(tasks, task));
        let moved = if node.unit == Unit::Either { node.weight[1] } else { 0 };
        [over(add(growth, [1, -1], moved)), over(growth)]
    }

    /// Records that `task` has run; as part of block number `lookups`, unless that is 0.
    pub fn issue(&mut self, tasks: &TaskGraph, task: usize, lookups: u32) {
        self.live = add(self.live, tasks.nodes[task].weight, 1);
        for source in tasks.sources(task) {
            let readers = &mut self.states[source].unissued_readers;
            *readers -= 1;
            self.live = add(self.live, tasks.nodes[source].weight, -i32::from(*readers == 0));
        }
        self.budget = self.budget.max(registers(self.live));
        let ready = &mut self.ready;
        let mut flip = |rank: u32| ready[rank as usize / 64] ^= 1 << (rank % 64);
        self.states[task].is_issued = true;
        flip(self.states[task].rank);

        for reader in tasks.readers(task) {
            let state = &mut self.states[reader];
            state.unissued_sources -= 1;
            state.lookups = state.lookups.max(lookups);
            if state.unissued_sources == 0 {
                flip(state.rank);
            }
        }
    }
}

#[inline]
fn add(sum: Channels, term: Channels, times: i32) -> Channels {
    [sum[0] + times * term[0], sum[1] + times * term[1]]
}

fn registers([rgb, alpha]: Channels) -> i32 {
    alpha.max((rgb + 2) / 3)
}
