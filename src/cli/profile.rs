//! `hints profile`.

use super::edit::EditOpts;
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

/// Repair, merge or prune .NET multicore-JIT profiles
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints profile repair start.profile -o start.profile
  hints profile merge a.profile b.profile -o both.profile
  hints profile prune start.profile --keep 'MyApp*' -o small.profile")]
pub struct Opts {
    #[command(subcommand)]
    operation: Operation,
}

#[derive(clap::Subcommand)]
enum Operation {
    /// Mend what stops a replay or aborts the runtime
    Repair {
        /// The profile
        path: PathBuf,
        #[command(flatten)]
        edit: EditOpts,
    },
    /// Join the profiles of several runs
    Merge {
        /// The profiles, the most important first
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        edit: EditOpts,
    },
    /// Keep or drop methods by their name or their assembly's
    #[command(group = clap::ArgGroup::new("globs").required(true).multiple(true))]
    Prune {
        /// The profile
        path: PathBuf,
        /// Keep only what matches; method names need --with
        #[arg(long, value_name = "GLOB", group = "globs")]
        keep: Vec<String>,
        /// Drop what matches, even if --keep matches too
        #[arg(long, value_name = "GLOB", group = "globs")]
        drop: Vec<String>,
        #[command(flatten)]
        edit: EditOpts,
    },
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        match self.operation {
            Operation::Repair { path, edit } => edit.run("repair", &[path], Vec::new()),
            Operation::Merge { paths, edit } => edit.run("merge", &paths, Vec::new()),
            Operation::Prune { path, keep, drop, edit } => {
                let keep = keep.into_iter().map(|glob| ("keep".into(), glob));
                edit.run(
                    "prune",
                    &[path],
                    keep.chain(drop.into_iter().map(|glob| ("drop".into(), glob))).collect(),
                )
            }
        }
    }
}
