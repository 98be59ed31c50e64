//! `hints profile`.

use super::analyzer::With;
use super::edit::EditOpts;
use crate::analysis::Request;
use crate::model::Want;
use crate::report::items;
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
    /// Mend what stops a replay, skips methods or aborts the runtime
    #[command(after_help = "\
Examples:
  hints profile repair start.profile -o start.profile
  hints profile repair start.profile --with publish/ -o start.profile    # also drops what is stale")]
    Repair {
        /// The profile
        path: PathBuf,
        #[command(flatten)]
        with: With,
        #[command(flatten)]
        edit: EditOpts,
    },
    /// Join the profiles of several runs of one build
    #[command(after_help = "\
Example:
  hints profile merge import.profile export.profile -o both.profile")]
    Merge {
        /// The profiles, in the order to replay them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        with: With,
        #[command(flatten)]
        edit: EditOpts,
    },
    /// Keep or drop methods by their name, their type's or their assembly's
    #[command(group = clap::ArgGroup::new("globs").required(true).multiple(true))]
    #[command(after_help = "\
A glob that matches an assembly selects only assemblies, unless it has `::` in it.

Examples:
  hints profile prune start.profile --keep 'MyApp*' -o small.profile
  hints profile prune start.profile --with publish/ --drop 'MyApp.Setup.*::*' -o small.profile")]
    Prune {
        /// The profile
        path: PathBuf,
        /// Keep only what matches; the names of types and methods need --with
        #[arg(long, value_name = "GLOB", group = "globs")]
        keep: Vec<String>,
        /// Drop what matches, even if --keep matches too
        #[arg(long, value_name = "GLOB", group = "globs")]
        drop: Vec<String>,
        #[command(flatten)]
        with: With,
        #[command(flatten)]
        edit: EditOpts,
    },
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let (operation, paths, options, With { with }, edit) = match self.operation {
            Operation::Repair { path, with, edit } => {
                ("repair", vec![path], Vec::new(), with, edit)
            }
            Operation::Merge { paths, with, edit } => ("merge", paths, Vec::new(), with, edit),
            Operation::Prune { path, keep, drop, with, edit } => {
                let keep = keep.into_iter().map(|glob| ("keep".into(), glob));
                let drop = drop.into_iter().map(|glob| ("drop".into(), glob));
                ("prune", vec![path], keep.chain(drop).collect(), with, edit)
            }
        };
        let request = Request { options, with, ..Request::new(Want::Facts) };
        edit.run(operation, &paths, request, items::text)
    }
}
