//! Writes metadata again with more rows and heap entries. Every token keeps its meaning.

use super::compressed::push_compressed;
use super::root::{Heap, Metadata};
use super::row::Row;
use super::schema::{Column, Kind, TABLE_COUNT, Table, Token};
use super::tables::{EXTRA_DATA, WIDE_BLOBS, WIDE_STRINGS};
use crate::model::{Error, Result};
use std::collections::HashMap;

/// The runtime refuses longer names. One that was not UTF-8 may have grown past this in decoding.
const MAX_STREAM_NAME: usize = 31;

/// The content of a cell, independent of where a heap stores it, so that equal rows can be
/// recognized.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    Number(u32),
    /// A string or a blob.
    Bytes(Vec<u8>),
    Token(Token),
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Cell::Bytes(text.into())
    }
}

pub struct Builder<'a> {
    pub base: &'a Metadata,
    heaps: [Vec<u8>; 4],
    /// The cells of the new rows of each table, one row after another.
    cells: [Vec<u32>; TABLE_COUNT],
    /// Finds a row, old or new, by its content. A table is indexed when it is first needed.
    known: HashMap<Table, HashMap<Vec<Cell>, Token>>,
    user_strings: Option<HashMap<Vec<u8>, Token>>,
    /// The tokens of all new rows and strings, in the order that they were added.
    pub added: Vec<Token>,
}

impl<'a> Builder<'a> {
    pub fn new(base: &'a Metadata) -> Self {
        let heaps = base.heaps.each_ref().map(|heap| base.slice(heap).to_vec());
        let cells = [const { Vec::new() }; TABLE_COUNT];
        Builder { base, heaps, cells, known: HashMap::new(), user_strings: None, added: Vec::new() }
    }

    fn count(&self, table: Table) -> u32 {
        self.base.count(table) + (self.cells[table as usize].len() / table.columns().len()) as u32
    }

    /// The row with these cells, which is added if there is none. The table must be one that need not be sorted.
    pub fn row(&mut self, table: Table, cells: Vec<Cell>) -> Token {
        let next = Token::new(table, self.count(table) + 1);
        let known = self.known.entry(table).or_insert_with(|| {
            first_of_each(
                self.base.rows(table).filter_map(|row| Some((content(row)?, row.token()))),
            )
        });
        if let Some(&token) = known.get(&cells) {
            return token;
        }
        known.insert(cells.clone(), next);
        for (cell, &(_, kind)) in cells.iter().zip(table.columns()) {
            let value = match (cell, kind) {
                (Cell::Number(number), _) => *number,
                (Cell::Bytes(bytes), _) if bytes.is_empty() => 0,
                (Cell::Bytes(bytes), Kind::Text) => self.append(Heap::Strings, bytes),
                (Cell::Bytes(bytes), _) => self.append(Heap::Blobs, bytes),
                (Cell::Token(token), Kind::Coded(choice)) => {
                    choice.encode(*token).expect("the column takes the token")
                }
                (Cell::Token(token), _) => token.row(),
            };
            self.cells[table as usize].push(value);
        }
        self.added.push(next);
        next
    }

    fn append(&mut self, heap: Heap, bytes: &[u8]) -> u32 {
        let out = &mut self.heaps[heap as usize];
        // Index 0 stands for the empty entry, also in a heap that was missing.
        out.resize(out.len().max(1), 0);
        let index = out.len() as u32;
        if heap == Heap::Strings {
            out.extend([bytes, &[0]].concat());
        } else {
            push_compressed(out, bytes.len() as u32);
            out.extend(bytes);
        }
        index
    }

    /// Returns the token by which `ldstr` loads this text, and adds the text to the heap if it is
    /// new.
    pub fn user_string(&mut self, units: &[u16]) -> Result<Token> {
        let token = |index: u32| Token(Token::STRING << 24 | index);
        let mut bytes: Vec<u8> = units.iter().flat_map(|unit| unit.to_le_bytes()).collect();
        let mut known =
            self.user_strings.take().unwrap_or_else(|| {
                let mut heap = self.base.heap(Heap::UserStrings, 0).unwrap_or_default();
                let start = heap.offset();
                let entries = std::iter::from_fn(|| {
                    Some(((heap.offset() - start) as u32, heap.blob().ok()?.rest()))
                });
                let entries = entries.take_while(|&(index, _)| index <= Token::ROW_LIMIT);
                first_of_each(entries.filter_map(|(index, entry)| {
                    Some((entry.split_last()?.1.to_vec(), token(index)))
                }))
            });
        let found = match known.get(&bytes) {
            Some(&found) => found,
            None if self.heaps[Heap::UserStrings as usize].len() > Token::ROW_LIMIT as usize => {
                return Err(Error::new(
                    "the assembly has no room for another string: tokens reach only 16 MiB of them",
                ));
            }
            None => {
                // II.24.2.4: the last byte tells whether the text is more than plain ASCII.
                bytes.push(
                    units
                        .iter()
                        .any(|unit| matches!(unit, 1..=8 | 0xe..=0x1f | 0x27 | 0x2d | 0x7f..))
                        .into(),
                );
                let new = token(self.append(Heap::UserStrings, &bytes));
                bytes.pop();
                known.insert(bytes, new);
                *self.added.push_mut(new)
            }
        };
        self.user_strings = Some(known);
        Ok(found)
    }

