//! The files under a folder, in the order of their names.
//!
//! A sorted walk must hold the names in one folder. This holds nothing else, a third of what `walkdir` does.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A path as text. Bytes that are not UTF-8 read `\xff`, so that two such names stay apart.
pub fn shown(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// Yields everything that is not a folder, and each folder that cannot be listed.
/// Links to folders are yielded and not followed, so no walk loops or leaves its root.
pub struct Files {
    /// The folders that are open, each with its remaining names, last first.
    open: Vec<(PathBuf, Vec<Name>)>,
}

/// A name in a folder, and whether it is a folder itself.
type Name = (Box<OsStr>, bool);

impl Files {
    pub fn under(folder: &Path) -> io::Result<Self> {
        let mut files = Files { open: Vec::new() };
        files.enter(folder)?;
        Ok(files)
    }

    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            names.push((
                entry.file_name().into(),
                entry.file_type().is_ok_and(|kind| kind.is_dir()),
            ));
        }
        names.sort_unstable_by(|a, b| b.cmp(a));
        self.open.push((folder.into(), names));
        Ok(())
    }
}

impl Iterator for Files {
    type Item = (PathBuf, io::Result<()>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (folder, names) = self.open.last_mut()?;
            let Some((name, is_folder)) = names.pop() else {
                self.open.pop();
                continue;
            };
            let path = folder.join(&*name);
            if !is_folder {
                return Some((path, Ok(())));
            }
            if let Err(error) = self.enter(&path) {
                return Some((path, Err(error)));
            }
        }
    }
}
