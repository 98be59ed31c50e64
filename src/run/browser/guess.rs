//! When a visit ends, if the user has not said so: when the site's toolchain has started the app.
//!
//! A visit of any other site ends when it has gone quiet, which is no moment to time. So does one
//! whose toolchain was guessed wrongly.

use super::toolchain::Toolchain;
use crate::run::script;
use serde_json::json;
use std::sync::atomic::{AtomicBool, Ordering};

/// The expression that `guess.js` answers.
pub(super) const UNTIL: &str = "globalThis[Symbol.for('hints.guess')]()";

pub struct Guess {
    pub(super) toolchain: Option<&'static Toolchain>,
    /// Whether the last recorded visit went quiet with no word from that toolchain.
    pub(super) is_wrong: AtomicBool,
}

impl Guess {
    pub(super) fn new(toolchain: Option<&'static Toolchain>) -> Self {
        Guess { toolchain, is_wrong: false.into() }
    }

    /// Whether a visit ends at a moment that can be timed. A recording may show that it does not.
    pub fn can_be_timed(&self) -> bool {
        self.toolchain.is_some() && !self.is_wrong.load(Ordering::SeqCst)
    }

    /// What to tell the user before the visits.
    pub fn note(&self) -> String {
        match self.toolchain {
            Some(Toolchain { name, moment, .. }) => format!(
                "recognised {name}: the result is there when {moment}. --until names another moment"
            ),
            None => {
                "no toolchain was recognised, so a visit ends when the network and the code are \
                     quiet. To time the site, say with --until when its result is there"
                    .into()
            }
        }
    }

    /// What a visit waits for, to go after "no result".
    pub(super) fn awaited(&self) -> String {
        let state = match self.toolchain {
            Some(Toolchain { name, .. }) => format!("{name} has not started the app"),
            None => "the page has not gone quiet".into(),
        };
        format!("{state}; say with --until when the result is there")
    }

    pub(super) fn script(&self, private_path: &str) -> String {
        let hook = self.toolchain.map_or("", |toolchain| toolchain.hook);
        script::join(&json!({"endpoint": private_path}), &[include_str!("guess.js"), hook])
    }
}
