//! Which links in a folder a command may follow.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// What the system says of a path that has too many links in it.
#[cfg(unix)]
const TOO_MANY_LINKS: i32 = libc::ELOOP;
#[cfg(not(unix))]
const TOO_MANY_LINKS: i32 = 1921;

/// Where a link in a folder that the user gave may lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Links {
    Inside,
    /// The user has asked for that with `--follow-links`.
    Anywhere,
}

/// Why something in a folder is not read. It reads as a sentence that starts with "it".
#[derive(Debug)]
pub enum Obstacle {
    LeadsOut,
    Dangling,
    Loop,
    /// A link to a folder that the walk meets under its own name.
    Alias,
    Failed(io::Error),
}

impl Links {
    /// The real path of `path`, which is in the folder whose real path is `root`.
    pub fn follow(self, root: &Path, path: &Path) -> Result<PathBuf, Obstacle> {
        match fs::canonicalize(path) {
            Ok(real) if self == Links::Anywhere || real.starts_with(root) => Ok(real),
            Ok(_) => Err(Obstacle::LeadsOut),
            Err(error) if error.raw_os_error() == Some(TOO_MANY_LINKS) => Err(Obstacle::Loop),
            Err(error) if is_absent(&error) && path.is_symlink() => Err(Obstacle::Dangling),
            Err(error) => Err(Obstacle::Failed(error)),
        }
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

impl Obstacle {
    /// Whether there are files behind it that the command does not see at all.
    pub fn hides_files(&self) -> bool {
        matches!(self, Obstacle::LeadsOut | Obstacle::Failed(_))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Obstacle::LeadsOut => {
                "it is a link that leads out of the folder; --follow-links allows that"
            }
            Obstacle::Dangling => "it is a link that leads to nothing",
            Obstacle::Loop => "it is a link that leads round in a loop",
            Obstacle::Alias => "it is a link to a folder that is read under its own name",
            Obstacle::Failed(error) => return write!(f, "it cannot be read: {error}"),
        })
    }
}
