//! A row of any table, and what its cells point to.

use super::schema::{Column, Kind, Table, Token};
use super::{Heap, Metadata};
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::borrow::Cow;
use std::ops::Range;

/// The runtime allows 1,023 bytes for the name of a type. Compilers go past that, though not nearly this far.
const MAX_NAME: usize = 1 << 14;

/// A row that exists.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub metadata: &'a Metadata,
    pub table: Table,
    pub number: u32,
}

impl<'a> Row<'a> {
    pub(super) fn new(metadata: &'a Metadata, table: Table, number: u32) -> Self {
        Row { metadata, table, number }
    }

    pub fn token(self) -> Token {
        Token::new(self.table, self.number)
    }

    pub fn next(self) -> Option<Row<'a>> {
        self.metadata.get(Token::new(self.table, self.number + 1))
    }

    /// Its bytes in the file.
    #[inline]
    pub fn stored(self) -> Range<u64> {
        let layout = &self.metadata.layouts[self.table as usize];
        let start = layout.start + u64::from(self.number - 1) * u64::from(layout.row_size);
        start..start + u64::from(layout.row_size)
    }

    #[inline]
    fn cell(self, position: usize) -> Range<u64> {
        let (start, cells) =
            (self.stored().start, &self.metadata.layouts[self.table as usize].cells);
        start + u64::from(cells[position])..start + u64::from(cells[position + 1])
    }

    #[inline]
    pub(super) fn value(self, position: usize) -> u32 {
        match *self.metadata.slice(&self.cell(position)) {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            _ => unreachable!("a cell has two bytes or four"),
        }
    }

    /// The number in a cell.
    #[inline]
    pub fn get(self, column: Column) -> u32 {
        self.value(self.table.position(column))
    }

    /// An error at a cell.
    #[cold]
    pub fn error(self, column: Column, message: &str) -> Error {
        let offset = self.cell(self.table.position(column)).start;
        Error::at(
            offset,
            format!("the {column:?} of {:?} row {} {message}", self.table, self.number),
        )
    }

    /// A string without the NUL that ends it.
    pub fn string(self, column: Column) -> Result<Reader<'a>> {
        let rest = self.metadata.heap(Heap::Strings, self.get(column));
        let mut rest = rest.ok_or_else(|| self.error(column, "is outside #Strings"))?;
        let length = memchr::memchr(0, &rest.rest()[..rest.rest().len().min(MAX_NAME)]);
        rest.take(length.ok_or_else(|| self.error(column, "has no end within 16 KiB"))?)
    }

    pub fn text(self, column: Column) -> Result<Cow<'a, str>> {
        Ok(String::from_utf8_lossy(self.string(column)?.rest()))
    }

    pub fn name(self) -> Result<Cow<'a, str>> {
        self.text(Column::Name)
    }

    pub fn blob(self, column: Column) -> Result<Reader<'a>> {
        match self.get(column) {
            // The heap may be missing if no blob has content.
            0 => Ok(Reader::new(&[], self.stored().start)),
            index => {
                let blob =
                    self.metadata.heap(Heap::Blobs, index).and_then(|mut rest| rest.blob().ok());
                blob.ok_or_else(|| self.error(column, "is outside #Blob"))
            }
        }
    }

    pub fn guid(self, column: Column) -> Result<[u8; 16]> {
        let Some(index) = self.get(column).checked_sub(1) else { return Ok([0; 16]) };
        let rest = self.metadata.heap(Heap::Guids, index.saturating_mul(16));
        rest.and_then(|mut rest| rest.array().ok())
            .ok_or_else(|| self.error(column, "is outside #GUID"))
    }

    /// The token in a column of indexes, whether or not it names a row.
    pub fn reference(self, column: Column) -> Option<Token> {
        let position = self.table.position(column);
        match self.table.columns()[position].1 {
            Kind::Index(table) => Some(Token::new(table, self.value(position))),
            Kind::Coded(choice) => choice.decode(self.value(position)),
            _ => None,
        }
    }

    /// The row that a column of indexes names.
    pub fn follow(self, column: Column) -> Result<Row<'a>> {
        let row = self.reference(column).and_then(|token| self.metadata.get(token));
        row.ok_or_else(|| self.error(column, "names no row"))
    }

    /// The same for a column that may name nothing.
    pub fn follow_optional(self, column: Column) -> Result<Option<Row<'a>>> {
        match self.reference(column) {
            Some(token) if token.row() == 0 => Ok(None),
            _ => self.follow(column).map(Some),
        }
    }

    /// The version of an Assembly or AssemblyRef row.
    pub fn version(self) -> [u16; 4] {
        [Column::Major, Column::Minor, Column::Build, Column::Revision]
            .map(|column| self.get(column) as u16)
    }
}
