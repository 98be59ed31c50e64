//! What an input has more than once: a class in two archives, identical files, identical functions.

use super::part::{Body, Part};
use super::views::copies;
use crate::model::Node;
use crate::names::variant;
use crate::sandbox::Source;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::num::NonZeroU64;

/// Gives each function among the nodes of a file the digest of its body.
pub fn digest_functions(nodes: &mut [Node], source: &Source) -> io::Result<()> {
    for node in nodes {
        if let ("function", [range]) = (&*node.kind, &node.ranges[..]) {
            let body = source.read(range.start, range.end - range.start)?;
            node.digest = Part::short_digest(&Sha256::digest(body));
        }
        digest_functions(&mut node.children, source)?;
    }
    Ok(())
}

impl Part {
    /// The start of a SHA-256, which is enough to tell the files and functions of an input apart.
    pub fn short_digest(sha256: &[u8]) -> Option<NonZeroU64> {
        NonZeroU64::new(u64::from_le_bytes(*sha256.first_chunk()?))
    }
}

/// What the copies in one group have in common.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key {
    /// The variant and the name of the one type that a file holds.
    Type(Option<String>, String),
    File(NonZeroU64),
    Function(NonZeroU64),
}

/// A node for each group, with a leaf for each copy. No byte is in two groups: identical archives
/// are one group, and their entries are in none.
pub fn find(parts: &[Part]) -> Vec<Node> {
    let mut seen = HashMap::<Key, u64>::new();
    for part in parts {
        part.visit(&mut |part| {
            key(part).into_iter().for_each(|key| *seen.entry(key).or_default() += 1)
        });
    }
    let mut groups = BTreeMap::new();
    parts.iter().for_each(|part| gather(part, &seen, &mut groups));
    let groups =
        groups.into_iter().filter(|(_, copies)| copies.len() > 1).map(|(key, mut copies)| {
            copies.sort_by(|a, b| a.name.cmp(&b.name));
            let name = match key {
                Key::Type(_, name) => name,
                Key::File(_) => copies[0].name.rsplit('/').next().unwrap_or_default().into(),
                Key::Function(_) => copies[0].name.clone(),
            };
            Node { count: copies.len() as u64, ..Node::branch("duplicate", name, copies) }
        });
    groups.collect()
}

fn key(part: &Part) -> Option<Key> {
    if let Body::Decoded { nodes, .. } = &part.body
        && let [package] = &nodes[..]
        && let [only] = &package.children[..]
        && (&*package.kind, &*only.kind) == ("package", "type")
    {
        let name = if package.name.starts_with('(') {
            only.name.clone()
        } else {
            format!("{}.{}", package.name, only.name)
        };
        return Some(Key::Type(variant(&part.name).map(String::from), name));
    }
    part.digest.filter(|_| part.stored > 0).map(Key::File)
}

fn gather(part: &Part, seen: &HashMap<Key, u64>, groups: &mut BTreeMap<Key, Vec<Node>>) {
    fn functions(nodes: &[Node], path: &str, groups: &mut BTreeMap<Key, Vec<Node>>) {
        for node in nodes {
            if let Some(digest) = node.digest {
                let name = if path.is_empty() {
                    node.name.clone()
                } else {
                    format!("{} in {path}", node.name)
                };
                groups
                    .entry(Key::Function(digest))
                    .or_default()
                    .push(Node { name, ..node.clone() });
            }
            functions(&node.children, path, groups);
        }
    }
    if let Some(key) = key(part).filter(|key| seen[key] > 1) {
        let name = if part.path.is_empty() { &part.name } else { &part.path }.clone();
        return groups.entry(key).or_default().push(Node { name, ..part.leaf() });
    }
    if let Body::Decoded { nodes, .. } = &part.body {
        functions(nodes, &part.path, groups);
    }
    // A compressed copy is there on purpose.
    let entries = part.parts().iter().zip(copies(part.parts())).filter(|(_, is_copy)| !is_copy);
    entries.for_each(|(entry, _)| gather(entry, seen, groups));
}
