//! Loads the module of a command, and the user's text files that go with it.

use super::{Usage, output};
use crate::analysis::Analyzer;
use crate::sandbox::Limits;
use crate::wasm::{self, Binary, Edit, Piece};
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

/// A Wasm file, an entry of an archive, or what came on standard input.
pub struct ModuleFile {
    path: Option<PathBuf>,
    content: Content,
    /// What the sandbox took off the file to get the module.
    pub compression: Option<String>,
}

impl ModuleFile {
    /// Takes standard input for no path and for `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = output::file_path(path);
        let content = match path {
            Some(path) if !path.exists() && path.to_string_lossy().contains("!/") => {
                Content::Owned(Analyzer::new(&[], Limits::default(), None)?.extract(path)?)
            }
            Some(path) => load(path).with_context(|| format!("cannot read {}", path.display()))?,
            None => Content::Owned(stdin()?),
        };
        let mut file = ModuleFile { path: path.map(Into::into), content, compression: None };
        if !wasm::is_wasm(file.bytes()) && !file.bytes().is_ascii() {
            let analyzer = Analyzer::new(&[], Limits::default(), None)?;
            if let Some((bytes, name)) =
                analyzer.decompress(file.name().as_ref(), file.bytes().into())?
            {
                (file.content, file.compression) = (Content::Owned(bytes), Some(name));
            }
        }
        Ok(file)
    }

    /// The same file with a first edit made, in memory.
    pub fn edited(&self, edit: &Edit) -> Self {
        let content = Content::Owned(edit.apply(self.bytes()));
        ModuleFile { path: self.path.clone(), content, compression: self.compression.clone() }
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

    /// Writes the edited module, with little memory whatever its size.
    pub fn write_edited(&self, edit: &Edit, out: impl Write) -> io::Result<()> {
        let mut out = Blocks { out, block: vec![0; BLOCK_BYTES], filled: 0 };
        for piece in edit.pieces() {
            match (piece, &self.content) {
                (Piece::New(bytes), _) => out.copy(bytes, bytes.len())?,
                (Piece::Kept(range), Content::Owned(bytes)) => {
                    out.copy(&bytes[range.start..], range.len())?;
                }
                // Reading is faster than faulting in every page of the map.
                (Piece::Kept(range), Content::Mapped(file, _)) => {
                    let mut file = file;
                    file.seek(SeekFrom::Start(range.start as u64))?;
                    out.copy(file, range.len())?;
                }
            }
        }
        out.finish()
    }
}

/// Small enough to stay in the processor's cache between the read and the write.
const BLOCK_BYTES: usize = 256 << 10;

/// Writes only whole blocks, so that each write starts on a page of the output.
///
/// An edit shifts the rest of the file off its pages, and on ext4 `io::copy` then takes half as
/// long again as this does.
struct Blocks<W> {
    out: W,
    block: Vec<u8>,
    filled: usize,
}

impl<W: Write> Blocks<W> {
    fn copy(&mut self, mut source: impl Read, mut length: usize) -> io::Result<()> {
        while length > 0 {
            let step = length.min(BLOCK_BYTES - self.filled);
            source.read_exact(&mut self.block[self.filled..][..step])?;
            length -= step;
            self.filled = (self.filled + step) % BLOCK_BYTES;
            if self.filled == 0 {
                self.out.write_all(&self.block)?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.out.write_all(&self.block[..self.filled])?;
        self.out.flush()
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

/// The same as text.
pub fn read_text(path: &Path) -> Result<String> {
    decode_text(path, &read_bytes(path)?)
}

/// A byte order mark picks the encoding, since PowerShell's `>` writes UTF-16.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{} is not UTF-8 text", path.display());
    Ok(text.into_owned())
}
