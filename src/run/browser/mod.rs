//! A headless browser as an [`Engine`]: it visits a site that our own server sends.
//!
//! The server adds `watch.js` to each page, which reports the result and any error. So a visit
//! needs little from the browser, and goes the same way in Chromium, Firefox and a person's own.

mod actions;
mod advice;
mod bench;
mod compare;
mod driver;
mod find;
mod guard;
mod guess;
mod input;
mod isolation;
mod options;
mod probe;
mod process;
mod quiet;
mod record;
mod screenshot;
mod stage;
mod stop;
mod time;
mod toolchain;
mod trace;
mod tune;
mod untimed;
mod watch;

pub use options::Options;
pub use record::record_by_hand;

use super::server::{Compressor, Site};
use super::{Engine, Recorded};
use crate::model::bench::SiteBench;
use crate::optimize::SiteProfile;
use anyhow::{Result, ensure};
use isolation::Isolation;
use stop::Waiter;
use time::{Timer, Timing};

/// A visit that stays has no click, so this many more are made for the freezes.
const CLICKED_ROUNDS: usize = 3;

pub struct Browser(Isolation);

impl Browser {
    /// Fails if there is no browser. None is started yet.
    pub fn new(options: Options) -> Result<Self> {
        let compressor = Compressor::default().into();
        Ok(Browser(Isolation::new(Timer {
            executable: options.executable()?,
            options,
            compressor,
        })))
    }

    /// Says so if a site has needed the isolation headers in any visit so far.
    pub fn isolation_warning(&self) -> Option<String> {
        self.0.warning().map(|(_, warning)| warning)
    }

    /// Times one site or two in turn, and looks into one more visit of each.
    pub fn bench(&self, sites: &[Site], runs: u32, after_round: &dyn Fn()) -> Result<SiteBench> {
        let mut timings = super::time_in_turn(self, sites, runs, after_round)?;
        let timer = self.0.timer();
        for round in (0..CLICKED_ROUNDS.min(runs as usize)).filter(|_| timer.options.repeat_visit) {
            for (site, timings) in sites.iter().zip(&mut timings) {
                Waiter::run(|waiter| timer.add_click(site, &mut timings[round], waiter))?;
            }
        }
        let timeline = |site| Waiter::run(|waiter| timer.timeline(site, waiter));
        let timelines = sites.iter().map(timeline).collect::<Result<_>>()?;
        let mut bench = bench::summarize(&timer.options, sites, &timings, timelines);
        if let Some((name, warning)) = self.0.warning() {
            let b = bench.b.as_mut().filter(|b| b.path == name);
            b.unwrap_or(&mut bench.a).warnings.insert(warning);
        }
        if let [site] = sites {
            let advice = record(timer, site).and_then(|Recorded { profile, warnings, .. }| {
                bench.a.warnings.extend(warnings);
                let ms = bench.a.first_visit.ms.median;
                advice::advise(site, &profile, &bench.a.timeline, ms, bench.link)
            });
            // The times stand without it.
            match advice {
                Ok(advice) => bench.advice = Some(advice),
                Err(error) => drop(bench.a.warnings.insert(format!("no advice: {error:#}"))),
            }
        }
        Ok(bench)
    }
}

impl Engine for Browser {
    type Subject = Site;
    type Profile = SiteProfile;
    type Timing = Timing;

    fn record(&self, site: &Site) -> Result<Recorded<SiteProfile>> {
        let mut recorded = self.0.visit(site, |timer| {
            let recorded = record(timer, site)?;
            ensure!(
                timer.options.guess.is_none() || !recorded.profile.modules.is_empty(),
                "{}: no module was recorded before the visit ended. If the site waits for its user, \
                 give --actions; if it takes longer, give --until{}",
                site.name,
                String::from_iter(recorded.warnings.iter().flat_map(|it| ["\n", it]))
            );
            Ok(recorded)
        })?;
        recorded.warnings.extend(self.isolation_warning());
        Ok(recorded)
    }

    /// Finds out whether the site needs the isolation headers, so that all timed visits get the same.
    fn prepare(&self, site: &Site) -> Result<()> {
        self.0.decide(site, |timer| Waiter::run(|waiter| timer.try_out(site, waiter).map(drop)))
    }

    fn time(&self, site: &Site) -> Result<Timing> {
        let timer = self.0.timer();
        Waiter::run(|waiter| match timer.options.repeat_visit {
            true => timer.stay(site, waiter),
            false => timer.click(site, waiter),
        })
    }
}

fn record(timer: &Timer, site: &Site) -> Result<Recorded<SiteProfile>> {
    Waiter::run(|waiter| record::record(&timer.options, &timer.executable, site, waiter))
}
