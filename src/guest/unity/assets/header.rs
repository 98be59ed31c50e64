//! The header of a serialized file, which is big endian and has no magic number.

use super::cursor::Cursor;
use crate::input::Input;
use crate::model::{Error, Result};
use std::ops::Range;

/// The header is long enough for 64-bit sizes from this format on, which is Unity 2020.1.
pub const LARGE_FILES: u64 = 22;
/// Each type tree has its size before it, and may be kept in another file. This is Unity 6.5.
pub const SIZED_TREES: u64 = 23;
/// Type trees number their formats on their own, from an alpha of Unity 6.7 on.
pub const OWN_TREE_FORMAT: u64 = 24;
/// Type trees share their common parts. This is Unity 6.7.
pub const SHARED_SUBTREES: u64 = 26;
const NEWEST_FORMAT: u64 = 26;
const MAX_VERSION_BYTES: u64 = 64;

pub struct Header {
    pub format: u64,
    /// The version of Unity, which is the first thing in the table.
    pub unity: Vec<u8>,
    pub table: Range<u64>,
    /// Where the objects lie, up to the end of the file as it was written.
    pub data: Range<u64>,
}

impl Header {
    /// Leaves the cursor in the table, and in the file's byte order.
    pub fn read(cursor: &mut Cursor) -> Result<Header> {
        let (mut table_size, mut size) = (cursor.word()?, cursor.word()?);
        let (format, mut data_at) = (cursor.word()?, cursor.word()?);
        let order = cursor.word()? >> 24;
        if !(9..100).contains(&format) || order > 1 {
            return Err(Error::at(8, "this is not the header of a serialized file"));
        }
        if format >= LARGE_FILES {
            (table_size, size, data_at) = (cursor.word()?, cursor.number(8)?, cursor.number(8)?);
            cursor.skip(8)?;
        }
        cursor.is_big_endian = order == 1;
        let table = cursor.offset()..cursor.offset() + table_size;
        cursor.rest.end = cursor.file_size.min(table.start + MAX_VERSION_BYTES);
        Ok(Header { format, unity: cursor.terminated()?, table, data: data_at..size })
    }

    /// Fails unless its format is known, and its parts lie in order inside a file of this size.
    pub fn check(&self, size: u64) -> Result<()> {
        if self.format > NEWEST_FORMAT {
            let message = format!(
                "its format is {}, newer than the {NEWEST_FORMAT} of Unity 6.7 that this reader knows",
                self.format
            );
            return Err(Error::at(8, message));
        }
        let at = if self.format >= LARGE_FILES { 20 } else { 0 };
        if self.data.end > size {
            let message = format!("the file is cut off: it has {size} of {} bytes", self.data.end);
            return Err(Error::at(at + 4, message));
        }
        // A file without objects may end before the place where they would start.
        let holds_version = self.table.start + (self.unity.len() as u64) < self.table.end;
        if !holds_version || self.table.end > self.data.start.min(self.data.end) {
            return Err(Error::at(at, "the table does not fit between the header and the objects"));
        }
        Ok(())
    }
}

/// Whether the input starts with a format number and a version of Unity, whatever its sizes say.
pub fn is_there(input: &dyn Input) -> bool {
    matches!(input.read(8, 4)[..], [0, 0, 0, 9..100])
        && Header::read(&mut Cursor::new(input)).is_ok_and(|header| {
            let mut numbers = header.unity.splitn(3, |&byte| byte == b'.');
            (0..3).all(|_| numbers.next().and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit))
        })
}
