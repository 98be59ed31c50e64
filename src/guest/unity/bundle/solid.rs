//! A bundle whose files cannot be unpacked one by one without doing the same work many times.
//!
//! LZMA packs all files as one stream. So such a bundle counts as a compression, whose content is
//! the same bundle with plain blocks. It is unpacked once, and its files are then read in place.

use super::PATTERNS;
use super::block::{Block, Packing};
use super::directory::{Directory, HASH_BYTES, MAGIC};
use crate::containers::only_entry;
use crate::format::{About, Claim, Confidence, Entry, Format, Page, Role};
use crate::input::{Input, Output};
use crate::model::Result;

/// Unpacking file by file may repeat this many bytes, or as many as the bundle holds.
const CHEAP_BYTES: u64 = 64 << 20;
/// The flags of a header whose directory comes first, and is not packed.
const PLAIN_DIRECTORY: u32 = 0x40;

pub struct Solid;

impl Format for Solid {
    fn about(&self) -> About {
        About {
            name: "unity-solid",
            description: "The compression of a Unity bundle that is packed as a whole",
            role: Role::Compression,
            patterns: PATTERNS,
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let directory = input.starts_with(MAGIC).then(|| Directory::read(input).ok()).flatten();
        match directory.as_ref().and_then(solid_packing) {
            Some(label) => Confidence::Certain.called(label),
            None => Confidence::No.into(),
        }
    }

    fn entries(&self, input: &dyn Input, _cursor: u64) -> Result<Page> {
        Ok(only_entry(input, &[]))
    }

    fn unpack(&self, input: &dyn Input, _entry: &Entry, output: &mut dyn Output) -> Result<()> {
        let directory = Directory::read(input)?;
        output.write(&plain_header(&directory));
        directory.blocks.iter().try_for_each(|block| block.unpack(input, &block.content, output))
    }
}

/// The name of its compression, if the bundle is better unpacked at once.
fn solid_packing(directory: &Directory) -> Option<&'static str> {
    let files = directory.files().ok()?.len() as u64;
    let packed = || directory.blocks.iter().filter(|block| block.packing != Packing::Plain);
    if packed().any(|block| block.packing == Packing::Lzma) {
        return Some("lzma");
    }
    // Each file costs the directory, and a block that it shares with its neighbour.
    let repeated = files * (directory.content.len() as u64 + packed().map(Block::size).max()?);
    (repeated > directory.size().max(CHEAP_BYTES)).then_some("lz4")
}

/// The header and the directory that the bundle would have if nothing were packed.
fn plain_header(directory: &Directory) -> Vec<u8> {
    let mut table = directory.content[..HASH_BYTES + 4].to_vec();
    for block in &directory.blocks {
        let size = (block.size() as u32).to_be_bytes();
        table.extend_from_slice([size, size].as_flattened());
        table.extend_from_slice(&[0, 0]);
        if directory.has_offsets {
            table.extend_from_slice(&block.content.start.to_be_bytes());
        }
    }
    table.extend_from_slice(&directory.content[directory.files_at..]);

    let mut header = directory.versions.clone();
    let length = (header.len() + 20).next_multiple_of(if directory.is_padded { 16 } else { 1 });
    header.extend_from_slice(&((length + table.len()) as u64 + directory.size()).to_be_bytes());
    for number in [table.len() as u32, table.len() as u32, PLAIN_DIRECTORY] {
        header.extend_from_slice(&number.to_be_bytes());
    }
    header.resize(length, 0);
    header.extend_from_slice(&table);
    header
}
