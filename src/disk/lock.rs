//! Lets one process at a time read a file, change it and write it back.

use super::destination::{Destination, Place, folder_of};
use super::temporary::Temporary;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// The name goes before the file is closed, so that whoever waited for it finds that it is stale.
pub struct Lock {
    _held: Option<(Temporary, File)>,
}

/// Waits for the turn to update `path`, which need not exist. Keep the lock until the writer has committed.
pub fn lock(path: &Path) -> Result<Lock> {
    let Place::File(target) = Destination::at(path).place()? else {
        return Ok(Lock { _held: None });
    };
    // The file itself is replaced by each update, so the lock is on another beside it.
    let mut name = OsString::from(".hints-lock-");
    name.extend(target.file_name());
    let held = hold(&target.with_file_name(name));
    Ok(Lock { _held: Some(held.with_context(|| format!("cannot write {}", path.display()))?) })
}

fn hold(path: &Path) -> io::Result<(Temporary, File)> {
    fs::create_dir_all(folder_of(path))?;
    loop {
        let file = File::options().create(true).truncate(false).write(true).open(path)?;
        file.lock()?;
        let own = same_file::Handle::from_file(file.try_clone()?)?;
        if same_file::Handle::from_path(path).is_ok_and(|now| now == own) {
            return Ok((Temporary::adopt(path.into()), file));
        }
    }
}
