//! Other views of a size tree. Each keeps its sums.

use super::outline::{REST, Reached, Scope, is_owner};
use super::{Alias, Aliases, Figure, Node};

/// The kind of a node that holds one of several builds of the same code, such as that for one framework.
pub const VARIANT: &str = "variant";

/// The kind of a file that was not read because the user excludes it.
pub const EXCLUDED: &str = "excluded";

type Selects<'a> = &'a dyn Fn(&Reached) -> bool;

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
    /// stays, and has its own below it. `with_aliases` keeps the names of the nodes that the view leaves out.
    pub fn hoist(&mut self, kinds: &[&str], with_aliases: bool) {
        /// `around` has the nodes above these.
        fn gather(
            nodes: Vec<Node>,
            scope: &Scope,
            around: Option<&Aliases>,
            kinds: &[&str],
            found: &mut Vec<Node>,
        ) {
            for mut node in nodes {
                let name = scope.name(&node).qualified();
                if kinds.contains(&node.kind.as_ref()) {
                    around.inspect(|around| node.aliases.add(around));
                    found.push(Node { name, ..node });
                } else if node.kind == VARIANT {
                    let inside = std::mem::take(&mut node.children);
                    gather(inside, &Scope::ROOT, around, kinds, &mut node.children);
                    node.add_up();
                    found.extend((!node.children.is_empty()).then_some(node));
                } else if !node.children.is_empty() {
                    let scope = Scope::of(&node, &name);
                    let own = [Alias { kind: node.kind, name }];
                    let around = around.map(|around| Aliases::from([around, &own[..]].concat()));
                    gather(node.children, &scope, around.as_ref(), kinds, found);
                }
            }
        }
        let (mut found, shared) = (Vec::new(), self.shared_figures());
        let nodes = std::mem::take(&mut self.children);
        gather(nodes, &Scope::ROOT, with_aliases.then_some(&Aliases::default()), kinds, &mut found);
        self.children = Node::merge(found);
        self.close("(everything else)", &shared);
    }

    /// Keeps the nodes that are selected, with all below them. Says whether any is.
    pub fn filter(&mut self, selects: Selects) -> bool {
        fn retain(nodes: &mut Vec<Node>, scope: &Scope, selects: Selects) {
            nodes.retain_mut(|node| {
                let Some(inner) = look_below(node, scope, selects) else { return true };
                node.thin(|children| retain(children, &inner, selects));
                !node.children.is_empty()
            });
        }
        let shared = self.shared_figures();
        retain(&mut self.children, &Scope::ROOT, selects);
        let found = !self.children.is_empty();
        self.close("(not matching)", &shared);
        found
    }

    /// Takes out the nodes that are selected and the [`EXCLUDED`] files, and gives their bytes.
    /// Unlike the other views, it makes the root smaller.
    pub fn exclude(&mut self, selects: Selects) -> u64 {
        fn remove(nodes: &mut Vec<Node>, scope: &Scope, selects: Selects) {
            nodes.retain_mut(|node| {
                let Some(inner) = look_below(node, scope, selects) else { return false };
                if node.children.is_empty() {
                    return node.kind != EXCLUDED;
                }
                node.thin(|children| remove(children, &inner, selects));
                !node.children.is_empty()
            });
        }
        let (before, had) = (self.bytes, Figure::ALL.map(|figure| figure.of(self)));
        if let Some(stored) = self.stored {
            self.share(Figure::Stored, stored);
        }
        remove(&mut self.children, &Scope::ROOT, selects);
        self.add_up();
        for (figure, had) in Figure::ALL.into_iter().zip(had) {
            figure.set(self, had.and(figure.of(self).or(Some(0))));
        }
        self.sort();
        before - self.bytes
    }

    /// Lets `remove` take out some of what is below it. Its count follows, if that was the sum of its children's.
    fn thin(&mut self, remove: impl FnOnce(&mut Vec<Node>)) {
        let count =
            |node: &Node| node.children.iter().fold(0, |sum, it| it.count.saturating_add(sum));
        let is_sum = self.count == count(self);
        remove(&mut self.children);
        self.add_up();
        if is_sum {
            self.count = count(self);
        }
    }

    /// A copy of a tree of files, without what is inside each decoded one.
    pub fn only_files(&self) -> Node {
        let is_file = |node: &Node| matches!(&*node.kind, "file" | "folder");
        let children = match self.children.iter().any(is_file) {
            true => self.children.iter().map(Node::only_files).collect(),
            false => Vec::new(),
        };
        let Node { bytes, compressed, count, .. } = *self;
        Node {
            name: self.name.clone(),
            kind: self.kind.clone(),
            bytes,
            compressed,
            count,
            children,
            ..Node::default()
        }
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
fn look_below(node: &Node, scope: &Scope, selects: Selects) -> Option<Scope> {
    let name = scope.name(node).qualified();
    (!selects(&scope.reach(node, &name))).then(|| Scope::of(node, &name))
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
            hoisted.hoist(&["type"], rng.bool());
            assert!(hoisted.children.iter().all(|node| node.kind != "package"));

            let ending = ["a", "b", "$1"][rng.usize(..3)];
            let selects = |node: &Reached| node.name.ends_with(ending);
            filtered.filter(&selects);
            let kept = filtered.children.iter().filter(|node| node.name != "(not matching)");
            let mut excluded = whole.clone();
            assert_eq!(excluded.exclude(&selects), kept.map(|node| node.bytes).sum::<u64>());
            assert_sums(&excluded);
            for tree in [whole, hoisted, filtered] {
                assert_eq!(tree.bytes, bytes);
                assert_sums(&tree);
            }
        }
    }
}
