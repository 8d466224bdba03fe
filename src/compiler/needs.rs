//! How much of each resource an attempt needs.

use core::cmp::Reverse;

use arrayvec::ArrayVec;

use crate::base::error::{Error, ErrorKind};
use crate::base::target::{Resource, Target};
use crate::codegen::schedule::Scheduler;
use crate::ir::graph::Graph;
use crate::ir::paired::PairedProgram;
use crate::ir::program::{InputMeaning, Program};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs([usize; Resource::ALL.len()]);

impl Needs {
    pub fn of(code: &PairedProgram, scheduler: &Scheduler) -> Self {
        let (fetches, linker) = (scheduler.fetches, &scheduler.linker);
        Self::default()
            .with(Resource::Instructions, code.instructions.len())
            .with(Resource::AluInstructions, code.instructions.len() - fetches)
            .with(Resource::TextureInstructions, fetches)
            .with(Resource::Indirections, scheduler.indirections)
            .with(Resource::Temporaries, code.temporaries.into())
            .with(Resource::Constants, code.constants.len())
            .with(Resource::BranchDepth, linker.branch_depth)
            .with(Resource::LoopDepth, linker.loop_depth)
    }

    /// A lower bound for a graph that is not worth scheduling. An instruction computes four scalars at best.
    pub fn at_least(graph: &Graph) -> Self {
        let fetches = graph.live_ops().filter(|op| op.kind.is_fetch()).count();
        let pairs = graph
            .live_ops()
            .filter(|op| op.kind.is_alu())
            .map(|op| op.lanes.len())
            .sum::<usize>()
            .div_ceil(4);
        let needs = Self::default()
            .with(Resource::TextureInstructions, fetches)
            .with(Resource::AluInstructions, pairs);
        needs.with(Resource::Instructions, fetches + pairs)
    }

    /// Adds what `code` asks of the rasteriser, which no strategy changes.
    pub fn with_inputs(self, code: &PairedProgram, source: &Program) -> Self {
        let meanings = || code.inputs.iter().map(|placed| source.input(placed.input));
        let has_face_input = code.target.features().back_face_input;
        let interpolated =
            meanings().filter(|&meaning| !has_face_input || meaning != Some(InputMeaning::Face));
        let coordinates = meanings()
            .flatten()
            .filter(|meaning| !matches!(meaning, InputMeaning::Color(_) | InputMeaning::Face));
        self.with(Resource::Inputs, interpolated.count()).with(Resource::Coordinates, coordinates.count())
    }

    pub fn with(mut self, resource: Resource, need: usize) -> Self {
        self.0[resource as usize] = need;
        self
    }

    pub fn get(&self, resource: Resource) -> usize {
        self.0[resource as usize]
    }

    /// The resources of which `target` has too little, each with the need and the limit.
    pub fn misses(&self, target: Target) -> impl Iterator<Item = (Resource, usize, usize)> {
        let limits = Resource::ALL
            .iter()
            .filter_map(move |&resource| Some((resource, self.get(resource), target.limit(resource)?)));
        limits.filter(|(_, need, limit)| need > limit)
    }

    /// How far the needs are beyond the limits, in thousandths of them. It is 0 only if the program fits.
    pub fn excess(&self, target: Target) -> usize {
        self.misses(target).map(|(_, need, limit)| 1000 * (need - limit) / limit).sum()
    }

    pub fn check(&self, target: Target) -> Result<(), Error> {
        if self.misses(target).next().is_none() {
            return Ok(());
        }
        let mut misses: ArrayVec<_, { Resource::ALL.len() }> = self.misses(target).collect();
        misses.sort_by_key(|&(_, need, limit)| Reverse(1000 * need / limit));
        let mut causes =
            misses.into_iter().map(|(resource, need, _)| ErrorKind::limit(target, resource, need));
        causes.next().map_or(Ok(()), |worst| Err(causes.fold(worst.into(), Error::and)))
    }
}
