//! The headers of a PE32 or PE32+ file.

use super::{Directory, Outline, Section, Sections};
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;

pub const MAGIC: &[u8] = b"MZ";
pub const SECTION_HEADER_SIZE: u64 = 40;

// Indexes of data directories.
pub const IMPORTS: usize = 1;
pub const WIN32_RESOURCES: usize = 2;
pub const EXCEPTIONS: usize = 3;
/// The only one that holds a file offset in place of an address.
pub const CERTIFICATES: usize = 4;
pub const RELOCATIONS: usize = 5;
const DEBUG: usize = 6;
pub const IMPORT_ADDRESSES: usize = 12;
const CLI_HEADER: usize = 14;

pub struct Pe {
    pub machine: u16,
    pub is_64_bit: bool,
    pub directories: [Directory; 16],
    /// The file offset of the optional header.
    pub optional_header: u64,
    /// The file offset of the section headers.
    pub section_table: u64,
    section_count: u16,
    pub section_alignment: u32,
    pub file_alignment: u32,
    headers_size: u32,
}

impl Pe {
    /// Where the COFF header is, if the file has the signature that comes before it.
    pub fn find(input: &dyn Input) -> Option<u64> {
        let dos = input.read(0, 64);
        let at = u64::from(u32::from_le_bytes(*dos.strip_prefix(MAGIC)?.get(58..)?.first_chunk()?));
        (input.read(at, 4) == b"PE\0\0").then_some(at + 4)
    }

    pub fn read(input: &dyn Input) -> Result<Self> {
        let start = Pe::find(input)
            .ok_or_else(|| Error::at(input.size().min(60), "there is no PE header"))?;
        let bytes = input.read(start, 20 + 240);
        Pe::parse(Reader::new(&bytes, start)).map_err(|error| error.within("the PE header"))
    }

    fn parse(mut header: Reader) -> Result<Self> {
        let (machine, section_count) = (header.u16()?, header.u16()?);
        header.skip(12)?;
        let optional_size = header.u16()?;
        header.skip(2)?;
        let optional_header = header.offset();
        let is_64_bit = match header.u16()? {
            0x10b => false,
            0x20b => true,
            _ => return Err(Error::at(optional_header, "it is neither PE32 nor PE32+")),
        };
        header.skip(30)?;
        let (section_alignment, file_alignment) = (header.u32()?, header.u32()?);
        header.skip(20)?;
        let headers_size = header.u32()?;
        header.skip(if is_64_bit { 44 } else { 28 })?;
        let mut directories = [Directory::default(); 16];
        for directory in directories.iter_mut().take(header.u32()? as usize) {
            *directory = Directory::read(&mut header)?;
        }
        let section_table = optional_header + u64::from(optional_size);
        Ok(Pe {
            machine,
            is_64_bit,
            directories,
            optional_header,
            section_table,
            section_count,
            section_alignment,
            file_alignment,
            headers_size,
        })
    }

    pub fn is_managed(&self) -> bool {
        self.directories[CLI_HEADER].rva != 0
    }

    /// The bytes of the Authenticode signature, which may be none.
    pub fn certificates(&self) -> std::ops::Range<u64> {
        let Directory { rva: offset, size } = self.directories[CERTIFICATES];
        offset.into()..u64::from(offset) + u64::from(size)
    }

    /// Where a data directory is in the file.
    pub fn directory_offset(&self, index: usize) -> u64 {
        self.optional_header + if self.is_64_bit { 112 } else { 96 } + 8 * index as u64
    }

    pub(super) fn outline(self, input: &dyn Input) -> Result<Outline> {
        let size = u64::from(self.section_count) * SECTION_HEADER_SIZE;
        let bytes = input.read_exact(self.section_table, size, "the section table")?;
        let mut table = Reader::new(&bytes, self.section_table);
        let mut sections = Vec::new();
        while !table.is_empty() {
            let name = String::from_utf8_lossy(table.bytes(8)?).trim_end_matches('\0').into();
            let section = Section::read(name, &mut table)?;
            table.skip(12)?;
            sections.push(Section { flags: table.u32()?, ..section });
        }
        Ok(Outline {
            headers: 0..u64::from(self.headers_size),
            sections: Sections::new(sections, self.section_table, input)?,
            debug: self.directories[DEBUG],
            cli_rva: self.directories[CLI_HEADER].rva,
            cli_rva_offset: self.directory_offset(CLI_HEADER),
            pe: Some(self),
        })
    }
}

impl Section {
    /// The four numbers that follow the name.
    pub(super) fn read(name: String, header: &mut Reader) -> Result<Self> {
        let (virtual_size, rva) = (header.u32()?, header.u32()?);
        let (size, start) = (u64::from(header.u32()?), u64::from(header.u32()?));
        Ok(Section { name, rva, virtual_size, flags: 0, stored: start..start + size })
    }
}
