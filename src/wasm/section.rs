//! One section of a module or of a component.

use super::Result;
use crate::model::Problem;
use std::ops::Range;
use wasm_encoder::SectionId;
use wasmparser::BinaryReader;

#[derive(Clone)]
pub struct Section<'a> {
    pub id: u8,
    /// Only a custom section has one.
    pub name: Option<&'a str>,
    /// In the file, from the id to the end.
    pub range: Range<usize>,
    /// What follows the size, and the name if there is one.
    pub payload: &'a [u8],
}

impl<'a> Section<'a> {
    pub(super) fn read(reader: &mut BinaryReader<'a>) -> Result<Self> {
        let start = reader.original_position();
        let id = reader.read_u8()?;
        if reader.eof() {
            let message =
                format!("the file is cut short, or has a stray byte {id:#04x} at its end");
            return Err(Problem::error(message).at(start));
        }
        let size = reader.read_var_u32()?;
        let left = reader.bytes_remaining();
        if size as usize > left {
            let message = format!("the file is cut short: a section claims {size} bytes of {left}");
            return Err(Problem::error(message).at(start));
        }
        let offset = reader.original_position();
        let mut content = BinaryReader::new(reader.read_bytes(size as usize)?, offset);
        let is_custom = id == SectionId::Custom as u8;
        let name = is_custom.then(|| content.read_unlimited_string()).transpose()?;
        let payload = content.read_bytes(content.bytes_remaining())?;
        Ok(Section {
            id,
            name,
            range: start as usize..reader.original_position() as usize,
            payload,
        })
    }

    pub fn offset(&self) -> u64 {
        self.range.start as u64
    }

    pub fn payload_range(&self) -> Range<usize> {
        self.range.end - self.payload.len()..self.range.end
    }

    /// Reads the payload, and reports errors at their offsets in the file.
    pub fn reader(&self) -> BinaryReader<'a> {
        BinaryReader::new(self.payload, self.payload_range().start as u64)
    }
}
