//! What the commands that go through a decoder's editor share.

use super::analyzer::tell_problems;
use super::open::OpenOpts;
use super::output::{Format, Output};
use super::pdb::Pdb;
use super::{message, no_effect};
use crate::analysis::Request;
use crate::disk::{self, Destination, Writer, shown};
use crate::model::{Problem, Report, Status};
use crate::report::edit::{self, PrintItems};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct EditOpts {
    /// The new file, which may be an input
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    pub open: OpenOpts,
}

impl EditOpts {
    /// Writes the new file, unless the editor reports an error, and prints the report.
    /// As text, `print` shows the items of that.
    pub fn run(
        &self,
        operation: &str,
        inputs: &[PathBuf],
        mut request: Request,
        print: PrintItems,
    ) -> Result<ExitCode> {
        let pdb = (operation == "patch").then(|| Pdb::beside(&inputs[0], &self.output)).flatten();
        pdb.iter().for_each(|pdb| pdb.add_to(&mut request));
        let in_place = inputs.iter().any(|input| disk::same_file(input, &self.output));
        let _turn = in_place.then(|| disk::lock(&self.output)).transpose()?;
        let analyzer = self.open.analyzer(None)?;
        let (bytes, mut model, packing) = analyzer.edit(operation, inputs, &request)?;
        let file = Destination::at(&self.output).binary().compressed_like(packing.as_deref());
        let file = inputs.iter().fold(file, |file, input| file.editing(input));
        model.problems.extend(packing.filter(|_| file.encoding().is_none()).map(|packing| {
            Problem::warning(format!("it is packed as {packing}, and the new file is not"))
        }));
        let failed = model.problems.iter().any(|problem| problem.is_error());
        let status = if failed { Status::Invalid } else { Status::Ok };
        let problems = std::mem::take(&mut model.problems);
        let report = Report { status, problems, ..Report::new(shown(&inputs[0]), 0) };
        ensure!(tell_problems(&report), "nothing was written");
        let (takes_stdout, mut writer) = (file.is_stdout(), Writer::new());
        writer.add_served(file, |out| bytes.copy_to(out))?;
        pdb.iter().try_for_each(|pdb| pdb.follow(&analyzer, &request, &mut writer))?;
        writer.commit_with_notes()?.iter().for_each(message::note);
        let (stdout, path) = (Output::default(), shown(&self.output));
        match self.format {
            _ if takes_stdout => no_effect::warn(&["format"], "the new file takes standard output"),
            Format::Json => stdout.data(|out| edit::json(out, &report, &path, &model))?,
            Format::Text => stdout.text(|out| edit::text(out, &model, print))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
