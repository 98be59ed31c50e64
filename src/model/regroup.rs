//! Other views of a size tree. Each keeps its sums, and its root as large as before.

use super::Node;
use super::outline::{REST, Scope};
use wildmatch::WildMatch;

impl Node {
    /// The trees of several inputs as one: side by side, or with their owners joined.
    pub fn together(name: String, mut roots: Vec<Node>, join: bool) -> Node {
        let packed = roots.iter().any(|root| root.stored.is_some());
        let stored = packed.then(|| roots.iter().map(Node::on_disk).sum());
        let count = roots.len() as u64;
        if join {
            roots = Node::merge(roots.into_iter().flat_map(|root| root.children).collect());
        } else if packed {
            roots.iter_mut().for_each(|root| root.stored = Some(root.on_disk()));
        }
        let mut root = Node { stored, count, ..Node::branch("folder", name, roots) };
        root.sort();
        root
    }

    /// Makes the outermost nodes of these kinds the top level, under their qualified names.
    pub fn hoist(&mut self, kinds: &[&str]) {
        fn gather(nodes: Vec<Node>, scope: &Scope, kinds: &[&str], found: &mut Vec<Node>) {
            for node in nodes {
                let name = scope.name(&node).qualified();
                if kinds.contains(&node.kind.as_ref()) {
                    found.push(Node { name, ..node });
                } else if !node.children.is_empty() {
                    let scope = Scope::of(&node, &name);
                    gather(node.children, &scope, kinds, found);
                }
            }
        }
        let mut found = Vec::new();
        gather(std::mem::take(&mut self.children), &Scope::ROOT, kinds, &mut found);
        self.children = Node::merge(found);
        self.close("(everything else)");
    }

    /// Keeps the nodes whose own or qualified name matches, with all below them. Says whether any did.
    pub fn filter(&mut self, glob: &WildMatch) -> bool {
        fn retain(nodes: &mut Vec<Node>, scope: &Scope, glob: &WildMatch) {
            nodes.retain_mut(|node| {
                let Some(inner) = look_below(node, scope, glob) else { return true };
                retain(&mut node.children, &inner, glob);
                node.bytes = super::tree::total(&node.children);
                !node.children.is_empty()
            });
        }
        retain(&mut self.children, &Scope::ROOT, glob);
        let found = !self.children.is_empty();
        self.close("(not matching)");
        found
    }

    /// The bytes that [`Self::filter`] would keep, or `None` if no name matches.
    pub fn matching(&self, glob: &WildMatch) -> Option<u64> {
        fn sum(nodes: &[Node], scope: &Scope, glob: &WildMatch) -> Option<u64> {
            let each = nodes.iter().filter_map(|node| match look_below(node, scope, glob) {
                Some(inner) => sum(&node.children, &inner, glob),
                None => Some(node.bytes),
            });
            each.reduce(u64::saturating_add)
        }
        sum(&self.children, &Scope::ROOT, glob)
    }

    /// Adds a node for the bytes that the children leave.
    fn close(&mut self, name: &str) {
        self.forget_stored_below();
        match self.bytes.saturating_sub(super::tree::total(&self.children)) {
            0 => {}
            rest => self.children.push(Node::leaf(REST, name, rest)),
        }
        self.sort();
    }
}

/// The scope of its children, unless the node itself matches.
fn look_below(node: &Node, scope: &Scope, glob: &WildMatch) -> Option<Scope> {
    let name = scope.name(node);
    let qualified = name.qualified();
    // .NET writes `Type::Member`, and an assembly with or without its ending.
    let respelled = || match &*node.kind {
        "assembly" => {
            Some(qualified.strip_suffix(".dll").map_or(format!("{qualified}.dll"), Into::into))
        }
        "method" | "field" if name.joint == Some(".") => Some(name.joined("::")),
        _ => None,
    };
    let matches = glob.matches(&qualified)
        || (name.joint.is_some() && glob.matches(name.short))
        || respelled().is_some_and(|other| glob.matches(&other));
    (!matches).then(|| Scope::of(node, &qualified))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{assert_sums, random};

    #[test]
    fn every_view_keeps_the_sums() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let roots = [0; 2].map(|_| Node::branch("file", "f", vec![random(&mut rng, 4)]));
            let bytes = roots[0].bytes + roots[1].bytes;
            let whole = Node::together("all".into(), roots.into(), rng.bool());
            let (mut hoisted, mut filtered) = (whole.clone(), whole.clone());
            hoisted.hoist(&["type"]);
            assert!(hoisted.children.iter().all(|node| node.kind != "package"));

            let glob = WildMatch::new(["a.*", "b", "*$1"][rng.usize(..3)]);
            assert_eq!(filtered.filter(&glob), whole.matching(&glob).is_some());
            let kept = filtered.children.iter().filter(|node| node.name != "(not matching)");
            assert_eq!(
                kept.map(|node| node.bytes).sum::<u64>(),
                whole.matching(&glob).unwrap_or(0)
            );
            for tree in [whole, hoisted, filtered] {
                assert_eq!(tree.bytes, bytes);
                assert_sums(&tree);
            }
        }
    }
}
