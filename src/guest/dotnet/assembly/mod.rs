//! Describes a .NET assembly: its facts, problems, sizes, items and listings.

mod bodies;
mod candidates;
mod check;
mod disasm;
mod facts;
mod items;
mod ledger;
mod owners;
mod parts;
mod references;
mod structure;

pub use bodies::Assembly;
pub use disasm::{render, select};
pub use facts::is_reference;

use crate::format::{Options, Want};
use crate::model::{Error, Model, Result};
use crate::words::Words;
use candidates::Candidates;
use ledger::Ledger;

pub fn describe(assembly: &Assembly, want: Want, options: &Options) -> Result<Model> {
    let mut model = Model::default();
    facts::add(assembly, &mut model)?;
    match want {
        Want::Facts => {}
        Want::Check => check::assembly(assembly, &mut model),
        Want::Structure => {
            structure::add(assembly, &mut Ledger::new(assembly.input.size()), None, &mut model)
        }
        Want::Owners => owners::add(assembly, &mut model)?,
        Want::Items => items::add(assembly, options, &mut model),
    }
    if options.get("references").is_some()
        && model.facts.iter().any(|(key, _)| key == "stripped_methods")
    {
        model.problem(Error::new("its IL was stripped, so not all references are known"));
    }
    if let Some(words) = Words::of(options, assembly.metadata.names(), candidates::KEYWORDS)
        && let Some(candidates) = Candidates::of(assembly, &words)
    {
        references::add(assembly, &candidates, &mut model)?;
    }
    Ok(model)
}
