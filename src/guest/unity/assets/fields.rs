//! What an object says of itself: its name, its picture's size, and where the rest of its data is.

use super::cursor::Cursor;
use super::pixel_formats;
use crate::model::Result;
use std::ops::Range;

#[derive(Default, PartialEq)]
pub struct Fields {
    pub name: Option<String>,
    pub width: Option<u64>,
    pub height: Option<u64>,
    pub depth: Option<u64>,
    pub format: Option<String>,
    pub streamed: Option<Streamed>,
}

/// The pixels, vertices or samples of an asset, which lie in a `.resS` or `.resource` file.
#[derive(PartialEq)]
pub struct Streamed {
    pub file: String,
    pub range: Range<u64>,
}

impl Fields {
    /// A format that comes before the width is a `GraphicsFormat`, and any other a `TextureFormat`.
    pub fn read_format(&mut self, cursor: &mut Cursor) -> Result<()> {
        self.format = Some(pixel_formats::name(cursor.word()?, self.width.is_none()));
        Ok(())
    }
}

impl Streamed {
    /// Reads Unity's `StreamingInfo`, which textures and meshes have.
    pub fn read_stream_data(cursor: &mut Cursor, is_wide: bool) -> Result<Option<Streamed>> {
        let (offset, size) = (cursor.number(if is_wide { 8 } else { 4 })?, cursor.word()?);
        Ok(Streamed::new(&cursor.string()?, offset, size))
    }

    /// Reads Unity's `StreamedResource`, which audio and video have.
    pub fn read_resource(cursor: &mut Cursor) -> Result<Option<Streamed>> {
        Ok(Streamed::new(&cursor.string()?, cursor.number(8)?, cursor.number(8)?))
    }

    /// In a bundle, the path is like `archive:/CAB-1f/CAB-1f.resS`.
    fn new(path: &str, offset: u64, size: u64) -> Option<Streamed> {
        let file = path.rsplit('/').next().filter(|file| size > 0 && !file.is_empty())?;
        Some(Streamed { file: file.into(), range: offset..offset.saturating_add(size) })
    }
}
