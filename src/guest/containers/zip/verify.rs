//! Compares the content of each entry with its checksum, as `unzip -t` does.

use super::directory::{Directory, Record};
use super::{DEFLATED, STORED, data_offset};
use crate::containers::inflate;
use crate::format::Options;
use crate::input::{Input, Output, Stream, copy};
use crate::model::{Error, Model, Problem, Result};
use crate::reader::Reader;

/// A local header with this flag has no checksum, which follows the data.
const HAS_DESCRIPTOR: u16 = 1 << 3;

struct Checksum(u32);

impl Output for Checksum {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = zlib_rs::crc32::crc32(self.0, bytes);
    }
}

/// Verifies every `shares`th entry from the number `share` on. With `only`, that is the one entry
/// of this path, or those in it if it ends with a slash.
pub fn entries(input: &dyn Input, options: &Options) -> Result<Vec<Problem>> {
    let number = |key| options.get(key).and_then(|text| text.parse::<usize>().ok());
    let (share, shares) = (number("share").unwrap_or(0), number("shares").unwrap_or(1).max(1));
    let is_wanted = |path: &str| {
        options.get("only").is_none_or(|only| match only.ends_with('/') {
            true => path.starts_with(only),
            false => path == only,
        })
    };
    let (directory, mut model) = (Directory::find(input)?, Model::default());
    let (mut index, mut cursor) = (0, Some(0));
    while let Some(at) = cursor {
        // Damage in the directory was reported when the entries were listed.
        let page = directory.page(input, at, |record| {
            // Reading an entry that cannot be unpacked tells of that.
            let is_open = !record.encrypted && matches!(record.method, STORED | DEFLATED);
            let header = record.header.saturating_add(directory.shift);
            if index % shares == share
                && is_open
                && is_wanted(&record.path)
                && let Err(error) = compare(input, header, &record)
            {
                model.problem(error.within(&record.path));
            }
            index += 1;
        });
        cursor = page.ok().flatten();
    }
    Ok(model.problems)
}

fn compare(input: &dyn Input, header: u64, record: &Record) -> Result<()> {
    let local = input.read(header, 30);
    let data = data_offset(&local, header)?;
    let end = data.saturating_add(record.stored);
    let (mut stream, mut sum) = (Stream::new(input, data..end), Checksum(0));
    if end > input.size() {
        return Err(Error::at(data, "the entry runs past the end of its archive"));
    } else if record.method == STORED {
        copy(&mut stream, &mut sum).map_err(|error| Error::at(data, error.to_string()))?;
    } else if record.stored > 0 || record.size > 0 {
        inflate(stream, &mut sum)?;
    }
    let mut fields = Reader::new(&local[6..], header + 6);
    let flags = fields.u16()?;
    fields.skip(6)?;
    // A reader that streams goes by the local header, and any other by the directory.
    let streamed = Some(fields.u32()?).filter(|_| flags & HAS_DESCRIPTOR == 0);
    match [record.checksum].into_iter().chain(streamed).find(|&stated| stated != sum.0) {
        Some(stated) => {
            let message = format!("it is damaged: its CRC-32 is {:08x}, not {stated:08x}", sum.0);
            Err(Error::at(data, message))
        }
        None => Ok(()),
    }
}
