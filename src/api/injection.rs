//! Writes hints from any source.

use super::edited::{Edited, Editing};
use super::instruction::{InstructionHint, Instructions};
use super::{Error, Profile, Rules};
use crate::model::Problem;
use crate::optimize::hints::{Inject, RawBytes, Source};
use crate::optimize::plan::{Choices, Profiles};
use crate::optimize::surprises;
use crate::optimize::warmup::{self, WarmUp};
use crate::wasm::{self, Dialect, Listing, Site};
use std::sync::Arc;

/// The ES module whose `warmUp(module)` compiles the functions that [`Injection::warm_up`] has prepared.
pub const WARM_UP_SCRIPT: &str = warmup::LOADER;
/// Its types for TypeScript.
pub const WARM_UP_TYPES: &str = warmup::LOADER_TYPES;

/// The names of the functions of a stripped module.
#[derive(Clone, Debug)]
pub struct Symbols(Arc<wasm::Symbols>);

impl Symbols {
    /// Reads a symbol map of Emscripten or Unity, or the module as it was before it was stripped.
    ///
    /// # Errors
    /// If the file is none of these, or names no function.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self, Error> {
        wasm::Symbols::parse(file.as_ref()).map(|it| Symbols(it.into())).map_err(Error)
    }
}

/// All that `hints inject` can be told.
///
/// The hints start from the profiles or from the JSON. Rules and hints on instructions then win over
/// those, and a later one over an earlier one.
///
/// ```no_run
/// use hints::{Injection, Profile, Rules};
/// use std::fs;
///
/// let hinted = Injection::new()
///     .profile(Profile::parse(fs::read("app.profile")?)?)
///     .optimize_hot(true)
///     .rules(Rules::new().set("*::panic*", "lazy")?)
///     .apply(&fs::read("app.wasm")?)?;
/// fs::write("fast.wasm", hinted.bytes)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is written before `apply`"]
pub struct Injection {
    profiles: Vec<Profile>,
    optimize_hot: bool,
    call_hints: bool,
    no_branch_hints: bool,
    json: Option<String>,
    legacy_bytes: Option<Vec<u8>>,
    rules: Rules,
    instructions: Vec<(Site, InstructionHint)>,
    symbols: Option<Symbols>,
    module: Option<usize>,
    dialect: Option<Dialect>,
    warm_up: bool,
}

impl Injection {
    /// No hints yet.
    pub fn new() -> Self {
        Injection::default()
    }

