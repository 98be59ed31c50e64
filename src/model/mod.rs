//! What every format is described in: facts, problems, a size tree and items.

mod facts;
mod problem;
mod report;
mod tree;

pub use facts::{Facts, Pairs, Value};
pub use problem::{Problem, Severity};
pub use report::{Report, Status};
pub use tree::Node;

/// The version of the JSON outputs.
pub const SCHEMA: u32 = 1;

/// What a reader fills in besides facts and the problems that it meets on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Facts,
    /// Every problem that can be found.
    Check,
    /// A size tree of the parts of the file format.
    Structure,
    /// A size tree of the packages, types and methods that the bytes belong to.
    Owners,
    Items,
}

impl Want {
    pub fn is_tree(self) -> bool {
        matches!(self, Want::Structure | Want::Owners)
    }
}

/// What one reader says about one file.
#[derive(Debug, Default)]
pub struct Model {
    pub facts: Pairs,
    pub problems: Vec<Problem>,
    /// The top level of the size tree. What it leaves of the file gets a node later.
    pub nodes: Vec<Node>,
    pub items: Vec<Item>,
    /// The companions whose bytes `nodes` accounts for, besides the file's own.
    pub covers: Vec<String>,
}

/// One thing in a file, such as a type or a function.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Item {
    pub kind: String,
    /// Fully qualified.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// Its path inside the container that the user named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(flatten)]
    pub attributes: Pairs,
}

impl Item {
    /// The keys that an attribute cannot have, since it stands beside them in JSON.
    pub const FIELDS: [&str; 4] = ["kind", "name", "bytes", "entry"];
}
