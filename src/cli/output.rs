//! Where results go: standard output, or a file that is replaced whole or not at all.

use super::{Usage, message};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// The `-o` of a command that prints a report.
#[derive(Default, clap::Args)]
pub struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl From<Option<PathBuf>> for Output {
    fn from(output: Option<PathBuf>) -> Self {
        Output { output }
    }
}

impl Output {
    /// The file, unless the result goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        file_path(self.output.as_deref())
    }

    /// Writes text for people. Its colours reach only a terminal that wants them.
    pub fn text(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.path() {
            None => Ok(buffered(anstream::stdout().lock(), write)?),
            Some(path) => {
                warn_of_name(path, "plain text", &["html", "json", "csv"]);
                replace(path, |file| buffered(anstream::StripStream::new(file.try_clone()?), write))
            }
        }
    }

    /// Writes JSON, CSV or the like, as it is.
    pub fn data(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self.path() {
            None => Ok(buffered(io::stdout().lock(), write)?),
            Some(path) => replace(path, |file| buffered(file, write)),
        }
    }
}

/// `None` for no path and for `-`.
pub fn file_path(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// Says so if the file gets `form` though it has one of the `other` endings.
pub fn warn_of_name(path: &Path, form: &str, other: &[&str]) {
    if other.iter().any(|ending| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(ending))) {
        let path = path.display();
        message::warning(format_args!("{path} gets {form}: --format sets the form, not the name"));
    }
}

/// Fails now if [`replace`] would fail after long work.
pub fn check_writable(path: &Path) -> Result<()> {
    let attempt = || match std::path::absolute(path)?.parent() {
        _ if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Some(folder) if path.is_file() || !path.exists() => tempfile::tempfile_in(folder).map(drop),
        _ => Ok(()),
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// Standard output, for bytes that are not text.
pub fn binary_stdout() -> Result<io::StdoutLock<'static>> {
    if io::stdout().is_terminal() {
        return Err(Usage("the result is binary: name a file with -o, or use a pipe".into()).into());
    }
    Ok(io::stdout().lock())
}

pub fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}

/// Writes a file beside `path` and renames it into place, so that a failure leaves what was there.
///
/// A `write` that replaces the only copy of its input should end with [`File::sync_all`].
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a pipe cannot be replaced, only written to.
            return write(&mut File::options().write(true).open(path)?);
        }
        // Follow a link, so that it stays one.
        let target =
            if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        let mut new = tempfile::Builder::new()
            .prefix(".hints")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        write(new.as_file_mut())?;
        new.persist(&target)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
