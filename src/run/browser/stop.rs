//! Waiting that Ctrl-C can end, so that the browser is gone before the command is.

use crate::disk::signals::{self, Signal, Signals};
use anyhow::Result;
use std::fmt;
use std::time::Duration;

/// How often a wait looks for what it is waiting for.
pub const POLL: Duration = Duration::from_millis(20);

/// The error of a wait that a signal has ended.
#[derive(Debug)]
pub struct Stopped(Signal);

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("stopped")
    }
}

impl std::error::Error for Stopped {}

pub struct Waiter(Signals);

impl Waiter {
    /// Runs `work`. If a signal ends one of its waits, the process ends once `work` has tidied up.
    pub fn run<T>(work: impl FnOnce(&Waiter) -> Result<T>) -> Result<T> {
        let waiter = Waiter(signals::take_over());
        let result = work(&waiter);
        let stopped = result.as_ref().err().and_then(|error| error.downcast_ref::<Stopped>());
        match stopped.map(|stopped| stopped.0).or_else(|| waiter.0.give_back()) {
            Some(signal) => signals::die(signal),
            None => result,
        }
    }

    pub fn sleep(&self, time: Duration) -> Result<()> {
        self.0.wait(time).map_or(Ok(()), |signal| Err(Stopped(signal).into()))
    }

    /// Sleeps, and says whether a signal came. That signal does not end the process.
    pub fn is_signalled_within(&self, time: Duration) -> bool {
        self.0.wait(time).is_some()
    }
}
