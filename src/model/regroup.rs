//! Other views of a size tree. Each keeps its sums.

use super::outline::{REST, Scope, is_owner};
use super::{Figure, Node};
use wildmatch::WildMatch;

/// The kind of a node that holds one of several builds of the same code, such as that for one framework.
pub const VARIANT: &str = "variant";

/// The kind of a file that was not read because the user excludes it.
pub const EXCLUDED: &str = "excluded";

/// What a glob matches in a tree.
#[derive(Clone, Copy, Default)]
pub struct Matched {
    pub bytes: u64,
    pub compressed: u64,
    /// Whether there is a package, a type or the like among it.
    pub has_owner: bool,
    /// Whether there is a function among it, as opposed to a method of a type.
    pub has_function: bool,
    /// Whether a node among it has others inside, as a namespace or a class does.
    pub has_group: bool,
}

impl Node {
    /// The trees of several inputs as one: side by side, or with their owners joined.
    pub fn together(name: String, mut roots: Vec<Node>, join: bool) -> Node {
        let count = roots.len() as u64;
        if roots.iter().any(|root| root.stored.is_some()) {
            let is_shared_out = roots.iter().any(Node::has_stored_below);
            for root in &mut roots {
                root.stored = Some(root.on_disk());
                if is_shared_out {
                    root.share(Figure::Stored, root.on_disk());
                }
            }
        }
        let mut all = Node { count, ..Node::branch("folder", name, roots) };
        if join {
            let roots = std::mem::take(&mut all.children).into_iter();
            all.children = Node::merge(roots.flat_map(|root| root.children).collect());
        }
        all.sort();
        all
    }

    /// Whether it is packed, and its children have their shares of that.
    pub fn has_stored_below(&self) -> bool {
        self.on_disk() != self.bytes && self.children.iter().any(|child| child.stored.is_some())
    }

    /// Makes the outermost nodes of these kinds the top level, under their qualified names. A variant
    /// stays, and has its own below it.
    pub fn hoist(&mut self, kinds: &[&str]) {
        fn gather(nodes: Vec<Node>, scope: &Scope, kinds: &[&str], found: &mut Vec<Node>) {
            for mut node in nodes {
                let name = scope.name(&node).qualified();
                if kinds.contains(&node.kind.as_ref()) {
                    found.push(Node { name, ..node });
                } else if node.kind == VARIANT {
                    let inside = std::mem::take(&mut node.children);
                    gather(inside, &Scope::ROOT, kinds, &mut node.children);
                    node.add_up();
                    found.extend((!node.children.is_empty()).then_some(node));
                } else if !node.children.is_empty() {
                    let scope = Scope::of(&node, &name);
                    gather(node.children, &scope, kinds, found);
                }
            }
        }
        let (mut found, shared) = (Vec::new(), self.shared_figures());
        gather(std::mem::take(&mut self.children), &Scope::ROOT, kinds, &mut found);
        self.children = Node::merge(found);
        self.close("(everything else)", &shared);
    }

    /// Keeps the nodes whose own or qualified name matches, with all below them. Says whether any did.
    pub fn filter(&mut self, glob: &WildMatch) -> bool {
        fn retain(nodes: &mut Vec<Node>, scope: &Scope, glob: &WildMatch) {
            nodes.retain_mut(|node| {
                let Some(inner) = look_below(node, scope, glob) else { return true };
                retain(&mut node.children, &inner, glob);
                node.add_up();
                !node.children.is_empty()
            });
        }
        let shared = self.shared_figures();
        retain(&mut self.children, &Scope::ROOT, glob);
        let found = !self.children.is_empty();
        self.close("(not matching)", &shared);
        found
    }

