//! Webcil: the sections of a PE file under a small header, alone or as the second data segment of a Wasm module.

use super::{Directory, Outline, Section, Sections};
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;

const MAGIC: &[u8] = b"WbIL";
/// A wrapper has some 200 bytes before its payload. The host looks just as far to tell it from other modules.
const MAX_WRAPPER: usize = 4096;
const DATA_SECTION: u8 = 11;
const PASSIVE: u8 = 1;

/// Where the payload begins.
pub fn find(input: &dyn Input) -> Option<u64> {
    let head = input.read(0, MAX_WRAPPER);
    let mut payload = Reader::new(&head, 0);
    if head.starts_with(b"\0asm\x01\0\0\0") {
        enter_second_segment(&mut payload)?;
    }
    payload.rest().starts_with(MAGIC).then(|| payload.offset())
}

fn enter_second_segment(module: &mut Reader) -> Option<()> {
    let skip_sized =
        |module: &mut Reader| leb128(module).and_then(|size| module.skip(size as usize)).ok();
    module.skip(8).ok()?;
    while module.u8().ok()? != DATA_SECTION {
        skip_sized(module)?;
    }
    let (_size, segments) = (leb128(module).ok()?, leb128(module).ok()?);
    (segments >= 2 && module.u8().ok()? == PASSIVE).then_some(())?;
    skip_sized(module)?;
    (module.u8().ok()? == PASSIVE).then_some(())?;
    leb128(module).ok().map(drop)
}

pub(super) fn outline(input: &dyn Input, start: u64) -> Result<Outline> {
    let bytes = input.read(start, 32);
    let mut header = Reader::new(&bytes, start);
    header.skip(MAGIC.len())?;
    let (major, _minor, count, _spare) =
        (header.u16()?, header.u16()?, header.u16()?, header.u16()?);
    let cli_rva_offset = header.offset();
    let (cli, debug) = (Directory::read(&mut header)?, Directory::read(&mut header)?);
    match major {
        0 => {}
        1 => header.skip(4)?,
        _ => return Err(Error::at(start + 4, format!("version {major} is not supported"))),
    }
    let bytes = input.read_exact(header.offset(), 16 * u64::from(count), "the section table")?;
    let mut table = Reader::new(&bytes, header.offset());
    let mut sections = Vec::new();
    for index in 0..count {
        let section = Section::read(format!("section {index}"), &mut table)?;
        sections.push(Section {
            stored: start + section.stored.start..start + section.stored.end,
            ..section
        });
    }
    let sections = Sections::new(sections, header.offset(), input)?;
    Ok(Outline {
        pe: None,
        headers: 0..table.offset(),
        sections,
        debug,
        cli_rva: cli.rva,
        cli_rva_offset,
    })
}

/// A size as Wasm writes it, which is also how .NET's `BinaryWriter` writes the length of a string.
pub fn leb128(reader: &mut Reader) -> Result<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let byte = reader.u8()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(reader.error("a length is too long"))
}
