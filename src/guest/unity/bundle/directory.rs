//! The header of a bundle, and its directory of blocks and files. All numbers are big endian.

use super::block::Block;
use crate::input::Input;
use crate::model::{Error, Result};
use crate::reader::Reader;
use crate::unity::version::Version;
use std::ops::Range;

pub const MAGIC: &[u8] = b"UnityFS\0";
/// The directory starts with a hash, which Unity leaves zero.
pub const HASH_BYTES: usize = 16;
const MAX_HEADER_BYTES: usize = 512;
/// This is enough for the blocks of 200 GB.
const MAX_DIRECTORY_BYTES: u64 = 16 << 20;

/// Each block has its offset from this format on, which is Unity 6.7, so there may be gaps between them.
const PLACED_BLOCKS: u32 = 9;
const NEWEST_FORMAT: u32 = 9;

const DIRECTORY_IS_LAST: u32 = 0x80;
const BLOCKS_ARE_ALIGNED: u32 = 0x200;
const ENCRYPTED: u32 = 0x1400;

pub struct Directory {
    /// The start of the header, up to the size of the bundle.
    pub versions: Vec<u8>,
    /// Whether the header is padded to 16 bytes.
    pub is_padded: bool,
    /// Whether the directory has the offset of each block.
    pub has_offsets: bool,
    pub blocks: Vec<Block>,
    /// Whether the blocks reach to the end of their place.
    is_full: bool,
    /// Its own bytes, unpacked.
    pub content: Vec<u8>,
    /// Where the list of files starts in `content`.
    pub files_at: usize,
    /// Where it lies in the bundle. Its errors have this offset, since it is mostly packed.
    offset: u64,
}

pub struct File<'a> {
    pub path: &'a [u8],
    /// Where it lies in the unpacked data.
    pub range: Range<u64>,
}

/// The release of Unity as a bundle has it.
pub fn release(input: &dyn Input) -> Option<Vec<u8>> {
    let head = input.read(0, MAX_HEADER_BYTES);
    let (_, unity) =
        versions(&mut Reader::new(&head, 0)).ok().filter(|_| head.starts_with(MAGIC))?;
    Some(unity.into())
}

/// The format and the release of Unity, with which the header starts.
fn versions<'a>(header: &mut Reader<'a>) -> Result<(u32, &'a [u8])> {
    header.skip(MAGIC.len())?;
    let (at, format) = (header.offset(), header.u32_be()?);
    if format > NEWEST_FORMAT {
        let message = format!(
            "the bundle has the format {format}, newer than the {NEWEST_FORMAT} of Unity 6.7 that this \
             reader knows"
        );
        return Err(Error::at(at, message));
    }
    let _player = text(header)?;
    Ok((format, text(header)?))
}

impl Directory {
    pub fn read(input: &dyn Input) -> Result<Directory> {
        let head = input.read(0, MAX_HEADER_BYTES);
        let mut header = Reader::new(&head, 0);
        let (format, unity) = versions(&mut header)?;
        let unity = Version::parse(unity);
        let read = |is_padded| Directory::after(input, &head, header, (format, unity), is_padded);
        // Unity 2019.4.15 began to pad the header, and raised the format only later.
        match unity.map(|unity| unity.numbers) {
            _ if format >= 7 => read(true),
            Some(numbers) => read(numbers.0 == 2019 && numbers >= (2019, 4, 15)),
            // Only one of the two leaves no byte over.
            None => read(true).ok().filter(|padded| padded.is_full).map_or_else(|| read(false), Ok),
        }
    }

