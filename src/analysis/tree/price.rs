//! Shares the stored and the compressed size of an input among its files, and their nodes.

use super::costs::Window;
use super::part::{Body, Part};
use crate::model::{Figure, Node, apportion};

/// What a file takes as a download of its own. That of a folder is the sum of its files.
pub fn download(part: &Part, is_folder: bool) -> u64 {
    match is_folder {
        true => part.parts().iter().map(|part| download(part, false)).sum(),
        false => part.costs.as_ref().and_then(|costs| costs.download).unwrap_or(part.stored),
    }
}

/// Gives a part and all that is in it their shares of `amount`.
pub fn share(part: &mut Part, figure: Figure, amount: u64) {
    share_within(part, figure, amount, None)
}

/// `around` are its costs as a range of its container.
fn share_within(part: &mut Part, figure: Figure, amount: u64, around: Option<Window>) {
    figure.set(&mut part.shares, Some(amount));
    let (is_compressed, headers) = (figure == Figure::Compressed, part.header_bytes());
    let costs = part.costs.as_ref().map(|costs| costs.whole()).or(around).filter(|_| is_compressed);
    match &mut part.body {
        Body::Opaque { .. } | Body::Excluded(_) => {}
        Body::Decoded { nodes, .. } if nodes.is_empty() => {}
        Body::Decoded { nodes, .. } => {
            let mut file = Node::branch("file", "", std::mem::take(nodes));
            file.is_estimate = part.shares.is_estimate;
            if let Some(costs) = costs {
                weigh(&mut file, costs);
            }
            file.share(figure, amount);
            *nodes = file.children;
        }
        Body::Entries { parts, .. } => {
            let window = |part: &Part| {
                let (costs, start) = costs.zip(part.offset)?;
                Some(costs.part(start..start.saturating_add(part.stored)))
            };
            let weight = |part: &Part| match window(part) {
                Some(window) => window.weight(),
                None if is_compressed => download(part, false),
                None => part.stored,
            };
            let mut weights: Vec<u64> = parts.iter().map(weight).collect();
            let entries = weights.iter().sum();
            weights.push(costs.map_or(headers, |costs| costs.weight().saturating_sub(entries)));
            let is_estimate = part.shares.is_estimate
                || figure == Figure::Stored && weights.iter().sum::<u64>() != amount;
            for (part, share) in parts.iter_mut().zip(apportion(amount, weights)) {
                part.shares.is_estimate |= is_estimate;
                let window = window(part);
                share_within(part, figure, share, window);
            }
        }
    }
}

/// Gives each node a compressed size that is right in proportion. The leaves whose ranges are not
/// known share what the others leave, by their sizes.
fn weigh(file: &mut Node, costs: Window) {
    let (mut left, mut unplaced) = (costs.weight(), Vec::new());
    file.each_leaf(&mut |leaf| {
        let weights = leaf.ranges.iter().map(|range| costs.part(range.clone()).weight());
        leaf.compressed = weights.reduce(u64::saturating_add);
        match leaf.compressed {
            Some(weight) => left = left.saturating_sub(weight),
            None => unplaced.push(leaf.bytes),
        }
    });
    let mut shares = apportion(left, unplaced).into_iter();
    file.each_leaf(&mut |leaf| leaf.compressed = leaf.compressed.or_else(|| shares.next()));
    file.total_up(Figure::Compressed);
}
