//! The `#~` and `#-` streams: how many rows each table has, and where their cells are (II.24.2.6).

use super::schema::{Kind, MAX_COLUMNS, TABLE_COUNT, Table, Token};
use crate::dotnet::version::known_version;
use crate::model::{Error, Result};
use crate::reader::Reader;

// Bits of the byte that the specification calls HeapSizes.
pub const WIDE_STRINGS: u8 = 1;
pub const WIDE_GUIDS: u8 = 2;
pub const WIDE_BLOBS: u8 = 4;
pub const EXTRA_DATA: u8 = 0x40;

/// Everything that decides whether a cell takes two bytes or four.
#[derive(Clone)]
pub struct Sizes {
    pub rows: [u32; TABLE_COUNT],
    pub heaps: u8,
    /// A `#JTD` stream makes every index of a row wide.
    pub all_wide: bool,
    /// Whether there are tables beyond those of ECMA-335.
    pub has_other_tables: bool,
}

impl Sizes {
    pub fn width(&self, kind: Kind) -> u8 {
        let exceeds =
            |table: Table, bits: u32| self.all_wide || self.rows[table as usize] >> bits != 0;
        let wide = match kind {
            Kind::U16 => false,
            Kind::U32 => true,
            Kind::Text => self.heaps & WIDE_STRINGS != 0,
            Kind::Guid => self.heaps & WIDE_GUIDS != 0,
            Kind::Blob => self.heaps & WIDE_BLOBS != 0,
            Kind::Index(table) => exceeds(table, 16),
            Kind::List(table, pointers) => exceeds(table, 16) || exceeds(pointers, 16),
            Kind::Coded(choice) => {
                choice.tables().any(|table| exceeds(table, 16 - choice.tag_bits()))
            }
        };
        if wide { 4 } else { 2 }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// The file offset of the first row.
    pub start: u64,
    /// Where each column begins in a row, and then where the last one ends.
    pub cells: [u8; MAX_COLUMNS + 1],
    pub row_size: u8,
}

pub fn read(mut stream: Reader, all_wide: bool) -> Result<(Sizes, [Layout; TABLE_COUNT])> {
    let [.., major, minor, heaps, _] = stream.array::<8>()?;
    known_version(
        stream.offset() - 4,
        "the format of its tables",
        [major, minor].map(u16::from),
        [2, 0],
    )?;
    let present = stream.u64()?;
    stream.skip(8)?;
    let mut sizes = Sizes { rows: [0; TABLE_COUNT], heaps, all_wide, has_other_tables: false };
    for &table in Table::ALL.iter().filter(|&&table| present >> table as u8 & 1 != 0) {
        sizes.rows[table as usize] = match stream.u32()? {
            rows @ ..Token::ROW_LIMIT => rows,
            _ => {
                return Err(Error::at(stream.offset() - 4, format!("{table:?} has too many rows")));
            }
        };
    }
    // The runtime skips the row counts of tables that it does not know, such as the debug tables of
    // a portable PDB. Their rows come after all others, so their layout does not matter.
    let others = (present >> TABLE_COUNT).count_ones();
    stream.table(others as usize, 4)?;
    sizes.has_other_tables = others > 0;
    if heaps & EXTRA_DATA != 0 {
        stream.skip(4)?;
    }
    let mut layouts = [Layout::default(); TABLE_COUNT];
    for (&table, layout) in Table::ALL.iter().zip(&mut layouts) {
        layout.start = stream.offset();
        for (index, &(_, kind)) in table.columns().iter().enumerate() {
            layout.row_size += sizes.width(kind);
            layout.cells[index + 1] = layout.row_size;
        }
        let rows = stream.table(sizes.rows[table as usize] as usize, layout.row_size.into());
        rows.map_err(|error| error.within(format_args!("{table:?}")))?;
    }
    Ok((sizes, layouts))
}
