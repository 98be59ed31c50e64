//! Records every module of a site.
//!
//! `recorder.js` runs first in each page and worker. It sends each module that is about to be
//! compiled to the server, and compiles the instrumented one that it gets back.

mod collector;
mod progress;
mod sources;
mod tour;
mod visit;

use super::driver::Driver;
use super::find::{Executable, Family};
use super::guard::Guard;
use super::isolation;
use super::options::{Options, PRIVATE_PATH};
use super::stage::Stage;
use super::stop::{POLL, Waiter};
use super::watch::{Watch, missing_files};
use crate::optimize::SiteProfile;
use crate::run::Recorded;
use crate::run::server::Site;
use anyhow::Result;
use collector::Collector;
use serde_json::Value;
use sources::Sent;
use std::sync::Arc;
use visit::Visit;

/// An instrumented module is larger, so it may pass the size that a page can compile at once. And a worker shares its
/// counters with its page, even in a site that is not isolated.
const FEATURES: &str = "--enable-features=WebAssemblyUnlimitedSyncCompilation,SharedArrayBuffer";

const UNANSWERED: &str =
    "the page stopped answering the recording's own input, so later visits were made without it";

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
    // Only Chromium lets the guard see the requests of every thread.
    let mut may_tour = executable.family == Family::Chromium;
    let mut number = 0;
    while number < options.recorded_visits {
        // Input may change what a page runs as it is left, so the last of several visitors only looks.
        let tours = may_tour && (number == 0 || number + 1 < options.recorded_visits);
        let server = &options.serve(site, collector.clone(), None)?;
        let mut driver = Driver::launch(executable, &flags, waiter)?;
        let guard = match tours {
            true => Some(Guard::with_new_tab(&mut driver, server)?),
            false => driver.new_tab().map(|()| None)?,
        };
        driver.run_in_every_frame(&collector.script(&server.endpoint()))?;
        collector.begin();
        let stage = &Stage { options, site, server, waiter, is_held_up: &|| collector.is_busy() };
        let reached = collector.watch.visit(&mut driver, stage)?;
        let mut visit = Visit { collector: &collector, driver: &mut driver, stage };
        warnings.extend(reached.warnings.into_iter().chain(visit.look_and_act()?));
        let all = server.transfers_since(0.0);
        if let Some(guard) = guard
            && !visit.tour(&guard, number)?
        {
            drop(driver);
            collector.forget_visit();
            warnings.push(UNANSWERED.into());
            may_tour = false;
            continue;
        }
        visit.leave()?;
        visits.push(Sent { before_result: reached.transfers, all });
        number += 1;
    }
    recorded(&collector, options, site, &visits, warnings)
}

/// Calls a method of `recorder.js` in the top page.
fn in_page(driver: &mut Driver, call: &str) -> Result<Value> {
    driver.evaluate(&format!("globalThis[Symbol.for('hints.site')].{call}"))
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
        collector.finish(&mut || waiter.sleep(POLL))?;
        let transfers = server.transfers_since(0.0);
        let warnings = missing_files(&stage, &transfers);
        recorded(
            &collector,
            options,
            site,
            &[Sent { before_result: transfers.clone(), all: transfers }],
            warnings,
        )
    })
}

fn recorded(
    collector: &Collector,
    options: &Options,
    site: &Site,
    visits: &[Sent],
    mut warnings: Vec<String>,
) -> Result<Recorded<SiteProfile>> {
    let collected = collector.take();
    let profile = sources::profile(collected, site, &options.hosting, visits, &mut warnings)?;
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(Recorded { profile, warnings, failure: None })
}
