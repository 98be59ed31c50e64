//! Sparse files in pax archives, which the `tar` crate does not read.
//!
//! Such a member stores only the pieces of a file that are not zeros, and a map of the offset and
//! the length of each. GNU tar has had three forms. In 0.0 and 0.1 the map is in the pax records. In
//! 1.0, which bsdtar also writes by default, it is decimal text at the start of the data.

use crate::input::{Output, copy};
use std::io::{self, BufRead, BufReader, Read};
use tar::Entry;

/// Headers and data are padded to a multiple of this.
pub const BLOCK: usize = 512;
/// A 64-bit number has at most 20 digits, and a line feed follows it.
const MAX_LINE: u64 = 21;

pub struct PaxSparse {
    /// The real path. The header has a made-up one, for tools that would unpack the file wrongly.
    pub name: Option<Vec<u8>>,
    pub size: u64,
    /// Offsets and lengths in turn, or `None` if they are in the data.
    map: Option<Vec<u64>>,
}

impl PaxSparse {
    /// What the pax records of a member say, if it is sparse.
    pub fn of(entry: &mut Entry<impl Read>) -> io::Result<Option<Self>> {
        let (mut name, mut size, mut map, mut is_in_data) = (None, None, Vec::new(), false);
        // A record that does not parse, such as an attribute with a line feed, is none of these.
        for record in entry.pax_extensions()?.into_iter().flatten().flatten() {
            let value = record.value_bytes();
            match record.key_bytes() {
                b"GNU.sparse.name" => name = Some(value.to_vec()),
                b"GNU.sparse.size" | b"GNU.sparse.realsize" => size = Some(number(value)?),
                b"GNU.sparse.major" => is_in_data = number(value)? >= 1,
                b"GNU.sparse.offset" | b"GNU.sparse.numbytes" | b"GNU.sparse.map" => {
                    for digits in value.split(|&byte| byte == b',') {
                        map.push(number(digits)?);
                    }
                }
                _ => {}
            }
        }
        Ok(size.map(|size| PaxSparse { name, size, map: (!is_in_data).then_some(map) }))
    }

    /// Writes the whole file, from the `data` of its member.
    pub fn unpack(self, data: impl Read, output: &mut dyn Output) -> io::Result<()> {
        let mut data = BufReader::new(data);
        let map = self.map.map_or_else(|| read_map(&mut data), Ok)?;
        let mut written = 0;
        for &[offset, length] in map.as_chunks().0.iter().chain([&[self.size, 0]]) {
            let end =
                offset.checked_add(length).filter(|&end| written <= offset && end <= self.size);
            let end = end.ok_or_else(|| damaged("its pieces overlap, or lie outside it"))?;
            let mut piece = data.by_ref().take(length);
            copy(&mut io::repeat(0).take(offset - written).chain(&mut piece), output)?;
            if output.room() == 0 {
                break;
            }
            if piece.limit() > 0 {
                return Err(damaged("it has less data than its map says"));
            }
            written = end;
        }
        Ok(())
    }
}

/// Reads the number of pieces and then their offsets and lengths, one to a line, and the padding.
fn read_map(data: &mut impl BufRead) -> io::Result<Vec<u64>> {
    let (mut line, mut used) = (Vec::new(), 0);
    let mut next = || {
        line.clear();
        used += data.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)?;
        number(line.trim_ascii_end())
    };
    let map = (0..next()?.saturating_mul(2)).map(|_| next()).collect::<io::Result<_>>()?;
    data.read_exact(&mut [0; BLOCK][..used.next_multiple_of(BLOCK) - used])?;
    Ok(map)
}

fn number(digits: &[u8]) -> io::Result<u64> {
    let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    number.ok_or_else(|| damaged("its map has something that is no number"))
}

fn damaged(why: &str) -> io::Error {
    io::Error::other(format!("a sparse file is malformed: {why}"))
}
