//! The words of the listing, shared by the printer and the parser.

use crate::paired::{AluOp, Counters, FetchOp, Flow, FlowOp, Slot};
use crate::program::{Presubtract, Test};

/// Each value of a type, with its spelling.
pub(super) type Names<T> = [(&'static str, T)];

/// The first spelling of `value`, or nothing if it has none.
pub(super) fn name_of<T: PartialEq>(names: &Names<T>, value: T) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
}

pub(super) const ALU_OPS: &Names<AluOp> = &[
    ("MAD", AluOp::Mad),
    ("MIN", AluOp::Min),
    ("MAX", AluOp::Max),
    ("CMP", AluOp::Cmp),
    ("CND", AluOp::Cnd),
    ("FRC", AluOp::Frc),
    ("MDH", AluOp::Mdh),
    ("MDV", AluOp::Mdv),
    ("DP3", AluOp::Dp3),
    ("DP4", AluOp::Dp4),
    ("D2A", AluOp::D2a),
    ("SOP", AluOp::Sop),
    ("DP", AluOp::Dp),
    ("EX2", AluOp::Ex2),
    ("LG2", AluOp::Lg2),
    ("RCP", AluOp::Rcp),
    ("RSQ", AluOp::Rsq),
    ("SIN", AluOp::Sin),
    ("COS", AluOp::Cos),
];

pub(super) const FETCH_OPS: &Names<FetchOp> = &[
    ("TEX", FetchOp::Tex),
    ("KIL", FetchOp::Kil),
    ("TXP", FetchOp::Txp),
    ("TXB", FetchOp::Txb),
    ("TXL", FetchOp::Txl),
    ("TXD", FetchOp::Txd),
];

pub(super) const SLOTS: &Names<Slot> =
    &[("src0", Slot::Src0), ("src1", Slot::Src1), ("src2", Slot::Src2), ("srcp", Slot::Presubtract)];

pub(super) const PRESUBTRACTS: &Names<Presubtract> = &[
    ("(1 - 2 * src0)", Presubtract::Bias),
    ("(src1 - src0)", Presubtract::Subtract),
    ("(src1 + src0)", Presubtract::Add),
    ("(1 - src0)", Presubtract::Invert),
];

pub(super) const TESTS: &Names<Test> =
    &[("==", Test::Zero), ("<", Test::Negative), (">=", Test::NotNegative), ("!=", Test::NotZero)];

pub(super) const CONDITIONS: &Names<u8> =
    &[("never", Flow::NEVER), ("false", Flow::IF_FALSE), ("true", Flow::IF_TRUE), ("always", Flow::ALWAYS)];

pub(super) const COUNTERS: &Names<Counters> =
    &[("keep", Counters::Keep), ("decrement", Counters::Decrement), ("increment", Counters::Increment)];

pub(super) const SWITCHES: &Names<bool> = &[("no", false), ("yes", true)];

/// A flow-control instruction is written as the nearest of these, and the fields in which it differs.
pub(super) const FLOW_PATTERNS: &Names<Flow> = &[
    ("JUMP", Flow::new(FlowOp::Jump, Flow::ALWAYS)),
    ("IF", Flow::if_then(0)),
    ("ELSE", Flow::otherwise()),
    ("ENDIF", Flow::end_if(1)),
    ("BGNLOOP", Flow::begin_loop()),
    ("ENDLOOP", Flow::end_loop()),
    ("BRK", Flow::escape(FlowOp::Break, Flow::ALWAYS, 0)),
    ("CONT", Flow::escape(FlowOp::Continue, Flow::ALWAYS, 0)),
];

impl AluOp {
    /// The name in a listing, such as `MAD`.
    pub fn name(self) -> &'static str {
        name_of(ALU_OPS, self)
    }
}

impl FetchOp {
    /// The name in a listing, such as `TXP`.
    pub fn name(self) -> &'static str {
        name_of(FETCH_OPS, self)
    }
}

impl Slot {
    pub(crate) fn name(self) -> &'static str {
        name_of(SLOTS, self)
    }
}
