//! What a size tree and a tree of changes share: qualified names, a walk, and cutting to length.

use super::{Alias, Aliases};
use std::cmp::Reverse;

/// A name that qualifies others is cut to this length, since it is copied for every node below it.
const MAX_SCOPE_BYTES: usize = 1024;

/// A name may have any number of parts, and trees are walked by recursion.
pub const MAX_LEVELS: usize = 16;

/// The kind of the child of the root that has all the bytes which a view leaves out.
pub const REST: &str = "rest";

/// The kinds of node that hold types.
pub const PACKAGES: [&str; 3] = ["package", "namespace", "crate"];

/// Whether the names of this kind have parts, by which `--nest` puts one node inside another.
pub fn is_nestable(kind: &str) -> bool {
    PACKAGES.contains(&kind) || kind == "source"
}

/// `a`, `a.b` and `a.b.c`. Where there are slashes, as in `example.com/shop`, only they divide.
pub fn starts<'a>(kind: &str, name: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let separator = if name.contains('/') || kind == "source" { '/' } else { '.' };
    let inner = name.match_indices(separator).map(|(at, _)| &name[..at]);
    inner.filter(|start| !start.is_empty()).take(MAX_LEVELS).chain([name])
}

/// Whether nodes of this kind are named by the source code, and not by a file or its format.
pub fn is_owner(kind: &str) -> bool {
    PACKAGES.contains(&kind)
        || matches!(
            kind,
            "assembly" | "type" | "method" | "field" | "function" | "generic" | "source" | "asset"
        )
}

/// A tree whose children are sorted, the heaviest first.
pub trait Outline: Sized {
    /// Its kind and its name.
    fn label(&self) -> (&str, &str);
    fn aliases(&self) -> &Aliases;
    fn weight(&self) -> u64;
    fn children(&self) -> &[Self];
    fn children_mut(&mut self) -> &mut Vec<Self>;
    /// One leaf that stands for all of `rest`.
    fn fold(name: String, rest: &[Self]) -> Self;
}

/// What the children of a node take their qualified names from.
pub struct Scope {
    kind: String,
    name: String,
}

/// The name of a node, seen from its parent.
pub struct Name<'a> {
    /// What comes between the parent's qualified name and `short`. `None` if `short` stands alone.
    pub joint: Option<&'static str>,
    pub short: &'a str,
    scope: &'a str,
}

/// All that a glob is tried on at one node.
pub struct Reached<'a> {
    pub kind: &'a str,
    /// Qualified, as is the name of its parent.
    pub name: &'a str,
    pub parent: &'a str,
    pub aliases: &'a [Alias],
}

impl Name<'_> {
    /// `java.util.List.size()`, `core::fmt::write`, `lib/a.jar!/A.class`.
    pub fn qualified(&self) -> String {
        self.joint
            .map_or_else(|| self.short.into(), |joint| [self.scope, joint, self.short].concat())
    }
}

impl Scope {
    /// The root is named after the input, which is no part of any other name.
    pub const ROOT: Scope = Scope { kind: String::new(), name: String::new() };

    pub fn of(node: &impl Outline, qualified: &str) -> Self {
        let name = &qualified[..qualified.floor_char_boundary(MAX_SCOPE_BYTES)];
        Scope { kind: node.label().0.into(), name: name.into() }
    }

    pub fn reach<'a>(&'a self, child: &'a impl Outline, qualified: &'a str) -> Reached<'a> {
        let (kind, aliases) = (child.label().0, child.aliases());
        Reached { kind, name: qualified, parent: &self.name, aliases }
    }

    pub fn name<'a>(&'a self, child: &'a impl Outline) -> Name<'a> {
        let (scope, (kind, short)) = (self.name.as_str(), child.label());
        let inside = short.strip_prefix(scope).and_then(|rest| rest.strip_prefix("::"));
        if let Some(short) = inside.filter(|_| !scope.is_empty()) {
            return Name { joint: Some("::"), short, scope };
        }
        if is_nestable(kind) && is_nestable(&self.kind) {
            // A nested package has its whole name already.
            let rest = short.strip_prefix(scope).unwrap_or_default();
            let inside = [".", "/"].into_iter().find_map(|j| Some((j, rest.strip_prefix(j)?)));
            if let Some((joint, short)) = inside {
                return Name { joint: Some(joint), short, scope };
            }
        }
        let joint = match (self.kind.as_str(), kind) {
            // Unlike a method, a function has its whole name already.
            ("" | "duplicate", _) | (_, "function") => None,
            _ if is_remark(scope) => None,
            (_, "package" | "namespace") if is_remark(short) => None,
            _ if is_remark(short) => Some(" "),
            ("folder", _) => Some(""),
            ("file", "file" | "folder") => Some("!/"),
            ("package" | "namespace" | "type", _) => Some("."),
            _ => None,
        };
        Name { joint, short, scope }
    }
}

/// Whether it is a name such as `(default package)`, which the input does not have.
pub fn is_remark(name: &str) -> bool {
    name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).is_some_and(|n| !n.contains('('))
}

/// A node that a walk has reached.
pub struct Row<'a, T> {
    pub node: &'a T,
    pub name: Name<'a>,
    /// 0 for the root.
    pub depth: usize,
    /// Whether no sibling follows.
    pub last: bool,
}

