//! Tests of the built program. They are one crate, so that wasmtime is linked once.
//!
//! Those marked `#[ignore]` need a tool besides Rust, and fail without it. `.ci/run` runs them.

mod batch;
mod containers;
mod engines;
mod hints_files;
mod hints_fixtures;
mod hints_inject;
mod hints_oracles;
mod hints_read;
mod hints_sources;
mod jvm;
mod pack;
mod support;
