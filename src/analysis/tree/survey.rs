//! Finds what a size tree does not show, and how much of its code ran.

use super::part::{Body, Part};
use crate::model::{Coverage, Hides, Node, Problem, Signal, Unread};

/// Files with packages, types or assets that no decoder reads.
const NAMED_INSIDE: [&str; 6] =
    [".odex", ".vdex", ".oat", "assemblies.blob", ".blob.so", ".split0"];
/// Native code, and packings that no decoder takes off.
const CLOSED: [&str; 10] =
    [".so", ".dll", ".dylib", ".exe", ".a", ".zst", ".xz", ".bz2", ".7z", ".rar"];

/// Whether a file of this name has packages, types or assets that no decoder reads.
pub fn has_unread_names(name: &str) -> bool {
    has_ending(name, &NAMED_INSIDE)
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// The files whose names are missing from the tree. `problems` are those of the whole input.
///
/// Many a jar has a native library, and many a site a stripped module, of which no budget on the
/// other code is meant. Beside other code, those count only for a budget on functions.
pub fn unread(root: &Part, problems: &[Problem]) -> Vec<Unread> {
    let file = |path: &str, hides, reason: &str| {
        let path = if path.is_empty() { &root.name } else { path };
        Unread { path: path.into(), hides, reason: reason.into() }
    };
    let failed = problems.iter().filter(|problem| problem.is_error());
    let failed = failed.map(|problem| problem.entry.as_deref().unwrap_or(""));
    let mut unread: Vec<_> =
        failed.map(|path| file(path, Hides::Anything, "has an error")).collect();
    unread.dedup();
    let (mut lesser, mut has_names) = (Vec::new(), false);
    root.visit(&mut |part| {
        match &part.body {
            Body::Opaque(_) if has_unread_names(&part.name) => {
                unread.push(file(&part.path, Hides::Names, "has names that no decoder reads"))
            }
            Body::Opaque(_) if has_ending(&part.name, &CLOSED) => lesser.push(file(
                &part.path,
                Hides::Names,
                "may hold code, and no decoder reads it",
            )),
            Body::Decoded { gap: Some((Signal::Lacks, other)), .. } => unread.push(file(
                &part.path,
                Hides::Names,
                &format!("has data in files that are missing, such as {other}"),
            )),
            // An app's own code is in its dex files, whatever else it has.
            Body::Decoded { gap: Some((Signal::Obfuscated, advice)), .. } => unread.push(file(
                &part.path,
                Hides::Names,
                &format!("has obfuscated names; {advice}"),
            )),
            Body::Decoded { gap: Some((_, advice)), .. } => lesser.push(file(
                &part.path,
                Hides::Functions,
                &format!("has code without names; {advice}"),
            )),
            Body::Decoded { .. } => has_names = true,
            _ => {}
        }
    });
    if has_names {
        lesser.retain(|file| file.hides == Hides::Functions);
        lesser.iter_mut().for_each(|file| file.hides = Hides::Symbols);
    }
    unread.extend(lesser);
    unread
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
