//! Times visits, each in a browser of its own.

use super::driver::Driver;
use super::find::{Executable, Family};
use super::options::{Options, PRIVATE_PATH};
use super::probe::{self, Frozen, Shown};
use super::stage::Stage;
use super::stop::{POLL, Waiter};
use super::trace;
use super::watch::{Reached, Watch};
use crate::model::bench::Timeline;
use crate::run::server::{self, Compressor, Site, Transfer};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a first visit stays after its last download. V8 writes its code cache two seconds
/// after it has last optimized a function.
const STAY: Duration = Duration::from_secs(3);
/// Downloads are over once the link has been idle for this long, since one may start the next.
const QUIET: Duration = Duration::from_secs(1);
/// A page that asks for a file more often than this is polling, and will never be done.
const MAX_REQUESTS: usize = 3;
const WASM_ERRORS: [&str; 3] = ["RuntimeError", "LinkError", "CompileError"];

#[derive(Default)]
pub struct Visit {
    /// From the start of the navigation to the result.
    pub ms: f64,
    /// How much the server sent in that time, without headers.
    pub bytes: u64,
    /// What it was sending then.
    pub downloads: Option<Timeline>,
    /// Page errors that were ignored, and missing files.
    pub warnings: Vec<String>,
    pub shown: Option<Shown>,
    /// This needs a visit that ends with a click.
    pub frozen: Option<Frozen>,
    /// Page errors after the result.
    pub later_errors: Vec<String>,
    /// These two need a visit that stays.
    pub all_bytes: Option<u64>,
    pub service_workers: Option<String>,
}

pub struct Timing {
    /// The name and version of the browser.
    pub browser: String,
    /// With empty caches.
    pub first: Visit,
    /// In a new tab of the same browser, after the first has had time to fill the caches.
    pub repeat: Option<Visit>,
}

impl Visit {
    /// Goes as far as the third frame after the result.
    fn make(driver: &mut Driver, watch: &Watch, stage: &Stage) -> Result<Self> {
        let reached = watch.visit(driver, stage)?;
        let shown = probe::shown(driver)?;
        let downloads = Some(trace::timeline(&reached, &[]));
        let Reached { start, end, transfers, warnings, .. } = reached;
        let bytes = transfers.iter().map(|transfer| transfer.bytes_before(end)).sum();
        Ok(Visit { ms: end - start, bytes, downloads, warnings, shown, ..Visit::default() })
    }

    /// From the start of the navigation to the third frame after the result.
    pub fn usable_ms(&self) -> Option<f64> {
        self.shown.as_ref().map(|shown| self.ms + shown.frames_ms)
    }

    /// The same, or the time to the result if the page left before that frame.
    pub fn wait_ms(&self) -> f64 {
        self.usable_ms().unwrap_or(self.ms)
    }
}

#[derive(Clone)]
pub struct Timer {
    pub options: Options,
    pub executable: Executable,
    pub compressor: Arc<Compressor>,
}

impl Timer {
    /// Ends with a click. Its guard is never lowered, so nothing can follow in the same browser.
    pub fn click(&self, site: &Site, waiter: &Waiter) -> Result<Timing> {
        self.undisturbed(site, waiter, |driver, watch, stage, _| {
            let guard = probe::new_tab(driver, Some(stage.server))?;
            let mut first = Visit::make(driver, watch, stage)?;
            if let (Some(guard), Some(_)) = (guard, &first.shown) {
                first.frozen = probe::click(driver, &guard)?;
            }
            first.later_errors = watch.errors(stage);
            // Any other error may be that of a request which the guard has stopped.
            first.later_errors.retain(|it| WASM_ERRORS.iter().any(|name| it.contains(name)));
            Ok(Timing { browser: driver.version.clone(), first, repeat: None })
        })
    }

    /// Adds what a click shows, in one more visit, to a timing that had none.
    pub fn add_click(&self, site: &Site, timing: &mut Timing, waiter: &Waiter) -> Result<()> {
        let clicked = self.click(site, waiter)?.first;
        timing.first.frozen = clicked.frozen;
        timing.first.later_errors.extend(clicked.later_errors);
        Ok(())
    }

