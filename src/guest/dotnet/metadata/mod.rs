//! The metadata of an assembly (ECMA-335 II.22 to II.24).
//!
//! [`Metadata::of`] reads it, [`Metadata::row`] gives the cells of a token, and `names.rs` says what things are called.

pub mod builder;
mod by_row;
mod compressed;
mod names;
pub mod pdb;
mod relations;
mod root;
mod row;
pub mod schema;
pub mod signature;
mod tables;

pub use by_row::ByRow;
pub use compressed::{MAX_COMPRESSED, push_compressed, push_compressed_signed};
pub use names::{MAX_DEPTH, is_name_character};
pub use root::Metadata;
pub use row::{Row, guid_text};
pub use schema::{Column, Table, Token};
