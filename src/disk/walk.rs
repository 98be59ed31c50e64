//! The files under a folder, in the order of their names.

use super::links::{Links, Obstacle};
use std::path::{Path, PathBuf};
use std::{fs, io};
use walkdir::WalkDir;

/// Yields everything that is not a folder, each folder that cannot be listed, and each link that
/// is not followed.
pub struct Files {
    /// The real path of the folder.
    root: PathBuf,
    links: Links,
    enters_aliases: bool,
    /// The folder itself, and then each link to a folder that the walk is in.
    levels: Vec<Level>,
}

struct Level {
    path: PathBuf,
    /// The real path of the folder that has the link.
    holder: Option<PathBuf>,
    entries: walkdir::IntoIter,
}

impl Level {
    fn new(path: &Path, holder: Option<PathBuf>) -> Self {
        // The paths of one folder differ only in their names, and whole paths are quicker to compare.
        let walk =
            WalkDir::new(path).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
        Level { path: path.into(), holder, entries: walk.min_depth(1).into_iter() }
    }
}

impl Files {
    pub fn under(folder: &Path, links: Links) -> io::Result<Self> {
        fs::read_dir(folder)?;
        let (root, levels) = (fs::canonicalize(folder)?, vec![Level::new(folder, None)]);
        Ok(Files { root, links, enters_aliases: false, levels })
    }

    /// Also enters a link to a folder inside, so that a file comes under each name that it has.
    pub fn under_every_name(self) -> Self {
        Files { enters_aliases: true, ..self }
    }

    /// Enters a link if it leads to a folder, and says whether it did.
    fn enter(&mut self, link: &Path) -> Result<bool, Obstacle> {
        let target = self.links.follow(&self.root, link)?;
        if !target.is_dir() {
            return Ok(false);
        }
        if !self.enters_aliases && target.starts_with(&self.root) {
            return Err(Obstacle::Alias);
        }
        let holder = fs::canonicalize(link.parent().unwrap_or(link)).map_err(Obstacle::Failed)?;
        let holders = self.levels.iter().filter_map(|level| level.holder.as_ref());
        if holders.chain([&holder]).any(|holder| holder.starts_with(&target)) {
            return Err(Obstacle::Loop);
        }
        self.levels.push(Level::new(link, Some(holder)));
        Ok(true)
    }
}

impl Iterator for Files {
    type Item = (PathBuf, Result<(), Obstacle>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let level = self.levels.last_mut()?;
            match level.entries.next() {
                None => drop(self.levels.pop()),
                Some(Ok(entry)) if entry.file_type().is_dir() => {}
                Some(Ok(entry)) if entry.file_type().is_symlink() => {
                    match self.enter(entry.path()) {
                        Ok(true) => {}
                        other => return Some((entry.into_path(), other.map(drop))),
                    }
                }
                Some(Ok(entry)) => return Some((entry.into_path(), Ok(()))),
                Some(Err(error)) => {
                    let path = error.path().unwrap_or(&level.path).into();
                    let error = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    return Some((path, Err(Obstacle::Failed(error))));
                }
            }
        }
    }
}
