//! .NET: assemblies (ECMA-335), the bundles that hold them, and multicore-JIT profiles.

pub mod assembly;
mod bundle;
mod cil;
mod image;
pub mod jit_profile;
mod metadata;
mod patch;
mod text;
