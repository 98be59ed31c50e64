//! Runs decoders in wasmtime, where they reach nothing but their input. `docs/security.md` has the claims.

mod cache;
mod engine;
mod host;
mod instance;
mod lift;
mod limits;
mod plugin;
mod session;
mod source;

pub use host::{Companions, Input};
pub use instance::catalog::{Claim, Confidence, Role};
pub use instance::container::Entry;
pub use limits::{Budget, Exceeded, Limit, Limits, MAX_THREADS};
pub use plugin::{Format, Plugin};
pub use session::Session;
pub use source::{Source, Spool};

use crate::model::Problem;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Made from `src/guest` by `cargo build-guest`.
const BUILTIN: &[u8] = include_bytes!("builtin.wasm");

/// Key-value pairs for a decoder.
pub type Options = Vec<(String, String)>;

/// Why a call gave no result.
#[derive(Debug)]
pub enum Fault {
    /// The input is bad, or cannot be read.
    Invalid(Problem),
    /// The decoder trapped or broke the rules of the world.
    Crashed(String),
    Limit(Exceeded),
}

impl Fault {
    pub fn malformed(what: &str) -> Self {
        Fault::Crashed(format!("malformed result: {what}"))
    }
}

impl From<Exceeded> for Fault {
    fn from(exceeded: Exceeded) -> Self {
        Fault::Limit(exceeded)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Fault::Invalid(Problem::error(format!("cannot read it: {error}")))
    }
}

/// The compiled components. It holds no state of any input.
pub struct Sandbox {
    plugins: Vec<Arc<Plugin>>,
    builtin: OnceLock<Result<Arc<Plugin>, String>>,
}

impl Sandbox {
    /// Loads the plugins now, and the built-in decoders when an input first needs them.
    pub fn new(plugins: &[PathBuf], limits: Limits) -> Result<Self> {
        let load = |path: &PathBuf| {
            Plugin::from_file(path, limits)
                .with_context(|| format!("cannot load the plugin {}", path.display()))
        };
        Ok(Sandbox {
            plugins: plugins.iter().map(load).collect::<Result<_>>()?,
            builtin: OnceLock::new(),
        })
    }

    pub fn plugins(&self) -> &[Arc<Plugin>] {
        &self.plugins
    }

    pub fn builtin(&self) -> Result<&Arc<Plugin>, &str> {
        let loaded = self.builtin.get_or_init(|| {
            let code = cache::Code::built_in(BUILTIN);
            // The user's limits are for inputs, and may be too tight even to list the formats.
            let plugin = Plugin::new("built-in".into(), code, Limits::default());
            plugin.map_err(|error| format!("cannot load the built-in decoders: {error:#}"))
        });
        loaded.as_ref().map_err(String::as_str)
    }
}
