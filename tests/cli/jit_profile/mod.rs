//! .NET multicore-JIT profiles.
