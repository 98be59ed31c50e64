//! `hints inject`.

use super::names_from::NamesFrom;
use super::open::OpenOpts;
use super::save::{Rewriting, Save};
use super::warmup::Loader;
use super::{Usage, hint_files, message, no_effect, symbols};
use crate::disk::{self, Writer};
use crate::optimize::hints::{Carried, InFile, Inject, RawBytes, Source};
use crate::optimize::plan::Choices;
use crate::optimize::surprises;
use crate::optimize::warmup::WarmUp;
use crate::wasm::{self, Dialect, Rule, Rules};
use anyhow::Result;
use clap::ArgGroup;
use std::path::PathBuf;
use std::process::ExitCode;

/// Write compilation hints into a Wasm module
///
/// Hint sections of the same kinds are replaced, and only --warmup changes code. A source map and
/// compressed copies follow. Inject as the last step of a build: wasm-opt renumbers functions without updating their hints.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("source").required(true).multiple(true)))]
#[command(mut_arg("output", |it| it.visible_alias("out-wasm-file")))]
#[command(after_help = "\
Selectors: all, an index (7), a range (10-20, 10-), or a name with * and ?.
Hints:     eager, optimize, lazy or default, or exact fields joined by commas: strategy,
           baseline_tier, top_tier, byte, compilation_priority, optimization_priority.

Examples:
  hints inject app.wasm --from app.profile -o fast.wasm
  hints inject app.wasm --from app.profile --warmup warm-up.mjs -o fast.wasm
  hints inject app.wasm --set all=eager -o fast.wasm
  hints inject app.wasm --set 'parse_*=optimize' --set 7=eager,compilation_priority=2 -o fast.wasm
  hints inject Build/Game.wasm --names-from Build -o named.wasm
  hints inject app.wasm --from hints.toml -o app.wasm
  hints inject -i app.wasm -x hints.bin -o fast.wasm     # as V8's inject-compilation-hints.py")]
pub struct Opts {
    /// The module or component [default: standard input]
    #[arg(value_name = "MODULE")]
    input: Option<PathBuf>,

    /// The same, as V8's script spells it
    #[arg(short, long, value_name = "MODULE", conflicts_with = "input")]
    in_wasm_file: Option<PathBuf>,

    /// Give the selected functions a hint; a later rule wins, and any wins over --from
    #[arg(long, value_name = "SELECTOR=HINT", group = "source")]
    set: Vec<Rule>,

    /// Take hints from a profile of `hints record`, a TOML file of rules, or the JSON of `hints read`
    ///
    /// A profile makes each function that ran eager, in the order of first calls, and hints the
    /// branches that nearly always went one way. Several profiles merge. A profile or the JSON may be
    /// of an earlier build: its functions are then found by their names and their code.
    #[arg(long, value_name = "FILE", group = "source")]
    from: Vec<PathBuf>,

    /// Names for a stripped module: a symbol map, or the module before it was stripped
    #[arg(long, value_name = "FILE", conflicts_with_all = ["hints_file", "names_from"])]
    symbols: Option<PathBuf>,

    /// Make the hints work with no engine flag: guard the eager functions, which changes their
    /// code, and write this ES module, whose warmUp(module) compiles them in workers, and has
    /// those hinted `optimize` optimized
    #[arg(long, value_name = "LOADER.mjs", value_parser = Loader::parse)]
    warmup: Option<Loader>,

    /// From a profile: also optimize the hottest functions early, which pays if idle time follows
    #[arg(long, requires = "from")]
    optimize_hot: bool,

    /// From a profile: --optimize-hot, and say how often their calls run and where they go
    #[arg(long, requires = "from")]
    call_hints: bool,

    /// From a profile: write no branch hints
    #[arg(long, requires = "from")]
    no_branch_hints: bool,

    /// Write only the legacy section, from a file of one raw byte per declared function
    #[arg(short = 'x', long, value_name = "FILE", group = "source")]
    #[arg(conflicts_with_all = ["set", "from", "dialect", "names_from", "replace_names"])]
    #[arg(conflicts_with_all = ["optimize_hot", "call_hints", "no_branch_hints"])]
    hints_file: Option<PathBuf>,

