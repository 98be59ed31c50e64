//! Compares the content of each entry with its checksum and its size, and holds a jar to Java's rules.

use super::directory::{Directory, Record};
use super::{DEFLATED, STORED, data_offset, jar};
use crate::containers::inflate;
use crate::format::Options;
use crate::input::{Input, Output, Stream, copy};
use crate::model::{Error, Model, Problem, Result};
use crate::reader::Reader;

/// A local header with this flag has no checksum, which follows the data.
const HAS_DESCRIPTOR: u16 = 1 << 3;

/// How much of a manifest is checked.
const MAX_MANIFEST: usize = 16 << 20;

/// What an entry unpacks to.
#[derive(Default)]
struct Content {
    checksum: u32,
    size: u64,
    /// Its first bytes, up to the number `kept`.
    start: Vec<u8>,
    kept: usize,
}

impl Output for Content {
    fn write(&mut self, bytes: &[u8]) {
        self.checksum = zlib_rs::crc32::crc32(self.checksum, bytes);
        self.size += bytes.len() as u64;
        self.start.extend_from_slice(&bytes[..bytes.len().min(self.kept - self.start.len())]);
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
    let is_jar = jar::is_named(&input.name());
    let (mut index, mut cursor) = (0, Some(0));
    while let Some(at) = cursor {
        // Damage in the directory was reported when the entries were listed.
        let page = directory.page(input, at, |record| {
            let header = record.header.saturating_add(directory.shift);
            if index % shares == share
                && is_wanted(&record.path)
                && let Err(error) = entry(input, header, &record, is_jar)
            {
                model.problem(error.within(&record.path));
            }
            index += 1;
        });
        cursor = page.ok().flatten();
    }
    Ok(model.problems)
}

fn entry(input: &dyn Input, header: u64, record: &Record, is_jar: bool) -> Result<()> {
    if is_jar && let Some(refusal) = jar::refusal(record) {
        return Err(Error::at(header, refusal));
    }
    // Reading an entry that cannot be unpacked tells of that.
    if record.encrypted || !matches!(record.method, STORED | DEFLATED) {
        return Ok(());
    }
    let is_manifest = is_jar && record.path.eq_ignore_ascii_case(jar::MANIFEST);
    let kept = if is_manifest { MAX_MANIFEST } else { 0 };
    let mut content = Content { kept, ..Content::default() };
    compare(input, header, record, &mut content)?;
    jar::manifest_fault(&content.start).map_or(Ok(()), |fault| Err(Error::at(header, fault)))
}

fn compare(input: &dyn Input, header: u64, record: &Record, content: &mut Content) -> Result<()> {
    let local = input.read(header, 30);
    let data = data_offset(&local, header)?;
    let end = data.saturating_add(record.stored);
    let mut stream = Stream::new(input, data..end);
    if end > input.size() {
        return Err(Error::at(data, "the entry runs past the end of its archive"));
    } else if record.method == STORED {
        copy(&mut stream, content).map_err(|error| Error::at(data, error.to_string()))?;
    } else if record.stored > 0 || record.size > 0 {
        inflate(stream, content)?;
    }
    let mut fields = Reader::new(&local[6..], header + 6);
    let flags = fields.u16()?;
    fields.skip(6)?;
    // A reader that streams goes by the local header, and any other by the directory.
    let streamed = Some(fields.u32()?).filter(|_| flags & HAS_DESCRIPTOR == 0);
    let Content { checksum, size, .. } = *content;
    match [record.checksum].into_iter().chain(streamed).find(|&stated| stated != checksum) {
        Some(stated) => {
            let message = format!("it is damaged: its CRC-32 is {checksum:08x}, not {stated:08x}");
            Err(Error::at(data, message))
        }
        None if size != record.size => {
            let message = format!("it is damaged: it unpacks to {size} bytes, not {}", record.size);
            Err(Error::at(data, message))
        }
        None => Ok(()),
    }
}
