//! `hints size`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::exit_code;
use super::output::Output;
use crate::model::{Pairs, Want};
use crate::report::{segments, tree};
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

/// Show where the bytes of a file are
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints size app.jar
  hints size app.jar --format r8")]
pub struct Opts {
    /// A file, a folder, an entry such as app.jar!/A.class, or - for standard input
    path: PathBuf,
    /// How to print it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// The 21 segments of R8's cf_segments, over all the classes
    R8,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let request = match self.format {
            Format::R8 => self.analyzer.request(Want::Facts).option("segments", "r8"),
            _ => self.analyzer.request(Want::Structure),
        };
        let analysis = self.analyzer.analyzer()?.analyze(&self.path, &request);
        let report = &analysis.report;
        let ok = tell_problems(report);
        match (self.format, &analysis.tree) {
            (Format::Json, root) => {
                self.output.data(|out| tree::json(out, report, root.as_ref()))?
            }
            (Format::Text, Some(root)) => self.output.text(|out| tree::text(out, root))?,
            (Format::R8, _) if report.status.is_described() => {
                let none = Pairs::default();
                self.output
                    .data(|out| segments::text(out, report.facts.0.get("jvm").unwrap_or(&none)))?;
            }
            _ => {}
        }
        Ok(exit_code(ok))
    }
}
