//! The fields of the classes that matter, for a file without type trees, as a player's files are.
//!
//! Up to four flags in a row are padded to one word. A layout counts only if it ends where the
//! object does, so a version that has changed its fields gives nothing rather than something wrong.
//! A version that changes a layout belongs in the list of [`super::release`] too.

use super::classes::*;
use super::cursor::Cursor;
use super::fields::{Fields, Streamed};
use super::search;
use super::table::{Table, Type};
use crate::model::Result;
use crate::unity::version::Version;

/// The files of the editor have other fields than those of a build.
const EDITOR: i32 = -2;
/// A reference is the index of a file, and an object in it.
const REFERENCE: u64 = 12;

/// Says whether the object fits the layout of its class. The name may be there even if not.
pub fn read(
    cursor: &mut Cursor,
    table: &Table,
    kind: &Type,
    unity: Version,
    fields: &mut Fields,
) -> bool {
    if table.platform == EDITOR {
        return false;
    }
    match name(cursor, kind, table.header.format, unity) {
        Ok(name) => fields.name = name,
        Err(_) => return false,
    }
    let class = kind.class;
    if !is_texture(class) && !matches!(class, MESH | SHADER | AUDIO_CLIP | VIDEO_CLIP) {
        return true;
    }
    let mut layout = Layout { cursor, unity, fields };
    let read = match class {
        MESH => return search::mesh_data(cursor, unity, fields).is_ok(),
        SHADER => return search::shader_name(cursor, unity, fields),
        TEXTURE_2D | CUBEMAP => layout.flat_texture(class),
        AUDIO_CLIP => layout.audio(),
        VIDEO_CLIP => layout.video(),
        _ => layout.layered_texture(class),
    };
    read.is_ok() && cursor.left() < 4
}

fn name(cursor: &mut Cursor, kind: &Type, format: u64, unity: Version) -> Result<Option<String>> {
    match kind.class {
        // Its components and its layer come first. Before Unity 5.5, each component had its class.
        GAME_OBJECT => {
            cursor.skip_array(if format < 16 { 4 + REFERENCE } else { REFERENCE })?;
            // Tuanjie then says whether it has information for the editor.
            cursor.skip(if unity.tuanjie_since(2, 11) { 8 } else { 4 })?;
        }
        // Its game object, a flag and its script come first.
        MONO_BEHAVIOUR => cursor.skip(REFERENCE + 4 + REFERENCE)?,
        _ if kind.is_named => {}
        _ => return Ok(None),
    }
    cursor.string().map(Some)
}

/// Each method starts after the name.
struct Layout<'a, 'input> {
    cursor: &'a mut Cursor<'input>,
    unity: Version,
    fields: &'a mut Fields,
}

impl Layout<'_, '_> {
    fn words(&mut self, count: u64) -> Result<()> {
        self.cursor.skip(4 * count)
    }

    /// Skips a word that came with this version.
    fn word_since(&mut self, major: u32, minor: u32) -> Result<()> {
        self.words(self.unity.since(major, minor).into())
    }

    /// Skips the fallback format and the flags that every texture starts with.
    fn texture_start(&mut self) -> Result<()> {
        self.word_since(2017, 3)?;
        self.words((self.unity.since(2017, 3) && !self.unity.since(2023, 2)).into())
    }

    /// Skips the settings for filtering and wrapping.
    fn sampler(&mut self) -> Result<()> {
        self.words(if self.unity.since(2017, 1) { 6 } else { 4 })
    }

    /// Skips the pixels, and reads where they are if they are not here.
    fn pixels(&mut self, can_stream: bool) -> Result<()> {
        self.cursor.skip_array(1)?;
        if can_stream {
            let is_wide = self.unity.since(2020, 1);
            self.fields.streamed = Streamed::read_stream_data(self.cursor, is_wide)?;
        }
        Ok(())
    }

    fn flat_texture(&mut self, class: i32) -> Result<()> {
        self.texture_start()?;
        self.fields.width = Some(self.cursor.word()?);
        self.fields.height = Some(self.cursor.word()?);
        self.words(1)?; // The size of an image.
        self.word_since(2020, 1)?; // The mipmaps that were stripped.
        if self.unity.tuanjie_since(2, 8) {
            self.words(4)?; // How it streams from the web, and the size of that data.
            self.cursor.skip_array(1)?; // The path of that data.
        }
        self.fields.read_format(self.cursor)?;
        if self.unity.tuanjie_since(62, 1) {
            self.cursor.skip_array(1)?; // Settings for several formats.
        }
        self.word_since(5, 2)?; // The number of mipmaps.
        self.words(1)?; // Flags.
        if self.unity.since(2022, 2) {
            self.cursor.skip_array(1)?; // The name of its group for limiting mipmaps.
            self.words(1)?; // Whether mipmaps are streamed.
        }
        self.word_since(2018, 2)?; // The priority of streaming.
        self.words(2)?; // The number of images, and of dimensions.
        self.sampler()?;
        self.words(2)?; // The format as a lightmap, and the colour space.
        if self.unity.since(2020, 2) {
            self.cursor.skip_array(1)?; // Settings for the platform.
        }
        self.pixels(self.unity.since(5, 3))?;
        if class == CUBEMAP {
            self.cursor.skip_array(REFERENCE)?; // The textures that it was made from.
        }
        Ok(())
    }

    fn layered_texture(&mut self, class: i32) -> Result<()> {
        let has_graphics_format = self.unity.since(2019, 1);
        let has_limit = class == TEXTURE_2D_ARRAY && self.unity.since(2023, 2);
        self.texture_start()?;
        if has_graphics_format {
            self.words(1)?; // The colour space.
            self.fields.read_format(self.cursor)?;
        }
        self.fields.width = Some(self.cursor.word()?);
        if class != CUBEMAP_ARRAY {
            self.fields.height = Some(self.cursor.word()?);
        }
        self.fields.depth = Some(self.cursor.word()?);
        if !has_graphics_format {
            self.fields.read_format(self.cursor)?;
        }
        self.words(2 + u64::from(has_limit))?; // The mipmaps, those stripped, and the size.
        self.sampler()?;
        self.words((class != TEXTURE_3D && !has_graphics_format).into())?; // The colour space.
        self.word_since(2020, 2)?; // Its use.
        self.word_since(5, 4)?; // Flags.
        if has_limit {
            self.cursor.skip_array(1)?; // The name of its group for limiting mipmaps.
        }
        self.pixels(self.unity.since(5, 6))
    }

    fn audio(&mut self) -> Result<()> {
        self.words(8)?; // How it loads, its channels, rate, depth and length, and flags.
        self.fields.streamed = Streamed::read_resource(self.cursor)?;
        self.words(1) // Its compression.
    }

    fn video(&mut self) -> Result<()> {
        self.cursor.skip_array(1)?; // The path of its source.
        self.words(if self.unity.since(2017, 2) { 11 } else { 9 })?; // Sizes, frames and format.
        self.cursor.skip_array(2)?; // The channels of each sound track.
        self.cursor.skip_array(4)?; // Their rates.
        for _ in 0..self.cursor.word()? {
            self.cursor.skip_array(1)?; // Their languages.
        }
        if self.unity.since(2020, 1) {
            self.cursor.skip_array(REFERENCE)?; // Its shaders.
        }
        self.fields.streamed = Streamed::read_resource(self.cursor)?;
        self.cursor.skip(1) // One flag, and perhaps another.
    }
}
