//! The header of the code that is compiled ahead of time and stored beside the IL.

use super::headers::Image;
use crate::input::Input;
use crate::model::Error;
use crate::pe::DataDirectory;
use crate::reader::Reader;
use std::ops::Range;

const MAGIC: &[u8] = b"RTR\0";
/// The offset of the major version in the header. The runtime ignores precompiled code whose
/// version is 0.
pub const MAJOR_VERSION: u64 = 4;
/// That of .NET 11. The tables that are read have not changed since .NET Core 3.
const NEWEST_VERSION: u16 = 27;
/// This bounds what a damaged count can cost. The format has about twenty kinds of table.
const MAX_TABLES: u32 = 256;

/// The kinds of table that are read.
#[derive(Clone, Copy)]
pub enum TableKind {
    RuntimeFunctions = 102,
    MethodEntryPoints = 103,
    InstanceEntryPoints = 109,
    HotColdMap = 120,
}

pub struct ReadyToRun {
    /// The bytes of the header in the file, including the list of tables.
    pub header: Range<u64>,
    pub is_enabled: bool,
    /// Why it is not read, if its version is newer. A runtime then uses the IL, and so does this reader.
    pub unknown: Option<Error>,
    /// The kind and the place of each table.
    pub tables: Vec<(u32, DataDirectory)>,
}

impl ReadyToRun {
    pub fn read(input: &dyn Input, image: &Image) -> Option<Self> {
        let start = image.sections.locate(image.native)?.start;
        let bytes = input.read(start, 16 + 12 * MAX_TABLES as usize);
        let mut header = Reader::new(bytes.strip_prefix(MAGIC)?, start + MAJOR_VERSION);
        let version = header.u16().ok()?;
        if version > NEWEST_VERSION {
            let message = format!(
                "its version is {version}, newer than the {NEWEST_VERSION} that this reader knows"
            );
            let (unknown, tables) = (Some(Error::at(start + MAJOR_VERSION, message)), Vec::new());
            return Some(ReadyToRun {
                header: start..start + 8,
                is_enabled: true,
                unknown,
                tables,
            });
        }
        header.skip(6).ok()?;
        let count = header.u32().ok()?.min(MAX_TABLES);
        let tables = (0..count)
            .map_while(|_| Some((header.u32().ok()?, DataDirectory::read(&mut header).ok()?)))
            .collect();
        Some(ReadyToRun {
            header: start..header.offset(),
            is_enabled: version != 0,
            unknown: None,
            tables,
        })
    }

    /// The bytes of a table in the file.
    pub fn locate(&self, wanted: TableKind, image: &Image) -> Option<Range<u64>> {
        let (_, table) = self.tables.iter().find(|(kind, _)| *kind == wanted as u32)?;
        image.sections.locate(*table)
    }

    /// The bytes from the start of the first compiled function to the end of the last. Only x64
    /// records where a function ends, so elsewhere the last function is left out.
    pub fn code(&self, input: &dyn Input, image: &Image) -> Option<Range<u64>> {
        let table = self.locate(TableKind::RuntimeFunctions, image)?;
        let word = |offset| Some(u32::from_le_bytes(*input.read(offset, 4).first_chunk()?));
        // The last word but one of the table is the end of the last function on x64, where entries
        // have three words. Elsewhere entries have two, and it is that function's start.
        let (first, last) = (word(table.start)?, word(table.end.checked_sub(8)?)?);
        image.sections.locate(DataDirectory { rva: first, size: last.checked_sub(first)? })
    }
}
