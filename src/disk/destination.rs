//! Where one output goes, and what it may replace there.

use super::encoding::Encoding;
use super::inputs;
use super::paths::{file_path, head, same_file};
use super::temporary::Temporary;
use crate::text;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// The most links that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Is on the first line of each script that this program writes.
const SCRIPT_SIGNATURE: &str = "Written by `hints ";

/// Is near the start of each page that this program writes.
pub const PAGE_TITLE: &str = "<title>hints</title>";

/// An output that the command line asks for and that must not be written. It counts as wrong usage.
#[derive(Debug)]
pub struct Refused(pub(super) String);

impl Refused {
    pub fn input(path: &Path) -> Self {
        let flaw = "is both an input and the output, which would overwrite it";
        Refused(format!("{} {flaw}", path.display()))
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

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Data,
    Binary,
    Report,
    Script,
}

#[derive(Clone, Default)]
pub struct Destination {
    path: Option<PathBuf>,
    pub(super) kind: Kind,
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
        Destination { kind: Kind::Binary, ..self }
    }

    /// It is a report, which may replace an earlier one in a folder that the command reads.
    pub fn report(self) -> Self {
        Destination { kind: Kind::Report, ..self }
    }

    /// It is a script of ours, and replaces only another.
    pub fn script(self) -> Self {
        Destination { kind: Kind::Script, ..self }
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
            Temporary::file_in(folder_of(&target)).with_context(|| self.cannot_write())?;
        }
        Ok(())
    }

    /// Fails if a file is there that must not be lost.
    pub fn spare_inputs(&self) -> Result<()> {
        let Some(path) = self.path().filter(|path| path.is_file()) else { return Ok(()) };
        if !self.is_edit() && inputs::is_named(path) {
            bail!(Refused::input(path));
        }
        let old = head(path);
        let is_our_script = || text::decode_lossy(&old).0.contains(SCRIPT_SIGNATURE);
        match self.kind {
            Kind::Report if !may_be_report(path, &old) && inputs::is_in_folder(path) => {
                bail!(Refused::input(path))
            }
            Kind::Script if !old.is_empty() && !is_our_script() => {
                let flaw = "is not a script that hints wrote, and would be lost; name a new file";
                bail!(Refused(format!("{} {flaw}", path.display())))
            }
            _ => Ok(()),
        }
    }

    /// Fails if the `staged` file would replace one of another format in a folder that the command
    /// reads. One of the same format is taken for the result of the last run.
    pub(super) fn spare_folders(&self, target: &Path, staged: &Path) -> Result<()> {
        const MAGIC_BYTES: usize = 4;
        let is_like_new = |old: Vec<u8>| {
            old.is_empty() || old.get(..MAGIC_BYTES) == head(staged).get(..MAGIC_BYTES)
        };
        let is_checked = matches!(self.kind, Kind::Report | Kind::Script) || self.is_edit();
        if !is_checked && !is_like_new(head(target)) && inputs::is_in_folder(target) {
            bail!(Refused::input(self.path().unwrap_or(target)));
        }
        Ok(())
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
        let folder = folder_of(&path).canonicalize()?;
        let name = path.file_name().unwrap_or_default();
        let whole = folder.join(name);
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

/// Whether a file that starts with `head` could be a report of ours. In JSON and HTML, those are
/// known by their first bytes. Plain text has no mark, so there the name must be that of a report.
fn may_be_report(path: &Path, head: &[u8]) -> bool {
    const ENDINGS: [&str; 10] =
        ["txt", "md", "csv", "json", "jsonl", "html", "dot", "il", "log", "out"];
    let Some(text) = text::decode_head(head) else { return false };
    match text.trim_start().split_at_checked(1) {
        _ if head.is_empty() => true,
        // A kill may have cut the lines of a batch anywhere.
        Some(("{", rest)) => rest.trim_start().bytes().zip(br#""schema":"#).all(|(a, b)| a == *b),
        Some(("<", rest)) => rest.contains(PAGE_TITLE),
        _ => path.extension().is_none_or(|own| ENDINGS.iter().any(|e| own.eq_ignore_ascii_case(e))),
    }
}
