//! `hints completions`.

use super::Cli;
use super::output::Output;
use anyhow::Result;
use clap::CommandFactory;
use std::process::ExitCode;

/// Print the script that completes these commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints completions bash > ~/.local/share/bash-completion/completions/hints
  hints completions fish > ~/.config/fish/completions/hints.fish")]
pub struct Opts {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
    #[command(flatten)]
    output: Output,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        // Through a buffer, since the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hints", &mut script);
        self.output.data(|out| out.write_all(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
