//! The costs and weights behind every heuristic. They were tuned on real shaders; any values give right code.

/// What Mesa's model charges for a block of lookups, in cycles.
pub const LOOKUP_LATENCY: usize = 30;

// Flattening, in instructions.

/// The most work in the two arms of a branch that R500 flattens. The branch itself takes three or four.
pub const MAX_FLATTENED_WORK: u32 = 12;
/// The most ops in an arm that is run before its `IF`, which saves the `ELSE`.
pub const MAX_CHEAP_ARM: u32 = 2;

// Combining and placement, in sixths of an instruction.

/// An operation on the RGB unit, which is the busy one.
pub const RGB_OP: u32 = 6;
/// An operation on the alpha unit, which is idle half of the time.
pub const ALPHA_OP: u32 = 3;
/// An operation that either unit can take.
pub const SCALAR_OP: u32 = 4;

/// A copy of one lane into an alpha channel.
pub const COPY_TO_ALPHA: u32 = 3;
/// Tying a scalar to an RGB channel, so that it can no longer go to the idle unit.
pub const TIE_SCALAR_TO_RGB: u32 = 2;
/// The same for a reciprocal or the like, which then takes both units.
pub const TIE_TRANSCENDENTAL_TO_RGB: u32 = 6;
/// What is charged, in eighths, of a copy that other readers may use too, and of one that serves one reader.
pub const SHARED_COPY_EIGHTHS: u32 = 6;
pub const PRIVATE_COPY_EIGHTHS: u32 = 8;
/// What stands in for a copy's cost until an order that needs it would win.
pub const UNPRICED_COPY: u32 = 1;
/// Reading a sum, or a sum's operand, through a swizzle that a presubtract lacks.
pub const LOST_PRESUBTRACT: u32 = 4;

/// Computing one lane by itself: if its channel is fixed; if it is only read alone; and if it is read with the
/// others, with free swizzles and without.
pub const SPLIT_FIXED_LANE: u32 = 6;
pub const SPLIT_SCALAR_LANE: u32 = 3;
pub const SPLIT_SWIZZLED_LANE: u32 = 4;
pub const SPLIT_VECTOR_LANE: u32 = 5;
/// Computing every lane by itself, besides the lanes' own costs.
pub const SPLIT_ALL_LANES: u32 = 2;

/// On R300, leaving a result in other channels than its reader wants: a coordinate in any other order, a sum
/// rotated, any other vector rotated, and a vector mirrored.
pub const MISPLACED_COORDINATE: u32 = 6;
pub const ROTATED_SUM: u32 = 3;
pub const ROTATED_VECTOR: u32 = 0;
pub const MIRRORED_VECTOR: u32 = 1;

/// The most readers of a vector sum, and of a scalar one, that becomes a presubtract. Each keeps both operands alive.
pub const MAX_VECTOR_PRESUBTRACT_READERS: u32 = 8;
pub const MAX_SCALAR_PRESUBTRACT_READERS: u32 = 6;

// Scheduling. An op's priority is its height, less what follows.

/// How many ready ops are looked at.
pub const WINDOW: usize = 12;
/// What each op adds to the height of a chain.
pub const OP_HEIGHT: i32 = 16;
/// For needing a `NOP` after the previous instruction.
pub const NOP_PENALTY: i32 = 200;
/// For each place that it is behind in the source's order.
pub const ORDER_WEIGHT: i32 = 1;
/// For each third of a register beyond what the source's order would keep live.
pub const PRESSURE_WEIGHT: i32 = 32;
/// The thirds of a register by which that may be exceeded for free.
pub const PRESSURE_SLACK: i32 = 3;
/// How many instructions of independent work must be left for ops that wait for a lookup to be held back.
pub const MIN_HIDING_WORK: i32 = 4;
/// By how much an op that waits for a lookup must be below the leader's height to be held back in any case.
pub const STALL_SLACK: i32 = 16;

// Fitting.

/// The source instructions that may be compiled again for a program that is one instruction too long. Each
/// further instruction leaves a quarter.
pub const NUDGE_WORK: usize = 800;
/// The same for a user who has asked for hoisting, and so puts fitting before compile time.
pub const NUDGE_WORK_WITH_HOISTING: usize = 4000;
/// How many decisions each of those attempts changes.
pub const NUDGED_DECISIONS: usize = 8;
