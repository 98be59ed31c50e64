//! The PDB beside an assembly that `hints patch` changes.

use super::Usage;
use crate::analysis::{Analyzer, Request};
use crate::disk::{self, Destination, Writer};
use anyhow::{Result, ensure};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub struct Pdb {
    assembly: PathBuf,
    old: PathBuf,
    new: PathBuf,
    /// Whether a file at `new` belongs to the assembly that the output replaces.
    may_replace: bool,
    is_in_place: bool,
}

impl Pdb {
    /// `None` if there is none, or if the output has no place for one.
    pub fn beside(assembly: &Path, output: &Path) -> Option<Self> {
        let name = |assembly: &Path| disk::without_compression(assembly).with_extension("pdb");
        let old = Some(name(disk::file_path(Some(assembly))?)).filter(|it| it.is_file())?;
        let new = name(Destination::at(output).file()?);
        let may_replace = output.exists() && !new.is_symlink();
        let is_in_place = disk::same_file(assembly, output);
        disk::spare(&old);
        Some(Pdb { assembly: assembly.into(), old, new, may_replace, is_in_place })
    }

    /// Tells the editor of it.
    pub fn add_to(&self, request: &mut Request) {
        let name = disk::shown(self.new.file_name().unwrap_or_default().as_ref());
        request.options.push(("pdb".into(), disk::shown(&self.old).replace(MAIN_SEPARATOR, "/")));
        request.options.push(("pdb-name".into(), name));
        request.with.push(self.old.clone());
    }

    /// Has the editor do the same edit for the sake of the PDB, which it gives only if that changes.
    pub fn follow(
        &self,
        analyzer: &Analyzer,
        request: &Request,
        writer: &mut Writer,
    ) -> Result<()> {
        let (pdb, ..) =
            analyzer.edit("patch-pdb", std::slice::from_ref(&self.assembly), request)?;
        if pdb.size() == 0 {
            return Ok(());
        }
        let (mut file, name) = (Destination::at(&self.new), self.new.display());
        let loss =
            format!("{name} would be lost to the new PDB; move it away, or name another output");
        ensure!(self.may_replace || !self.new.exists(), Usage(loss));
        if self.is_in_place {
            file = file.editing(&self.old);
        }
        writer.note(format!("moved the line numbers along in {name}"));
        writer.add_served(file, move |out| pdb.copy_to(out))
    }
}
