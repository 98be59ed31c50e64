//! Refuses a module whose code one of the passes has changed already.

use super::Result;
use crate::model::Problem;
use crate::wasm::{Module, Rewritten};

/// Fails for a module whose code `record` or `--warmup` has changed.
pub fn refuse_derived(module: &Module) -> Result<()> {
    if Rewritten::Instrumented.mark(module).is_some() {
        return Err(Problem::error(
            "the module is instrumented already; name the one it was made from",
        ));
    }
    refuse_guarded(module)
}

pub fn refuse_guarded(module: &Module) -> Result<()> {
    let Some(offset) = Rewritten::Warmed.mark(module) else { return Ok(()) };
    let message = "--warmup has changed the code of the module; start from the one without it";
    Err(Problem::error(message).at(offset))
}
