//! Runs something in a real engine, to record what its modules do, to time it or to optimize it.

pub mod browser;
pub mod node;
pub mod optimize;
pub mod script;
pub mod server;

use crate::optimize::counters::Instrumented;
use crate::report::counted;
use anyhow::Result;

/// Something that runs Wasm.
pub trait Engine {
    /// What it is given to run.
    type Subject;
    /// What a recording of that gives.
    type Profile;
    /// What it measures in one run.
    type Timing;

    /// Runs the subject with instrumented modules in place of its own.
    fn record(&self, subject: &Self::Subject) -> Result<Recorded<Self::Profile>>;

    /// Does what only a first run would have to, so that no timed run does.
    fn prepare(&self, subject: &Self::Subject) -> Result<()>;

    /// Runs the subject as it is, in a fresh process.
    fn time(&self, subject: &Self::Subject) -> Result<Self::Timing>;
}

/// The result of [`Engine::record`].
pub struct Recorded<P> {
    pub profile: P,
    /// What the profile leaves out.
    pub warnings: Vec<String>,
    /// How the subject failed, if it did so after it had run a module.
    pub failure: Option<String>,
}

/// The warning for a module with functions that are too large for all their counters.
pub fn partly_counted(module: &Instrumented) -> Option<String> {
    let count = counted(module.too_large, "function");
    (module.too_large > 0).then(|| format!("only calls are counted in {count} too large for more"))
}

/// Times each subject once in every round, and gives the timings of each subject in order.
///
/// Taking turns spreads a drift in the machine's speed over all subjects alike.
pub fn time_in_turn<E: Engine>(
    engine: &E,
    subjects: &[E::Subject],
    rounds: u32,
    after_round: &dyn Fn(),
) -> Result<Vec<Vec<E::Timing>>> {
    subjects.iter().try_for_each(|subject| engine.prepare(subject))?;
    let mut timings: Vec<_> = subjects.iter().map(|_| Vec::new()).collect();
    for round in 0..rounds as usize {
        // No subject is always the one that goes first.
        for turn in (0..subjects.len()).map(|turn| (round + turn) % subjects.len()) {
            timings[turn].push(engine.time(&subjects[turn])?);
        }
        after_round();
    }
    Ok(timings)
}
