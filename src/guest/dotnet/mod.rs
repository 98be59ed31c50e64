//! .NET: assemblies (ECMA-335), the bundles that hold them, and multicore-JIT profiles.

mod assembly;
mod bundle;
mod cil;
mod decoder;
mod image;
mod jit_profile;
mod metadata;
mod native;
mod patch;
#[cfg(test)]
mod tests;
mod text;
mod version;
mod xalz;

use crate::format::Format;

pub const FORMATS: &[&dyn Format] =
    &[&jit_profile::JitProfile, &decoder::Dotnet, &bundle::Bundle, &xalz::Xalz];
