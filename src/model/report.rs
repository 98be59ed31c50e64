//! What an input is: the record that `inspect` and `batch` print.

use super::graph::Uses;
use super::{Facts, Problem};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The version of the JSON outputs.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Some entries or parts failed, and the rest is described.
    Partial,
    /// No decoder claims it.
    Unknown,
    Invalid,
    Limit,
    Crashed,
}

impl Status {
    /// Whether there are results besides the problems.
    pub fn is_described(self) -> bool {
        matches!(self, Status::Ok | Status::Partial)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Ok => "ok",
            Status::Partial => "partial",
            Status::Unknown => "unknown",
            Status::Invalid => "invalid",
            Status::Limit => "limit",
            Status::Crashed => "crashed",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub schema: u32,
    pub path: String,
    /// For an entry, the path of the input that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    pub format: String,
    /// What the content was wrapped in, such as `gzip`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<String>,
    pub size: u64,
    pub status: Status,
    /// The files in a container, at every depth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<u64>,
    pub facts: Facts,
    pub problems: Vec<Problem>,
    /// Its references to what the user searches for.
    #[serde(flatten)]
    pub uses: Option<Uses>,
    /// Of its bytes as they are, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

impl Report {
    /// A file that nothing has claimed yet.
    pub fn new(path: String, size: u64) -> Self {
        Report {
            schema: SCHEMA,
            path,
            container: None,
            format: "unknown".into(),
            compression: None,
            size,
            status: Status::Unknown,
            entries: None,
            facts: Facts::default(),
            problems: Vec::new(),
            uses: None,
            sha256: None,
        }
    }
}
