//! What a diff keeps of the nodes that an option hides, so that it calls nothing new that was only hidden.
//!
//! A trace is a node without bytes that stands for nothing. It is the partner of the node that the
//! other side shows under its name, and is left out where it has none.

use super::{EXCLUDED, Figure, Node};

impl Node {
    /// A trace of each node below it.
    pub fn traces(&self) -> Vec<Node> {
        let trace = |node: &Node| {
            let (name, kind, children) = (node.name.clone(), node.kind.clone(), node.traces());
            let is_read = kind != EXCLUDED && children.is_empty() == node.children.is_empty();
            let mut trace =
                Node { name, kind, aliases: node.aliases.clone(), children, ..Node::default() };
            Figure::ALL.into_iter().for_each(|it| it.set(&mut trace, it.of(node).map(|_| 0)));
            is_read.then_some(trace)
        };
        self.children.iter().filter_map(trace).collect()
    }

    /// Puts back the traces of the nodes that it has lost since they were taken.
    pub fn add_traces(&mut self, traces: Vec<Node>) {
        if !traces.is_empty() {
            self.children.extend(traces);
            self.children = Node::merge(std::mem::take(&mut self.children));
        }
    }

    pub(super) fn is_trace(&self) -> bool {
        self.count == 0 && self.is_nothing() && self.children.iter().all(Node::is_trace)
    }
}
