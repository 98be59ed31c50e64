//! Records every module of a site.
//!
//! `recorder.js` runs first in each page and worker. It sends each module that is about to be
//! compiled to the server, and compiles the instrumented one that it gets back.

mod collector;
mod sources;

use super::driver::Driver;
use super::find::{Executable, Family};
use super::isolation;
use super::options::{Options, PRIVATE_PATH};
use super::stop::{POLL, Waiter};
use super::watch::{Stage, Watch, missing_files};
use crate::optimize::SiteProfile;
use crate::run::Recorded;
use crate::run::server::{Site, Transfer};
use anyhow::Result;
use collector::Collector;
use std::sync::Arc;

/// An instrumented module is larger, so it may pass the size that a page can compile at once. And a worker shares its
/// counters with its page, even in a site that is not isolated.
const FEATURES: &str = "--enable-features=WebAssemblyUnlimitedSyncCompilation,SharedArrayBuffer";

pub(super) fn record(
    options: &Options,
    executable: &Executable,
    site: &Site,
    waiter: &Waiter,
) -> Result<Recorded<SiteProfile>> {
    let collector = Arc::new(Collector::new(Watch::new(options, &PRIVATE_PATH), false));
    let mut flags = options.browser_flags.clone();
    flags.extend((executable.family == Family::Chromium).then(|| FEATURES.into()));
    let (mut visits, mut warnings) = (Vec::new(), Vec::new());
    for _ in 0..options.recorded_visits {
        let server = &options.serve(site, collector.clone(), None)?;
        let mut driver = Driver::launch(executable, &flags, waiter)?;
        driver.new_tab()?;
        driver.run_in_every_frame(&collector.script(&server.endpoint()))?;
        collector.begin();
        let stage = Stage { options, site, server, waiter, is_held_up: &|| collector.is_busy() };
        let reached = collector.watch.visit(&mut driver, &stage)?;
        collector.finish(waiter)?;
        visits.push(reached.transfers);
        warnings.extend(reached.warnings);
    }
    recorded(&collector, options, site, &visits, warnings)
}

/// Serves the site to a person's own browser, until they stop the command.
///
/// `announce` gets the address to open, and `warn` each error of a page as it happens.
pub fn record_by_hand(
    options: &Options,
    site: &Site,
    announce: &dyn Fn(&str),
    warn: &dyn Fn(&str),
) -> Result<Recorded<SiteProfile>> {
    let (options, warning) = isolation::by_hand(options, site);
    warning.inspect(|warning| warn(warning));
    // A page never has a result, so it goes on counting.
    let options = &Options { until: Some("false".into()), ..options };
    Waiter::run(|waiter| {
        let collector = Arc::new(Collector::new(Watch::new(options, &PRIVATE_PATH), true));
        let server = &options.serve(site, collector.clone(), None)?;
        let stage = Stage { options, site, server, waiter, is_held_up: &|| false };
        announce(&server.url(&options.entry));
        while !waiter.is_signalled_within(POLL) {
            collector.watch.errors(&stage).iter().for_each(|error| warn(error));
        }
        collector.finish(waiter)?;
        let transfers = server.transfers_since(0.0);
        let warnings = missing_files(&stage, &transfers);
        recorded(&collector, options, site, &[transfers], warnings)
    })
}

fn recorded(
    collector: &Collector,
    options: &Options,
    site: &Site,
    visits: &[Vec<Transfer>],
    mut warnings: Vec<String>,
) -> Result<Recorded<SiteProfile>> {
    let collected = collector.take();
    let profile = sources::profile(collected, site, &options.hosting, visits, &mut warnings)?;
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(Recorded { profile, warnings, failure: None })
}