    /// The sections to write [default: v8, or those that the JSON was read from]
    #[arg(long = "for", value_name = "DIALECT", ignore_case = true)]
    dialect: Option<For>,

    /// In a component, apply rules and -x to this core module only, counting from 0
    #[arg(long, value_name = "N")]
    module: Option<usize>,

    #[command(flatten)]
    names: NamesFrom,

    #[command(flatten)]
    save: Save,

    #[command(flatten)]
    open: OpenOpts,
}

/// [`Dialect`] again, because that one is public and must not depend on clap.
#[derive(Clone, Copy, clap::ValueEnum)]
enum For {
    /// Both legacy and priority, for old and new V8 alike
    V8,
    /// compilationHints, for V8 up to 13.9
    Legacy,
    /// metadata.code.compilation_priority, for V8 from 14.1
    Priority,
    /// The same section as the proposal lays it out, which V8 ignores
    Proposal,
}

impl For {
    fn dialect(self) -> Dialect {
        match self {
            For::V8 => Dialect::V8,
            For::Legacy => Dialect::Legacy,
            For::Priority => Dialect::Priority,
            For::Proposal => Dialect::Proposal,
        }
    }
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let path = disk::file_path(self.input.as_deref().or(self.in_wasm_file.as_deref()));
        for source in self.from.iter().chain(&self.hints_file) {
            let source = disk::file_path(Some(source));
            if path.is_none() && source.is_none() {
                return Err(Usage("the module and the hints cannot both be piped in".into()).into());
            }
        }
        let input = self.open.open(path.unwrap_or("-".as_ref()))?;
        let mut rewriting = Rewriting::new(&input)?;
        self.names.add(&self.open, &mut rewriting)?;
        if !rewriting.binary.is_component() && self.module == Some(0) {
            no_effect::warn(&["module"], "the input is not a component");
        }
        if self.from.is_empty() && !self.set.iter().any(Rule::selects_by_name) {
            no_effect::warn(&["symbols"], "no rule selects by name");
        }
        let (module, dialect) = (self.module, self.dialect.map(For::dialect));
        let symbols =
            self.symbols.as_ref().map(|path| symbols::of_wasm(&self.open, path)).transpose()?;
        let injected =
            rewriting.run(Inject { sources: self.sources()?, module, dialect, symbols })?;
        let mut writer = Writer::new();
        let mut warmed = None;
        if let Some(loader) = &self.warmup {
            let (functions, hot) = (&injected.early[..], &injected.hot[..]);
            let built_ins = injected.built_ins.as_deref();
            let guarded = rewriting.run(WarmUp { functions, hot, built_ins })?;
            warmed = Some((loader, guarded, rewriting.last_growth));
            loader.add_to(&mut writer)?;
        }
        self.save.write(writer, &self.open, &mut rewriting)?;

        let summary = wasm::summarize(&injected.hints);
        message::status(format_args!("{}: {summary}", self.save.name()));
        for Carried { file, found } in &injected.carried {
            message::carried_over(file.as_deref().unwrap_or_default(), found);
        }
        let surprises = surprises::find(&rewriting.binary, &injected.hints);
        surprises.notes.iter().for_each(message::note);
        surprises.warnings.iter().for_each(message::warning);
        match warmed {
            Some((loader, guarded, growth)) => loader.report(&guarded, growth),
            None => summary.engines.into_iter().for_each(message::note),
        }
        Ok(ExitCode::SUCCESS)
    }

    fn sources(&self) -> Result<Vec<Box<dyn Source>>> {
        let Opts { optimize_hot, call_hints, no_branch_hints, .. } = *self;
        let choices = Choices { optimize_hot, call_hints, no_branch_hints };
        let mut sources = Vec::from_iter(hint_files::read(&self.open, &self.from, choices)?);
        if let Some(path) = &self.hints_file {
            let file = self.open.open_raw(path)?;
            sources.push(Box::new(InFile(file.name(), RawBytes(file.bytes().into()))));
        }
        sources.push(Box::new(Rules(self.set.clone())));
        Ok(sources)
    }
}
