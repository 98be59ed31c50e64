//! The bytes behind an input: a window on a file or on memory.
//!
//! A mapped file that someone truncates ends the process, so only a process with one input maps it.

use super::fault::Fault;
use super::limits::{Account, Held};
use crate::disk::mapped::{self, Mapped};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Up to this size, one read of the whole file is cheaper than the small ones that probing makes.
const SMALL_FILE: u64 = 64 << 10;
/// Larger unpacked content goes to a temporary file.
const MAX_SPOOL_MEMORY: usize = 32 << 20;

/// How much is copied at once.
const STEP: u64 = 1 << 20;

enum Backing {
    /// A temporary file has no path.
    File(File, Option<PathBuf>),
    Memory {
        bytes: Vec<u8>,
        held: Option<Held>,
    },
}

#[derive(Clone)]
pub struct Source {
    backing: Arc<Backing>,
    start: u64,
    size: u64,
}

impl Source {
    /// Opens a regular file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        // Opening a FIFO would wait for a writer.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = options.read(true).open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
        }
        Source::new(Backing::File(file, Some(path.into())), metadata.len()).fetch_if_small()
    }

    pub fn fetch_if_small(self) -> io::Result<Self> {
        if self.size > SMALL_FILE || matches!(*self.backing, Backing::Memory { .. }) {
            return Ok(self);
        }
        Ok(self.read(0, self.size)?.into_owned().into())
    }

    fn new(backing: Backing, size: u64) -> Self {
        Source { backing: Arc::new(backing), start: 0, size }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// A part of it, without a copy.
    pub fn window(&self, offset: u64, size: u64) -> Option<Source> {
        let inside = offset.checked_add(size)? <= self.size;
        inside.then(|| Source { backing: self.backing.clone(), start: self.start + offset, size })
    }

    /// Gives fewer than `length` bytes only at the end.
    pub fn read(&self, offset: u64, length: u64) -> io::Result<Cow<'_, [u8]>> {
        let offset = offset.min(self.size);
        let length = usize::try_from(length.min(self.size - offset)).map_err(io::Error::other)?;
        let offset = self.start + offset;
        match &*self.backing {
            Backing::Memory { bytes, .. } => Ok(bytes[offset as usize..][..length].into()),
            Backing::File(..) => {
                let mut bytes = vec![0; length];
                self.read_into(offset - self.start, &mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    /// Fills `buffer`, which must end inside the source.
    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let offset = self.start + offset;
        match &*self.backing {
            Backing::Memory { bytes, .. } => (&bytes[offset as usize..]).read_exact(buffer),
            Backing::File(file, _) => FileAt { file, offset }.read_exact(buffer),
        }
    }

    /// All the bytes, without a copy if nothing else shares them.
    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        match Arc::get_mut(&mut self.backing) {
            Some(Backing::Memory { bytes, .. }) if bytes.len() as u64 == self.size => {
                Ok(std::mem::take(bytes))
            }
            _ => Ok(self.read(0, self.size)?.into_owned()),
        }
    }

    /// A map of the bytes, if they are in a file. `name` is for the error if that is cut short.
    pub fn map(&self, name: &str) -> Option<Mapped> {
        let Backing::File(file, _) = &*self.backing else { return None };
        Mapped::new(file, self.start, self.size, name)
    }

    /// The path under which another process finds its file, and its start there.
    pub(super) fn place(&self) -> Option<(String, u64)> {
        let Backing::File(_, Some(path)) = &*self.backing else { return None };
        // Each process has a `/dev/stdin` of its own.
        let path = path.canonicalize().ok().filter(|path| !path.starts_with("/dev"))?;
        Some((path.to_str()?.into(), self.start))
    }

    /// Lends all the bytes in a helper, which dies of SIGBUS if they are cut short.
    pub(super) fn with_map<T>(&self, read: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
        match &*self.backing {
            Backing::File(file, _) if let Some(map) = mapped::map(file, self.start, self.size) => {
                Ok(read(&map))
            }
            _ => Ok(read(&self.read(0, self.size)?)),
        }
    }

    /// The bytes that do not count against the memory limit yet.
    fn size_outside_memory(&self) -> u64 {
        if matches!(*self.backing, Backing::Memory { held: Some(_), .. }) { 0 } else { self.size }
    }

    /// The same bytes in memory that counts against the limit, so that they need no file descriptor.
    pub fn into_memory(self, account: &Arc<Account>) -> Result<Self, Fault> {
        let (size, mut held) = (self.size, Held::new(account));
        held.grow(size)?;
        Ok(Source::new(Backing::Memory { bytes: self.into_bytes()?, held: Some(held) }, size))
    }

    /// Lends all the bytes to a reader on the host. They count against the memory limit.
    pub fn with_bytes<T>(
        &self,
        account: &Arc<Account>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Fault> {
        let mut held = Held::new(account);
        held.grow(self.size_outside_memory())?;
        Ok(read(&self.read(0, self.size)?))
    }

    pub fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        (0..self.size.div_ceil(STEP))
            .try_for_each(|step| out.write_all(&self.read(step * STEP, STEP)?))
    }
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        Source::new(Backing::Memory { bytes, held: None }, size)
    }
}

