//! Tells the writer the inputs of a command: every path on its line that is not an output.
//!
//! So a new flag that takes a path is spared without anyone having to think of it.

use crate::disk::{self, Destination};
use anyhow::Result;
use clap::ArgMatches;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The arguments that name an output.
const OUTPUTS: [&str; 3] = ["output", "source_map_output", "folder"];

/// The commands whose result is a new version of an input, with the arguments that name that input.
const EDITS: [(&str, &[&str]); 6] = [
    ("inject", &["input", "in_wasm_file"]),
    ("strip", &["module"]),
    ("patch", &["path"]),
    ("repair", &["path"]),
    ("prune", &["path"]),
    ("merge", &["paths"]),
];

/// Also refuses at once an `-o` that the writer would refuse after all the work.
pub fn spare_inputs(command: &str, arguments: &ArgMatches) -> Result<()> {
    if let Some((command, arguments)) = arguments.subcommand() {
        return spare_inputs(command, arguments);
    }
    disk::name_command(command);
    let paths = |id: &str| arguments.try_get_many::<PathBuf>(id).ok().flatten().unwrap_or_default();
    for id in arguments.ids().map(|id| id.as_str()).filter(|id| !OUTPUTS.contains(id)) {
        paths(id).for_each(|path| disk::spare(path));
        // The words of a program to run may name its script.
        let words = arguments.try_get_many::<OsString>(id).ok().flatten().unwrap_or_default();
        words.map(Path::new).filter(|path| path.is_file()).for_each(disk::spare);
    }
    let is_set = |flag: &str| matches!(arguments.try_get_one(flag), Ok(Some(true)));
    if is_set("follow_links") {
        disk::spare_linked_folders();
    }
    let edited = EDITS.iter().filter(|(name, _)| *name == command).flat_map(|(_, ids)| *ids);
    let output = Destination::new(paths("output").next().map(PathBuf::as_path));
    // These go on in the output, once they have read it and found it to be of their kind.
    let is_continued = is_set("append") || is_set("resume");
    let continued = paths("output").filter(|path| is_continued && !disk::is_named(path));
    edited
        .flat_map(|id| paths(id))
        .chain(continued)
        .fold(output, |output, path| output.editing(path))
        .spare_inputs()
}
