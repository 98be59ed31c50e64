//! What keeps each function alive, what would go with it, and who uses it.

mod read;
mod retained;
mod symbols;
mod takers;
mod why;

pub use read::missed_roots;
pub use retained::retained;
pub use symbols::references;
pub use why::why;
