//! Which files a batch reads.

use super::list::List;
use crate::analysis::batch::Job;
use crate::cli::view::exclusions_in;
use crate::cli::{message, no_effect};
use crate::disk::{self, Files, Links, Obstacle, Refused};
use crate::names::Glob;
use anyhow::{Context, Error, Result};
use clap::builder::NonEmptyStringValueParser;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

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
    /// Leave out the files and folders that match
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
    #[arg(skip)]
    has_excluded: Arc<AtomicBool>,
}

impl InputOpts {
    /// Whether some inputs come from a list. That can be a pipe, so they are all known only at its end.
    pub fn has_list(&self) -> bool {
        self.files_from.is_some()
    }

    /// The files, without the batch's own `output`. A list that cannot be read, or that names an
    /// output which `is_at_risk`, ends them, and the cause goes to `error`.
    pub fn jobs<'a>(
        &self,
        links: Links,
        output: Option<&Path>,
        is_at_risk: bool,
        error: &'a Mutex<Option<Error>>,
    ) -> Result<impl Iterator<Item = Job> + Send + use<'a>> {
        let choice = Arc::new(Choice {
            include: self.include.iter().map(|glob| Glob::new(&glob.to_lowercase())).collect(),
            exclude: self.exclude.iter().map(|glob| Glob::new(glob)).collect(),
            has_excluded: self.has_excluded.clone(),
        });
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
        let inputs = self.paths.clone().into_iter().chain(listed);
        let picked = inputs.flat_map(move |input| choice.clone().files(input, links));
        let at_risk = output.filter(|_| is_at_risk).map(PathBuf::from);
        let harmless = picked.take_while(move |(path, _)| {
            let lost = at_risk.as_deref().filter(|output| disk::leads_to(path, output));
            lost.inspect(|output| *error.lock().unwrap() = Some(Refused::met(output).into()));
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

    /// Call this once all files have been listed.
    pub fn warn_of_globs(&self, has_files: bool) {
        if !self.has_excluded.load(Ordering::Relaxed) {
            no_effect::warn(&["exclude"], "it matches no file; letter case counts");
        }
        if !has_files && !self.include.is_empty() {
            message::warning(
                "--include matches no file; it takes one glob, such as '*.jar' or '*.{jar,war}'",
            );
        }
    }

    /// A way to count the files, unless they come from a list, which may be a pipe.
    pub fn counter(&self, links: Links) -> Option<impl FnOnce() -> u64 + Send + use<>> {
        let this = self.clone();
        self.files_from.is_none().then_some(move || {
            this.jobs(links, None, false, &Mutex::default()).map_or(0, |jobs| jobs.count() as u64)
        })
    }
}

/// What `--include` and `--exclude` leave.
struct Choice {
    /// In lower case.
    include: Vec<Glob>,
    exclude: Vec<Glob>,
    has_excluded: Arc<AtomicBool>,
}

impl Choice {
    /// The chosen files in a folder, or the file itself if it is chosen.
    fn files(self: Arc<Self>, input: PathBuf, links: Links) -> impl Iterator<Item = Job> {
        let exclude = exclusions_in(&input, &self.exclude);
        expand(input.clone(), links).filter(move |(path, listed)| {
            if self.include.is_empty() && exclude.is_empty() {
                return true;
            }
            let whole = disk::name_in(".".as_ref(), path);
            let whole = whole.trim_start_matches('/');
            let inner = if *path == input { whole.into() } else { disk::name_in(&input, path) };
            if exclude.iter().any(|glob| glob.selects_path(&inner)) {
                self.has_excluded.store(true, Ordering::Relaxed);
                return false;
            }
            // A folder that is not read may hold files that match.
            let is_closed = listed.as_ref().is_err_and(|it| it.hides_files() && !path.is_file());
            let names = [whole.to_lowercase(), inner.to_lowercase()];
            let includes = |glob: &Glob| names.iter().any(|name| glob.selects_file(name));
            self.include.is_empty() || is_closed || self.include.iter().any(includes)
        })
    }
}

fn expand(path: PathBuf, links: Links) -> Box<dyn Iterator<Item = Job> + Send> {
    match path.is_dir().then(|| Files::under(&path, links)) {
        Some(Ok(files)) => Box::new(files),
        Some(Err(error)) => Box::new([(path, Err(Obstacle::Failed(error)))].into_iter()),
        None => Box::new([(path, Ok(()))].into_iter()),
    }
}
