//! The size tree. Children always sum to their parent.

use super::outline::Outline;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::HashMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Node {
    pub name: String,
    /// What it is: `file`, `folder`, `section`, `package`, `type`, `method`, ...
    pub kind: Cow<'static, str>,
    pub bytes: u64,
    /// The bytes that it takes in the container around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<u64>,
    /// How many things it stands for.
    pub count: u64,
    /// The index of the one Wasm function that it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<u32>,
    /// Each hint of its functions, in words.
    #[serde(skip)]
    pub hints: Vec<String>,
    #[serde(skip)]
    pub mark: Option<Mark>,
    pub children: Vec<Node>,
}

/// What a function's hint asks for, or what a profile saw of it. Joined nodes keep the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Lazy,
    Eager,
    Optimize,
    NotRun,
    Cold,
    /// Among the fewest functions that together ran 99% of the instructions.
    Warm,
    /// The same for 90%.
    Hot,
}

impl Node {
    pub fn leaf(kind: &'static str, name: impl Into<String>, bytes: u64) -> Self {
        Node { name: name.into(), kind: kind.into(), bytes, count: 1, ..Node::default() }
    }

    /// A node as large as its children together.
    pub fn branch(kind: &'static str, name: impl Into<String>, children: Vec<Node>) -> Self {
        let bytes = total(&children);
        Node { children, ..Node::leaf(kind, name, bytes) }
    }

    /// Gives the bytes that the children leave unexplained a node of their own. A leaf stays a leaf.
    pub fn explain_rest(&mut self) {
        let rest = self.bytes.saturating_sub(total(&self.children));
        if rest > 0 && !self.children.is_empty() {
            self.children.push(Node::leaf("other", "(other)", rest));
        }
    }

    /// Joins the nodes that have the same kind and name, at every depth, keeping the order of first appearance.
    pub fn merge(mut nodes: Vec<Node>) -> Vec<Node> {
        // In place, since a module has a hundred thousand siblings and few twins among them.
        let twins = twins(&nodes);
        for &(index, first) in &twins {
            let twin = std::mem::take(&mut nodes[index]);
            nodes[first].absorb(twin);
        }
        let (mut indices, mut taken) = (0.., twins.iter().map(|twin| twin.0).peekable());
        nodes.retain(|_| indices.next().is_some_and(|index| taken.next_if_eq(&index).is_none()));
        for node in nodes.iter_mut().filter(|node| !node.children.is_empty()) {
            // A leaf that joined a branch brought bytes but no child.
            node.explain_rest();
            node.children = Node::merge(std::mem::take(&mut node.children));
        }
        nodes
    }

    fn absorb(&mut self, other: Node) {
        self.stored = self.stored.zip(other.stored).map(|(a, b)| a.saturating_add(b));
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.count = self.count.saturating_add(other.count);
        self.function = None;
        self.hints.extend(other.hints);
        self.mark = self.mark.max(other.mark);
        self.children.extend(other.children);
    }

    /// Takes the stored sizes off all that is below it, where they would no longer sum.
    pub fn forget_stored_below(&mut self) {
        for child in &mut self.children {
            if child.stored.take().is_some() {
                child.forget_stored_below();
            }
        }
    }

    /// The bytes that it takes as it ships.
    pub fn on_disk(&self) -> u64 {
        self.stored.unwrap_or(self.bytes)
    }

    /// Puts the largest children first, at every depth.
    pub fn sort(&mut self) {
        self.children.sort_unstable_by(|a, b| {
            (b.bytes, &a.name, &a.kind, a.stored).cmp(&(a.bytes, &b.name, &b.kind, b.stored))
        });
        self.children.iter_mut().for_each(Node::sort);
    }
}

/// The index of each node that has the kind and name of an earlier one, and the index of the first such.
fn twins(nodes: &[Node]) -> Vec<(usize, usize)> {
    if nodes.len() < 2 {
        return Vec::new();
    }
    let mut firsts = HashMap::with_capacity(nodes.len());
    let pairs = nodes
        .iter()
        .enumerate()
        .map(|(index, node)| (index, *firsts.entry((&node.kind, &node.name)).or_insert(index)));
    pairs.filter(|(index, first)| index != first).collect()
}

impl Outline for Node {
    fn label(&self) -> (&str, &str) {
        (&self.kind, &self.name)
    }

    fn weight(&self) -> u64 {
        self.bytes
    }

    fn children(&self) -> &[Node] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut Vec<Node> {
        &mut self.children
    }

    fn fold(name: String, rest: &[Node]) -> Node {
        let stored = rest.iter().try_fold(0_u64, |sum, node| sum.checked_add(node.stored?));
        Node { stored, count: rest.len() as u64, ..Node::leaf("other", name, total(rest)) }
    }
}

pub(super) fn total(nodes: &[Node]) -> u64 {
    nodes.iter().fold(0, |sum, node| sum.saturating_add(node.bytes))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{assert_sums, random};
    use std::collections::HashSet;

    #[test]
    fn merging_keeps_the_sums_and_leaves_no_twins() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let nodes: Vec<Node> = (0..6).map(|_| random(&mut rng, 3)).collect();
            let before = total(&nodes);
            let merged = Node::branch("root", "", Node::merge(nodes));
            assert_eq!(merged.bytes, before);
            let keys: HashSet<_> = merged.children.iter().map(|n| (&n.kind, &n.name)).collect();
            assert_eq!(keys.len(), merged.children.len());
            assert_sums(&merged);
        }
    }
}
