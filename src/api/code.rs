//! What the code of a module is, and what it needs.

use super::{Error, Profile};
use crate::model::Problem;
use crate::wasm::{self, Binary, Choice, Extras};
use std::sync::Arc;

/// The proposals that a module or a component uses, sorted and spelled as for `wasm-tools validate --features`.
///
/// ```
/// let wasm = wat::parse_str("(module (func return_call 0))")?;
/// assert_eq!(hints::features(&wasm)?, ["tail-call"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If it is not valid with any proposals.
pub fn features(wasm: &[u8]) -> Result<Vec<String>, Error> {
    let binary = Binary::parse(wasm).map_err(Error)?;
    wasm::features::used(&binary).map(wasm::features::names).map_err(Error)
}

/// The selected functions as `hints disasm` prints them: with the offset of each instruction, the
/// hints, and the counts of a profile. The selector is as in [`Rules::set`](super::Rules::set).
///
/// ```
/// let wasm = wat::parse_str("(module (func $main nop) (func $fail unreachable))")?;
/// let text = hints::disassemble(&wasm, "fail", None)?;
/// assert!(text.contains("unreachable") && !text.contains("nop"));
/// assert!(hints::disassemble(&wasm, "missing", None).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the file or a selected function is malformed, nothing is selected, or the profile does not fit.
pub fn disassemble(
    wasm: &[u8],
    selector: &str,
    profile: Option<&Profile>,
) -> Result<String, Error> {
    let choice = Choice {
        functions: Some(selector.parse().map_err(Error)?),
        profile: profile.map(|profile| Arc::new(profile.0.clone()) as _),
        ..Choice::default()
    };
    let model =
        wasm::render(wasm, "code", &Extras { choice, ..Extras::default() }).map_err(Error)?;
    if let Some(error) = model.problems.into_iter().find(Problem::is_error) {
        return Err(Error(error));
    }
    let text = model.text.filter(|text| !text.is_empty());
    text.ok_or_else(|| Error(Problem::error(format!("`{selector}` matches no function"))))
}
