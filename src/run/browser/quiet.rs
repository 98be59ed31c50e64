//! Finds out when a visit has gone quiet.

use super::driver::Driver;
use super::guess::Guess;
use super::screenshot;
use super::stage::Stage;
use super::toolchain::Toolchain;
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// A page sends four pulses in a second, unless its thread is busy. It is quiet after so many with
/// no new file and no new function, if the browser was idle for the last of them.
const IDLE_PULSES: u32 = 6;
/// The same for a browser that is never idle, as when the page draws frames.
const BUSY_PULSES: u32 = 20;
/// The wait is this much longer while a toolchain, a backend or a recording's first module is expected.
const EXPECTANT: u32 = 4;
/// An idle browser uses less than this share of a core.
const IDLE_LOAD: f64 = 0.2;

/// What `guess.js` sends while it waits.
#[derive(Deserialize, PartialEq)]
struct Pulse {
    /// How many files the page has got, from any host.
    files: u64,
    /// How many functions have run. `None` unless the visit is recorded.
    functions: Option<u64>,
    is_loaded: bool,
}

#[derive(Default)]
pub(super) struct Quiet(Mutex<Calm>);

#[derive(Default)]
struct Calm {
    unread: Option<Pulse>,
    last: Option<Pulse>,
    /// Without their queries, so that a page which polls can be quiet.
    paths: HashSet<String>,
    /// For each pulse since anything was new, its time and the browser's processor time by then.
    pulses: Vec<(Instant, Option<f64>)>,
    is_quiet: bool,
}

impl Quiet {
    pub fn reset(&self) {
        *self.0.lock().unwrap() = Calm::default();
    }

    /// Takes a pulse, and says whether the page is to stop waiting.
    pub fn hear(&self, pulse: &[u8]) -> Result<bool> {
        let mut calm = self.0.lock().unwrap();
        calm.unread = Some(serde_json::from_slice(pulse)?);
        Ok(calm.is_quiet)
    }

    /// Call this often during a visit. It fails if a visit that is timed has gone quiet.
    pub fn judge(&self, guess: &Guess, driver: &mut Driver, stage: &Stage) -> Result<()> {
        let mut calm = self.0.lock().unwrap();
        let Some(pulse) = calm.unread.take().filter(|_| !calm.is_quiet) else { return Ok(()) };
        let mut has_news = calm.last.as_ref() != Some(&pulse) || (stage.is_held_up)();
        let mut awaits_backend = false;
        for transfer in stage.server.transfers_since(0.0) {
            has_news |= calm.paths.insert(transfer.path().into()) || transfer.is_under_way();
            awaits_backend |= transfer.ended.is_none();
        }
        let is_recorded = pulse.functions.is_some();
        let awaits_toolchain = guess.can_be_timed() || is_recorded && guess.toolchain.is_some();
        let is_expectant =
            awaits_toolchain || awaits_backend || pulse.functions == Some(0) || !pulse.is_loaded;
        calm.last = Some(pulse);
        if has_news {
            calm.pulses.clear();
            return Ok(());
        }
        calm.pulses.push((Instant::now(), driver.processor_time()?));
        calm.is_quiet = is_quiet(&calm.pulses, if is_expectant { EXPECTANT } else { 1 });
        if calm.is_quiet && awaits_toolchain && !is_recorded {
            let (name, picture) = (&stage.site.name, screenshot::save(driver));
            bail!("{name}: the page has gone quiet, and {}\n{picture}", guess.awaited());
        }
        Ok(())
    }

    /// Call this when a visit has ended. It gives a warning if that shows the guess to be wrong.
    pub fn conclude(&self, guess: &Guess) -> Option<String> {
        let calm = self.0.lock().unwrap();
        calm.last.as_ref()?.functions?;
        guess.is_wrong.store(calm.is_quiet, Ordering::SeqCst);
        let Toolchain { name, .. } = guess.toolchain.filter(|_| calm.is_quiet)?;
        Some(format!(
            "{name} did not start the app, so the visit ended when the network and the code were \
             quiet. To time the site, say with --until when its result is there"
        ))
    }
}

fn is_quiet(pulses: &[(Instant, Option<f64>)], patience: u32) -> bool {
    let recent = pulses.len().checked_sub((IDLE_PULSES * patience) as usize);
    let is_idle = match recent.map(|start| &pulses[start..]) {
        Some([(from, Some(before)), .., (to, Some(after))]) => {
            after - before < IDLE_LOAD * to.duration_since(*from).as_secs_f64()
        }
        _ => false,
    };
    is_idle || pulses.len() >= (BUSY_PULSES * patience) as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_busy_browser_and_an_expected_start_each_make_the_wait_longer() {
        let start = Instant::now();
        let pulses_needed = |load: Option<f64>, patience| {
            let pulses = Vec::from_iter((0..100).map(|number| {
                let time = Duration::from_millis(250) * number;
                (start + time, load.map(|load| load * time.as_secs_f64()))
            }));
            (0..100).find(|count| is_quiet(&pulses[..*count], patience))
        };
        assert_eq!(pulses_needed(Some(0.05), 1), Some(6));
        assert_eq!(pulses_needed(Some(0.9), 1), Some(20));
        assert_eq!(pulses_needed(None, 1), Some(20));
        assert_eq!(pulses_needed(Some(0.05), EXPECTANT), Some(24));
    }
}
