//! The one cursor that does all bounds checks.

use crate::model::{Error, Result};
use object::Pod;
use std::ops::Range;
use wasmparser::BinaryReader;

/// Bytes that know their offset in the file. Numbers are little endian unless they end in `_be`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// The offset just past the last byte, which stays the same as the cursor moves.
    end: u64,
}

macro_rules! numbers {
    ($($name:ident: $type:ident::$from:ident,)*) => {$(
        #[inline]
        pub fn $name(&mut self) -> Result<$type> {
            self.array().map($type::$from)
        }
    )*};
}

impl<'a> Reader<'a> {
    /// `offset` is where `bytes` begin in the file.
    pub fn new(bytes: &'a [u8], offset: u64) -> Self {
        Reader { rest: bytes, end: offset + bytes.len() as u64 }
    }

    #[inline]
    pub fn offset(&self) -> u64 {
        self.end - self.rest.len() as u64
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// An error at the cursor.
    #[cold]
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::at(self.offset(), message)
    }

    #[inline]
    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let (bytes, rest) =
            self.rest.split_at_checked(length).ok_or_else(|| cut_off(self.offset()))?;
        self.rest = rest;
        Ok(bytes)
    }

    #[inline]
    pub fn skip(&mut self, length: usize) -> Result<()> {
        self.bytes(length).map(drop)
    }

    /// Moves past `length` bytes, and gives a cursor over them.
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<Reader<'a>> {
        let rest = self.bytes(length)?;
        Ok(Reader { rest, end: self.offset() })
    }

    /// Moves past `count` records of `size` bytes each, and gives a cursor over them.
    #[inline]
    pub fn table(&mut self, count: usize, size: usize) -> Result<Reader<'a>> {
        self.take(count.saturating_mul(size))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(|| cut_off(self.offset()))?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// Reads a header whose layout the `object` crate defines.
    pub fn pod<T: Pod>(&mut self) -> Result<&'a T> {
        let (value, rest) = object::from_bytes(self.rest).map_err(|()| cut_off(self.offset()))?;
        self.rest = rest;
        Ok(value)
    }

    /// Reads an unsigned LEB128 number, as Wasm and .NET's `BinaryWriter` write lengths.
    pub fn leb128(&mut self) -> Result<u32> {
        let mut number = BinaryReader::new(self.rest, self.offset());
        let value = number.read_var_u32()?;
        self.skip(number.current_position()).map(|()| value)
    }

    numbers! {
        u8: u8::from_le_bytes,
        u16: u16::from_le_bytes,
        u32: u32::from_le_bytes,
        u64: u64::from_le_bytes,
        u16_be: u16::from_be_bytes,
        u32_be: u32::from_be_bytes,
        i32_be: i32::from_be_bytes,
    }

    /// Fails if bytes are left after `what`.
    #[inline]
    pub fn finish(self, what: &str) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.error(format!("extra bytes after {what}"))) }
    }
}

#[cold]
fn cut_off(offset: u64) -> Error {
    Error::at(offset, "unexpected end of data")
}

/// Many symbols can point into one long string, so a name is cut off here. The host would not
/// demangle a longer one either.
const MAX_NAME_BYTES: usize = 4096;

/// Where the string that starts at `offset` lies in a table, without its NUL.
pub fn string(table: &[u8], offset: u32) -> Option<Range<usize>> {
    let start = offset as usize;
    let rest = table.get(start..)?;
    let rest = &rest[..rest.len().min(MAX_NAME_BYTES)];
    Some(start..start + memchr::memchr(0, rest).unwrap_or(rest.len()))
}
