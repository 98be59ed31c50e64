//! What the text views of all formats share.

pub mod dot;
pub mod escape;
mod select;

pub use select::{Glob, Selection};
