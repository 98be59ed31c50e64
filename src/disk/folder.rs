//! A whole output folder, made beside its place so that it can appear in one step.

use super::destination::{Refused, folder_above, with_real_folders};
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
    /// An empty folder that will take the place of `path`, if [`Self::check_place`] allows that.
    pub fn new(path: &Path, loss: impl FnOnce(&Path) -> Result<Option<String>>) -> Result<Self> {
        StagedFolder::check_place(path, loss)?;
        let stage = || -> std::io::Result<Self> {
            let whole: PathBuf = std::path::absolute(path)?.components().collect();
            let target = whole.canonicalize().or_else(|_| with_real_folders(&whole))?;
            let (staged, ()) =
                Temporary::make_in(folder_above(&target), |path| fs::create_dir(path))?;
            Ok(StagedFolder { staged, target })
        };
        stage().with_context(|| cannot_write(path))
    }

    /// Fails unless `path` is free, an empty folder, or one that holds no input and nothing else of value.
    ///
    /// `loss` says what would be lost with a folder, as the rest of a sentence that starts with its path.
    pub fn check_place(
        path: &Path,
        loss: impl FnOnce(&Path) -> Result<Option<String>>,
    ) -> Result<()> {
        if !path.exists() {
            return Ok(());
        }
        if inputs::is_any_under(path) {
            bail!(Refused::input(path));
        }
        if !path.is_dir() {
            bail!(Refused(format!("{} is a file; name a folder", path.display())));
        }
        let is_empty = fs::read_dir(path).with_context(|| cannot_write(path))?.next().is_none();
        if !is_empty && let Some(loss) = loss(path).with_context(|| cannot_write(path))? {
            bail!(Refused(format!("{} {loss}", path.display())));
        }
        Ok(())
    }

    /// Where to put its files.
    pub fn folder(&self) -> &Temporary {
        &self.staged
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