/// Visits each node before its children.
pub fn walk<T: Outline, E>(
    root: &T,
    visit: &mut impl FnMut(Row<T>) -> Result<(), E>,
) -> Result<(), E> {
    fn below<T: Outline, E>(
        parent: &T,
        scope: &Scope,
        depth: usize,
        visit: &mut impl FnMut(Row<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        for (index, node) in parent.children().iter().enumerate() {
            let last = index + 1 == parent.children().len();
            visit(Row { node, name: scope.name(node), depth, last })?;
            if !node.children().is_empty() {
                below(node, &Scope::of(node, &scope.name(node).qualified()), depth + 1, visit)?;
            }
        }
        Ok(())
    }
    visit(Row { node: root, name: Scope::ROOT.name(root), depth: 0, last: true })?;
    below(root, &Scope::ROOT, 1, visit)
}

/// Calls `cut` to shorten the tree. A [`REST`] node is set aside meanwhile, so that it does not use up
/// a row, and is then put last.
pub fn apart_from_rest<T: Outline>(root: &mut T, cut: impl FnOnce(&mut T)) {
    let rest: Vec<T> = root.children_mut().extract_if(.., |node| node.label().0 == REST).collect();
    let is_alone = root.children().is_empty();
    cut(root);
    if is_alone || !root.children().is_empty() {
        root.children_mut().extend(rest);
    }
}

/// Keeps `depth` levels below the root, and the `top` heaviest children of each node.
pub fn limit<T: Outline>(node: &mut T, depth: usize, top: usize) {
    let Some(depth) = depth.checked_sub(1) else { return node.children_mut().clear() };
    let kept = node.children().len().min(top);
    fold_after(node, kept);
    node.children_mut()[..kept].iter_mut().for_each(|child| limit(child, depth, top));
}

/// Keeps the `rows` heaviest nodes, at whatever depth they are.
pub fn overview<T: Outline>(root: &mut T, rows: usize) {
    /// A node ranks after its parent and its elder siblings, so any cut leaves a tree.
    type Rank = (Reverse<u64>, usize);
    fn rank<T: Outline>(node: &T, most: u64, rows: usize, ranks: &mut Vec<Rank>) {
        for child in node.children().iter().take(rows) {
            let weight = child.weight().min(most);
            ranks.push((Reverse(weight), ranks.len()));
            rank(child, weight, rows, ranks);
        }
    }
    fn cut<T: Outline>(node: &mut T, rows: usize, keeps: &mut impl Iterator<Item = bool>) {
        let mut kept = 0;
        for child in node.children_mut().iter_mut().take(rows) {
            kept += usize::from(keeps.next() == Some(true));
            cut(child, rows, keeps);
        }
        match kept {
            0 => node.children_mut().clear(),
            // A last child takes no more room than a line that stands for it.
            _ if kept + 1 == node.children().len() => {
                node.children_mut()[kept].children_mut().clear()
            }
            _ => fold_after(node, kept),
        }
    }
    let mut ranks = Vec::new();
    rank(root, u64::MAX, rows, &mut ranks);
    let first_out = (rows < ranks.len()).then(|| *ranks.clone().select_nth_unstable(rows).1);
    cut(root, rows, &mut ranks.iter().map(|rank| first_out.is_none_or(|out| *rank < out)));
}

/// Whether it stands for the siblings that were cut.
pub fn is_fold(node: &impl Outline) -> bool {
    matches!(node.label(), ("other", name) if name.ends_with(" more)"))
}

fn fold_after<T: Outline>(node: &mut T, kept: usize) {
    let children = node.children_mut();
    if kept < children.len() {
        let rest = T::fold(format!("({} more)", children.len() - kept), &children[kept..]);
        children.splice(kept.., [rest]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Node;
    use crate::model::testing::{assert_sums, random};

    fn rows(root: &Node) -> Vec<(String, usize, u64)> {
        let mut rows = Vec::new();
        let Ok(()) = walk(root, &mut |row| {
            rows.push((row.name.qualified(), row.depth, row.node.weight()));
            Ok::<(), std::convert::Infallible>(())
        });
        rows
    }

    #[test]
    fn names_are_qualified_as_each_language_writes_them() {
        for (chain, expected) in [
            ("assembly=A,namespace=N.M,type=T,method=F()", "N.M.T.F()"),
            ("package=(default package),type=T,section=(constant pool)", "T (constant pool)"),
            ("assembly=A,namespace=(global namespace),type=T", "T"),
            ("crate=core,type=core::fmt,function=core::fmt::write", "core::fmt::write"),
            ("namespace=std,function=void std::f<int>()", "void std::f<int>()"),
            ("folder=lib/,file=a.jar,folder=b/,file=C.class", "lib/a.jar!/b/C.class"),
            ("folder=(other files),folder=res/,file=a.png", "res/a.png"),
        ] {
            let nodes = chain.rsplit(',').fold(vec![], |children, link| {
                let (kind, name) = link.split_once('=').unwrap();
                vec![Node::branch(kind, name, children)]
            });
            assert_eq!(rows(&Node::branch("file", "x", nodes)).pop().unwrap().0, expected);
        }
    }

    #[test]
    fn cutting_keeps_the_sums_and_the_heaviest() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let mut whole = random(&mut rng, 4);
            whole.sort();
            let (mut limited, mut brief, count) = (whole.clone(), whole.clone(), rng.usize(1..4));
            limit(&mut limited, 2, count);
            assert_sums(&limited);
            assert!(limited.children.len() <= count + 1);
            assert!(rows(&limited).iter().all(|(_, depth, _)| *depth <= 2));

            overview(&mut brief, 8);
            assert_sums(&brief);
            let heaviest = |root| {
                let real = rows(root).into_iter().filter(|row| !row.0.ends_with("more)"));
                let mut sizes: Vec<_> = real.map(|row| Reverse(row.2)).collect();
                sizes.sort();
                sizes.into_iter().take(9).collect::<Vec<_>>()
            };
            assert_eq!(heaviest(&brief), heaviest(&whole));
            assert!(rows(&brief).len() <= 18);
        }
    }
}
