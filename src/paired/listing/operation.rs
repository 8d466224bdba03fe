//! Reads what one line of a listing says about an instruction.

use alloc::format;
use alloc::vec::Vec;

use super::names::*;
use crate::front::letters::{self, ANY_CASE};
use crate::front::mnemonic::strip_suffix;
use crate::front::scanner::Scanner;
use crate::paired::{Address, Argument, Coordinate, Fetch, FetchOp, Flow, Half, Pair};
use crate::program::{Channel, Literal, Mask, Omod, Select, Swizzle, Test};
use crate::{Error, Span, limits};

pub(super) fn one_of<T: Copy>(scanner: &mut Scanner<'_>, names: &Names<T>) -> Result<T, Error> {
    names.iter().find(|(name, _)| eat_phrase(scanner, name)).map(|entry| entry.1).ok_or_else(|| {
        let choices: Vec<_> = names.iter().map(|(name, _)| format!("`{name}`")).collect();
        scanner.expected(&format!("one of {}", choices.join(", ")))
    })
}

/// Takes the words and punctuation of `phrase` if they are next, however they are spaced.
fn eat_phrase(scanner: &mut Scanner<'_>, phrase: &str) -> bool {
    let (mut ahead, mut rest) = (*scanner, phrase);
    while let Some(&first) = rest.as_bytes().first() {
        let word = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if !if word == 0 { ahead.eat(first) } else { ahead.eat_keyword(&rest[..word]) } {
            return false;
        }
        rest = rest[word.max(1)..].trim_start();
    }
    *scanner = ahead;
    true
}

pub(super) fn register(scanner: &mut Scanner<'_>, file: &str) -> Result<u16, Error> {
    if !scanner.eat_keyword(file) {
        return Err(scanner.expected(&format!("`{file}[n]`")));
    }
    match file {
        "texture" => scanner.subscript("texture units", limits::TEXTURE_UNITS),
        _ => scanner.subscript("registers", limits::REGISTERS),
    }
}

pub(super) fn optional_mask(scanner: &mut Scanner<'_>) -> Result<Mask, Error> {
    if scanner.eat(b'.') { letters::mask(scanner, ANY_CASE) } else { Ok(Mask::XYZW) }
}

/// A letter for each of `lanes`.
fn swizzle(scanner: &mut Scanner<'_>, lanes: Mask) -> Result<Swizzle, Error> {
    let start = scanner.here();
    let word = scanner.word();
    let select = |letter: char| Select::ALL.into_iter().find(|it| it.letter().eq_ignore_ascii_case(&letter));
    let mut swizzle = Swizzle::UNUSED;
    let mut letters = word.chars().map(select);
    let is_whole = lanes.iter().all(|lane| letters.next().flatten().map(|it| swizzle[lane] = it).is_some());
    if !is_whole || word.len() != lanes.len() {
        return Err(scanner.error(start, format!("this swizzle needs {} of `xyzw01H_`", lanes.len())));
    }
    Ok(swizzle)
}

/// Takes `name=` if it is next.
fn setting(scanner: &mut Scanner<'_>, name: &str) -> Result<bool, Error> {
    if scanner.eat_keyword(name) { scanner.expect(b'=').map(|()| true) } else { Ok(false) }
}

/// Takes one of the keywords if it is next, and sets its flag.
fn flag(scanner: &mut Scanner<'_>, flags: &mut [(&str, &mut bool)]) -> bool {
    flags.iter_mut().find(|(name, _)| scanner.eat_keyword(name)).map(|(_, flag)| **flag = true).is_some()
}

/// The first line of a pair: its addresses and presubtracts, then its flags.
pub(super) fn sources(scanner: &mut Scanner<'_>) -> Result<Pair, Error> {
    let mut pair = Pair::default();
    let mut given = [Mask::NONE; 4];
    while let (start, Some(slot)) = (scanner.here(), scanner.eat_one_of(SLOTS)) {
        let lanes = optional_mask(scanner)?;
        if ![Mask::XYZ, Mask::W, Mask::XYZW].contains(&lanes) || given[slot as usize].intersects(lanes) {
            return Err(
                scanner.error(start, "a source has two halves, `.xyz` and `.w`, and each is given once")
            );
        }
        given[slot as usize] |= lanes;
        scanner.expect(b'=')?;
        let halves = [(&mut pair.rgb, Mask::XYZ), (&mut pair.alpha, Mask::W)];
        let halves = halves.into_iter().filter(|it| it.1.intersects(lanes)).map(|it| it.0);
        if (slot as usize) < 3 {
            let address = address(scanner)?;
            halves.for_each(|half| half.sources[slot as usize] = address);
        } else {
            let presubtract = one_of(scanner, PRESUBTRACTS)?;
            halves.for_each(|half| half.presubtract = presubtract);
        }
        scanner.eat(b',');
    }
    let Pair { is_output, waits, nop_after, .. } = &mut pair;
    let flags = &mut [("OUT", is_output), ("SEM_WAIT", waits), ("NOP", nop_after)];
    while flag(scanner, flags) {}
    Ok(pair)
}

