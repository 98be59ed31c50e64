//! .NET assemblies and their CIL.

use crate::format::Format;

pub const FORMATS: &[&dyn Format] = &[];
