//! `hints optimize`.

use super::browser::{LinkFlags, RECORDED_VISITS, VisitFlags};
use super::open::OpenOpts;
use super::output::{Format, Output};
use super::{message, no_effect};
use crate::model::optimized::{Lever, OptimizedSite};
use crate::optimize::site::Settings;
use crate::optimize::split::PART_BYTES;
use crate::report;
use crate::run::browser::Options;
use crate::run::optimize::Job;
use crate::run::server::Site;
use anyhow::Result;
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish};
use std::path::PathBuf;
use std::process::ExitCode;

/// A smaller `--max-part` is most likely a number whose unit was forgotten.
const SMALL_PART_BYTES: u64 = 10_000;

/// The flags that count only in a visit, and those that count only in a timed one.
const VISIT_FLAGS: [&str; 7] =
    ["header", "fallback", "proxy", "timeout", "ignore-errors", "browser", "browser-flag"];
const TIMING_FLAGS: [&str; 4] = ["runs", "link", "mbit", "latency"];

/// Make a site with Wasm show its first result sooner, with no change to its code
///
/// It writes a copy of the site in which the code that start-up needs is downloaded and compiled
/// first, and the rest follows in the background. Run it after the bundler, on every build.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints optimize dist -o fast                           # records, rewrites, checks and measures
  hints optimize dist --until 'window.ready' -o fast    # says when the first result is there
  hints optimize dist --from app.profile -o fast        # only rewrites, and needs no browser")]
pub struct Opts {
    /// The folder that the bundler wrote, which is left as it is
    site: PathBuf,

    /// The new folder. It may replace only an earlier result of this command
    #[arg(short = 'o', long = "output", value_name = "FOLDER")]
    folder: PathBuf,

    /// A profile of `hints record SITE`, in place of a new recording; several merge, and one of an
    /// earlier build only adds to a recording of this one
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

    /// How many times to visit each site when they are timed. With 5 or more, even a large site is also timed without each lever
    #[arg(long, value_name = "N", default_value_t = RECORDED_VISITS, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,

    /// Exit with 1 if the result is a plain copy, or took longer to be usable
    #[arg(long)]
    fail_if_no_gain: bool,

    /// How to print what was done
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    #[command(flatten)]
    visit: VisitFlags,

    #[command(flatten)]
    link: LinkFlags,

    #[command(flatten)]
    open: OpenOpts,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let site = Site::open(&self.site, self.open.links())?;
        let mut options = Options { link: self.link.link(), ..self.visit.options(&site)? };
        if self.from.is_empty() {
            options.guess_end(&site).inspect(|note| message::note(note));
        }
        if !options.has_end() {
            no_effect::warn(&VISIT_FLAGS, "with --from, no page is visited without --until");
            // The first page can still say where the site is hosted.
            if options.hosting.base == "/" {
                no_effect::warn(&["entry"], "with --from, no page is visited without --until");
            }
        }
        if self.no_split {
            no_effect::warn(&["max-part", "no-handover"], "--no-split keeps the code in one part");
        }
        let outcome = self.optimize(options)?;
        if outcome.trial.is_none() {
            no_effect::warn(&TIMING_FLAGS, "nothing was timed; give --until to time the site");
        }
        match self.format {
            Format::Text => Output::default().text(|out| report::optimized::text(out, &outcome)),
            Format::Json => Output::default().data(|out| report::json(out, &outcome)),
        }?;
        message::note(report::optimized::note(&outcome));
        if self.fail_if_no_gain && outcome.trial.is_none() && !outcome.is_plain_copy() {
            message::warning(
                "nothing was timed, so --fail-if-no-gain has only checked that the result is no plain copy; give --until to time it",
            );
        }
        let has_no_gain = outcome.is_plain_copy() || outcome.trial.is_some_and(|it| it.is_loss());
        if self.fail_if_no_gain && has_no_gain {
            anyhow::bail!("{} gains nothing over {}", outcome.output, outcome.path);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Shows a spinner while the job runs.
    fn optimize(&self, options: Options) -> Result<OptimizedSite> {
        let profiles = self.from.iter().map(|path| self.open.open(path));
        let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let after_visit = || {
            progress.inc(1);
            progress
                .set_message(format!("timed {}", report::counted(progress.position(), "visit")));
        };
        let job = Job {
            site: &self.site,
            links: self.open.links(),
            output: &self.folder,
            profiles: &profiles.collect::<Result<Vec<_>>>()?,
            options,
            runs: self.runs,
            settings: self.settings(),
            analyzer: &self.open.analyzer(None)?,
            warn: &|warning| progress.suspend(|| message::warning(warning)),
            after_visit: &after_visit,
        };
        job.run()
    }

    fn settings(&self) -> Settings {
        let off = [self.no_split, self.no_data_last, self.no_warmup, self.no_early_start];
        let allowed =
            Lever::ALL.into_iter().zip(off).filter(|(_, off)| !off).map(|(lever, _)| lever);
        Settings {
            allowed: allowed.collect(),
            always: self.always,
            part_bytes: self.part_bytes(),
            handover: !self.no_handover,
        }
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
}
