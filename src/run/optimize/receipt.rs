//! The file by which the command knows a folder that it wrote, what has changed there since, and how it cut the modules.

use crate::disk::{Files, Links, name_in};
use crate::optimize::profile::site::digest;
use crate::optimize::site::Ranking;
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const NAME: &str = ".hints-optimize.json";

const FOREIGN: &str = "hints did not write";

/// A file is listed by a [`key`], since the receipt is deployed and the paths are not for visitors.
enum Receipt {
    /// Version 1 has only the keys. It was written last, so a file with a later time may have changed.
    Dated { files: BTreeSet<String>, written: SystemTime },
    /// Version 2 has the [`seal`] of each file.
    Sealed(BTreeMap<String, String>),
}

/// The receipt for these files of a folder.
pub fn of(folder: &Path, files: &BTreeSet<String>, rankings: &[Ranking]) -> Result<Vec<u8>> {
    let entry = |file: &String| Ok((key(file), seal(file, &folder.join(file))?));
    let files = files.iter().map(entry).collect::<Result<BTreeMap<_, _>>>()?;
    Ok(serde_json::to_vec(&json!({"version": 2, "files": files, "rankings": rankings}))?)
}

/// What the parts of an earlier result were made from. Earlier releases did not note that.
pub fn rankings(folder: &Path) -> Vec<Ranking> {
    let rankings = Stored::read(&folder.join(NAME)).map(|stored| stored.rankings);
    rankings.ok().and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default()
}

/// What would be lost with an earlier result, as the rest of a sentence that starts with its path.
///
/// A file is not lost if `source` gives the path of one that has the same content.
pub fn loss(folder: &Path, source: impl Fn(&str) -> Option<PathBuf>) -> Result<Option<String>> {
    let Ok(receipt) = Receipt::read(&folder.join(NAME)) else {
        return Ok(Some(
            "has files that hints did not write, which would be lost; name a new folder".into(),
        ));
    };
    for (path, listed) in Files::under(folder, Links::Inside)? {
        let file = name_in(folder, &path);
        // The Finder leaves such a file in each folder that someone has looked at.
        if file == NAME || path.ends_with(".DS_Store") {
            continue;
        }
        // The command writes only regular files.
        let is_regular = listed.is_ok() && path.symlink_metadata()?.is_file();
        let flaw = if is_regular { receipt.flaw(&file, &path)? } else { Some(FOREIGN) };
        let Some(flaw) = flaw else { continue };
        let is_kept = match source(&file).filter(|_| is_regular) {
            Some(source) => seal(&file, &source)? == seal(&file, &path)?,
            None => false,
        };
        if !is_kept {
            let advice = "move that to the plain site or remove the file, or name a new folder";
            return Ok(Some(format!(
                "has a file, {file}, that {flaw}, which would be lost; {advice}"
            )));
        }
    }
    Ok(None)
}

#[derive(Deserialize)]
struct Stored {
    version: u32,
    files: Value,
    #[serde(default)]
    rankings: Value,
}

impl Stored {
    fn read(path: &Path) -> Result<Self> {
        if !path.symlink_metadata()?.is_file() {
            bail!("it is not a regular file");
        }
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }
}

impl Receipt {
    fn read(path: &Path) -> Result<Self> {
        let Stored { version, files, .. } = Stored::read(path)?;
        Ok(match version {
            1 => Receipt::Dated {
                files: serde_json::from_value(files)?,
                written: path.metadata()?.modified()?,
            },
            2 => Receipt::Sealed(serde_json::from_value(files)?),
            _ => bail!("its version is unknown"),
        })
    }

    /// Why the regular file at `path` is not known to be as the command wrote it.
    fn flaw(&self, file: &str, path: &Path) -> Result<Option<&'static str>> {
        Ok(match self {
            Receipt::Dated { files, written } if files.contains(&key(file)) => {
                (last_touched(&path.metadata()?)? > *written)
                    .then_some("is newer than the rest and may have an edit")
            }
            Receipt::Sealed(files) if let Some(old) = files.get(&key(file)) => {
                (*old != seal(file, path)?).then_some("has an edit")
            }
            _ => Some(FOREIGN),
        })
    }
}

fn key(file: &str) -> String {
    format!("{:.12}", digest(file.as_bytes()))
}

/// A digest of the content at `path`. It covers the name too, so that nobody can look up a known file in it.
fn seal(file: &str, path: &Path) -> Result<String> {
    let mut digest = Sha256::new_with_prefix([file, "\0"].concat());
    let read = File::open(path).and_then(|mut content| io::copy(&mut content, &mut digest));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(format!("{:.16}", format!("{:x}", digest.finalize())))
}

/// A file that was moved or copied into place may keep an old time of modification. Unix also notes when that was.
fn last_touched(metadata: &fs::Metadata) -> io::Result<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let since =
            std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Ok(metadata.modified()?.max(SystemTime::UNIX_EPOCH + since))
    }
    #[cfg(not(unix))]
    metadata.modified()
}
