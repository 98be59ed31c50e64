//! The values of constants, of default arguments and of the arguments of attributes, as C# literals.

use super::limits::{MAX_DEPTH, MAX_TEXT};
use super::metadata::{Field, Metadata, Row, Table};
use super::program::Program;
use super::types::{Shape, kind};
use crate::listing::escape;
use crate::model::Result;
use crate::reader::Reader;
use std::collections::HashMap;

/// From here on, lengths and 32-bit integers take only the bytes that they need.
const COMPRESSED: f32 = 29.0;

/// The rows of a table of defaults, by their field or parameter.
pub struct Defaults<'a>(HashMap<u32, Row<'a>>);

impl<'a> Defaults<'a> {
    pub fn new(metadata: &'a Metadata, table: Table) -> Self {
        Defaults(
            metadata
                .rows(table)
                .filter_map(|row| Some((row.index_in(Field::Owner)?, row)))
                .collect(),
        )
    }

    /// None also where the value cannot be read, which `check` reports.
    pub fn of(&self, owner: Row, program: &Program) -> Option<String> {
        program.default_value(*self.0.get(&owner.index)?).ok()?
    }
}

pub fn compressed_u32(reader: &mut Reader) -> Result<u32> {
    let start = *reader;
    Ok(match reader.u8()? {
        first @ ..0x80 => first.into(),
        first @ ..0xc0 => u32::from_be_bytes([0, 0, first & 0x3f, reader.u8()?]),
        first @ ..0xe0 => {
            u32::from_be_bytes([first & 0x1f, reader.u8()?, reader.u8()?, reader.u8()?])
        }
        0xf0 => reader.u32()?,
        0xfe => u32::MAX - 1,
        0xff => u32::MAX,
        first => return Err(start.error(format!("no number starts with {first:#x}"))),
    })
}

/// The lowest bit is the sign.
pub fn compressed_i32(reader: &mut Reader) -> Result<i32> {
    compressed_u32(reader).map(|bits| (bits >> 1) as i32 ^ -((bits & 1) as i32))
}

impl Program<'_> {
    /// None for the bytes that fill an array, which have no literal.
    pub fn default_value(&self, default: Row) -> Result<Option<String>> {
        let Some(offset) = default.index_in(Field::Target) else { return Ok(Some("null".into())) };
        let mut reader = self.metadata.bytes(Table::Constants);
        reader.skip(offset as usize)?;
        let kind = self.stored_kind(default.get(Field::Type)).filter(|&kind| kind <= kind::STRING);
        kind.map(|kind| self.value(kind, &mut reader, 0)).transpose()
    }

    /// The element type of a primitive or an enum.
    fn stored_kind(&self, index: u32) -> Option<u8> {
        let shape = match self.type_with_index(index).shape {
            Shape::Definition(row) | Shape::Instance(row, _) => {
                self.type_with_index(row.underlying()?).shape
            }
            shape => shape,
        };
        if let Shape::Primitive(primitive) = shape { Some(primitive.kind) } else { None }
    }

    /// A value that starts with its kind.
    pub fn tagged_value(&self, reader: &mut Reader, depth: usize) -> Result<String> {
        let (kind, cast) = self.tag(reader)?;
        Ok(cast + &self.value(kind, reader, depth)?)
    }

    /// The kind of a value, and for an enum the cast to it.
    fn tag(&self, reader: &mut Reader) -> Result<(u8, String)> {
        let start = *reader;
        match reader.u8()? {
            kind::ENUM => {
                let index = compressed_i32(reader)? as u32;
                let kind = self
                    .stored_kind(index)
                    .ok_or_else(|| start.error(format!("type {index} is no enum")))?;
                Ok((kind, format!("({})", self.type_name(index))))
            }
            kind => Ok((kind, String::new())),
        }
    }

    fn value(&self, kind: u8, reader: &mut Reader, depth: usize) -> Result<String> {
        let compressed = self.metadata.version() >= COMPRESSED;
        let int = |reader: &mut Reader| {
            if compressed { compressed_i32(reader) } else { Ok(reader.u32()? as i32) }
        };
        Ok(match kind {
            kind::BOOL => (reader.u8()? != 0).to_string(),
            kind::CHAR => escape::quoted([reader.u16()?], '\''),
            kind::I8 => (reader.u8()? as i8).to_string(),
            kind::U8 => reader.u8()?.to_string(),
            kind::I16 => (reader.u16()? as i16).to_string(),
            kind::U16 => reader.u16()?.to_string(),
            kind::I32 => int(reader)?.to_string(),
            kind::U32 if compressed => compressed_u32(reader)?.to_string(),
            kind::U32 => reader.u32()?.to_string(),
            kind::I64 => (reader.u64()? as i64).to_string(),
            kind::U64 => reader.u64()?.to_string(),
            kind::F32 => format!("{:?}", f32::from_bits(reader.u32()?)),
            kind::F64 => format!("{:?}", f64::from_bits(reader.u64()?)),
            kind::CLASS | kind::OBJECT | kind::INSTANCE => "null".into(),
            kind::STRING | kind::VECTOR | kind::TYPE_INDEX => match u32::try_from(int(reader)?) {
                Err(_) => "null".into(),
                Ok(index) if kind == kind::TYPE_INDEX => {
                    format!("typeof({})", self.type_name(index))
                }
                Ok(length) if kind == kind::VECTOR => self.array(length, reader, depth)?,
                Ok(length) => {
                    let bytes = reader.bytes(length as usize)?;
                    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT)]);
                    escape::quoted(text.encode_utf16(), '"')
                        + if bytes.len() > MAX_TEXT { "..." } else { "" }
                }
            },
            _ => return Err(reader.error(format!("a value has the unknown kind {kind:#x}"))),
        })
    }

    fn array(&self, length: u32, reader: &mut Reader, depth: usize) -> Result<String> {
        let ((kind, cast), each_tagged) = (self.tag(reader)?, reader.u8()? != 0);
        if depth > MAX_DEPTH || length as usize > reader.rest().len() {
            return Err(reader.error("an array is too long or too deep"));
        }
        let mut elements = Vec::new();
        for _ in 0..length {
            let before = reader.offset();
            elements.push(match each_tagged {
                true => self.tagged_value(reader, depth + 1)?,
                false => cast.clone() + &self.value(kind, reader, depth + 1)?,
            });
            // Nulls take no bytes, so arrays of them could make the text grow with the square of the file.
            if reader.offset() == before && elements.len() > MAX_DEPTH {
                elements.push("...".into());
                break;
            }
        }
        Ok(format!("[{}]", elements.join(", ")))
    }
}
