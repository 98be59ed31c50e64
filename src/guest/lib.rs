//! The built-in decoders of `hints`. They are built as one wasm32 component, and natively for tests.
//!
//! A format is a folder with a [`format::Format`] in it, and a line in [`formats`].

mod android;
mod bindings;
mod catalog;
#[cfg(target_arch = "wasm32")]
mod component;
mod containers;
mod dex;
mod dotnet;
pub mod format;
mod go_table;
mod graph;
mod il2cpp;
pub mod input;
mod items;
mod java;
mod jvm;
mod listing;
pub mod model;
mod native;
mod pe;
mod reader;
mod signatures;
#[cfg(test)]
mod testing;
mod unity;
mod wasm_debug;
mod words;

pub use catalog::{find, formats};
