//! The tasks as a dependence graph, cut into stages by their blocks of lookups.
//!
//! Stage `n` of a basic block is the ALU work that its `n`th block of lookups needs, then those lookups.
//! The last stage has no lookups.

use alloc::vec::Vec;
use core::ops::Range;

use crate::Resource;
use crate::graph::{BlockId, Graph, Kind, Op, OpId, Operand, Sink};
use crate::layout::{Layout, Place, Places, Role};
use crate::program::{Channel, Mask};
use crate::strategy::Plan;

/// What a task needs in order to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Nothing: it is an input, a join, or a task that stayed in reserve.
    None,
    Rgb,
    Alpha,
    Either,
    Both,
    Texture,
}

impl Unit {
    /// For sets of units.
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A count for the RGB file and one for the alpha file.
pub type Channels = [i32; 2];

/// A basic block above the number of a stage in it.
pub type Stage = u32;

pub fn stage(block: BlockId, level: u16) -> Stage {
    Stage::from(block) << 16 | Stage::from(level)
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: OpId,
    pub lanes: Mask,
    pub unit: Unit,
    pub block: BlockId,
    /// The stage by whose end it must have run.
    pub level: u16,
    /// It cannot be moved to before this stage.
    pub not_before: Stage,
    /// The length of the longest chain of tasks from here to the end of its block.
    pub height: i32,
    /// The channels of the RGB and the alpha file that its result keeps from other use. While it floats, alpha is assumed.
    pub weight: Channels,
    pub reads_presubtract: bool,
    pub sources: Range<u32>,
    pub readers: Range<u32>,
}

impl Node {
    pub fn stage(&self) -> Stage {
        stage(self.block, self.level)
    }
}

#[derive(Default)]
pub struct TaskGraph {
    pub nodes: Vec<Node>,
    sources: Vec<u32>,
    readers: Vec<u32>,
    /// For each basic block and then for the end, how many stages come before it.
    pub first_stages: Vec<usize>,
    block_sizes: Vec<u32>,
}

impl TaskGraph {
    #[inline]
    pub fn sources(&self, task: usize) -> impl Iterator<Item = usize> {
        slice(&self.sources, &self.nodes[task].sources)
    }

    #[inline]
    pub fn readers(&self, task: usize) -> impl Iterator<Item = usize> {
        slice(&self.readers, &self.nodes[task].readers)
    }

    pub fn build(&mut self, graph: &Graph, layout: &Layout, plan: &Plan) {
        self.link(graph, layout);
        self.first_stages.clear();
        self.first_stages.resize(graph.flow.blocks.len() + 1, 0);
        let mut start = 0;
        while let Some(first) = self.nodes.get(start) {
            let block = first.block;
            let tasks =
                start..start + self.nodes[start..].iter().take_while(|node| node.block == block).count();
            start = tasks.end;
            let last = self.earliest_levels(graph, tasks.clone(), plan);
            self.first_stages[usize::from(block)] = usize::from(last) + 1;
            self.latest_levels(graph, &layout.places, tasks, last, plan);
        }
        self.first_stages.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    }

    fn link(&mut self, graph: &Graph, layout: &Layout) {
        self.nodes.clear();
        self.sources.clear();
        let places = &layout.places;
        for task in &layout.tasks {
            let op = &graph[task.op];
            let start = self.sources.len();
            let mut reads_presubtract = false;
            let reader = self.nodes.len() as u32;
            let mut depend_on = |source: u32| {
                // Until the readers are laid out, a range holds the latest reader and the count.
                if let Some(node) =
                    self.nodes.get_mut(source as usize).filter(|it| source != 0 && it.readers.start != reader)
                {
                    node.readers = reader..node.readers.end + 1;
                    self.sources.push(source);
                }
            };
            let positions = if task.lanes.is_empty() { Mask::NONE } else { op.positions_for(task.lanes) };
            for arg in &op.args[..op.kind.arity()] {
                for position in positions & !arg.lanes_where(Operand::is_constant) {
                    let info = &places[arg[position].value()];
                    if let Place::Presubtract { sources, .. } = info.place {
                        reads_presubtract = true;
                        sources.into_iter().for_each(|value| depend_on(places[value].task));
                    } else {
                        depend_on(info.task);
                    }
                }
            }
            let channels: Mask =
                task.lanes.iter().filter_map(|lane| places.channel(task.op.lane(lane))).collect();
            let unit = if task.lanes.is_empty() { Unit::None } else { unit(op, channels) };
            let has_register = matches!(op.sink, Sink::Free | Sink::Kill) && op.kind != Kind::Kill;
            self.nodes.push(Node {
                op: task.op,
                lanes: task.lanes,
                unit,
                block: op.block,
                level: 0,
                not_before: 0,
                height: 0,
                weight: if has_register { weight(unit, channels, task.lanes) } else { [0; 2] },
                reads_presubtract,
                sources: start as u32..self.sources.len() as u32,
                readers: 0..0,
            });
        }
        let mut end = 0;
        for node in &mut self.nodes {
            (node.readers, end) = (end..end, end + node.readers.end);
        }
        self.readers.clear();
        self.readers.resize(self.sources.len(), 0);
        for task in 0..self.nodes.len() {
            for at in self.nodes[task].sources.clone() {
                let readers = &mut self.nodes[self.sources[at as usize] as usize].readers;
                self.readers[readers.end as usize] = task as u32;
                readers.end += 1;
            }
        }
    }

