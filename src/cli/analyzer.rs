//! The options of the commands that take a file of any format.

use super::message;
use super::open::OpenOpts;
use crate::analysis::{Analyzer, Request};
use crate::model::{Report, Status, Want};
use crate::report::inspect::located;
use anyhow::{Result, ensure};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct With {
    /// A file or folder that goes with the input: the code that a profile is of, or the binary of Unity's metadata
    #[arg(long, value_name = "PATH", help_heading = "Decoding")]
    pub with: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Decoding")]
pub struct AnalyzerOpts {
    #[command(flatten)]
    companions: With,
    /// Offer every entry of an archive whole to every decoder, whatever its name and first bytes
    #[arg(long)]
    deep: bool,
    /// The release of Unity, such as 2022.3.35f1, for bundles that hide theirs
    #[arg(long, value_name = "RELEASE", value_parser = release)]
    unity_version: Option<String>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub input: OpenOpts,
}

impl AnalyzerOpts {
    pub fn analyzer(&self) -> Result<Analyzer> {
        self.input.analyzer(self.jobs)
    }

    pub fn request(&self, want: Want) -> Request {
        let request =
            Request { deep: self.deep, with: self.companions.with.clone(), ..Request::new(want) };
        self.unity_version.iter().fold(request, |request, it| request.option("unity-version", it))
    }
}

fn release(text: &str) -> Result<String> {
    let numbers =
        text.splitn(3, '.').map(|part| part.split(char::is_alphabetic).next()?.parse().ok());
    let numbers: Option<Vec<u32>> = numbers.collect();
    ensure!(
        matches!(numbers.as_deref(), Some([1..=u32::MAX, _, _])),
        "give one such as 2022.3.35f1"
    );
    Ok(text.into())
}

/// Tells the problems of an input on standard error, for a command whose result has no place for them.
/// Returns whether its status is `ok`.
pub fn tell_problems(report: &Report) -> bool {
    for problem in &report.problems {
        let say = if problem.is_error() { message::error } else { message::warning };
        say(located(report, problem));
    }
    report.status == Status::Ok
}
