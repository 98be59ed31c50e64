//! `hints optimize`.

mod folder;

use super::browser::{LinkFlags, VisitFlags};
use super::open::OpenOpts;
use super::output::Output;
use super::{Usage, message};
use crate::disk::{Temporary, Writer};
use crate::model::optimized::{Lever, Levers, Trial};
use crate::optimize::SiteProfile;
use crate::optimize::site::{Optimized, Original, Settings};
use crate::optimize::split::PART_BYTES;
use crate::report;
use crate::run::Engine;
use crate::run::browser::Browser;
use crate::run::server::Site;
use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use folder::SiteFolder;
use indicatif::{ProgressBar, ProgressFinish};
use std::path::PathBuf;
use std::process::ExitCode;

/// A smaller `--max-part` is most likely a number whose unit was forgotten.
const SMALL_PART_BYTES: u64 = 10_000;

/// Make a site with Wasm show its first result sooner, with no change to its code
///
/// It writes a copy of the site in which the code that start-up needs is downloaded and compiled
/// first, and the rest follows in the background. Run it after the bundler, on every build.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints optimize dist --until 'window.ready' -o fast    # records, rewrites, checks and measures
  hints optimize dist --from app.profile -o fast        # only rewrites, and needs no browser")]
pub struct Opts {
    /// The folder that the bundler wrote, which is left as it is
    site: PathBuf,

    /// The new folder. It may replace only an earlier result of this command
    #[arg(short = 'o', long = "output", value_name = "FOLDER")]
    folder: PathBuf,

    /// A profile of `hints record SITE`, in place of a new recording; several merge
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,

    /// Keep all code in the first part
    #[arg(long)]
    no_split: bool,

    /// Keep the data in the first part
    #[arg(long)]
    no_data_last: bool,

    /// Compile nothing ahead in workers
    #[arg(long)]
    no_warmup: bool,

    /// Download nothing before the site's own code asks for it
    #[arg(long)]
    no_early_start: bool,

    /// Never download the code a second time
    ///
    /// Work that the profile never saw is slower in the parts. So by default, a visitor who has spent
    /// 5 seconds in such work gets the whole code as one module, which takes over.
    #[arg(long)]
    no_handover: bool,

    /// Use the levers even on modules that look unlikely to gain, such as small ones
    #[arg(long)]
    always: bool,

    /// Cut the rest of the code into parts of about this size at most, up to 6.5MB
    // A task that the profile never saw needs only some parts of the default size, and waits for few requests.
    #[arg(long, value_name = "SIZE", default_value = "3MB")]
    max_part: ByteSize,

    /// With --until: how often to time the site with each choice of levers. It takes 3 or more to drop one that loses
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,

    #[command(flatten)]
    visit: VisitFlags,

    #[command(flatten)]
    link: LinkFlags,

    #[command(flatten)]
    open: OpenOpts,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let mut options = self.visit.options()?;
        let visits = self.visit.has_end();
        if !visits && self.from.is_empty() {
            bail!(Usage(
                "say when the first result is there with --until, or give a profile with --from"
                    .into()
            ));
        }
        if !visits && !options.hosting.headers.is_empty() {
            message::warning("--header has no effect, since no page is visited without --until");
        }
        let base = options.hosting.base.clone();
        let mut input = SiteFolder::open(&self.site)?;
        let staged = input.stage(&self.folder)?;
        options.link = self.link.link();
        let browser = visits.then(|| Browser::new(options)).transpose()?;
        let profile = self.profile(browser.as_ref(), &input.site)?;
        let original = input.read(&profile, &self.open)?;
        original.check().with_context(|| input.site.name.clone())?;

        let off = [self.no_split, self.no_data_last, self.no_warmup, self.no_early_start];
        let allowed =
            Lever::ALL.into_iter().zip(off).filter(|(_, off)| !off).map(|(lever, _)| lever);
        let mut settings = Settings {
            allowed: allowed.collect(),
            always: self.always,
            part_bytes: self.part_bytes(),
            handover: !self.no_handover,
        };
        let trial =
            browser.map(|it| self.tune(&it, &mut input, &original, &mut settings)).transpose()?;
        let optimized = original.optimize(&settings);
        input.write(&optimized.files, staged.path())?;
        let mut writer = Writer::new();
        writer.add_folder(staged);
        writer.commit()?;

        Output::default().text(|out| {
            report::optimized::modules(out, &optimized.modules)?;
            trial.iter().try_for_each(|trial| report::optimized::trial(out, trial))
        })?;
        self.tell_of_pages(&optimized, &base);
        Ok(ExitCode::SUCCESS)
    }

    fn part_bytes(&self) -> usize {
        let (asked, most) = (self.max_part.0, PART_BYTES as u64);
        if asked > most {
            message::warning(format_args!(
                "--max-part is taken as {}, since a page cannot load a larger part at once",
                report::size(most)
            ));
        } else if asked < SMALL_PART_BYTES {
            message::warning(format_args!(
                "parts of {} make very many files; give --max-part a unit, as in 500kB",
                report::size(asked)
            ));
        }
        asked.clamp(1, most) as usize
    }

    fn profile(&self, browser: Option<&Browser>, site: &Site) -> Result<SiteProfile> {
        if let Some(browser) = browser.filter(|_| self.from.is_empty()) {
            let recorded = browser.record(site)?;
            recorded.warnings.iter().for_each(message::warning);
            ensure!(recorded.failure.is_none(), "{}", recorded.failure.unwrap_or_default());
            return Ok(recorded.profile);
        }
        let read = |path: &PathBuf| {
            let file = self.open.open(path)?;
            SiteProfile::parse(file.bytes()).with_context(|| file.name())
        };
        Ok(SiteProfile::merge(self.from.iter().map(read).collect::<Result<_>>()?)?)
    }

    /// Leaves in `settings` the levers that work and gain.
    fn tune(
        &self,
        browser: &Browser,
        input: &mut SiteFolder,
        original: &Original,
        settings: &mut Settings,
    ) -> Result<Trial> {
        let (plain, mut folders) = (input.site.clone(), Vec::new());
        let mut build = |allowed: &Levers| {
            let optimized = original.optimize(&Settings { allowed: allowed.clone(), ..*settings });
            let folder = Temporary::folder()?;
            input.write(&optimized.files, folder.path())?;
            let mut site = Site::open(folder.path())?;
            site.name = "the optimized site".into();
            folders.push(folder);
            let served = optimized.modules.into_iter().filter_map(|module| module.outcome.ok());
            Ok((site, served.flat_map(|served| served.levers).collect()))
        };
        let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let after_visit = || {
            progress.inc(1);
            progress
                .set_message(format!("timed {}", report::counted(progress.position(), "visit")));
        };
        let (kept, trial) =
            browser.tune(&plain, settings.allowed.clone(), self.runs, &mut build, &after_visit)?;
        settings.allowed = kept;
        Ok(trial)
    }

    fn tell_of_pages(&self, optimized: &Optimized, base: &str) {
        let folder = self.folder.display();
        let Some(tag) = &optimized.tag else {
            let cause = match optimized.modules.is_empty() {
                true => "the recorded visits ended before any Wasm module ran",
                false => "no module was changed",
            };
            return message::note(format_args!("{cause}, so {folder} is a plain copy"));
        };
        for page in &optimized.untagged {
            message::warning(format_args!("cannot add the loader to {page}"));
        }
        message::note(format_args!(
            "if your server makes pages too, put this before their other scripts: {}",
            tag.under(base)
        ));
    }
}
