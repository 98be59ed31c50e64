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
    /// A leaf gets a child for that, so that a search still finds the right share of it.
    pub(super) fn join_aliases(&mut self, other: &mut Node) {
        if self.aliases == other.aliases {
            return;
        }
        let mut shared = self.aliases.to_vec();
        shared.retain(|alias| other.aliases.contains(alias));
        let mut shared = Aliases::from(shared);
        for node in [&mut *self, other] {
            let own = node.aliases.iter().filter(|alias| !shared.contains(alias));
            let (exports, owners): (Vec<_>, Vec<_>) =
                own.cloned().partition(|alias| alias.kind == Alias::EXPORT);
            shared.add(&exports.into());
            let Some(outermost) = owners.first() else { continue };
            if node.children.is_empty() {
                node.children.push(node.rest("other", &format!("(in {})", outermost.name)));
            }
            let owners = Aliases::from(owners);
            node.children.iter_mut().for_each(|child| child.aliases.add(&owners));
        }
        self.aliases = shared;
    }
}
