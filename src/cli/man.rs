//! `hints man`.

use super::Cli;
use super::output::Output;
use anyhow::{Context, Result};
use clap::CommandFactory;
use std::path::PathBuf;
use std::process::ExitCode;

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints man | man -l -
  hints man ~/.local/share/man/man1")]
pub struct Opts {
    /// Write hints.1, hints-read.1 and the others into this folder
    folder: Option<PathBuf>,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        match &self.folder {
            None => {
                Output::default().data(|out| clap_mangen::Man::new(Cli::command()).render(out))?
            }
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
