//! `hints inspect`.

use super::analyzer::AnalyzerOpts;
use super::exit_code;
use super::output::Output;
use crate::model::{Report, Status, Want};
use crate::report::{self, inspect, lines};
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// Say what a file is, and give its facts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints inspect app.jar
  hints inspect 'app.war!/WEB-INF/lib/a.jar' --format json

Exit status: 1 unless the status of every input is `ok`.")]
pub struct Opts {
    /// Files, folders (each is one container), entries such as app.jar!/A.class, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// JSON is one line for each input
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let (analyzer, mut request) =
            (self.analyzer.analyzer()?, self.analyzer.request(Want::Facts));
        Arc::make_mut(&mut request.wasm).features = true;
        let reports: Vec<Report> =
            self.paths.iter().map(|path| analyzer.analyze(path, &request).report).collect();
        match self.format {
            Format::Text => self
                .output
                .text(|out| reports.iter().try_for_each(|report| inspect::text(out, report))),
            Format::Json => self
                .output
                .data(|out| reports.iter().try_for_each(|report| report::json(out, report))),
            Format::Csv => self.output.data(|out| lines::csv(out, &reports)),
        }?;
        Ok(exit_code(reports.iter().all(|report| report.status == Status::Ok)))
    }
}
