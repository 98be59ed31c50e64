//! What changed between two size trees.

mod estimates;

use super::outline::{self, Outline, is_remark};
use super::stem::{stem, without_fingerprint};
use super::tree::total;
use super::{Aliases, Figure, Node};
use estimates::reprice;
use serde::Serialize;
use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Grew,
    Shrank,
    /// The changes inside it cancel out.
    Same,
}

impl Change {
    /// That of something which both sides have.
    pub(super) fn of(old: u64, new: u64) -> Self {
        match new.cmp(&old) {
            Ordering::Greater => Change::Grew,
            Ordering::Less => Change::Shrank,
            Ordering::Equal => Change::Same,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Change::Added => "added",
            Change::Removed => "removed",
            Change::Grew => "grew",
            Change::Shrank => "shrank",
            Change::Same => "same",
        })
    }
}

/// A figure on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Amounts {
    pub old: u64,
    pub new: u64,
    pub delta: i128,
}

impl Amounts {
    pub fn new(old: u64, new: u64) -> Self {
        Amounts { old, new, delta: i128::from(new) - i128::from(old) }
    }

    fn of(figure: Figure, [old, new]: &[Vec<Node>; 2]) -> Option<Self> {
        Some(Amounts::new(figure.sum(old)?, figure.sum(new)?))
    }

    fn sum(all: impl Iterator<Item = Option<Amounts>>) -> Option<Self> {
        let add = |a: Amounts, b: Amounts| {
            Amounts::new(a.old.saturating_add(b.old), a.new.saturating_add(b.new))
        };
        all.reduce(|a, b| Some(add(a?, b?)))?
    }
}

/// The name of the node for all its siblings whose size is the same, and whose packed size is not.
pub(super) const SAME_SIZE: &str = "(same size)";

/// A node that changed. The deltas of its children sum to its own; what did not change is left out.
#[derive(Debug, Serialize)]
pub struct Delta {
    pub name: String,
    pub kind: Cow<'static, str>,
    pub change: Change,
    pub old: u64,
    pub new: u64,
    pub delta: i128,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stored: Option<Amounts>,
    /// Whether `stored` is an estimate on either side.
    #[serde(skip)]
    pub is_estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compressed: Option<Amounts>,
    #[serde(skip)]
    pub aliases: Aliases,
    pub children: Vec<Delta>,
}

impl Delta {
    /// Compares two roots, whatever their names.
    pub fn between(old: Node, new: Node) -> Delta {
        let (name, kind) = (format!("{} → {}", old.name, new.name), new.kind.clone());
        // Either every row has a figure, or none has.
        let is_packed = old.has_stored_below() || new.has_stored_below();
        let is_compressed = old.compressed.and(new.compressed).is_some();
        let sides = [old, new].map(|mut root| {
            if is_packed {
                root.share(Figure::Stored, root.on_disk());
            }
            for (figure, is_kept) in
                [(Figure::Stored, is_packed), (Figure::Compressed, is_compressed)]
            {
                if !is_kept {
                    figure.set(&mut root, None);
                    root.forget_below(figure);
                }
            }
            vec![root]
        });
        let mut root = Delta::of(kind, name, sides);
        if !root.is_change() && root.is_repacked() {
            root.children.push(Delta::fold(SAME_SIZE.into(), std::slice::from_ref(&root)));
        }
        reprice(&mut root);
        root
    }

    pub(super) fn leaf(kind: Cow<'static, str>, name: String, old: u64, new: u64) -> Delta {
        let change = Change::of(old, new);
        let Amounts { delta, .. } = Amounts::new(old, new);
        let (stored, compressed, is_estimate) = (None, None, false);
        Delta {
            name,
            kind,
            change,
            old,
            new,
            delta,
            stored,
            is_estimate,
            compressed,
            aliases: Aliases::default(),
            children: Vec::new(),
        }
    }

    /// Compares the nodes of each side that count as one.
    fn of(kind: Cow<'static, str>, name: String, sides: [Vec<Node>; 2]) -> Delta {
        let mut delta = Delta::leaf(kind, name, total(&sides[0]), total(&sides[1]));
        sides.iter().flatten().for_each(|node| delta.aliases.add(&node.aliases));
        delta.stored = Amounts::of(Figure::Stored, &sides);
        delta.is_estimate = sides.iter().flatten().any(|node| node.is_estimate);
        delta.compressed = Amounts::of(Figure::Compressed, &sides);
        match sides.each_ref().map(Vec::is_empty) {
            [true, _] => delta.change = Change::Added,
            [_, true] => delta.change = Change::Removed,
            _ => {}
        }
        if sides.iter().flatten().any(|node| !node.children.is_empty()) {
            delta.children = changes(sides);
        }
        delta
    }

