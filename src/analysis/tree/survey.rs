//! Finds what a size tree does not show, and how much of its code ran.

use super::part::{Body, Part};
use super::views::copies;
use crate::model::{Coverage, Hides, Node, Problem, Signal, Unread};
use crate::names::is_made_up;
use std::collections::HashSet;

/// The files whose names are missing from the tree. `problems` are those of the whole input.
pub fn unread(root: &Part, problems: &[Problem]) -> Vec<Unread> {
    let file = |path: &str, hides, reason: &str| {
        let path = if path.is_empty() { &root.name } else { path };
        Unread { path: path.into(), hides, reason: reason.into(), within: None }
    };
    let (mut paths, mut has_assemblies) = (HashSet::new(), false);
    // A compressed copy holds nothing that the file beside it does not.
    let mut repeated = HashSet::new();
    root.visit(&mut |part| {
        let entries = copies(part.parts()).into_iter().zip(part.parts());
        repeated.extend(entries.filter(|(is_copy, _)| *is_copy).map(|(_, copy)| &*copy.path));
        paths.insert(&*part.path);
        if let Body::Decoded { nodes, .. } = &part.body {
            has_assemblies |= nodes.iter().any(|node| node.kind == "assembly");
        }
    });
    let failed = problems.iter().filter(|problem| problem.is_error());
    let failed = failed.map(|problem| problem.entry.as_deref().unwrap_or(""));
    let hides = |path| if paths.contains(path) { Hides::Anything } else { Hides::Size };
    let mut unread = Vec::from_iter(failed.map(|path| file(path, hides(path), Unread::DAMAGED)));
    unread.dedup();
    let damaged: HashSet<String> = unread.iter().map(|file| file.path.clone()).collect();
    root.visit(&mut |part| {
        let (hides, reason) = match &part.body {
            _ if repeated.contains(&*part.path) => return,
            Body::Opaque { .. } if damaged.contains(&part.path) => return,
            Body::Opaque { hides: Some(Hides::Anything), .. } => {
                (Hides::Anything, "may hold files, and is not opened".into())
            }
            Body::Opaque { hides: Some(hides), .. } => {
                (*hides, "has code that no decoder reads".into())
            }
            Body::Decoded { nodes, gap } => match gap_of(nodes, gap, has_assemblies) {
                Some(gap) => gap,
                None => return,
            },
            _ => return,
        };
        unread.push(file(&part.path, hides, &reason));
    });
    unread
}

/// What a decoded file hides, and the reason. Beside assemblies, a Wasm module is their runtime.
fn gap_of(
    nodes: &[Node],
    gap: &Option<(Signal, String)>,
    has_assemblies: bool,
) -> Option<(Hides, String)> {
    /// A tool that rewrites a module adds a few functions with no name, which belong to no package.
    const USUAL_SHARE: u64 = 20;
    let (mut code, mut unnamed) = (0, 0);
    add_functions(nodes, &mut code, &mut unnamed);
    let nameless = if unnamed > 0 && !has_assemblies { Hides::Functions } else { Hides::Symbols };
    Some(match gap {
        Some((Signal::Unread, reason)) => (Hides::Names, reason.clone()),
        Some((Signal::Lacks, other)) => {
            (Hides::Names, format!("has data in files that are missing, such as {other}"))
        }
        Some((Signal::Obfuscated, advice)) => {
            (Hides::Names, format!("{}; {advice}", Unread::OBFUSCATED))
        }
        Some((Signal::Misnamed, why)) => (Hides::Names, format!("may have wrong names: {why}")),
        Some((_, advice)) => (nameless, format!("has {}; {advice}", Unread::NAMELESS)),
        None if unnamed > code / USUAL_SHARE => {
            (nameless, format!("has some {}", Unread::NAMELESS))
        }
        None => return None,
    })
}

fn add_functions(nodes: &[Node], code: &mut u64, unnamed: &mut u64) {
    for node in nodes {
        if node.kind == "function" {
            *code += node.bytes;
            *unnamed += if is_made_up(&node.kind, &node.name) { node.bytes } else { 0 };
        } else {
            add_functions(&node.children, code, unnamed);
        }
    }
}

/// Counts the leaves that a profile has seen or has not. `None` if there was no profile.
pub fn coverage(parts: &mut [Part]) -> Option<Coverage> {
    let mut sum = None::<Coverage>;
    let mut count = |leaf: &mut Node| {
        if let Some(ran_bytes) = leaf.ran {
            let ran_functions = u64::from(ran_bytes > 0);
            let one = Coverage { code_bytes: leaf.bytes, ran_bytes, functions: 1, ran_functions };
            sum.get_or_insert_default().add(one);
        }
    };
    for part in parts {
        part.visit_mut(&mut |part| {
            if let Body::Decoded { nodes, .. } = &mut part.body {
                nodes.iter_mut().for_each(|node| node.each_leaf(&mut count));
            }
        });
    }
    sum
}
