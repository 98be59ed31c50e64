//! A whole output folder, made beside its place so that it can appear in one step.

use super::destination::{Refused, folder_of};
use super::inputs;
use super::temporary::Temporary;
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};

pub struct StagedFolder {
    pub(super) staged: Temporary,
    pub(super) target: PathBuf,
}

impl StagedFolder {
    /// An empty folder that will take the place of `path`.
    ///
    /// A folder that is there must hold no input, and must be empty or an earlier output. `added_file`
    /// fails for any other folder, and names a file that was added to an earlier output.
    pub fn new(
        path: &Path,
        added_file: impl FnOnce(&Path) -> Result<Option<String>>,
    ) -> Result<Self> {
        let cannot_write = || format!("cannot write {}", path.display());
        if path.exists() {
            if inputs::is_any_under(path) {
                bail!(Refused::input(path));
            }
            if !path.is_dir() {
                bail!(Refused(format!("{} is a file; name a folder", path.display())));
            }
            let is_empty = fs::read_dir(path).with_context(cannot_write)?.next().is_none();
            let foreign = match added_file(path) {
                Ok(file) => file.map(|file| format!("a file, {file},")),
                Err(_) => (!is_empty).then(|| "files".into()),
            };
            if let Some(foreign) = foreign {
                let flaw = "that hints did not write, which would be lost; name a new folder";
                bail!(Refused(format!("{} has {foreign} {flaw}", path.display())));
            }
        }
        let stage = || -> std::io::Result<Self> {
            let whole: PathBuf = std::path::absolute(path)?.components().collect();
            let target = whole.canonicalize().unwrap_or(whole);
            let (staged, ()) = Temporary::make_in(folder_of(&target), |path| fs::create_dir(path))?;
            Ok(StagedFolder { staged, target })
        };
        stage().with_context(cannot_write)
    }

    /// Where to put its files, and where they can be tried before they are published.
    pub fn path(&self) -> &Path {
        self.staged.path()
    }
}
