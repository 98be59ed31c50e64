//! `global-metadata.dat`: tables of rows, read in place.

mod header;
mod layout;
mod links;
pub mod version;

pub use header::MAGIC;
pub use layout::{Field, LAYOUTS, Table};

use super::limits::MAX_TEXT;
use crate::model::{Error, Result};
use crate::reader::Reader;
use header::{Place, Shape};
use layout::Link;
use std::borrow::Cow;
use std::ops::Range;
use version::Version;

pub struct Metadata {
    file: Vec<u8>,
    shapes: Vec<Shape>,
    /// Whether the kinds of reference to a method are 2 and 5, not 3 and 6.
    renumbered: bool,
    /// The versions that it may be. There is at least one, and they differ only in the binary.
    pub versions: Vec<Version>,
}

/// What a vtable slot or an attribute refers to.
pub enum MethodRef {
    Definition(u32),
    /// One of the binary's method specs.
    Instance(u32),
}

impl Metadata {
    pub fn read(file: Vec<u8>) -> Result<Self> {
        let (versions, shapes) = header::read(&file)?;
        let mut metadata = Metadata { file, shapes, versions, renumbered: false };
        links::verify(&metadata)?;
        // Unity 6000.6 took one kind of reference out, under the number 106 and then 107, which 6000.5 uses too.
        let mut kinds = metadata.rows(Table::VtableSlots).map(|slot| slot.get(Field::Target) >> 29);
        metadata.renumbered = metadata.version() >= 106.0 && kinds.any(|kind| kind == 2);
        if metadata.version() == 106.0 {
            metadata.versions = vec![if metadata.renumbered { 106.1 } else { 106.0 }];
        }
        Ok(metadata)
    }

    pub fn version(&self) -> Version {
        self.versions[0]
    }

    pub fn size(&self) -> u64 {
        self.file.len() as u64
    }

    pub fn header_size(&self) -> u64 {
        Reader::new(&self.file[8..], 8).u32().map_or(0, u64::from)
    }

    fn shape(&self, table: Table) -> &Shape {
        &self.shapes[table as usize]
    }

    pub fn count(&self, table: Table) -> u32 {
        self.shape(table).rows
    }

    /// The bytes of a table.
    pub fn bytes(&self, table: Table) -> Reader<'_> {
        let shape = self.shape(table);
        Reader::new(&self.file[shape.offset..][..shape.size], shape.offset as u64)
    }

    pub fn row(&self, table: Table, index: u32) -> Option<Row<'_>> {
        let shape = self.shape(table);
        (index < shape.rows).then_some(Row { metadata: self, shape, index })
    }

    pub fn rows(&self, table: Table) -> Rows<'_> {
        Rows { metadata: self, shape: self.shape(table), range: 0..self.count(table) }
    }

    /// One value of each row. In the sandbox this is several times faster than going through [`Row`]s.
    fn column(&self, table: Table, place: Place) -> impl Iterator<Item = u32> {
        let rows = self.rows(table);
        rows.bytes().rest().chunks_exact(rows.shape.row_size.max(1)).map(move |row| place.read(row))
    }

    /// Where a literal runs to the start of the next, one more row ends the last.
    pub fn literals(&self) -> Rows<'_> {
        let mut rows = self.rows(Table::Literals);
        rows.range.end = rows.range.end.saturating_sub((self.version() >= 35.0).into());
        rows
    }

    /// None for an empty slot, which an abstract method leaves.
    pub fn method_ref(&self, encoded: u32) -> Option<MethodRef> {
        let index = (encoded & 0x1fff_ffff) >> u32::from(self.version() >= 27.0);
        match (encoded >> 29) + u32::from(self.renumbered) {
            3 => Some(MethodRef::Definition(index)),
            6 => Some(MethodRef::Instance(index)),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Rows<'a> {
    metadata: &'a Metadata,
    shape: &'a Shape,
    range: Range<u32>,
}

impl<'a> Rows<'a> {
    /// All their bytes.
    pub fn bytes(&self) -> Reader<'a> {
        let start = self.shape.offset + self.range.start as usize * self.shape.row_size;
        Reader::new(&self.metadata.file[start..][..self.len() * self.shape.row_size], start as u64)
    }

    pub fn size(&self) -> u64 {
        (self.len() * self.shape.row_size) as u64
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Row<'a>> {
        Some(Row { metadata: self.metadata, shape: self.shape, index: self.range.nth(n)? })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range.size_hint()
    }
}

impl ExactSizeIterator for Rows<'_> {}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    metadata: &'a Metadata,
    shape: &'a Shape,
    pub index: u32,
}

impl<'a> Row<'a> {
    pub fn size(self) -> u64 {
        self.shape.row_size as u64
    }

    fn offset(self) -> usize {
        self.shape.offset + self.index as usize * self.shape.row_size
    }

    /// An error that names this row.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::at(self.offset() as u64, message).within(format_args!(
            "row {} of the {}",
            self.index,
            self.shape.table.title()
        ))
    }

    fn read(self, place: Place) -> u32 {
        place.read(&self.metadata.file[self.offset()..])
    }

    fn optional(self, place: Place) -> Option<u32> {
        Some(self.read(place)).filter(|&value| value != place.none())
    }

    /// 0 if this version lacks the column.
    pub fn get(self, field: Field) -> u32 {
        self.read(self.shape.places[field as usize])
    }

    /// None if it is all ones, or if this version lacks the column.
    pub fn index_in(self, field: Field) -> Option<u32> {
        self.optional(self.shape.places[field as usize])
    }

    /// The row of `table` that a column points at.
    pub fn follow(self, field: Field, table: Table) -> Option<Row<'a>> {
        self.metadata.row(table, self.index_in(field)?)
    }

    /// The rows of `table` that this row owns.
    pub fn list(self, table: Table) -> Rows<'a> {
        let range = self.shape.links.iter().find_map(|&(place, link)| match link {
            Link::List(target, count) if target == table => {
                Some(self.read(place)..self.read(place) + self.get(count))
            }
            Link::Run(target) if target == table => {
                let next = self.metadata.row(self.shape.table, self.index + 1);
                Some(
                    self.read(place)
                        ..next.map_or(self.metadata.count(table), |next| next.read(place)),
                )
            }
            _ => None,
        });
        let range = range.filter(|range| !range.is_empty()).unwrap_or(0..0);
        Rows { metadata: self.metadata, shape: self.metadata.shape(table), range }
    }

    /// The generic parameters of a type or a method.
    pub fn generic_parameters(self) -> impl Iterator<Item = Row<'a>> {
        let container = self.follow(Field::Container, Table::GenericContainers);
        container.into_iter().flat_map(|container| container.list(Table::GenericParameters))
    }

    pub fn raw_text(self, field: Field) -> &'a [u8] {
        let names = self.metadata.bytes(Table::Names).rest();
        let rest = self.index_in(field).map_or(&[][..], |start| &names[start as usize..]);
        let rest = &rest[..rest.len().min(MAX_TEXT)];
        &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
    }

    pub fn text(self, field: Field) -> Cow<'a, str> {
        let bytes = self.raw_text(field);
        // The strict check is several times faster than the lossy one.
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    pub fn name(self) -> Cow<'a, str> {
        self.text(Field::Name)
    }

    pub fn is_struct(self) -> bool {
        self.get(Field::Traits) & 1 != 0
    }

    /// For an enum, the index of the type that it is stored as.
    pub fn underlying(self) -> Option<u32> {
        let field = if self.metadata.version() >= 35.0 { Field::Parent } else { Field::Underlying };
        self.index_in(field).filter(|_| self.get(Field::Traits) & 2 != 0)
    }
}
