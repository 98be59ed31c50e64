//! A portable PDB: metadata whose tables describe the source of an assembly.

use super::compressed::push_compressed;
use super::root::{Heap, Metadata};
use super::schema::{Column, TABLE_COUNT, Table};
use super::tables::{Sizes, WIDE_BLOBS, WIDE_GUIDS, WIDE_STRINGS};
use crate::model::{Error, Result};
use crate::reader::Reader;
use Cell::*;

const ID_STREAM: &str = "#Pdb";
/// The number of the first of its tables.
const FIRST_TABLE: u32 = 0x30;

/// The positions of some tables among its own.
pub const DOCUMENTS: usize = 0;
pub const METHODS: usize = 1;
pub const SCOPES: usize = 2;
const VARIABLES: usize = 3;
const CONSTANTS: usize = 4;
const IMPORTS: usize = 5;
pub const CUSTOM: usize = 7;

#[derive(Clone, Copy)]
enum Cell {
    Number(usize),
    /// An index into the heap that this flag widens.
    Stored(u8),
    Own(usize),
    Method,
    /// What a row of custom information is about. A method has the tag 0.
    Parent,
}

pub const PARENT_TAG_BITS: u32 = 5;

const BLOB: Cell = Stored(WIDE_BLOBS);
const GUID: Cell = Stored(WIDE_GUIDS);
const TEXT: Cell = Stored(WIDE_STRINGS);

const COLUMNS: [&[Cell]; 8] = [
    &[BLOB, GUID, BLOB, GUID],
    &[Own(DOCUMENTS), BLOB],
    &[Method, Own(IMPORTS), Own(VARIABLES), Own(CONSTANTS), Number(4), Number(4)],
    &[Number(2), Number(2), TEXT],
    &[TEXT, BLOB],
    &[Own(IMPORTS), BLOB],
    &[Method, Method],
    &[Parent, GUID, BLOB],
];

pub struct Pdb {
    base: Metadata,
    /// The assembly names it by this.
    pub guid: [u8; 16],
    /// What follows that in its stream.
    after_guid: Vec<u8>,
    /// Those of the assembly's tables, and of the heaps.
    sizes: Sizes,
    counts: [u32; COLUMNS.len()],
    /// The cells of each table, one row after another.
    cells: [Vec<u32>; COLUMNS.len()],
    blobs: Vec<u8>,
}

impl Pdb {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let base = Metadata::parse(bytes, 0)?;
        let stream = base.streams.iter().find(|stream| stream.name == ID_STREAM);
        let stored = &stream.ok_or_else(|| Error::new("it has no stream #Pdb"))?.stored;
        let mut id = Reader::new(base.slice(stored), stored.start);
        let (guid, after_guid) = (id.array()?, id.rest().to_vec());
        id.skip(8)?;
        let (known, mut sizes) = (id.u64()?, base.sizes.clone());
        for table in (0..TABLE_COUNT).filter(|table| known >> table & 1 != 0) {
            sizes.rows[table] = id.u32()?;
        }

