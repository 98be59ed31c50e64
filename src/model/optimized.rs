//! What `hints optimize` did to a site, and what that gained.

use super::bench::{Alike, Link, Visits};
use serde::{Serialize, Serializer};
use serde_json::json;
use std::collections::BTreeSet;
use std::fmt;

#[derive(Serialize)]
pub struct OptimizedSite {
    pub schema: u32,
    /// The plain site's folder, as the user named it.
    pub path: String,
    /// The new folder.
    pub output: String,
    pub modules: Vec<Treated>,
    /// `None` if no visit was timed.
    pub trial: Option<Trial>,
    /// What a page that a server makes needs before its other scripts. `None` for a plain copy.
    pub tag: Option<String>,
    pub warnings: Vec<String>,
}

impl OptimizedSite {
    pub fn is_plain_copy(&self) -> bool {
        self.modules.iter().all(|module| module.outcome.is_err())
    }
}

impl Trial {
    /// Whether the site that was written took longer to be usable.
    pub fn is_loss(&self) -> bool {
        self.after.as_ref().is_some_and(|after| after.wait_ms() > self.before.wait_ms())
    }
}

/// One way to bring the first result sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Lever {
    Split,
    DataLast,
    WarmUp,
    EarlyStart,
}

impl Lever {
    pub const ALL: [Lever; 4] = [Lever::Split, Lever::DataLast, Lever::WarmUp, Lever::EarlyStart];
}

impl fmt::Display for Lever {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Lever::Split => "split",
            Lever::DataLast => "data last",
            Lever::WarmUp => "warm-up",
            Lever::EarlyStart => "early start",
        })
    }
}

pub type Levers = BTreeSet<Lever>;

#[derive(Serialize)]
pub struct Treated {
    #[serde(rename = "name")]
    pub module: String,
    /// Whether it is a tiny one that a script makes, as a test for a feature or to wrap a function.
    #[serde(skip)]
    pub is_tiny: bool,
    /// What was done, or why the module was left alone.
    #[serde(flatten, serialize_with = "served_or_reason")]
    pub outcome: Result<Served, String>,
}

/// Sizes are before compression.
#[derive(Serialize)]
pub struct Served {
    pub levers: Levers,
    pub original_bytes: u64,
    /// The first part and the data.
    pub needed_bytes: u64,
    pub later_bytes: u64,
    /// The whole code, if a long session is handed over to it.
    pub whole_bytes: Option<u64>,
}

/// Timed visits of the site, before and after.
#[derive(Serialize)]
pub struct Trial {
    pub browser: String,
    pub link: Link,
    pub runs: u32,
    pub before: Visits,
    /// `None` if no lever was kept.
    pub after: Option<Visits>,
    pub repeat_before: Option<Visits>,
    pub repeat_after: Option<Visits>,
    #[serde(flatten)]
    pub alike: Alike,
    /// The plain site's time to a usable page, less the download of what did not run by then.
    pub floor_ms: Option<f64>,
    /// The site with all the kept levers but one.
    #[serde(serialize_with = "visits_or_failures")]
    pub without: Vec<(Lever, Result<Visits, String>)>,
    /// The levers that failed or lost, with the reason.
    #[serde(serialize_with = "reasons")]
    pub dropped: Vec<(Lever, String)>,
}

fn served_or_reason<S: Serializer>(
    outcome: &Result<Served, String>,
    to: S,
) -> Result<S::Ok, S::Error> {
    match outcome {
        Ok(served) => served.serialize(to),
        Err(reason) => to.collect_map([("left_alone", reason)]),
    }
}

fn visits_or_failures<S: Serializer>(
    without: &[(Lever, Result<Visits, String>)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(without.iter().map(|(lever, visited)| match visited {
        Ok(visits) => json!({"lever": lever, "visits": visits}),
        Err(failure) => json!({"lever": lever, "failure": failure}),
    }))
}

fn reasons<S: Serializer>(dropped: &[(Lever, String)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(dropped.iter().map(|(lever, reason)| json!({"lever": lever, "reason": reason})))
}