fn address(scanner: &mut Scanner<'_>) -> Result<Address, Error> {
    let start = scanner.here();
    if scanner.at_digit() || scanner.peek() == Some(b'.') {
        let value = scanner.float()?;
        let literal = (0..128).map(Literal::from_code).find(|literal| literal.value() == value);
        let message = "an inline constant is (1 + m/8) times a power of two, from 1/64 to 480";
        literal.map(Address::Literal).ok_or_else(|| scanner.error(start, message))
    } else if scanner.eat_keyword("const") {
        scanner.subscript("constants", limits::REGISTERS).map(Address::Const)
    } else if scanner.eat_keyword("temp") {
        scanner.subscript("temporaries", limits::REGISTERS).map(Address::Temp)
    } else {
        Err(scanner.expected("`temp[n]`, `const[n]` or an inline constant"))
    }
}

/// One unit's line. Its destinations say which unit it is.
#[derive(Default)]
pub(super) struct UnitLine {
    pub lanes: Mask,
    half: Half,
    writes_depth: bool,
    alu_result: Option<(Channel, Test)>,
    span: Span,
}

/// Reads an ALU operation, if one is next.
pub(super) fn unit(scanner: &mut Scanner<'_>) -> Option<Result<UnitLine, Error>> {
    let start = scanner.here();
    let (name, saturate) = strip_suffix(scanner.peek_word(), "_SAT");
    let &(_, op) = ALU_OPS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    scanner.word();
    let mut line = UnitLine { half: Half { op, saturate, ..Half::default() }, ..UnitLine::default() };
    Some(line.read(scanner, start).map(|()| line))
}

impl UnitLine {
    fn read(&mut self, scanner: &mut Scanner<'_>, start: Span) -> Result<(), Error> {
        while let Some(channels) = self.destination(scanner)? {
            self.lanes |= channels;
        }
        self.span = scanner.since(start);
        self.lanes = match self.lanes {
            Mask::NONE => return Err(scanner.expected("a destination, or `none.xyz` or `none.w`")),
            Mask::W => Mask::W,
            lanes if !lanes.contains(Channel::W) => Mask::XYZ,
            _ => {
                return Err(Error::syntax(
                    self.span,
                    "a line is one unit's: it writes within `.xyz`, or `.w`",
                ));
            }
        };
        if matches!(scanner.peek(), Some(b'*' | b'/')) {
            let (at, divides) = (scanner.here(), scanner.take(1) == "/");
            let factor = scanner.decimal()?;
            self.half.omod = Omod::from_factor(if divides { 1.0 / factor } else { factor })
                .ok_or_else(|| scanner.error(at, "omod multiplies or divides by 2, 4 or 8"))?;
        }
        let mut count = 0;
        while count < 3 && scanner.eat(b',') {
            self.half.arguments[count] = argument(scanner, self.lanes)?;
            count += 1;
        }
        let needed = self.half.op.argument_count();
        if count < needed {
            return Err(scanner.expected(&format!("{needed} arguments for {}", self.half.op.name())));
        }
        loop {
            if setting(scanner, "disable_omod")? {
                self.half.disables_omod = Some(one_of(scanner, SWITCHES)?);
            } else if setting(scanner, "idle_temp")? {
                self.half.idle_register = scanner.index("temporaries", 256)? as u8;
            } else if self.half.output.is_empty() && setting(scanner, "idle_color")? {
                self.half.target = scanner.index("colour targets", limits::COLOR_TARGETS)? as u8;
            } else {
                return Ok(());
            }
        }
    }

