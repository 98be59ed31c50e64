//! Drops the nodes inside small files and types as they are read, for a view that is unlikely to show them.
//!
//! What has lost its children is marked, so the command can tell if its view came to one after all.

use super::obfuscation;
use super::tree::{Layout, Plan};
use crate::model::Node;
use crate::model::outline::is_owner;

/// An overview has 30 rows, so it seldom gets to something that is less than this share of its input.
const SMALL_SHARE: u64 = 4096;

/// The size below which something in an input of `size` bytes is closed.
pub fn threshold(plan: &Plan, size: u64) -> u64 {
    if plan.closes_small { size / SMALL_SHARE } else { 0 }
}

/// `nodes` are those of one file. The survey counts functions and assemblies, and another file may claim bytes by their
/// ranges, so those stay.
pub fn close(nodes: &mut Vec<Node>, layout: Layout, threshold: u64) {
    if threshold == 0 || nodes.iter().any(Node::has_ranges) {
        return;
    }
    let bytes = nodes.iter().map(|node| node.bytes).sum();
    if layout != Layout::Files {
        nodes.iter_mut().for_each(|node| close_types(node, threshold));
    } else if bytes < threshold && !nodes.iter().any(|node| node.has_kind(&is_owner)) {
        *nodes = vec![Node { is_closed: true, ..Node::leaf("other", "", bytes) }];
    }
}

fn close_types(parent: &mut Node, threshold: u64) {
    // A class of assets is spread over many files, so one that is small here can be large in the overview.
    let is_needed =
        |it: &Node| matches!(&*it.kind, "function" | "asset") || obfuscation::is_telling(it);
    for node in parent.children.iter_mut().filter(|node| !node.children.is_empty()) {
        if node.kind == "type" && node.bytes < threshold && !node.children.iter().any(is_needed) {
            (node.children, node.is_closed) = (Vec::new(), true);
        } else {
            close_types(node, threshold);
        }
    }
    parent.children.shrink_to_fit();
}
