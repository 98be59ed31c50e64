//! Unity's assets: bundles, and the serialized files that are in them or lie beside them.
//!
//! Serialized formats 24 to 26, bundles of format 9 and Tuanjie's layouts follow what
//! UnityDataTools and AssetStudioMod read. No real file of them has been checked.

mod assets;
mod bundle;
mod version;

pub use assets::written_in;

use crate::format::Format;

/// A solid bundle is a bundle too, so it is asked first.
pub const FORMATS: &[&dyn Format] = &[&bundle::Solid, &bundle::Bundle, &assets::Assets];

#[cfg(test)]
mod tests;
