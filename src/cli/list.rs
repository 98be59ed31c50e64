//! `hints list`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::inspect::Format;
use super::output::Output;
use super::{exit_code, message, no_effect, symbols};
use crate::analysis::{Analyzer, Chunk, Request, Stream};
use crate::disk::Backlog;
use crate::model::{Items, Report, Status, Want};
use crate::names::{Glob, keep_selected};
use crate::report::items;
use anyhow::Result;
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// A warning names so many of the kinds that an input has.
const MAX_NAMED: usize = 20;

/// List what is in a file: its functions, types, methods and so on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints list app.wasm
  hints list app.wasm --kind import,export
  hints list app.jar --kind class --uses 'com.github.javaparser.*'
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
    /// Only items that refer to something with a matching name, whether or not the input has that
    #[arg(long, value_name = "GLOB")]
    uses: Vec<String>,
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
        let mut whole = self.analyzer.request(Want::Items);
        Arc::make_mut(&mut whole.wasm).aliases = self.filter.is_some();
        let whole = symbols::add(&self.analyzer.input, &self.symbols, whole)?;
        let (analyzer, mut request) = (&self.analyzer.analyzer()?, self.narrow(whole.clone()));
        if !self.uses.is_empty() {
            request = request.with_uses(&self.uses, analyzer.inherited(&self.path, &whole)?);
        }
        let (glob, kinds) = (self.filter.as_deref().map(Glob::new), BTreeSet::new());
        let mut list = List { opts: &self, analyzer, whole, glob, kinds, has_match: false };
        let status = analyzer.stream(&self.path, &request, |stream| match self.format {
            Format::Text => list.text(stream),
            Format::Json | Format::Csv => list.data(stream),
        })??;
        Ok(exit_code(status == Status::Ok))
    }

    /// Asks the readers for no other kinds than those that are wanted. A mapping needs each class with all its members.
    fn narrow(&self, mut request: Request) -> Request {
        if request.mapping.is_some() {
            return request;
        }
        Arc::make_mut(&mut request.wasm).sections_only = !self.wants("function");
        self.kind.iter().fold(request, |it, kind| it.option("kind", kind.to_ascii_lowercase()))
    }

    fn wants(&self, kind: &str) -> bool {
        self.kind.is_empty() || self.kind.iter().any(|wanted| wanted.eq_ignore_ascii_case(kind))
    }
}

/// A list that is being made.
struct List<'a> {
    opts: &'a Opts,
    analyzer: &'a Analyzer,
    /// The request for items of every kind.
    whole: Request,
    glob: Option<Glob>,
    /// The wanted kinds that the input has.
    kinds: BTreeSet<String>,
    has_match: bool,
}

impl List<'_> {
    /// Writes the rows as they come. The file of `-o` appears only if the input was read to its end.
    fn text(&mut self, mut stream: Stream) -> Result<Status> {
        // This stands if a reader such as `head` leaves before the end.
        let mut status = Ok(Status::Ok);
        let written = self.opts.output.text(|out| {
            let mut text = items::Text::default();
            stream.try_for_each(|chunk| text.add(&self.select(chunk), out))?;
            status = self.judge(stream).map(|report| report.status);
            match status.as_ref().is_ok_and(|status| status.is_described()) {
                true => text.finish(out),
                false => Err(io::ErrorKind::InvalidData.into()),
            }
        });
        match status? {
            status if status.is_described() => written.map(|()| status),
            status => Ok(status),
        }
    }

    /// JSON starts with the status and CSV with the columns, which are known only at the end.
    fn data(&mut self, mut stream: Stream) -> Result<Status> {
        let (mut backlog, mut columns) = (Backlog::default(), items::Columns::default());
        for chunk in &mut stream {
            let items = self.select(chunk);
            columns.add(&items);
            backlog.push(items)?;
        }
        let report = self.judge(stream)?;
        let (output, is_described) = (&self.opts.output, report.status.is_described());
        let pages = if is_described { backlog } else { Backlog::default() }.replay()?;
        match self.opts.format {
            Format::Json => output.data(|out| items::json(out, &report, pages, None))?,
            _ if is_described => output.data(|out| items::csv(out, &columns, pages))?,
            _ => {}
        }
        Ok(report.status)
    }

    fn select(&mut self, chunk: Chunk) -> Items {
        let mut items = chunk.into_items().unwrap_or_default();
        if !self.opts.kind.is_empty() {
            items.retain(|item| self.opts.wants(item.kind));
        }
        add_kinds(&mut self.kinds, &items);
        self.glob.iter().for_each(|glob| keep_selected(&mut items, glob));
        self.has_match |= !items.is_empty();
        items
    }

    /// Tells what was wrong with the input or with the options, once all its items have been taken.
    fn judge(&self, stream: Stream) -> Result<Report> {
        let report = stream.finish().report;
        symbols::check_used(&report, &self.whole)?;
        if report.status.is_described() {
            self.warn_of_absent_kinds()?;
            if self.whole.lacks_module(&report.facts) {
                no_effect::warn(
                    &["symbols"],
                    "a symbol map is for a Wasm module, and the input has none",
                );
            }
            if let Some(glob) = self.opts.filter.as_ref().filter(|_| !self.has_match)
                && !self.kinds.is_empty()
            {
                message::warning(format_args!("no whole name matches `{glob}`"));
            }
        }
        if report.status.is_described() && !self.opts.uses.is_empty() && self.kinds.is_empty() {
            message::note_no_user("item", &self.opts.uses);
        }
        tell_problems(&report);
        Ok(report)
    }

    /// The input is read once more for this, since the readers have made no items of other kinds.
    fn warn_of_absent_kinds(&self) -> Result<()> {
        let absent = |among: &BTreeSet<String>| {
            let is_absent = |kind: &&String| !among.iter().any(|it| it.eq_ignore_ascii_case(kind));
            Vec::from_iter(self.opts.kind.iter().filter(is_absent))
        };
        let mut present = self.kinds.clone();
        if !absent(&present).is_empty() {
            self.analyzer.stream(&self.opts.path, &self.whole, |stream| {
                stream.filter_map(Chunk::into_items).for_each(|it| add_kinds(&mut present, &it));
            })?;
        }
        let (absent, present) = (absent(&present), Vec::from_iter(present).join(", "));
        for kind in absent.into_iter().filter(|_| !present.is_empty()) {
            message::warning(format_args!("no item is of the kind `{kind}`; it has {present}"));
        }
        Ok(())
    }
}

fn add_kinds(kinds: &mut BTreeSet<String>, items: &Items) {
    for kind in items.kinds() {
        if kinds.len() < MAX_NAMED && !kinds.contains(kind) {
            kinds.insert(kind.into());
        }
    }
}
