//! What a path on the command line means.

use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};

/// Leads from the path of an archive to one of its entries.
pub const INTO: &str = "!/";

/// How much of a file tells what kind it is.
const HEAD_BYTES: u64 = 512;

/// `None` for no path and for `-`, which stand for standard input or output.
pub fn file_path(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// A path as text. Bytes that are not UTF-8 read `\xff`, so that two such names stay apart.
pub fn shown(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// The path of a file from a folder that it is in, as text and with `/`.
pub fn name_in(folder: &Path, file: &Path) -> String {
    shown(file.strip_prefix(folder).unwrap_or(file)).replace(MAIN_SEPARATOR, "/")
}

/// Each way to read `path` as an archive and a path inside it. A name may itself end in `!`.
pub fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices(INTO).map(|(at, _)| (&path[..at], &path[at + INTO.len()..]))
}

/// Whether an input and another path are one file, through links of any kind. `-` is standard input.
pub fn same_file(input: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::{fd::AsFd, unix::fs::MetadataExt};
        // The `same_file` crate opens both, which waits on a FIFO and needs the right to read.
        let identity = |file: std::fs::Metadata| (file.dev(), file.ino());
        // Only on Linux is `/dev/stdin` a link to the file itself.
        let stdin = || File::from(std::io::stdin().as_fd().try_clone_to_owned()?).metadata();
        let input = file_path(Some(input)).map_or_else(stdin, Path::metadata).map(identity);
        input.is_ok_and(|input| other.metadata().map(identity).is_ok_and(|other| input == other))
    }
    #[cfg(not(unix))]
    {
        use same_file::Handle;
        let input = file_path(Some(input)).map_or_else(Handle::stdin, Handle::from_path);
        input.is_ok_and(|input| Handle::from_path(other).is_ok_and(|other| input == other))
    }
}

/// Whether an input is `file` or an entry of it.
pub fn leads_to(input: &Path, file: &Path) -> bool {
    same_file(input, file)
        || splits(&shown(input)).any(|(outer, _)| same_file(outer.as_ref(), file))
}

/// The first bytes of a regular file, and nothing of anything else.
pub fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    }
    bytes
}
