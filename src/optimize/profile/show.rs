//! A profile as the reports show it.

use super::site::{Fetcher, Thread, ThreadKind};
use super::{Called, Phase, Profile, SiteModule, SiteProfile};
use crate::optimize::Result;
use crate::report::profile::{ModuleRow, Row, tally};
use crate::wasm::{Binary, Findings, Heat};

impl Profile {
    /// `3 of 10 functions ran, in 1 instance`.
    pub fn tally(&self) -> String {
        tally(self.called.len(), self.code.functions, self.instances)
    }

    fn has_phases(&self) -> bool {
        self.called.iter().any(|called| called.phase != Phase::Start)
    }

    /// How many functions first ran in each phase, if any did after the result.
    fn by_phase(&self) -> Option<[usize; 3]> {
        let count = |phase| self.called.iter().filter(|called| called.phase == phase).count();
        self.has_phases().then(|| [Phase::Start, Phase::Frames, Phase::Input].map(count))
    }

    /// A row for each function that ran.
    pub fn rows(&self) -> Vec<Row<'_, &Called>> {
        let has_phases = self.has_phases();
        let rows = self.called.iter().map(|called| Row {
            name: called.name.as_deref(),
            function: called.function,
            phase: has_phases.then(|| called.phase.name()),
            calls: called.calls,
            instructions: called.instructions,
            stored: called,
        });
        rows.collect()
    }
}

impl SiteProfile {
    pub fn rows(&self) -> Vec<ModuleRow> {
        let row = |module: &SiteModule| ModuleRow {
            name: module.name(),
            functions: module.profile.code.functions,
            called_functions: module.profile.called.len(),
            instances: module.profile.instances,
            by_phase: module.profile.by_phase(),
            loading: self.loading(module),
        };
        self.modules.iter().map(row).collect()
    }

    /// The steps by which the module reached its threads.
    fn loading(&self, module: &SiteModule) -> Vec<String> {
        let mut requests = self.pages.iter().flat_map(|page| &page.requests);
        let fetch = requests.find_map(|request| {
            let by = if request.by? == Fetcher::Xhr { "XMLHttpRequest" } else { "fetch" };
            let thread =
                request.thread.as_ref().filter(|_| module.file.as_ref() == Some(&request.file))?;
            Some(format!("{by} in {}", name(thread)))
        });
        let compiles =
            module.compiles.iter().map(|it| format!("{} in {}", it.api, name(&it.thread)));
        let posts = module.posted_to.iter().map(|thread| format!("posted to {}", name(thread)));
        fetch.into_iter().chain(compiles).chain(posts).collect()
    }
}

fn name(thread: &Thread) -> String {
    match (thread.kind, &thread.script) {
        (ThreadKind::Page, _) => "the page".into(),
        (ThreadKind::Frame, _) => "a frame".into(),
        (ThreadKind::Worker, Some(script)) => format!("the worker {script}"),
        (ThreadKind::Worker, None) => "a worker".into(),
        (ThreadKind::SharedWorker, Some(script)) => format!("the shared worker {script}"),
        (ThreadKind::SharedWorker, None) => "a shared worker".into(),
    }
}

impl Heat for SiteProfile {
    fn of(&self, binary: &Binary, findings: &mut Findings) -> Result<Vec<(u32, u64)>> {
        Ok(self.counts_for_report(binary, findings)?.heat().collect())
    }
}
