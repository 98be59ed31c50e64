//! `hints size`.

use super::analyzer::{AnalyzerOpts, tell_problems};
use super::by::By;
use super::output::Output;
use super::view::{self, ViewOpts, check_extras, width};
use super::{Usage, budget, exit_code, graph, message, no_effect, symbols};
use crate::analysis::{Analysis, Analyzer, Layout, Request};
use crate::model::budget::Measure;
use crate::model::outline::overview;
use crate::model::saved::Baseline;
use crate::model::{Node, Signal, Status, Want};
use crate::report::{html, items, segments, tree, why};
use crate::wasm::{Extras, Selector};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::ExitCode;

/// Show where the bytes of a file or a folder are
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints size app.wasm --by owner                              # by crate, package or namespace
  hints size Build/ --by owner --format html -o size.html     # as a treemap
  hints size dist/ --compressed brotli --exclude '*.map'      # as it is downloaded
  hints size app.wasm --by function --top 20
  hints size app.apk --why 'kotlin.reflect.*'                 # why this code is there
  hints size app.jar --by retained                            # what would go with each class
  hints size app.apk --by owner --symbols mapping.txt --symbols native-debug-symbols.zip
  hints size app.jar --budget budget.toml

The default is --by structure, or --by owner with a budget or --nest. Without --depth and --top, text shows the 30 \
largest nodes and the other formats show all.
Exit status: 1 if a budget is exceeded or cannot be checked, or if an input's status is not `ok`.")]
pub struct Opts {
    /// Files, folders, entries such as app.jar!/A.class, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    view: ViewOpts,
    /// Show the shortest ways from an entry point into a package, type, method or function
    #[arg(long, value_name = "GLOB", conflicts_with = "ViewOpts")]
    why: Option<Selector>,
    /// With --why or --by retained, also start from what this selects, such as classes that reflection loads
    #[arg(long, value_name = "GLOB")]
    root: Vec<String>,
    /// Take names from a symbol map, from R8's or ProGuard's mapping.txt, or from the same build with its names:
    /// a file, a dSYM, or a folder or zip of them. One of each kind may be given
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// Show how much of a Wasm module ran, by this file of `hints record`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// How to print it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    analyzer: AnalyzerOpts,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    /// A treemap and a table, in one file that works offline
    Html,
    /// The 21 segments of R8's cf_segments, over all the classes
    R8,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        if self.profile.is_some() && (self.why.is_some() || self.format == Format::R8) {
            return Err(
                Usage("--profile goes with a size tree, not with --why or r8".into()).into()
            );
        }
        let passed = match (&self.why, self.format) {
            (Some(_), Format::Html | Format::R8) => {
                return Err(Usage("--why prints text, JSON or CSV".into()).into());
            }
            (Some(selector), _) => self.why(selector)?,
            (None, Format::R8) => self.segments()?,
            (None, _) => self.tree()?,
        };
        Ok(exit_code(passed))
    }

    fn with_symbols(&self, request: Request) -> Result<Request> {
        symbols::add(&self.analyzer.input, &self.symbols, request)
    }

    fn each(&self, analyzer: &Analyzer, request: &Request) -> Vec<Analysis> {
        self.paths.iter().map(|path| view::analyze(analyzer, path, request)).collect()
    }

    /// All the inputs as one, whose status is `ok` if that of each is.
    fn analyze(&self, analyzer: &Analyzer, request: &Request) -> Result<Analysis> {
        let each = self.each(analyzer, request);
        each.iter().for_each(|analysis| _ = tell_problems(&analysis.report));
        let advice: Vec<_> =
            each.iter().map(|one| one.report.facts.signal(Signal::Unpaired)).collect();
        if let Some(advice) = advice.iter().flatten().next().filter(|_| advice.contains(&None)) {
            message::note(format_args!("each path is read alone; {advice}"));
        }
        let analysis = Analysis::together(each, request.layout() != Layout::Files);
        check_extras(&analysis, request)?;
        Ok(analysis)
    }

    fn tree(&self) -> Result<bool> {
        let view = self.view.view(&self.analyzer, By::Structure)?;
        if let Some(budgets) =
            view.budgets.as_ref().filter(|budgets| budgets.has(Measure::is_growth))
        {
            const WHERE: &str = "`hints diff` checks the budgets for growth";
            ensure!(budgets.has(|measure| !measure.is_growth()), "no budget has a `size`; {WHERE}");
            message::note(format_args!("only sizes are checked; {WHERE}"));
        }
        let profile =
            self.profile.as_ref().map(|it| self.analyzer.input.profile(it)).transpose()?;
        let request = Request { profile, ..view.request(&self.analyzer, view.extras(&self.root)?) };
        let mut request = self.with_symbols(request)?;
        request.plan.keeps_files =
            self.format == Format::Json && view.by == By::Owner && view.is_whole();
        // The other formats have the facts too, and symbols and profiles must be found to fit.
        let is_text = self.format == Format::Text;
        if (is_text || self.format == Format::Csv)
            && self.symbols.is_empty()
            && self.profile.is_none()
        {
            request = view.narrow(request, is_text);
        }
        let analyzer = self.analyzer.analyzer()?;
        let mut analysis = graph::arranged(&analyzer, &request, |it| self.analyze(&analyzer, it))?;
        view.exclude(&mut analysis);
        view::warn_of_exclusions(&[&analysis.survey]);
        let again = |request: &Request| Analysis::together(self.each(&analyzer, request), false);
        let input = budget::Input { shown: &analysis, source: Some((&request, &again)) };
        let (standings, mut baseline) = (budget::check(&view, None, input), None);
        let Analysis { report, mut tree, survey, .. } = analysis;
        if let Some(root) = &mut tree {
            baseline =
                view.is_whole().then(|| Baseline::new(view.by.name(), &report, root, &survey));
            let fit = |root: &mut Node| {
                view.shape([root], self.format == Format::Html);
                view.cut(root, view.is_overview(is_text).then_some(overview));
            };
            fit(root);
            if view.is_overview(is_text) && root.has_closed() {
                request.plan.closes_small = false;
                tree =
                    Analysis::together(self.each(&analyzer, &request), view.by.joins_files()).tree;
                tree.iter_mut().for_each(fit);
            }
        }
        let written = match (self.format, &tree) {
            (Format::Json, root) => {
                let sizes = tree::Sizes {
                    tree: root.as_ref(),
                    budgets: &standings,
                    survey: &survey,
                    baseline,
                };
                self.output.data(|out| tree::json(out, &report, sizes))
            }
            (_, None) => Ok(()),
            (Format::Csv, Some(root)) => self.output.data(|out| tree::csv(out, root)),
            (Format::Html, Some(root)) => self.output.data(|out| {
                html::size(out, &report, (root, &survey), &standings, self.view.shown())
            }),
            (_, Some(root)) => {
                self.output.text(|out| tree::text(out, root, &survey, width(&self.output)))
            }
        };
        Ok(budget::tell(&standings, written)? && report.status == Status::Ok)
    }

    fn why(&self, selector: &Selector) -> Result<bool> {
        let wasm =
            Extras { why: Some(selector.clone()), roots: self.root.clone(), ..Extras::default() };
        let request = Request { wasm: wasm.into(), ..self.analyzer.request(Want::Owners) };
        let (analyzer, request) = (self.analyzer.analyzer()?, self.with_symbols(request)?);
        let Analysis { report, items: found, whys, survey, .. } =
            graph::explained(&analyzer, &request, selector, |it| self.analyze(&analyzer, it))?;
        let functions: u64 =
            whys.iter().map(|it| if it.kind == "function" { it.count } else { 1 }).sum();
        if self.format != Format::Text && functions > found.len() as u64 {
            let shown = found.len();
            message::warning(format_args!(
                "`{selector}` matches {functions} functions, of which {shown} have an item"
            ));
        }
        match self.format {
            Format::Json => {
                let reasons = Some(items::Reasons { why: &whys, survey: &survey });
                self.output.data(|out| items::json(out, &report, [Ok(found)], reasons))?;
            }
            _ if whys.is_empty() => {}
            Format::Csv => {
                let mut columns = items::Columns::default();
                columns.add(&found);
                self.output.data(|out| items::csv(out, &columns, [Ok(found)]))?;
            }
            _ => self.output.text(|out| why::text(out, &whys, &survey))?,
        }
        Ok(report.status == Status::Ok && !whys.is_empty())
    }

    fn segments(&self) -> Result<bool> {
        if self.view.is_set() || !self.root.is_empty() {
            return Err(
                Usage("--format r8 has fixed rows, and takes no view or budget".into()).into()
            );
        }
        no_effect::warn(&["symbols"], "--format r8 shows no names");
        let request = self.analyzer.request(Want::Facts).option("segments", "r8");
        let Analysis { report, .. } = self.analyze(&self.analyzer.analyzer()?, &request)?;
        if report.status.is_described() {
            let rows = segments::rows(&report.facts);
            ensure!(
                !rows.is_empty(),
                "{}: it has no class file, which --format r8 needs",
                report.path
            );
            self.output.data(|out| segments::text(out, &rows))?;
        }
        Ok(report.status == Status::Ok)
    }
}
