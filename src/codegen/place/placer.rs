//! The state of the forward walk.

use super::hints;
use super::locations::Locations;
use crate::base::target::Features;
use crate::ir::graph::{Graph, Op, OpId, Operand};
use crate::opt::strategy::Plan;

pub struct Placer<'a> {
    pub graph: &'a mut Graph,
    pub locations: &'a mut Locations,
    pub plan: &'a Plan,
    pub features: &'static Features,
    /// The temporary that holds the -1 of derivatives, once one has needed it.
    pub minus_one: Option<Operand>,
    /// How many ops of the order have been reached.
    pub reached: usize,
    has_hints: bool,
}

impl<'a> Placer<'a> {
    pub fn new(graph: &'a mut Graph, locations: &'a mut Locations, plan: &'a Plan) -> Self {
        Self {
            graph,
            locations,
            plan,
            features: plan.features,
            minus_one: None,
            reached: 0,
            has_hints: false,
        }
    }

    /// Finds the hints for the op at hand and all later ones. Many programs never need any.
    pub fn need_hints(&mut self) {
        if !core::mem::replace(&mut self.has_hints, true) {
            hints::gather(self.graph, &self.graph.order[self.reached..], self.locations);
        }
    }

    /// Adds an op that is not in the graph's order. Its place is that of its tasks.
    pub fn add_op(&mut self, op: Op) -> OpId {
        self.locations.add_op();
        self.graph.add(op)
    }
}
