//! The metadata of an assembly (ECMA-335 II.22 to II.24).
//!
//! [`Metadata::of`] reads it, [`Metadata::row`] gives the cells of a token, and `names.rs` says what things are called.

pub mod builder;
mod names;
mod relations;
mod row;
pub mod schema;
pub mod signature;
mod tables;

pub use names::{MAX_DEPTH, is_name_character};
pub use row::Row;
pub use schema::{Column, Table, Token};

use super::image::Image;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use relations::Relations;
use schema::TABLE_COUNT;
use std::cell::OnceCell;
use std::ops::Range;
use tables::{Layout, Sizes};

const MAGIC: &[u8] = b"BSJB";

/// The streams that hold what cells and instructions point to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Heap {
    Strings,
    UserStrings,
    Blobs,
    Guids,
}

impl Heap {
    const ALL: [Heap; 4] = [Heap::Strings, Heap::UserStrings, Heap::Blobs, Heap::Guids];

    pub fn name(self) -> &'static str {
        ["#Strings", "#US", "#Blob", "#GUID"][self as usize]
    }
}

pub struct Stream {
    pub name: String,
    /// Its bytes in the file.
    pub stored: Range<u64>,
}

impl Stream {
    pub fn has_tables(&self) -> bool {
        self.name == "#~" || self.name == "#-"
    }
}

pub struct Metadata {
    bytes: Vec<u8>,
    /// The file offset of `bytes`.
    start: u64,
    /// The file offset of the number of streams, which ends the part of the root that never changes.
    directory: u64,
    pub streams: Vec<Stream>,
    heaps: [Range<u64>; 4],
    tables: Range<u64>,
    sizes: Sizes,
    layouts: [Layout; TABLE_COUNT],
    relations: OnceCell<Relations>,
}

impl Metadata {
    /// Reads the metadata of an assembly, and none of its code or resources.
    pub fn of(input: &dyn Input) -> Result<Self> {
        Metadata::read(input, &Image::open(input)?)
    }

    pub fn read(input: &dyn Input, image: &Image) -> Result<Self> {
        let Range { start, end } = image.metadata;
        let bytes = input.read_exact(start, end - start, "the metadata")?;
        Metadata::parse(bytes, start).map_err(|error| error.within("the metadata"))
    }

    fn parse(bytes: Vec<u8>, start: u64) -> Result<Self> {
        let mut root = Reader::new(&bytes, start);
        if root.bytes(4)? != MAGIC {
            return Err(Error::at(start, "it does not begin with BSJB"));
        }
        root.skip(8)?;
        let version_length = root.u32()?;
        root.skip(version_length as usize)?;
        root.skip(2)?;
        let directory = root.offset();
        let mut streams = Vec::new();
        for _ in 0..root.u16()? {
            let header = root.offset();
            let (offset, size) = (u64::from(root.u32()?), u64::from(root.u32()?));
            let length = root.rest().iter().take(32).take_while(|&&byte| byte != 0).count();
            let name =
                String::from_utf8_lossy(&root.bytes((length + 4) & !3)?[..length]).into_owned();
            if offset + size > bytes.len() as u64 {
                return Err(Error::at(header, format!("the stream {name} runs past its end")));
            }
            streams.push(Stream { name, stored: start + offset..start + offset + size });
        }
        // Obfuscators repeat streams. The runtime takes the last.
        let last = |wanted: &dyn Fn(&Stream) -> bool| {
            streams.iter().rfind(|s| wanted(s)).map(|s| s.stored.clone())
        };
        let heaps = Heap::ALL
            .map(|heap| last(&|stream| stream.name == heap.name()).unwrap_or(start..start));
        let tables =
            last(&Stream::has_tables).ok_or_else(|| Error::at(directory, "it has no tables"))?;
        let stream = &bytes[(tables.start - start) as usize..(tables.end - start) as usize];
        let all_wide = streams.iter().any(|stream| stream.name == "#JTD");
        let (sizes, layouts) = tables::read(Reader::new(stream, tables.start), all_wide)?;
        Ok(Metadata {
            bytes,
            start,
            directory,
            streams,
            heaps,
            tables,
            sizes,
            layouts,
            relations: OnceCell::new(),
        })
    }

    /// Bytes of the file that are known to be in the metadata.
    #[inline]
    fn slice(&self, range: &Range<u64>) -> &[u8] {
        &self.bytes[(range.start - self.start) as usize..(range.end - self.start) as usize]
    }

    /// A heap from `index` to its end.
    fn heap(&self, heap: Heap, index: u32) -> Option<Reader<'_>> {
        let stored = &self.heaps[heap as usize];
        let rest = self.slice(stored).get(index as usize..)?;
        Some(Reader::new(rest, stored.start + u64::from(index)))
    }

    /// What `ldstr` loads: UTF-16, and then a byte that is not part of the text.
    pub fn user_string(&self, token: Token) -> Option<Reader<'_>> {
        let mut rest =
            self.heap(Heap::UserStrings, token.row()).filter(|_| token.0 >> 24 == Token::STRING)?;
        rest.blob().ok()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn count(&self, table: Table) -> u32 {
        self.sizes.rows[table as usize]
    }

    /// The bytes of a table in the file.
    pub fn stored(&self, table: Table) -> Range<u64> {
        let layout = &self.layouts[table as usize];
        layout.start..layout.start + u64::from(self.count(table)) * u64::from(layout.row_size)
    }

    /// The row of a token, if there is one.
    pub fn get(&self, token: Token) -> Option<Row<'_>> {
        let table = token.table()?;
        (1..=self.count(table)).contains(&token.row()).then(|| Row::new(self, table, token.row()))
    }

    pub fn row(&self, token: Token) -> Result<Row<'_>> {
        self.get(token)
            .ok_or_else(|| Error::at(self.tables.start, format!("the token {token} names nothing")))
    }

    pub fn rows(&self, table: Table) -> impl Iterator<Item = Row<'_>> {
        (1..self.count(table) + 1).map(move |number| Row::new(self, table, number))
    }

    /// The identity of this build, in the byte order of the `#GUID` heap.
    pub fn mvid(&self) -> Result<[u8; 16]> {
        self.row(Token::new(Table::Module, 1))?.guid(Column::Mvid)
    }

    /// The row with its name and version. A module that is no assembly has none.
    pub fn assembly(&self) -> Option<Row<'_>> {
        self.rows(Table::Assembly).next()
    }

    /// The simple name of the assembly, or else of the module.
    pub fn name(&self) -> Result<std::borrow::Cow<'_, str>> {
        self.assembly().map_or_else(|| self.row(Token::new(Table::Module, 1)), Ok)?.name()
    }
}