    /// Whether the size of anything in it changed. A file may also keep its size and compress otherwise.
    pub fn is_change(&self) -> bool {
        self.change != Change::Same
            || !self.children.is_empty()
            || self.kind == "file" && self.compressed.is_some_and(|amounts| amounts.delta != 0)
    }

    /// Puts the largest changes first.
    pub(super) fn sort(deltas: &mut [Delta]) {
        let rank = |delta: &Delta| Reverse((delta.weight(), delta.delta.unsigned_abs()));
        deltas
            .sort_unstable_by(|a, b| (rank(a), &a.name, &a.kind).cmp(&(rank(b), &b.name, &b.kind)));
    }

    pub(super) fn is_repacked(&self) -> bool {
        [self.stored, self.compressed].iter().flatten().any(|amounts| amounts.delta != 0)
    }

    /// What the children that it has leave of its change.
    pub fn unlisted(&self) -> i128 {
        let listed = self.children.iter().map(|child| child.delta).sum::<i128>();
        if self.children.is_empty() { 0 } else { self.delta - listed }
    }

    /// Keeps the `rows` largest changes that a person can act on. Below the top level, what is
    /// left out gets no row, and [`Self::unlisted`] gives its size.
    pub fn keep_highlights(&mut self, rows: usize) {
        fn prune(parent: &mut Delta) {
            if parent.kind == "type" {
                // All of a new type is new, and a part such as its constant pool only follows its members.
                let is_whole = matches!(parent.change, Change::Added | Change::Removed);
                parent.children.retain(|child| !is_whole && !is_remark(&child.name));
            }
            parent.children.retain(|child| child.name != SAME_SIZE);
            parent.children.iter_mut().for_each(prune);
        }
        fn unfold(parent: &mut Delta) {
            parent.children.pop_if(|last| outline::is_fold(last));
            parent.children.iter_mut().for_each(unfold);
        }
        self.children.iter_mut().for_each(prune);
        outline::overview(self, rows);
        self.children.iter_mut().for_each(unfold);
    }
}

