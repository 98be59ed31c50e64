//! The central directory of a zip, and the end records that lead to it (APPNOTE 4.3.12 to 4.3.16).

use crate::format::PAGE_ENTRIES;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use oem_cp::code_table::DECODING_TABLE_CP437;

pub const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
pub const END: &[u8] = b"PK\x05\x06";
const END_SIZE: u64 = 22;
const END64: &[u8] = b"PK\x06\x06";
const END64_SIZE: u64 = 56;
const LOCATOR: &[u8] = b"PK\x06\x07";
const LOCATOR_SIZE: u64 = 20;
const RECORD: &[u8] = b"PK\x01\x02";
const ZIP64_FIELD: u16 = 1;
const UNICODE_PATH_FIELD: u16 = 0x7075;
/// Only records made on Unix have a file mode. The next two constants find a symbolic link in that
/// mode.
const UNIX: u8 = 3;
const FILE_TYPE: u16 = 0o170_000;
const LINK: u16 = 0o120_000;
const MACOS: u8 = 19;
/// How much of the directory to fetch at once. The largest record takes 196,651 bytes.
const WINDOW: u64 = 1 << 19;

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

    /// Calls `each` with a page of records from the `cursor`th byte on, and gives the next cursor.
    pub fn page(
        &self,
        input: &dyn Input,
        cursor: u64,
        mut each: impl FnMut(Record),
    ) -> Result<Option<u64>> {
        let start = self.start + cursor.min(self.size);
        let left = self.start + self.size - start;
        let window = input.read(start, left.min(WINDOW) as usize);
        let (mut records, mut count) = (Reader::new(&window, start), 0);
        while !records.is_empty() {
            let nearly_used = left > WINDOW && (records.rest().len() as u64) < WINDOW / 2;
            if nearly_used || count == PAGE_ENTRIES {
                return Ok(Some(records.offset() - self.start));
            }
            each(Record::read(&mut records).map_err(|e| e.within("the central directory"))?);
            count += 1;
        }
        Ok(None)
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
        // When an archive is cut off, the last end record may belong to a jar that is stored inside
        // it, and must not be taken.
        let inner = shift > 0 && !record.is_empty() && input.starts_with(LOCAL_HEADER);
        let sound = if size == 0 { record.is_empty() } else { input.read(start, 4) == RECORD };
        (sound && !inner).then_some(Directory { start, size, shift })
    }
}

/// Returns the position of the zip64 end record before `end`, and the size and the offset of the
/// directory as that record states them.
fn zip64(input: &dyn Input, end: u64) -> Option<(u64, u64, u64)> {
    let locator_at = end.checked_sub(LOCATOR_SIZE)?;
    let locator = input.read(locator_at, LOCATOR_SIZE as usize);
    let stated = Reader::new(locator.strip_prefix(LOCATOR)?.get(4..)?, 0).u64().ok()?;
    // A launch script in front of the archive makes the stated offset wrong. The record nearly
    // always has its minimum size, so the place just before the locator is tried first.
    [locator_at.checked_sub(END64_SIZE)?, stated].into_iter().find_map(|at| {
        let record = input.read(at, END64_SIZE as usize);
        let mut fields = Reader::new(record.strip_prefix(END64)?.get(36..)?, 0);
        Some((at, fields.u64().ok()?, fields.u64().ok()?))
    })
}

/// One record of the central directory. Sizes are taken from here, because a local header may have
/// zeros for them.
pub struct Record {
    /// The path, with `/` between its parts.
    pub path: String,
    /// Whether the name is stored as valid UTF-8.
    pub is_utf8: bool,
    pub method: u16,
    pub encrypted: bool,
    /// Whether the entry is a symbolic link, whose content is the path of its target.
    pub is_link: bool,
    pub checksum: u32,
    pub stored: u64,
    pub size: u64,
    pub header: u64,
}

impl Record {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        if !reader.rest().starts_with(RECORD) {
            return Err(reader.error("no record starts here"));
        }
        reader.skip(5)?;
        let system = reader.u8()?;
        reader.skip(2)?;
        let (flags, method) = (reader.u16()?, reader.u16()?);
        let (_time, checksum) = (reader.u32()?, reader.u32()?);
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
        let path = path(name, extra, system);
        Ok(Record {
            path,
            is_utf8: str::from_utf8(name).is_ok(),
            method,
            encrypted: flags & 1 != 0,
            is_link,
            checksum,
            stored,
            size,
            header,
        })
    }
}

/// Decodes the name of an entry that was made on `system` (APPNOTE 4.6.9 and appendix D).
fn path(name: &[u8], extra: Reader, system: u8) -> String {
    // A name without the UTF-8 flag should be in code page 437, but macOS and Info-ZIP on Linux
    // write UTF-8 without the flag. So the bytes decide: text in that code page is almost never
    // valid UTF-8.
    let path = match unicode_path(name, extra).or_else(|| str::from_utf8(name).ok()) {
        Some(path) => path.to_owned(),
        None => oem_cp::decode_string_complete_table(name, &DECODING_TABLE_CP437),
    };
    // Older tools of Windows separate folders by backslashes. On Unix, one is part of a name.
    if matches!(system, UNIX | MACOS) { path } else { path.replace('\\', "/") }
}

/// The name in the Unicode path field. The field has the checksum of the name that it stands for,
/// so that it is ignored after a tool that does not know it has renamed the entry.
fn unicode_path<'a>(name: &[u8], extra: Reader<'a>) -> Option<&'a str> {
    let mut field = field(extra, UNICODE_PATH_FIELD)?;
    let mut checksum = flate2::Crc::new();
    checksum.update(name);
    let is_current = field.u8().ok()? == 1 && field.u32().ok()? == checksum.sum();
    str::from_utf8(field.rest()).ok().filter(|path| is_current && !path.is_empty())
}

/// Finds the extra field with the ID `wanted`. Some writers pad the fields with junk, so a
/// malformed field ends the search and is no error.
fn field(mut extra: Reader, wanted: u16) -> Option<Reader> {
    loop {
        let (id, length) = (extra.u16().ok()?, extra.u16().ok()?);
        let data = extra.take(length.into()).ok()?;
        if id == wanted {
            return Some(data);
        }
    }
}
