//! Android's binary XML (`ResourceTypes.h` of `libandroidfw`).

use super::{Attribute, Element};
use crate::model::{Error, Result};
use crate::reader::Reader;

// The types of chunk.
const STRINGS: u16 = 0x001;
const START: u16 = 0x102;
const END: u16 = 0x103;
const RESOURCE_IDS: u16 = 0x180;

// The types of value.
const REFERENCE: u8 = 0x01;
const STRING: u8 = 0x03;
const INTEGERS: [u8; 2] = [0x10, 0x11];
const BOOLEAN: u8 = 0x12;

const UTF8: u32 = 1 << 8;
const CHUNK_HEADER_BYTES: usize = 8;
const ATTRIBUTE_BYTES: usize = 20;
/// No name of a class or a permission is longer, and many attributes could share one long string.
const MAX_STRING_UNITS: usize = 1024;

struct Chunk<'a> {
    kind: u16,
    /// From its first byte on.
    whole: Reader<'a>,
    body: Reader<'a>,
}

impl<'a> Chunk<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let mut header = *reader;
        let (kind, header_size, size) = (header.u16()?, header.u16()?, header.u32()?);
        if usize::from(header_size) < CHUNK_HEADER_BYTES {
            return Err(reader.error("a chunk is smaller than its header"));
        }
        let whole = reader.take(size as usize)?;
        Ok(Chunk { kind, whole, body: after(whole, header_size.into())? })
    }
}

fn after(mut reader: Reader, bytes: usize) -> Result<Reader> {
    reader.skip(bytes).map(|()| reader)
}

#[derive(Default)]
struct Strings<'a> {
    offsets: Reader<'a>,
    data: Reader<'a>,
    is_utf8: bool,
}

impl<'a> Strings<'a> {
    fn read(Chunk { whole, mut body, .. }: Chunk<'a>) -> Result<Self> {
        let mut header = after(whole, CHUNK_HEADER_BYTES)?;
        let (count, _styles, flags, start) =
            (header.u32()?, header.u32()?, header.u32()?, header.u32()?);
        let (offsets, data) = (body.table(count as usize, 4)?, after(whole, start as usize)?);
        Ok(Strings { offsets, data, is_utf8: flags & UTF8 != 0 })
    }

    /// Reads an index. As for Android, one that names no string stands for an empty one.
    fn next(&self, reader: &mut Reader) -> Result<(usize, String)> {
        let index = reader.u32()? as usize;
        Ok((index, self.get(index).unwrap_or_default()))
    }

    fn get(&self, index: usize) -> Result<String> {
        let offset = after(self.offsets, index.saturating_mul(4))?.u32()?;
        let mut data = after(self.data, offset as usize)?;
        // A length takes a second unit if its first has the high bit.
        let bits = if self.is_utf8 { 8 } else { 16 };
        let mut length = || -> Result<usize> {
            let mut unit =
                || if bits == 8 { data.u8().map(usize::from) } else { data.u16().map(usize::from) };
            let (first, high) = (unit()?, 1 << (bits - 1));
            let length = if first < high { first } else { (first - high) << bits | unit()? };
            Ok(length.min(MAX_STRING_UNITS))
        };
        if self.is_utf8 {
            let (_characters, bytes) = (length()?, length()?);
            return Ok(String::from_utf8_lossy(data.bytes(bytes)?).into());
        }
        let count = length()?;
        let units = data.table(count, 2)?.rest().as_chunks().0.iter();
        Ok(String::from_utf16_lossy(&Vec::from_iter(units.map(|&unit| u16::from_le_bytes(unit)))))
    }
}

/// All elements, each before its children. Like Android, this does not look at the type of the outermost chunk.
pub fn elements(bytes: &[u8]) -> Result<Vec<Element>> {
    let mut chunks = Chunk::read(&mut Reader::new(bytes, 0))?.body;
    let (mut strings, mut ids) = (None, Reader::default());
    let (mut elements, mut depth) = (Vec::new(), 0_usize);
    while !chunks.is_empty() {
        let chunk = Chunk::read(&mut chunks)?;
        match chunk.kind {
            STRINGS if elements.is_empty() => strings = Some(Strings::read(chunk)?),
            RESOURCE_IDS if elements.is_empty() => ids = chunk.body,
            START => {
                let early =
                    || Error::at(chunk.whole.offset(), "an element comes before the strings");
                elements.push(element(
                    chunk.body,
                    depth,
                    strings.as_ref().ok_or_else(early)?,
                    ids,
                )?);
                depth += 1;
            }
            // Android reads nothing after the root.
            END if depth <= 1 => break,
            END => depth -= 1,
            _ => {}
        }
    }
    Ok(elements)
}

fn element(body: Reader, depth: usize, strings: &Strings, ids: Reader) -> Result<Element> {
    let mut header = after(body, 4)?;
    let (_, name) = strings.next(&mut header)?;
    let (start, size, count) = (header.u16()?, header.u16()?, header.u16()?);
    let (mut rows, mut attributes) = (after(body, start.into())?, Vec::new());
    for _ in 0..count {
        let mut row = after(rows.take(ATTRIBUTE_BYTES.max(size.into()))?, 4)?;
        let (index, name) = strings.next(&mut row)?;
        let id = after(ids, index.saturating_mul(4)).and_then(|mut it| it.u32()).unwrap_or(0);
        row.skip(7)?;
        let value = match row.u8()? {
            STRING => strings.next(&mut row)?.1,
            REFERENCE => format!("@{:#010x}", row.u32()?),
            BOOLEAN => (row.u32()? != 0).to_string(),
            kind if INTEGERS.contains(&kind) => row.u32()?.cast_signed().to_string(),
            _ => continue,
        };
        attributes.push(Attribute { id, name, value });
    }
    Ok(Element { depth, name, attributes })
}
