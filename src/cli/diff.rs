//! `hints diff`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::by::By;
use super::output::Output;
use super::view::{self, View, ViewOpts, check_extras, width};
use super::{Usage, budget, exit_code, graph, message, symbols};
use crate::analysis::{Analysis, Analyzer, Request};
use crate::disk::{self, file_path};
use crate::model::diff::{Change, Delta, note_changes};
use crate::model::graph::Names;
use crate::model::nameless;
use crate::model::saved::Saved;
use crate::model::turnover::Turnover;
use crate::model::{Node, SCHEMA, Survey};
use crate::report::diff::{self, Comparison};
use crate::report::{self, html};
use crate::{names, text};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Show what was added, removed, grew and shrank between two builds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints diff old.apk new.apk
  hints diff old.wasm new.wasm --by function --top 20
  hints diff sizes.json dist/ --compressed gzip
  hints diff old.dll new.dll --budget budget.toml --format markdown -o comment.md

The default is --by owner. Without --depth and --top, text and Markdown show the 30 largest changes and \
the other formats show all.
Exit status: 1 if a budget is exceeded or cannot be checked, or if an input's status is not `ok`. With --budget, only the new input's status counts. A difference alone gives 0.")]
pub struct Opts {
    /// A file, a folder, an entry such as app.jar!/A.class, - for standard input, or the JSON of `hints size`
    old: PathBuf,
    /// The build to compare with it
    new: PathBuf,
    #[command(flatten)]
    view: ViewOpts,
    /// With --by retained, also start from what this selects, such as classes that reflection loads
    #[arg(long, value_name = "GLOB")]
    root: Vec<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    /// A symbol map or a mapping.txt of the old build, or the same build with its names
    #[arg(long, value_name = "FILE", requires = "new_symbols")]
    old_symbols: Vec<PathBuf>,
    /// The same for the new one
    #[arg(long, value_name = "FILE")]
    new_symbols: Vec<PathBuf>,
    /// Like --with, for the old input alone
    #[arg(long, value_name = "PATH")]
    old_with: Vec<PathBuf>,
    /// Like --with, for the new input alone
    #[arg(long, value_name = "PATH")]
    new_with: Vec<PathBuf>,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    /// Short enough for a comment on a pull request
    Markdown,
    /// A treemap and a table, in one file that works offline
    Html,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        if [&self.old, &self.new].iter().all(|path| file_path(Some(path)).is_none()) {
            return Err(Usage("only one of the two can be standard input".into()).into());
        }
        let saved = self.saved()?;
        let is_saved = saved.is_some();
        if !is_saved && !self.new_symbols.is_empty() && self.old_symbols.is_empty() {
            return Err(Usage("--new-symbols needs --old-symbols".into()).into());
        }
        let default = saved.as_ref().and_then(|saved| By::from_str(&saved.by, false).ok());
        let view = self.view.view(&self.analyzer, default.unwrap_or(By::Owner))?;
        let analyzer = self.analyzer.analyzer()?;
        let (old, old_request, old_traces) = match saved {
            Some(saved) => (self.restore(saved, &view)?, None, Vec::new()),
            None => {
                let (old, request, traces) =
                    self.side(&view, &analyzer, &self.old, &self.old_symbols, &self.old_with)?;
                (old, Some(request), traces)
            }
        };
        let (new, new_request, new_traces) =
            self.side(&view, &analyzer, &self.new, &self.new_symbols, &self.new_with)?;
        view::warn_of_exclusions(&[&old.survey, &new.survey]);
        // With budgets, they alone judge the old side, or no change could mend it.
        let is_excused = view.budgets.is_some() && (old.tree.is_some() || self.old.exists());
        let ok = (tell_problems(&old.report) || is_excused) & tell_problems(&new.report);
        let old_again = |request: &Request| view::analyze(&analyzer, &self.old, request);
        let new_again = |request: &Request| view::analyze(&analyzer, &self.new, request);
        let budgets = budget::check(
            &view,
            Some(budget::Input {
                shown: &old,
                source: old_request.as_ref().zip(Some(&old_again as _)),
            }),
            budget::Input { shown: &new, source: Some((&new_request, &new_again)) },
        );