/// The nodes of each side that count as one, by their kind and their stem.
type Groups = HashMap<(Cow<'static, str>, String), [Vec<Node>; 2]>;

fn changes(parents: [Vec<Node>; 2]) -> Vec<Delta> {
    let mut groups = Groups::new();
    for (side, parents) in parents.into_iter().enumerate() {
        for mut parent in parents {
            if parent.children.is_empty() && !parent.is_nothing() {
                parent.children.push(parent.rest("other", "(other)"));
            }
            for mut node in parent.children {
                let stem = stem(&node.kind, &node.name).into_owned();
                let group = groups.entry((std::mem::take(&mut node.kind), stem));
                let nodes = &mut group.or_default()[side];
                // Nearly every group has one node on each side.
                nodes.reserve_exact(usize::from(nodes.is_empty()));
                nodes.push(node);
            }
        }
    }
    pair_fingerprints(&mut groups);
    let (mut deltas, mut same) = (Vec::new(), Vec::new());
    for ((kind, stem), sides) in groups {
        if sides.iter().flatten().all(Node::is_trace) {
            continue;
        }
        let mut names = sides.iter().flatten().map(|node| &node.name);
        let only = names.next().filter(|first| names.all(|name| name == *first));
        match Delta::of(kind, only.cloned().unwrap_or(stem), sides) {
            delta if delta.is_change() => deltas.push(delta),
            delta if delta.is_repacked() => same.push(delta),
            _ => {}
        }
    }
    if !deltas.is_empty() && !same.is_empty() {
        deltas.extend(Some(Delta::fold(SAME_SIZE.into(), &same)).filter(Delta::is_repacked));
    }
    Delta::sort(&mut deltas);
    deltas
}

/// Pairs a file that is gone with a new one whose name differs only in a fingerprint.
///
/// A fingerprint can look like a word, so only files that have no other partner are tried.
fn pair_fingerprints(groups: &mut Groups) {
    let mut candidates = BTreeMap::<String, Vec<(usize, String, bool)>>::new();
    for ((kind, stem), sides) in groups.iter() {
        if let ("file", [[node], []] | [[], [node]]) =
            (&**kind, sides.each_ref().map(Vec::as_slice))
            && let Some((name, is_random)) = without_fingerprint(&node.name)
        {
            let side = usize::from(sides[0].is_empty());
            candidates.entry(name).or_default().push((side, stem.clone(), is_random));
        }
    }
    for (name, files) in candidates {
        let has = |side| files.iter().any(|file| file.0 == side);
        if has(0) && has(1) && files.iter().any(|file| file.2) {
            // The common name may be the stem of one of them, so all are taken out first.
            let mut paired: [Vec<Node>; 2] = Default::default();
            for (side, stem, _) in files {
                let sides = groups.remove(&("file".into(), stem)).unwrap_or_default();
                paired[side].extend(sides.into_iter().flatten());
            }
            let group = groups.entry(("file".into(), name)).or_default();
            group.iter_mut().zip(paired).for_each(|(side, nodes)| side.extend(nodes));
        }
    }
}

impl Outline for Delta {
    fn label(&self) -> (&str, &str) {
        (&self.kind, &self.name)
    }

    fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    fn weight(&self) -> u64 {
        let Amounts { old, new, .. } = self.compressed.unwrap_or(Amounts::new(self.old, self.new));
        old.abs_diff(new)
    }

    fn children(&self) -> &[Delta] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut Vec<Delta> {
        &mut self.children
    }

    fn fold(name: String, rest: &[Delta]) -> Delta {
        let sum = |side: fn(&Delta) -> u64| rest.iter().map(side).fold(0, u64::saturating_add);
        let mut folded = Delta::leaf("other".into(), name, sum(|d| d.old), sum(|d| d.new));
        folded.stored = Amounts::sum(rest.iter().map(|delta| delta.stored));
        folded.is_estimate = rest.iter().any(|delta| delta.is_estimate);
        folded.compressed = Amounts::sum(rest.iter().map(|delta| delta.compressed));
        if rest.iter().all(|delta| delta.change == rest[0].change) {
            folded.change = rest[0].change;
        }
        folded
    }
}

/// A node whose notes differ, with those that only one side has.
#[derive(Debug, Serialize)]
pub struct NoteChange {
    pub name: String,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

/// Compares the notes of the nodes that have the same name, and sorts the result by name.
pub fn note_changes(old: &Node, new: &Node) -> Vec<NoteChange> {
    type Noted<'a> = BTreeMap<&'a str, [Vec<&'a String>; 2]>;
    fn gather<'a>(node: &'a Node, side: usize, noted: &mut Noted<'a>) {
        if !node.notes.is_empty() {
            noted.entry(&node.name).or_default()[side].extend(&node.notes);
        }
        node.children.iter().for_each(|child| gather(child, side, noted));
    }
    let mut noted = Noted::new();
    gather(old, 0, &mut noted);
    gather(new, 1, &mut noted);
    let changes = noted.into_iter().map(|(name, [old, new])| NoteChange {
        name: name.into(),
        old: surplus(&old, &new),
        new: surplus(&new, &old),
    });
    changes.filter(|change| !change.old.is_empty() || !change.new.is_empty()).collect()
}

/// What `these` have more often than `those`: nodes of one name may have the same note.
fn surplus(these: &[&String], those: &[&String]) -> Vec<String> {
    let mut left = HashMap::<_, i64>::new();
    those.iter().for_each(|words| *left.entry(words).or_default() += 1);
    let unmatched =
        these.iter().filter(|words| *left.entry(words).and_modify(|n| *n -= 1).or_insert(-1) < 0);
    unmatched.map(|words| (*words).clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::outline::{limit, overview};
    use crate::model::testing::random;

    fn assert_sums(delta: &Delta) {
        assert_eq!(delta.delta, i128::from(delta.new) - i128::from(delta.old));
        let sum: i128 = delta.children.iter().map(|child| child.delta).sum();
        assert!(delta.children.is_empty() || sum == delta.delta, "{delta:?}");
        for figure in [|d: &Delta| d.stored, |d: &Delta| d.compressed] {
            let sum = Amounts::sum(delta.children.iter().map(figure)).map(|sum| sum.delta);
            assert!(delta.children.is_empty() || sum == figure(delta).map(|own| own.delta));
        }
        delta.children.iter().for_each(assert_sums);
    }

    #[test]
    fn deltas_sum_to_the_change_of_the_whole() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let (old, new) = (random(&mut rng, 4), random(&mut rng, 4));
            assert!(!Delta::between(old.clone(), old.clone()).is_change());
            let change = i128::from(new.bytes) - i128::from(old.bytes);
            let mut delta = Delta::between(old, new);
            assert_eq!(delta.delta, change);
            assert!(delta.children.is_sorted_by(|a, b| a.weight() >= b.weight()));
            assert_sums(&delta);
            match rng.bool() {
                true => limit(&mut delta, 3, 2),
                false => overview(&mut delta, 6),
            }
            assert_sums(&delta);
        }
    }
}
