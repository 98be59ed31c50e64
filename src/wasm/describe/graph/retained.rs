//! The dominator tree as a size tree: each function holds all that would go with it.

use super::read::Graph;
use crate::model::Node;
use crate::model::graph::{Explain, nest};
use crate::wasm::Result;
use crate::wasm::limits::MAX_RETAINED_DEPTH;
use crate::wasm::module::Module;

/// Arranges `functions`, which has a leaf for each declared function, in order.
pub fn retained(module: &Module, functions: Vec<Node>, roots: &[String]) -> Result<Vec<Node>> {
    let graph = Graph::read(module, roots)?;
    let mut leaves = Vec::from_iter(functions.into_iter().map(Some));
    let mut top = nest(&graph.edges, MAX_RETAINED_DEPTH, |vertex, mut children: Vec<Node>| {
        let place = vertex.checked_sub(module.functions.start + 1);
        Vec::from_iter(match place.and_then(|place| leaves.get_mut(place as usize)?.take()) {
            leaf if children.is_empty() => leaf,
            Some(leaf) => {
                let own = Node::leaf("other", "(own code)", leaf.bytes);
                children.push(Node { ran: leaf.ran, ranges: leaf.ranges, ..own });
                let mut node = Node { children, ranges: Vec::new(), ..leaf };
                node.add_up();
                Some(node)
            }
            None => Some(Node::branch("table", graph.label(vertex), children)),
        })
    });
    let dead: Vec<Node> = leaves.into_iter().flatten().collect();
    if !dead.is_empty() {
        top.push(Node { count: dead.len() as u64, ..Node::branch("other", "(unreachable)", dead) });
    }
    Ok(top)
}
