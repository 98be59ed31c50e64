//! Which files a batch reads.

use super::list::List;
use crate::analysis::Files;
use crate::analysis::batch::Job;
use crate::cli::output::same_file;
use crate::cli::{Usage, message};
use anyhow::{Context, Error, Result};
use globset::{GlobBuilder, GlobSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, clap::Args)]
pub struct InputOpts {
    /// Files, and folders to walk
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Read more paths from this file, or - for standard input: one on each line, or separated by NULs
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Only files whose path ends in a match, such as '*.jar' or 'lib/**'; letter case is ignored
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// No files that match, or that are in a folder that does
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl InputOpts {
    /// The files, without the batch's own `output`. A failure to read the list ends them and goes to `error`.
    pub fn jobs<'a>(
        &self,
        output: Option<&Path>,
        error: &'a Mutex<Option<Error>>,
    ) -> Result<impl Iterator<Item = Job> + Send + use<'a>> {
        let include = globs(&self.include, &[""])?;
        let exclude = globs(&self.exclude, &["", "/**"])?;
        let list = self.files_from.as_deref().map(|path| {
            List::open(path).with_context(|| format!("cannot read {}", path.display()))
        });
        let listed = list.transpose()?.into_iter().flatten().map_while(|path| {
            path.map_err(|cause| {
                *error.lock().unwrap() =
                    Some(Error::new(cause).context("cannot read the list of files"))
            })
            .ok()
        });
        let output = output.map(PathBuf::from);
        let is_output = move |path: &Path| {
            output.as_ref().is_some_and(|output| {
                path.file_name() == output.file_name() && same_file(path, output)
            })
        };
        Ok(self.paths.clone().into_iter().chain(listed).flat_map(expand).filter(
            move |(path, listed)| {
                (include.is_empty() || listed.is_err() || include.is_match(path))
                    && !exclude.is_match(path)
                    && !is_output(path)
            },
        ))
    }

    /// For a batch that found no file.
    pub fn warn_of_globs(&self) {
        if !self.include.is_empty() {
            message::warning(
                "--include matches no file; it takes one glob, such as '*.jar' or '*.{jar,war}'",
            );
        }
    }

    /// A way to count the files, unless they come from a list, which may be a pipe.
    pub fn counter(&self) -> Option<impl FnOnce() -> u64 + Send + use<>> {
        let this = self.clone();
        self.files_from.is_none().then_some(move || {
            this.jobs(None, &Mutex::default()).map_or(0, |jobs| jobs.count() as u64)
        })
    }
}

fn globs(patterns: &[String], endings: &[&str]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let start = if pattern.starts_with('/') { "" } else { "**/" };
        let middle = pattern.trim_start_matches("./").trim_end_matches('/');
        for ending in endings {
            let glob = GlobBuilder::new(&format!("{start}{middle}{ending}"))
                .case_insensitive(true)
                .build();
            set.add(
                glob.map_err(|error| {
                    Usage(format!("`{pattern}` is not a glob: {}", error.kind()))
                })?,
            );
        }
    }
    Ok(set.build()?)
}

fn expand(path: PathBuf) -> Box<dyn Iterator<Item = Job> + Send> {
    match path.is_dir().then(|| Files::under(&path)) {
        Some(Ok(files)) => Box::new(files),
        Some(Err(error)) => Box::new([(path, Err(error))].into_iter()),
        None => Box::new([(path, Ok(()))].into_iter()),
    }
}