    /// Waits for all downloads with no input, and makes a repeat visit.
    pub fn stay(&self, site: &Site, waiter: &Waiter) -> Result<Timing> {
        self.undisturbed(site, waiter, |driver, watch, stage, is_disturbed| {
            probe::new_tab(driver, None)?;
            let (mut first, mut repeat) = (Visit::make(driver, watch, stage)?, None);
            self.finish_downloads(stage, QUIET)?;
            if !is_disturbed() {
                first.service_workers = probe::service_workers(driver)?;
                self.finish_downloads(stage, STAY - QUIET)?;
                let sent = stage.server.transfers_since(0.0);
                first.all_bytes = Some(sent.iter().map(|it| it.bytes_before(f64::INFINITY)).sum());
                first.later_errors = watch.errors(stage);
                probe::new_tab(driver, None)?;
                repeat = Some(Visit::make(driver, watch, stage)?);
            }
            Ok(Timing { browser: driver.version.clone(), first, repeat })
        })
    }

    /// Makes one first visit, only to see that it reaches its result. Gives its warnings.
    pub fn try_out(&self, site: &Site, waiter: &Waiter) -> Result<Vec<String>> {
        self.undisturbed(site, waiter, |driver, watch, stage, _| {
            probe::new_tab(driver, None)?;
            Ok(watch.visit(driver, stage)?.warnings)
        })
    }

    /// One first visit in detail. Tracing slows a visit, so this one is no part of any timing.
    pub fn timeline(&self, site: &Site, waiter: &Waiter) -> Result<Timeline> {
        self.undisturbed(site, waiter, |driver, watch, stage, _| {
            probe::new_tab(driver, None)?;
            if self.executable.family != Family::Chromium {
                return Ok(trace::timeline(&watch.visit(driver, stage)?, &[]));
            }
            driver.start_trace(&trace::CATEGORIES)?;
            let reached = watch.visit(driver, stage)?;
            Ok(trace::timeline(&reached, &driver.end_trace()?))
        })
    }

    /// Does `work` in a fresh browser, and again for as long as it had to wait for the compressor.
    fn undisturbed<T>(
        &self,
        site: &Site,
        waiter: &Waiter,
        work: impl Fn(&mut Driver, &Watch, &Stage, &dyn Fn() -> bool) -> Result<T>,
    ) -> Result<T> {
        let Timer { options, executable, compressor } = self;
        loop {
            let watch = Arc::new(Watch::new(options, &PRIVATE_PATH));
            let server = &options.serve(site, watch.clone(), Some(compressor.clone()))?;
            let mut driver = Driver::launch(executable, &options.browser_flags, waiter)?;
            while compressor.is_busy() {
                waiter.sleep(POLL)?;
            }
            let misses = compressor.misses();
            let is_disturbed = || compressor.misses() > misses;
            let stage =
                Stage { options, site, server, waiter, is_held_up: &|| compressor.is_busy() };
            let result = work(&mut driver, &watch, &stage, &is_disturbed)?;
            if !is_disturbed() {
                return Ok(result);
            }
        }
    }

    /// Waits for what the page downloads after its result, as a visitor's cache would hold it too.
    fn finish_downloads(&self, stage: &Stage, quiet: Duration) -> Result<()> {
        let deadline = Instant::now() + self.options.timeout;
        let quiet_ms = quiet.as_secs_f64() * 1e3 + f64::from(self.options.link.latency_ms);
        let mut last = server::now();
        while server::now() < last + quiet_ms && Instant::now() < deadline {
            stage.waiter.sleep(5 * POLL)?;
            last = match (stage.is_held_up)() {
                true => server::now(),
                false => last.max(last_download(&stage.server.transfers_since(0.0))),
            };
        }
        Ok(())
    }
}

/// When the link was last used, other than by polling.
fn last_download(transfers: &[Transfer]) -> f64 {
    let mut requests = HashMap::new();
    let downloads = transfers.iter().filter(|transfer| {
        *requests.entry(&transfer.file).and_modify(|count| *count += 1).or_insert(1) <= MAX_REQUESTS
    });
    downloads.map(|it| it.pieces.last().map_or(it.asked, |piece| piece.0)).fold(0.0, f64::max)
}
