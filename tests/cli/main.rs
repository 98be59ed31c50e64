//! Tests of the built program. They are one crate, so that wasmtime is linked once.
//!
//! Those marked `#[ignore]` need a tool besides Rust, and fail without it. `.ci/run` runs them.

mod hints_fixtures;
mod support;
