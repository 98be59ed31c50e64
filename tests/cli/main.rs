//! Tests of the built program. They are one crate, so that wasmtime is linked once.
//!
//! Those marked `#[ignore]` need a tool besides Rust, and fail without it. `.ci/run` runs them, except
//! those whose names start with `long_`, which `.ci/long` runs. CONTRIBUTING.md has the rule.

mod archives;
mod batch;
mod containers;
mod dex;
mod disasm;
mod docs;
mod dotnet;
mod engines;
mod folder;
mod graph;
mod help;
mod hints_beside;
mod hints_files;
mod hints_fixtures;
mod hints_inject;
mod hints_oracles;
mod hints_read;
mod hints_sources;
mod il2cpp;
mod install;
mod interface;
mod jit_profile;
mod jvm;
mod layers;
mod library;
mod long_list;
#[cfg(unix)]
mod native;
mod no_effect;
#[cfg(unix)]
mod nothing_lost;
mod opening;
mod optimize;
mod overwrite;
mod pack;
mod packages;
mod pgo;
mod proposals;
mod released;
mod sandbox;
mod schemas;
mod site;
mod size;
mod support;
mod unity;
mod versions;
