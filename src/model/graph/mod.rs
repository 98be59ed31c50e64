//! Who refers to what, and what follows from that: what is reached, by which way, and what would go with it.
//!
//! A reader gives the [`References`] of one file. A [`Linker`] joins those of all files into a program, and
//! that becomes a [`Graph`] once its entry points are known. The algorithms themselves need only [`Edges`].

mod dominators;
mod edges;
mod hierarchy;
mod link;
mod origins;
mod program;
mod references;
mod retained;
mod sizes;
mod uses;
mod ways;

pub use dominators::{dominators, nest};
pub use edges::{Edges, ROOT};
pub use link::Linker;
pub use origins::Names;
pub use program::{Graph, Program};
pub use references::{Edge, EntryPoint, References, Relation, Sort, Symbol, Symbols};
pub use uses::Uses;
pub use ways::{Explain, Paths, Step, Way, Why};
