//! A native file, which may be one slice of a fat file.

use crate::input::Input;
use crate::model::{Error, Result};
use object::Pod;
use std::ops::Range;

/// A part of an input. Its headers count offsets from the start of that part, while the ranges and
/// errors that come out of it count from the start of the input.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub input: &'a dyn Input,
    pub start: u64,
    pub size: u64,
}

impl<'a> Window<'a> {
    pub fn whole(input: &'a dyn Input) -> Self {
        Window { input, start: 0, size: input.size() }
    }

    /// Up to `length` bytes from `offset` on.
    pub fn peek(self, offset: u64, length: u64) -> Vec<u8> {
        let offset = offset.min(self.size);
        self.input.read(self.start + offset, length.min(self.size - offset) as usize)
    }

    /// Where `what` lies in the input. The offset of an empty part is not checked.
    pub fn locate(self, offset: u64, length: u64, what: &str) -> Result<Range<u64>> {
        let start = self.start + offset.min(self.size);
        match length <= self.size.saturating_sub(offset) {
            true => Ok(start..start + length),
            false => Err(Error::at(start, format!("{what} runs past the end of the file"))),
        }
    }

    /// The bytes of a range that [`Self::locate`] gave.
    pub fn fetch(self, range: &Range<u64>) -> Result<Vec<u8>> {
        self.input.read_exact(range.start, range.end - range.start, "a table")
    }

    pub fn read(self, offset: u64, length: u64, what: &str) -> Result<Vec<u8>> {
        self.fetch(&self.locate(offset, length, what)?)
    }

    /// The offsets of `wanted` in a range that [`Self::locate`] gave, which is fetched a block at a time.
    pub fn search(
        self,
        range: &Range<u64>,
        wanted: &'a [u8],
    ) -> impl Iterator<Item = u64> + use<'a> {
        const BLOCK: usize = 1 << 18;
        let end = range.end;
        range.clone().step_by(BLOCK).flat_map(move |start| {
            let length = (end - start).min((BLOCK + wanted.len() - 1) as u64);
            let block = self.input.read(start, length as usize);
            Vec::from_iter(memchr::memmem::find_iter(&block, wanted).map(|at| start + at as u64))
        })
    }

    /// Reads a header whose layout the `object` crate defines.
    pub fn header<T: Pod>(self, offset: u64, what: &str) -> Result<T> {
        let bytes = self.read(offset, size_of::<T>() as u64, what)?;
        records(&bytes).first().copied().ok_or_else(|| self.error(offset, what))
    }

    #[cold]
    pub fn error(self, offset: u64, message: impl ToString) -> Error {
        Error::at(self.start + offset.min(self.size), message.to_string())
    }
}

/// As many whole records as the bytes hold.
pub fn records<T: Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(all, _)| all)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// No real id is longer, and the host refuses a long fact.
const MAX_ID_BYTES: usize = 64;

/// A build id as tools print it.
pub fn hex(id: &[u8]) -> String {
    id.iter().take(MAX_ID_BYTES).map(|byte| format!("{byte:02x}")).collect()
}
