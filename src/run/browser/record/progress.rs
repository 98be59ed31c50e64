//! How far a recorded visit has got, and which of its threads have heard that.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// How long a thread waits for news. It then asks again.
const POLL_DELAY: Duration = Duration::from_millis(100);
/// A thread that has not asked for so long is gone or busy.
const SILENCE: Duration = Duration::from_millis(400);

/// `recorder.js` has what a thread does at each.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    #[default]
    Start,
    Frames,
    /// What the site keeps is seen before any input can change that.
    Evidence,
    Input,
    /// Each thread gets ready to note what it runs as the page is left.
    Leaving,
    Over,
}

#[derive(Default)]
pub struct Progress {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    step: Step,
    /// What each thread had done when it last asked.
    threads: HashMap<String, (Step, Instant)>,
}

impl Progress {
    pub fn step(&self) -> Step {
        self.state.lock().unwrap().step
    }

    pub fn set(&self, step: Step) {
        self.state.lock().unwrap().step = step;
        self.changed.notify_all();
    }

    /// Answers a thread that has done a step, as soon as there is another or after a while.
    pub fn after(&self, thread: String, done: Step) -> Step {
        let mut state = self.state.lock().unwrap();
        state.threads.insert(thread, (done, Instant::now()));
        self.changed.wait_timeout_while(state, POLL_DELAY, |it| it.step <= done).unwrap().0.step
    }

    /// Whether each thread that still listens has done the step.
    pub fn is_heard(&self) -> bool {
        let state = self.state.lock().unwrap();
        state.threads.values().all(|(done, asked)| *done >= state.step || asked.elapsed() > SILENCE)
    }
}
