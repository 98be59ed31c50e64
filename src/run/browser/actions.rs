//! Plays the input that a user's script of actions asks for, through `actions.js`.

use super::driver::Driver;
use super::input::Input;
use anyhow::{Context, Result};
use hyper::body::Bytes;
use serde::Deserialize;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Input(Vec<Input>),
    /// The script is about to say that the result is there, and has more to do after that.
    Marked,
    /// It is answered when the script may go on.
    Resume,
    Done,
}

/// The page waits until this is dropped, and then learns whether it was played.
struct Waiting(Result<Vec<Input>>, Sender<()>);

#[derive(Default)]
struct State {
    /// Without a browser of ours, nothing is played.
    is_driven: bool,
    has_more: bool,
    inputs: Vec<Waiting>,
    paused: Vec<Sender<()>>,
}

pub struct Actions {
    state: Mutex<State>,
    patience: Duration,
}

impl Actions {
    pub fn new(patience: Duration) -> Self {
        Actions { state: Mutex::default(), patience }
    }

    /// Call this before each visit that a driver makes.
    pub fn begin(&self) {
        *self.state.lock().unwrap() = State { is_driven: true, ..State::default() };
    }

    /// Whether the script has marked the result, and has not ended yet.
    pub fn has_more(&self) -> bool {
        self.state.lock().unwrap().has_more
    }

    /// Lets the script go on after its mark.
    pub fn resume(&self) {
        self.state.lock().unwrap().paused.clear();
    }

    /// Plays what the page is waiting for.
    pub fn play(&self, driver: &mut Driver) -> Result<()> {
        let waiting = std::mem::take(&mut self.state.lock().unwrap().inputs);
        for Waiting(inputs, played) in waiting {
            let inputs = inputs.context("--actions")?;
            inputs.iter().try_for_each(|input| driver.play(input)).context("--actions")?;
            // The page may have given up.
            let _ = played.send(());
        }
        Ok(())
    }

    /// Blocks until the request is served.
    pub fn answer(&self, body: &[u8]) -> Bytes {
        let (sender, receiver) = channel();
        let mut state = self.state.lock().unwrap();
        match serde_json::from_slice(body).context("a place, a key or a distance is malformed") {
            _ if !state.is_driven => drop(sender),
            Ok(Request::Input(inputs)) => state.inputs.push(Waiting(Ok(inputs), sender)),
            Err(error) => state.inputs.push(Waiting(Err(error), sender)),
            Ok(Request::Resume) => state.paused.push(sender),
            Ok(request) => {
                state.has_more = matches!(request, Request::Marked);
                drop(sender);
            }
        }
        drop(state);
        receiver.recv_timeout(self.patience).is_ok().to_string().into()
    }
}
