//! What `hints optimize` did to a site, and what that gained.

use super::bench::{Link, Visits};
use std::collections::BTreeSet;
use std::fmt;

/// One way to bring the first result sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

pub struct Treated {
    pub module: String,
    /// What was done, or why the module was left alone.
    pub outcome: Result<Served, String>,
}

/// Sizes are before compression.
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
pub struct Trial {
    pub browser: String,
    pub link: Link,
    pub runs: u32,
    pub before: Visits,
    /// `None` if no lever was kept.
    pub after: Option<Visits>,
    /// The site with all the kept levers but one.
    pub without: Vec<(Lever, Result<Visits, String>)>,
    /// The levers that failed or lost, with the reason.
    pub dropped: Vec<(Lever, String)>,
}
