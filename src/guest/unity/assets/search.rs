//! Finds one field by its surroundings, in the classes whose layout changes with most versions.

use super::cursor::Cursor;
use super::fields::{Fields, Streamed};
use crate::model::Result;
use crate::unity::version::Version;

/// Only a mesh's levels of detail follow the path of its data.
const MESH_TAIL_BYTES: u64 = 32 << 10;
const MAX_PATH_BYTES: u64 = 1024;
const MAX_NAME_BYTES: u64 = 256;
/// No shader has more platforms, or more dependencies.
const MAX_COUNT: u64 = 64;

/// Looks near the end of a mesh for a string that ends in `.resS`, with a range before it.
pub fn mesh_data(cursor: &mut Cursor, unity: Version, fields: &mut Fields) -> Result<()> {
    const ENDING: &[u8] = b".resS";
    cursor.skip(cursor.left().saturating_sub(MESH_TAIL_BYTES))?;
    let (start, is_wide) = (cursor.offset(), unity.since(2020, 1));
    let tail = cursor.bytes(cursor.left())?;
    let Some(at) = tail.windows(ENDING.len()).rposition(|bytes| bytes == ENDING) else {
        return Ok(());
    };
    let (end, range_bytes) = (start + (at + ENDING.len()) as u64, if is_wide { 12 } else { 8 });
    for length in ENDING.len() as u64..MAX_PATH_BYTES.min((end - start).saturating_sub(16)) {
        let length_at = end - length - 4;
        cursor.rest.start = length_at;
        if length_at.is_multiple_of(4) && cursor.word()? == length {
            cursor.rest.start = length_at - range_bytes;
            fields.streamed = Streamed::read_stream_data(cursor, is_wide)?;
            break;
        }
    }
    Ok(())
}

/// Since Unity 5.5 a built shader's own name is empty, and the real one comes after all its passes.
/// Says whether that was found.
pub fn shader_name(cursor: &mut Cursor, unity: Version, fields: &mut Fields) -> bool {
    if !unity.since(5, 5) {
        return true;
    }
    for at in cursor.rest.clone().step_by(4) {
        cursor.rest.start = at;
        if is_shader_name(cursor, unity).is_some() {
            cursor.rest.start = at;
            fields.name = cursor.string().ok();
            return true;
        }
    }
    false
}

/// Follows the fields from a shader's name to its compiled programs, if they are here.
fn is_shader_name(cursor: &mut Cursor, unity: Version) -> Option<()> {
    // The name is followed by those of its editor and its fallback.
    text(cursor).filter(|&length| length > 0)?;
    text(cursor)?;
    text(cursor)?;
    // Its dependencies are pairs of names, and so are its editors for each pipeline.
    for _ in 0..1 + u8::from(unity.since(2021, 1)) {
        for _ in 0..2 * at_most(cursor, MAX_COUNT)? {
            text(cursor)?;
        }
    }
    let _flag = cursor.number(1).ok().filter(|&flag| flag <= 1)?;
    cursor.align();
    let platforms = at_most(cursor, MAX_COUNT).filter(|&count| count > 0)?;
    cursor.skip(4 * platforms).ok()?;
    // Each platform has offsets, packed sizes and unpacked sizes: one of each before Unity 2019.3.
    for _ in 0..3 {
        cursor.word().ok().filter(|&count| count == platforms)?;
        for _ in 0..platforms {
            if unity.since(2019, 3) { cursor.skip_array(4) } else { cursor.skip(4) }.ok()?;
        }
    }
    cursor.skip_array(1).ok()
}

fn at_most(cursor: &mut Cursor, most: u64) -> Option<u64> {
    cursor.word().ok().filter(|&number| number <= most)
}

/// Skips a short string without control characters, and gives its length.
fn text(cursor: &mut Cursor) -> Option<u64> {
    let length = at_most(cursor, MAX_NAME_BYTES)?;
    let is_text = cursor.bytes(length).ok()?.iter().all(|&byte| byte >= b' ');
    cursor.align();
    is_text.then_some(length)
}
