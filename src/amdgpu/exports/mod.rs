//! Finds the parameter exports of a module, and carries out the plan for them.

mod effects;
mod placement;
mod rewrite;
mod site;

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::error::Result;
use super::ir::{Body, Kind, Module, Name};
use super::plan::{self, Export};
use super::{Options, Plan};
use placement::Places;
use site::{Intrinsic, Reader, Reading, Site};

/// Of parameters, of which a shader has 32.
const MAX_EXPORTS: usize = 1 << 12;

/// Why the exports of a module cannot be touched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// No function is a vertex shader.
    #[error("no function is defined as amdgpu_vs or amdgpu_gs")]
    NoEntry,
    /// More than one function is a vertex shader.
    #[error("more than one function is defined as amdgpu_vs or amdgpu_gs")]
    SeveralEntries,
    /// This function exports a parameter, and is not the entry function.
    #[error("{0} exports a parameter, and is not the entry function")]
    ExportOutsideEntry(String),
    /// The target or mask of an export is computed.
    #[error("the target or mask of an export is not a literal")]
    NotLiteral,
    /// An export intrinsic is named other than by a direct call.
    #[error("an export intrinsic is used other than by a direct call")]
    IndirectUse,
    /// The module lists the uses of its values, and a deletion would make the lists wrong.
    #[error("the module has uselistorder directives, which a deletion would make wrong")]
    UseListOrder,
}

pub struct Exports<'a> {
    module: &'a Module<'a>,
    entry: Option<&'a Body<'a>>,
    /// The parameter exports of the entry function, in text order.
    sites: Vec<Site<'a>>,
    obstacle: Option<Obstacle>,
}

impl<'a> Exports<'a> {
    pub fn find(module: &'a Module<'a>) -> Result<Self> {
        let mut shaders = module.vertex_shaders();
        let entry = shaders.next();
        let mut obstacle = match (entry, shaders.next()) {
            (None, _) => Some(Obstacle::NoEntry),
            (_, Some(_)) => Some(Obstacle::SeveralEntries),
            _ => module.has_use_list_order().then_some(Obstacle::UseListOrder),
        };
        let mut sites = Vec::new();
        let mut direct_mentions = 0;
        for function in &module.functions {
            direct_mentions += usize::from(Intrinsic::of(&function.signature.name()).is_some());
            let Some(body) = &function.body else { continue };
            let is_entry = entry.is_some_and(|entry| core::ptr::eq(entry, body));
            let mut reader = Reader::new(body);
            for id in 0..body.instructions.len() {
                let Some(reading) = reader.read(id)? else { continue };
                direct_mentions += 1;
                match reading {
                    Reading::Parameter(site) if sites.len() == MAX_EXPORTS => {
                        return Err(site.span.limit("parameter exports", MAX_EXPORTS));
                    }
                    Reading::Parameter(site) if is_entry => sites.push(site),
                    Reading::Parameter(_) => {
                        let name = function.signature.callee;
                        obstacle.get_or_insert_with(|| Obstacle::ExportOutsideEntry(name.to_string()));
                    }
                    Reading::NotLiteral => obstacle = obstacle.or(Some(Obstacle::NotLiteral)),
                    Reading::OtherTarget => {}
                }
            }
        }
        let globals = module.span.tokens().filter(|token| token.kind() == Kind::Global);
        if globals.filter_map(|token| Intrinsic::of(&Name::of(token))).count() > direct_mentions {
            obstacle.get_or_insert(Obstacle::IndirectUse);
        }
        Ok(Exports { module, entry, sites, obstacle })
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        self.obstacle.clone()
    }

    /// The new text of the module, and the plan that it follows.
    pub fn optimize(&self, options: &Options) -> Result<(Vec<u8>, Plan)> {
        let source = self.module.span.source();
        let exports = self.sites.iter().map(|site| site.export);
        let (Some(entry), None) = (self.entry, &self.obstacle) else {
            let opaque: Vec<_> = exports.map(|export| Export::opaque(export.slot)).collect();
            return Ok((source.to_vec(), plan::plan(&opaque, options)?));
        };
        let places = Places::new(self.module, entry, &self.sites);
        let (plan, groups) = plan::decide(&exports.collect::<Vec<_>>(), options, &places)?;
        Ok((rewrite::apply(source, &self.sites, &plan, &groups), plan))
    }
}
