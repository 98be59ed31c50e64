//! The chunks of a PNG file: each is a length, a name, data and a checksum.

use crate::hints::plugin::host::Input;
use crate::hints::plugin::types::{Problem, Severity};

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

pub struct Chunk {
    pub offset: u64,
    pub name: String,
    /// Of the data alone.
    length: u32,
}

/// The chunks up to `IEND`. Only their headers are read, so a large image costs no more than a small one.
pub fn all(input: &Input) -> Result<Vec<Chunk>, Problem> {
    let (mut chunks, mut offset) = (Vec::<Chunk>::new(), SIGNATURE.len() as u64);
    while chunks.last().is_none_or(|chunk| chunk.name != "IEND") {
        let name = input.read(offset + 4, 4).escape_ascii().to_string();
        let chunk = Chunk { offset, name, length: number(input, offset)? };
        offset += chunk.size();
        if offset > input.size() {
            return Err(error(chunk.offset, format!("the {} chunk is cut off", chunk.name)));
        }
        chunks.push(chunk);
    }
    Ok(chunks)
}

impl Chunk {
    pub fn size(&self) -> u64 {
        u64::from(self.length) + 12
    }

    /// The width and height that the first chunk gives.
    pub fn dimensions(&self, input: &Input) -> Result<(u32, u32), Problem> {
        if self.name != "IHDR" {
            return Err(error(self.offset, "the first chunk is not IHDR".into()));
        }
        Ok((number(input, self.offset + 8)?, number(input, self.offset + 12)?))
    }

    pub fn damage(&self, input: &Input) -> Option<Problem> {
        let computed = crc32fast::hash(&input.read(self.offset + 4, self.length.saturating_add(4)));
        let stored = number(input, self.offset + self.size() - 4).ok();
        (stored != Some(computed))
            .then(|| error(self.offset, format!("the {} chunk has a wrong checksum", self.name)))
    }
}

fn number(input: &Input, offset: u64) -> Result<u32, Problem> {
    let bytes = input.read(offset, 4).try_into();
    bytes.map(u32::from_be_bytes).map_err(|_| error(offset, "the file ends too early".into()))
}

fn error(offset: u64, message: String) -> Problem {
    Problem { severity: Severity::Error, offset: Some(offset), message }
}
