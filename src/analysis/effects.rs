//! What the analyses of this process have met, by which a command can tell that a flag had no effect.

use crate::model::Report;
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

pub struct Effects {
    /// A reader has asked for a file that the user gave as a companion.
    pub used_companion: bool,
    /// An input had entries.
    pub met_container: bool,
    /// The names of the decoders that gave facts.
    pub decoders: BTreeSet<String>,
}

static EFFECTS: Mutex<Effects> =
    Mutex::new(Effects { used_companion: false, met_container: false, decoders: BTreeSet::new() });

pub fn effects() -> MutexGuard<'static, Effects> {
    EFFECTS.lock().unwrap()
}

impl Effects {
    pub(super) fn note(&mut self, report: &Report) {
        self.met_container |= report.entries.is_some();
        self.decoders.extend(report.facts.0.keys().map(ToString::to_string));
    }
}
