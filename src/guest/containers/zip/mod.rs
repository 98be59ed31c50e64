//! zip, and the formats that are one: jar, war, ear, aar, apk, aab, nupkg and jmod.

mod directory;

use super::deflate::inflate;
use crate::format::{About, Claim, Confidence, Entry, Format, PAGE_ENTRIES, Page, Role};
use crate::input::{Input, Output, Stream};
use crate::model::{Error, Result};
use crate::reader::Reader;
use directory::{Directory, LOCAL_HEADER, Record};

const JMOD: &[u8] = b"JM\x01\x00";
const PATTERNS: &[&str] =
    &["*.zip", "*.jar", "*.war", "*.ear", "*.aar", "*.apk", "*.aab", "*.nupkg", "*.jmod"];

const STORED: u16 = 0;
const DEFLATED: u16 = 8;
/// The low 16 bits of `Entry::packing` hold the compression method. This flag says that
/// `Entry::offset` points at the local header, which must be read to find the data.
const UNRESOLVED: u64 = 1 << 16;
const ENCRYPTED: u64 = 1 << 17;
/// How much of the directory to fetch at once. The largest record takes 196,651 bytes.
const WINDOW: u64 = 1 << 19;

pub struct Zip;

impl Format for Zip {
    fn about(&self) -> About {
        About {
            name: "zip",
            description: "zip archives: jar, war, ear, aar, apk, aab, nupkg, jmod",
            role: Role::Archive,
            patterns: PATTERNS,
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let confidence = match &input.read(0, 4)[..] {
            JMOD => return Confidence::Certain.called("jmod"),
            LOCAL_HEADER | directory::END => Confidence::Certain,
            _ if Directory::find(input).is_ok() => Confidence::Likely,
            _ => return Confidence::No.into(),
        };
        let name = input.name().to_ascii_lowercase();
        let pattern = PATTERNS.iter().find(|pattern| name.ends_with(&pattern[1..]));
        confidence.called(pattern.map_or("zip", |pattern| &pattern[2..]))
    }

    /// The cursor counts bytes from the start of the central directory.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let directory = Directory::find(input)?;
        let start = directory.start + cursor.min(directory.size);
        let left = directory.start + directory.size - start;
        let window = input.read(start, left.min(WINDOW) as usize);
        let mut records = Reader::new(&window, start);
        let mut page = Page { entries: Vec::new(), problems: Vec::new(), next: None };
        while !records.is_empty() {
            let nearly_used = left > WINDOW && (records.rest().len() as u64) < WINDOW / 2;
            if nearly_used || page.entries.len() == PAGE_ENTRIES {
                page.next = Some(records.offset() - directory.start);
                break;
            }
            match Record::read(&mut records) {
                Ok(record) => add(input, &directory, record, &mut page),
                Err(error) => {
                    page.problems.push(error.within("the central directory").into());
                    break;
                }
            }
        }
        Ok(page)
    }

    /// Like the JDK, this does not check the CRC.
    fn unpack(&self, input: &dyn Input, entry: &Entry, output: &mut dyn Output) -> Result<()> {
        // One read brings the local header and, as a rule, all of a small entry.
        let likely = entry.stored.saturating_add(entry.path.len() as u64 + 128).min(1 << 16);
        let mut stream =
            Stream::new(input, entry.offset..u64::MAX).with_block_size(likely as usize);
        let data = data_offset(stream.peek(), entry.offset)?;
        match entry.packing as u16 {
            _ if entry.packing & ENCRYPTED != 0 => Err(Error::at(data, "the entry is encrypted")),
            DEFLATED => inflate(stream.narrow(data..data.saturating_add(entry.stored)), output),
            method => Err(Error::at(
                entry.offset,
                format!("compression method {method} is not supported"),
            )),
        }
    }
}

fn add(input: &dyn Input, directory: &Directory, record: Record, page: &mut Page) {
    let mut path = record.path;
    if record.is_link {
        // The JDK ignores the mode and would load the entry, so the user is told that it was
        // skipped.
        let message = format!("{path} is a symbolic link, and is not read");
        return page
            .problems
            .push(Error::at(record.header.saturating_add(directory.shift), message).warning());
    }
    if path.ends_with('/') {
        // The JDK loads `A.class/` as a class if the entry has content.
        if record.size == 0 {
            return;
        }
        path.pop();
    }
    let header = record.header.saturating_add(directory.shift);
    let in_place = record.method == STORED && !record.encrypted;
    // A damaged header is reported by `unpack`, if anything reads the entry.
    let (offset, packing) = match in_place.then(|| data_offset(&input.read(header, 30), header)) {
        Some(Ok(data)) => (data, 0),
        _ => (
            header,
            u64::from(record.method) | UNRESOLVED | if record.encrypted { ENCRYPTED } else { 0 },
        ),
    };
    page.entries.push(Entry {
        path,
        offset,
        stored: record.stored,
        size: Some(record.size),
        packing,
    });
}

/// Finds the data of an entry from its local header, whose name and extra field may differ in
/// length from those in the directory.
fn data_offset(bytes: &[u8], header: u64) -> Result<u64> {
    if bytes.len() < 30 || !bytes.starts_with(LOCAL_HEADER) {
        return Err(Error::at(header, "the entry has no local header"));
    }
    let mut lengths = Reader::new(&bytes[26..], header + 26);
    Ok(header + 30 + u64::from(lengths.u16()?) + u64::from(lengths.u16()?))
}
