//! Lets a pass know the functions of a stripped module by name.

use super::pipeline::{Change, Pass, Refusal};
use crate::model::Problem;
use crate::wasm::{Binary, Findings, Symbols};

/// Runs a pass as if the module had the names of these symbols. They are not written into it.
pub struct WithSymbols<'a, P>(pub Option<&'a Symbols>, pub P);

impl<P: Pass> Pass for WithSymbols<'_, P> {
    /// With a warning if the symbols may be stale.
    type Summary = (P::Summary, Vec<Problem>);

    fn run(self, binary: &Binary) -> Result<(Change, Self::Summary), Refusal> {
        let (WithSymbols(symbols, pass), mut findings) = (self, Findings::default());
        let (change, summary) = match symbols {
            None => pass.run(binary)?,
            Some(symbols) => {
                let named = Binary::parse(binary.bytes)?;
                symbols.apply(&named, &mut findings)?;
                pass.run(&named)?
            }
        };
        Ok((change, (summary, findings.into_problems())))
    }
}
