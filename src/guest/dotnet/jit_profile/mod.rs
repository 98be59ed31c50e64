//! .NET multicore-JIT profiles.

use crate::format::Format;

pub const FORMATS: &[&dyn Format] = &[];
