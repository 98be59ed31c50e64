//! The custom sections that hold hints, to and from bytes.

mod decode;
mod encode;
mod metadata;

pub use decode::decode;
pub use encode::encode;
pub use metadata::move_hints;

pub use super::kind::{Kind, Layout};

/// What a finding advises when the hints cannot be saved.
pub const REDO: &str = "run `hints strip`, then inject again";
