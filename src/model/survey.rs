//! What comes with a size tree: how it was measured, and what it does not show.

use super::Node;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Survey {
    /// What the `compressed` figures were measured with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compressor: Option<Compressor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Excluded>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
    /// Where the search for what is reached has started: each reason, and how many types it holds for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_points: Option<BTreeMap<String, u64>>,
    /// The tree with each node below its own file, in which budgets look.
    #[serde(skip)]
    pub files: Option<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compressor {
    pub name: String,
    pub level: u32,
}

/// How much of the code ran.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub code_bytes: u64,
    pub ran_bytes: u64,
    pub functions: u64,
    pub ran_functions: u64,
}

/// What the user had left out of the tree and its totals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excluded {
    pub globs: Vec<String>,
    pub bytes: u64,
}

/// A file whose bytes are not under the names that they belong to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub path: String,
    pub hides: Hides,
    /// The rest of a sentence that starts with the path.
    pub reason: String,
    /// The package that the hidden names are in, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

impl Unread {
    /// What the reason starts with for a file whose classes have made-up names.
    pub const OBFUSCATED: &str = "has obfuscated names";
    /// What it has for a file whose functions have none.
    pub const NAMELESS: &str = "code without names";

    pub fn is_stripped(&self) -> bool {
        self.reason.contains(Unread::NAMELESS)
    }

    pub fn is_obfuscated(&self) -> bool {
        self.reason.starts_with(Unread::OBFUSCATED)
    }
}

impl Unread {
    /// The reason for a file of which not even the unpacked size is sure.
    pub const DAMAGED: &str = "has an error";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hides {
    /// The names of its functions, which may be of any language.
    Functions,
    /// The same for native code, or for the runtime of the classes beside it. A budget on classes is not meant for it.
    Symbols,
    /// The right names of its packages, types, methods or assets.
    Names,
    /// All its code, and so its facts too.
    Code,
    /// That, and files too.
    Anything,
    /// Even its size, so that it is missing from the tree.
    Size,
}

impl Survey {
    /// Adds the survey of another input. Their `files` are left to the caller.
    pub fn add(&mut self, other: Survey) {
        self.compressor = self.compressor.take().or(other.compressor);
        if let Some(more) = other.coverage {
            self.coverage.get_or_insert_default().add(more);
        }
        self.unread.extend(other.unread);
    }
}

impl Coverage {
    pub fn add(&mut self, other: Coverage) {
        self.code_bytes += other.code_bytes;
        self.ran_bytes += other.ran_bytes;
        self.functions += other.functions;
        self.ran_functions += other.ran_functions;
    }
}