    /// Reads a destination of a kind that has not come yet, and gives its channels.
    fn destination(&mut self, scanner: &mut Scanner<'_>) -> Result<Option<Mask>, Error> {
        let half = &mut self.half;
        Ok(Some(if half.write.is_empty() && scanner.eat_keyword("temp") {
            half.register = scanner.subscript("temporaries", limits::REGISTERS)?;
            half.write = optional_mask(scanner)?;
            half.write
        } else if half.output.is_empty() && scanner.eat_keyword("color") {
            half.target = scanner.subscript("colour targets", limits::COLOR_TARGETS)? as u8;
            half.output = optional_mask(scanner)?;
            half.output
        } else if eat_phrase(scanner, "depth.w") {
            self.writes_depth = true;
            Mask::W
        } else if self.alu_result.is_none() && eat_phrase(scanner, "aluresult(") {
            let lane = letters::channel(scanner, ANY_CASE)?;
            self.alu_result = Some((lane, one_of(scanner, TESTS)?));
            scanner.expect(b'0')?;
            scanner.expect(b')')?;
            lane.into()
        } else if scanner.eat_keyword("none") {
            optional_mask(scanner)?
        } else {
            return Ok(None);
        }))
    }

    /// Gives the operation to its half of `pair`, which has its sources already.
    pub fn join(self, pair: &mut Pair) -> Result<(), Error> {
        if self.alu_result.is_some() && pair.alu_result.is_some() {
            return Err(Error::invalid(self.span, "only one unit can set the ALU result"));
        }
        let half = if self.lanes == Mask::W { &mut pair.alpha } else { &mut pair.rgb };
        *half = Half { sources: half.sources, presubtract: half.presubtract, ..self.half };
        pair.writes_depth |= self.writes_depth;
        pair.alu_result = pair.alu_result.or(self.alu_result);
        pair.is_output |= self.writes_depth || !self.half.output.is_empty();
        Ok(())
    }
}

fn argument(scanner: &mut Scanner<'_>, lanes: Mask) -> Result<Argument, Error> {
    let (negate, abs) = (scanner.eat(b'-'), scanner.eat(b'|'));
    let slot = one_of(scanner, SLOTS)?;
    scanner.expect(b'.')?;
    let swizzle = swizzle(scanner, lanes)?;
    if abs {
        scanner.expect(b'|')?;
    }
    Ok(Argument { slot, swizzle, abs, negate })
}

pub(super) fn fetch(scanner: &mut Scanner<'_>, op: FetchOp) -> Result<Fetch, Error> {
    let optional_swizzle = |scanner: &mut Scanner<'_>| {
        if scanner.eat(b'.') { swizzle(scanner, Mask::XYZW) } else { Ok(Swizzle::IDENTITY) }
    };
    let mut fetch = Fetch::new(op, 0);
    if op != FetchOp::Kil {
        (fetch.register, fetch.write) = (register(scanner, "temp")?, optional_mask(scanner)?);
    }
    for source in &mut fetch.sources[..op.source_count()] {
        if op != FetchOp::Kil {
            scanner.expect(b',')?;
        }
        *source = Coordinate { register: register(scanner, "temp")?, swizzle: optional_swizzle(scanner)? };
    }
    if op != FetchOp::Kil || scanner.peek() == Some(b',') {
        scanner.expect(b',')?;
        (fetch.unit, fetch.texel) = (register(scanner, "texture")? as u8, optional_swizzle(scanner)?);
    }
    let Fetch { unscaled, waits_for_alu, waits, acquires, .. } = &mut fetch;
    let flags = &mut [
        ("UNSCALED", unscaled),
        ("ALU_WAIT", waits_for_alu),
        ("SEM_WAIT", waits),
        ("SEM_ACQUIRE", acquires),
    ];
    while flag(scanner, flags) {}
    Ok(fetch)
}

/// The fields in which a flow-control instruction differs from its pattern.
pub(super) fn flow(scanner: &mut Scanner<'_>, mut flow: Flow) -> Result<Flow, Error> {
    loop {
        if setting(scanner, "when")? {
            flow.condition = if scanner.at_digit() {
                scanner.index("conditions", 256)? as u8
            } else {
                one_of(scanner, CONDITIONS)?
            };
        } else if setting(scanner, "on_stay")? {
            flow.on_stay = one_of(scanner, COUNTERS)?;
        } else if setting(scanner, "on_jump")? {
            flow.on_jump = one_of(scanner, COUNTERS)?;
        } else if setting(scanner, "pop")? {
            flow.pop_count = scanner.index("branches to leave", 32)? as u8;
        } else if let Some((_, switch)) =
            flow_switches(&mut flow).into_iter().find(|it| scanner.eat_keyword(it.0))
        {
            scanner.expect(b'=')?;
            *switch = one_of(scanner, SWITCHES)?;
        } else if scanner.eat_keyword("SEM_WAIT") {
            flow.waits = true;
        } else {
            return Ok(flow);
        }
    }
}
