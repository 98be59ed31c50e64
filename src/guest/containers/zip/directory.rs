//! The central directory of a zip, and the end records that lead to it (APPNOTE 4.3.12 to 4.3.16).

use super::LOCAL_HEADER;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;

pub const END: &[u8] = b"PK\x05\x06";
const END_SIZE: u64 = 22;
const END64: &[u8] = b"PK\x06\x06";
const END64_SIZE: u64 = 56;
const LOCATOR: &[u8] = b"PK\x06\x07";
const LOCATOR_SIZE: u64 = 20;
const RECORD: &[u8] = b"PK\x01\x02";
const ZIP64_FIELD: u16 = 1;
/// The system whose records have a file mode, and the bits of that which mean a symbolic link.
const UNIX: u8 = 3;
const FILE_TYPE: u16 = 0o170_000;
const LINK: u16 = 0o120_000;

pub struct Directory {
    pub start: u64,
    pub size: u64,
    /// What to add to each offset: the length of a launch script that the offsets do not count.
    pub shift: u64,
}

impl Directory {
    pub fn find(input: &dyn Input) -> Result<Self> {
        let size = input.size();
        // A comment of up to 65,535 bytes may follow the end record, and may contain its signature.
        for reach in [END_SIZE, END_SIZE + 0xffff] {
            let base = size.saturating_sub(reach);
            let tail = input.read(base, reach as usize);
            let mut ends = memchr::memmem::rfind_iter(&tail, END);
            let found = ends
                .find_map(|at| Self::from_end(input, Reader::new(&tail[at..], base + at as u64)));
            if let Some(directory) = found {
                return Ok(directory);
            }
        }
        Err(Error::at(size, "the zip has no central directory: it may be cut off"))
    }

    fn from_end(input: &dyn Input, mut record: Reader) -> Option<Self> {
        let at = record.offset();
        record.skip(12).ok()?;
        let (size, offset) = (record.u32().ok()?.into(), record.u32().ok()?.into());
        let comment = record.u16().ok()?;
        record.skip(comment.into()).ok()?;
        let (end, size, offset) = zip64(input, at).unwrap_or((at, size, offset));
        let start = end.checked_sub(size)?;
        let shift = start.checked_sub(offset)?;
        // In an archive that is cut off, the last end record may be that of a jar stored inside it.
        let inner = shift > 0 && !record.is_empty() && input.starts_with(LOCAL_HEADER);
        let sound = if size == 0 { record.is_empty() } else { input.read(start, 4) == RECORD };
        (sound && !inner).then_some(Directory { start, size, shift })
    }
}

/// Where the zip64 end record before `end` is, and the size and offset that it gives the directory.
fn zip64(input: &dyn Input, end: u64) -> Option<(u64, u64, u64)> {
    let locator_at = end.checked_sub(LOCATOR_SIZE)?;
    let locator = input.read(locator_at, LOCATOR_SIZE as usize);
    let stated = Reader::new(locator.strip_prefix(LOCATOR)?.get(4..)?, 0).u64().ok()?;
    // Behind a launch script the stated offset may be wrong, but the record nearly always has its least size.
    [locator_at.checked_sub(END64_SIZE)?, stated].into_iter().find_map(|at| {
        let record = input.read(at, END64_SIZE as usize);
        let mut fields = Reader::new(record.strip_prefix(END64)?.get(36..)?, 0);
        Some((at, fields.u64().ok()?, fields.u64().ok()?))
    })
}

/// What the directory says of one entry. A local header may have zeros for its sizes.
pub struct Record<'a> {
    pub name: &'a [u8],
    pub method: u16,
    pub encrypted: bool,
    /// Its content is then the path that it leads to.
    pub is_link: bool,
    pub stored: u64,
    pub size: u64,
    pub header: u64,
}

impl<'a> Record<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        if !reader.rest().starts_with(RECORD) {
            return Err(reader.error("no record starts here"));
        }
        reader.skip(5)?;
        let system = reader.u8()?;
        reader.skip(2)?;
        let (flags, method) = (reader.u16()?, reader.u16()?);
        reader.skip(8)?;
        let (mut stored, mut size) = (reader.u32()?.into(), reader.u32()?.into());
        let (name, extra, comment) = (reader.u16()?, reader.u16()?, reader.u16()?);
        reader.skip(6)?;
        let mode = reader.u16()?;
        let is_link = system == UNIX && mode & FILE_TYPE == LINK;
        let mut header = reader.u32()?.into();
        let name = reader.bytes(name.into())?;
        let extra = reader.take(extra.into())?;
        reader.skip(comment.into())?;
        if let Some(mut wide) = field(extra, ZIP64_FIELD) {
            for value in [&mut size, &mut stored, &mut header] {
                if *value == u64::from(u32::MAX) {
                    *value = wide.u64()?;
                }
            }
        }
        Ok(Record { name, method, encrypted: flags & 1 != 0, is_link, stored, size, header })
    }
}

/// Some writers pad the extra field with junk, which only ends the search.
fn field(mut extra: Reader, wanted: u16) -> Option<Reader> {
    loop {
        let (id, length) = (extra.u16().ok()?, extra.u16().ok()?);
        let data = extra.take(length.into()).ok()?;
        if id == wanted {
            return Some(data);
        }
    }
}
