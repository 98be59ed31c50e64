//! `hints plugins`.

use super::inspect::Format;
use super::output::Output;
use crate::analysis::HOST_FORMATS;
use crate::model::SCHEMA;
use crate::report::csv::Csv;
use crate::report::table::{Align, Table};
use crate::report::{self};
use crate::sandbox::{Limits, Role, Sandbox};
use anyhow::{Result, anyhow};
use serde::Serialize;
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

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    role: &'a str,
    /// `host`, `built-in`, or the path of a plugin.
    origin: &'a str,
    description: &'a str,
    patterns: Vec<&'a str>,
}

const COLUMNS: [&str; 5] = ["name", "role", "origin", "description", "patterns"];

impl Row<'_> {
    fn cells(&self) -> [String; 5] {
        [self.name, self.role, self.origin, self.description, &self.patterns.join(" ")]
            .map(Into::into)
    }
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
            Format::Json => self.output.data(|out| {
                report::json(out, &serde_json::json!({"schema": SCHEMA, "formats": rows}))
            }),
            Format::Text => self.output.text(|out| {
                let mut table = Table::new(&COLUMNS.map(|column| (column, Align::Left)));
                rows.iter().for_each(|row| table.row(row.cells()));
                table.write(out)
            }),
            Format::Csv => self.output.data(|out| {
                let mut csv = Csv::new(out);
                csv.row(COLUMNS)?;
                rows.iter().try_for_each(|row| csv.row(row.cells()))?;
                csv.finish()
            }),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
