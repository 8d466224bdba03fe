//! One instruction: where it ends, its opcode, and the operands that the passes look at.

use alloc::format;

use super::{BlockId, Kind, Name, Span, Token, ValueId};
use crate::amdgpu::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Alloca,
    Call,
    Gep,
    Phi,
    /// `bitcast` or `addrspacecast`.
    PointerCast,
    Select,
    Store,
    Terminator,
    /// A fence, a debug record or a use-list order: known, and without a result.
    Note,
    /// Any other instruction that is known to give a value.
    Value,
    Unknown,
}

impl Opcode {
    /// The opcode that a word names, and the fewest operands that it takes.
    pub(super) fn of(word: Token) -> (Opcode, usize) {
        match word.bytes() {
            b"alloca" => (Opcode::Alloca, 1),
            b"call" => (Opcode::Call, 1),
            b"getelementptr" => (Opcode::Gep, 1),
            b"phi" => (Opcode::Phi, 1),
            b"bitcast" | b"addrspacecast" => (Opcode::PointerCast, 1),
            b"select" => (Opcode::Select, 3),
            b"store" => (Opcode::Store, 2),
            b"unreachable" => (Opcode::Terminator, 0),
            b"ret" | b"br" | b"switch" | b"indirectbr" | b"invoke" | b"callbr" | b"resume" => {
                (Opcode::Terminator, 1)
            }
            b"fence" | b"uselistorder" | [b'#', b'd', b'b', b'g', ..] => (Opcode::Note, 1),
            b"load" | b"fneg" | b"freeze" | b"trunc" | b"zext" | b"sext" | b"fptrunc" | b"fpext"
            | b"fptoui" | b"fptosi" | b"uitofp" | b"sitofp" | b"ptrtoint" | b"inttoptr" => (Opcode::Value, 1),
            b"add" | b"sub" | b"mul" | b"udiv" | b"sdiv" | b"urem" | b"srem" | b"fadd" | b"fsub"
            | b"fmul" | b"fdiv" | b"frem" | b"shl" | b"lshr" | b"ashr" | b"and" | b"or" | b"xor"
            | b"icmp" | b"fcmp" | b"extractelement" | b"extractvalue" | b"atomicrmw" => (Opcode::Value, 2),
            b"insertelement" | b"insertvalue" | b"shufflevector" | b"cmpxchg" => (Opcode::Value, 3),
            _ => (Opcode::Unknown, 0),
        }
    }
}

pub struct Instruction<'a> {
    pub span: Span<'a>,
    /// Everything after the opcode.
    pub tail: Span<'a>,
    pub opcode: Opcode,
    pub result: Option<ValueId>,
    pub block: BlockId,
}

/// A direct call.
pub struct Call<'a> {
    pub callee: Token<'a>,
    pub arguments: Span<'a>,
    /// The attributes that follow the arguments.
    pub attributes: Span<'a>,
}

impl<'a> Call<'a> {
    /// Finds `@name(...)` in a call or in a function's header.
    pub(super) fn find(span: Span<'a>) -> Option<Self> {
        let callee = span.outer().find(|token| token.kind() == Kind::Global)?;
        let open = span.after(callee).first().filter(|open| open.is("("))?;
        Some(Call { callee, arguments: open.inside(), attributes: span.after(open) })
    }

    pub fn name(&self) -> Name<'a> {
        Name::of(self.callee)
    }
}

impl<'a> Instruction<'a> {
    /// Reads the instruction with which `span` starts, and returns it with the rest of the span.
    pub(super) fn parse(span: Span<'a>, block: BlockId) -> Result<(Self, Span<'a>)> {
        let skipped = if span.first().is_some_and(is_assigned) { 2 } else { 0 };
        let word = span.outer().skip(skipped).find(|word| !word.is_any(&["tail", "musttail", "notail"]));
        let word = word.filter(|&word| can_be_opcode(word)).ok_or_else(|| match word {
            Some(word) => span.error(format!("expected an instruction, found `{word}`")),
            None => span.error("expected an instruction"),
        })?;
        let (opcode, fewest) = Opcode::of(word);

        let mut previous = word;
        let mut commas = 0;
        let (tail, rest) = span.after(word).split_at(|token| {
            commas += usize::from(token.kind() == Kind::Comma);
            starts_instruction(token, core::mem::replace(&mut previous, token))
        });
        let operands = commas + usize::from(!tail.is_empty());
        if operands < fewest || tail.last().is_some_and(|last| last.kind() == Kind::Comma) {
            return Err(span.error(format!("this `{word}` lacks an operand")));
        }
        if opcode == Opcode::Call && !tail.has_word("(") {
            return Err(span.error("this `call` has no argument list"));
        }
        let span = rest.first().map_or(span, |next| span.before(next));
        Ok((Instruction { span, tail, opcode, result: None, block }, rest))
    }

    /// The `%name` to which it assigns.
    pub fn result_name(&self) -> Option<Token<'a>> {
        self.span.first().filter(|first| first.kind() == Kind::Local)
    }

    /// Whether it is known to give a value, which takes a number even if the text shows none.
    pub(super) fn gives_value(&self) -> bool {
        match self.opcode {
            Opcode::Call => !self.tail.has_word("void"),
            Opcode::Store | Opcode::Terminator | Opcode::Note | Opcode::Unknown => false,
            _ => true,
        }
    }

    /// The operands between commas, without the metadata attachments.
    pub fn operands(&self) -> impl Iterator<Item = Span<'a>> + use<'a> {
        self.tail
            .list()
            .take_while(|operand| operand.first().is_none_or(|first| first.kind() != Kind::Metadata))
    }

    /// The names that follow the word `label`.
    pub(super) fn targets(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        self.tail.tokens().filter(|token| token.is("label")).filter_map(Token::next)
    }

    pub fn call(&self) -> Option<Call<'a>> {
        (self.opcode == Opcode::Call).then(|| Call::find(self.tail))?
    }

    /// The pointer from which a GEP or a cast derives its result, or through which a store writes.
    pub fn pointer(&self) -> Option<Token<'a>> {
        let position = match self.opcode {
            Opcode::PointerCast => 0,
            Opcode::Gep | Opcode::Store => 1,
            _ => return None,
        };
        self.operands().nth(position)?.split_type().1.first()
    }
}

/// Whether a token is the left side of `name = ...`.
pub(super) fn is_assigned(token: Token) -> bool {
    token.kind() != Kind::Open && token.next().is_some_and(|next| next.kind() == Kind::Equals)
}

fn can_be_opcode(token: Token) -> bool {
    matches!(token.kind(), Kind::Word | Kind::Hash)
        && matches!(token.bytes(), [b'a'..=b'z', ..] | [b'#', b'a'..=b'z', ..])
}

/// LLVM ignores line breaks, but they are the only sign of where an unknown instruction starts.
fn starts_instruction(token: Token, previous: Token) -> bool {
    match token.kind() {
        Kind::Label => true,
        Kind::Local => is_assigned(token),
        Kind::Word | Kind::Hash => match token.bytes() {
            b"call" | b"tail" | b"musttail" | b"notail" | b"store" | b"fence" | b"br" | b"switch"
            | b"ret" | b"unreachable" => true,
            _ => {
                token.starts_line()
                    && can_be_opcode(token)
                    && previous.kind() != Kind::Comma
                    && !token.is_any(&["to", "unwind", "cleanup", "catch", "filter"])
            }
        },
        _ => false,
    }
}
