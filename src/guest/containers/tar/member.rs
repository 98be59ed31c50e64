//! The members of a tar archive: what each is, and where its bytes are.

use super::sparse::{BLOCK, PaxSparse};
use crate::input::{Input, Output, Stream, copy};
use std::io;
use std::ops::Range;
use tar::{Archive, Entry, EntryType, GnuExtSparseHeader};

pub enum Kind {
    File,
    /// A file whose runs of zeros are left out. `size` includes them.
    Sparse {
        size: u64,
    },
    /// Another name for the earlier member that has this path.
    HardLink(String),
    /// A symbolic link to this path.
    SymbolicLink(String),
    /// A folder or a device.
    Other,
}

pub struct Member {
    pub path: String,
    pub kind: Kind,
    /// The offset of its first header, which may be that of a long name or of pax records.
    pub start: u64,
    /// The bytes that follow its headers, without padding. A damaged size may reach past the file.
    pub data: Range<u64>,
}

impl Member {
    /// The offset of the next member.
    pub fn end(&self) -> u64 {
        self.data.end.next_multiple_of(BLOCK as u64)
    }
}

/// Calls `each` with the members from the offset `start` on, for as long as it returns true.
pub fn walk(
    input: &dyn Input,
    start: u64,
    mut each: impl FnMut(Member) -> io::Result<bool>,
) -> io::Result<()> {
    let mut archive = Archive::new(Stream::new(input, start..input.size()).with_block_size(BLOCK));
    let mut next = start;
    for entry in archive.entries_with_seek()? {
        let mut entry = entry?;
        let (mut data, mut stored) = (start + entry.raw_file_position(), entry.size());
        let mut path = clean(&entry.path_bytes());
        let kind = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous if entry.path_bytes().ends_with(b"/") => {
                Kind::Other
            }
            EntryType::Regular | EntryType::Continuous => match PaxSparse::of(&mut entry)? {
                Some(PaxSparse { name, size, .. }) => {
                    path = name.map_or(path, |name| clean(&name));
                    Kind::Sparse { size }
                }
                None => Kind::File,
            },
            EntryType::GNUSparse => {
                let is_extended = entry.header().as_gnu().is_some_and(|gnu| gnu.is_extended());
                data = if is_extended { after_sparse_headers(input, data) } else { data };
                stored = entry.header().entry_size()?;
                Kind::Sparse { size: entry.size() }
            }
            EntryType::Link => Kind::HardLink(clean(&entry.link_name_bytes().unwrap_or_default())),
            EntryType::Symlink => {
                let target = entry.link_name_bytes().unwrap_or_default();
                Kind::SymbolicLink(String::from_utf8_lossy(&target).into())
            }
            _ => Kind::Other,
        };
        let member =
            Member { path, kind, start: next, data: data..data + stored.min(input.size()) };
        next = member.end();
        if !each(member)? {
            break;
        }
    }
    Ok(())
}

/// Writes the content of the member whose headers are at `start`.
pub fn unpack(input: &dyn Input, start: u64, output: &mut dyn Output) -> io::Result<()> {
    let mut archive = Archive::new(Stream::new(input, start..input.size()));
    let mut entry: Entry<_> = archive.entries()?.next().ok_or(io::ErrorKind::UnexpectedEof)??;
    match PaxSparse::of(&mut entry)? {
        Some(sparse) => sparse.unpack(entry, output),
        // The `tar` crate fills the holes of the old GNU form itself.
        None => copy(&mut entry, output),
    }
}

fn clean(path: &[u8]) -> String {
    String::from_utf8_lossy(path).trim_start_matches("./").into()
}

/// Skips the blocks that continue the map of an old GNU sparse file. The `tar` crate reads them
/// too, but does not say where they end.
fn after_sparse_headers(input: &dyn Input, mut offset: u64) -> u64 {
    let flag = std::mem::offset_of!(GnuExtSparseHeader, isextended) as u64;
    while input.read(offset + flag, 1) == [1] {
        offset += BLOCK as u64;
    }
    offset + BLOCK as u64
}
