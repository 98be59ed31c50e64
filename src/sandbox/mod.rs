//! Runs decoders in wasmtime, where they reach nothing but their input, and holds the readers on the
//! host to the same limits. `docs/security.md` has the claims.

mod bindings;
mod bound;
mod cache;
mod components;
mod engine;
mod fault;
pub mod helper;
mod host;
mod input;
mod instance;
mod lift;
mod lift_graph;
mod limits;
mod meter;
mod plugin;
mod session;
mod source;
mod stretch;
pub mod system;

pub use bindings::catalog::{Claim, Confidence, Role};
pub use bindings::container::Entry;
pub use bound::Bound;
pub use components::Sandbox;
pub use fault::Fault;
pub use input::{Companions, Input};
pub use limits::{Account, Exceeded, Held, Limit, Limits, MAX_THREADS};
pub use meter::Allocator;
pub use plugin::{Format, Trait};
pub use session::{HEAD_BYTES, Options, Session};
pub use source::{Source, Spool};
