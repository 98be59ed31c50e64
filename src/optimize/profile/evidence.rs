//! What a recording saw a site do with a module's bytes and with its compiled `Module`.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Thread {
    pub kind: ThreadKind,
    /// The file that a worker runs. One that was made from a `blob:` or `data:` URL has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// Whether a worker has `type: "module"`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub module: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadKind {
    Page,
    Frame,
    Worker,
    SharedWorker,
}

/// What one thread did with the replies for one URL, in one visit.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Use {
    pub thread: Thread,
    /// The file of the page or the frame, or of the page that made a worker from a [`BlobScript`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blob: Option<BlobScript>,
    /// The query of the URL, with its `?`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub query: String,
    /// The files whose code was on the stack at the call of `fetch`, the innermost first.
    #[serde(default)]
    pub callers: Vec<String>,
    /// The digest of each file whose code was on the stack at the request or at the compile.
    #[serde(default)]
    pub scripts: BTreeMap<String, String>,
    pub requests: u32,
    /// Whether a script read the body of a reply, and did not leave that to a streaming compile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads_body: bool,
    /// Whether this thread compiled it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compiled: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hazards: BTreeSet<Hazard>,
    /// What outlived a forced collection after the result. It is `None` if there could be no such collection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<BTreeSet<Kept>>,
}

/// Something that only the original can bear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hazard {
    Stored,
    Sent,
    Read,
    Integrity,
    Headers,
    /// A script asked for the length of the bytes, and so may have indexed them, which cannot be seen.
    Measured,
    /// One that a later release knows.
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kept {
    Bytes,
    Module,
}

/// How to know the script of a worker that a page holds as a string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobScript {
    /// As JavaScript counts it.
    pub length: usize,
    /// A piece of it.
    pub sample: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
}
