//! The options that `size` and `diff` share: which tree, how much of it, and its budgets.

use super::analyzer::AnalyzerOpts;
use super::by::By;
use super::output::Output;
use super::{Usage, message, no_effect, symbols};
use crate::analysis::{Analysis, Analyzer, Method, Plan, Request};
use crate::disk;
use crate::model::budget::{Budgets, Measure};
use crate::model::outline::{self, Outline, Reached};
use crate::model::{Excluded, Node, Signal, Status, Survey};
use crate::names::{Glob, alias_owners};
use crate::report::Width;
use crate::report::html::Shown;
use crate::wasm::Extras;
use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

/// The nodes that people are shown if they set no limit: about a screenful.
const OVERVIEW_ROWS: usize = 30;

#[derive(Default, PartialEq, clap::Args)]
pub struct ViewOpts {
    /// What to group the bytes by
    #[arg(long, value_enum, ignore_case = true)]
    by: Option<By>,
    /// Put packages, namespaces and source folders inside each other, so that a library is one node
    #[arg(long)]
    nest: bool,
    /// Also give each node its share of the download, and rank by that
    #[arg(long, value_enum, value_name = "METHOD", ignore_case = true)]
    compressed: Option<Compression>,
    /// Show this many levels
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Show this many of the largest at each level, and sum up the rest
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Show only what has a matching name, such as 'com.example.*' or '*serde*'
    #[arg(long, value_name = "GLOB")]
    filter: Option<String>,
    /// Leave out the files, folders and names that match, also from the totals and the budgets
    #[arg(long, value_name = "GLOB", value_parser = NonEmptyStringValueParser::new())]
    pub exclude: Vec<String>,
    /// Fail if a limit in this TOML file is exceeded
    #[arg(long, value_name = "FILE")]
    budget: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Compression {
    /// At level 9
    Gzip,
    /// At level 11, with a window of 4 MiB
    Brotli,
}

/// The options, with their defaults settled.
pub struct View<'a> {
    opts: &'a ViewOpts,
    pub by: By,
    pub compress: Option<Method>,
    pub budgets: Option<Budgets>,
}

impl ViewOpts {
    pub fn is_set(&self) -> bool {
        *self != ViewOpts::default()
    }

    pub fn shown(&self) -> Shown<'_> {
        Shown { filter: self.filter.as_deref(), is_cut: self.depth.is_some() || self.top.is_some() }
    }

    /// Budgets and `--nest` are about owners, so with them the tree is by owner unless the user says otherwise.
    pub fn view<'a>(&'a self, analyzer: &'a AnalyzerOpts, default: By) -> Result<View<'a>> {
        let input = &analyzer.input;
        let read = |path: &Path| {
            Budgets::from_toml(&input.open(path)?.text()?)
                .with_context(|| path.display().to_string())
        };
        let budgets = self.budget.as_deref().map(read).transpose()?;
        let by =
            self.by.unwrap_or(if budgets.is_some() || self.nest { By::Owner } else { default });
        if !matches!(by, By::Owner | By::Package | By::Source | By::Retained) {
            no_effect::warn(&["nest"], &format!("--by {} has no packages", by.name()));
        }
        let compress = match self.compressed {
            Some(Compression::Gzip) => Some(Method::Gzip),
            Some(Compression::Brotli) => Some(Method::Brotli),
            None => {
                budgets.as_ref().filter(|b| b.has(Measure::is_compressed)).map(|_| Method::Gzip)
            }
        };
        Ok(View { opts: self, by, compress, budgets })
    }
}

