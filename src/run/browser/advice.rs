//! Works out the most that `hints` could gain on a site.

use crate::model::bench::{Advice, Link, ModuleUse, Timeline};
use crate::optimize::profile::Phase;
use crate::optimize::{SiteModule, SiteProfile};
use crate::run::server::{Site, brotli};
use crate::wasm::Binary;
use anyhow::{Context, Result};
use std::collections::HashSet;

pub fn advise(
    site: &Site,
    profile: &SiteProfile,
    timeline: &Timeline,
    visit_ms: f64,
    link: Link,
) -> Result<Advice> {
    let mut modules = Vec::new();
    for module in &profile.modules {
        let unused_bytes = module.file.as_ref().map(|file| {
            let stored = site.recorded(file).context("it has gone")?;
            let sent = profile.urls_of(file).map(|url| timeline.bytes_of(url)).max();
            // A file that the site has compressed itself may be smaller than brotli makes it here.
            anyhow::Ok(
                (unused_share(module, &stored.decoded()?)? * sent.unwrap_or(0) as f64) as u64,
            )
        });
        modules.push(ModuleUse {
            name: module.name(),
            functions: module.profile.code.functions.into(),
            called_functions: module.profile.called.len() as u64,
            unused_bytes: unused_bytes.transpose().with_context(|| module.name())?,
        });
    }
    Ok(Advice::new(modules, timeline, visit_ms, link))
}

/// The share of the compressed module that is custom sections and functions that did not run.
fn unused_share(module: &SiteModule, bytes: &[u8]) -> Result<f64> {
    let binary = Binary::parse(bytes)?;
    let parsed = &binary.modules[0];
    let called = module.profile.called.iter().filter(|called| called.phase != Phase::Input);
    let called: HashSet<_> = called.map(|called| called.function).collect();
    let mut needed = Vec::new();
    for section in parsed.sections.iter().filter(|section| section.name.is_none()) {
        if section.id != wasm_encoder::SectionId::Code as u8 {
            needed.extend(section.payload);
        }
    }
    for (function, body) in parsed.functions.clone().zip(parsed.bodies()?) {
        if called.contains(&function) {
            needed.extend(body.as_bytes());
        }
    }
    Ok((1.0 - brotli(&needed).len() as f64 / brotli(bytes).len() as f64).max(0.0))
}
