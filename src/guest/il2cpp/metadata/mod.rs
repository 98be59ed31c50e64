//! `global-metadata.dat`: tables of rows, read in place.

mod header;
mod implied;
mod layout;
mod links;
mod rows;
pub mod version;

pub use header::MAGIC;
pub use layout::{Column, LAYOUTS, OWN_GENERICS, SPECS, Table};
pub use rows::{Metadata, MethodRef, Row};

use crate::model::Result;

impl Metadata {
    /// Reads the header, and checks the references between the tables.
    pub fn read(file: Vec<u8>) -> Result<Self> {
        let (versions, tables) = header::read(&file)?;
        let mut metadata =
            Metadata { file, tables, versions, renumbered: false, implied: Default::default() };
        implied::restore(&mut metadata)?;
        links::verify(&metadata)?;
        // Unity 6000.6 renumbered the kinds of reference but kept the versions 106 and 107 of Unity
        // 6000.5. Only a vtable slot of the new kind 2 reveals it.
        let mut kinds =
            metadata.rows(Table::VtableSlots).map(|slot| slot.get(Column::Target) >> 29);
        metadata.renumbered = metadata.version() >= OWN_GENERICS
            || metadata.version() >= 106.0 && kinds.any(|kind| kind == 2);
        if metadata.version() == 106.0 {
            metadata.versions = vec![if metadata.renumbered { 106.1 } else { 106.0 }];
        }
        Ok(metadata)
    }
}