impl View<'_> {
    /// What the view asks of a Wasm module. `roots` are the user's own entry points.
    pub fn extras(&self, roots: &[String]) -> Result<Extras> {
        let (retained, generics) = (self.by == By::Retained, self.by == By::Generic);
        ensure!(
            retained || roots.is_empty(),
            Usage("--root goes with --why or --by retained".into())
        );
        Ok(Extras { retained, generics, roots: roots.into(), ..Extras::default() })
    }

    pub fn request(&self, analyzer: &AnalyzerOpts, extras: Extras) -> Request {
        let keeps_owners = self.budgets.as_ref().is_some_and(|it| it.globs(|_| true).count() > 0);
        let mut request = Request {
            plan: Plan {
                layout: self.by.layout(),
                compress: self.compress,
                keeps_owners,
                ..Plan::default()
            },
            by_source: self.by == By::Source,
            exclude: self.excluded(),
            digests: self.by == By::Duplicate,
            wasm: extras.into(),
            ..analyzer.request(self.by.want())
        };
        if self.compress.is_some() {
            request = request.option("ranges", "true");
        }
        if self.by == By::Generic {
            request = request.option("generics", "true");
        }
        request
    }

    /// The same request for another view, which is a plain one.
    pub fn request_by(&self, by: By, shown: &Request) -> Request {
        let options = shown.options.iter().filter(|(key, _)| key != "generics").cloned().collect();
        Request {
            want: by.want(),
            plan: Plan { layout: by.layout(), ..shown.plan },
            by_source: by == By::Source,
            digests: false,
            options,
            wasm: Extras { symbols: shown.wasm.symbols.clone(), ..Extras::default() }.into(),
            ..shown.clone()
        }
    }

    fn excluded(&self) -> Vec<Glob> {
        self.opts.exclude.iter().map(|glob| Glob::new(glob)).collect()
    }

    /// Takes out of a tree what the user excludes, and notes in its survey how much that is.
    pub fn exclude(&self, analysis: &mut Analysis) {
        let (globs, survey) = (&self.opts.exclude, &mut analysis.survey);
        let Some(root) = analysis.tree.as_mut().filter(|_| !globs.is_empty()) else { return };
        let excluded = self.excluded();
        let exclude = |root: &mut Node| {
            alias_owners(root);
            root.exclude(&|node| excluded.iter().any(|glob| glob.selects(node)))
        };
        survey.files.iter_mut().for_each(|files| _ = exclude(files));
        survey.excluded = Some(Excluded { globs: globs.clone(), bytes: exclude(root) });
    }

    /// Whether the tree that is shown is all that was read, so that a diff can start from it.
    pub fn is_whole(&self) -> bool {
        let ViewOpts { nest, depth, top, filter, .. } = self.opts;
        self.by.kinds().is_empty() && !nest && depth.is_none() && top.is_none() && filter.is_none()
    }

    /// Has a request leave out what this view will not show. `is_text` says that it is for people.
    /// Every other option looks at the names below the rows that are shown.
    pub fn narrow(&self, mut request: Request, is_text: bool) -> Request {
        let ViewOpts { by, depth, top, .. } = *self.opts;
        if *self.opts != (ViewOpts { by, depth, top, ..ViewOpts::default() }) {
            return request;
        }
        let is_within = |levels| depth.is_some_and(|depth| depth <= levels);
        let is_overview = self.is_overview(is_text);
        match self.by {
            By::Structure if is_within(1) => {
                request.plan.hides_entries = true;
                return request.sections_only();
            }
            By::Section if is_within(1) || is_overview => return request.sections_only(),
            By::Structure => request.plan.closes_small = is_overview,
            By::Owner | By::Package => request.plan.closes_small = is_overview || is_within(2),
            _ => {}
        }
        request
    }

    /// Regroups and filters trees that are to be shown together. A page's search needs all names, as a filter does.
    pub fn shape<const N: usize>(&self, mut roots: [&mut Node; N], is_page: bool) {
        if is_page || self.opts.filter.is_some() {
            roots.iter_mut().for_each(|root| alias_owners(root));
        }
        // One variant needs no node, and is then compared with the one of the other side.
        if !roots.iter().any(|root| root.has_variants()) {
            roots.iter_mut().for_each(|root| root.open_variants());
        }
        if let Some(glob) = &self.opts.filter {
            let matcher = Glob::new(glob);
            let selects = |node: &Reached| matcher.selects(node);
            let filter = |root: &mut &mut Node| {
                // A diff must still know what the other side has.
                let traces = if N > 1 { root.traces() } else { Vec::new() };
                let is_found = root.filter(&selects);
                root.add_traces(traces);
                is_found
            };
            if !roots.each_mut().map(filter).contains(&true) {
                let tree = if self.by == By::Structure {
                    "; `--by owner` has packages and types"
                } else {
                    ""
                };
                let part = match glob.contains('*') {
                    true => String::new(),
                    false => format!("; `*{glob}*` matches a part of one"),
                };
                message::warning(format_args!("no whole name matches `{glob}`{part}{tree}"));
            }
        }
        if !self.by.kinds().is_empty() {
            roots.iter_mut().for_each(|root| root.hoist(self.by.kinds(), is_page));
        }
        if self.opts.nest {
            Node::nest(&mut roots);
        }
    }

    /// Whether people get an overview, since they have set no limit of their own.
    pub fn is_overview(&self, for_people: bool) -> bool {
        for_people && self.opts.depth.is_none() && self.opts.top.is_none()
    }

    /// Cuts a tree to the user's limits, or with `overview` to a screenful.
    pub fn cut<T: Outline>(&self, root: &mut T, overview: Option<fn(&mut T, usize)>) {
        let (depth, top) = (self.opts.depth, self.opts.top.map(NonZeroUsize::get));
        outline::apart_from_rest(root, |root| match overview {
            Some(overview) => overview(root, OVERVIEW_ROWS),
            None => outline::limit(root, depth.unwrap_or(usize::MAX), top.unwrap_or(usize::MAX)),
        });
    }
}

