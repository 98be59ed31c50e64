//! Puts packages inside each other, so that a library is one node.

use super::Node;
use super::outline::{self, is_nestable, is_remark};
use std::collections::{BTreeMap, HashMap, HashSet};

impl Node {
    /// Nests the packages of trees that are shown together, at the same names in all of them.
    ///
    /// A start of names gets a node if it is a package itself, or if it leads on in several ways.
    pub fn nest(roots: &mut [&mut Node]) {
        let mut ways = HashMap::new();
        roots.iter().for_each(|root| find_ways(root, &mut ways));
        let forks = ways.into_iter().filter(|(_, next)| next.len() > 1);
        let forks = forks.map(|(start, _)| start.to_owned()).collect();
        for root in roots {
            nest_below(root, &forks);
            root.sort();
        }
    }
}

fn is_package(node: &Node) -> bool {
    is_nestable(&node.kind) && !is_remark(&node.name)
}

fn starts(node: &Node) -> impl Iterator<Item = &str> {
    outline::starts(&node.kind, &node.name)
}

/// Notes what follows each start of a name. A whole name is followed by itself.
fn find_ways<'a>(node: &'a Node, ways: &mut HashMap<&'a str, HashSet<&'a str>>) {
    for child in &node.children {
        if !is_package(child) {
            find_ways(child, ways);
            continue;
        }
        for (start, next) in starts(child).zip(starts(child).skip(1).chain([&*child.name])) {
            ways.entry(start).or_default().insert(next);
        }
    }
}

fn nest_below(node: &mut Node, forks: &HashSet<String>) {
    let packages = node.children.extract_if(.., |child| is_package(child)).collect();
    node.children.iter_mut().for_each(|child| nest_below(child, forks));
    node.children.extend(group(packages, 0, forks));
}

/// Groups packages whose names have the same first `done` bytes.
fn group(packages: Vec<Node>, done: usize, forks: &HashSet<String>) -> Vec<Node> {
    let (mut nodes, mut groups) = (Vec::new(), BTreeMap::<String, Vec<Node>>::new());
    for package in packages {
        let fork = starts(&package).find(|start| start.len() > done && forks.contains(*start));
        match fork.map(String::from) {
            Some(fork) => groups.entry(fork).or_default().push(package),
            None => nodes.push(package),
        }
    }
    for (name, members) in groups {
        let (kind, count) = (members[0].kind.clone(), members.iter().map(|node| node.count).sum());
        let (own, inner): (Vec<_>, _) = members.into_iter().partition(|node| node.name == name);
        let mut children = group(inner, name.len(), forks);
        for mut package in own {
            if package.children.is_empty() {
                children.push(package.rest("other", "(other)"));
            }
            package.children.iter_mut().for_each(|child| child.aliases.add(&package.aliases));
            children.append(&mut package.children);
        }
        nodes.push(Node { kind, count, ..Node::branch("", name, children) });
    }
    nodes
}
