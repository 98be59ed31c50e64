//! Joins the nodes of a size tree that have the same kind and name.

use super::{Alias, Aliases, Figure, Node};
use std::collections::HashMap;

impl Node {
    /// Joins the nodes that have the same kind and name, at every depth, keeping the order of first appearance.
    pub fn merge(mut nodes: Vec<Node>) -> Vec<Node> {
        // This works in place, since there can be a hundred thousand siblings of which few repeat.
        let repeats = repeats(&nodes);
        for &(index, first) in &repeats {
            let repeat = std::mem::take(&mut nodes[index]);
            nodes[first].absorb(repeat);
        }
        let (mut indices, mut taken) = (0.., repeats.iter().map(|repeat| repeat.0).peekable());
        nodes.retain(|_| indices.next().is_some_and(|index| taken.next_if_eq(&index).is_none()));
        for node in nodes.iter_mut().filter(|node| !node.children.is_empty()) {
            // If a leaf was joined to this node, its bytes have no child that explains them yet.
            node.explain_rest();
            node.children = Node::merge(std::mem::take(&mut node.children));
        }
        nodes
    }

    fn absorb(&mut self, mut other: Node) {
        self.join_aliases(&mut other);
        for figure in Figure::ALL {
            let both = figure.of(self).zip(figure.of(&other));
            figure.set(self, both.map(|(a, b)| a.saturating_add(b)));
        }
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.count = self.count.saturating_add(other.count);
        self.is_estimate |= other.is_estimate;
        self.is_closed |= other.is_closed;
        self.index = None;
        self.notes.extend(other.notes);
        self.grade = self.grade.into_iter().chain(other.grade).min();
        self.children.extend(other.children);
    }

    /// Before two nodes are joined, each hands down what only it answers to, such as the name of its assembly.
    /// A leaf gets a child for that, so that a search still finds the right share of it.
    fn join_aliases(&mut self, other: &mut Node) {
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

/// The index of each node that has the kind and name of an earlier one, and the index of the first such.
fn repeats(nodes: &[Node]) -> Vec<(usize, usize)> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{assert_sums, random};
    use crate::model::tree::total;
    use std::collections::HashSet;

    #[test]
    fn merging_keeps_the_sums_and_leaves_no_repeats() {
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
