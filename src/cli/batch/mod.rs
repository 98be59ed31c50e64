//! `hints batch`.

mod inputs;
mod lines;
mod list;
mod resume;
mod summary;

use super::analyzer::AnalyzerOpts;
use super::{Usage, exit_code, message, output};
use crate::analysis::batch::Job;
use crate::analysis::{Analysis, Analyzer, Request, shown};
use crate::model::Want;
use crate::report::{counted, html, inspect};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use inputs::InputOpts;
use resume::Done;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use summary::Summary;

/// Inspect many files on all cores, and print a line for each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints batch downloads/ > report.jsonl
  hints batch repo/ --include '*.jar' --format csv -o jars.csv --resume
  find . -name '*.dll' -print0 | hints batch --files-from -

Lines come in the order of the paths, whatever the number of threads. A summary goes to standard error.
Exit status: 1 if any file has a status other than `ok` and `unknown`.")]
pub struct Opts {
    #[command(flatten)]
    inputs: InputOpts,
    /// Also print a line for each entry of an archive, before the archive's own
    #[arg(long)]
    entries: bool,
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
    #[value(alias = "jsonl")]
    Json,
    Csv,
    /// A treemap and a table, in one file that is written at the end
    Html,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let started = Instant::now();
        let analyzer = self.analyzer.analyzer()?;
        let request = Request { each_entry: self.entries, ..self.analyzer.request(Want::Facts) };
        let path = output::file_path(self.output.as_deref());
        let list_error = Mutex::new(None);
        let jobs = self.inputs.jobs(path, &list_error)?;
        if let (Format::Json, Some(path)) = (self.format, path) {
            output::warn_of_name(path, "JSON Lines", &["csv", "html"]);
        }
        let summary = match self.format {
            Format::Json => self.lines(lines::Format::Json, &analyzer, &request, jobs)?,
            Format::Csv => self.lines(lines::Format::Csv, &analyzer, &request, jobs)?,
            Format::Html => self.page(&analyzer, &request, jobs)?,
        };
        if summary.total() == 0 {
            self.inputs.warn_of_globs();
        }
        message::status(format_args!("{summary} in {:.2} s", started.elapsed().as_secs_f64()));
        summary.write_table(&mut anstream::stderr())?;
        list_error.into_inner().unwrap().map_or(Ok(exit_code(summary.passes())), Err)
    }

    fn lines(
        &self,
        format: lines::Format,
        analyzer: &Analyzer,
        request: &Request,
        jobs: impl Iterator<Item = Job> + Send,
    ) -> Result<Summary> {
        let (out, Done { mut paths, mut summary }) = self.open(format)?;
        let out = Arc::new(Mutex::new(out));
        finish_line_on_interrupt(out.clone())?;

        let bar = self.progress(summary.total());
        let jobs = jobs.filter(|(path, _)| !paths.take(|| format.path(&shown(path))));
        let prepare = |analysis: Analysis| {
            let lines = format.lines(analysis.entries.iter().chain([&analysis.report]));
            (lines, analysis.report.format, analysis.report.status)
        };
        analyzer
            .batch(jobs, request, prepare, |(lines, format, status)| {
                summary.add(format, status);
                bar.inc(1);
                write(&mut **out.lock().unwrap(), &lines?)
            })
            .context("cannot write the output")?;
        bar.finish_and_clear();
        if paths.left() > 0 {
            message::warning(format_args!(
                "the output also has {} that this run did not meet; --resume needs the paths spelled as before",
                counted(paths.left(), "path")
            ));
        }
        Ok(summary)
    }

    fn page(
        &self,
        analyzer: &Analyzer,
        request: &Request,
        jobs: impl Iterator<Item = Job> + Send,
    ) -> Result<Summary> {
        if self.resume || self.entries {
            return Err(Usage("--resume and --entries need lines: JSON or CSV".into()).into());
        }
        let (bar, mut summary, mut reports) = (self.progress(0), Summary::default(), Vec::new());
        let prepare = |Analysis { mut report, .. }| {
            // The page shows one problem of each file.
            report.problems = inspect::worst(&report).cloned().into_iter().collect();
            report
        };
        analyzer.batch(jobs, request, prepare, |report| {
            summary.add(report.format.clone(), report.status);
            bar.inc(1);
            reports.push(report);
            Ok(())
        })?;
        bar.finish_and_clear();
        output::Output::from(self.output.clone()).data(|out| html::batch(out, reports))?;
        Ok(summary)
    }

    /// The output, with its header if it is new.
    fn open(&self, format: lines::Format) -> Result<(Box<dyn Write + Send>, Done)> {
        let (mut out, done): (Box<dyn Write + Send>, _) =
            match output::file_path(self.output.as_deref()) {
                None if self.resume => {
                    return Err(Usage("--resume needs a file after -o".into()).into());
                }
                None => (Box::new(io::stdout()), None),
                Some(path) if self.resume => {
                    let resumed = resume::open(path, format);
                    let (file, done) =
                        resumed.with_context(|| format!("cannot resume {}", path.display()))?;
                    (Box::new(file), done)
                }
                Some(path) => (
                    Box::new(
                        File::create(path)
                            .with_context(|| format!("cannot write {}", path.display()))?,
                    ),
                    None,
                ),
            };
        if done.is_none() {
            write(&mut out, &format.header()?)?;
        }
        Ok((out, done.unwrap_or_default()))
    }

    /// A bar only where it cannot get between the lines.
    fn progress(&self, done: u64) -> ProgressBar {
        if !io::stderr().is_terminal() || (self.output.is_none() && io::stdout().is_terminal()) {
            return ProgressBar::hidden();
        }
        let style =
            |template| ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::no_length()
            .with_position(done)
            .with_style(style("{human_pos} files, {elapsed}"));
        if let Some(count) = self.inputs.counter() {
            let (bar, known) =
                (bar.clone(), style("{wide_bar} {human_pos}/{human_len} files, {eta} left"));
            std::thread::spawn(move || {
                bar.set_length(count());
                bar.set_style(known);
            });
        }
        bar
    }
}

fn write(out: &mut dyn Write, lines: &[u8]) -> io::Result<()> {
    out.write_all(lines)?;
    out.flush()
}

fn finish_line_on_interrupt(out: Arc<Mutex<Box<dyn Write + Send>>>) -> Result<()> {
    const INTERRUPTED: i32 = 130;
    Ok(ctrlc::set_handler(move || {
        let _between_lines = out.lock();
        std::process::exit(INTERRUPTED);
    })?)
}
