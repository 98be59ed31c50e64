//! A decoder may describe a companion along with its own file, as Unity's metadata does its code.
//! Those nodes move to the companion, so that each byte is counted once, under the file that holds it.

use super::part::{Body, Part, uncompressed_name};
use crate::model::{Node, Problem, Signal};
use crate::sandbox::Fault;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

/// The kind of a leaf that a decoder has no names for, and that the file's own reader may open.
const REMAINDER: &str = "remainder";

/// What one file says of the bytes of another.
pub struct Cover {
    /// The path of the file that says it.
    pub by: String,
    pub path: String,
    /// `None` if the decoder did not tell them from those of its own file.
    nodes: Option<Vec<Node>>,
    /// Whether the decoder knows that no other file could be meant.
    is_sure: bool,
}

/// Parts a decoder's nodes by file, and makes each file's sum to its size. `covers` has the path
/// and the size of each companion.
pub fn split(
    mut nodes: Vec<Node>,
    (own, mut size): (&str, u64),
    covers: Vec<(String, u64)>,
    is_sure: bool,
) -> Result<(Vec<Node>, Vec<Cover>), Fault> {
    let mut parted = Vec::new();
    for (path, bytes) in covers {
        let file = nodes.iter().position(|node| node.kind == "file" && node.name == path);
        let file = file.map(|at| explain(nodes.remove(at).children, bytes)).transpose()?;
        size += if file.is_none() { bytes } else { 0 };
        parted.push(Cover { by: own.into(), path, nodes: file, is_sure });
    }
    Ok((explain(nodes, size)?, parted))
}

fn explain(mut nodes: Vec<Node>, size: u64) -> Result<Vec<Node>, Fault> {
    let rest = size.checked_sub(nodes.iter().map(|node| node.bytes).sum());
    match rest.ok_or_else(|| Fault::malformed("the size tree is larger than the input"))? {
        0 => {}
        rest => nodes.push(Node::leaf("other", "(other)", rest)),
    }
    Ok(nodes)
}

/// Gives each covered file the nodes of one file that covers it, and warns where that is a guess.
/// The file that guessed then counts as not read.
/// The user has named the files in `given`, so those are no guess.
pub fn apply(root: &mut Part, given: &mut [Part], covers: Vec<Cover>) -> Vec<Problem> {
    let mut claims = BTreeMap::<String, Vec<Cover>>::new();
    for cover in covers {
        claims.entry(cover.path.clone()).or_default().push(cover);
    }
    if claims.is_empty() {
        return Vec::new();
    }
    for (path, covers) in &mut claims {
        let shared =
            |cover: &Cover| path.bytes().zip(cover.by.bytes()).take_while(|(a, b)| a == b).count();
        covers.sort_by_key(|cover| Reverse(shared(cover)));
    }
    let warnings = guesses(root, &claims);
    let mut take = |part: &mut Part| {
        if let Some(mut covers) = claims.remove(&part.path) {
            replace_body(part, covers.swap_remove(0).nodes);
        }
    };
    given.iter_mut().for_each(&mut take);
    root.visit_mut(&mut take);
    let guessed: HashSet<&str> = warnings.iter().filter_map(|it| it.entry.as_deref()).collect();
    root.visit_mut(&mut |part| {
        if let Body::Decoded { gap, .. } = &mut part.body
            && guessed.contains(&*part.path)
        {
            let reason =
                "is paired by a guess; give each build alone, or its other file with --with";
            *gap = Some((Signal::Unread, reason.into()));
        }
    });
    warnings
}

fn replace_body(part: &mut Part, nodes: Option<Vec<Node>>) {
    // The code of the engine stays nameless, whatever names the other file gives.
    let (own, gap) = match std::mem::take(&mut part.body) {
        excluded @ Body::Excluded(_) => return part.body = excluded,
        Body::Decoded { nodes, gap: None | Some((Signal::Lacks, _)) } => (nodes, None),
        Body::Decoded { gap: gap @ Some((Signal::Nameless | Signal::Misnamed, _)), .. } => {
            (Vec::new(), gap)
        }
        _ => (Vec::new(), None),
    };
    let Some(nodes) = nodes else {
        part.body = Body::Opaque { size: 0, hides: None };
        return part.name += " (counted with its metadata)";
    };
    let (mut file, mut own) = (Node::branch("file", "", nodes), Some(own));
    file.each_leaf(&mut |leaf| {
        if leaf.kind == REMAINDER {
            open(leaf, own.take().unwrap_or_default());
        }
    });
    part.body = Body::Decoded { nodes: file.children, gap: gap.filter(|_| own.is_none()) };
}

