//! Webcil: the sections of a PE file under a small header, alone or as the second data segment of a Wasm module.

use super::sections::{DataDirectory, FileMap, Section, Sections};
use crate::dotnet::version::known_version;
use crate::input::Input;
use crate::model::Result;
use crate::reader::Reader;
use std::ops::Range;
use wasmparser::{BinaryReader, ConstExpr};

const MAGIC: &[u8] = b"WbIL";
const WASM_HEADER: &[u8] = b"\0asm\x01\0\0\0";
const CODE_SECTION: u8 = 10;
const DATA_SECTION: u8 = 11;
// The host has the same two limits in `analysis/webcil.rs`, so that it agrees on what is a wrapper.
/// A module has at most 12 standard sections before its data.
const MAX_SECTIONS: usize = 32;
/// The payload starts within this many bytes of the start of the data section.
const MAX_DATA_HEAD: usize = 256;

pub struct Webcil {
    /// The file offset of the Webcil header.
    pub start: u64,
    /// The wrapper's code section, if that holds methods which were compiled ahead of time.
    pub code: Option<Range<u64>>,
}

pub fn find(input: &dyn Input) -> Option<Webcil> {
    match &input.read(0, WASM_HEADER.len())[..] {
        WASM_HEADER => in_wrapper(input).ok()?,
        head => head.starts_with(MAGIC).then_some(Webcil { start: 0, code: None }),
    }
}

/// Steps from section to section, since the code before the data may take megabytes.
fn in_wrapper(input: &dyn Input) -> wasmparser::Result<Option<Webcil>> {
    let (mut offset, mut code) = (WASM_HEADER.len() as u64, None);
    for _ in 0..MAX_SECTIONS {
        let head = input.read(offset, MAX_DATA_HEAD);
        let mut section = BinaryReader::new(&head, offset);
        let (id, size) = (section.read_u8()?, section.read_var_u32()?);
        let end = section.original_position() + u64::from(size);
        match id {
            CODE_SECTION => code = Some(offset..end),
            DATA_SECTION => return in_data(section, code),
            _ => {}
        }
        offset = end;
    }
    Ok(None)
}

/// The first segment is passive, and has the size of the payload and then perhaps the number of
/// compiled functions. The second is the payload, which is active from version 2 of the wrapper on.
fn in_data(mut data: BinaryReader, code: Option<Range<u64>>) -> wasmparser::Result<Option<Webcil>> {
    const ACTIVE: u32 = 0;
    const PASSIVE: u32 = 1;
    if data.read_var_u32()? < 2 || data.read_var_u32()? != PASSIVE {
        return Ok(None);
    }
    let mut sizes = data.read_reader()?;
    let has_functions = sizes.read_u32().and(sizes.read_u32()).is_ok_and(|count| count > 0);
    match data.read_var_u32()? {
        ACTIVE => _ = data.read::<ConstExpr>()?,
        PASSIVE => {}
        _ => return Ok(None),
    }
    data.read_var_u32()?;
    let webcil = Webcil { start: data.original_position(), code: code.filter(|_| has_functions) };
    Ok((data.read_bytes(MAGIC.len())? == MAGIC).then_some(webcil))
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
