//! A file or an entry, and what is known of its bytes.

use super::costs::Costs;
use crate::model::{EXCLUDED, Figure, Hides, Node, Signal};
use std::num::NonZeroU64;

#[derive(Default)]
pub struct Part {
    /// Inside the input that the user named.
    pub path: String,
    /// Inside its own container.
    pub name: String,
    /// What it takes in that container.
    pub stored: u64,
    /// Where it starts there, if the container is compressed as one stream.
    pub offset: Option<u64>,
    /// What its content costs compressed, if it was compressed alone.
    pub costs: Option<Costs>,
    pub digest: Option<NonZeroU64>,
    pub body: Body,
    /// For a file that its container has only in pieces, their indices among the parts of that.
    pub pieces: Vec<usize>,
    /// A leaf that holds its share of each figure of the whole input.
    pub shares: Node,
}

pub enum Body {
    /// Only its size is known. It hides nothing only if it was looked at, and is neither code nor an archive.
    Opaque { size: u64, hides: Option<Hides> },
    /// Only its size is known, because the user excludes it.
    Excluded(u64),
    /// Nodes that explain all its bytes and, if they miss names or data, the decoder's signal of that with its label.
    Decoded { nodes: Vec<Node>, gap: Option<(Signal, String)> },
    /// Entries, the container's own size, and what to call its bytes that are in no entry.
    Entries { parts: Vec<Part>, size: u64, rest: String },
}

impl Default for Body {
    fn default() -> Self {
        Body::Opaque { size: 0, hides: Some(Hides::Anything) }
    }
}

impl Part {
    /// The size of its content, with every entry unpacked.
    pub fn bytes(&self) -> u64 {
        match &self.body {
            Body::Opaque { size, .. } | Body::Excluded(size) => *size,
            Body::Decoded { nodes, .. } => nodes.iter().map(|node| node.bytes).sum(),
            Body::Entries { parts, .. } => {
                parts.iter().map(Part::bytes).fold(self.header_bytes(), u64::saturating_add)
            }
        }
    }

    /// The bytes of a container that are in no entry.
    pub fn header_bytes(&self) -> u64 {
        let Body::Entries { parts, size, .. } = &self.body else { return 0 };
        size - parts.iter().map(|part| part.stored).sum::<u64>()
    }

    pub fn parts(&self) -> &[Part] {
        if let Body::Entries { parts, .. } = &self.body { parts } else { &[] }
    }

    /// Calls `visit` for itself, and then for its entries at every depth.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Part)) {
        visit(self);
        self.parts().iter().for_each(|part| part.visit(visit));
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Part)) {
        visit(self);
        if let Body::Entries { parts, .. } = &mut self.body {
            parts.iter_mut().for_each(|part| part.visit_mut(visit));
        }
    }

    /// One node for all of it.
    pub fn leaf(&self) -> Node {
        let kind = if matches!(self.body, Body::Excluded(_)) { EXCLUDED } else { "file" };
        let Node { stored, is_estimate, compressed, .. } = self.shares;
        Node { stored, is_estimate, compressed, ..Node::leaf(kind, &self.name, self.bytes()) }
    }

    /// A node for the bytes of a container that are in no entry, if there are any.
    pub fn headers(&self) -> Option<Node> {
        let Body::Entries { parts, rest, .. } = &self.body else { return None };
        let mut node = Node::leaf("section", rest, self.header_bytes());
        node.is_estimate = parts.iter().any(|part| part.shares.is_estimate);
        for figure in Figure::ALL {
            let entries = parts.iter().filter_map(|part| figure.of(&part.shares)).sum::<u64>();
            figure.set(&mut node, figure.of(&self.shares).map(|own| own - entries));
        }
        (!node.is_nothing()).then_some(node)
    }
}

/// The endings of the files that a build compresses beforehand, for a web server to pick from.
pub const PRECOMPRESSED: [&str; 3] = [".br", ".gz", ".zst"];

/// `a.wasm` for `a.wasm.br`, and for itself.
pub fn uncompressed_name(name: &str) -> &str {
    PRECOMPRESSED.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}
