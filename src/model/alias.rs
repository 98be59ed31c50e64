//! The further names of a node, by which a glob finds it in a view that does not show them.

use std::borrow::Cow;
use std::sync::Arc;

/// Functions that share a name and a node may each have names of their own, and the list is searched in order.
const MAX_JOINED: usize = 64;

/// The qualified name of an owner of a node, or another name of the node itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Alias {
    pub kind: Cow<'static, str>,
    pub name: String,
}

impl Alias {
    /// The kind of another name of a function.
    pub const EXPORT: &str = "export";
    /// The attribute in which an item has those.
    pub const KEY: &str = "aliases";

    pub fn new(kind: &'static str, name: impl Into<String>) -> Self {
        Alias { kind: kind.into(), name: name.into() }
    }
}

/// An outer owner stands before an inner one. Many nodes share one list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Aliases(Option<Arc<Vec<Alias>>>);

impl From<Vec<Alias>> for Aliases {
    fn from(list: Vec<Alias>) -> Self {
        Aliases((!list.is_empty()).then(|| list.into()))
    }
}

impl std::ops::Deref for Aliases {
    type Target = [Alias];

    fn deref(&self) -> &[Alias] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl Aliases {
    /// Puts those of `more` that it lacks before its own.
    pub fn add(&mut self, more: &Aliases) {
        if self.is_empty() {
            *self = more.clone();
        } else if self != more && self.len() < MAX_JOINED {
            let new = more.iter().filter(|alias| !self.contains(alias));
            *self = Vec::from_iter(new.chain(self.iter()).cloned()).into();
        }
    }
}
