//! Read, inject and strip WebAssembly compilation hints.

#![warn(missing_docs)]
// Without the program, only part of the internals is reached.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod model;
#[cfg(feature = "cli")]
mod report;
mod wasm;