/// A position of its own in a file that threads share.
struct FileAt<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for FileAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let length = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let length = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// Bytes as they are unpacked: in memory while they are few, and then in a file that has no name.
pub struct Spool {
    account: Arc<Account>,
    backing: Backing,
    size: u64,
}

impl Spool {
    pub fn new(account: &Arc<Account>) -> Self {
        Spool::expecting(0, account)
    }

    /// Room for `size` bytes is reserved, which takes no memory until they come.
    pub fn expecting(size: u64, account: &Arc<Account>) -> Self {
        let bytes = Vec::with_capacity(size.min(MAX_SPOOL_MEMORY as u64) as usize);
        let backing = Backing::Memory { bytes, held: Some(Held::new(account)) };
        Spool { account: account.clone(), backing, size: 0 }
    }

    pub fn push(&mut self, more: &[u8]) -> Result<(), Fault> {
        self.account.spend_unpacked(more.len())?;
        let stored =
            self.store(more).map_err(|error| format!("cannot write a temporary file: {error}"));
        stored.map_err(|message| Fault::Invalid(crate::model::Problem::error(message)))?;
        self.size += more.len() as u64;
        Ok(())
    }

    fn store(&mut self, more: &[u8]) -> io::Result<()> {
        match &mut self.backing {
            Backing::File(file, _) => file.write_all(more),
            Backing::Memory { bytes, held } => {
                // Decoders cannot spill to disk, so most of the memory is left to them.
                let share = self.account.limits.memory / 4;
                let small = bytes.len() + more.len() <= MAX_SPOOL_MEMORY;
                if small
                    && held.as_mut().is_some_and(|held| held.grow_within(more.len() as u64, share))
                {
                    bytes.extend_from_slice(more);
                    return Ok(());
                }
                let mut file = tempfile::tempfile()?;
                file.write_all(bytes)?;
                self.backing = Backing::File(file, None);
                self.store(more)
            }
        }
    }

    /// Takes in all of another source.
    pub fn append(&mut self, source: &Source) -> Result<(), Fault> {
        (0..source.size().div_ceil(STEP))
            .try_for_each(|step| self.push(&source.read(step * STEP, STEP)?))
    }

    /// Takes in a stream, such as standard input.
    pub fn fill(mut self, mut stream: impl Read) -> Result<Source, Fault> {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match stream.read(&mut buffer)? {
                0 => return Ok(self.finish()),
                length => self.push(&buffer[..length])?,
            }
        }
    }

    pub fn finish(self) -> Source {
        Source::new(self.backing, self.size)
    }
}
