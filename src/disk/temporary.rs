//! Files and folders that are removed when they are dropped, and when a signal ends the process.

use super::signals;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const PREFIX: &str = ".hints";

/// Whether a walk has met a temporary file of this process.
pub fn is_temporary(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && signals::doomed().iter().any(|own| own.ends_with(name))
    })
}

/// Whether a file of this name is a temporary file or a lock of any process of this program.
pub fn is_named_temporary(name: &str) -> bool {
    let is_random = |rest: &str| rest.len() == 6 && rest.bytes().all(|b| b.is_ascii_alphanumeric());
    name.strip_prefix(PREFIX).is_some_and(|rest| is_random(rest) || rest.starts_with("-lock-"))
}

pub struct Temporary(PathBuf);

impl Temporary {
    /// A folder among the system's temporary files, which only this user can enter. Its path is absolute.
    pub fn folder() -> io::Result<Self> {
        Temporary::folder_in(&std::env::temp_dir())
    }

    /// The same in another place.
    pub fn folder_in(parent: &Path) -> io::Result<Self> {
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        // Node's permissions go by real paths, and on macOS this one has a link in it. On Windows,
        // the real one would start with `\\?\`, which not every program takes.
        let resolve = if cfg!(unix) { fs::canonicalize } else { std::path::absolute };
        let parent = resolve(parent)?;
        Ok(Temporary::make_in(&parent, |path| builder.create(path))?.0)
    }

    /// A new file in `folder`, with the permissions that any new file gets.
    pub fn file_in(folder: &Path) -> io::Result<(Self, File)> {
        Temporary::make_in(folder, |path| File::create_new(path))
    }

    /// A new file in `folder` that only this user can open.
    pub fn private_file_in(folder: &Path) -> io::Result<(Self, File)> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        Temporary::make_in(folder, |path| options.write(true).create_new(true).open(path))
    }

    /// Has `make` create something under a name that is free in `folder`.
    pub(super) fn make_in<T>(
        folder: &Path,
        make: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        let mut doomed = signals::doomed();
        let mut builder = tempfile::Builder::new();
        let (made, path) =
            builder.prefix(PREFIX).disable_cleanup(true).make_in(folder, make)?.into_parts();
        doomed.push(path.to_path_buf());
        Ok((Temporary(path.to_path_buf()), made))
    }

    /// Takes charge of a path that exists already.
    pub(super) fn adopt(path: PathBuf) -> Self {
        signals::doomed().push(path.clone());
        Temporary(path)
    }

    /// A new file in this folder, with the folders that lead to it.
    ///
    /// A signal removes the folder on another thread. Only files that are made in this way cannot
    /// appear during that removal, or bring the folder back after it.
    pub fn create(&self, file: &str) -> io::Result<File> {
        let (path, _no_signal) = (self.0.join(file), signals::doomed());
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        File::create(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut doomed = signals::doomed();
        signals::remove(&self.0);
        doomed.retain(|path| *path != self.0);
    }
}