        let mut tables = Reader::new(base.slice(&base.tables), base.tables.start);
        tables.skip(8)?;
        let present = tables.u64()?;
        if present & !(0xff << FIRST_TABLE) != 0 {
            return Err(Error::at(base.tables.start + 8, "it has tables of an unknown kind"));
        }
        tables.skip(8)?;
        let mut counts = [0; COLUMNS.len()];
        for (number, count) in (FIRST_TABLE..).zip(&mut counts) {
            *count = if present >> number & 1 != 0 { tables.u32()? } else { 0 };
        }
        let mut cells: [Vec<u32>; COLUMNS.len()] = Default::default();
        for (table, cells) in cells.iter_mut().enumerate() {
            let widths = widths(table, &sizes, &counts);
            let mut rows = tables.table(counts[table] as usize, widths.iter().sum())?;
            for width in (0..counts[table]).flat_map(|_| &widths) {
                cells.push(if *width == 2 { rows.u16()?.into() } else { rows.u32()? });
            }
        }
        let blobs = base.slice(&base.heaps[Heap::Blobs as usize]).to_vec();
        Ok(Pdb { base, guid, after_guid, sizes, counts, cells, blobs })
    }

    /// Each row of a table, which has `N` columns.
    pub fn rows<const N: usize>(&mut self, table: usize) -> &mut [[u32; N]] {
        assert_eq!(COLUMNS[table].len(), N);
        self.cells[table].as_chunks_mut().0
    }

    /// A blob of the PDB as it was read.
    pub fn blob(&self, index: u32) -> Result<Reader<'_>> {
        let rest = self.base.heap(Heap::Blobs, index);
        rest.ok_or_else(|| Error::new("a blob is outside its heap"))?.blob()
    }

    pub fn guid_at(&self, index: u32) -> Option<u128> {
        let mut rest = self.base.heap(Heap::Guids, index.checked_sub(1)?.checked_mul(16)?)?;
        rest.array().ok().map(u128::from_be_bytes)
    }

    /// Gives its index.
    pub fn add_blob(&mut self, bytes: &[u8]) -> u32 {
        if bytes.is_empty() {
            return 0;
        }
        let index = self.blobs.len() as u32;
        push_compressed(&mut self.blobs, bytes.len() as u32);
        self.blobs.extend(bytes);
        index
    }

    /// A heap that has grown may widen the indexes into it, so every row is written anew.
    pub fn write(mut self) -> Vec<u8> {
        self.sizes.heaps |= if self.blobs.len() > 0xffff { WIDE_BLOBS } else { 0 };
        let base = &self.base;
        let mut tables = base.slice(&base.tables)[..24].to_vec();
        tables[6] = self.sizes.heaps;
        let present = self.counts.iter().rfold(0, |bits, &rows| bits << 1 | u64::from(rows > 0));
        tables[8..16].copy_from_slice(&(present << FIRST_TABLE).to_le_bytes());
        tables.extend(self.counts.iter().filter(|&&rows| rows > 0).flat_map(|it| it.to_le_bytes()));
        for (table, cells) in self.cells.iter().enumerate() {
            for (cell, &width) in
                cells.iter().zip(widths(table, &self.sizes, &self.counts).iter().cycle())
            {
                tables.extend(&cell.to_le_bytes()[..width]);
            }
        }
        let id = [&self.guid[..], &self.after_guid].concat();
        let mut streams = vec![(ID_STREAM, &id[..]), ("#~", &tables)];
        streams.extend(Heap::ALL.map(|heap| match heap {
            Heap::Blobs => (heap.name(), &self.blobs[..]),
            _ => (heap.name(), base.slice(&base.heaps[heap as usize])),
        }));
        base.with_streams(&streams)
    }
}

/// How many bytes each cell of a row takes.
fn widths(table: usize, sizes: &Sizes, counts: &[u32]) -> Vec<usize> {
    // The parents are those of an attribute, and five of the PDB's own tables.
    let (_, of_attribute) =
        Table::CustomAttribute.columns()[Table::CustomAttribute.position(Column::Parent)];
    let own_parents = [DOCUMENTS, SCOPES, VARIABLES, CONSTANTS, IMPORTS];
    let is_wide = |cell: Cell| match cell {
        Number(width) => width == 4,
        Stored(flag) => sizes.heaps & flag != 0,
        Own(table) => counts[table] >> 16 != 0,
        Method => sizes.rows[Table::MethodDef as usize] >> 16 != 0,
        Parent => {
            sizes.width(of_attribute) == 4
                || own_parents.iter().any(|&table| counts[table] >> (16 - PARENT_TAG_BITS) != 0)
        }
    };
    COLUMNS[table].iter().map(|&cell| if is_wide(cell) { 4 } else { 2 }).collect()
}
