//! Symbolic links in archives, which are never followed.

use crate::format::Entry;

/// An entry for a link whose target is outside the archive. It has no bytes and no known size, by
/// which the host knows that it stands for content that was not seen. A link to something inside
/// needs none, since that is read under its own name.
pub fn leading_out(path: &str, target: &str, offset: u64) -> Option<Entry> {
    let folders = path.split('/').filter(|part| !matches!(*part, "" | ".")).count();
    let depth = target.split('/').try_fold(folders.saturating_sub(1), |depth, part| match part {
        "" | "." => Some(depth),
        ".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    });
    (target.starts_with('/') || depth.is_none()).then(|| elsewhere(path.into(), offset))
}

/// An entry whose content is not in the archive.
pub fn elsewhere(path: String, offset: u64) -> Entry {
    Entry { path, offset, stored: 0, size: None, packing: 0 }
}
