//! The options of every command that goes through the sandbox.

use super::message;
use crate::analysis::{Analyzer, Request};
use crate::model::{Report, Status, Want};
use crate::report::inspect::located;
use crate::sandbox::Limits;
use anyhow::Result;
use bytesize::ByteSize;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Decoding")]
pub struct AnalyzerOpts {
    /// A file or folder that goes with the input: the assemblies of a profile, the binary of IL2CPP metadata
    #[arg(long, value_name = "PATH")]
    pub with: Vec<PathBuf>,
    /// Load a component that decodes more formats
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,
    /// Look into every entry of an archive, not only those with a known name
    #[arg(long)]
    deep: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: LimitOpts,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits for each input")]
struct LimitOpts {
    /// Memory of its decoders and its unpacked entries
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().memory))]
    max_memory: ByteSize,
    /// Time on the clock, such as 500ms or 2m; a plain number is seconds
    #[arg(long, value_name = "TIME", value_parser = duration)]
    #[arg(default_value = humantime::format_duration(Limits::default().time).to_string())]
    max_time: Duration,
    /// Size of what its decoders return
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().output))]
    max_output: ByteSize,
    /// Bytes unpacked, at all depths together
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().unpacked))]
    max_unpacked: ByteSize,
    /// Entries, at all depths together
    #[arg(long, value_name = "N", default_value_t = Limits::default().entries)]
    max_entries: u64,
    /// Containers inside each other; a .tar.gz is two
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=64))]
    max_depth: u32,
}

fn duration(text: &str) -> Result<Duration> {
    match text.parse() {
        Ok(seconds) => Ok(Duration::try_from_secs_f64(seconds)?),
        Err(_) => Ok(humantime::parse_duration(text)?),
    }
}

impl AnalyzerOpts {
    pub fn analyzer(&self) -> Result<Analyzer> {
        let limits = Limits {
            memory: self.limits.max_memory.0,
            time: self.limits.max_time,
            output: self.limits.max_output.0,
            unpacked: self.limits.max_unpacked.0,
            entries: self.limits.max_entries,
            depth: self.limits.max_depth,
        };
        Analyzer::new(&self.plugin, limits, self.jobs)
    }

    pub fn request(&self, want: Want) -> Request {
        Request { deep: self.deep, with: self.with.clone(), ..Request::new(want) }
    }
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
