//! What is asked about an input, and the answer.
//!
//! Decoders get the request as options, and may leave out what the command will not show. A budget or
//! a filter looks at every name, so it turns these savings off.

use super::tree::{Layout, Plan};
use crate::model::graph::{Linker, Why};
use crate::model::{Facts, Items, Node, Report, Survey, Want};
use crate::names::mapping::{Inherited, Mapping};
use crate::names::{Glob, Search};
use crate::sandbox::Options;
use crate::wasm::{self, Extras};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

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
    /// The file of `hints record` whose counts a Wasm module is shown with.
    pub profile: Option<Arc<Vec<u8>>>,
    /// Restores the names of obfuscated classes.
    pub mapping: Option<Arc<Mapping>>,
    pub references: Option<Ask>,
}

/// What is to become of the references of each file.
#[derive(Clone, Debug)]
pub enum Ask {
    /// They are searched, and then dropped.
    Uses(Arc<Search>, Arc<Inherited>),
    /// They are joined to those of the files before.
    Graph(Arc<Mutex<Linker>>),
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
            profile: None,
            mapping: None,
            references: None,
        }
    }

    pub fn option(mut self, key: &str, value: impl Into<String>) -> Self {
        self.options.push((key.into(), value.into()));
        self
    }

    /// The same, but for no function, symbol or other name below a section.
    pub fn sections_only(mut self) -> Self {
        Arc::make_mut(&mut self.wasm).sections_only = true;
        self.option("sections-only", "true")
    }

    /// Whether it asks what only a Wasm module can answer, and an input with these facts has none.
    pub fn lacks_module(&self, facts: &Facts) -> bool {
        let asks = self.wasm.symbols.is_some() || self.profile.is_some();
        asks && !facts.0.contains_key(wasm::FORMAT)
    }

    pub fn searches_uses(&self) -> bool {
        matches!(self.references, Some(Ask::Uses(..)))
    }

    /// How the files make up the tree. Code that refers across files is joined, whatever the plan says.
    pub fn layout(&self) -> Layout {
        match &self.references {
            Some(Ask::Graph(linker)) if linker.lock().unwrap().has_code() => Layout::Joined,
            _ => self.plan.layout,
        }
    }

    pub(super) fn question(&self) -> Question {
        let Request { want, view, wasm, profile, .. } = self;
        Question { want: *want, view: view.clone(), wasm: wasm.clone(), profile: profile.clone() }
    }
}

/// The part of a request that the host's own readers need.
#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct Question {
    pub want: Want,
    pub view: Option<String>,
    pub wasm: Arc<Extras>,
    pub profile: Option<Arc<Vec<u8>>>,
}

/// What was found out. An input that failed has only its report.
#[derive(Debug)]
pub struct Analysis {
    pub report: Report,
    /// Sorted, the largest first.
    pub tree: Option<Node>,
    pub survey: Survey,
    pub items: Items,
    pub whys: Vec<Why>,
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
            whys: Vec::new(),
            has_view: false,
            entries: Vec::new(),
        }
    }
}
