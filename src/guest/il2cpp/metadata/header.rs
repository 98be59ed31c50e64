//! The header: which versions fit it, and where each table and column lies.

use super::layout::{COUNTED, Column, ColumnLayout, LAYOUTS, Link, SPECS, Table, Width};
use super::version::{self, KNOWN, Version};
use crate::model::{Error, Result};
use crate::reader::Reader;

pub const MAGIC: [u8; 4] = 0xfab1_1baf_u32.to_le_bytes();
/// Real versions are far below this, so a larger number means that the header is scrambled.
const ABSURD_VERSION: u32 = 1000;

/// Where a column lies in its row. The width is 0 if this version lacks the column.
#[derive(Clone, Copy, Default)]
pub struct StoredColumn {
    pub at: u8,
    pub width: u8,
}

impl StoredColumn {
    /// Reads the column from the bytes of a row. The value is 0 if the version lacks the column.
    #[inline(always)]
    pub fn read(self, row: &[u8]) -> u32 {
        match (self.width, &row[self.at.into()..]) {
            (4, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
            (2, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
            (1, &[a, ..]) => a.into(),
            _ => 0,
        }
    }

    /// The value that stands for no row: all ones.
    pub fn none(self) -> u32 {
        ((1u64 << (8 * self.width)) - 1) as u32
    }
}

/// A table as it is in one file.
pub struct StoredTable {
    pub table: Table,
    pub offset: usize,
    pub size: usize,
    pub rows: u32,
    pub row_size: usize,
    pub places: [StoredColumn; Column::Unread as usize + 1],
    pub links: Vec<(StoredColumn, Link)>,
}

/// What the header says of a table.
#[derive(Clone, Copy, Default)]
struct Declared {
    at: u64,
    offset: u32,
    size: u32,
    count: u32,
}

impl Declared {
    /// The width of an index into a table of the binary. The header does not count those, so it is
    /// worked out from a row that holds this many such indices, and `taken` other bytes.
    fn index_width(self, taken: u8, indices: u32) -> u8 {
        match self.size.checked_div(self.count).and_then(|row| row.checked_sub(taken.into())) {
            Some(rest) if rest == indices => 1,
            Some(rest) if rest == 2 * indices => 2,
            _ => 4,
        }
    }
}

/// The versions that fit the header, and the tables, which those versions agree on.
pub fn read(file: &[u8]) -> Result<(Vec<Version>, Vec<StoredTable>)> {
    let mut reader = Reader::new(file, 0);
    if reader.array().ok() != Some(MAGIC) {
        return Err(Error::at(
            0,
            "this is not IL2CPP metadata, or it is encrypted: the magic number is wrong",
        ));
    }
    let number = reader.u32()?;
    let (mut versions, mut found, mut errors) = (Vec::new(), None, Vec::new());
    for version in version::stored_as(number) {
        match read_tables(file, reader, version) {
            Ok(tables) => {
                versions.push(version);
                found = Some(tables);
            }
            Err(error) => errors.push(error),
        }
    }
    // If no version fits, the error of the one that read furthest is the most likely to name the
    // real cause.
    let error =
        || errors.into_iter().max_by_key(|error| error.0.offset).unwrap_or_else(|| unknown(number));
    Ok((versions, found.ok_or_else(error)?))
}

fn unknown(number: u32) -> Error {
    if number == 0 || number >= ABSURD_VERSION {
        let message =
            format!("the header is scrambled, as in a protected build: its version is {number}");
        return Error::at(4, message);
    }
    let mut known: Vec<_> = KNOWN.iter().map(|&version| (version as u32).to_string()).collect();
    known.dedup();
    Error::at(
        4,
        format!("metadata version {number} is not supported; these are: {}", known.join(", ")),
    )
}

fn altered(at: u64, what: String) -> Error {
    Error::at(at, format!("the header was altered, by protection or damage: {what}"))
}

fn read_tables(file: &[u8], mut reader: Reader, version: Version) -> Result<Vec<StoredTable>> {
    let mut declared = vec![Declared::default(); LAYOUTS.len()];
    for layout in LAYOUTS.iter().filter(|layout| layout.versions.has(version)) {
        let (at, offset, size) = (reader.offset(), reader.u32()?, reader.u32()?);
        let count = if version >= COUNTED { reader.u32()? } else { 0 };
        declared[layout.table as usize] = Declared { at, offset, size, count };
    }
    if u64::from(declared[0].offset) != reader.offset() {
        let (number, length) = (version as u32, declared[0].offset);
        return Err(altered(8, format!("no header of version {number} has {length} bytes")));
    }
    let tables = LAYOUTS.iter().map(|layout| lay_out(layout.table, version, &declared));
    let tables = tables.collect::<Result<Vec<_>>>()?;
    // There is one image for each assembly. Comparing the counts tells apart versions that differ
    // only in the size of these rows.
    let [images, assemblies] =
        [Table::Images, Table::Assemblies].map(|table| tables[table as usize].rows);
    if images != assemblies {
        let at = declared[Table::Assemblies as usize].at;
        return Err(altered(at, format!("it has {images} images for {assemblies} assemblies")));
    }

    let mut in_order: Vec<_> = tables.iter().filter(|stored| stored.size > 0).collect();
    in_order.sort_by_key(|stored| stored.offset);
    let mut end = reader.offset();
    for stored in in_order {
        if (stored.offset as u64) < end {
            let what = format!("the {} overlap what comes before them", stored.table.title());
            return Err(altered(declared[stored.table as usize].at, what));
        }
        end = stored.offset as u64 + stored.size as u64;
    }
    if end > file.len() as u64 {
        return Err(Error::at(
            file.len() as u64,
            format!("the file is truncated: its tables need {end} bytes"),
        ));
    }
    Ok(tables)
}

fn lay_out(table: Table, version: Version, all: &[Declared]) -> Result<StoredTable> {
    let Declared { at, offset, size, count } = all[table as usize];
    let (mut places, mut links, mut row_size) = ([StoredColumn::default(); _], Vec::new(), 0);
    let columns = LAYOUTS[table as usize].columns.iter().filter(|one| one.versions.has(version));
    let width_of = |layout: &ColumnLayout| match layout.width {
        Width::Bytes(bytes) => bytes,
        Width::Of(other) => other.index_width(version, all[other as usize].count),
        Width::OfType => all[Table::InterfaceOffsets as usize].index_width(4, 1),
        Width::OfSpec => {
            let counts = SPECS.map(|specs| all[specs as usize].count);
            Table::SpecsOfBoth.index_width(version, counts.into_iter().fold(0, u32::saturating_add))
        }
        Width::Like(other) => all[other as usize].index_width(0, 1),
        Width::Rest => 0,
    };
    let is_rest = |layout: &&ColumnLayout| matches!(layout.width, Width::Rest);
    let (taken, sharers) = (columns.clone().map(width_of).sum(), columns.clone().filter(is_rest));
    let rest = all[table as usize].index_width(taken, sharers.count() as u32);
    for layout in columns {
        let width = if is_rest(&layout) { rest } else { width_of(layout) };
        let place = StoredColumn { at: row_size, width };
        places[layout.column as usize] = place;
        if !matches!(layout.link, Link::None) {
            links.push((place, layout.link));
        }
        row_size += width;
    }
    let rows = size / u32::from(row_size.max(1));
    if row_size > 0 && (size % u32::from(row_size) != 0 || version >= COUNTED && rows != count) {
        let what = format!("{size} bytes of {} do not fit rows of {row_size}", table.title());
        return Err(altered(at, what));
    }
    let offset = if size == 0 { 0 } else { offset as usize };
    Ok(StoredTable {
        table,
        offset,
        size: size as usize,
        rows,
        row_size: row_size.max(1).into(),
        places,
        links,
    })
}