        let mut comparison = Comparison {
            schema: SCHEMA,
            on_disk: [&old, &new].map(|side| side.tree.as_ref().map_or(0, Node::on_disk)),
            old: old.report,
            new: new.report,
            tree: None,
            hints: Vec::new(),
            budgets,
            added: Turnover::default(),
            removed: Turnover::default(),
            nameless: Vec::new(),
            renamed: [0; 2],
            surveys: [old.survey, new.survey],
            is_brief: view.is_overview(matches!(self.format, Format::Text | Format::Markdown)),
        };
        if let (Some(mut old), Some(mut new)) = (old.tree, new.tree) {
            old.add_traces(old_traces);
            new.add_traces(new_traces);
            comparison.renamed = names::pair_instances([&mut old, &mut new]);
            // CSV has no place for reasons.
            let has_reasons = view.by.basis() == By::Owner && !matches!(self.format, Format::Csv);
            let old_names = has_reasons.then(|| Names::of(&old, |_| Some(0)));
            view.shape([&mut old, &mut new], matches!(self.format, Format::Html));
            // Saved sizes have no hints to compare.
            if !is_saved {
                comparison.hints = note_changes(&old, &new);
            }
            let root = comparison.tree.insert(Delta::between(old, new));
            let inputs = [&*comparison.old.path, &comparison.new.path];
            comparison.nameless = nameless::join(root, inputs, &comparison.surveys);
            if view.by.joins_files() && comparison.new.entries > Some(1) && !root.is_change() {
                message::note(
                    "this view adds up all files; `--by structure` compares each on its own",
                );
            }
            comparison.added = Turnover::of(root, Change::Added);
            if let Some(old) = &old_names {
                graph::explain_added(
                    &analyzer,
                    (&self.new, &new_request),
                    (old, root),
                    &mut comparison.added,
                );
            }
            comparison.removed = Turnover::of(root, Change::Removed);
            view.cut(root, comparison.is_brief.then_some(Delta::keep_highlights));
        }
        Ok(exit_code(budget::tell(&comparison.budgets, self.write(&comparison))? && ok))
    }

    /// One input, how it was read, and the traces of its tree if the user excludes some of it.
    fn side(
        &self,
        view: &View,
        analyzer: &Analyzer,
        path: &Path,
        symbols: &[PathBuf],
        with: &[PathBuf],
    ) -> Result<(Analysis, Request, Vec<Node>)> {
        let request = view.request(&self.analyzer, view.extras(&self.root)?);
        let mut request = symbols::add(&self.analyzer.input, symbols, request)?;
        // A path in one folder is left out of both, or it would seem to be added or removed.
        for input in [&self.old, &self.new] {
            request.exclude = view::exclusions_in(input, &request.exclude);
        }
        request.with.splice(..0, with.iter().cloned());
        let mut analysis =
            graph::arranged(analyzer, &request, |it| Ok(view::analyze(analyzer, path, it)))?;
        check_extras(&analysis, &request)?;
        let whole = analysis.tree.as_ref().filter(|_| !self.view.exclude.is_empty());
        let traces = whole.map_or(Vec::new(), Node::traces);
        view.exclude(&mut analysis);
        Ok((analysis, request, traces))
    }

    /// The old side, if it is the JSON of `hints size`.
    fn saved(&self) -> Result<Option<Saved>> {
        if !text::decode_lossy(&disk::head(&self.old)).0.trim_start().starts_with('{') {
            return Ok(None);
        }
        let file = self.analyzer.input.open(&self.old)?;
        Saved::parse(&file.text()?).with_context(|| file.name())
    }

    /// Refuses saved sizes that were measured in another way than the new side will be.
    fn restore(&self, Saved { by, report, tree, survey }: Saved, view: &View) -> Result<Analysis> {
        let (path, basis) = (self.old.display(), view.by.basis().name());
        ensure!(
            by == basis,
            "{path} was saved --by {by}; add `--by {by}` here, or save it with `--by {basis}`"
        );
        let compressor = view.compress.map(|method| method.compressor());
        if let Some(wanted) = compressor.as_ref().filter(|_| survey.compressor != compressor) {
            anyhow::bail!("{path} was not saved with `--compressed {}`", wanted.name);
        }
        let excluded = survey.excluded.as_ref().map_or(&[][..], |excluded| &excluded.globs);
        ensure!(excluded == self.view.exclude, "{path} was saved with another --exclude");
        let survey = Survey { compressor, coverage: None, ..survey };
        Ok(Analysis { tree: Some(tree), survey, ..report.into() })
    }

    fn write(&self, comparison: &Comparison) -> Result<()> {
        let output = &self.output;
        match (self.format, &comparison.tree) {
            (Format::Json, _) => output.data(|out| report::json(out, comparison)),
            (_, None) => Ok(()),
            (Format::Text, Some(root)) => {
                output.text(|out| diff::text(out, comparison, root, width(output)))
            }
            (Format::Csv, Some(root)) => output.data(|out| diff::csv(out, root)),
            (Format::Markdown, Some(root)) => {
                output.data(|out| diff::markdown(out, comparison, root))
            }
            (Format::Html, Some(root)) => {
                output.data(|out| html::diff(out, comparison, root, self.view.shown()))
            }
        }
    }
}
