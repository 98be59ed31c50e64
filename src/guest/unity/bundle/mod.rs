//! UnityFS bundles: named files, laid end to end and then packed in blocks.

mod block;
mod directory;
mod solid;

pub use directory::release;
pub use solid::Solid;

use crate::format::{About, Claim, Confidence, Entry, Format, PAGE_ENTRIES, Page, Role};
use crate::input::{Input, Output};
use crate::model::Result;
use block::Packing;
use directory::{Directory, File, MAGIC};

const PATTERNS: &[&str] = &["*.unity3d", "*.bundle", "*.assetbundle", "*.ab", "*.tj3d"];

pub struct Bundle;

impl Format for Bundle {
    fn about(&self) -> About {
        About {
            name: "unity-bundle",
            description: "Unity's asset bundles (UnityFS)",
            role: Role::Archive,
            patterns: PATTERNS,
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        if input.starts_with(MAGIC) {
            return Confidence::Certain.into();
        }
        // Git, Ruby and React Native have files of these names too.
        let name = input.name().to_ascii_lowercase();
        let is_named = PATTERNS.iter().any(|pattern| name.ends_with(&pattern[1..]));
        if is_named { Confidence::Namesake } else { Confidence::No }.into()
    }

    /// The cursor is the index of the next file.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let directory = Directory::read(input)?;
        let files = directory.files()?;
        let page = files.iter().skip(cursor as usize).take(PAGE_ENTRIES);
        let entries = page.map(|file| entry(&directory, file)).collect();
        let next = Some(cursor + PAGE_ENTRIES as u64).filter(|&next| next < files.len() as u64);
        Ok(Page { entries, problems: Vec::new(), next })
    }

    fn unpack(&self, input: &dyn Input, entry: &Entry, output: &mut dyn Output) -> Result<()> {
        let start = entry.packing - 1;
        let wanted = start..start + entry.size.unwrap_or(0);
        let directory = Directory::read(input)?;
        let mut blocks = directory.blocks_of(&wanted).iter();
        blocks.try_for_each(|block| block.unpack(input, &wanted, output))
    }
}

/// A packed entry carries its place in the unpacked data, plus one, as its `packing`.
fn entry(directory: &Directory, file: &File) -> Entry {
    let (blocks, range) = (directory.blocks_of(&file.range), &file.range);
    let offset = blocks.first().map_or(0, |block| block.place_of(range.start));
    let end = blocks.last().map_or(0, |block| block.place_of(range.end));
    let is_plain = blocks.iter().all(|block| block.packing == Packing::Plain)
        && blocks.array_windows().all(|[a, b]| a.stored.end == b.stored.start);
    Entry {
        path: String::from_utf8_lossy(file.path).into_owned(),
        offset,
        stored: end - offset,
        size: Some(range.end - range.start),
        packing: if is_plain { 0 } else { range.start + 1 },
    }
}
