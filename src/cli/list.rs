//! `hints list`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::inspect::Format;
use super::output::Output;
use super::{exit_code, message, symbols};
use crate::model::{Alias, Items, Want};
use crate::names::{Glob, selects_item};
use crate::report::items;
use crate::wasm::Owners;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// List what is in a file: its functions, types, methods and so on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints list app.wasm
  hints list app.wasm --kind import,export
  hints list data.unity3d --kind asset
  hints list app.jar --kind method --filter 'com.example.*' --format csv")]
pub struct Opts {
    /// A file, a folder, an entry such as app.jar!/A.class, or - for standard input
    path: PathBuf,
    /// Only items of these kinds, such as `method`
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only items whose name matches, or that of their type or package
    #[arg(long, value_name = "GLOB")]
    filter: Option<String>,
    /// Take names from a symbol map, from R8's or ProGuard's mapping.txt, or from the same build with its names:
    /// a file, a dSYM, or a folder or zip of them. One of each kind may be given
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// How to print them
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let mut request = self.analyzer.request(Want::Items);
        Arc::make_mut(&mut request.wasm).aliases = self.filter.is_some();
        for kind in &self.kind {
            request = request.option("kind", kind.to_ascii_lowercase());
        }
        let request = symbols::add(&self.analyzer.input, &self.symbols, request)?;
        let analysis = self.analyzer.analyzer()?.analyze(&self.path, &request);
        let (report, mut found) = (analysis.report, analysis.items);
        symbols::check_used(&report, &request)?;
        warn_of_absent_kinds(&self.kind, &found);
        found.retain(|item| {
            self.kind.is_empty()
                || self.kind.iter().any(|kind| kind.eq_ignore_ascii_case(item.kind))
        });
        if let Some(glob) = self.filter.as_deref().filter(|_| !found.is_empty()) {
            filter(&mut found, &Glob::new(glob));
            if found.is_empty() {
                message::warning(format_args!("no whole name matches `{glob}`"));
            }
        }
        let ok = tell_problems(&report);
        match self.format {
            Format::Json => self.output.data(|out| items::json(out, &report, &found))?,
            _ if !report.status.is_described() => {}
            Format::Text => self.output.text(|out| items::text(out, &found))?,
            Format::Csv => self.output.data(|out| items::csv(out, &found))?,
        }
        Ok(exit_code(ok))
    }
}

fn filter(items: &mut Items, glob: &Glob) {
    let (all, mut kept) = (Vec::from_iter(items.iter()), Vec::new());
    for file in all.chunk_by(|a, b| a.entry == b.entry) {
        let functions = file.iter().filter(|item| item.kind == "function");
        let mut owners = Owners::new(functions.map(|item| item.name));
        kept.extend(
            file.iter().map(|&it| selects_item(glob, it, &mut |name| owners.of(name).to_vec())),
        );
    }
    let mut kept = kept.into_iter();
    items.retain(|_| kept.next() == Some(true));
    items.drop_last(Alias::KEY);
}

fn warn_of_absent_kinds(kinds: &[String], items: &Items) {
    const MAX_NAMED: usize = 20;
    for kind in kinds {
        if !items.is_empty() && !items.iter().any(|item| kind.eq_ignore_ascii_case(item.kind)) {
            let present: BTreeSet<&str> = items.iter().map(|item| item.kind).collect();
            let present = Vec::from_iter(present.into_iter().take(MAX_NAMED)).join(", ");
            message::warning(format_args!("no item is of the kind `{kind}`; it has {present}"));
        }
    }
}
