//! .NET: assemblies (ECMA-335) and multicore-JIT profiles.

pub mod assembly;
#[allow(dead_code)]
mod image;
pub mod jit_profile;
#[allow(dead_code, unused_imports)]
mod metadata;
