//! The tables of a file whose header has been read, and their rows.

use super::header::{StoredColumn, StoredTable};
use super::layout::{Column, Link, Table};
use super::version::Version;
use crate::il2cpp::limits::MAX_TEXT;
use crate::model::Error;
use crate::reader::Reader;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub struct Metadata {
    pub(super) file: Vec<u8>,
    pub(super) tables: Vec<StoredTable>,
    /// Whether references to methods use the kinds 2 and 5, as from Unity 6000.6 on, instead of 3
    /// and 6.
    pub(super) renumbered: bool,
    pub(super) implied: Implied,
    /// The versions that the file may have. There is at least one, and only the binary can tell
    /// them apart.
    pub versions: Vec<Version>,
}

/// What `implied.rs` has worked out.
#[derive(Default)]
pub struct Implied {
    /// For each table with implied tokens, the first row of every image, sorted. It is empty in older versions.
    pub starts: Vec<Vec<u32>>,
    /// The row of the generated methods of each type that has some.
    pub generated: HashMap<u32, u32>,
}

/// What a vtable slot or an attribute refers to.
pub enum MethodRef {
    Definition(u32),
    /// One of the binary's method specs.
    Instance(u32),
}

impl Metadata {
    pub fn version(&self) -> Version {
        self.versions[0]
    }

    pub fn size(&self) -> u64 {
        self.file.len() as u64
    }

    pub fn header_size(&self) -> u64 {
        Reader::new(&self.file[8..], 8).u32().map_or(0, u64::from)
    }

    pub(super) fn stored(&self, table: Table) -> &StoredTable {
        &self.tables[table as usize]
    }

    pub fn count(&self, table: Table) -> u32 {
        self.stored(table).rows
    }

    /// The bytes of a table.
    pub fn bytes(&self, table: Table) -> Reader<'_> {
        let stored = self.stored(table);
        Reader::new(&self.file[stored.offset..][..stored.size], stored.offset as u64)
    }

    pub fn row(&self, table: Table, index: u32) -> Option<Row<'_>> {
        let stored = self.stored(table);
        (index < stored.rows).then_some(Row { metadata: self, stored, index })
    }

    pub fn rows(&self, table: Table) -> Rows<'_> {
        Rows { metadata: self, stored: self.stored(table), range: 0..self.count(table), more: 0..0 }
    }

    /// Yields one column of every row. In the sandbox this is several times faster than going
    /// through [`Row`]s.
    pub(super) fn values(&self, table: Table, place: StoredColumn) -> impl Iterator<Item = u32> {
        let rows = self.rows(table);
        rows.bytes()
            .rest()
            .chunks_exact(rows.stored.row_size.max(1))
            .map(move |row| place.read(row))
    }

    /// The rows of the string literals. From version 35 on, the table has one more row, which only
    /// marks the end of the last literal.
    pub fn literals(&self) -> Rows<'_> {
        let mut rows = self.rows(Table::Literals);
        rows.range.end = rows.range.end.saturating_sub((self.version() >= 35.0).into());
        rows
    }

    /// Decodes a reference to a method. The vtable slot of an abstract method is empty, and gives
    /// `None`.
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
    stored: &'a StoredTable,
    range: Range<u32>,
    /// The generated methods of a type, which follow its own but lie apart from them.
    more: Range<u32>,
}

impl<'a> Rows<'a> {
    /// All their bytes, if they lie together.
    pub fn bytes(&self) -> Reader<'a> {
        let start = self.stored.offset + self.range.start as usize * self.stored.row_size;
        Reader::new(
            &self.metadata.file[start..][..self.range.len() * self.stored.row_size],
            start as u64,
        )
    }

    pub fn size(&self) -> u64 {
        (self.len() * self.stored.row_size) as u64
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Row<'a>> {
        let left = self.range.len();
        let index = self.range.nth(n).or_else(|| self.more.nth(n - left))?;
        Some(Row { metadata: self.metadata, stored: self.stored, index })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let length = self.range.len() + self.more.len();
        (length, Some(length))
    }
}

impl ExactSizeIterator for Rows<'_> {}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    metadata: &'a Metadata,
    stored: &'a StoredTable,
    pub index: u32,
}

