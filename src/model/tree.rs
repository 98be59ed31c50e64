//! The size tree. Children always sum to their parent.

use super::outline::Outline;
use super::{Aliases, Grade};
use serde::Deserialize;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;
use std::num::NonZeroU64;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Node {
    pub name: String,
    /// What it is: `file`, `folder`, `section`, `package`, `type`, `method`, ...
    pub kind: Cow<'static, str>,
    pub bytes: u64,
    /// The bytes that it takes in the container around it.
    pub stored: Option<u64>,
    /// Whether `stored` is a share of what was packed together with it, and not measured.
    #[serde(skip)]
    pub is_estimate: bool,
    /// Its share of the compressed input.
    pub compressed: Option<u64>,
    /// Its bytes of code that a profile saw running.
    pub ran: Option<u64>,
    /// How many things it stands for.
    pub count: u64,
    /// The number that its file knows it by, if it is one thing. In JSON, its kind is the key.
    #[serde(skip)]
    pub index: Option<u32>,
    /// What its reader says of it, in words. A diff lists the notes that only one side has.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub aliases: Aliases,
    #[serde(skip)]
    pub grade: Option<Grade>,
    /// Where the bytes of a leaf lie in its file, if its reader says. They are of use only until nodes are joined.
    #[serde(skip)]
    pub ranges: Vec<Range<u64>>,
    /// A digest of its bytes, by which duplicates are found.
    #[serde(skip)]
    pub digest: Option<NonZeroU64>,
    /// Whether it had children that were dropped to save memory. Such a node must not be shown.
    #[serde(skip)]
    pub is_closed: bool,
    pub children: Vec<Node>,
}

/// A number of bytes that a node may have besides its size. Either all the children of a node have
/// it, and then they sum to the node's, or none has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Stored,
    Compressed,
    Ran,
}

impl Figure {
    pub const ALL: [Figure; 3] = [Figure::Stored, Figure::Compressed, Figure::Ran];

    pub fn name(self) -> &'static str {
        match self {
            Figure::Stored => "stored",
            Figure::Compressed => "compressed",
            Figure::Ran => "ran",
        }
    }

    pub fn of(self, node: &Node) -> Option<u64> {
        match self {
            Figure::Stored => node.stored,
            Figure::Compressed => node.compressed,
            Figure::Ran => node.ran,
        }
    }

    pub fn set(self, node: &mut Node, value: Option<u64>) {
        match self {
            Figure::Stored => node.stored = value,
            Figure::Compressed => node.compressed = value,
            Figure::Ran => node.ran = value,
        }
    }

    /// The sum over these nodes, if all have the figure.
    pub fn sum(self, nodes: &[Node]) -> Option<u64> {
        nodes.iter().try_fold(0_u64, |sum, node| Some(sum.saturating_add(self.of(node)?)))
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        map.serialize_entry("kind", &self.kind)?;
        map.serialize_entry("bytes", &self.bytes)?;
        for figure in Figure::ALL {
            if let Some(value) = figure.of(self) {
                map.serialize_entry(figure.name(), &value)?;
            }
        }
        map.serialize_entry("count", &self.count)?;
        if let Some(index) = self.index {
            map.serialize_entry(&self.kind, &index)?;
        }
        map.serialize_entry("children", &self.children)?;
        map.end()
    }
}

impl Node {
    pub fn leaf(kind: &'static str, name: impl Into<String>, bytes: u64) -> Self {
        Node { name: name.into(), kind: kind.into(), bytes, count: 1, ..Node::default() }
    }

    /// A leaf that is as large as its place in the file.
    pub fn at(kind: &'static str, name: impl Into<String>, range: Range<u64>) -> Self {
        let bytes = range.end - range.start;
        Node { ranges: vec![range], ..Node::leaf(kind, name, bytes) }
    }

    /// A node as large as its children together.
    pub fn branch(kind: &'static str, name: impl Into<String>, children: Vec<Node>) -> Self {
        let mut node = Node { children, ..Node::leaf(kind, name, 0) };
        node.add_up();
        node
    }

    /// One leaf that is as large as all of `nodes`.
    pub fn summary(kind: &'static str, name: impl Into<String>, nodes: &[Node]) -> Self {
        let mut node = Node::leaf(kind, name, total(nodes));
        Figure::ALL.into_iter().for_each(|figure| figure.set(&mut node, figure.sum(nodes)));
        node
    }

    /// Makes its size and its figures the sums of its children's.
    pub fn add_up(&mut self) {
        self.bytes = total(&self.children);
        self.is_estimate |= self.children.iter().any(|child| child.is_estimate);
        for figure in Figure::ALL {
            figure.set(self, figure.sum(&self.children).filter(|_| !self.children.is_empty()));
        }
    }

    /// A leaf for all that the children leave of this node.
    pub fn rest(&self, kind: &'static str, name: &str) -> Node {
        let mut rest = Node::leaf(kind, name, self.bytes.saturating_sub(total(&self.children)));
        for figure in Figure::ALL {
            let both = figure.of(self).zip(figure.sum(&self.children));
            figure.set(&mut rest, both.map(|(own, below)| own.saturating_sub(below)));
        }
        rest
    }

    /// Whether it has neither bytes nor any of a figure.
    pub fn is_nothing(&self) -> bool {
        self.bytes == 0 && Figure::ALL.iter().all(|figure| figure.of(self).unwrap_or(0) == 0)
    }

