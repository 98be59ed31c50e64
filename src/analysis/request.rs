//! What is asked about an input, and the answer.

use super::mapping::Mapping;
use super::tree::Plan;
use crate::model::{Items, Node, Report, Survey, Want};
use crate::names::Glob;
use crate::sandbox::Options;
use crate::wasm::Extras;
use std::path::PathBuf;
use std::sync::Arc;

/// What to find out about an input.
#[derive(Clone, Debug)]
pub struct Request {
    pub want: Want,
    /// A text view to render, in place of decoding.
    pub view: Option<String>,
    pub options: Options,
    /// How to make the size tree.
    pub plan: Plan,
    /// Group the code of Wasm modules by its source files.
    pub by_source: bool,
    /// Leave unread the entries whose paths match.
    pub exclude: Vec<Glob>,
    /// Take the SHA-256 of each file.
    pub digests: bool,
    /// Keep a report for each entry of a container.
    pub each_entry: bool,
    /// Probe every entry of an archive whole, whatever its name and its first bytes.
    pub deep: bool,
    /// Companions: files, folders, or entries of archives.
    pub with: Vec<PathBuf>,
    /// An unstripped copy of a native file, or a folder or an archive of such copies.
    pub unstripped: Option<PathBuf>,
    pub wasm: Arc<Extras>,
    /// Restores the names of obfuscated classes.
    pub mapping: Option<Arc<Mapping>>,
}

impl Request {
    pub fn new(want: Want) -> Self {
        Request {
            want,
            view: None,
            options: Options::new(),
            plan: Plan::default(),
            by_source: false,
            exclude: Vec::new(),
            digests: false,
            each_entry: false,
            deep: false,
            with: Vec::new(),
            unstripped: None,
            wasm: Arc::default(),
            mapping: None,
        }
    }

    pub fn option(mut self, key: &str, value: impl Into<String>) -> Self {
        self.options.push((key.into(), value.into()));
        self
    }
}

/// What was found out. An input that failed has only its report.
#[derive(Debug)]
pub struct Analysis {
    pub report: Report,
    /// Sorted, the largest first.
    pub tree: Option<Node>,
    pub survey: Survey,
    pub items: Items,
    /// Whether a decoder that was reached has the view.
    pub has_view: bool,
    pub entries: Vec<Report>,
}

impl From<Report> for Analysis {
    fn from(report: Report) -> Self {
        Analysis {
            report,
            tree: None,
            survey: Survey::default(),
            items: Items::default(),
            has_view: false,
            entries: Vec::new(),
        }
    }
}
