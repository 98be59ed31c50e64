//! What only one side of a diff has: how many of each kind, and their names.

use super::diff::{Change, Delta};
use super::graph::Names;
use super::outline::{Row, is_remark, walk};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::convert::Infallible;

/// The kinds that are counted, from the largest unit down.
const KINDS: [&str; 11] = [
    "variant",
    "file",
    "source",
    "assembly",
    "crate",
    "package",
    "namespace",
    "type",
    "method",
    "function",
    "field",
];

#[derive(Debug, Default, Serialize)]
pub struct Turnover {
    /// For each kind of which there are any, how many there are at all depths.
    #[serde(serialize_with = "as_map")]
    pub counts: Vec<(&'static str, u64)>,
    /// The outermost nodes, largest first. A new type is here, and its methods are not.
    pub names: Vec<Named>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    /// Qualified.
    pub name: String,
    pub kind: Cow<'static, str>,
    pub bytes: u64,
    /// For something new, the references that lead to it from the code that was there before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<String>,
}

fn as_map<S: Serializer>(counts: &[(&str, u64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(counts.iter().copied())
}

impl Turnover {
    /// How many of the names are shown to people.
    pub const LARGEST: usize = 10;

    /// The code in each of those, numbered by its place. `root` must be what this was made of.
    pub fn names_inside_largest(&self, root: &Delta) -> Names {
        let largest = &self.names[..self.names.len().min(Turnover::LARGEST)];
        let mut inside: Option<(usize, usize)> = None;
        Names::of(root, |Row { node, name, depth, .. }| {
            let is_it = |it: &Named| {
                (it.bytes, &it.kind) == (node.new, &node.kind) && it.name == name.qualified()
            };
            inside = inside.filter(|(_, above)| depth > above);
            inside = inside.or_else(|| Some((largest.iter().position(is_it)?, *depth)));
            inside.map(|(place, _)| place)
        })
    }

    /// What was added, or what was removed.
    pub fn of(root: &Delta, change: Change) -> Self {
        let (mut counts, mut names) = (KINDS.map(|kind| (kind, 0)), Vec::new());
        // The depth of the last name, while the walk is still below it.
        let mut inside = None;
        let Ok(()) = walk(root, &mut |Row { node, name, depth, .. }| {
            inside = inside.filter(|&above| depth > above);
            if node.change == change
                && !is_remark(name.short)
                && let Some((_, count)) = counts.iter_mut().find(|(kind, _)| *kind == node.kind)
            {
                *count += 1;
                if inside.is_none() {
                    let (kind, bytes) = (node.kind.clone(), node.old.max(node.new));
                    names.push(Named { name: name.qualified(), kind, bytes, why: Vec::new() });
                    inside = Some(depth);
                }
            }
            Ok::<(), Infallible>(())
        });
        names.sort_by_key(|named| Reverse(named.bytes));
        Turnover { counts: counts.into_iter().filter(|(_, count)| *count > 0).collect(), names }
    }
}
