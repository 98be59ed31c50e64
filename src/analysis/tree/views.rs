//! The two ways to make a tree of an input's files: a node for each, or their nodes joined.

use super::part::{Body, PRECOMPRESSED, Part, uncompressed_name};
use crate::model::{EXCLUDED, Figure, Node, VARIANT};
use crate::names::variant;
use std::collections::{BTreeMap, HashSet};

/// Below this many folders, the rest of a path stays one name, since trees are walked by recursion.
const MAX_FOLDER_DEPTH: usize = 32;

/// A node for each folder and entry.
pub fn by_entry(part: Part) -> Node {
    let (mut node, mut headers) = (part.leaf(), part.headers());
    match part.body {
        Body::Opaque { .. } | Body::Excluded(_) => {}
        Body::Decoded { nodes, .. } => node.children = Node::merge(nodes),
        Body::Entries { parts, size, .. } => {
            headers.iter_mut().for_each(|node| node.stored = Some(node.on_disk()));
            node.children = folders(parts.into_iter().map(by_entry).collect(), 0);
            node.children.extend(headers);
            // Once the container is compressed as a whole, no entry has a size of its own in it.
            if node.stored.is_none() && size != part.stored {
                node.forget_below(Figure::Stored);
            }
        }
    }
    node.stored = node.stored.or(Some(part.stored));
    node
}

/// The same as a copy, for budgets. As in the joined views, a compressed copy of a file has no owners.
pub fn files(part: &Part, with_owners: bool) -> Node {
    let mut node = part.leaf();
    if let Body::Decoded { nodes, .. } = &part.body {
        node.children = if with_owners { nodes.clone() } else { Vec::new() };
        return node;
    }
    let entries = copies(part.parts()).into_iter().zip(part.parts());
    let entries =
        entries.map(|(is_copy, part)| if is_copy { part.leaf() } else { files(part, with_owners) });
    node.children = folders(entries.collect(), 0);
    node.children.extend(part.headers());
    node
}

/// The trees of all the files as one list of nodes.
pub fn joined(parts: Vec<Part>) -> Vec<Node> {
    let mut all = Joined::default();
    let mut nodes = Vec::new();
    parts.into_iter().for_each(|part| all.add(part, &mut nodes));
    for (name, files) in [("(other files)", all.others), ("(compressed copies)", all.copies)] {
        if !files.is_empty() {
            let count = files.len() as u64;
            nodes.push(Node { count, ..Node::branch("folder", name, folders(files, 0)) });
        }
    }
    Node::merge(nodes)
}

/// The files that stay files.
#[derive(Default)]
struct Joined {
    others: Vec<Node>,
    copies: Vec<Node>,
}

impl Joined {
    fn add(&mut self, part: Part, nodes: &mut Vec<Node>) {
        // A decoder that explains nothing would otherwise hide the name of the file.
        let explains_nothing = |nodes: &[Node]| {
            !part.path.is_empty() && nodes.iter().all(|n| n.kind == "other" && n.name == "(other)")
        };
        if matches!(&part.body, Body::Decoded { nodes, .. } if explains_nothing(nodes)) {
            return self.others.push(part.leaf());
        }
        nodes.extend(part.headers());
        match part.body {
            Body::Opaque { .. } => self.others.push(part.leaf()),
            Body::Excluded(_) => nodes.push(Node { name: EXCLUDED.into(), ..part.leaf() }),
            Body::Decoded { nodes: decoded, .. } => nodes.extend(decoded),
            Body::Entries { parts, .. } => {
                for (is_copy, part) in copies(&parts).into_iter().zip(parts) {
                    match variant(&part.name).map(String::from) {
                        _ if is_copy => self.copies.push(part.leaf()),
                        None => self.add(part, nodes),
                        Some(name) => {
                            let mut inside = Vec::new();
                            self.add(part, &mut inside);
                            nodes.extend(
                                (!inside.is_empty()).then(|| Node::branch(VARIANT, name, inside)),
                            );
                        }
                    }
                }
            }
        }
    }
}

/// For each of a container's entries, whether it is another of them compressed, as `a.wasm.gz` is
/// beside `a.wasm`. Where there are only compressed ones, the first counts as the original.
pub fn copies(parts: &[Part]) -> Vec<bool> {
    let kept = parts.iter().filter(|part| !matches!(part.body, Body::Excluded(_)));
    let names: HashSet<&str> = kept.map(|part| &*part.name).collect();
    let is_copy = |part: &Part| {
        let plain = uncompressed_name(&part.name);
        let earlier =
            [""].iter().chain(&PRECOMPRESSED).take_while(|end| **end != &part.name[plain.len()..]);
        earlier.into_iter().any(|ending| names.contains(&*format!("{plain}{ending}")))
    };
    parts.iter().map(is_copy).collect()
}

/// Puts nodes that are named by paths into folders.
fn folders(files: Vec<Node>, depth: usize) -> Vec<Node> {
    let (mut nodes, mut inside) = (Vec::new(), BTreeMap::<String, Vec<Node>>::new());
    for mut file in files {
        match file.name.find('/').filter(|_| depth < MAX_FOLDER_DEPTH) {
            Some(at) => inside.entry(file.name.drain(..=at).collect()).or_default().push(file),
            None => nodes.push(file),
        }
    }
    for (name, files) in inside {
        let count = files.len() as u64;
        nodes.push(Node { count, ..Node::branch("folder", name, folders(files, depth + 1)) });
    }
    nodes
}