/// Warns if `--exclude` has left nothing out of any of these.
pub fn warn_of_exclusions(surveys: &[&Survey]) {
    if surveys.iter().all(|survey| survey.excluded.as_ref().is_some_and(|it| it.bytes == 0)) {
        no_effect::warn(&["exclude"], "it leaves out no bytes; letter case counts");
    }
}

/// The globs of `--exclude` for the paths inside one input.
pub fn exclusions_in(input: &Path, globs: &[Glob]) -> Vec<Glob> {
    let spellings = [Ok(input.into()), std::path::absolute(input)].into_iter().flatten();
    let folders = Vec::from_iter(spellings.map(|it: PathBuf| disk::name_in("".as_ref(), &it)));
    let below = globs.iter().filter_map(|glob| glob.below(&folders).filter(|_| input.is_dir()));
    below.chain(globs.iter().cloned()).collect()
}

/// Analyses one input. By source, the map that lies beside a module goes with it.
pub fn analyze(analyzer: &Analyzer, path: &Path, request: &Request) -> Analysis {
    let map = path.with_added_extension("map");
    let mut request = Request { exclude: exclusions_in(path, &request.exclude), ..request.clone() };
    if request.by_source && request.with.is_empty() && map.is_file() {
        request.with.push(map);
    }
    analyzer.analyze(path, &request)
}

/// Refuses what only a Wasm module or a class can answer, if the input has none.
pub fn check_extras(Analysis { report, tree, .. }: &Analysis, request: &Request) -> Result<()> {
    symbols::check_used(report, request)?;
    ensure!(
        report.status != Status::Ok || !request.lacks_module(&report.facts),
        "{}: it has no Wasm module, which --profile and a symbol map need",
        report.path
    );
    let lacks_sources = |root: &Node| !root.children.iter().any(|node| node.kind == "source");
    ensure!(
        !request.by_source || !tree.as_ref().is_some_and(lacks_sources),
        "{}: --by source needs a Wasm module with DWARF or a source map",
        report.path
    );
    if let Some(advice) = report.facts.signal(Signal::NamesOthers)
        && request.wasm.reads_calls()
    {
        message::warning(format_args!("--by retained and --why read a module alone; {advice}"));
    }
    Ok(())
}

/// `COLUMNS`, or else the width of the terminal that the output goes to.
pub fn width(output: &Output) -> Width {
    let terminal = || Some(terminal_size::terminal_size_of(std::io::stdout())?.0.0.into());
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    Width(columns.or_else(terminal).filter(|_| output.path().is_none()))
}
