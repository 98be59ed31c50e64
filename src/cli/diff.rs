//! `hints diff`.

use std::process::ExitCode;

/// Show what changed between two files
#[derive(clap::Args)]
#[command(hide = true, after_help = "hints diff OLD NEW")]
pub struct Opts {}

impl Opts {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        anyhow::bail!("diff is not built yet")
    }
}
