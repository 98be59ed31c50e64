//! The options that `size` and `diff` share: which tree, how much of it, and its budgets.

use super::analyzer::AnalyzerOpts;
use super::by::By;
use super::output::Output;
use super::{message, symbols};
use crate::analysis::{Analysis, Analyzer, Method, Plan, Request};
use crate::model::budget::{Budgets, Measure, Side, Standing};
use crate::model::outline::{self, Outline};
use crate::model::{Excluded, Node, Signal, Status};
use crate::report::{Width, budget};
use crate::wasm::Extras;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use wildmatch::WildMatch;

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
    /// Leave matching files, folders and names out of the tree, its totals and its budgets
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Fail if a limit in this TOML file is exceeded
    #[arg(long, value_name = "FILE")]
    budget: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Compression {
    /// At level 9
    #[value(alias = "gz")]
    Gzip,
    /// At level 11, with a window of 4 MiB
    #[value(alias = "br")]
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

    /// Whether the user has asked for less than the whole tree.
    pub fn cuts(&self) -> bool {
        self.depth.is_some() || self.top.is_some()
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
    /// What the view asks of a Wasm module.
    pub fn extras(&self) -> Extras {
        Extras {
            retained: self.by == By::Retained,
            generics: self.by == By::Generic,
            ..Extras::default()
        }
    }

    pub fn request(&self, analyzer: &AnalyzerOpts, extras: Extras) -> Request {
        // A glob may match a path from any folder on, or a folder that it is in.
        let exclude = self.opts.exclude.iter().flat_map(|glob| {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            [("", ""), ("*/", ""), ("", "/*"), ("*/", "/*")]
                .map(|(before, after)| WildMatch::new(&[before, glob, after].concat()))
        });
        let keeps_files = self.budgets.is_some() && self.by.joins_files();
        let mut request = Request {
            plan: Plan { layout: self.by.layout(), compress: self.compress, keeps_files },
            by_source: self.by == By::Source,
            exclude: exclude.collect(),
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

    /// Takes out of a tree what the user excludes, and notes in its survey how much that is.
    pub fn exclude(&self, analysis: &mut Analysis) {
        let (globs, survey) = (&self.opts.exclude, &mut analysis.survey);
        let Some(root) = analysis.tree.as_mut().filter(|_| !globs.is_empty()) else { return };
        let matchers: Vec<_> = globs.iter().map(|glob| WildMatch::new(glob)).collect();
        survey.files.iter_mut().for_each(|files| _ = files.exclude(&matchers));
        survey.excluded = Some(Excluded { globs: globs.clone(), bytes: root.exclude(&matchers) });
    }

    /// Whether the tree that is shown is all that was read, so that a diff can start from it.
    pub fn is_whole(&self) -> bool {
        let ViewOpts { nest, depth, top, filter, .. } = self.opts;
        self.by.kinds().is_empty() && !nest && depth.is_none() && top.is_none() && filter.is_none()
    }

    /// Regroups and filters trees that are to be shown together.
    pub fn shape<const N: usize>(&self, mut roots: [&mut Node; N]) {
        // One variant needs no node, and is then compared with the one of the other side.
        if !roots.iter().any(|root| root.has_variants()) {
            roots.iter_mut().for_each(|root| root.open_variants());
        }
        if let Some(glob) = &self.opts.filter {
            if self.opts.nest {
                warn_of_inner_packages(glob, roots[N - 1]);
            }
            let matcher = WildMatch::new(glob);
            if !roots.each_mut().map(|root| root.filter(&matcher)).contains(&true) {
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
            roots.iter_mut().for_each(|root| root.hoist(self.by.kinds()));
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

    pub fn check(&self, old: Option<Side>, new: Side) -> Vec<Standing> {
        let standings = self.budgets.as_ref().map_or(Vec::new(), |all| all.check(old, new));
        for name in BTreeSet::from_iter(standings.iter().filter_map(|it| it.name.as_deref())) {
            warn_of_inner_packages(name, new.0);
        }
        standings
    }
}

/// `--nest` shows a package with those inside it, which its bare name does not match.
fn warn_of_inner_packages(name: &str, root: &Node) {
    if root.has_package_inside(name) {
        message::warning(format_args!(
            "`{name}` leaves out the packages inside it; `{name}.*` has them too"
        ));
    }
}

/// Analyses one input. By source, the map that lies beside a module goes with it.
pub fn analyze(analyzer: &Analyzer, path: &Path, request: &Request) -> Analysis {
    let map = path.with_added_extension("map");
    match request.by_source && request.with.is_empty() && map.is_file() {
        true => analyzer.analyze(path, &Request { with: vec![map], ..request.clone() }),
        false => analyzer.analyze(path, request),
    }
}

/// Refuses what only a Wasm module or a class can answer, if the input has none.
pub fn check_extras(Analysis { report, tree, .. }: &Analysis, request: &Request) -> Result<()> {
    symbols::check_used(report, request)?;
    ensure!(
        report.status != Status::Ok || !request.wasm.went_unused(&report.facts),
        "{}: it has no Wasm module, which --by retained, --why, --profile and a symbol map need",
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

/// Tells how each budget fared, after the result was `written`, and returns whether all are kept.
pub fn tell_budgets(standings: &[Standing], written: Result<()>) -> Result<bool> {
    for standing in standings {
        let say = match standing {
            _ if !standing.is_kept() => message::error,
            Standing { matched: false, .. } => message::warning,
            _ => message::status,
        };
        say(budget::sentence(standing, |glob| format!("`{glob}`")));
    }
    written.map(|()| standings.iter().all(Standing::is_kept))
}

/// `COLUMNS`, or else the width of the terminal that the output goes to.
pub fn width(output: &Output) -> Width {
    let terminal = || Some(terminal_size::terminal_size_of(std::io::stdout())?.0.0.into());
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    Width(columns.or_else(terminal).filter(|_| output.path().is_none()))
}
