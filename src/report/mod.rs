//! Turns the model into text, JSON, CSV, Markdown and HTML. Every name from an input passes through [`escape`].

pub mod bench;
pub mod budget;
pub mod code;
pub mod csv;
pub mod diff;
mod document;
pub mod edit;
pub mod escape;
pub mod formats;
pub mod hints;
pub mod html;
pub mod inspect;
pub mod items;
pub mod lines;
mod number;
pub mod optimized;
mod outline;
pub mod profile;
pub mod segments;
mod style;
pub mod summary;
pub mod survey;
pub mod table;
pub mod tree;
pub mod why;

pub use document::{Document, json, pretty_json};
pub use number::{counted, grouped, signed_size, size};
pub use outline::Width;
pub use style::{BOLD, DIM, GREEN, RED, YELLOW};
