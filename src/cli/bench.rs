//! `hints bench`.

use super::browser::{LinkFlags, VisitFlags};
use super::open::OpenOpts;
use super::output::Output;
use super::{Usage, exit_code, message};
use crate::analysis::Opened;
use crate::model::bench::{self, Comparison, Speed};
use crate::report::{self, bench as render};
use crate::run::browser::{Browser, Options};
use crate::run::node::{self, Module, Program};
use crate::run::server::Site;
use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The fewest with which one outlier at each end is left out of an interval.
const RUNS: u32 = 12;

/// Time visits of a site or two, or a Node program with each of two modules
///
/// Sites are visited in turn, each time in a fresh browser and over a slow link, from the navigation
/// to the result. With one site, it says what hints could gain.
///
/// A program runs with each module in turn, in fresh processes, with the flag that makes the engine
/// honour hints. In the command, {} stands for the module's path. Without one, the program gets each
/// module in turn wherever it compiles either.
#[derive(clap::Args)]
#[command(override_usage = "\
hints bench [OPTIONS] <SITE> [SITE]
       hints bench [OPTIONS] <MODULE> <MODULE> -- <COMMAND>...")]
#[command(after_help = "\
Examples:
  hints bench dist
  hints bench dist fast --until 'window.ready' --link slow --format html -o visits.html
  hints bench app.wasm fast.wasm -- node app.js {}
  hints bench app.wasm fast.wasm --runs 40 --format json -- npm run start
  hints bench app.wasm warm.wasm --no-flag -- node app.js {}     # an app that calls warmUp()")]
pub struct Opts {
    /// The site or module to compare with, usually the plain one
    a: PathBuf,

    /// The site or module that should be faster
    b: Option<PathBuf>,

    /// How many times to visit each site, or to run the program with each module; at least 8
    #[arg(long, value_name = "N", default_value_t = RUNS)]
    #[arg(value_parser = clap::value_parser!(u32).range(i64::from(bench::MIN_RUNS)..=bench::MAX_RUNS.into()))]
    runs: u32,

    /// Exit with 1 if B is slower: in a first or a repeat visit, or in a program's total
    #[arg(long, requires = "b")]
    fail_if_slower: bool,

    /// Set no engine flag for the program, to measure what users get
    #[arg(long, requires = "command")]
    no_flag: bool,

    /// How to print the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    #[command(flatten)]
    output: Output,

    /// The program to run, which must start Node
    #[arg(last = true, value_name = "COMMAND", requires = "b")]
    #[arg(conflicts_with_all = ["VisitFlags", "LinkFlags", "no_repeat"])]
    command: Vec<OsString>,

    #[command(flatten)]
    visit: VisitFlags,

    /// Wait for no later downloads and time no repeat visits, which takes about half as long
    #[arg(long)]
    no_repeat: bool,

    #[command(flatten)]
    link: LinkFlags,

    #[command(flatten)]
    open: OpenOpts,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For sites
    Markdown,
    /// For sites: one file, with a timeline of each
    Html,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        self.output.destination().check()?;
        let is_slower = match &self.b {
            Some(b) if !self.command.is_empty() => self.time_program(b)?,
            _ if self.visit.has_end() || !self.a.is_file() => self.time_sites()?,
            _ => bail!(Usage("modules need a program after `--`".into())),
        };
        Ok(exit_code(!(self.fail_if_slower && is_slower)))
    }

    /// Says whether B is slower.
    fn time_sites(&self) -> Result<bool> {
        let sites =
            [&self.a].into_iter().chain(&self.b).map(|path| Site::open(path, self.open.links()));
        let sites = sites.collect::<Result<Vec<_>>>()?;
        let (link, repeat_visit) = (self.link.link(), !self.no_repeat);
        let mut options =
            Options { link, repeat_visit, recorded_visits: 1, ..self.visit.options(&sites[0])? };
        let note = options.guess_end(&sites[0]);
        if !options.can_be_timed() {
            bail!(Usage(format!(
                "no toolchain was recognised in {}, so say with --until when its result is there",
                sites[0].name
            )));
        }
        note.inspect(|note| message::note(note));
        let (browser, runs) = (Browser::new(options)?, self.runs);
        let outcome = with_progress(runs, |after_round| browser.bench(&sites, runs, after_round))?;
        match self.format {
            Format::Text => self.output.text(|out| render::site::text(out, &outcome)),
            Format::Json => self.output.data(|out| report::json(out, &outcome)),
            Format::Markdown => self.output.data(|out| render::site::markdown(out, &outcome)),
            Format::Html => self.output.data(|out| render::html::page(out, &outcome)),
        }?;
        for site in outcome.sites() {
            site.warnings
                .iter()
                .for_each(|it| message::warning(format_args!("{}: {it}", site.path)));
        }
        Ok([outcome.first_visit, outcome.usable, outcome.repeat_visit]
            .iter()
            .flatten()
            .any(is_slower))
    }

    /// Says whether B is slower.
    fn time_program(&self, b: &Path) -> Result<bool> {
        if matches!(self.format, Format::Markdown | Format::Html) {
            bail!(Usage("a program's times come as text or JSON".into()));
        }
        let files = [self.open_core_module(&self.a)?, self.open_core_module(b)?];
        let modules = [
            Module { path: &self.a, bytes: files[0].bytes(), bound: &files[0].bound },
            Module { path: b, bytes: files[1].bytes(), bound: &files[1].bound },
        ];
        let (program, runs) = (Program(&self.command), self.runs);
        let outcome = with_progress(runs, |after_round| {
            node::bench(program, &modules, !self.no_flag, runs, after_round)
        })?;
        match self.format {
            Format::Json => self.output.data(|out| report::json(out, &outcome)),
            _ => self.output.text(|out| render::program::text(out, &outcome)),
        }?;
        for side in [&outcome.a, &outcome.b] {
            if side.honoured.is_some_and(|count| count < side.eager_functions) && !self.no_flag {
                let path = &side.path;
                message::warning(format_args!(
                    "the engine ignored hints of {path}; `hints read` says which engines use them"
                ));
            }
        }
        Ok(is_slower(&outcome.total))
    }

    fn open_core_module(&self, path: &Path) -> Result<Opened> {
        if path == Path::new("-") {
            bail!(Usage("the modules must be files, for the program to load".into()));
        }
        let file = self.open.open(path)?;
        let is_plain = file.compression.is_none() && !file.parse()?.is_component();
        ensure!(
            is_plain,
            "{} is not a plain core module, which is what Node compiles",
            file.name()
        );
        Ok(file)
    }
}

fn is_slower(comparison: &Comparison) -> bool {
    comparison.verdict == Speed::Slower
}

/// Shows a bar while `work` runs. It calls its argument after each round.
fn with_progress<T>(rounds: u32, work: impl FnOnce(&dyn Fn()) -> T) -> T {
    let progress = ProgressBar::new(rounds.into()).with_finish(ProgressFinish::AndClear);
    work(&|| progress.inc(1))
}
