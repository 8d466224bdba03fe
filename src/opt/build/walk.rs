//! The state of the walk over a program.

use alloc::vec::Vec;
use core::ops::Range;

use super::computed::Computed;
use super::registers::{RegisterIndex, Registers};
use super::structure::Structure;
use crate::base::error::{Error, ErrorKind, Span};
use crate::base::target::Features;
use crate::ir::graph::{Graph, Guard, Kind, Op, OpId, Operand, Precision, Sink, Vector};
use crate::ir::program::{Id, Mask, Program};
use crate::opt::strategy::Plan;

/// The two ways out of a loop's body, as indices.
pub const BREAK: usize = 0;
pub const CONTINUE: usize = 1;

/// A loop that the walk is inside.
#[derive(Clone)]
pub struct Loop {
    /// The registers that the body writes, in [`GraphBuilder::loop_writes`].
    pub written: Range<usize>,
    /// Where its registers' phis start in [`GraphBuilder::loop_phis`], unless it is being unrolled.
    pub phis: Option<usize>,
    /// How many flattened branches lie outside the loop.
    pub outer_guards: usize,
    /// While unrolling: negative for the pixels that have left by `BRK`, and this round by `CONT`.
    pub escaped: [Operand; 2],
}

/// The pass's buffers.
#[derive(Default)]
pub struct GraphBuilder {
    pub(super) registers: Registers,
    pub(super) structure: Structure,
    pub(super) computed: Computed,
    /// The ops of the inputs and then the uniforms, as far as they have been read.
    pub(super) loaded: Vec<Option<OpId>>,
    /// The flattened branches round the current instruction.
    pub(super) guards: Vec<Guard>,
    pub(super) loops: Vec<Loop>,
    pub(super) loop_writes: Vec<(RegisterIndex, Mask)>,
    /// For each register of a loop, its phis after the loop and at its head.
    pub(super) loop_phis: Vec<[OpId; 2]>,
    /// For each unrolled `BRK` and each `CONT`: every register's value, then what is negative if it is taken.
    pub(super) escapes: [Vec<Vector>; 2],
    /// The `BGNLOOP`s of the loops that are known to run for more rounds than the chip allows one.
    pub long_loops: Vec<Id>,
    /// The instructions that have been run.
    pub steps: usize,
    /// How many vectors of uniforms have been read.
    pub uniforms: usize,
}

pub(super) struct Walk<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan,
    pub features: &'static Features,
    pub graph: &'a mut Graph,
    pub state: &'a mut GraphBuilder,
    /// Of the current instruction.
    pub span: Span,
    pub precise: bool,
    /// Whether any op has spare lanes.
    pub has_spares: bool,
}

/// Whether control can run off the end of a stretch of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    FallsThrough,
    Escapes,
}

impl Walk<'_> {
    pub fn unsupported(&self, feature: &'static str) -> Error {
        ErrorKind::Unsupported { target: self.plan.target, feature }.at(self.span)
    }

    /// An op at the current place in the program.
    pub fn op(&self, kind: Kind, lanes: Mask, args: &[Vector]) -> Op {
        Op {
            block: self.graph.flow.last_block(),
            line: self.span.line_or_zero(),
            precision: if self.precise { Precision::Exact } else { Precision::Free },
            ..Op::new(kind, lanes, args)
        }
    }

    pub fn write_to(&mut self, sink: Sink, lanes: Mask, values: Vector) -> OpId {
        self.append_landmark(Op { sink, precision: Precision::Free, ..self.op(Kind::Mov, lanes, &[values]) })
    }

    pub fn append_landmark(&mut self, op: Op) -> OpId {
        let id = self.graph.append(op);
        self.graph.landmarks.push(id);
        id
    }
}
