//! .NET: assemblies (ECMA-335) and multicore-JIT profiles.

pub mod assembly;
pub mod jit_profile;
