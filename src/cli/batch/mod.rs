//! `hints batch`.

mod inputs;
mod list;
mod resume;
mod sink;

use super::analyzer::AnalyzerOpts;
use super::{Usage, exit_code, message, no_effect, output};
use crate::analysis::batch::Job;
use crate::analysis::{Analysis, Analyzer, Request};
use crate::disk::{Destination, Stream, Writer, shown};
use crate::model::{Report, Want};
use crate::report::summary::Summary;
use crate::report::{counted, html, inspect, lines};
use anyhow::{Context, Error, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use inputs::InputOpts;
use resume::Done;
use sink::Sink;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

/// The status that a shell gives a program that a closed pipe has ended.
const CUT_OFF: u8 = 141;

/// Inspect many files on all cores, and print a line for each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints batch downloads/ > report.jsonl
  hints batch repo/ --include '*.jar' --format csv -o jars.csv --resume
  hints batch downloads/ --uses '*JndiLookup*' --uses 'java.lang.Runtime.exec*'
  find . -name '*.dll' -print0 | hints batch --files-from -

Lines come in the order of the paths, whatever the number of threads. A summary goes to standard error.
Exit status: 1 if any file has a status other than `ok` and `unknown`.")]
pub struct Opts {
    #[command(flatten)]
    inputs: InputOpts,
    /// Also print a line for each entry of an archive, before the archive's own
    #[arg(long)]
    entries: bool,
    /// Add to each line what the file refers to that has a matching name, and who refers to it first
    #[arg(long, value_name = "GLOB")]
    uses: Vec<String>,
    /// Add the SHA-256 of each file, and with --entries of each entry
    #[arg(long)]
    sha256: bool,
    /// How to print the lines
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Write to this file, line by line, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Go on from the lines that the output file has already
    #[arg(long, requires = "output")]
    resume: bool,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// JSON Lines
    #[default]
    Json,
    Csv,
    /// A treemap and a table, in one file that is written at the end
    Html,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let started = Instant::now();
        let analyzer = self.analyzer.analyzer()?;
        let request = Request {
            each_entry: self.entries,
            digests: self.sha256,
            ..self.analyzer.request(Want::Facts).with_uses(&self.uses, Default::default())
        };
        let output = Destination::new(self.output.as_deref()).may_be_listed(self.inputs.has_list());
        let is_at_risk = self.inputs.has_list() && !self.resume && output.would_lose_file();
        let list_error = Mutex::new(None);
        let jobs = self.inputs.jobs(
            self.analyzer.input.links(),
            output.path(),
            is_at_risk,
            &list_error,
        )?;
        if let (Format::Json, Some(path)) = (self.format, output.path()) {
            output::warn_of_name(path, "JSON Lines", &["csv", "html"]);
        }
        let run = Run { analyzer, request, output, is_at_risk, list_error: &list_error };
        let format = lines::Format {
            is_csv: matches!(self.format, Format::Csv),
            globs: Vec::from_iter(BTreeSet::from_iter(self.uses.clone())),
            sha256: self.sha256,
            entries: self.entries,
            facts: Vec::new(),
        };
        let (summary, is_whole) = match self.format {
            Format::Json | Format::Csv => self.lines(format, run, jobs)?,
            Format::Html => (self.page(run, jobs)?, true),
        };
        if !is_whole {
            return Ok(if summary.passes() { CUT_OFF.into() } else { ExitCode::FAILURE });
        }
        self.inputs.warn_of_globs(summary.total() > 0);
        message::status(format_args!("{summary} in {:.2} s", started.elapsed().as_secs_f64()));
        // There is nowhere left to report a failure to write here.
        let _ = summary.write_table(&mut anstream::stderr());
        Ok(exit_code(summary.passes()))
    }

    /// Also says whether all files were read, which a closed pipe may prevent.
    fn lines(
        &self,
        mut format: lines::Format,
        run: Run,
        jobs: impl Iterator<Item = Job> + Send,
    ) -> Result<(Summary, bool)> {
        let (stream, done) = match self.resume {
            true => Stream::resume(&run.output, |file| resume::rewind(file, &mut format))?,
            false => (Stream::create(&run.output, run.is_at_risk)?, None),
        };
        let header = if done.is_none() { format.header()? } else { Vec::new() };
        let (mut sink, Done { mut paths, mut summary }) =
            (Sink::new(stream), done.unwrap_or_default());
        let bar = self.progress(summary.total());
        // The lines of an earlier run are not searched for matches.
        let mut may_have_user = summary.total() > 0;
        let jobs = jobs.filter(|(path, _)| !paths.take(|| format.path(&shown(path))));
        let prepare = |analysis: Analysis| {
            let lines = format.lines(analysis.entries.iter().chain([&analysis.report]));
            let Report { format, status, uses, .. } = analysis.report;
            (lines, format, status, uses.is_some_and(|it| !it.is_empty()))
        };
        let written = sink.write(&header).and_then(|()| {
            run.analyzer.batch(jobs, &run.request, prepare, |(lines, format, status, is_user)| {
                may_have_user |= is_user;
                summary.add(format, status);
                bar.inc(1);
                sink.write(&lines?)
            })
        });
        bar.finish_and_clear();
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok((summary, false)),
            written => written.with_context(|| format!("cannot write {}", run.output.name()))?,
        }
        run.check_list()?;
        sink.finish()?;
        if !self.uses.is_empty() && !may_have_user {
            message::note_no_user("file", &self.uses);
        }
        if paths.left() > 0 {
            message::warning(format_args!(
                "the output also has {} that this run did not meet; --resume needs the paths spelled as before",
                counted(paths.left(), "path")
            ));
        }
        Ok((summary, true))
    }

    fn page(&self, run: Run, jobs: impl Iterator<Item = Job> + Send) -> Result<Summary> {
        if self.resume || self.entries || !self.uses.is_empty() {
            bail!(Usage("--resume, --entries and --uses need lines: JSON or CSV".into()));
        }
        no_effect::warn(&["sha256"], "the page shows no digests");
        run.output.check()?;
        let (bar, mut summary, mut reports) = (self.progress(0), Summary::default(), Vec::new());
        let prepare = |Analysis { mut report, .. }| {
            // The page shows one problem of each file.
            report.problems = inspect::worst(&report).cloned().into_iter().collect();
            report
        };
        run.analyzer.batch(jobs, &run.request, prepare, |report| {
            summary.add(report.format.clone(), report.status);
            bar.inc(1);
            reports.push(report);
            Ok(())
        })?;
        bar.finish_and_clear();
        run.check_list()?;
        Writer::single(run.output, |out| html::batch(out, reports))?;
        Ok(summary)
    }

    /// A progress bar, which is hidden unless it has a terminal that the lines do not go to.
    fn progress(&self, done: u64) -> ProgressBar {
        if !io::stderr().is_terminal() || (self.output.is_none() && io::stdout().is_terminal()) {
            return ProgressBar::hidden();
        }
        let style =
            |template| ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::no_length()
            .with_position(done)
            .with_style(style("{human_pos} files, {elapsed}"));
        if let Some(count) = self.inputs.counter(self.analyzer.input.links()) {
            let (bar, known) =
                (bar.clone(), style("{wide_bar} {human_pos}/{human_len} files, {eta} left"));
            // Without this thread, the bar only lacks its total.
            let _ = std::thread::Builder::new().spawn(move || {
                bar.set_length(count());
                bar.set_style(known);
            });
        }
        bar
    }
}

/// What a batch needs in any format.
struct Run<'a> {
    analyzer: Analyzer,
    request: Request,
    output: Destination,
    /// Whether the list of files may yet name the file that the output would replace.
    is_at_risk: bool,
    /// Why the list of files ended early.
    list_error: &'a Mutex<Option<Error>>,
}

impl Run<'_> {
    fn check_list(&self) -> Result<()> {
        self.list_error.lock().unwrap().take().map_or(Ok(()), Err)
    }
}
