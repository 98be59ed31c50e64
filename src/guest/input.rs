//! The bytes that a format reads and writes, in the sandbox or in memory.

use crate::model::{Error, Result};
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;
use wildmatch::WildMatch;

pub trait Input {
    fn name(&self) -> String;
    fn size(&self) -> u64;
    /// Gives fewer than `length` bytes only at the end of the input.
    fn read(&self, offset: u64, length: usize) -> Vec<u8>;
    /// The paths of the companions whose file names match, such as `a.dll` or `*.wasm`. Each
    /// container around the input gives only its `limit` nearest for a pattern.
    fn companions(&self, patterns: &[String], limit: usize) -> Vec<String>;
    fn companion(&self, path: &str) -> Option<Box<dyn Input>>;
}

impl dyn Input + '_ {
    pub fn starts_with(&self, magic: &[u8]) -> bool {
        self.read(0, magic.len()) == magic
    }

    pub fn read_all(&self) -> Result<Vec<u8>> {
        self.read_exact(0, self.size(), "the file")
    }

    /// Reads `what`, which must lie inside the input.
    pub fn read_exact(&self, offset: u64, length: u64, what: &str) -> Result<Vec<u8>> {
        if offset.checked_add(length).is_none_or(|end| end > self.size()) {
            return Err(Error::at(offset, format!("{what} runs past the end of the file")));
        }
        // An allocation on wasm32 cannot be larger than `i32::MAX` bytes.
        let length = i32::try_from(length)
            .map_err(|_| Error::at(offset, format!("{what} is larger than 2 GiB")))?;
        Ok(self.read(offset, length as usize))
    }
}

pub trait Output {
    fn write(&mut self, bytes: &[u8]);

    /// How many more bytes are wanted. A writer may stop once that is none.
    fn room(&self) -> usize {
        usize::MAX
    }
}

/// Writes all that `from` has left, or as much as is wanted.
pub fn copy(from: &mut impl Read, to: &mut dyn Output) -> io::Result<()> {
    let mut buffer = vec![0; to.room().min(1 << 16)];
    while to.room() > 0 {
        match from.read(&mut buffer)? {
            0 => break,
            length => to.write(&buffer[..length]),
        }
    }
    Ok(())
}

impl Output for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// An input that is all in memory.
#[derive(Clone)]
pub struct Memory {
    pub path: String,
    pub bytes: Rc<[u8]>,
    pub companions: Vec<Memory>,
}

impl Memory {
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        Memory { path: path.into(), bytes: bytes.into(), companions: Vec::new() }
    }
}

impl Input for Memory {
    fn name(&self) -> String {
        self.path.rsplit('/').next().unwrap_or_default().into()
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read(&self, offset: u64, length: usize) -> Vec<u8> {
        let rest = &self.bytes[offset.min(self.size()) as usize..];
        rest[..length.min(rest.len())].to_vec()
    }

    fn companions(&self, patterns: &[String], _limit: usize) -> Vec<String> {
        let is_match = |companion: &&Memory| {
            let name = companion.name();
            patterns.iter().any(|pattern| WildMatch::new_case_insensitive(pattern).matches(&name))
        };
        self.companions.iter().filter(is_match).map(|companion| companion.path.clone()).collect()
    }

    fn companion(&self, path: &str) -> Option<Box<dyn Input>> {
        Some(Box::new(self.companions.iter().find(|c| c.path == path)?.clone()))
    }
}

/// A part of an input as a stream, fetched from the host a block at a time.
pub struct Stream<'a> {
    input: &'a dyn Input,
    start: u64,
    /// The part of the range that has not been fetched yet.
    rest: Range<u64>,
    block_size: usize,
    block: Vec<u8>,
    used: usize,
}

impl<'a> Stream<'a> {
    pub fn new(input: &'a dyn Input, range: Range<u64>) -> Self {
        Stream {
            input,
            start: range.start,
            rest: range,
            block_size: 1 << 16,
            block: Vec::new(),
            used: 0,
        }
    }

    /// Sets how much is fetched at once. A reader that skips most of the bytes wants small blocks.
    pub fn with_block_size(self, block_size: usize) -> Self {
        Stream { block_size, ..self }
    }

    /// Cuts down a stream of which nothing was consumed, and keeps what it has fetched of `range`.
    pub fn narrow(mut self, range: Range<u64>) -> Self {
        let fetched = |offset: u64| (offset.min(self.rest.start) - self.start) as usize;
        self.used = fetched(range.start);
        self.block.truncate(fetched(range.end));
        let rest = self.rest.start.clamp(range.start, range.end)..range.end;
        Stream { start: range.start, rest, ..self }
    }

    /// The offset in the input of the next byte.
    pub fn offset(&self) -> u64 {
        self.rest.start - (self.block.len() - self.used) as u64
    }

    /// Returns the next bytes without consuming them. The slice is empty only at the end.
    pub fn peek(&mut self) -> &[u8] {
        if self.used == self.block.len() && !self.rest.is_empty() {
            let length = (self.rest.end - self.rest.start).min(self.block_size as u64);
            self.block = self.input.read(self.rest.start, length as usize);
            self.rest.start += self.block.len() as u64;
            self.used = 0;
        }
        &self.block[self.used..]
    }
}

impl BufRead for Stream<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.peek())
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.peek().read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(position) => self.start.checked_add(position),
            SeekFrom::Current(step) => self.offset().checked_add_signed(step),
            SeekFrom::End(step) => self.rest.end.checked_add_signed(step),
        };
        self.rest.start = offset.filter(|&o| o >= self.start).ok_or(io::ErrorKind::InvalidInput)?;
        self.used = self.block.len();
        Ok(self.rest.start - self.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrowed_stream_gives_its_range_whatever_it_had_fetched() {
        let (mut rng, bytes) = (fastrand::Rng::with_seed(3), Vec::from_iter(0..40));
        let input = Memory::new("", &bytes);
        for _ in 0..1000 {
            let mut cuts = [(); 3].map(|()| rng.u64(..50));
            cuts.sort_unstable();
            let [from, start, end] = cuts;
            let mut stream = Stream::new(&input, from..u64::MAX).with_block_size(rng.usize(1..30));
            stream.peek();
            let (mut stream, mut read) = (stream.narrow(start..end), Vec::new());
            assert_eq!(stream.offset(), start);
            stream.read_to_end(&mut read).unwrap();
            assert_eq!(read, bytes[start.min(40) as usize..end.min(40) as usize]);
        }
    }
}
