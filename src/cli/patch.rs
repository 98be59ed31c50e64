//! `hints patch`.

use super::edit::EditOpts;
use crate::analysis::Request;
use crate::model::Want;
use crate::report;
use anyhow::Result;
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
            ("il", self.edit.open.open(&self.il)?.text()?.into_owned()),
            ("il-path", self.il.display().to_string()),
        ];
        let options = options.map(|(key, value)| (key.into(), value)).into();
        let request = Request { options, ..Request::new(Want::Facts) };
        self.edit.run("patch", &[self.path], request, report::edit::moved_code)
    }
}
