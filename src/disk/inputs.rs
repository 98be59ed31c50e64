//! The inputs of the command.

use super::links::Links;
use super::paths::{file_path, leads_to, same_file, shown, splits};
use super::walk::Files;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static LINKS: Mutex<Links> = Mutex::new(Links::Inside);

/// Notes that the command reads this file, folder, entry of an archive or `-`.
pub fn spare(input: &Path) {
    INPUTS.lock().unwrap().insert(input.into());
}

/// Notes that the command also reads the folders that links in its input folders lead out to.
pub fn spare_linked_folders() {
    *LINKS.lock().unwrap() = Links::Anywhere;
}

fn any(test: impl Fn(&Path) -> bool) -> bool {
    INPUTS.lock().unwrap().iter().any(|input| test(input))
}

/// Whether the user named this file as an input, or an entry of it.
pub fn is_named(file: &Path) -> bool {
    any(|input| leads_to(input, file))
}

/// Whether a walk of an input folder meets this file, under any name.
pub fn is_in_folder(file: &Path) -> bool {
    let links = *LINKS.lock().unwrap();
    any(|input| {
        Files::under(input, links)
            .is_ok_and(|mut files| files.any(|(found, _)| same_file(&found, file)))
    })
}

/// Whether this file lies in an input folder. Unlike [`is_in_folder`], this walks no folder and knows no link.
pub fn is_under_folder(file: &Path) -> bool {
    let Ok(file) = file.canonicalize() else { return false };
    any(|input| input.is_dir() && input.canonicalize().is_ok_and(|it| file.starts_with(it)))
}

/// Whether this folder is an input or has one in it.
pub fn is_any_under(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    let is_under = |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&folder));
    any(|input| {
        is_under(file_path(Some(input)).unwrap_or("/dev/stdin".as_ref()))
            || splits(&shown(input)).any(|(outer, _)| is_under(outer.as_ref()))
    })
}
