//! The gain of eager hints with no engine flag.
//!
//! V8 compiles a function at its first call, for all instances of the module. So each function to
//! warm gets a guard that returns at once while a flag is set, and an added export calls them so.
//! The loader does that on an instance of its own, whose imports come from a module of stand-ins.
//! The guard of a hot function can also run a loop, long enough for V8 to optimize the function.

mod built_ins;
mod guards;
mod stand_ins;
mod values;

pub use built_ins::{BuiltIn, possible as possible_built_ins};

use super::derived::refuse_guarded;
use super::follow::Numbering;
use super::pipeline::{Change, Pass, Refusal};
use crate::model::Problem;
use crate::report::counted;
use crate::wasm::encode;
use crate::wasm::rewritten::WARM_UP as NAME;
use crate::wasm::{Binary, Module};
use crate::wasm::{Extension, Spaces};
use stand_ins::StandIns;
use wasm_encoder::{ExportKind, SectionId};

/// The same for every module, since all that is particular to one is inside it.
pub const LOADER: &str = concat!(include_str!("loader.mjs"), "\n", include_str!("prepare.js"));
pub const LOADER_TYPES: &str = include_str!("loader.d.mts");
/// A classic worker that takes one message, `{module, share, shares}`, and does that share of the
/// loader's work. It raises no error, posts one message when it is done, and closes itself.
pub const WORKER: &str = concat!(include_str!("worker.js"), "\n", include_str!("prepare.js"));

pub struct Guarded {
    pub warmed: u64,
    /// Those of them that the warm-up also has optimized.
    pub optimized: u64,
    /// Functions that are too large for a guard, or take an argument that cannot be made up.
    pub left_out: u64,
    /// Whether the loader's instance cannot help running the start function.
    pub runs_start: bool,
    /// With no word on which imports are built-in functions: those that may be, as `module.name`.
    pub possible_built_ins: Vec<String>,
}

impl Guarded {
    pub fn warnings(&self) -> Vec<String> {
        let start = "the module imports no memory by which its start function could tell a warm-up, \
                     so that runs in the worker too, with imports that do nothing; if it traps there, \
                     warmUp() gives false";
        let built_ins = self.possible_built_ins.first().map(|first| {
            format!(
                "the warm-up makes calls of built-in imports, such as Math.sqrt, many times slower \
                 unless it knows of them, and by type that may hold for {}, such as {first}; a new \
                 profile from `hints record` tells it",
                counted(self.possible_built_ins.len() as u64, "import"),
            )
        });
        self.runs_start.then(|| start.into()).into_iter().chain(built_ins).collect()
    }
}

pub fn is_guarded(module: &Module) -> bool {
    module.custom(NAME).is_some()
}

/// Prepares a module for the loader.
#[derive(Default)]
pub struct WarmUp<'a> {
    /// The functions to compile, in this order.
    pub functions: &'a [u32],
    /// Those of them to optimize afterwards, the hottest first.
    pub hot: &'a [u32],
    /// The imports that are built-in functions, if a run has shown that.
    pub built_ins: Option<&'a [BuiltIn]>,
}

impl Pass for WarmUp<'_> {
    type Summary = Guarded;

    fn run(self, binary: &Binary) -> Result<(Change, Guarded), Refusal> {
        let WarmUp { functions, hot, built_ins } = self;
        if functions.is_empty() {
            return Err(Problem::error(
                "no function is hinted eager, so there is nothing to warm up",
            )
            .into());
        }
        let module = crate::wasm::core_module(binary)?;
        refuse_guarded(module)?;
        let spaces = Spaces::read(module)?;
        let mut extension = Extension::new(&spaces);
        let guards = guards::add(&mut extension, functions, hot)?;
        extension.exports.export(NAME, ExportKind::Func, guards.warm);
        let places = guards.blocks.len() + guards.hot;
        let stand_ins = StandIns::new(binary, &spaces, places, built_ins.unwrap_or_default())?;

        let mut splices = Vec::from_iter(stand_ins.skip_start(&mut extension)?);
        let runs_start = splices.is_empty() && module.section(SectionId::Start).is_some();
        let appending = Numbering::appending(module, extension.added_functions() as u32);
        splices.extend(extension.into_splices()?);
        let end = module.range.end;
        splices.push(encode::custom_section(end..end, NAME, &stand_ins.bytes));
        let summary = Guarded {
            warmed: guards.blocks.len() as u64,
            optimized: guards.hot as u64,
            left_out: (functions.len() - guards.blocks.len()) as u64,
            runs_start,
            possible_built_ins: possible_built_ins(&spaces)
                .filter(|_| built_ins.is_none())
                .map(|import| format!("{}.{}", import.module, import.name))
                .collect(),
        };
        Ok((
            Change::of_code(splices, Numbering { new_blocks: guards.blocks, ..appending }),
            summary,
        ))
    }
}
