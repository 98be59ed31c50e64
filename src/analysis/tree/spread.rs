//! A file that is stored in pieces is read as one. Its nodes then move to the pieces that hold their bytes.

use super::part::{Body, Part};
use crate::model::Node;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

/// Does that in each container at any depth.
pub fn over_pieces(root: &mut Part) {
    root.visit_mut(&mut |container| {
        let Body::Entries { parts, .. } = &mut container.body else { return };
        let wholes = parts.split_off(parts.partition_point(|part| part.pieces.is_empty()));
        let (mut kept, mut replaced) = (Vec::new(), HashSet::new());
        for whole in wholes {
            // The entries of an archive have no place in its pieces, so it takes theirs.
            if let Body::Entries { .. } = whole.body {
                let stored = whole.pieces.iter().map(|&piece| parts[piece].stored).sum();
                replaced.extend(whole.pieces.iter().copied());
                kept.push(Part { stored, pieces: Vec::new(), ..whole });
            } else {
                spread(whole, parts);
            }
        }
        let mut indices = 0..;
        parts.retain(|_| indices.next().is_some_and(|index| !replaced.contains(&index)));
        parts.extend(kept);
    });
}

fn spread(whole: Part, parts: &mut [Part]) {
    let sizes = Vec::from_iter(whole.pieces.iter().map(|&piece| parts[piece].bytes()));
    let bodies: Vec<Body> = match whole.body {
        Body::Decoded { nodes, mut gap } => {
            let each = cut(nodes, &sizes).into_iter();
            each.map(|nodes| Body::Decoded { nodes, gap: gap.take() }).collect()
        }
        Body::Opaque { hides, .. } => {
            sizes.iter().map(|&size| Body::Opaque { size, hides }).collect()
        }
        _ => sizes.iter().map(|&size| Body::Excluded(size)).collect(),
    };
    for (piece, body) in whole.pieces.into_iter().zip(bodies) {
        if !matches!(parts[piece].body, Body::Excluded(_)) {
            parts[piece].body = body;
        }
    }
}

/// For each piece that has some of a leaf, how many bytes, and where in the piece if that is known.
type Shares = BTreeMap<usize, (u64, Vec<Range<u64>>)>;

/// The nodes of each piece. The leaves whose ranges are not known fill what the others leave, and
/// the last piece takes whatever is more than the pieces have declared.
fn cut(nodes: Vec<Node>, sizes: &[u64]) -> Vec<Vec<Node>> {
    let starts = sizes
        .iter()
        .scan(0, |at: &mut u64, size| Some(std::mem::replace(at, at.saturating_add(*size))));
    let (starts, mut room) = (Vec::from_iter(starts), sizes.to_vec());
    let (mut file, mut leaves) = (Node::branch("file", "", nodes), Vec::new());
    file.each_leaf(&mut |leaf| {
        let (mut shares, mut left) = (Shares::new(), leaf.bytes);
        for range in std::mem::take(&mut leaf.ranges) {
            let first = starts.partition_point(|&start| start <= range.start) - 1;
            for piece in (first..sizes.len()).take_while(|&piece| starts[piece] < range.end) {
                let start = range.start.saturating_sub(starts[piece]);
                let end = (range.end - starts[piece]).min(sizes[piece]);
                let bytes = end.saturating_sub(start).min(room[piece]).min(left);
                let (sum, ranges) = shares.entry(piece).or_default();
                (*sum, room[piece], left) = (*sum + bytes, room[piece] - bytes, left - bytes);
                ranges.push(start..start + bytes);
            }
        }
        leaves.push((shares, left));
    });
    let (mut piece, last) = (0, sizes.len() - 1);
    let mut leaves = leaves.into_iter().map(|(mut shares, mut left)| {
        while left > 0 || shares.is_empty() {
            while room[piece] == 0 && piece < last {
                piece += 1;
            }
            let bytes = if piece == last { left } else { left.min(room[piece]) };
            shares.entry(piece).or_default().0 += bytes;
            (room[piece], left) = (room[piece].saturating_sub(bytes), left - bytes);
        }
        shares
    });
    let mut each = vec![Vec::new(); sizes.len()];
    divide(file, &mut leaves).into_iter().for_each(|(piece, file)| each[piece] = file.children);
    each
}

/// A copy of a node for each piece that has some of it. Only the first keeps the count.
fn divide(mut node: Node, leaves: &mut impl Iterator<Item = Shares>) -> Vec<(usize, Node)> {
    let children = std::mem::take(&mut node.children);
    let mut copies = BTreeMap::<usize, Node>::new();
    if children.is_empty() {
        for (piece, (bytes, ranges)) in leaves.next().unwrap_or_default() {
            copies.insert(piece, Node { bytes, ranges, digest: None, ..node.clone() });
        }
    }
    for (piece, child) in children.into_iter().flat_map(|child| divide(child, leaves)) {
        let copy = copies.entry(piece).or_insert_with(|| Node { bytes: 0, ..node.clone() });
        copy.bytes += child.bytes;
        copy.children.push(child);
    }
    copies.values_mut().skip(1).for_each(|copy| copy.count = 0);
    copies.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_gets_its_own_bytes_and_joining_them_gives_the_file_back() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            // For each byte of the file, the leaf that it belongs to. The first has no ranges.
            let owners = Vec::from_iter((0..rng.usize(10..60)).map(|_| rng.usize(..5)));
            let leaf = |owner: usize| {
                let places = (0..).zip(&owners).filter(|(_, other)| **other == owner);
                let ranges = Vec::from_iter(places.map(|(at, _)| at..at + 1));
                let leaf = Node::leaf("asset", owner.to_string(), ranges.len() as u64);
                Node { ranges: if owner == 0 { Vec::new() } else { ranges }, ..leaf }
            };
            let pieces = Vec::from_iter(owners.chunks(rng.usize(1..10)));
            let sizes = Vec::from_iter(pieces.iter().map(|piece| piece.len() as u64));
            let class = Node::branch("type", "Mesh", (0..5).map(leaf).collect());
            let each = cut(vec![class.clone()], &sizes);
            for (nodes, piece) in each.iter().zip(pieces) {
                assert_eq!(nodes[0].bytes, piece.len() as u64, "seed {seed}");
                for leaf in &nodes[0].children {
                    let own = piece.iter().filter(|owner| owner.to_string() == leaf.name);
                    assert_eq!(leaf.bytes, own.count() as u64, "seed {seed}");
                }
            }
            let joined = &Node::merge(each.concat())[0];
            assert_eq!((joined.bytes, joined.count, joined.children.len()), (class.bytes, 1, 5));
            assert!(joined.children.iter().all(|leaf| leaf.count == 1), "seed {seed}");
        }
    }
}
