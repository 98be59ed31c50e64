//! Read, inject, strip and check WebAssembly compilation hints.
//!
//! Hints tell an engine which functions to compile before their first call, and which way branches go.
//! Everything here takes bytes and returns bytes, and works on modules and on components.
//! For a build script, set `default-features = false`, which leaves out the program and wasmtime.
//!
//! | command | here |
//! |---|---|
//! | `hints inject` | an [`Injection`] of a [`Profile`], [`Rules`], saved JSON or an [`InstructionHint`]; [`inject`] for rules alone |
//! | `hints read` | [`read`], [`read_json`] and [`Profile::called`] |
//! | `hints strip` | [`strip`] and [`strip_only`] |
//! | `hints check` | [`check`] |
//! | `hints inspect`, `hints disasm` | [`features`] and [`disassemble`] |
//!
//! ```
//! use hints::{Dialect, Effect, Rules};
//!
//! let plain = wat::parse_str("(module (func $main) (func $parse_json) (func $report_error))")?;
//! let rules = Rules::new().set("main", "eager")?.set("parse_*", "optimize")?;
//! let hinted = hints::inject(&plain, &rules, Dialect::V8)?;
//! for warning in &hinted.warnings {
//!     println!("cargo::warning={warning}");
//! }
//!
//! let functions = hints::read(&hinted.bytes)?;
//! assert_eq!(functions.len(), 2);
//! assert_eq!(functions[1].name.as_deref(), Some("parse_json"));
//! assert_eq!(functions[1].effect, Effect::Optimize);
//!
//! assert_eq!(hints::strip(&hinted.bytes)?.bytes, plain);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
// Without the program, only part of the internals is reached.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod analysis;
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod disk;
mod model;
mod names;
mod optimize;
#[cfg(feature = "cli")]
mod report;
/// The little of it that the library's JSON and warnings need.
#[cfg(not(feature = "cli"))]
mod report {
    pub mod code;
    mod document;
    pub mod escape;
    mod number;

    pub use document::pretty_json;
    pub use number::{counted, grouped, size};
}
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod sandbox;
mod text;
mod wasm;

pub use api::{
    Called, Edited, Error, Finding, Function, Injection, InstructionHint, Profile, Rules, Symbols,
    WARM_UP_SCRIPT, WARM_UP_TYPES, check, disassemble, features, inject, read, read_json, strip,
    strip_only,
};
pub use wasm::likeness::Found;
pub use wasm::{Dialect, Effect};

#[cfg(fuzzing)]
pub use optimize::fuzzing::{read_in_every_way, rewrite_in_every_way};

/// For the fuzzer, which must reach what `check`, `size` and `list` do with a module.
#[cfg(fuzzing)]
pub fn describe_in_every_way(bytes: &[u8]) {
    use model::Want;
    for want in [Want::Check, Want::Structure, Want::Owners, Want::Items] {
        let _ = wasm::describe(bytes, want, &wasm::Extras::default());
    }
    let _ =
        wasm::describe(bytes, Want::Owners, &wasm::Extras { retained: true, ..Default::default() });
}