    /// Makes each function that ran eager, in the order of first calls, and hints the branches that
    /// nearly always went one way. Several profiles merge, and each may be of an earlier build.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profiles.push(profile);
        self
    }

    /// Whether a profile also has its hottest functions optimized early. It is off by default.
    pub fn optimize_hot(self, on: bool) -> Self {
        Injection { optimize_hot: on, ..self }
    }

    /// Whether it does that, and also says how often their calls run and where they go. It is off by default.
    pub fn call_hints(self, on: bool) -> Self {
        Injection { call_hints: on, ..self }
    }

    /// Whether a profile gives branch hints. It is on by default.
    pub fn branch_hints(self, on: bool) -> Self {
        Injection { no_branch_hints: !on, ..self }
    }

    /// Takes the hints from the JSON of [`read_json`](super::read_json) or of `hints read`.
    pub fn json(self, text: impl Into<String>) -> Self {
        Injection { json: Some(text.into()), ..self }
    }

    /// Takes the legacy section from one raw byte for each declared function, as `hints inject -x` does.
    pub fn legacy_bytes(self, bytes: impl Into<Vec<u8>>) -> Self {
        Injection { legacy_bytes: Some(bytes.into()), ..self }
    }

    /// Adds rules after any earlier ones.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules.0.0.extend(rules.0.0);
        self
    }

    /// Hints the instruction at this offset of the function with this index, which counts imports.
    /// The module keeps its hints on other instructions, unless a profile or the JSON replaces them.
    ///
    /// ```
    /// use hints::{Injection, InstructionHint};
    ///
    /// // The body has one byte for its locals and two for `local.get`.
    /// let plain = wat::parse_str("(module (func (param i32) local.get 0 if unreachable end))")?;
    /// let hinted = Injection::new().instruction(0, 3, InstructionHint::Unlikely).apply(&plain)?;
    /// assert_eq!(hints::read(&hinted.bytes)?[0].instructions, [(3, InstructionHint::Unlikely)]);
    ///
    /// assert!(Injection::new().instruction(0, 1, InstructionHint::Likely).apply(&plain).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn instruction(mut self, function: u32, offset: u32, hint: InstructionHint) -> Self {
        self.instructions.push((Site { function, offset }, hint));
        self
    }

    /// Has rules, profiles and the JSON find the functions of a stripped module by these names.
    pub fn symbols(self, symbols: Symbols) -> Self {
        Injection { symbols: Some(symbols), ..self }
    }

    /// In a component, applies rules, raw bytes and hints on instructions to this core module only,
    /// counting from 0.
    pub fn module(self, position: usize) -> Self {
        Injection { module: Some(position), ..self }
    }

    /// Chooses the sections to write. By default they are those of [`Dialect::V8`], or those that the
    /// JSON was read from.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Injection { dialect: Some(dialect), ..self }
    }

    /// Whether to make the hints work with no engine flag, as `hints inject --warmup` does. That puts a
    /// guard in each eager function, for [`WARM_UP_SCRIPT`] to call. It is off by default.
    pub fn warm_up(self, on: bool) -> Self {
        Injection { warm_up: on, ..self }
    }

    /// Writes the hints into a module or a component, in place of any sections of the same kinds.
    /// All other bytes stay, except with a warm-up.
    ///
    /// # Errors
    /// If the file is malformed or a relocatable object, a selector matches no function, a profile or
    /// the JSON does not fit, or a hint is on an instruction that cannot have it.
    pub fn apply(&self, wasm: &[u8]) -> Result<Edited, Error> {
        let (module, dialect, mut editing) = (self.module, self.dialect, Editing::new(wasm)?);
        let symbols = self.symbols.as_ref().map(|symbols| symbols.0.clone());
        let injected =
            editing.run(Inject { sources: self.sources()?, module, dialect, symbols })?;
        let surprises = surprises::find(&editing.binary, &injected.hints).warnings;
        editing.warnings.extend(surprises.iter().map(Problem::to_string));
        if self.warm_up {
            let (functions, hot) = (&injected.early[..], &injected.hot[..]);
            let guarded =
                editing.run(WarmUp { functions, hot, built_ins: injected.built_ins.as_deref() })?;
            editing.warnings.extend(guarded.warnings());
        }
        let found = injected.carried.iter().map(|carried| carried.found).collect();
        Ok(Edited { found, ..editing.finish() })
    }

    fn sources(&self) -> Result<Vec<Box<dyn Source>>, Error> {
        let Injection { optimize_hot, call_hints, no_branch_hints, .. } = *self;
        let choices = Choices { optimize_hot, call_hints, no_branch_hints };
        let mut sources = Vec::<Box<dyn Source>>::new();
        if !self.profiles.is_empty() {
            let named = |(number, it): (u32, &Profile)| (format!("profile {number}"), it.0.clone());
            sources
                .push(Box::new(Profiles((1..).zip(&self.profiles).map(named).collect(), choices)));
        }
        if let Some(text) = &self.json {
            sources.push(Box::new(
                Listing::from_json(text.trim_start_matches('\u{feff}')).map_err(Error)?,
            ));
        }
        if let Some(bytes) = &self.legacy_bytes {
            sources.push(Box::new(RawBytes(bytes.clone())));
        }
        if sources.len() > 1 {
            let message = "profiles, the JSON and raw bytes each give all the hints; choose one";
            return Err(Error(Problem::error(message)));
        }
        sources.push(Box::new(self.rules.0.clone()));
        if !self.instructions.is_empty() {
            sources.push(Box::new(Instructions(self.instructions.clone())));
        }
        Ok(sources)
    }
}

/// Writes the sections of `dialect` from rules alone. It is short for an [`Injection`].
///
/// # Errors
/// If the file is malformed or a relocatable object, or a selector matches no function.
pub fn inject(wasm: &[u8], rules: &Rules, dialect: Dialect) -> Result<Edited, Error> {
    Injection::new().rules(rules.clone()).dialect(dialect).apply(wasm)
}
