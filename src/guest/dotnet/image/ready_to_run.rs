//! The header of the code that is compiled ahead of time and stored beside the IL.

use super::{Directory, Image};
use crate::input::Input;
use crate::reader::Reader;
use std::ops::Range;

const MAGIC: &[u8] = b"RTR\0";
/// Where the major version is in the header. The runtime ignores code of version 0.
pub const MAJOR_VERSION: u64 = 4;
const RUNTIME_FUNCTIONS: u32 = 102;
/// There are some twenty kinds of table.
const MAX_TABLES: u32 = 256;

pub struct ReadyToRun {
    /// With the list of its tables.
    pub header: Range<u64>,
    pub is_enabled: bool,
    /// By kind.
    pub tables: Vec<(u32, Directory)>,
}

impl ReadyToRun {
    pub fn read(input: &dyn Input, image: &Image) -> Option<Self> {
        let start = image.sections.locate(image.native)?.start;
        let bytes = input.read(start, 16 + 12 * MAX_TABLES as usize);
        let mut header = Reader::new(bytes.strip_prefix(MAGIC)?, start + MAJOR_VERSION);
        let is_enabled = header.u16().ok()? != 0;
        header.skip(6).ok()?;
        let count = header.u32().ok()?.min(MAX_TABLES);
        let tables = (0..count)
            .map_while(|_| Some((header.u32().ok()?, Directory::read(&mut header).ok()?)))
            .collect();
        Some(ReadyToRun { header: start..header.offset(), is_enabled, tables })
    }

    /// From the first compiled function to the last. Only x64 records where a function ends.
    pub fn code(&self, input: &dyn Input, image: &Image) -> Option<Range<u64>> {
        let (_, functions) = self.tables.iter().find(|(kind, _)| *kind == RUNTIME_FUNCTIONS)?;
        let table = image.sections.locate(*functions)?;
        let word = |offset| Some(u32::from_le_bytes(*input.read(offset, 4).first_chunk()?));
        // In an entry of three words this is the end of the function, and in one of two its start.
        let (first, last) = (word(table.start)?, word(table.end.checked_sub(8)?)?);
        image.sections.locate(Directory { rva: first, size: last.checked_sub(first)? })
    }
}
