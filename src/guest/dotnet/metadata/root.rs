//! The root of the metadata, which lists its streams, and the heaps among those (II.24.2).

use super::schema::{TABLE_COUNT, Table, Token};
use super::tables::{self, Layout, Sizes};
use crate::dotnet::image::Image;
use crate::dotnet::version::known_version;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use std::cell::OnceCell;
use std::ops::Range;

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
    pub const ALL: [Heap; 4] = [Heap::Strings, Heap::UserStrings, Heap::Blobs, Heap::Guids];

    pub fn name(self) -> &'static str {
        ["#Strings", "#US", "#Blob", "#GUID"][self as usize]
    }
}

pub struct StreamHeader {
    pub name: String,
    /// Its bytes in the file.
    pub stored: Range<u64>,
}

impl StreamHeader {
    pub fn has_tables(&self) -> bool {
        self.name == "#~" || self.name == "#-"
    }
}

/// The runtime has two readers of metadata, which look for a stream in different ways. Obfuscators
/// add decoy streams that mislead a tool that follows the wrong one.
#[derive(Clone, Copy, PartialEq)]
pub enum StreamRules {
    /// Names must match exactly, and the last stream of a name is used.
    Compressed,
    /// Letter case is ignored, and the first stream of a name is used.
    Editable,
}

impl StreamRules {
    fn of(streams: &[StreamHeader]) -> Self {
        let is_editable = streams.iter().any(|stream| matches!(&*stream.name, "#-" | "#Schema"));
        if is_editable { StreamRules::Editable } else { StreamRules::Compressed }
    }

    pub fn is_called(self, stream: &StreamHeader, name: &str) -> bool {
        match self {
            StreamRules::Compressed => stream.name == name,
            StreamRules::Editable => stream.name.eq_ignore_ascii_case(name),
        }
    }

    fn find<'a>(self, streams: &'a [StreamHeader], name: &str) -> Option<&'a StreamHeader> {
        let mut namesakes = streams.iter().filter(|stream| self.is_called(stream, name));
        if self == StreamRules::Editable { namesakes.next() } else { namesakes.next_back() }
    }
}

/// For each row of a table, the number of the TypeDef that it is in, or 0.
pub struct Relations {
    pub fields: Vec<u32>,
    pub methods: Vec<u32>,
    pub types: Vec<u32>,
}

pub struct Metadata {
    pub(super) bytes: Vec<u8>,
    /// The file offset of `bytes`.
    pub(super) start: u64,
    /// The file offset of the count of streams. The bytes before it are copied unchanged when the
    /// metadata is written again.
    pub(super) directory: u64,
    pub streams: Vec<StreamHeader>,
    pub(super) rules: StreamRules,
    pub(super) heaps: [Range<u64>; 4],
    pub(super) tables: Range<u64>,
    pub(super) sizes: Sizes,
    pub(super) layouts: [Layout; TABLE_COUNT],
    pub(super) relations: OnceCell<Relations>,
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

    /// The heap that has the names of all types and members.
    pub fn names(&self) -> &[u8] {
        self.heap(Heap::Strings, 0).map_or(&[], |heap| heap.rest())
    }

    pub(super) fn parse(bytes: Vec<u8>, start: u64) -> Result<Self> {
        let mut root = Reader::new(&bytes, start);
        if root.bytes(4)? != MAGIC {
            return Err(Error::at(start, "it does not begin with BSJB"));
        }
        known_version(start + 4, "its format", [root.u16()?, root.u16()?], [1, 1])?;
        root.skip(4)?;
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
            streams.push(StreamHeader { name, stored: start + offset..start + offset + size });
        }
        let rules = StreamRules::of(&streams);
        let heaps = Heap::ALL.map(|heap| {
            rules.find(&streams, heap.name()).map_or(start..start, |found| found.stored.clone())
        });
        let tables = streams.iter().rfind(|stream| stream.has_tables());
        let tables = tables.ok_or_else(|| Error::at(directory, "it has no tables"))?.stored.clone();
        let stream = &bytes[(tables.start - start) as usize..(tables.end - start) as usize];
        let all_wide = rules == StreamRules::Editable && rules.find(&streams, "#JTD").is_some();
        let (sizes, layouts) = tables::read(Reader::new(stream, tables.start), all_wide)?;
        Ok(Metadata {
            bytes,
            start,
            directory,
            streams,
            rules,
            heaps,
            tables,
            sizes,
            layouts,
            relations: OnceCell::new(),
        })
    }

    /// The bytes at these file offsets, which must lie inside the metadata.
    #[inline]
    pub(super) fn slice(&self, range: &Range<u64>) -> &[u8] {
        &self.bytes[(range.start - self.start) as usize..(range.end - self.start) as usize]
    }

    /// A heap from `index` to its end.
    pub(super) fn heap(&self, heap: Heap, index: u32) -> Option<Reader<'_>> {
        let stored = &self.heaps[heap as usize];
        let rest = self.slice(stored).get(index as usize..)?;
        Some(Reader::new(rest, stored.start + u64::from(index)))
    }

    /// The string that `ldstr` loads. It is UTF-16, followed by one byte that is not part of the
    /// text.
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

    /// The bytes in the file of the tables beyond those of ECMA-335, if it declares any.
    pub fn other_tables(&self) -> Option<Range<u64>> {
        let known_end = self.stored(Table::ALL[TABLE_COUNT - 1]).end;
        self.sizes.has_other_tables.then_some(known_end..self.tables.end)
    }

    /// The bytes of a table in the file.
    pub fn stored(&self, table: Table) -> Range<u64> {
        let layout = &self.layouts[table as usize];
        layout.start..layout.start + u64::from(self.count(table)) * u64::from(layout.row_size)
    }
}
