//! `hints man`.

use super::Cli;
use super::output::Output;
use crate::disk::{Destination, Writer};
use anyhow::Result;
use clap::CommandFactory;
use std::path::{Path, PathBuf};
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
            Some(folder) => write_pages(folder)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write_pages(folder: &Path) -> Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let (mut writer, mut commands) = (Writer::new(), vec![program]);
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().filter(|one| !one.is_hide_set()).cloned());
        let page = clap_mangen::Man::new(command);
        writer
            .add(Destination::at(&folder.join(page.get_filename())), move |out| page.render(out))?;
    }
    writer.commit()
}
