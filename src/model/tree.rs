//! The size tree. Children always sum to their parent.

use serde::Serialize;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Node {
    pub name: String,
    /// What it is: `file`, `folder`, `section`, `package`, `type`, `method`, ...
    pub kind: String,
    pub bytes: u64,
    /// The bytes that it takes in the container around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<u64>,
    /// How many things it stands for.
    pub count: u64,
    pub children: Vec<Node>,
}

impl Node {
    pub fn leaf(kind: &str, name: impl Into<String>, bytes: u64) -> Self {
        Node { name: name.into(), kind: kind.into(), bytes, count: 1, ..Node::default() }
    }

    /// A node as large as its children together.
    pub fn branch(kind: &str, name: impl Into<String>, children: Vec<Node>) -> Self {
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
    pub fn merge(nodes: Vec<Node>) -> Vec<Node> {
        if nodes.len() < 2 {
            return nodes.into_iter().map(Node::merge_children).collect();
        }
        let mut places = HashMap::new();
        let mut merged: Vec<Node> = Vec::new();
        for node in nodes {
            match places.entry((node.kind.clone(), node.name.clone())) {
                Entry::Vacant(place) => {
                    place.insert(merged.len());
                    merged.push(node);
                }
                Entry::Occupied(place) => merged[*place.get()].absorb(node),
            }
        }
        merged.into_iter().map(Node::merge_children).collect()
    }

    fn merge_children(mut self) -> Node {
        // A leaf that joined a branch brought bytes but no child.
        self.explain_rest();
        self.children = Node::merge(self.children);
        self
    }

    fn absorb(&mut self, other: Node) {
        self.stored = self.stored.zip(other.stored).map(|(a, b)| a.saturating_add(b));
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.count = self.count.saturating_add(other.count);
        self.children.extend(other.children);
    }

    /// Puts the largest children first, at every depth.
    pub fn sort(&mut self) {
        self.children.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.name.cmp(&b.name)));
        self.children.iter_mut().for_each(Node::sort);
    }
}

fn total(nodes: &[Node]) -> u64 {
    nodes.iter().fold(0, |sum, node| sum.saturating_add(node.bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rng: &mut fastrand::Rng, depth: u32) -> Node {
        let name = rng.char('a'..='c').to_string();
        if depth == 0 || rng.u8(..4) == 0 {
            return Node::leaf("x", name, rng.u64(..100));
        }
        Node::branch("x", name, (0..rng.u8(1..5)).map(|_| random(rng, depth - 1)).collect())
    }

    fn assert_sums(node: &Node) {
        assert!(node.children.is_empty() || total(&node.children) == node.bytes, "{node:?}");
        node.children.iter().for_each(assert_sums);
    }

    #[test]
    fn merging_keeps_the_sums_and_leaves_no_twins() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let nodes: Vec<Node> = (0..6).map(|_| random(&mut rng, 3)).collect();
            let before = total(&nodes);
            let merged = Node::branch("root", "", Node::merge(nodes));
            assert_eq!(merged.bytes, before);
            assert!(merged.children.len() <= 3);
            assert_sums(&merged);
        }
    }
}
