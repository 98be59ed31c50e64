//! The further names of a node, by which a glob finds it in a view that does not show them.

use super::Node;
use std::borrow::Cow;
use std::sync::Arc;

/// Functions that share a name and a node may each have names of their own, and the list is searched in order.
const MAX_JOINED: usize = 64;

/// The qualified name of an owner of a node, or another name of the node itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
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

impl Node {
    /// Before two nodes are joined, each hands down what only it answers to, such as the name of its assembly.
    pub(super) fn join_aliases(&mut self, other: &mut Node) {
        if self.aliases == other.aliases {
            return;
        }
        if self.children.is_empty() || other.children.is_empty() {
            return self.aliases.add(&other.aliases);
        }
        let (shared, mine): (Vec<_>, Vec<_>) =
            self.aliases.iter().cloned().partition(|alias| other.aliases.contains(alias));
        let theirs =
            other.aliases.iter().filter(|alias| !shared.contains(alias)).cloned().collect();
        for (own, children) in [(mine, &mut self.children), (theirs, &mut other.children)] {
            let own = Aliases::from(own);
            children.iter_mut().take_while(|_| !own.is_empty()).for_each(|it| it.aliases.add(&own));
        }
        self.aliases = shared.into();
    }
}
