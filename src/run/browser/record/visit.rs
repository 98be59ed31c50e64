//! One recorded visit: the result, the first frames, what the site keeps, input, and leaving.

use super::collector::Collector;
use super::progress::Step;
use super::{in_page, tour};
use crate::run::browser::driver::Driver;
use crate::run::browser::guard::Guard;
use crate::run::browser::stage::Stage;
use anyhow::{Result, bail};
use serde_json::json;
use std::time::{Duration, Instant};

/// The first frames end with so many in a row that call no new function.
const QUIET_FRAMES: u32 = 3;
/// How long a page may take over one frame or one input.
const PAGE_PATIENCE: Duration = Duration::from_secs(30);

/// A visit that has reached its result.
pub struct Visit<'a, 'b> {
    pub collector: &'a Collector,
    pub driver: &'a mut Driver<'b>,
    pub stage: &'a Stage<'a>,
}

impl Visit<'_, '_> {
    /// Goes up to the recording's own input. Gives the page errors that were ignored.
    pub fn look_and_act(&mut self) -> Result<Vec<String>> {
        self.driver.patience = self.stage.options.timeout.min(PAGE_PATIENCE);
        self.collector.progress.set(Step::Frames);
        self.if_it_answers(&format!("rest({QUIET_FRAMES})"))?;
        self.reach(Step::Evidence)?;
        self.collector.await_evidence(&mut || self.driver.idle())?;
        self.reach(Step::Input)?;
        self.finish_actions()
    }

    /// Plays the recording's own input, and gives whether the page came through it.
    pub fn tour(&mut self, guard: &Guard, number: u32) -> Result<bool> {
        self.collector.raise_guard();
        let played = guard.raise(self.driver).and_then(|()| tour::play(self.driver, number));
        Ok(self.driver.unless_fatal(played)?.is_some())
    }

    pub fn leave(&mut self) -> Result<()> {
        self.reach(Step::Leaving)?;
        self.collector.finish(&mut || self.driver.idle())
    }

    /// Plays what a script of actions does after it has marked the result.
    fn finish_actions(&mut self) -> Result<Vec<String>> {
        let (watch, Stage { options, site, .. }) = (&self.collector.watch, self.stage);
        // Those of the first frames are after the result, and no action caused them.
        watch.errors(self.stage);
        let (deadline, mut errors) = (Instant::now() + options.timeout, Vec::new());
        while watch.actions.has_more() {
            watch.actions.resume();
            watch.actions.play(self.driver)?;
            self.driver.idle()?;
            errors.extend(watch.errors(self.stage));
            if !errors.is_empty() && !options.ignore_errors {
                bail!("{}: {}", site.name, errors.join("\n"));
            } else if Instant::now() > deadline {
                let timeout = humantime::format_duration(options.timeout);
                bail!("{}: --actions did not end within {timeout} of the result", site.name);
            } else if !watch.actions.has_more() {
                self.if_it_answers(&format!("rest({QUIET_FRAMES})"))?;
            }
        }
        Ok(errors)
    }

    fn reach(&mut self, step: Step) -> Result<()> {
        self.collector.progress.set(step);
        // A page that draws slowly could be taken for one that is gone.
        self.if_it_answers(&format!("reach({})", json!(step)))?;
        while !self.collector.progress.is_heard() {
            self.driver.idle()?;
        }
        Ok(())
    }

    /// A page may go to another by itself, or stay busy. What it has told by then still counts.
    fn if_it_answers(&mut self, call: &str) -> Result<()> {
        let result = in_page(self.driver, call);
        if self.driver.unless_fatal(result)?.is_none() {
            self.driver.patience = Duration::from_secs(1);
        }
        Ok(())
    }
}
