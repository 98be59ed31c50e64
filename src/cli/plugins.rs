//! `hints plugins`.

use super::host_formats::HOST_FORMATS;
use super::inspect::Format;
use super::output::Output;
use crate::report::formats::{self, Row};
use crate::sandbox::{Limits, Role, Sandbox};
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use std::process::ExitCode;

/// List the formats that can be read, and where each decoder comes from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints plugins
  hints plugins --plugin png.wasm")]
pub struct Opts {
    /// Load a component that decodes more formats
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,
    /// How to print them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let sandbox = Sandbox::new(&self.plugin, Limits::default())?;
        let builtin = sandbox.builtin().map_err(|error| anyhow!("{error}"))?;
        let mut rows = Vec::new();
        for plugin in sandbox.plugins().iter().chain([builtin]) {
            rows.extend(plugin.formats.iter().map(|format| Row {
                name: &format.name,
                role: match format.role {
                    Role::Decoder => "decoder",
                    Role::Archive => "archive",
                    Role::Compression => "compression",
                },
                origin: &plugin.origin,
                description: &format.description,
                patterns: format.patterns.iter().map(String::as_str).collect(),
            }));
        }
        rows.extend(HOST_FORMATS.iter().map(|format| Row {
            name: format.name,
            role: "decoder",
            origin: "host",
            description: format.description,
            patterns: format.patterns.into(),
        }));
        match self.format {
            Format::Json => self.output.data(|out| formats::json(out, &rows)),
            Format::Text => self.output.text(|out| formats::text(out, &rows)),
            Format::Csv => self.output.data(|out| formats::csv(out, &rows)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
