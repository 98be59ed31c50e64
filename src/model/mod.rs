//! What every format is described in: facts, problems, a size tree, items and references.

mod alias;
pub mod bench;
#[cfg(feature = "cli")]
pub mod budget;
pub mod code;
mod description;
pub mod diff;
mod facts;
mod grade;
pub mod graph;
pub mod items;
mod merge;
pub mod nameless;
mod nest;
pub mod optimized;
pub mod outline;
mod problem;
mod regroup;
mod report;
pub mod saved;
mod stem;
mod survey;
#[cfg(test)]
mod testing;
mod traces;
mod tree;
pub mod turnover;

pub use alias::{Alias, Aliases};
pub use description::{Model, Want};
pub use facts::{Facts, Pairs, Signal, Value};
pub use grade::{Grade, Scale};
pub use items::{Attribute, Item, Items};
pub use problem::{Problem, Severity};
pub use regroup::{EXCLUDED, VARIANT};
pub use report::{Report, SCHEMA, Status};
pub use stem::{is_named_by_content, stem};
pub use survey::{Compressor, Coverage, Excluded, Hides, Survey, Unread};
pub use tree::{Figure, Node, apportion};
