//! Programs of any length, in the shapes that could make a pass slower than linear.

use r300c::{Program, limits};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Each instruction reads the one before.
    Chain,
    /// Half of the instructions are independent and live at once, and a tree then combines them.
    Wide,
    /// Branches inside branches as deep as is accepted, and then again.
    Nested,
    /// Each instruction reads a constant of its own.
    Constants,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Chain, Self::Wide, Self::Nested, Self::Constants];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// A program of `length` instructions, or a few less, of which none is dead.
    pub fn program(self, length: usize) -> Program {
        let steps = length - 2;
        let body: String = match self {
            Self::Chain => "MAD temp[0], temp[0], temp[0].yzxw, input[0]\n".repeat(steps),
            Self::Wide => wide(steps / 2),
            Self::Nested => {
                let depths = (0..steps / 3).step_by(limits::NESTING).map(|done| steps / 3 - done);
                depths.map(|left| nested(left.min(limits::NESTING))).collect()
            }
            Self::Constants => (0..steps).map(|step| constants(step, steps)).collect(),
        };
        format!("MOV temp[0], input[1]\n{body}MOV output[0], temp[0]").parse().unwrap()
    }
}

/// `temp[n]` is the parent of `temp[2n + 1]` and `temp[2n + 2]`.
fn wide(leaves: usize) -> String {
    let leaf = |n: usize| {
        // No two leaves have the same operands.
        let (input, a, b) = (n % 16, n / 16 % 32, n / 512 % 32);
        format!("CMP temp[{n}], input[{input}], const[{a}], -const[{b}]\n")
    };
    let parent = |n: usize| format!("MAX temp[{n}], temp[{}], temp[{}]\n", 2 * n + 1, 2 * n + 2);
    (leaves - 1..2 * leaves - 1).map(leaf).chain((0..leaves - 1).rev().map(parent)).collect()
}

fn nested(depth: usize) -> String {
    "IF temp[0].x\nMAD temp[0], temp[0], temp[0].yzxw, input[0]\n".repeat(depth) + &"ENDIF\n".repeat(depth)
}

/// Even steps read a draw-time vector, and odd ones a number.
fn constants(step: usize, steps: usize) -> String {
    let (declaration, swizzle) = match step % 2 {
        0 => (String::new(), ""),
        _ => (format!("const[{step}] = {{ {} 0 0 0 }}\n", 1.1 + step as f32 / steps as f32), ".x"),
    };
    format!("{declaration}MAD temp[0], temp[0], temp[0].yzxw, const[{step}]{swizzle}\n")
}