/// Puts below a remainder all of the file's `own` tree that lies in its ranges.
fn open(remainder: &mut Node, own: Vec<Node>) {
    fn recount(node: &mut Node) {
        node.children.iter_mut().for_each(recount);
        if !node.children.is_empty() {
            node.count = node.children.iter().map(|child| child.count).sum();
        }
    }
    remainder.kind = "section".into();
    remainder.ranges.sort_by_key(|range| range.start);
    let (ranges, mut inside) = (&remainder.ranges, Node::branch("", "", own));
    let is_any = inside.retain_leaves(&mut |leaf| {
        let [range] = &leaf.ranges[..] else { return false };
        let before = &ranges[..ranges.partition_point(|around| around.start <= range.start)];
        before.last().is_some_and(|around| range.end <= around.end)
    });
    while let [only] = &mut inside.children[..]
        && only.kind == "section"
        && !only.children.is_empty()
    {
        inside.children = std::mem::take(&mut only.children);
    }
    if is_any && inside.bytes <= remainder.bytes {
        recount(&mut inside);
        (remainder.count, remainder.children) = (inside.count, inside.children);
        remainder.explain_rest();
    }
}

/// `a/Game.data.gz!/b` and `a/Game.data!/b` are the same file, packed in two ways.
fn without_packing(path: &str) -> String {
    path.split("!/").map(uncompressed_name).collect::<Vec<_>>().join("!/")
}

/// The folder, the stem and the endings of a path: `a/`, `Game` and `wasm` for `a/Game.wasm.br`.
fn pieces(path: &str) -> (&str, &str, &str) {
    let (folder, name) = uncompressed_name(path).split_at(path.rfind('/').map_or(0, |at| at + 1));
    let (stem, endings) = name.split_once('.').unwrap_or((name, ""));
    (folder, stem, endings)
}

fn guesses(root: &Part, claims: &BTreeMap<String, Vec<Cover>>) -> Vec<Problem> {
    // For each folder and ending, the stems of the decoded files that nothing covers.
    let (mut rivals, mut covered) = (HashMap::<_, Vec<&str>>::new(), Vec::new());
    root.visit(&mut |part| {
        let (folder, stem, endings) = pieces(&part.path);
        let is_decoded = matches!(part.body, Body::Decoded { .. });
        match claims.get(&part.path) {
            Some(covers) => covered.push((covers, is_decoded)),
            None if is_decoded => rivals.entry((folder, endings)).or_default().push(stem),
            None => {}
        }
    });
    let mut warnings = Vec::new();
    for (covers, is_decoded) in covered {
        let Cover { by, path, is_sure, .. } = &covers[0];
        let mut warn = |entry: &str, message| {
            warnings.push(Problem { entry: Some(entry.into()), ..Problem::warning(message) })
        };
        for other in covers.iter().filter(|other| without_packing(&other.by) != without_packing(by))
        {
            warn(
                &other.by,
                format!("it also fits {path}, whose names are from {by}; that pairing is a guess"),
            );
        }
        let (folder, stem, endings) = pieces(path);
        let is_namesake = by.split('/').any(|part| part.split('.').next() == Some(stem));
        let has_rival =
            rivals.get(&(folder, endings)).is_some_and(|stems| stems.iter().any(|s| *s != stem));
        // The files of one build share a stem, unless each is named by its hash.
        let is_odd = by.contains("!/") && !stem.bytes().all(|c| c.is_ascii_hexdigit());
        if is_decoded && !is_sure && !is_namesake && (has_rival || is_odd) {
            warn(by, format!("its pairing with {path} is a guess; --with names the right file"));
        }
    }
    warnings
}