    /// Gives each task the first stage that it could be in, and returns the block's last stage.
    fn earliest_levels(&mut self, graph: &Graph, tasks: Range<usize>, plan: &Plan) -> u16 {
        if !self.nodes[tasks.clone()].iter().any(|node| node.unit == Unit::Texture) {
            return 0;
        }
        let blocks = self.levels_from(graph, tasks.clone(), 0, plan);
        // ALU work before the first lookup costs a node, which can be saved by delaying what it feeds.
        if Some(usize::from(blocks)) == plan.target.limit(Resource::Indirections)
            && self.levels_from(graph, tasks.clone(), 1, plan) > blocks
        {
            self.levels_from(graph, tasks, 0, plan);
        }
        blocks
    }

    fn levels_from(&mut self, graph: &Graph, tasks: Range<usize>, first_alu_level: u16, plan: &Plan) -> u16 {
        let mut blocks = 0;
        self.block_sizes.clear();
        for task in tasks.clone() {
            let after = |source: usize| {
                self.nodes[source].level + u16::from(self.nodes[source].unit == Unit::Texture)
            };
            let mut level =
                self.sources(task).filter(|source| tasks.contains(source)).map(after).max().unwrap_or(0);
            match self.nodes[task].unit {
                Unit::None => {}
                Unit::Texture => {
                    let is_lookup = graph[self.nodes[task].op].kind != Kind::Kill;
                    level =
                        self.find_room(level, if is_lookup { plan.strategy.block_size } else { u32::MAX });
                    blocks = blocks.max(level + 1);
                }
                _ => level = level.max(first_alu_level),
            }
            self.nodes[task].level = level;
        }
        blocks
    }

    fn find_room(&mut self, level: u16, size: u32) -> u16 {
        if size == u32::MAX {
            return level;
        }
        // Earlier blocks are left as they are, so that lookups keep their order and the search stays short.
        let mut level = usize::from(level).max(self.block_sizes.len().saturating_sub(1));
        level += usize::from(self.block_sizes.get(level).is_some_and(|&held| held >= size));
        self.block_sizes.resize(self.block_sizes.len().max(level + 1), 0);
        self.block_sizes[level] += 1;
        level as u16
    }

    /// Moves each task to the last stage that its readers allow, and measures its height.
    fn latest_levels(&mut self, graph: &Graph, places: &Places, tasks: Range<usize>, last: u16, plan: &Plan) {
        let is_lookup = |node: &Node| matches!(graph[node.op].kind, Kind::Lookup(..));
        let lookups = self.nodes[tasks.clone()].iter().filter(|node| last > 0 && is_lookup(node));
        // A block that only kills is free, until a lookup joins it.
        let last_lookups = lookups.map(|node| node.level).max().unwrap_or(0);
        let delays_lookups = plan.strategy.late_lookups && plan.strategy.block_size == u32::MAX;
        for task in tasks.clone().rev() {
            let (mut level, mut height) = (last, 0);
            for reader in self.readers(task).filter(|reader| tasks.contains(reader)) {
                level = level.min(self.nodes[reader].level);
                height = height.max(self.nodes[reader].height);
            }
            let node = &mut self.nodes[task];
            let op = &graph[node.op];
            node.height = height + 1;
            node.level = match node.unit {
                Unit::None => 0,
                Unit::Texture if delays_lookups && is_lookup(node) => last_lookups.min(level - 1),
                Unit::Texture => node.level,
                // Blocks are split to save registers, so each one's texels are used up before the next.
                _ if plan.strategy.block_size != u32::MAX && node.level > 0 && op.sink == Sink::Free => {
                    node.level
                }
                _ => level,
            };
            let register = node.lanes.first().and_then(|lane| places.register(node.op.lane(lane)));
            node.not_before = match op.sink {
                Sink::Color(_) | Sink::Depth | Sink::Condition(_) => node.stage(),
                _ if op.kind == Kind::Kill || register.is_some_and(|it| places.role(it) == Role::Shared) => {
                    stage(node.block, 0)
                }
                _ => 0,
            };
        }
    }
}

#[inline]
fn slice<'a>(edges: &'a [u32], range: &Range<u32>) -> impl Iterator<Item = usize> + use<'a> {
    edges[range.start as usize..range.end as usize].iter().map(|&task| task as usize)
}

/// Two channels of one register mostly leave the third unused.
fn weight(unit: Unit, channels: Mask, lanes: Mask) -> Channels {
    match unit {
        Unit::Either | Unit::Alpha => [0, 1],
        _ if channels.is_empty() => [i32::from(!lanes.is_empty()), 0],
        _ => [[0, 1, 3, 3][(channels & Mask::XYZ).len()], i32::from(channels.contains(Channel::W))],
    }
}

fn unit(op: &Op, channels: Mask) -> Unit {
    let (in_rgb, in_alpha) = (channels.intersects(Mask::XYZ), channels.contains(Channel::W));
    match op.kind {
        kind if kind.is_fetch() => Unit::Texture,
        Kind::Dot if in_alpha || op.positions.contains(Channel::W) => Unit::Both,
        Kind::Dot => Unit::Rgb,
        kind if kind.is_transcendental() && in_rgb => Unit::Both,
        kind if kind.is_transcendental() => Unit::Alpha,
        kind if !kind.is_lanewise() => Unit::None,
        _ if in_rgb => Unit::Rgb,
        _ if in_alpha => Unit::Alpha,
        _ => Unit::Either,
    }
}
