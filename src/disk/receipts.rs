//! Receipts for the outputs that a later run would take for inputs, such as a report in the folder that it is about.
//!
//! A receipt is a file in the user's cache that is named by the SHA-256 of the output's real path,
//! and holds the name of the command and the SHA-256 of the content. A file with no receipt that
//! fits is the user's, and is never replaced.

use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The number is the version of the format.
const FOLDER: &str = "outputs-1";

static COMMAND: OnceLock<String> = OnceLock::new();

/// Says which command runs. What one command wrote may be a true input of another.
pub fn name_command(name: &str) {
    let _ = COMMAND.set(name.into());
}

/// The user's cache folder, which is made if it is missing.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("HINTS_CACHE_DIR").filter(|path| !path.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("hints")))?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).ok().map(|()| folder)
}

/// Where the receipt of a file belongs, and what it says if it fits.
fn receipt(file: &Path) -> io::Result<(PathBuf, String)> {
    let name = Sha256::digest(file.canonicalize()?.as_os_str().as_encoded_bytes());
    let folder = cache_folder().ok_or(io::ErrorKind::NotFound)?.join(FOLDER);
    let mut content = Sha256::new();
    io::copy(&mut File::open(file)?, &mut content)?;
    let command = COMMAND.get().map_or("", String::as_str);
    Ok((folder.join(format!("{name:x}")), format!("{command} {:x}", content.finalize())))
}

/// Notes that this command wrote the file. If that fails, the next run refuses to replace the file and says why.
pub(super) fn keep(file: &Path) {
    let _ = receipt(file).and_then(|(path, digest)| {
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, digest)
    });
}

/// Whether this command wrote the file, and nothing has changed it since.
pub(super) fn is_ours(file: &Path) -> bool {
    receipt(file).is_ok_and(|(path, digest)| fs::read(path).is_ok_and(|it| it == digest.as_bytes()))
}
