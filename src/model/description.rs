//! What a reader is asked for, and what it answers.

use super::graph::{References, Why};
use super::{Items, Node, Pairs, Problem};

/// What a reader fills in besides facts and the problems that it meets on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Want {
    Facts,
    /// Every problem that can be found.
    Check,
    /// A size tree of the parts of the file format.
    Structure,
    /// A size tree of the packages, types and methods that the bytes belong to.
    Owners,
    Items,
}

impl Want {
    pub fn is_tree(self) -> bool {
        matches!(self, Want::Structure | Want::Owners)
    }
}

/// What one reader says about one file.
#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Model {
    pub facts: Pairs,
    pub problems: Vec<Problem>,
    /// The top level of the size tree. What it leaves of the file gets a node later.
    pub nodes: Vec<Node>,
    pub items: Items,
    /// The companions whose bytes `nodes` accounts for, besides the file's own.
    pub covers: Vec<String>,
    /// The view that was asked for, if the reader has it.
    pub text: Option<String>,
    pub references: Option<References>,
    /// What keeps the code that the user has selected, if the reader has worked that out itself.
    pub whys: Vec<Why>,
}

impl Model {
    /// About how many bytes its problems, nodes, items, text and references take.
    pub fn weight(&self) -> usize {
        fn node(of: &Node) -> usize {
            size_of::<Node>()
                + of.kind.len()
                + of.name.len()
                + of.notes.iter().map(|words| size_of::<String>() + words.len()).sum::<usize>()
                + size_of_val(&of.ranges[..])
                + of.children.iter().map(node).sum::<usize>()
        }
        let problems = self.problems.iter().map(|of| size_of::<Problem>() + of.message.len());
        let covers = self.covers.iter().map(|path| size_of::<String>() + path.len());
        self.items.weight()
            + self.references.as_ref().map_or(0, References::weight)
            + self.text.as_ref().map_or(0, String::len)
            + self.nodes.iter().map(node).chain(problems).chain(covers).sum::<usize>()
    }
}