impl<'a> Row<'a> {
    pub fn size(self) -> u64 {
        self.stored.row_size as u64
    }

    pub(super) fn offset(self) -> usize {
        self.stored.offset + self.index as usize * self.stored.row_size
    }

    /// An error that names this row.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::at(self.offset() as u64, message).within(format_args!(
            "row {} of the {}",
            self.index,
            self.stored.table.title()
        ))
    }

    fn read(self, place: StoredColumn) -> u32 {
        place.read(&self.metadata.file[self.offset()..])
    }

    fn optional(self, place: StoredColumn) -> Option<u32> {
        Some(self.read(place)).filter(|&value| value != place.none())
    }

    /// The number in a column, or 0 if this version lacks the column.
    pub fn get(self, column: Column) -> u32 {
        self.read(self.stored.places[column as usize])
    }

    /// The index in a column, or `None` if it is all ones or this version lacks the column.
    pub fn index_in(self, column: Column) -> Option<u32> {
        self.optional(self.stored.places[column as usize])
    }

    pub fn token(self) -> u32 {
        let implied = self.metadata.implied_token(self.stored.table, self.index);
        implied.unwrap_or_else(|| self.get(Column::Token))
    }

    /// Where its list of `table` says that it starts, whether or not that is true.
    pub(super) fn list_start(self, table: Table) -> Option<u32> {
        let is_it = |link: &Link| matches!(link, Link::List(target, _) if *target == table);
        self.optional(self.stored.links.iter().find(|(_, link)| is_it(link))?.0)
    }

    /// The row of `table` that a column points at.
    pub fn follow(self, column: Column, table: Table) -> Option<Row<'a>> {
        self.metadata.row(table, self.index_in(column)?)
    }

    /// The rows of `table` that this row owns.
    pub fn list(self, table: Table) -> Rows<'a> {
        let range = self.stored.links.iter().find_map(|&(place, link)| match link {
            Link::List(target, count) if target == table => {
                Some(self.read(place)..self.read(place) + self.get(count))
            }
            Link::Run(target) if target == table => {
                let next = self.metadata.row(self.stored.table, self.index + 1);
                Some(
                    self.read(place)
                        ..next.map_or(self.metadata.count(table), |next| next.read(place)),
                )
            }
            _ => None,
        });
        let range = range.filter(|range| !range.is_empty()).unwrap_or(0..0);
        let is_of_methods = (self.stored.table, table) == (Table::Types, Table::Methods);
        let generated = is_of_methods.then(|| self.metadata.implied.generated.get(&self.index));
        let generated =
            generated.flatten().and_then(|&row| self.metadata.row(Table::GeneratedMethods, row));
        let more = generated.map_or(0..0, |row| row.list(table).range);
        Rows { metadata: self.metadata, stored: self.metadata.stored(table), range, more }
    }

    /// The generic parameters of a type or a method.
    pub fn generic_parameters(self) -> impl Iterator<Item = Row<'a>> {
        let container = self.follow(Column::Container, Table::GenericContainers);
        container.into_iter().flat_map(|container| container.list(Table::GenericParameters))
    }

    pub fn raw_text(self, column: Column) -> &'a [u8] {
        let names = self.metadata.bytes(Table::Names).rest();
        let rest = self.index_in(column).map_or(&[][..], |start| &names[start as usize..]);
        let rest = &rest[..rest.len().min(MAX_TEXT)];
        &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
    }

    pub fn text(self, column: Column) -> Cow<'a, str> {
        String::from_utf8_lossy(self.raw_text(column))
    }

    pub fn name(self) -> Cow<'a, str> {
        self.text(Column::Name)
    }

    pub fn is_struct(self) -> bool {
        self.get(Column::Traits) & 1 != 0
    }

    /// For an enum, the index of the type that it is stored as.
    pub fn underlying(self) -> Option<u32> {
        let column =
            if self.metadata.version() >= 35.0 { Column::Parent } else { Column::Underlying };
        self.index_in(column).filter(|_| self.get(Column::Traits) & 2 != 0)
    }
}
