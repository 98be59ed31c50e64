//! Which files a batch reads.

use super::list::List;
use crate::analysis::batch::Job;
use crate::cli::{Usage, message};
use crate::disk::{self, Files, Links, Obstacle, Refused};
use crate::report::lines::Format;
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
    /// Whether a file that is at `output` may yet turn out to be an input. The list can be a pipe, so
    /// that is known only at its end. The lines of an earlier batch are not taken for an input.
    pub fn may_list(&self, output: &Path) -> bool {
        let old = disk::head(output);
        let is_lines = |format: Format| {
            format.opening().is_ok_and(|opening| opening.iter().zip(&old).all(|(a, b)| a == b))
        };
        let is_page = crate::text::decode_lossy(&old).0.contains(disk::PAGE_TITLE);
        self.files_from.is_some()
            && !(is_lines(Format::Json)
                || (0..4)
                    .any(|bits| is_lines(Format::Csv { uses: bits & 1 != 0, sha256: bits > 1 }))
                || is_page)
    }

    /// The files, without the batch's own `output`. A list that cannot be read, or that names an
    /// input as the output, ends them, and the cause goes to `error`.
    pub fn jobs<'a>(
        &self,
        links: Links,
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
        let files =
            self.paths.clone().into_iter().chain(listed).flat_map(move |path| expand(path, links));
        let picked = files.filter(move |(path, listed)| {
            // A folder that is not read may hold files that match.
            let is_closed = listed.as_ref().is_err_and(|it| it.hides_files() && !path.is_file());
            (include.is_empty() || is_closed || include.is_match(path)) && !exclude.is_match(path)
        });
        let at_risk = output.filter(|output| self.may_list(output)).map(PathBuf::from);
        let harmless = picked.take_while(move |(path, _)| {
            let lost = at_risk.as_deref().filter(|output| disk::leads_to(path, output));
            lost.inspect(|output| *error.lock().unwrap() = Some(Refused::input(output).into()));
            lost.is_none()
        });
        let output = output.map(PathBuf::from);
        let is_own = move |path: &Path| {
            let is_named = |output: &&PathBuf| path.file_name() == output.file_name();
            output.as_ref().filter(is_named).is_some_and(|output| disk::same_file(path, output))
                || disk::is_temporary(path)
        };
        Ok(harmless.filter(move |(path, _)| !is_own(path)))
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
    pub fn counter(&self, links: Links) -> Option<impl FnOnce() -> u64 + Send + use<>> {
        let this = self.clone();
        self.files_from.is_none().then_some(move || {
            this.jobs(links, None, &Mutex::default()).map_or(0, |jobs| jobs.count() as u64)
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

fn expand(path: PathBuf, links: Links) -> Box<dyn Iterator<Item = Job> + Send> {
    match path.is_dir().then(|| Files::under(&path, links)) {
        Some(Ok(files)) => Box::new(files),
        Some(Err(error)) => Box::new([(path, Err(Obstacle::Failed(error)))].into_iter()),
        None => Box::new([(path, Ok(()))].into_iter()),
    }
}