    /// Takes out the nodes that match a glob and the [`EXCLUDED`] files, and gives their bytes.
    /// Unlike the other views, it makes the root smaller.
    pub fn exclude(&mut self, globs: &[WildMatch]) -> u64 {
        fn remove(parent: &mut Node, scope: &Scope, globs: &[WildMatch]) {
            parent.children.retain_mut(|node| {
                let matches = |glob| look_below(node, scope, glob).is_none();
                if node.kind == EXCLUDED || globs.iter().any(matches) {
                    return false;
                }
                let is_leaf = node.children.is_empty();
                if !is_leaf {
                    let inner = Scope::of(node, &scope.name(node).qualified());
                    remove(node, &inner, globs);
                }
                is_leaf || !node.children.is_empty()
            });
            parent.add_up();
        }
        let (before, had) = (self.bytes, Figure::ALL.map(|figure| figure.of(self)));
        if let Some(stored) = self.stored {
            self.share(Figure::Stored, stored);
        }
        remove(self, &Scope::ROOT, globs);
        for (figure, had) in Figure::ALL.into_iter().zip(had) {
            figure.set(self, had.and(figure.of(self).or(Some(0))));
        }
        self.sort();
        before - self.bytes
    }

    /// What [`Self::filter`] would keep, or `None` if no name matches.
    pub fn matching(&self, glob: &WildMatch) -> Option<Matched> {
        fn has_owner(node: &Node) -> bool {
            is_owner(&node.kind) || node.children.iter().any(has_owner)
        }
        fn has_function(node: &Node) -> bool {
            node.kind == "function" || node.children.iter().any(has_function)
        }
        fn sum(nodes: &[Node], scope: &Scope, glob: &WildMatch) -> Option<Matched> {
            let each = nodes.iter().filter_map(|node| match look_below(node, scope, glob) {
                Some(inner) => sum(&node.children, &inner, glob),
                None => Some(Matched {
                    bytes: node.bytes,
                    compressed: node.compressed.unwrap_or(0),
                    has_owner: node.kind != "file" && node.kind != "folder" && has_owner(node),
                    has_function: has_function(node),
                    has_group: !node.children.is_empty(),
                }),
            });
            each.reduce(|a, b| Matched {
                bytes: a.bytes.saturating_add(b.bytes),
                compressed: a.compressed.saturating_add(b.compressed),
                has_owner: a.has_owner || b.has_owner,
                has_function: a.has_function || b.has_function,
                has_group: a.has_group || b.has_group,
            })
        }
        sum(&self.children, &Scope::ROOT, glob)
    }

    /// The name of its variant, if all its code is in one.
    pub fn only_variant(&self) -> Option<&str> {
        let mut code = self.children.iter().filter(|n| n.kind == VARIANT || is_owner(&n.kind));
        let first = code.next().filter(|node| node.kind == VARIANT)?;
        code.next().is_none().then_some(&first.name)
    }

    /// Whether it has a variant beside other code.
    pub fn has_variants(&self) -> bool {
        self.only_variant().is_none() && self.children.iter().any(|node| node.kind == VARIANT)
    }

    /// Puts the children of each variant in its place.
    pub fn open_variants(&mut self) {
        let variants: Vec<_> = self.children.extract_if(.., |node| node.kind == VARIANT).collect();
        if !variants.is_empty() {
            self.children.extend(variants.into_iter().flat_map(|variant| variant.children));
            self.children = Node::merge(std::mem::take(&mut self.children));
            self.sort();
        }
    }

    /// The figures that every node below it has.
    fn shared_figures(&self) -> Vec<Figure> {
        fn is_everywhere(node: &Node, figure: Figure) -> bool {
            figure.of(node).is_some() && node.children.iter().all(|n| is_everywhere(n, figure))
        }
        Figure::ALL.into_iter().filter(|&figure| is_everywhere(self, figure)).collect()
    }

    /// Adds a node for what the children leave. Only the `shared` figures still sum below the root.
    fn close(&mut self, name: &str, shared: &[Figure]) {
        let rest = Some(self.rest(REST, name)).filter(|rest| !rest.is_nothing());
        self.children.extend(rest);
        for figure in Figure::ALL.into_iter().filter(|figure| !shared.contains(figure)) {
            self.forget_below(figure);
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
                whole.matching(&glob).map_or(0, |matched| matched.bytes)
            );
            let mut excluded = whole.clone();
            let gone = excluded.exclude(std::slice::from_ref(&glob));
            assert_eq!(gone, whole.matching(&glob).map_or(0, |matched| matched.bytes));
            assert_sums(&excluded);
            for tree in [whole, hoisted, filtered] {
                assert_eq!(tree.bytes, bytes);
                assert_sums(&tree);
            }
        }
    }
}
