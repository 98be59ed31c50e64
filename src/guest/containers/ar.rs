//! `ar` archives: static libraries as GNU, BSD and Windows write them, Rust's rlibs and Debian's packages.

use crate::format::{
    About, Claim, Confidence, Entry, Format, Options, PAGE_ENTRIES, Page, Rendering, Role,
};
use crate::input::Input;
use crate::model::{Error, Result};
use std::ops::Range;

pub const MAGIC: &[u8] = b"!<arch>\n";
const THIN: &[u8] = b"!<thin>\n";
const PATTERNS: &[&str] = &["*.a", "*.lib", "*.rlib"];
const HEADER: u64 = 60;
const MAX_NAME_BYTES: u64 = 4096;
/// The name of the member that holds the long names. At most three tables of symbols precede it.
const LONG_NAMES: &str = "//";
const MAX_TABLES: usize = 4;
/// How the member starts by which a library of Windows imports one symbol from a DLL. It has no code.
const IMPORT: &[u8] = b"\0\0\xff\xff\0\0";

pub struct Ar;

impl Format for Ar {
    fn about(&self) -> About {
        About {
            name: "ar",
            description: "Static libraries and other ar archives",
            role: Role::Archive,
            patterns: PATTERNS,
        }
    }

    /// Linker scripts and the libraries of many other tools have these endings too.
    fn probe(&self, input: &dyn Input) -> Claim {
        if matches!(&input.read(0, MAGIC.len())[..], MAGIC | THIN) {
            return Confidence::Certain.into();
        }
        let name = input.name().to_ascii_lowercase();
        let is_named = PATTERNS.iter().any(|pattern| name.ends_with(&pattern[1..]));
        if is_named { Confidence::Namesake } else { Confidence::No }.into()
    }

    /// The cursor is the offset of the next header.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        if input.starts_with(THIN) {
            let message = "it is a thin archive, which only names its object files; give those, \
                           or make the library without `ar T`";
            return Err(Error::at(0, message));
        }
        let mut page = Page { entries: Vec::new(), problems: Vec::new(), next: None };
        let (long_names, mut at) = (long_names(input), cursor.max(MAGIC.len() as u64));
        while at < input.size() && page.entries.len() < PAGE_ENTRIES {
            let read = Member::read(input, at).and_then(|member| {
                page.entries.extend(member.entry(input, &long_names)?);
                Ok(member.end())
            });
            match read {
                Ok(end) => at = end,
                Err(error) => {
                    page.problems.push(error.into());
                    return Ok(page);
                }
            }
        }
        page.next = (at < input.size()).then_some(at);
        Ok(page)
    }

    /// The view `rest` names the bytes that are in no entry.
    fn render(&self, _: &dyn Input, view: &str, _: &Options) -> Result<Option<Rendering>> {
        let text = "(headers, index and imports)".into();
        Ok((view == "rest").then_some(Rendering { text, problems: Vec::new() }))
    }
}

struct Member {
    header: u64,
    /// As the header has it: a short name, or the way to a long one.
    name: String,
    data: Range<u64>,
}

impl Member {
    fn read(input: &dyn Input, header: u64) -> Result<Self> {
        let bytes = input.read_exact(header, HEADER, "the header of a member")?;
        let field =
            |range: Range<usize>| String::from_utf8_lossy(bytes[range].trim_ascii()).into_owned();
        let size = field(48..58).parse::<u64>().ok().filter(|_| bytes.ends_with(b"`\n"));
        let size = size.ok_or_else(|| Error::at(header, "the header of a member is damaged"))?;
        let data = header + HEADER..header + HEADER + size;
        if data.end > input.size() {
            return Err(Error::at(header, "the archive is cut off inside a member"));
        }
        Ok(Member { header, name: field(0..16), data })
    }

    /// The offset of the next header.
    fn end(&self) -> u64 {
        self.data.end.next_multiple_of(2)
    }

    /// `None` for what only the linker reads: tables of names and symbols, and imports.
    fn entry(&self, input: &dyn Input, long_names: &Range<u64>) -> Result<Option<Entry>> {
        let number = |prefix| self.name.strip_prefix(prefix)?.parse::<u64>().ok();
        let outside = || Error::at(self.header, "the name of a member is outside the archive");
        let Range { start: mut offset, end } = self.data;
        let path = if let Some(length) = number("#1/") {
            // BSD puts a long name before the content.
            let start = offset;
            offset = Some(start + length).filter(|&after| after <= end).ok_or_else(outside)?;
            name(input, start..offset)
        } else if let Some(place) = number("/") {
            let start = Some(long_names.start + place).filter(|&start| start < long_names.end);
            name(input, start.ok_or_else(outside)?..long_names.end)
        } else if self.name.starts_with('/') {
            return Ok(None);
        } else {
            self.name.trim_end_matches('/').into()
        };
        let stored = end - offset;
        let is_table = path.starts_with("__.SYMDEF") || input.read(offset, IMPORT.len()) == IMPORT;
        Ok((!is_table).then_some(Entry { path, offset, stored, size: Some(stored), packing: 0 }))
    }
}

/// Where the long names lie, in the forms of GNU and Windows.
fn long_names(input: &dyn Input) -> Range<u64> {
    let read = |at| Member::read(input, at).ok();
    let members = std::iter::successors(read(MAGIC.len() as u64), |member| read(member.end()));
    let table = members.take(MAX_TABLES).find(|member| member.name == LONG_NAMES);
    table.map_or(0..0, |table| table.data)
}

/// The name at the start of a range. GNU ends it with a slash and a line feed, the others with NUL.
fn name(input: &dyn Input, range: Range<u64>) -> String {
    let bytes = input.read(range.start, (range.end - range.start).min(MAX_NAME_BYTES) as usize);
    let end = memchr::memchr2(0, b'\n', &bytes).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).replace('\\', "/").trim_matches('/').into()
}