    /// Gives the bytes that the children leave unexplained a node of their own. A leaf stays a leaf.
    pub fn explain_rest(&mut self) {
        if !self.children.is_empty() {
            let rest = Some(self.rest("other", "(other)")).filter(|rest| !rest.is_nothing());
            self.children.extend(rest);
        }
    }

    pub fn has_ranges(&self) -> bool {
        !self.ranges.is_empty() || self.children.iter().any(Node::has_ranges)
    }

    pub fn has_closed(&self) -> bool {
        self.is_closed || self.children.iter().any(Node::has_closed)
    }

    /// Whether it or a node below it is of such a kind.
    pub fn has_kind(&self, is_wanted: &impl Fn(&str) -> bool) -> bool {
        is_wanted(&self.kind) || self.children.iter().any(|child| child.has_kind(is_wanted))
    }

    /// Whether it has classes or assets, as opposed to functions.
    pub fn has_classes(&self) -> bool {
        self.has_kind(&|kind| matches!(kind, "assembly" | "method" | "field" | "asset"))
    }

    /// Calls `visit` for each leaf, which may be the node itself.
    pub fn each_leaf(&mut self, visit: &mut impl FnMut(&mut Node)) {
        if self.children.is_empty() {
            return visit(self);
        }
        self.children.iter_mut().for_each(|child| child.each_leaf(visit));
    }

    /// Keeps the leaves for which `keep` holds, and the branches that lead to them.
    pub fn retain_leaves(&mut self, keep: &mut impl FnMut(&mut Node) -> bool) -> bool {
        if self.children.is_empty() {
            return keep(self);
        }
        self.children.retain_mut(|child| child.retain_leaves(keep));
        self.add_up();
        !self.children.is_empty()
    }

    /// Gives each branch the sum of its leaves, of which those that lack the figure have 0.
    pub fn total_up(&mut self, figure: Figure) {
        self.children.iter_mut().for_each(|child| child.total_up(figure));
        let sum =
            if self.children.is_empty() { figure.of(self) } else { figure.sum(&self.children) };
        figure.set(self, sum.or(Some(0)));
    }

    /// Sets a figure, and shares it out among all that is below. Children get it in proportion to
    /// what they have of it already, or else to their sizes.
    pub fn share(&mut self, figure: Figure, amount: u64) {
        figure.set(self, Some(amount));
        if figure == Figure::Stored {
            let is_split = self.children.len() > 1 && figure.sum(&self.children) != Some(amount);
            let is_estimate = self.is_estimate || is_split;
            self.children.iter_mut().for_each(|child| child.is_estimate |= is_estimate);
        }
        let has_figure = figure.sum(&self.children).is_some_and(|sum| sum > 0);
        let weight = |node: &Node| figure.of(node).filter(|_| has_figure).unwrap_or(node.bytes);
        let shares = apportion(amount, self.children.iter().map(weight).collect());
        self.children.iter_mut().zip(shares).for_each(|(child, share)| child.share(figure, share));
    }

    /// Takes a figure off all that is below it, where it would no longer sum.
    pub fn forget_below(&mut self, figure: Figure) {
        for child in &mut self.children {
            figure.set(child, None);
            child.forget_below(figure);
        }
    }

    /// The bytes that it takes as it ships.
    pub fn on_disk(&self) -> u64 {
        self.stored.unwrap_or(self.bytes)
    }

    /// Puts the largest children first, at every depth.
    pub fn sort(&mut self) {
        self.children.sort_unstable_by(|a, b| {
            (b.weight(), b.bytes, &a.name, &a.kind, a.stored).cmp(&(
                a.weight(),
                a.bytes,
                &b.name,
                &b.kind,
                b.stored,
            ))
        });
        self.children.iter_mut().for_each(Node::sort);
    }
}

impl Outline for Node {
    fn label(&self) -> (&str, &str) {
        (&self.kind, &self.name)
    }

    fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    fn weight(&self) -> u64 {
        self.compressed.unwrap_or(self.bytes)
    }

    fn children(&self) -> &[Node] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut Vec<Node> {
        &mut self.children
    }

    fn fold(name: String, rest: &[Node]) -> Node {
        Node { count: rest.len() as u64, ..Node::summary("other", name, rest) }
    }
}

pub fn total(nodes: &[Node]) -> u64 {
    nodes.iter().fold(0, |sum, node| sum.saturating_add(node.bytes))
}

/// Splits `amount` in proportion to `weights`, into whole numbers that sum to it. If all are 0, the first gets it.
pub fn apportion(amount: u64, mut weights: Vec<u64>) -> Vec<u64> {
    let whole: u128 = weights.iter().copied().map(u128::from).sum();
    let (mut before, mut given) = (0, 0);
    for weight in &mut weights {
        before += u128::from(*weight);
        // Rounding the running total keeps the errors from adding up.
        let due = before.saturating_mul(amount.into()).saturating_add(whole / 2).checked_div(whole);
        let due = due.map_or(amount, |due| due.min(amount.into()) as u64);
        *weight = due - std::mem::replace(&mut given, due);
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_share_is_within_one_of_the_exact_one() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..500 {
            let (amount, weights) = (rng.u64(..1000), [0; 7].map(|_| rng.u64(1..50)));
            let shares = apportion(amount, weights.into());
            assert_eq!(shares.iter().sum::<u64>(), amount);
            for (share, weight) in shares.into_iter().zip(weights) {
                let exact = (amount * weight) as f64 / weights.iter().sum::<u64>() as f64;
                assert!((share as f64 - exact).abs() <= 1.0);
            }
        }
        assert_eq!(apportion(5, vec![0, 0]), [5, 0]);
    }
}