    /// Reads on from the size of the bundle, at which `header` stands.
    fn after(
        input: &dyn Input,
        head: &[u8],
        mut header: Reader,
        (format, unity): (u32, Option<Version>),
        is_padded: bool,
    ) -> Result<Directory> {
        let size_at = header.offset();
        let size = u64::from_be_bytes(header.array()?);
        let (stored, length) = (u64::from(header.u32_be()?), u64::from(header.u32_be()?));
        let (flags_at, flags) = (header.offset(), header.u32_be()?);
        if size > input.size() {
            let message = format!("the bundle is cut off: it has {} of {size} bytes", input.size());
            return Err(Error::at(size_at, message));
        }
        if is_encrypted(flags, unity) {
            return Err(Error::at(flags_at, "the bundle is encrypted"));
        }

        let start = header.offset().next_multiple_of(if is_padded { 16 } else { 1 });
        if start + stored > size || length > MAX_DIRECTORY_BYTES {
            return Err(Error::at(size_at + 8, "the directory is too large"));
        }
        let (offset, mut data) = match flags & DIRECTORY_IS_LAST {
            0 => (start, start + stored..size),
            _ => (size - stored, start..size - stored),
        };
        if flags & BLOCKS_ARE_ALIGNED != 0 {
            data.start = data.start.next_multiple_of(16);
        }

        let mut content = Vec::new();
        let block = Block::new(flags, offset..offset + stored, 0..length, flags_at)?;
        block.unpack(input, &block.content, &mut content).map_err(|e| e.within("the directory"))?;
        let mut table = Reader::new(&content, 0);
        let has_offsets = format >= PLACED_BLOCKS;
        let blocks = blocks(&mut table, &data, has_offsets).map_err(|e| placed(e, offset))?;
        let is_full = blocks.last().map_or(data.start, |last| last.stored.end) == data.end;
        let (versions, files_at) = (head[..size_at as usize].to_vec(), table.offset() as usize);
        Ok(Directory {
            versions,
            is_padded,
            has_offsets,
            blocks,
            is_full,
            content,
            files_at,
            offset,
        })
    }

    /// The size of the unpacked data.
    pub fn size(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.content.end)
    }

    pub fn files(&self) -> Result<Vec<File<'_>>> {
        let mut table = Reader::new(&self.content[self.files_at..], 0);
        let count = table.u32_be().map_err(|error| placed(error, self.offset))?;
        let mut left = self.size();
        let mut file = || {
            let (start, size) = (table.array()?, table.array()?);
            let (start, size) = (u64::from_be_bytes(start), u64::from_be_bytes(size));
            let (_flags, path) = (table.u32_be()?, text(&mut table)?);
            if start.saturating_add(size) > self.size() {
                return Err(Error::new("a file runs past the end of the blocks"));
            }
            left = left.checked_sub(size).ok_or_else(|| Error::new("its files overlap"))?;
            Ok(File { path, range: start..start + size })
        };
        (0..count).map(|_| file().map_err(|error| placed(error, self.offset))).collect()
    }

    /// The blocks that hold a part of the unpacked data.
    pub fn blocks_of(&self, range: &Range<u64>) -> &[Block] {
        let first = self.blocks.partition_point(|block| block.content.end <= range.start);
        let rest = if range.is_empty() { &[] } else { &self.blocks[first..] };
        &rest[..rest.partition_point(|block| block.content.start < range.end)]
    }
}

/// Reads the blocks, which lie one after another in `data`.
fn blocks(table: &mut Reader, data: &Range<u64>, has_offsets: bool) -> Result<Vec<Block>> {
    table.skip(HASH_BYTES)?;
    let (mut blocks, mut offset, mut place) = (Vec::new(), data.start, 0);
    for _ in 0..table.u32_be()? {
        let (size, stored) = (u64::from(table.u32_be()?), u64::from(table.u32_be()?));
        let flags = table.u16_be()?.into();
        if has_offsets {
            let own = data.start.saturating_add(u64::from_be_bytes(table.array()?));
            if own < offset {
                return Err(Error::new("its blocks overlap, or are out of order"));
            }
            offset = own.min(data.end + 1);
        }
        blocks.push(Block::new(flags, offset..offset + stored, place..place + size, 0)?);
        (offset, place) = (offset + stored, place + size);
        if offset > data.end {
            return Err(Error::new("a block runs past the end of the bundle"));
        }
    }
    Ok(blocks)
}

/// Unity's Chinese edition marked encryption with the flag that later came to mean alignment.
fn is_encrypted(flags: u32, unity: Option<Version>) -> bool {
    let is_old = unity.is_some_and(|unity| match unity.numbers.0 {
        2020 => unity.numbers < (2020, 3, 34),
        2021 => unity.numbers < (2021, 3, 2),
        _ => unity.numbers < (2022, 1, 1),
    });
    flags & if is_old { BLOCKS_ARE_ALIGNED } else { ENCRYPTED } != 0
}

fn text<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8]> {
    let length = memchr::memchr(0, reader.rest()).unwrap_or(reader.rest().len());
    Ok(&reader.bytes(length + 1)?[..length])
}

fn placed(error: Error, offset: u64) -> Error {
    Error::at(offset, error.0.message).within("the directory")
}
