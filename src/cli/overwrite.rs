//! Keeps a slip on the command line from destroying one of the user's files.

use super::Usage;
use super::output::{file_path, same_file};
use anyhow::Result;
use clap::ArgMatches;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The commands whose result is a new version of an input, with the arguments that name that input.
const EDITS: [(&str, &[&str]); 6] = [
    ("inject", &["input", "in_wasm_file"]),
    ("strip", &["module"]),
    ("patch", &["path"]),
    ("repair", &["path"]),
    ("prune", &["path"]),
    ("merge", &["paths"]),
];

/// Is on the first line of each script that this program writes.
const SIGNATURE: &str = "Written by `hints ";

/// Fails if `-o` names a file that any other argument does, unless the command edits that one.
pub fn spare_inputs(command: &str, arguments: &ArgMatches) -> Result<()> {
    if let Some((command, arguments)) = arguments.subcommand() {
        return spare_inputs(command, arguments);
    }
    let paths = |id: &str| {
        let files = arguments.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
        let words = arguments.try_get_many::<OsString>(id).ok().flatten().into_iter().flatten();
        files.map(PathBuf::as_path).chain(words.map(Path::new))
    };
    let Some(output) = file_path(paths("output").next()).filter(|path| path.is_file()) else {
        return Ok(());
    };
    let edited = EDITS.iter().find(|(name, _)| *name == command).map(|(_, ids)| *ids);
    let is_lost = |id: &str, input: &Path| {
        let text = input.to_string_lossy();
        text.match_indices("!/").any(|(at, _)| same_file(text[..at].as_ref(), output))
            || same_file(input, output) && !edited.is_some_and(|ids| ids.contains(&id))
            // A text file in a folder may well be the last report.
            || edited.is_none() && is_inside(output, input) && head(output).contains(&0)
    };
    let mut others = arguments.ids().map(|id| id.as_str()).filter(|id| *id != "output");
    match others.any(|id| paths(id).any(|input| is_lost(id, input))) {
        true => Err(Usage(format!("{} is both an input and the output", output.display())).into()),
        false => Ok(()),
    }
}

/// Refuses to go on if two of these are one file, since writing one would destroy the other.
pub fn keep_apart(paths: &[Option<&Path>]) -> Result<()> {
    let mut seen = Vec::new();
    // A device or a pipe loses nothing by being named twice.
    for path in paths.iter().flatten().filter(|path| path.is_file() || !path.exists()) {
        let whole = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if seen.contains(&whole) {
            let flaw = "is named for two different files, and one would overwrite the other";
            return Err(Usage(format!("{} {flaw}", path.display())).into());
        }
        seen.push(whole);
    }
    Ok(())
}

/// Fails if a script that is about to be written would replace one of the user's own.
pub fn spare_script(path: &Path) -> Result<()> {
    let head = head(path);
    if head.is_empty() || String::from_utf8_lossy(&head).contains(SIGNATURE) {
        return Ok(());
    }
    let flaw = "is not a script that hints wrote, and would be lost; name a new file";
    Err(Usage(format!("{} {flaw}", path.display())).into())
}

fn is_inside(file: &Path, folder: &Path) -> bool {
    fs::canonicalize(folder).is_ok_and(|a| fs::canonicalize(file).is_ok_and(|b| b.starts_with(a)))
}

/// The first bytes of a regular file, and nothing of anything else.
fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut bytes));
    }
    bytes
}
