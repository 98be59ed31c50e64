//! Where one output goes, and what it may replace there.

use super::encoding::Encoding;
use super::paths::{file_path, same_file};
use super::temporary::Temporary;
use super::{inputs, receipts};
use anyhow::{Context, Result, bail};
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs, io};

/// The most links that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// An output that the command line asks for and that must not be written. It counts as wrong usage.
#[derive(Debug)]
pub struct Refused(pub String);

impl Refused {
    pub fn input(path: &Path) -> Self {
        let flaw = "is both an input and the output, which would overwrite it";
        Refused(format!("{} {flaw}", path.display()))
    }

    /// For an output that would replace a file which the command meets on its way through a folder or a list.
    pub fn met(path: &Path) -> Self {
        Refused(format!(
            "{}; the cache has no record that this command wrote it, so remove it or name another file",
            Refused::input(path)
        ))
    }

    /// For an output that would be inside this input.
    pub fn inside(path: &Path, input: &str) -> Self {
        Refused(format!("{} would change {input}; name a folder outside it", path.display()))
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

#[derive(Clone, Default)]
pub struct Destination {
    path: Option<PathBuf>,
    pub(super) is_binary: bool,
    may_be_listed: bool,
    edited: Vec<PathBuf>,
    pub(super) input_encoding: Option<Encoding>,
    pub(super) size: Option<u64>,
}

/// What a path leads to.
#[derive(PartialEq)]
pub(super) enum Place {
    /// A regular file or a free name, as a path without links. It is replaced by renaming.
    File(PathBuf),
    Stdout,
    Stderr,
    /// A device, a FIFO or a descriptor that the shell has opened. It can only be added to.
    Stream(PathBuf),
}

impl Destination {
    /// A file, or standard output for no path and for `-`.
    pub fn new(path: Option<&Path>) -> Self {
        Destination { path: file_path(path).map(Into::into), ..Destination::default() }
    }

    pub fn at(path: &Path) -> Self {
        Destination::new(Some(path))
    }

    /// It is not text, so a terminal does not get it.
    pub fn binary(self) -> Self {
        Destination { is_binary: true, ..self }
    }

    /// Whether the command reads a list of inputs, which may name this file.
    pub fn may_be_listed(self, may_be_listed: bool) -> Self {
        Destination { may_be_listed, ..self }
    }

    /// It is a new version of this input, and may replace it. `-` is standard input.
    pub fn editing(mut self, input: &Path) -> Self {
        self.edited.push(input.into());
        self
    }

    /// Its input had the compression of this name.
    pub fn compressed_like(self, compression: Option<&str>) -> Self {
        let input_encoding = Encoding::ALL.into_iter().find(|it| Some(it.name()) == compression);
        Destination { input_encoding, ..self }
    }

    /// It will have this many bytes, unless it is compressed.
    pub fn sized(self, size: u64) -> Self {
        Destination { size: Some(size), ..self }
    }

    /// The path that the user gave, unless the output goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The same, unless it leads to a stream, beside which no file has a meaning.
    pub fn file(&self) -> Option<&Path> {
        self.path().filter(|_| matches!(self.place(), Ok(Place::File(_))))
    }

    /// Whether it goes to standard output, under any name.
    pub fn is_stdout(&self) -> bool {
        matches!(self.place(), Ok(Place::Stdout))
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path().map_or("standard output".into(), |path| path.display().to_string())
    }

    pub(super) fn cannot_write(&self) -> String {
        format!("cannot write {}", self.name())
    }

    /// Fails now if a writer would fail after long work.
    pub fn check(&self) -> Result<()> {
        self.spare_inputs()?;
        if let Place::File(target) = self.place()? {
            Temporary::file_in(folder_above(&target)).with_context(|| self.cannot_write())?;
        }
        Ok(())
    }

    /// Fails if an input is there that must not be lost.
    pub fn spare_inputs(&self) -> Result<()> {
        match self.path().filter(|path| path.is_file() && !self.is_edit()) {
            Some(path) if inputs::is_named(path) => bail!(Refused::input(path)),
            Some(path) if inputs::is_in_folder(path) && self.would_lose_file() => {
                bail!(Refused::met(path))
            }
            _ => Ok(()),
        }
    }

    /// Whether a file is there that is neither empty nor an unchanged output of the same command.
    pub fn would_lose_file(&self) -> bool {
        let has_content =
            |path: &&Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        self.path().filter(has_content).is_some_and(|path| !receipts::is_ours(path))
    }

    /// Lets the same command replace the finished file, if it would meet that among its inputs.
    /// A file that was edited in place is still the user's.
    pub(super) fn keep_receipt(&self) {
        let is_met = |file: &&Path| self.may_be_listed || inputs::is_under_folder(file);
        self.file().filter(|_| !self.is_edit()).filter(is_met).inspect(|file| receipts::keep(file));
    }

    /// Whether it replaces the input that it is a new version of.
    pub fn is_edit(&self) -> bool {
        self.path().is_some_and(|path| self.edited.iter().any(|input| same_file(input, path)))
    }

    /// Whether it may replace the only copy of an input. A pipe on standard input can come from any file.
    pub(super) fn may_replace_input(&self) -> bool {
        let is_piped = self.edited.iter().any(|input| file_path(Some(input)).is_none());
        self.is_edit() || is_piped && self.path().is_some_and(Path::is_file)
    }

    pub(super) fn place(&self) -> Result<Place> {
        self.path().map_or(Ok(Place::Stdout), resolve).with_context(|| self.cannot_write())
    }
}

pub(super) fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// The nearest folder above `target` that exists. An output is staged there, so that a failure leaves no new folder.
pub(super) fn folder_above(target: &Path) -> &Path {
    target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(target)
}

/// An absolute path with no link in its folders, of which the innermost may be missing.
pub(super) fn with_real_folders(path: &Path) -> io::Result<PathBuf> {
    let existing = folder_above(path);
    let rest = path.strip_prefix(existing).map_err(io::Error::other)?;
    // Such a path leads nowhere now, and could lead to an input once its folders are made.
    if rest.components().any(|part| part == Component::ParentDir) {
        return Err(io::Error::other("it has `..` after a folder that does not exist"));
    }
    Ok(existing.canonicalize()?.join(rest))
}

/// Follows links one by one, so that a link stays one and `/dev/stdout` is not taken for the file behind it.
fn resolve(path: &Path) -> io::Result<Place> {
    // Windows spells out `NUL` and its other devices in this way. They have no metadata and no folder.
    if cfg!(windows) && std::path::absolute(path)?.to_string_lossy().starts_with(r"\\.\") {
        return Ok(Place::Stream(path.into()));
    }
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ if path.to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        _ => {}
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let whole = with_real_folders(&path)?;
        let (folder, name) = (folder_of(&whole), whole.file_name().unwrap_or_default());
        if Path::new("/dev/fd").canonicalize().is_ok_and(|descriptors| descriptors == folder) {
            return Ok(match name.to_str() {
                Some("1") => Place::Stdout,
                Some("2") => Place::Stderr,
                _ => Place::Stream(whole),
            });
        }
        match fs::read_link(&whole) {
            Ok(next) => path = folder.join(next),
            Err(_) if whole.exists() && !whole.is_file() => return Ok(Place::Stream(whole)),
            Err(_) => return Ok(Place::File(whole)),
        }
    }
    Err(io::Error::other("it has too many links"))
}
