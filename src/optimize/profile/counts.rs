//! A profile as `disasm` shows it beside the code.

use super::{Branch, CallSite, Called, SiteProfile};
use crate::model::code::{Count, Reached, Runs};
use crate::optimize::Result;
use crate::wasm::{Binary, Counted, Counts, Findings};
use std::collections::HashMap;

impl Counts for SiteProfile {
    fn of(
        &self,
        binary: &Binary,
        findings: &mut Findings,
    ) -> Result<(usize, HashMap<u32, Counted>)> {
        let profile = self.counts_for_report(binary, findings)?;
        Ok((profile.position_in(binary)?, profile.called.iter().map(counted).collect()))
    }
}

fn counted(called: &Called) -> (u32, Counted) {
    let branches = called.branches.iter().map(|&Branch(at, yes, no)| (at, Count::Branch(yes, no)));
    let calls = called.call_sites.iter().map(|CallSite(at, runs, targets)| {
        let reached = |&(function, times)| Reached { function, name: None, times };
        (*at, Count::Call(*runs, targets.iter().map(reached).collect()))
    });
    let runs = Runs { calls: called.calls, instructions: called.instructions };
    (called.function, Counted { runs, sites: branches.chain(calls).collect() })
}
