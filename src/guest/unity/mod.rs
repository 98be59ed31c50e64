//! Unity's assets: bundles, and the serialized files that are in them or lie beside them.

mod assets;
mod bundle;
mod version;

pub use assets::written_in;

use crate::format::Format;

/// A solid bundle is a bundle too, so it is asked first.
pub const FORMATS: &[&dyn Format] = &[&bundle::Solid, &bundle::Bundle, &assets::Assets];

#[cfg(test)]
mod tests;
