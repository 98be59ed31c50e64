//! tar, in its old, ustar, GNU and pax forms.

mod member;
mod sparse;

use super::link;
use crate::format::{About, Claim, Confidence, Entry, Format, PAGE_ENTRIES, Page, Role};
use crate::input::{Input, Output};
use crate::model::{Error, Result};
use member::{Kind, Member};
use sparse::BLOCK;
use std::collections::HashMap;
use std::io;
use tar::Header;

/// The `Entry::packing` of a sparse file or a hard link. `Entry::offset` is then that of the headers
/// of the member that holds the content.
const FROM_HEADERS: u64 = 1;

pub struct Tar;

impl Format for Tar {
    fn about(&self) -> About {
        About {
            name: "tar",
            description: "tar archives",
            role: Role::Archive,
            patterns: &["*.tar"],
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let block = input.read(0, BLOCK);
        if block.len() < BLOCK {
            return Confidence::No.into();
        }
        let header = Header::from_byte_slice(&block);
        let sums = |stated| {
            let mut header = header.clone();
            header.set_cksum();
            header.cksum().is_ok_and(|sum| sum == stated)
        };
        let empty = || block == [0; BLOCK] && input.name().to_ascii_lowercase().ends_with(".tar");
        if block[257..].starts_with(b"ustar") || header.cksum().is_ok_and(sums) {
            Confidence::Certain.into()
        } else if empty() {
            Confidence::Possible.into()
        } else {
            Confidence::No.into()
        }
    }

    /// The cursor is the offset of the next header.
    fn entries(&self, input: &dyn Input, cursor: u64) -> Result<Page> {
        let mut lister = Lister {
            input,
            offset: cursor,
            page: Page { entries: Vec::new(), problems: Vec::new(), next: None },
            page_entries: PAGE_ENTRIES,
            earlier: None,
        };
        if let Err(error) = lister.fill() {
            let error = Error::at(lister.offset, format!("damaged tar header: {error}"));
            if lister.offset == 0 {
                return Err(error);
            }
            lister.page.problems.push(error.into());
        }
        Ok(lister.page)
    }

    fn unpack(&self, input: &dyn Input, entry: &Entry, output: &mut dyn Output) -> Result<()> {
        member::unpack(input, entry.offset, output)
            .map_err(|error| Error::at(entry.offset, format!("damaged tar entry: {error}")))
    }
}

/// Fills one page.
struct Lister<'a> {
    input: &'a dyn Input,
    /// The offset of the first header that has not been read.
    offset: u64,
    page: Page,
    page_entries: usize,
    /// For each file so far, the offset of its headers and its size. Hard links need this, so it is
    /// built only when the page comes to one.
    earlier: Option<HashMap<String, (u64, u64)>>,
}

impl Lister<'_> {
    fn fill(&mut self) -> io::Result<()> {
        member::walk(self.input, self.offset, |member| {
            if member.data.end > self.input.size() {
                let message = format!("the archive is cut off inside {}", member.path);
                self.page.problems.push(Error::at(member.data.start, message).into());
                return Ok(false);
            }
            let end = member.end();
            self.add(member)?;
            self.offset = end;
            self.page.next = (self.page.entries.len() >= self.page_entries).then_some(end);
            Ok(self.page.next.is_none())
        })
    }

    fn add(&mut self, member: Member) -> io::Result<()> {
        if matches!(member.kind, Kind::HardLink(_)) && self.earlier.is_none() {
            let (mut earlier, mut count) = (HashMap::new(), 0);
            member::walk(self.input, 0, |before| {
                let is_before = before.start < member.start;
                if is_before {
                    remember(&mut earlier, &before);
                    count += 1;
                }
                Ok(is_before)
            })?;
            // Every page with a link reads the archive from its start. Making the page as long as
            // all before it keeps the total linear.
            self.page_entries += count;
            self.earlier = Some(earlier);
        }
        let content = self.earlier.as_mut().and_then(|earlier| remember(earlier, &member));
        let stored = member.data.end - member.data.start;
        let (offset, size, packing) = match (&member.kind, content) {
            (Kind::File, _) => (member.data.start, stored, 0),
            (&Kind::Sparse { size }, _) => (member.start, size, FROM_HEADERS),
            (Kind::HardLink(_), Some((start, size))) => (start, size, FROM_HEADERS),
            (Kind::HardLink(target), None) => {
                let message =
                    format!("{} is a hard link to {target}, which is no earlier file", member.path);
                self.page.problems.push(Error::at(member.start, message).warning());
                self.page.entries.push(link::elsewhere(member.path, member.start));
                return Ok(());
            }
            (Kind::SymbolicLink(target), _) => {
                self.page.entries.extend(link::leading_out(&member.path, target, member.start));
                return Ok(());
            }
            (Kind::Other, _) => return Ok(()),
        };
        self.page.entries.push(Entry {
            path: member.path,
            offset,
            stored,
            size: Some(size),
            packing,
        });
        Ok(())
    }
}

/// Records where the content of a member is, and returns that: the offset of its headers and its size.
fn remember(earlier: &mut HashMap<String, (u64, u64)>, member: &Member) -> Option<(u64, u64)> {
    let content = match &member.kind {
        Kind::File => (member.start, member.data.end - member.data.start),
        &Kind::Sparse { size } => (member.start, size),
        Kind::HardLink(target) => *earlier.get(target)?,
        Kind::SymbolicLink(_) | Kind::Other => return None,
    };
    earlier.insert(member.path.clone(), content);
    Some(content)
}
