//! What `hints check` finds.

use crate::model::{Problem, Want};
use crate::wasm::{self, Extras};
use std::fmt;

/// Something that is wrong with a module or its hints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding(Problem);

impl Finding {
    /// Whether engines refuse the module or drop some of its hints. Any other finding is a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// Where in the file it is, if it is at one place.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// What is wrong, without the offset. The wording may change.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Validates a module or a component and its hints, as `hints check` does. The errors come first.
///
/// ```
/// let wasm = wat::parse_str(r#"(module (func (@metadata.code.branch_hint "\01") nop))"#)?;
/// let findings = hints::check(&wasm);
/// assert!(findings[0].is_error());
/// assert!(findings[0].message().contains("not an `if` or a `br_if`"));
/// assert_eq!(hints::check(&hints::strip(&wasm)?.bytes), []);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub fn check(wasm: &[u8]) -> Vec<Finding> {
    let model = wasm::describe(wasm, Want::Check, &Extras::default());
    model.map_or_else(|error| vec![error], |it| it.problems).into_iter().map(Finding).collect()
}
