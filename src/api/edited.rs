//! The result of an edit, and the edit that removes hints.

use super::Error;
use crate::model::Problem;
use crate::optimize::hints::Strip;
use crate::optimize::{Pass, Pipeline};
use crate::wasm::likeness::Found;
use crate::wasm::{self, Attachment, Binary, Kind};

/// A module after an [`Injection`](super::Injection) or [`strip`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Edited {
    /// The new file.
    pub bytes: Vec<u8>,
    /// What no longer matches it, such as a source map or a signature, and which hints will do nothing.
    /// Show these to the user.
    pub warnings: Vec<String>,
    /// For each profile or JSON that is of another build, how much of it was found in this one.
    pub found: Vec<Found>,
}

/// A module on its way through the passes.
pub(super) struct Editing<'a> {
    pub binary: Binary<'a>,
    pub warnings: Vec<String>,
    pipeline: Pipeline<'a>,
}

impl<'a> Editing<'a> {
    pub fn new(wasm: &'a [u8]) -> Result<Self, Error> {
        let binary = Binary::parse(wasm).map_err(Error)?;
        Ok(Editing { binary, warnings: Vec::new(), pipeline: Pipeline::new(wasm) })
    }

    pub fn run<P: Pass>(&mut self, pass: P) -> Result<P::Summary, Error> {
        self.pipeline.run(pass).map_err(|refusal| Error(refusal.problem))
    }

    pub fn finish(self) -> Edited {
        let Editing { binary, mut warnings, pipeline } = self;
        let breaks =
            |it: Attachment| it.is_in(&binary) && it.is_broken_by(&binary, pipeline.edit());
        if let Some(url) = wasm::source_map_url(&binary).filter(|_| breaks(Attachment::SourceMap)) {
            let url = if url.starts_with("data:") { "inside the module" } else { url };
            warnings
                .push(format!("the code has moved, so the source map {url} no longer matches it"));
        }
        if breaks(Attachment::Signature) {
            warnings.push("the signature no longer matches; sign the result".into());
        }
        if breaks(Attachment::Dwarf) {
            warnings.push("the DWARF or the build id no longer matches the code".into());
        }
        Edited { bytes: pipeline.bytes().into_owned(), warnings, found: Vec::new() }
    }
}

/// Removes every hint section, even a malformed one. All other bytes stay.
///
/// # Errors
/// If the file is malformed or a relocatable object.
pub fn strip(wasm: &[u8]) -> Result<Edited, Error> {
    strip_only(wasm, &Kind::ALL.map(Kind::name))
}

/// Removes the hint sections of these names, as `hints strip --only` does. `metadata.code.` may be left out.
///
/// ```
/// let plain = wat::parse_str(r#"(module (func i32.const 0 (@metadata.code.branch_hint "\01") br_if 0))"#)?;
/// let hinted = hints::Injection::new().rules(hints::Rules::new().set("all", "eager")?).apply(&plain)?;
/// let stripped = hints::strip_only(&hinted.bytes, &["compilationHints", "compilation_priority"])?;
/// assert_eq!(stripped.bytes, plain);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`strip`], and if a name is not that of a hint section.
pub fn strip_only(wasm: &[u8], sections: &[&str]) -> Result<Edited, Error> {
    let kind = |name: &&str| {
        let known = Kind::ALL.map(Kind::short_name).join(", ");
        Kind::named(name).ok_or_else(|| {
            Error(Problem::error(format!("`{name}` is not a hint section: use {known}")))
        })
    };
    let kinds = sections.iter().map(kind).collect::<Result<Vec<_>, _>>()?;
    let mut editing = Editing::new(wasm)?;
    editing.run(Strip(&kinds))?;
    Ok(editing.finish())
}
