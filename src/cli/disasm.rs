//! `hints disasm`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::exit_code;
use super::output::Output;
use crate::analysis::Request;
use crate::model::Want;
use crate::report::escape;
use anyhow::{Result, bail};
use std::path::PathBuf;
use std::process::ExitCode;

/// Print the code of methods, or the declarations of types
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints disasm app.jar --method 'shop.Cart.total*'
  hints disasm App.dll --method Main --stack
  hints disasm App.dll --method Main --format dot | dot -Tsvg > main.svg
  hints disasm Build/ --type 'MyGame.Player'")]
pub struct Opts {
    /// A file, a folder, an entry such as app.jar!/A.class, or - for standard input
    path: PathBuf,
    /// Only the methods that match, by full or simple name, with or without parameters
    #[arg(long, value_name = "GLOB")]
    method: Option<String>,
    /// Only the types that match, by full or simple name
    #[arg(long = "type", value_name = "GLOB")]
    owner: Option<String>,
    /// Show the depth of the stack before each instruction
    #[arg(long)]
    stack: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A listing
    #[default]
    Text,
    /// The control-flow graph of each method, for Graphviz
    Dot,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let (view, what) = match self.format {
            Format::Text => ("disasm", "disassembly"),
            Format::Dot => ("graph", "control-flow graph"),
        };
        let mut request = Request { view: Some(view.into()), ..self.analyzer.request(Want::Facts) };
        let stack = self.stack.then(|| "true".to_owned());
        for (key, value) in [("method", &self.method), ("type", &self.owner), ("stack", &stack)] {
            request.options.extend(value.clone().map(|value| (key.into(), value)));
        }
        let analysis = self.analyzer.analyzer()?.analyze(&self.path, &request);
        let (path, ok) = (&analysis.report.path, tell_problems(&analysis.report));
        match analysis.text.as_deref() {
            None | Some("") if !ok => {}
            None => bail!(
                "{path}: there is no {what} of anything in it; that takes class files or .NET assemblies"
            ),
            Some("") => bail!(
                "{path}: nothing matches; `hints list` shows the names, in which letter case counts"
            ),
            Some(text) => self.output.data(|out| out.write_all(escape::lines(text).as_bytes()))?,
        }
        Ok(exit_code(ok))
    }
}
