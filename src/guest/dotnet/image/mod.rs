//! The file around the metadata and the code: PE (ECMA-335 II.25) or Webcil.

pub mod pe;
pub mod ready_to_run;
pub mod webcil;

use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use pe::Pe;
use std::ops::Range;

const CLI_HEADER_SIZE: u32 = 72;
/// Where the directory of the metadata is in the CLI header.
pub const CLI_METADATA: u64 = 8;
const DEBUG_ENTRY_SIZE: usize = 28;
/// Compilers write five entries or fewer.
const MAX_DEBUG_ENTRIES: usize = 64;

// Flags of the CLI header.
const IL_ONLY: u32 = 1;
const NEEDS_32_BITS: u32 = 2;
const STRONG_NAME_SIGNED: u32 = 8;
const PREFERS_32_BITS: u32 = 0x2_0000;

/// A place in the loaded image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Directory {
    pub rva: u32,
    pub size: u32,
}

impl Directory {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Directory { rva: reader.u32()?, size: reader.u32()? })
    }

    pub fn is_present(self) -> bool {
        self.rva != 0 && self.size != 0
    }
}

pub struct Section {
    pub name: String,
    pub rva: u32,
    pub virtual_size: u32,
    pub flags: u32,
    /// Its bytes in the file.
    pub stored: Range<u64>,
}

/// The sections of a file, in the order of their addresses.
pub struct Sections(pub Vec<Section>);

impl Sections {
    fn new(sections: Vec<Section>, table: u64, input: &dyn Input) -> Result<Self> {
        if !sections.is_sorted_by_key(|section| section.rva) {
            return Err(Error::at(table, "the sections are not in the order of their addresses"));
        }
        match sections.iter().find(|s| !s.stored.is_empty() && s.stored.end > input.size()) {
            Some(cut) => {
                let message =
                    format!("the file is cut off: {} ends at {:#x}", cut.name, cut.stored.end);
                Err(Error::at(input.size(), message))
            }
            None => Ok(Sections(sections)),
        }
    }

    /// The bytes of the file from `rva` to the end of its section.
    pub fn rest(&self, rva: u32) -> Option<Range<u64>> {
        let section = self.0[..self.0.partition_point(|section| section.rva <= rva)].last()?;
        let rest = section.stored.start + u64::from(rva - section.rva)..section.stored.end;
        (!rest.is_empty()).then_some(rest)
    }

    /// The bytes of the file that hold all of `directory`.
    pub fn locate(&self, directory: Directory) -> Option<Range<u64>> {
        let rest = self.rest(directory.rva).filter(|_| directory.is_present())?;
        let end = rest.start + u64::from(directory.size);
        (end <= rest.end).then_some(rest.start..end)
    }
}

pub struct DebugEntry {
    kind: u32,
    pub data: Directory,
}

impl DebugEntry {
    pub fn names_pdb(&self) -> bool {
        self.kind == 2
    }

    pub fn is_embedded_pdb(&self) -> bool {
        self.kind == 17
    }
}

/// The headers of an assembly. Opening one reads nothing else.
pub struct Image {
    /// `None` for Webcil.
    pub pe: Option<Pe>,
    /// All that comes before the sections.
    pub headers: Range<u64>,
    pub sections: Sections,
    pub debug: Directory,
    pub cli_header: Range<u64>,
    pub metadata: Range<u64>,
    flags: u32,
    pub resources: Directory,
    pub strong_name: Directory,
    /// The header of precompiled code.
    pub native: Directory,
}

/// What PE and Webcil each say in their own way.
struct Outline {
    pe: Option<Pe>,
    headers: Range<u64>,
    sections: Sections,
    debug: Directory,
    cli_rva: u32,
    /// Where the file has `cli_rva`.
    cli_rva_offset: u64,
}

impl Image {
    pub fn open(input: &dyn Input) -> Result<Self> {
        let Outline { pe, headers, sections, debug, cli_rva, cli_rva_offset } =
            match webcil::find(input) {
                Some(start) => {
                    webcil::outline(input, start).map_err(|e| e.within("the Webcil header"))
                }
                None => Pe::read(input).and_then(|pe| pe.outline(input)),
            }?;
        let cli_header = sections.locate(Directory { rva: cli_rva, size: CLI_HEADER_SIZE });
        let cli_header = cli_header
            .ok_or_else(|| Error::at(cli_rva_offset, "the CLI header is in no section"))?;
        let bytes = input.read(cli_header.start, CLI_HEADER_SIZE as usize);
        let mut header = Reader::new(&bytes, cli_header.start);
        header.skip(CLI_METADATA as usize)?;
        let outside = header.error("the metadata is not inside a section");
        let metadata = sections.locate(Directory::read(&mut header)?).ok_or(outside)?;
        let (flags, _entry_point) = (header.u32()?, header.u32()?);
        let (resources, strong_name) =
            (Directory::read(&mut header)?, Directory::read(&mut header)?);
        header.skip(24)?;
        let native = Directory::read(&mut header)?;
        Ok(Image {
            pe,
            headers,
            sections,
            debug,
            cli_header,
            metadata,
            flags,
            resources,
            strong_name,
            native,
        })
    }

    pub fn debug_entries(&self, input: &dyn Input) -> Vec<DebugEntry> {
        let table = self.sections.locate(self.debug).unwrap_or_default();
        let bytes = input.read(
            table.start,
            ((table.end - table.start) as usize).min(MAX_DEBUG_ENTRIES * DEBUG_ENTRY_SIZE),
        );
        let entry = |entry: &[u8; DEBUG_ENTRY_SIZE]| {
            let [kind, size, rva] =
                [3, 4, 5].map(|word| u32::from_le_bytes(entry.as_chunks().0[word]));
            DebugEntry { kind, data: Directory { rva, size } }
        };
        bytes.as_chunks().0.iter().map(entry).collect()
    }

    /// Whether a file that names x86 as its machine runs on any.
    pub fn is_any_cpu(&self) -> bool {
        self.flags & IL_ONLY != 0 && self.flags & (NEEDS_32_BITS | PREFERS_32_BITS) != NEEDS_32_BITS
    }

    pub fn is_strong_named(&self) -> bool {
        self.flags & STRONG_NAME_SIGNED != 0
    }
}
