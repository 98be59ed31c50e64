//! The header: which versions fit it, and where each table and column lies.

use super::layout::{COUNTED, Field, LAYOUTS, Link, Table, Width};
use super::version::{self, KNOWN, Version};
use crate::model::{Error, Result};
use crate::reader::Reader;

pub const MAGIC: [u8; 4] = 0xfab1_1baf_u32.to_le_bytes();
/// No version of Unity is near this, so a larger number is no version.
const ABSURD_VERSION: u32 = 1000;

/// Where a column lies in its row. The width is 0 if this version lacks the column.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub at: u8,
    pub width: u8,
}

impl Place {
    /// 0 if the version lacks the column.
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
pub struct Shape {
    pub table: Table,
    pub offset: usize,
    pub size: usize,
    pub rows: u32,
    pub row_size: usize,
    pub places: [Place; Field::Unread as usize + 1],
    pub links: Vec<(Place, Link)>,
}

/// What the header says of a table.
#[derive(Clone, Copy, Default)]
struct Declared {
    at: u64,
    offset: u32,
    size: u32,
    count: u32,
}

/// The versions that fit the header, and the tables, which those versions agree on.
pub fn read(file: &[u8]) -> Result<(Vec<Version>, Vec<Shape>)> {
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
        match shapes(file, reader, version) {
            Ok(shapes) => {
                versions.push(version);
                found = Some(shapes);
            }
            Err(error) => errors.push(error),
        }
    }
    // The version that got furthest knows best what is wrong.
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

fn shapes(file: &[u8], mut reader: Reader, version: Version) -> Result<Vec<Shape>> {
    let mut declared = vec![Declared::default(); LAYOUTS.len()];
    for layout in LAYOUTS.iter().filter(|layout| layout.span.has(version)) {
        let (at, offset, size) = (reader.offset(), reader.u32()?, reader.u32()?);
        let count = if version >= COUNTED { reader.u32()? } else { 0 };
        declared[layout.table as usize] = Declared { at, offset, size, count };
    }
    if u64::from(declared[0].offset) != reader.offset() {
        let (number, length) = (version as u32, declared[0].offset);
        return Err(altered(8, format!("no header of version {number} has {length} bytes")));
    }
    let shapes = LAYOUTS.iter().map(|layout| shape(layout.table, version, &declared));
    let shapes = shapes.collect::<Result<Vec<_>>>()?;
    // This tells apart the versions that differ in the size of these rows.
    let [images, assemblies] =
        [Table::Images, Table::Assemblies].map(|table| shapes[table as usize].rows);
    if images != assemblies {
        let at = declared[Table::Assemblies as usize].at;
        return Err(altered(at, format!("it has {images} images for {assemblies} assemblies")));
    }

    let mut in_order: Vec<_> = shapes.iter().filter(|shape| shape.size > 0).collect();
    in_order.sort_by_key(|shape| shape.offset);
    let mut end = reader.offset();
    for shape in in_order {
        if (shape.offset as u64) < end {
            let what = format!("the {} overlap what comes before them", shape.table.title());
            return Err(altered(declared[shape.table as usize].at, what));
        }
        end = shape.offset as u64 + shape.size as u64;
    }
    if end > file.len() as u64 {
        return Err(Error::at(
            file.len() as u64,
            format!("the file is truncated: its tables need {end} bytes"),
        ));
    }
    Ok(shapes)
}

fn shape(table: Table, version: Version, all: &[Declared]) -> Result<Shape> {
    let Declared { at, offset, size, count } = all[table as usize];
    let (mut places, mut links, mut row_size) = ([Place::default(); _], Vec::new(), 0);
    for column in LAYOUTS[table as usize].columns.iter().filter(|column| column.span.has(version)) {
        let width = match column.width {
            Width::Bytes(bytes) => bytes,
            Width::Of(other) => other.index_width(version, all[other as usize].count),
            Width::OfType => type_width(all[Table::InterfaceOffsets as usize]),
        };
        let place = Place { at: row_size, width };
        places[column.field as usize] = place;
        if !matches!(column.link, Link::None) {
            links.push((place, column.link));
        }
        row_size += width;
    }
    let rows = size / u32::from(row_size.max(1));
    if row_size > 0 && (size % u32::from(row_size) != 0 || version >= COUNTED && rows != count) {
        let what = format!("{size} bytes of {} do not fit rows of {row_size}", table.title());
        return Err(altered(at, what));
    }
    let offset = if size == 0 { 0 } else { offset as usize };
    Ok(Shape {
        table,
        offset,
        size: size as usize,
        rows,
        row_size: row_size.max(1).into(),
        places,
        links,
    })
}

/// The types are in the binary, so only the size of a row that holds one tells how many there may be.
fn type_width(interface_offsets: Declared) -> u8 {
    match interface_offsets.size.checked_div(interface_offsets.count) {
        Some(5) => 1,
        Some(6) => 2,
        _ => 4,
    }
}
