//! Describes a .NET assembly: its facts, problems, sizes, items and listings.

mod bodies;
mod check;
mod disasm;
mod facts;
mod items;
mod ledger;
mod owners;
mod structure;

pub use bodies::Assembly;
pub use disasm::{render, select};
pub use facts::is_reference;

use crate::format::{Options, Want};
use crate::model::{Model, Result};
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
    Ok(model)
}
