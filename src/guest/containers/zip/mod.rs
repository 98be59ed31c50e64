//! zip, and the formats that are one, such as jar, apk and nupkg.

mod directory;
mod jar;
mod package;
mod verify;

use super::deflate::inflate;
use super::link;
use crate::format::{
    About, Claim, Confidence, Entry, Format, Options, Page, Rendering, Role, Want,
};
use crate::input::{Input, Output, Stream};
use crate::model::{Error, Model, Result};
use crate::reader::Reader;
use directory::{Directory, LOCAL_HEADER, Record};

const JMOD: &[u8] = b"JM\x01\x00";
const PATTERNS: &[&str] = &[
    "*.exe", "*.obb", "*.apkm", "*.apks", "*.xapk", "*.ipa", "*.zip", "*.jar", "*.war", "*.ear",
    "*.aar", "*.apk", "*.aab", "*.nupkg", "*.jmod",
];
/// A program is a zip only if it launches one, and is not called by its ending.
const LABELS: &[&str] = PATTERNS.split_at(1).1;
/// A file with one of these endings may be encrypted, or something else that is named alike.
const LOOSE: &[&str] = LABELS.split_at(5).0;
/// What may come before a zip, besides a native program: a launch script, the header of a browser
/// extension or of a jmod, and the mark of an archive that could have had several volumes.
const PRELUDES: [&[u8]; 5] = [b"#!", b"Cr24", JMOD, b"PK\x07\x08", b"PK00"];
const MAX_LINK_BYTES: u64 = 4096;

const STORED: u16 = 0;
const DEFLATED: u16 = 8;
/// The low 16 bits of `Entry::packing` hold the compression method. This flag says that
/// `Entry::offset` points at the local header, which must be read to find the data.
const UNRESOLVED: u64 = 1 << 16;
const ENCRYPTED: u64 = 1 << 17;

pub struct Zip;

impl Format for Zip {
    fn about(&self) -> About {
        About {
            name: "zip",
            description: "zip archives: jar, war, ear, aar, apk, aab, obb, apks, xapk, apkm, ipa, nupkg, jmod",
            role: Role::Archive,
            patterns: PATTERNS,
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["package"]
    }

    fn decode(&self, input: &dyn Input, _: Want, options: &Options) -> Result<Model> {
        package::describe(input, options)
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let name = input.name().to_ascii_lowercase();
        let label = |patterns: &[&'static str]| {
            patterns.iter().find(|pattern| name.ends_with(&pattern[1..])).map(|one| &one[2..])
        };
        let confidence = match &input.read(0, 4)[..] {
            JMOD => return Confidence::Certain.called("jmod"),
            LOCAL_HEADER | directory::END => Confidence::Certain,
            _ if Directory::find(input).is_ok() => Confidence::Likely,
            _ if label(LOOSE).is_some() => return Confidence::Namesake.into(),
            _ => return Confidence::No.into(),
        };
        confidence.called(label(LABELS).unwrap_or("zip"))
    }

    /// Only its end makes a file a zip.
    fn probe_head(&self, head: &dyn Input) -> Confidence {
        let head = head.read(0, 4);
        let mut starts = [LOCAL_HEADER].into_iter().chain(PRELUDES);
        if starts.any(|start| head.starts_with(start)) {
            Confidence::Likely
        } else {
            Confidence::No
        }
    }

    /// The cursor counts bytes from the start of the central directory.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let directory = Directory::find(input)?;
        let mut page = Page { entries: Vec::new(), problems: Vec::new(), next: None };
        match directory.page(input, cursor, |record| add(input, &directory, record, &mut page)) {
            Ok(next) => page.next = next,
            Err(error) => page.problems.push(error.into()),
        }
        Ok(page)
    }

    /// The view `verify` has no text, and a problem for each entry that is damaged, or that Java refuses.
    fn render(
        &self,
        input: &dyn Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<Rendering>> {
        let problems = (view == "verify").then(|| verify::entries(input, options)).transpose()?;
        Ok(problems.map(|problems| Rendering { text: String::new(), problems }))
    }

    /// Like the JDK, this does not check the CRC.
    fn unpack(&self, input: &dyn Input, entry: &Entry, output: &mut dyn Output) -> Result<()> {
        // One read brings the local header and, as a rule, all of a small entry.
        let wanted = entry.stored.min(output.room() as u64);
        let likely = wanted.saturating_add(entry.path.len() as u64 + 128).min(1 << 16);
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
    let entry = Entry { path, offset, stored: record.stored, size: Some(record.size), packing };
    if !record.is_link {
        return page.entries.push(entry);
    }
    // The JDK ignores the mode and would load the entry, so the user is told that it was skipped.
    let message = format!("{} is a symbolic link, and is not read", entry.path);
    page.problems.push(Error::at(header, message).warning());
    let target = match packing {
        0 => input.read_exact(offset, entry.stored.min(MAX_LINK_BYTES), "a link"),
        _ => Zip.unpack_head(input, &entry),
    };
    match target.as_deref().map(str::from_utf8) {
        Ok(Ok(target)) => page.entries.extend(link::leading_out(&entry.path, target, header)),
        _ => page.entries.push(link::elsewhere(entry.path, header)),
    }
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
