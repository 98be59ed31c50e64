//! Restores the names that R8 and ProGuard obfuscate, from the mapping that they write.
//!
//! The mapping is the user's own text, so the host reads it, once for all the classes of an input.
//! It renames what the decoders return, and never sees the bytes of a class.

mod file;
mod hash;
mod line;
mod members;
mod restore;
mod short;
mod symbols;

pub use file::Mapping;
pub use restore::qualified;
pub use short::{has_short_name, is_short};
pub use symbols::Inherited;
