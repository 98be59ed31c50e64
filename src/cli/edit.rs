//! What the commands that go through a decoder's editor share.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::output::{self, Output};
use crate::analysis::shown;
use crate::model::{Item, Report, Status, Want};
use crate::report::{escape, items};
use crate::sandbox::Options;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct EditOpts {
    /// The new file, which may be an input
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl EditOpts {
    /// Writes the new file, unless the editor reports an error, and prints the report.
    pub fn run(&self, operation: &str, inputs: &[PathBuf], options: Options) -> Result<ExitCode> {
        self.run_with(operation, inputs, options, items::text)
    }

    /// The same, with the command's own way to print the items of the report as text.
    pub fn run_with(
        &self,
        operation: &str,
        inputs: &[PathBuf],
        options: Options,
        print: fn(&mut dyn Write, &[Item]) -> io::Result<()>,
    ) -> Result<ExitCode> {
        let mut request = self.analyzer.request(Want::Facts);
        request.options = options;
        let (bytes, model) = self.analyzer.analyzer()?.edit(operation, inputs, &request)?;
        let failed = model.problems.iter().any(|problem| problem.is_error());
        let status = if failed { Status::Invalid } else { Status::Ok };
        let report =
            Report { status, problems: model.problems, ..Report::new(shown(&inputs[0]), 0) };
        ensure!(tell_problems(&report), "nothing was written");
        let Some(path) = output::file_path(Some(&self.output)) else {
            // The file has standard output to itself.
            let mut out = output::binary_stdout()?;
            bytes.copy_to(&mut out)?;
            out.flush()?;
            return Ok(ExitCode::SUCCESS);
        };
        output::replace(path, |file| {
            bytes.copy_to(file)?;
            if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
        })?;
        let stdout = Output::default();
        match self.format {
            Format::Json => stdout.data(|out| {
                let body = serde_json::json!({"output": shown(path), "facts": model.facts, "items": model.items});
                crate::report::json(out, &crate::report::Document::new(&report, body))
            }),
            Format::Text => stdout.text(|out| {
                for (key, value) in model.facts.iter() {
                    writeln!(out, "{}", escape::line(&format!("{key}: {value}")))?;
                }
                if model.items.is_empty() { Ok(()) } else { print(out, &model.items) }
            }),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
