//! `hints patch`.

use super::edit::EditOpts;
use super::module::read_text;
use crate::model::{Item, Value};
use crate::report::escape;
use anyhow::Result;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Replace the body of a .NET method with edited IL
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  hints disasm App.dll --method Main -o main.il     # then edit main.il
  hints patch App.dll --method Main --il main.il -o out/App.dll")]
pub struct Opts {
    /// The assembly
    path: PathBuf,
    /// The method: a glob that matches exactly one, or a token such as 0x06000001
    #[arg(long, value_name = "GLOB")]
    method: String,
    /// The new body, in the text that `disasm` prints
    #[arg(long, value_name = "FILE")]
    il: PathBuf,
    #[command(flatten)]
    edit: EditOpts,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let options = [
            ("method", self.method),
            ("il", read_text(&self.il)?),
            ("il-path", self.il.display().to_string()),
        ];
        let options = options.map(|(key, value)| (key.into(), value)).into();
        self.edit.run_with("patch", &[self.path], options, print)
    }
}

/// What the assembly gained, and then the map from old offsets to new ones.
fn print(out: &mut dyn Write, items: &[Item]) -> io::Result<()> {
    let (code, others): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| item.kind == "instruction");
    for item in others {
        writeln!(out, "{}", escape::line(&format!("{}: {}", item.kind, item.name)))?;
    }
    writeln!(out, "\nold      new")?;
    for item in code {
        let [old, new] = ["old", "new"].map(|key| match item.attributes.get(key) {
            Some(Value::Number(offset)) => format!("IL_{offset:04x}"),
            _ => "-".into(),
        });
        writeln!(out, "{old:7}  {new:7}  {}", escape::line(&item.name))?;
    }
    Ok(())
}
