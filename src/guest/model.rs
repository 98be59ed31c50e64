//! The format-neutral model that decoders return, helpers that fill it in, and the error type.

use crate::bindings::hints::plugin::types;
use std::fmt;
use std::ops::Range;

pub use crate::graph::Graph;
pub use crate::items::Items;
pub use types::{Node, Problem, Severity, Value};

/// A badly damaged file can have millions of problems. Only this many are kept, since more would
/// not help anyone.
const MAX_PROBLEMS: usize = 1000;

pub type Result<T> = std::result::Result<T, Error>;

/// Why reading stopped. It is boxed, so that the result of each small read stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub Box<Problem>);

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Error(Box::new(Problem { severity: Severity::Error, offset: None, message }))
    }

    #[cold]
    pub fn at(offset: u64, message: impl Into<String>) -> Self {
        let mut error = Error::new(message);
        error.0.offset = Some(offset);
        error
    }

    /// Says what was being read.
    #[cold]
    pub fn within(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }

    /// Turns the error into a warning.
    pub fn warning(self) -> Problem {
        Problem { severity: Severity::Warning, ..*self.0 }
    }
}

impl From<wasmparser::BinaryReaderError> for Error {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Error::at(error.offset(), error.message())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        *error.0
    }
}

/// A node that others can be put under. `None` is the root.
pub type Parent = Option<u32>;

/// The model of `wit/plugin.wit`, together with the ranges of `wit/extras` and the graph of `wit/references`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub facts: Vec<(String, Value)>,
    pub problems: Vec<Problem>,
    pub nodes: Vec<Node>,
    pub items: Items,
    pub covers: Vec<String>,
    /// Where bytes lie in the file, each with the index of the node that they belong to.
    pub ranges: Vec<(u32, Range<u64>)>,
    pub graph: Graph,
}

/// The parts of a file that one node takes. They do not overlap.
pub type Extent = Vec<Range<u64>>;

impl Model {
    pub fn fact(&mut self, key: &str, value: impl Into<Value>) {
        self.facts.push((key.into(), value.into()));
    }

    pub fn problem(&mut self, problem: impl Into<Problem>) {
        let problem = problem.into();
        if self.problems.len() < MAX_PROBLEMS {
            return self.problems.push(problem);
        }
        if self.problems.len() == MAX_PROBLEMS {
            self.problems.push(Error::new("there are more problems than these").warning());
        }
        if problem.severity == Severity::Error {
            self.problems[MAX_PROBLEMS].severity = Severity::Error;
        }
    }

    /// Adds a node. `bytes` excludes its children, so a node that only groups others has 0. The
    /// host merges siblings of the same kind and name.
    pub fn node(
        &mut self,
        parent: Parent,
        kind: &str,
        name: impl Into<String>,
        bytes: u64,
        count: u64,
    ) -> Parent {
        self.nodes.push(Node { parent, kind: kind.into(), name: name.into(), bytes, count });
        Some(self.nodes.len() as u32 - 1)
    }

    /// Adds a part of the file format, unless it is empty.
    pub fn section(&mut self, parent: Parent, name: impl Into<String>, bytes: u64, count: u64) {
        if bytes > 0 {
            self.node(parent, "section", name, bytes, count);
        }
    }

    /// Says where the bytes of a node lie.
    pub fn place(&mut self, node: Parent, ranges: impl IntoIterator<Item = Range<u64>>) {
        self.ranges.extend(ranges.into_iter().filter_map(|range| Some((node?, range))));
    }

    /// Adds a node that is as large as its extent.
    pub fn node_at(
        &mut self,
        parent: Parent,
        kind: &str,
        name: impl Into<String>,
        extent: Extent,
        count: u64,
    ) {
        let bytes = extent.iter().map(|range| range.end - range.start).sum();
        let node = self.node(parent, kind, name, bytes, count);
        self.place(node, extent);
    }

    /// Adds a part of the file format that is as large as its extent, unless it is empty.
    pub fn section_at(
        &mut self,
        parent: Parent,
        name: impl Into<String>,
        extent: Extent,
        count: u64,
    ) {
        if extent.iter().any(|range| !range.is_empty()) {
            self.node_at(parent, "section", name, extent, count);
        }
    }

    pub fn item(
        &mut self,
        kind: &'static str,
        name: impl AsRef<str>,
        bytes: Option<u64>,
    ) -> &mut Items {
        self.items.add(kind, name.as_ref(), bytes)
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        Value::Count(count)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Value::Count(count as u64)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Value::Flag(flag)
    }
}

impl From<String> for Value {
    fn from(label: String) -> Self {
        Value::Label(label)
    }
}

impl From<&str> for Value {
    fn from(label: &str) -> Self {
        Value::Label(label.into())
    }
}
