//! Metadata with its binary, if there is one, and the lookups that neither stores.

use super::binary::Binary;
use super::limits::{MAX_DEPTH, MAX_TEXT};
use super::metadata::{Field, Metadata, Row, Table};
use std::cell::OnceCell;
use std::collections::HashMap;

/// `Il2CppTypeDefinitionSizes`.
pub struct Sizes {
    /// With the header of an object, even for a struct.
    pub instance: u32,
    /// When it is marshalled. None if it cannot be.
    pub native: Option<u32>,
    pub statics: u32,
    pub thread_statics: u32,
}

pub struct Program<'a> {
    pub metadata: &'a Metadata,
    pub binary: Option<Binary>,
    /// For each type definition, the length of its namespace and its full name.
    names: OnceCell<Vec<(usize, String)>>,
    /// The definition of each type that is a definition's own.
    definitions: OnceCell<HashMap<u32, u32>>,
}

impl<'a> Program<'a> {
    pub fn new(metadata: &'a Metadata, binary: Option<Binary>) -> Self {
        Program { metadata, binary, names: OnceCell::new(), definitions: OnceCell::new() }
    }

    /// ``System.Collections.Generic.List`1/Enumerator``.
    pub fn full_name(&self, definition: Row) -> &str {
        &self.names.get_or_init(|| full_names(self.metadata))[definition.index as usize].1
    }

    /// The namespace of the outermost type, and the rest of the full name.
    pub fn split_name(&self, definition: Row) -> (&str, &str) {
        let (length, name) =
            &self.names.get_or_init(|| full_names(self.metadata))[definition.index as usize];
        (&name[..*length], &name[length + usize::from(*length > 0)..])
    }

    /// `System.String.Concat`.
    pub fn method_name(&self, method: Row) -> String {
        let owner =
            method.follow(Field::Owner, Table::Types).map_or("?", |owner| self.full_name(owner));
        [owner, ".", &method.name()].concat()
    }

    /// All that the metadata alone knows of an index into the binary's types.
    pub fn definition_with_type(&self, index: u32) -> Option<Row<'a>> {
        let all = || {
            self.metadata.rows(Table::Types).map(|row| (row.get(Field::Type), row.index)).collect()
        };
        self.metadata.row(Table::Types, *self.definitions.get_or_init(all).get(&index)?)
    }

    /// None without the binary, and for a generic definition, whose instances are laid out when the game runs.
    pub fn sizes(&self, definition: Row) -> Option<Sizes> {
        let binary =
            self.binary.as_ref().filter(|_| definition.index_in(Field::Container).is_none())?;
        let address = binary.registrations.type_sizes.pointer(&binary.file.image, definition.index);
        let [instance, native, statics, thread_statics] =
            [0, 1, 2, 3].map(|at| binary.file.image.u32(address, at));
        let native = Some(native).filter(|&size| size != u32::MAX);
        (address != 0).then_some(Sizes { instance, native, statics, thread_statics })
    }

    /// Of the field at `position` in its type. None as for [`Self::sizes`], and for a thread's static field.
    pub fn field_offset(&self, definition: Row, position: usize) -> Option<u32> {
        let binary =
            self.binary.as_ref().filter(|_| definition.index_in(Field::Container).is_none())?;
        let address =
            binary.registrations.field_offsets.pointer(&binary.file.image, definition.index);
        Some(binary.file.image.u32(address, position as u64))
            .filter(|&offset| address != 0 && offset >> 31 == 0)
    }
}

fn full_names(metadata: &Metadata) -> Vec<(usize, String)> {
    let mut outer = vec![None; metadata.count(Table::Types) as usize];
    for definition in metadata.rows(Table::Types) {
        for nested in
            definition.list(Table::NestedTypes).filter_map(|row| row.index_in(Field::Target))
        {
            outer[nested as usize] = Some(definition);
        }
    }
    let name = |definition: Row| {
        let chain = std::iter::successors(Some(definition), |row| outer[row.index as usize]);
        let chain: Vec<Row> = chain.take(MAX_DEPTH).collect();
        let mut name = chain[chain.len() - 1].text(Field::Namespace).into_owned();
        let namespace = name.len();
        for (depth, row) in chain.iter().rev().enumerate() {
            match depth {
                0 if namespace == 0 => {}
                0 => name.push('.'),
                _ if name.len() > MAX_TEXT => break,
                _ => name.push('/'),
            }
            name.push_str(&row.name());
        }
        (namespace, name)
    };
    metadata.rows(Table::Types).map(name).collect()
}
