//! The `-o` of a command that prints a report.

use super::message;
use crate::disk::{self, Destination, Writer};
use anyhow::Result;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(Default, clap::Args)]
pub struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The `--format` of a command that says what it did.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Output {
    /// The file, unless the result goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        disk::file_path(self.output.as_deref())
    }

    pub fn destination(&self) -> Destination {
        Destination::new(self.path())
    }

    /// Writes text for people. Its colours reach only a terminal that wants them.
    pub fn text(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.path().inspect(|path| warn_of_name(path, "plain text", &["html", "json", "csv"]));
        Writer::single(self.destination(), |out| match self.path() {
            None => buffered(anstream::stdout().lock(), write),
            Some(_) => buffered(anstream::StripStream::new(out), write),
        })
    }

    /// Writes JSON, CSV or the like, as it is.
    pub fn data(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        Writer::single(self.destination(), |out| write(out))
    }
}

/// Says so if the file gets `form` though it has one of the `other` endings.
pub fn warn_of_name(path: &Path, form: &str, other: &[&str]) {
    if other.iter().any(|ending| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(ending))) {
        let path = path.display();
        message::warning(format_args!("{path} gets {form}: --format sets the form, not the name"));
    }
}

fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}
