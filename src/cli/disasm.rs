//! `hints disasm`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::output::Output;
use super::{exit_code, symbols};
use crate::analysis::{Analysis, Chunk, Request, Stream};
use crate::model::{Report, Status, Want};
use crate::report::escape;
use crate::wasm::{Choice, Selector};
use anyhow::{Result, bail, ensure};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// Print the code of functions and methods, or the declarations of types
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints disasm app.wasm --method 'parse_*' --profile app.profile
  hints disasm app.jar --method 'shop.Cart.total*'
  hints disasm App.dll --method Main --stack
  hints disasm App.dll --method Main --format dot | dot -Tsvg > main.svg
  hints disasm Build/ --type 'MyGame.Player'")]
pub struct Opts {
    /// A file, a folder, an entry such as app.jar!/A.class, or - for standard input
    path: PathBuf,
    /// Only the methods that match, by full or simple name, with or without parameters.
    /// For Wasm also an index, such as 7 or 10-20
    #[arg(long, value_name = "GLOB")]
    method: Option<String>,
    /// Only the types that match, by full or simple name
    #[arg(long = "type", value_name = "GLOB")]
    owner: Option<String>,
    /// Show the depth of the stack before each instruction
    #[arg(long)]
    stack: bool,
    /// Take the names of Wasm functions from a symbol map, or from the same build with its names
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// Show how often each Wasm function, branch and call ran, by this file of `hints record`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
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
        Arc::make_mut(&mut request.wasm).choice = self.choice();
        request.profile =
            self.profile.as_ref().map(|it| self.analyzer.input.profile(it)).transpose()?;
        let request = symbols::add(&self.analyzer.input, self.symbols.as_slice(), request)?;
        ensure!(
            self.symbols.is_none() || request.wasm.symbols.is_some(),
            "--symbols takes only the names of a Wasm module here"
        );
        let write = |stream: Stream| self.write(stream, &request, what);
        self.analyzer.analyzer()?.stream(&self.path, &request, write)?.map(exit_code)
    }

    /// Gives whether the input is `ok`. The file of `-o` appears only if the input was read to its end.
    fn write(&self, mut stream: Stream, request: &Request, what: &str) -> Result<bool> {
        let Some(first) = stream.next() else {
            let Analysis { report, has_view, .. } = stream.finish();
            let path = &report.path;
            return match has_view {
                _ if judge(&report, request)? != Status::Ok => Ok(false),
                false => bail!(
                    "{path}: there is no {what} of anything in it; that takes class files, .NET assemblies \
                     or a Wasm module, which in a folder or an archive needs --method"
                ),
                true => bail!(
                    "{path}: nothing matches; `hints list` shows the names, in which letter case counts"
                ),
            };
        };
        // This stands if a reader such as `head` leaves before the end.
        let mut status = Ok(Status::Ok);
        let written = self.output.data(|out| {
            for text in [first].into_iter().chain(&mut stream).filter_map(Chunk::into_text) {
                out.write_all(escape::lines(&text).as_bytes())?;
            }
            out.flush()?;
            status = judge(&stream.finish().report, request);
            match status.as_ref().is_ok_and(|status| status.is_described()) {
                true => Ok(()),
                false => Err(io::ErrorKind::InvalidData.into()),
            }
        });
        match status? {
            status if status.is_described() => written.map(|()| status == Status::Ok),
            _ => Ok(false),
        }
    }

    fn choice(&self) -> Choice {
        // What is no valid selector may still be the name of a method.
        let select = |text: &String| text.parse().unwrap_or_else(|_| Selector::Glob(text.clone()));
        let (functions, owner) = (self.method.as_ref().map(select), self.owner.clone());
        Choice { functions, owner, stack: self.stack, profile: None }
    }
}

/// Tells the problems of the input, and gives its status.
fn judge(report: &Report, request: &Request) -> Result<Status> {
    ensure!(
        !tell_problems(report) || !request.lacks_module(&report.facts),
        "{}: it has no Wasm module, which --profile and --symbols need",
        report.path
    );
    Ok(report.status)
}
