//! The top level of a module: functions, named types, attribute groups and the data layout.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::vec::Vec;

use super::instruction::is_assigned;
use super::{Body, Call, Kind, Name, Opcode, Span, Text, Token};
use crate::amdgpu::error::Result;

const MAX_FUNCTIONS: usize = 1 << 14;

pub struct Module<'a> {
    pub span: Span<'a>,
    pub functions: Vec<Function<'a>>,
    pub types: BTreeMap<Name<'a>, Span<'a>>,
    /// The contents of each attribute group, by its `#n`.
    pub attribute_groups: BTreeMap<&'a [u8], Span<'a>>,
    /// The string of `target datalayout`.
    pub data_layout: Option<Token<'a>>,
    /// Every statement that is not a function.
    pub others: Vec<Span<'a>>,
}

pub struct Function<'a> {
    pub span: Span<'a>,
    /// The linkage, calling convention and return type.
    pub prefix: Span<'a>,
    pub signature: Call<'a>,
    pub body: Option<Body<'a>>,
}

impl Function<'_> {
    fn is_vertex_shader(&self) -> bool {
        self.body.is_some() && self.prefix.outer().any(|word| word.is_any(&["amdgpu_vs", "amdgpu_gs"]))
    }

    /// Whether the hardware can start it. A convention given by number counts, to be safe.
    pub fn is_entry_point(&self) -> bool {
        let is_entry = |word: Token| match word.bytes() {
            b"amdgpu_gfx" | b"ccc" => false,
            word => word.starts_with(b"amdgpu_") || word.starts_with(b"cc") || word.ends_with(b"_kernel"),
        };
        self.body.is_some() && self.prefix.outer().any(is_entry)
    }
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a Text<'a>) -> Result<Self> {
        let mut module = Module {
            span: text.all(),
            functions: Vec::new(),
            types: BTreeMap::new(),
            attribute_groups: BTreeMap::new(),
            data_layout: None,
            others: Vec::new(),
        };
        let mut bodies = Vec::new();
        let mut rest = text.all();
        while let Some(first) = rest.first() {
            let mut statement = rest.split_at(|token| token != first && starts_statement(token)).0;
            if first.is_any(&["define", "declare"]) {
                if module.functions.len() == MAX_FUNCTIONS {
                    return Err(statement.limit("functions", MAX_FUNCTIONS));
                }
                let (function, body) = parse_header(statement)?;
                statement = function.span;
                module.functions.push(function);
                bodies.push(body);
            } else {
                module.add_statement(first, statement)?;
            }
            if let Some(stray) = statement.outer().find(|&token| starts_prose(token)) {
                return Err(stray
                    .error(format!("`{stray}` cannot start a line of LLVM IR; put `;` before a comment")));
            }
            rest = statement.last().map_or(rest, |last| rest.after(last));
        }
        if bodies.iter().all(Option::is_none) {
            return Err(module.span.error("expected LLVM IR that defines a function, but found no `define`"));
        }
        // Bodies come last, as a type may be defined after its use.
        let types = module.types.keys().cloned().collect();
        let mut instructions = 0;
        for (function, span) in module.functions.iter_mut().zip(bodies) {
            let Some(span) = span else { continue };
            let body = Body::parse(function.signature.arguments, span, &types, instructions)?;
            instructions += body.instructions.len();
            function.body = Some(body);
        }
        module.check_globals()?;
        Ok(module)
    }

    pub fn vertex_shaders(&self) -> impl Iterator<Item = &Body<'a>> {
        self.functions
            .iter()
            .filter(|function| function.is_vertex_shader())
            .flat_map(|function| &function.body)
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        self.span.tokens().any(|token| token.kind() == Kind::Word && token.is_any(words))
    }

    /// Whether a directive lists the uses of a value, which any deletion could make wrong.
    pub fn has_use_list_order(&self) -> bool {
        self.has_word(&["uselistorder", "uselistorder_bb"])
    }

    fn add_statement(&mut self, first: Token<'a>, statement: Span<'a>) -> Result<()> {
        self.others.push(statement);
        let mut words = statement.outer().skip(1);
        match (first.bytes(), [words.next(), words.next(), words.next()]) {
            (b"target", [Some(what), _, string]) if what.is("datalayout") => {
                let string = string.filter(|string| string.kind() == Kind::String);
                self.data_layout =
                    Some(string.ok_or_else(|| first.error("expected the data layout in quotes"))?);
            }
            (b"attributes", [Some(group), _, Some(open)]) => {
                self.attribute_groups.insert(group.bytes(), open.inside());
            }
            ([b'%', ..], [_, Some(word), Some(_)]) if word.is("type") => {
                let earlier = self.types.insert(Name::of(first), statement.after(word).split_type().0);
                if earlier.is_some() {
                    return Err(first.error(format!("the type `{first}` is defined twice")));
                }
            }
            _ if first.kind() == Kind::Local
                || !matches!(Opcode::of(first).0, Opcode::Unknown | Opcode::Note) =>
            {
                return Err(first.error("this instruction stands outside any function"));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_globals(&self) -> Result<()> {
        let variables = self.others.iter().filter_map(|statement| statement.first());
        let functions = self.functions.iter().map(|function| function.signature.callee);
        let mut defined = BTreeSet::new();
        for token in variables.filter(|first| first.kind() == Kind::Global).chain(functions) {
            if !defined.insert(Name::of(token)) {
                return Err(token.error(format!("`{token}` is defined twice")));
            }
        }
        // Recent LLVM declares an intrinsic at its first use.
        let is_known = |name: Name| name.text().starts_with(b"llvm.") || defined.contains(&name);
        let mut used = self.functions.iter().flat_map(|function| function.span.tokens());
        match used.find(|&token| token.kind() == Kind::Global && !is_known(Name::of(token))) {
            Some(token) => Err(token.error(format!("`{token}` is not defined"))),
            None => Ok(()),
        }
    }
}

fn starts_statement(token: Token) -> bool {
    match token.kind() {
        Kind::Local | Kind::Global | Kind::Metadata => is_assigned(token),
        Kind::Word => {
            token.is_any(&["define", "declare", "attributes", "source_filename", "module"])
                || token.is("target") && !token.is_followed_by("(")
                || token.bytes().starts_with(b"$") && is_assigned(token)
        }
        _ => false,
    }
}

/// Tells a title or a line of a log from a statement of a later LLVM, whose keywords are lower case.
fn starts_prose(token: Token) -> bool {
    token.starts_line()
        && (token.kind() == Kind::Label
            || matches!(token.bytes(), [b'A'..=b'Z' | b'/' | b'`' | b'=', ..] | b"#"))
}

/// Reads a function as far as its body, which is returned as a span.
fn parse_header(statement: Span<'_>) -> Result<(Function<'_>, Option<Span<'_>>)> {
    let mut signature =
        Call::find(statement).ok_or_else(|| statement.error("expected a function's `@name(parameters)`"))?;
    let prefix = statement.before(signature.callee);
    if !prefix.has_word("define") {
        return Ok((Function { span: statement, prefix, signature, body: None }, None));
    }
    let brace = find_body(signature.attributes)
        .ok_or_else(|| statement.error(format!("the definition of `{}` has no body", signature.callee)))?;
    signature.attributes = signature.attributes.before(brace);
    Ok((Function { span: statement.through(brace), prefix, signature, body: None }, Some(brace.inside())))
}

/// The first brace that is not part of a constant or of metadata.
fn find_body(mut rest: Span<'_>) -> Option<Token<'_>> {
    loop {
        let token = rest.outer().find(|token| token.is_any(&["{", "!", "prefix", "prologue"]))?;
        let skipped = match token.bytes() {
            b"{" => return Some(token),
            b"!" => rest.after(token),
            _ => rest.after(token).split_type().1,
        };
        rest = rest.after(skipped.first()?);
    }
}
