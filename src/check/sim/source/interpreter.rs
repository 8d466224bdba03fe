//! A source program, prepared for running.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::base::error::Error;
use crate::base::limits::LOOP_ROUNDS;
use crate::base::target::Target;
use crate::check::sim::quad::Results;
use crate::ir::program::{
    Constant, InputMeaning, Instruction, Mask, Opcode, OutputBinding, Program, Property, Register, Select,
    Shape, Source,
};
use crate::ir::state::StateKey;

/// As many rounds as two of the chip's loops can count, one inside the other.
pub(crate) const MAX_ROUNDS: usize = LOOP_ROUNDS * LOOP_ROUNDS;

/// A program whose registers are numbered densely and whose flow control is matched up.
#[derive(Clone, Debug)]
pub(crate) struct Interpreter {
    pub(super) code: Vec<Operation>,
    /// Each register that the code names, with its declared value if it is a constant.
    pub(super) registers: Vec<(Register, Option<Constant>)>,
    pub(super) outputs: Vec<(usize, OutputBinding)>,
    pub(super) key: StateKey,
    /// The inputs that are not read as the rasteriser delivers them.
    pub(super) corrected_inputs: Vec<(u16, InputMeaning)>,
    /// The channels of the results that reach a bound target.
    wanted: Results,
    /// The rounds after which a loop counts as endless.
    pub max_rounds: usize,
    /// How far from the truth a sine may be.
    pub sine_error: f64,
    /// Whether it runs what a pass has left. A select on NaN then takes an arm, as
    /// on the chips: flattening makes such selects in arms that no pixel takes.
    pub is_intermediate: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub instruction: Instruction,
    pub shape: Shape,
    /// The register of each operand, and the second register of its presubtract.
    pub sources: [[usize; 2]; 3],
    pub destination: usize,
    /// For an `IF` or an `ELSE`, the end of its arm. For an `ENDLOOP`, its `BGNLOOP`.
    pub partner: usize,
}

/// Where [`Register::AluResult`] is kept.
pub(super) const ALU_RESULT: usize = 0;

impl Interpreter {
    pub fn new(program: &Program) -> Result<Self, Error> {
        program.validate()?;
        let mut registers = Vec::new();
        let mut numbers = BTreeMap::new();
        let mut number = |register| {
            *numbers.entry(register).or_insert_with(|| {
                let declared =
                    if let Register::Const(index) = register { program.constant(index) } else { None };
                registers.push((register, declared));
                registers.len() - 1
            })
        };
        number(Register::AluResult);

        let mut code: Vec<Operation> = Vec::with_capacity(program.instructions().len());
        let mut open = Vec::new();
        for (at, instruction) in program.instructions().iter().enumerate() {
            let mut sources = [[0; 2]; 3];
            for (numbers, source) in sources.iter_mut().zip(instruction.sources()) {
                let second = source.presubtract.map_or(source.register, |(_, second)| second);
                *numbers = [number(source.register), number(second)];
            }
            let opcode = instruction.opcode;
            let mut partner = at;
            if matches!(opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop) {
                partner = open.pop().unwrap_or(at);
                code[partner].partner = at;
            }
            if matches!(opcode, Opcode::If | Opcode::Else | Opcode::BgnLoop) {
                open.push(at);
            }
            let destination = number(instruction.destination.register);
            let instruction = *instruction;
            code.push(Operation { instruction, shape: opcode.shape(), sources, destination, partner });
        }

        let outputs = registers.iter().enumerate().filter_map(|(number, (register, _))| match register {
            Register::Output(index) => Some((number, program.output(*index)?)),
            _ => None,
        });
        Ok(Self {
            outputs: outputs.collect(),
            code,
            registers,
            key: StateKey::new().completed_for(program),
            corrected_inputs: Vec::new(),
            wanted: Results { colors: [Mask::XYZW; 4], depth: true },
            max_rounds: MAX_ROUNDS,
            sine_error: 0.0,
            is_intermediate: false,
        })
    }

    /// What `program` computes under `key`, from the inputs as `target` delivers them.
    pub fn with_state(program: &Program, key: &StateKey, target: Target) -> Result<Self, Error> {
        let needs_correction = |meaning| match meaning {
            _ if program.has_property(Property::RawInputs) => false,
            InputMeaning::Face => target == Target::R500,
            meaning => meaning == InputMeaning::Position,
        };
        let meanings = program.inputs.iter().map(|(index, &meaning)| (index, meaning));
        let mut colors = [0, 1, 2, 3].map(|target| key.target(target));
        if key.color_to_all_targets() || program.has_property(Property::ColorToAllTargets) {
            colors = [
                colors.into_iter().fold(Mask::NONE, |all, one| all | one),
                Mask::NONE,
                Mask::NONE,
                Mask::NONE,
            ];
        }
        Ok(Self {
            key: key.completed_for(program),
            corrected_inputs: meanings.filter(|&(_, meaning)| needs_correction(meaning)).collect(),
            wanted: Results { colors, depth: key.depth_target() },
            ..Self::new(program)?
        })
    }

    /// Gives 0 for each derivative, as a chip without them can be asked to.
    pub fn zero_derivatives(&mut self) {
        for operation in &mut self.code {
            if matches!(operation.instruction.opcode, Opcode::Ddx | Opcode::Ddy) {
                operation.instruction.opcode = Opcode::Mov;
                operation.instruction.sources_mut()[0] = Source::fixed(Select::Zero);
            }
        }
    }

    pub fn results(&self) -> Results {
        let mut results = Results::default();
        for &(register, binding) in &self.outputs {
            let writes = self.code.iter().filter(|operation| operation.destination == register);
            let written =
                writes.fold(Mask::NONE, |all, operation| all | operation.instruction.destination.mask);
            match binding {
                OutputBinding::Color(_) if written.is_empty() => {}
                OutputBinding::Color(target) => {
                    let written = if self.key.alpha_to_one() { written | Mask::W } else { written };
                    results.colors[usize::from(target)] = written & self.wanted.colors[usize::from(target)];
                }
                OutputBinding::Depth(channel) => {
                    results.depth = written.contains(channel) && self.wanted.depth
                }
            }
        }
        results
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.code.iter().map(|operation| &operation.instruction)
    }
}
