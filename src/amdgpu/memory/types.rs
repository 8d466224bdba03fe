//! Reads a type and lays it out.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::str;

use super::data_layout::{DataLayout, Pointer};
use crate::amdgpu::error::Result;
use crate::amdgpu::ir::{Instruction, Kind, Module, Name, Span, Token};

const MAX_TYPE_DEPTH: usize = 128;

/// A type of fixed size. Sizes are in bytes.
pub struct Type {
    /// The allocation size, padding included.
    pub size: u64,
    pub align: u64,
    /// The size as Mesa counts it.
    pub reference_size: u64,
    pub shape: Shape,
    depth: usize,
}

pub enum Shape {
    Scalar {
        bits: u64,
    },
    Pointer(Pointer),
    /// An array or a vector of this element.
    Sequence(Rc<Type>),
    /// Each field, with its offset.
    Struct(Vec<(u64, Rc<Type>)>),
}

/// `None` for a type that is unknown, has no fixed size, or is too large to count.
type Laid = Option<Rc<Type>>;

impl Type {
    fn padded(bytes: u64, align: u64, reference_size: u64, shape: Shape) -> Laid {
        let depth = match &shape {
            Shape::Sequence(element) => element.depth + 1,
            Shape::Struct(fields) => fields.iter().map(|(_, field)| field.depth + 1).max().unwrap_or(0),
            _ => 0,
        };
        Some(Rc::new(Type {
            size: bytes.checked_next_multiple_of(align)?,
            align,
            reference_size,
            shape,
            depth,
        }))
    }

    fn scalar(bits: u64, align: u64) -> Laid {
        Type::padded(bits.div_ceil(8), align, bits / 8, Shape::Scalar { bits })
    }
}

pub struct Types<'a> {
    layout: DataLayout,
    definitions: &'a BTreeMap<Name<'a>, Span<'a>>,
    named: BTreeMap<Name<'a>, Laid>,
    /// The named types whose definitions are being read.
    open: Vec<Name<'a>>,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        let layout = DataLayout::new(module.data_layout)?;
        Ok(Types { layout, definitions: &module.types, named: BTreeMap::new(), open: Vec::new() })
    }

    /// The type that an `alloca` allocates or that a GEP steps through.
    pub fn of_first_operand(&mut self, instruction: &Instruction<'a>) -> Result<Laid> {
        let flags = ["inalloca", "swifterror", "inbounds", "nusw", "nuw"];
        self.leading(instruction.tail.split_at(|word| !word.is_any(&flags)).1)
    }

    /// The type with which a span starts.
    pub fn leading(&mut self, span: Span<'a>) -> Result<Laid> {
        self.read(span.split_type().0, 0)
    }

    fn read(&mut self, span: Span<'a>, depth: usize) -> Result<Laid> {
        let too_deep = || span.limit("nested types", MAX_TYPE_DEPTH);
        let first = span.first().ok_or_else(|| span.error("expected a type"))?;
        let laid = match first.bytes() {
            _ if depth > MAX_TYPE_DEPTH => return Err(too_deep()),
            _ if first.is("ptr") || span.has_word("*") => self.pointer(span),
            b"{" => self.structure(first, false, depth)?,
            b"<" | b"[" => match first.inside().first() {
                Some(brace) if brace.is("{") && first.is("<") => self.structure(brace, true, depth)?,
                _ => self.sequence(first, depth)?,
            },
            _ if first.kind() == Kind::Local => self.named(first, depth)?,
            _ => self.scalar(first),
        };
        // Remembered named types add depth that the recursion does not see.
        if laid.as_ref().is_some_and(|laid| laid.depth > MAX_TYPE_DEPTH) { Err(too_deep()) } else { Ok(laid) }
    }

    fn scalar(&self, word: Token) -> Laid {
        let bits = match word.bytes() {
            b"half" | b"bfloat" => 16,
            b"float" => 32,
            b"double" => 64,
            b"x86_fp80" => 80,
            b"fp128" | b"ppc_fp128" => 128,
            other => {
                let bits = str::from_utf8(other).ok()?.strip_prefix('i')?.parse().ok()?;
                return Type::scalar(bits, self.layout.integer_align(bits));
            }
        };
        Type::scalar(bits, self.layout.float_align(bits))
    }

    /// Either `ptr addrspace(5)` or `float addrspace(5)*`, whose pointee does not matter.
    fn pointer(&self, span: Span) -> Laid {
        let mut suffix = span.tokens().rev();
        let skipped = usize::from(span.last()?.is("*"));
        let space = match (suffix.nth(skipped + 1), suffix.nth(1)) {
            (Some(number), Some(word)) if word.is("addrspace") => number.unsigned()?,
            _ => 0,
        };
        let pointer = self.layout.pointer(space);
        Type::padded(
            pointer.bits.div_ceil(8),
            pointer.align,
            if space == 6 { 4 } else { 8 },
            Shape::Pointer(pointer),
        )
    }

    fn sequence(&mut self, open: Token<'a>, depth: usize) -> Result<Laid> {
        let inside = open.inside();
        let (length, times) = match (inside.first(), inside.outer().nth(1)) {
            (Some(length), Some(times)) if times.is("x") => (length.unsigned(), times),
            _ => return Err(open.error("expected a length, `x` and a type between these brackets")),
        };
        let Some(length) = length else { return Ok(None) };
        Ok(self.read(inside.after(times), depth + 1)?.and_then(|element| {
            let (bytes, align) = match element.shape {
                Shape::Scalar { bits } | Shape::Pointer(Pointer { bits, .. }) if open.is("<") => {
                    let bits = bits.checked_mul(length)?;
                    (bits.div_ceil(8), self.layout.vector_align(bits))
                }
                _ => (element.size.checked_mul(length)?, element.align),
            };
            Type::padded(
                bytes,
                align,
                element.reference_size.saturating_mul(length),
                Shape::Sequence(element),
            )
        }))
    }

    fn structure(&mut self, brace: Token<'a>, packed: bool, depth: usize) -> Result<Laid> {
        let fields =
            brace.inside().list().map(|field| self.read(field, depth + 1)).collect::<Result<Vec<_>>>()?;
        let lay_out = || {
            let (mut end, mut widest, mut placed) = (0u64, 1, Vec::new());
            for field in fields {
                let field = field?;
                let align = if packed { 1 } else { field.align };
                let offset = end.checked_next_multiple_of(align)?;
                (end, widest) = (offset.checked_add(field.size)?, widest.max(align));
                placed.push((offset, field));
            }
            let align = if packed { 1 } else { widest.max(self.layout.least_struct_align()) };
            Type::padded(end, align, 0, Shape::Struct(placed))
        };
        Ok(lay_out())
    }

    fn named(&mut self, token: Token<'a>, depth: usize) -> Result<Laid> {
        let name = Name::of(token);
        if let Some(laid) = self.named.get(&name) {
            return Ok(laid.clone());
        }
        let definition =
            *self.definitions.get(&name).ok_or_else(|| token.error(format!("`{token}` is not a type")))?;
        if self.open.contains(&name) {
            return Err(token.error(format!("the type `{token}` contains itself")));
        }
        self.open.push(name.clone());
        let laid = self.read(definition, depth + 1)?;
        self.open.pop();
        self.named.insert(name, laid.clone());
        Ok(laid)
    }
}
