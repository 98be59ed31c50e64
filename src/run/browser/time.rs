//! Times visits, each in a browser of its own.

use super::driver::Driver;
use super::find::{Executable, Family};
use super::options::{Options, PRIVATE_PATH};
use super::stop::{POLL, Waiter};
use super::trace;
use super::watch::{Reached, Stage, Watch};
use crate::model::bench::Timeline;
use crate::run::server::{Compressor, Site};
use anyhow::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a first visit stays after its last download. V8 writes its code cache two seconds
/// after it has last optimized a function.
const STAY: Duration = Duration::from_secs(3);

/// From the start of the navigation to the result.
pub struct Visit {
    pub ms: f64,
    /// How much the server sent in that time, without headers.
    pub bytes: u64,
    /// Page errors that were ignored, and missing files.
    pub warnings: Vec<String>,
}

pub struct Timing {
    /// The name and version of the browser.
    pub browser: String,
    /// With empty caches.
    pub first: Visit,
    /// In a new tab of the same browser, after the first has had time to fill the caches.
    pub repeat: Option<Visit>,
}

impl From<Reached> for Visit {
    fn from(Reached { start, end, transfers, warnings }: Reached) -> Self {
        let bytes = transfers.iter().map(|transfer| transfer.bytes_before(end)).sum();
        Visit { ms: end - start, bytes, warnings }
    }
}

#[derive(Clone)]
pub struct Timer {
    pub options: Options,
    pub executable: Executable,
    pub compressor: Arc<Compressor>,
}

impl Timer {
    pub fn time(&self, site: &Site, waiter: &Waiter) -> Result<Timing> {
        self.undisturbed(site, waiter, |driver, watch, stage, is_disturbed| {
            let first = watch.visit(driver, stage)?.into();
            let mut timing = Timing { browser: driver.version.clone(), first, repeat: None };
            if self.options.repeat_visit {
                self.finish_downloads(stage)?;
                if !is_disturbed() {
                    waiter.sleep(STAY)?;
                    driver.new_tab()?;
                    driver.settle()?;
                    timing.repeat = Some(watch.visit(driver, stage)?.into());
                }
            }
            Ok(timing)
        })
    }

    /// Makes one first visit, only to see that it reaches its result. Gives its warnings.
    pub fn try_out(&self, site: &Site, waiter: &Waiter) -> Result<Vec<String>> {
        self.undisturbed(site, waiter, |driver, watch, stage, _| {
            Ok(watch.visit(driver, stage)?.warnings)
        })
    }

    /// One first visit in detail. Tracing slows a visit, so this one is no part of any timing.
    pub fn timeline(&self, site: &Site, waiter: &Waiter) -> Result<Timeline> {
        self.undisturbed(site, waiter, |driver, watch, stage, _| {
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
            driver.new_tab()?;
            driver.settle()?;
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
    fn finish_downloads(&self, stage: &Stage) -> Result<()> {
        let deadline = Instant::now() + self.options.timeout;
        // One download may start the next, so the link must be idle several times in a row.
        let mut idle = 0;
        while idle < 10 && Instant::now() < deadline {
            stage.waiter.sleep(POLL)?;
            idle = if stage.server.is_idle() { idle + 1 } else { 0 };
        }
        Ok(())
    }
}
