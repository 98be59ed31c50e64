//! Webcil: the sections of a PE file under a small header, alone or as the second data segment of a Wasm module.

use super::sections::{FileMap, Section, Sections};
use super::wrapper::{self, MAGIC};
use crate::dotnet::version::known_version;
use crate::input::Input;
use crate::model::Result;
use crate::pe::DataDirectory;
use crate::reader::Reader;

pub use wrapper::Webcil;

pub fn find(input: &dyn Input) -> Option<Webcil> {
    match input.starts_with(MAGIC) {
        true => Some(Webcil { start: 0, code: None }),
        false => wrapper::find(|offset, length| input.read(offset, length)),
    }
}

pub(super) fn file_map(input: &dyn Input, start: u64) -> Result<FileMap> {
    let bytes = input.read(start, 32);
    let mut header = Reader::new(&bytes, start);
    header.skip(MAGIC.len())?;
    let (major, minor, count, _spare) =
        (header.u16()?, header.u16()?, header.u16()?, header.u16()?);
    let cli_rva_offset = header.offset();
    let (cli, debug) = (DataDirectory::read(&mut header)?, DataDirectory::read(&mut header)?);
    known_version(start + 4, "its version", [major, minor], [major.min(1), 0])?;
    header.skip(if major >= 1 { 4 } else { 0 })?;
    let bytes = input.read_exact(header.offset(), 16 * u64::from(count), "the section table")?;
    let mut table = Reader::new(&bytes, header.offset());
    let mut sections = Vec::new();
    for index in 0..count {
        let (virtual_size, rva) = (table.u32()?, table.u32()?);
        let (size, offset) = (u64::from(table.u32()?), start + u64::from(table.u32()?));
        let name = format!("section {index}");
        sections.push(Section { name, rva, virtual_size, stored: offset..offset + size });
    }
    let sections = Sections::new(sections, header.offset(), input)?;
    Ok(FileMap { headers: 0..table.offset(), sections, debug, cli_rva: cli.rva, cli_rva_offset })
}
