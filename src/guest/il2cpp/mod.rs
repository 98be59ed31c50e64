//! Unity IL2CPP builds.

use crate::format::Format;

pub const FORMATS: &[&dyn Format] = &[];