    /// The new metadata, in which `method` has its body at `rva`.
    pub fn write(&self, method: Token, rva: u32) -> Result<Metadata> {
        let base = self.base;
        if Table::ALL.iter().any(|&table| self.count(table) >= Token::ROW_LIMIT) {
            return Err(Error::new("a table of the assembly has no room for another row"));
        }
        let tables = self.tables(method, rva);
        let mut streams: Vec<(&str, &[u8])> = Vec::new();
        for stream in &base.streams {
            if stream.has_tables() && stream.stored == base.tables {
                streams.insert(0, (&stream.name, &tables));
            } else if !stream.has_tables()
                && !Heap::ALL.iter().any(|heap| base.rules.is_called(stream, heap.name()))
            {
                streams.push((&stream.name, base.slice(&stream.stored)));
            }
        }
        if streams[1..].iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>()
            > base.bytes.len() as u64
            || streams.len() > 0xff
        {
            return Err(Error::at(
                base.directory,
                "the streams of the metadata are too many, or overlap",
            ));
        }
        let heaps = Heap::ALL.iter().zip(&self.heaps).filter(|(_, bytes)| !bytes.is_empty());
        streams.extend(heaps.map(|(heap, bytes)| (heap.name(), &bytes[..])));

        Metadata::parse(base.with_streams(&streams), 0)
    }

    /// A table or a heap that grows can widen the indexes into it everywhere, so every row is written anew.
    fn tables(&self, method: Token, rva: u32) -> Vec<u8> {
        let mut sizes = self.base.sizes.clone();
        sizes.rows = std::array::from_fn(|index| self.count(Table::ALL[index]));
        sizes.heaps &= !EXTRA_DATA;
        for (heap, wide) in [(Heap::Strings, WIDE_STRINGS), (Heap::Blobs, WIDE_BLOBS)] {
            sizes.heaps |= if self.heaps[heap as usize].len() > 0xffff { wide } else { 0 };
        }
        let mut out = self.base.slice(&self.base.tables)[..24].to_vec();
        out[6] = sizes.heaps;
        let present = sizes.rows.iter().rfold(0, |bits, &rows| bits << 1 | u64::from(rows > 0));
        out[8..16].copy_from_slice(&present.to_le_bytes());
        out.extend(sizes.rows.iter().filter(|&&rows| rows > 0).flat_map(|rows| rows.to_le_bytes()));
        let rva_cell = (method, Table::MethodDef.position(Column::Rva));
        for &table in Table::ALL {
            let widths: Vec<usize> =
                table.columns().iter().map(|&(_, kind)| sizes.width(kind).into()).collect();
            let cell = move |row: Row, position| {
                if (row.token(), position) == rva_cell { rva } else { row.value(position) }
            };
            let old = self
                .base
                .rows(table)
                .flat_map(|row| (0..widths.len()).map(move |position| cell(row, position)));
            for (value, &width) in
                old.chain(self.cells[table as usize].iter().copied()).zip(widths.iter().cycle())
            {
                out.extend(&value.to_le_bytes()[..width]);
            }
        }
        out
    }
}

impl Metadata {
    /// The bytes of metadata with this root and other streams.
    pub(super) fn with_streams(&self, streams: &[(&str, &[u8])]) -> Vec<u8> {
        let mut out = self.slice(&(self.start..self.directory)).to_vec();
        out.extend((streams.len() as u16).to_le_bytes());
        let name_size = |name: &str| (name.len().min(MAX_STREAM_NAME) + 1).next_multiple_of(4);
        let mut offset =
            out.len() + streams.iter().map(|(name, _)| 8 + name_size(name)).sum::<usize>();
        for (name, bytes) in streams {
            let size = bytes.len().next_multiple_of(4);
            out.extend([offset as u32, size as u32].map(u32::to_le_bytes).concat());
            out.extend(
                name.bytes()
                    .take(MAX_STREAM_NAME)
                    .chain(std::iter::repeat(0))
                    .take(name_size(name)),
            );
            offset += size;
        }
        for (_, bytes) in streams {
            out.extend(*bytes);
            out.extend(&[0; 3][..bytes.len().wrapping_neg() % 4]);
        }
        out
    }
}

fn content(row: Row) -> Option<Vec<Cell>> {
    let cell = |&(column, kind): &(Column, Kind)| {
        Some(match kind {
            Kind::Text => Cell::Bytes(row.string(column).ok()?.rest().into()),
            Kind::Blob => Cell::Bytes(row.blob(column).ok()?.rest().into()),
            Kind::Index(_) | Kind::Coded(_) => Cell::Token(row.reference(column)?),
            _ => Cell::Number(row.get(column)),
        })
    };
    row.table.columns().iter().map(cell).collect()
}

/// Builds a map in which a key that comes more than once keeps its first token.
pub fn first_of_each<K: Eq + std::hash::Hash>(
    pairs: impl Iterator<Item = (K, Token)>,
) -> HashMap<K, Token> {
    let mut map = HashMap::new();
    for (key, token) in pairs {
        map.entry(key).or_insert(token);
    }
    map
}
