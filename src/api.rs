//! The public face of the crate. Its types are opaque, so that the inside can change.

use crate::model::Problem;
use crate::optimize::hints::{Inject, Strip};
use crate::optimize::{Pass, Pipeline};
use crate::wasm::{self, Attachment, Binary, Dialect, Effect, Findings, Kind, Rule};
use std::fmt;

/// Why a module or a rule was refused.
#[derive(Debug)]
pub struct Error(Problem);

impl Error {
    /// Where in the module the flaw is, if it is in the module.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Which functions get which hint. Where several rules match a function, the last one wins.
#[derive(Clone, Debug, Default)]
pub struct Rules(wasm::Rules);

impl Rules {
    /// No rules.
    pub fn new() -> Self {
        Rules::default()
    }

    /// Reads the rules file that `hints inject --from` takes.
    ///
    /// ```
    /// let rules = hints::Rules::from_toml(r#"
    ///     version = 1
    ///
    ///     [[rule]]
    ///     select = ["main", "parse_*"]
    ///     hint = "eager"
    /// "#)?;
    /// # Ok::<(), hints::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        wasm::Rules::from_toml(text).map(Rules).map_err(Error)
    }

    /// Adds a rule, as `hints inject --set SELECTOR=HINT` does.
    ///
    /// A selector is `all`, an index, a range such as `10-20`, or a name with `*` and `?`. A hint is
    /// `eager`, `optimize`, `lazy` or `default`, or exact fields such as `compilation_priority=2`.
    ///
    /// ```
    /// let rules = hints::Rules::new().set("all", "eager")?.set("*::fmt", "lazy")?;
    /// assert!(rules.set("main", "fast").is_err());
    /// # Ok::<(), hints::Error>(())
    /// ```
    pub fn set(mut self, selector: &str, hint: &str) -> Result<Self, Error> {
        self.0.0.push(Rule::new(selector, hint).map_err(Error)?);
        Ok(self)
    }
}

/// A function that has a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Which core module of a component it is in, in the order of the file; 0 for a plain module.
    pub module: usize,
    /// Its index, counting imported functions.
    pub index: u32,
    /// From the name section, else from an export; demangled.
    pub name: Option<String>,
    /// The most that an engine does with it before its first call.
    pub effect: Effect,
    /// All its hints, for people. The wording may change.
    pub description: String,
}

/// A module after [`inject`] or [`strip`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Edited {
    /// The new file.
    pub bytes: Vec<u8>,
    /// What no longer matches it, such as a source map or a signature. Show these to the user.
    pub warnings: Vec<String>,
}

impl Edited {
    fn by(pass: impl Pass, wasm: &[u8]) -> Result<Self, Error> {
        let mut pipeline = Pipeline::new(wasm);
        pipeline.run(pass).map_err(|refusal| Error(refusal.problem))?;
        let binary = Binary::parse(wasm).map_err(Error)?;
        let breaks =
            |it: Attachment| it.is_in(&binary) && it.is_broken_by(&binary, pipeline.edit());
        let mut warnings = Vec::new();
        if let Some(url) = wasm::source_map_url(&binary).filter(|_| breaks(Attachment::SourceMap)) {
            let url = if url.starts_with("data:") { "inside the module" } else { url };
            warnings
                .push(format!("the code has moved, so the source map {url} no longer matches it"));
        }
        if breaks(Attachment::Signature) {
            warnings.push("the signature no longer matches; sign the result".into());
        }
        Ok(Edited { bytes: pipeline.bytes().into_owned(), warnings })
    }
}

/// Lists the hinted functions of a module or a component.
///
/// # Errors
/// If the file is malformed, or has a hint section that an engine would refuse or drop.
pub fn read(wasm: &[u8]) -> Result<Vec<Function>, Error> {
    let binary = Binary::parse(wasm).map_err(Error)?;
    let mut findings = Findings::default();
    let mut functions = Vec::new();
    for (position, module) in binary.modules.iter().enumerate() {
        let hints = wasm::decode(module, &mut findings);
        functions.extend(hints.hinted().map(|index| Function {
            module: position,
            index,
            name: module.names().get(index).map(String::from),
            effect: hints.get(index).effect(),
            description: hints.words(index),
        }));
    }
    findings.into_result().map(|()| functions).map_err(Error)
}

/// Writes the sections of `dialect`, in place of any of the same kinds. All other bytes stay.
///
/// # Errors
/// If the file is malformed or a relocatable object, or a selector matches no function.
pub fn inject(wasm: &[u8], rules: &Rules, dialect: Dialect) -> Result<Edited, Error> {
    let sources = vec![Box::new(rules.0.clone()) as _];
    Edited::by(Inject { sources, module: None, dialect: Some(dialect) }, wasm)
}

/// Removes every hint section, even a malformed one. All other bytes stay.
///
/// # Errors
/// If the file is malformed or a relocatable object.
pub fn strip(wasm: &[u8]) -> Result<Edited, Error> {
    Edited::by(Strip(&Kind::ALL), wasm)
}
