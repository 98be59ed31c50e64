//! Timed visits of one site or two.

use super::likeness::Alike;
use super::statistics::{Comparison, Estimate};
use super::timeline::Timeline;
use serde::Serialize;
use std::collections::BTreeSet;

/// A smaller share of a visit is not worth a change to the site.
const MIN_GAIN: f64 = 0.1;
/// Another request and a worker's start cost about this much.
const MIN_GAIN_MS: f64 = 150.0;

/// What lies between the server and the browser.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Link {
    /// `None` for no limit.
    pub mbit_per_second: Option<f64>,
    /// The wait before each reply.
    pub latency_ms: u32,
}

impl std::fmt::Display for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rate =
            self.mbit_per_second.map_or("full speed".into(), |mbit| format!("{mbit} Mbit/s"));
        write!(f, "{rate} and {} ms", self.latency_ms)
    }
}

impl Link {
    pub const UNLIMITED: Link = Link { mbit_per_second: None, latency_ms: 0 };

    pub fn bytes_per_second(self) -> Option<f64> {
        self.mbit_per_second.map(|mbit| mbit * 1e6 / 8.0)
    }
}

#[derive(Serialize)]
pub struct SiteBench {
    pub schema: u32,
    pub browser: String,
    pub link: Link,
    /// Of the files that have no precompressed sibling.
    pub brotli_quality: u32,
    pub runs: u32,
    pub confidence: f64,
    pub a: TimedSite,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub b: Option<TimedSite>,
    /// These need two sites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_visit: Option<Comparison>,
    /// Of the first visit, to the third frame after its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usable: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_visit: Option<Comparison>,
    #[serde(flatten)]
    pub alike: Alike,
    /// For a single site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

#[derive(Serialize)]
pub struct TimedSite {
    pub path: String,
    pub first_visit: Visits,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_visit: Option<Visits>,
    /// Of one more first visit.
    pub timeline: Timeline,
    pub warnings: BTreeSet<String>,
}

/// A figure that no visit gave is `None`.
#[derive(Default, Serialize)]
pub struct Visits {
    /// From the start of the navigation to the result.
    pub ms: Estimate,
    /// The median of what the server sent in that time.
    pub bytes: u64,
    /// To the third frame after the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usable_ms: Option<Estimate>,
    /// The longest stop of the page's thread, from the result until just after a click.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freeze_ms: Option<Estimate>,
    /// All that thread's time in synchronous requests until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_ms: Option<Estimate>,
    /// What the server sent until the downloads were over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_bytes: Option<u64>,
}

impl Visits {
    /// The usual time to a usable page, or to the result if the page left before that.
    pub fn wait_ms(&self) -> f64 {
        self.usable_ms.unwrap_or(self.ms).median
    }
}

/// The most that a first visit could gain.
#[derive(Serialize)]
pub struct Advice {
    pub modules: Vec<ModuleUse>,
    /// If what did not run came after the result.
    pub download_ms: f64,
    /// If what did run were compiled during the download. Only Chromium tells this.
    pub lazy_compile_ms: Option<f64>,
    pub can_help: bool,
}

#[derive(Serialize)]
pub struct ModuleUse {
    pub name: String,
    pub functions: u64,
    pub called_functions: u64,
    /// The compressed bytes that the result did not need. `None` if it is no file of the site.
    pub unused_bytes: Option<u64>,
}

impl SiteBench {
    pub fn sites(&self) -> impl Iterator<Item = &TimedSite> {
        [&self.a].into_iter().chain(&self.b)
    }
}

impl Advice {
    pub fn new(modules: Vec<ModuleUse>, timeline: &Timeline, visit_ms: f64, link: Link) -> Self {
        let unused: Option<u64> =
            modules.iter().filter_map(|it| it.unused_bytes).reduce(|a, b| a + b);
        let download_ms = match (unused, link.bytes_per_second()) {
            (Some(bytes), Some(rate)) => bytes as f64 / rate * 1e3,
            _ => 0.0,
        };
        // The traced visit may have been slower than the usual one, so only its shares carry over.
        let lazy_compile_ms = timeline.phases.map(|it| it.lazy_compile / timeline.ms * visit_ms);
        let gain = download_ms + lazy_compile_ms.unwrap_or(0.0);
        let can_help = unused.is_some() && gain >= MIN_GAIN_MS.max(MIN_GAIN * visit_ms);
        Advice { modules, download_ms, lazy_compile_ms, can_help }
    }
}
