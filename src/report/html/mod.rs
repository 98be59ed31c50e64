//! One HTML file that works offline: a treemap, a search box and a table.
//!
//! Names reach the page only as JSON, and its script puts them only into text nodes.

mod batch;
mod diff;
mod notice;
mod page;
mod shown;
mod size;

pub use batch::batch;
pub use diff::diff;
pub use shown::Shown;
pub use size::size;
