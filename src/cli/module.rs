//! Loads the module of a command, and the user's text files that go with it.

use super::{Usage, output};
use crate::wasm::{Binary, Edit, Piece};
use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

enum Content {
    /// Only the pages that are looked at get read, and the file is there to copy from.
    Mapped(File, Mmap),
    Owned(Vec<u8>),
}

/// A Wasm file, or what came on standard input.
pub struct ModuleFile {
    path: Option<PathBuf>,
    content: Content,
}

impl ModuleFile {
    /// Takes standard input for no path and for `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = output::file_path(path) else {
            return Ok(ModuleFile { path: None, content: Content::Owned(stdin()?) });
        };
        let content = load(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(ModuleFile { path: Some(path.into()), content })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path().map_or("standard input".into(), |path| path.display().to_string())
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Mapped(_, map) => map,
            Content::Owned(bytes) => bytes,
        }
    }

    pub fn parse(&self) -> Result<Binary<'_>> {
        Binary::parse(self.bytes()).with_context(|| self.name())
    }

    /// Writes the edited module. From file to file, the kernel does the copying.
    pub fn write_edited(&self, edit: &Edit, out: &mut impl Write) -> io::Result<()> {
        for piece in edit.pieces() {
            match (piece, &self.content) {
                (Piece::New(bytes), _) => out.write_all(bytes)?,
                (Piece::Kept(range), Content::Owned(bytes)) => out.write_all(&bytes[range])?,
                (Piece::Kept(range), Content::Mapped(file, _)) => {
                    let (mut file, length) = (file, range.len() as u64);
                    file.seek(SeekFrom::Start(range.start as u64))?;
                    if io::copy(&mut file.take(length), out)? != length {
                        return Err(io::Error::other("the input shrank while it was copied"));
                    }
                }
            }
        }
        out.flush()
    }
}

fn load(path: &Path) -> io::Result<Content> {
    let mut file = File::open(path)?;
    // Windows cannot replace a file that is mapped, and a pipe cannot be mapped at all.
    if cfg!(unix) {
        // SAFETY: This program replaces files by renaming, which leaves a mapped one as it was. As
        // with a linker's inputs, another program must not write to the file meanwhile.
        #[allow(unsafe_code)]
        if let Ok(map) = unsafe { Mmap::map(&file) } {
            return Ok(Content::Mapped(file, map));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Content::Owned(bytes))
}

fn stdin() -> Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        return Err(Usage("name a file, or pipe one in".into()).into());
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(bytes)
}

/// A whole file, or standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    match output::file_path(Some(path)) {
        Some(path) => fs::read(path).with_context(|| format!("cannot read {}", path.display())),
        None => stdin(),
    }
}

/// The same as text. A byte order mark picks the encoding, since PowerShell's `>` writes UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{} is not UTF-8 text", path.display());
    Ok(text.into_owned())
}
