//! `hints record`.

use super::browser::{RECORDED_VISITS, VisitFlags};
use super::open::OpenOpts;
use super::{Usage, exit_code, message, no_effect};
use crate::disk::{self, Destination, Writer};
use crate::optimize::{Profile, SiteProfile};
use crate::run::browser::{self, Browser, Options};
use crate::run::node::{Module, Node, Program};
use crate::run::server::Site;
use crate::run::{Engine, Recorded};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Record what the Wasm modules of a site or of a Node program do
///
/// A site is served and opened in a headless browser. Each module that it compiles, in any page,
/// frame or worker, is swapped for an instrumented one that counts calls and branches. A program
/// gets the same for one module, in any Node process or worker; Ctrl-C or SIGTERM ends a server's
/// recording. No file of the site or the program is changed.
#[derive(clap::Args)]
#[command(override_usage = "\
hints record [OPTIONS] <SITE>
       hints record [OPTIONS] <MODULE> -- <COMMAND>...")]
#[command(after_help = "\
Examples:
  hints record dist -o app.profile
  hints record dist --until 'window.ready' -o app.profile
  hints record dist --manual --proxy /api=http://localhost:8080 -o app.profile
  hints record app.wasm -o app.profile -- node app.js
  hints record app.wasm -o app.profile --append -- npm test

Exit status: 1 if the page or the program fails. What a program ran is still written.")]
pub struct Opts {
    /// The folder of a site, or the module as the program loads it
    #[arg(value_name = "SITE|MODULE")]
    module: PathBuf,

    /// Where the profile goes [default: the input's name with .profile]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Add this run to the profile that is there
    #[arg(long)]
    append: bool,

    /// The program to run, which must start Node 22 or later; {} stands for the module's path
    #[arg(last = true, value_name = "COMMAND")]
    #[arg(conflicts_with_all = ["VisitFlags", "runs", "manual"])]
    command: Vec<OsString>,

    #[command(flatten)]
    visit: VisitFlags,

    /// How many times to visit the site. The counts are summed, since visits differ
    #[arg(long, value_name = "N", default_value_t = RECORDED_VISITS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,

    /// Start no browser: use the site in your own, and then press Ctrl-C
    #[arg(long, conflicts_with_all = ["until", "runs", "browser", "browser_flag", "timeout"])]
    manual: bool,

    #[command(flatten)]
    open: OpenOpts,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let default = match self.module.file_name() {
            Some(_) => self.module.with_extension("profile"),
            None => "site.profile".into(),
        };
        let path = self.output.as_deref().unwrap_or(&default);
        if [&*self.module, path].contains(&Path::new("-")) {
            bail!(Usage("record works on files, not on `-`".into()));
        }
        let is_site = self.visit.has_end() || self.manual || self.module.is_dir();
        if is_site && !self.command.is_empty() {
            bail!(Usage(
                "a folder is a site, which is recorded in a browser and by no program".into()
            ));
        } else if !is_site && self.command.is_empty() {
            bail!(Usage("a program after `--` is required for a module".into()));
        }
        let output =
            if self.append { Destination::at(path).editing(path) } else { Destination::at(path) };
        output.check()?;
        match is_site {
            true => self.record_site(path, output).map(|()| ExitCode::SUCCESS),
            false => self.record_program(path, output),
        }
    }

    /// The profile to add to, if there is one.
    fn old<T>(&self, path: &Path, parse: impl Fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
        if !self.append || !path.is_file() {
            return Ok(None);
        }
        parse(self.open.open(path)?.bytes()).map(Some).with_context(|| path.display().to_string())
    }

    fn record_site(&self, path: &Path, output: Destination) -> Result<()> {
        let site = Site::open(&self.module, self.open.links())?;
        let read_old = || self.old(path, |bytes| Ok(SiteProfile::parse(bytes)?));
        // A profile that cannot be added to is refused before the visits.
        read_old()?;
        let mut options = Options { recorded_visits: self.runs, ..self.visit.options(&site)? };
        if self.manual {
            no_effect::warn(
                &["ignore-errors"],
                "with --manual, an error of a page is only a warning",
            );
        } else {
            options.guess_end(&site).inspect(|note| message::note(note));
        }
        let announce = |url: &str| {
            message::status(format_args!("Open {url} and use the site. Then press Ctrl-C here."));
        };
        let Recorded { profile, warnings, .. } = match self.manual {
            true => browser::record_by_hand(&options, &site, &announce, &|it| message::warning(it)),
            false => Browser::new(options)?.record(&site),
        }?;
        warnings.iter().for_each(message::warning);
        ensure!(
            !profile.modules.is_empty(),
            "{}: no module was recorded; the recording must end after the page has used one",
            site.name
        );
        // Other recordings may have been added meanwhile, so the file is read again.
        let _turn = self.append.then(|| disk::lock(path)).transpose()?;
        let profile = SiteProfile::merge(read_old()?.into_iter().chain([profile]).collect());
        let profile = profile.with_context(|| path.display().to_string())?;
        Writer::single(output, |out| profile.write(out))?;
        for module in &profile.modules {
            let (path, name, tally) = (path.display(), module.name(), module.profile.tally());
            message::status(format_args!("{path}: {name}: {tally}"));
        }
        Ok(())
    }

    fn record_program(&self, path: &Path, output: Destination) -> Result<ExitCode> {
        let input = self.open.open(&self.module)?;
        let binary = input.parse()?;
        let fitting = |bytes: &[u8]| {
            let old = Profile::parse(bytes)?;
            old.check(&binary)?;
            Ok(old)
        };
        // A profile that cannot be added to is refused before the program runs.
        self.old(path, fitting)?;
        let module = Module { path: &self.module, bytes: input.bytes(), bound: &input.bound };
        let Recorded { profile, warnings, failure } =
            Node::new(Program(&self.command)).record(&module)?;
        warnings.iter().for_each(message::warning);
        // Other recordings may have been added meanwhile, so the file is read again.
        let _turn = self.append.then(|| disk::lock(path)).transpose()?;
        let mut profile =
            Profile::merge(self.old(path, fitting)?.into_iter().chain([profile]).collect())?;
        profile.identify(&binary.modules[0])?;
        let tally = profile.tally();
        Writer::single(output, |out| SiteProfile::from(profile).write(out))?;
        message::status(format_args!("{}: {tally}", path.display()));
        failure.iter().for_each(message::warning);
        Ok(exit_code(failure.is_none()))
    }
}
