//! The components of a command: its plugins, and the built-in decoders.

use super::cache;
use super::helper::Helpers;
use super::limits::Limits;
use super::plugin::Plugin;
use super::system::{self, Shortage};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Made from `src/guest` by `cargo build-guest`.
const BUILTIN: &[u8] = include_bytes!("builtin.wasm");

/// The compiled components and the helpers. It holds no state of any input.
pub struct Sandbox {
    pub helpers: Helpers,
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
            helpers: Helpers::default(),
            plugins: plugins.iter().map(load).collect::<Result<_>>()?,
            builtin: OnceLock::new(),
        })
    }

    pub fn plugins(&self) -> &[Arc<Plugin>] {
        &self.plugins
    }

    pub(super) fn has_loaded_builtin(&self) -> bool {
        self.builtin.get().is_some()
    }

    pub fn builtin(&self) -> Result<&Arc<Plugin>, &str> {
        let loaded = self.builtin.get_or_init(|| {
            let code = cache::Code::built_in(BUILTIN);
            // The user's limits are for inputs, and may be too tight even to list the formats.
            let plugin = Plugin::new("built-in".into(), code, Limits::default());
            // That is no input's fault, and would be the same for each.
            if plugin.is_err() && system::limits_memory() {
                crate::disk::halt(format_args!("cannot load the built-in decoders: {Shortage}"));
            }
            plugin.map_err(|error| format!("cannot load the built-in decoders: {error:#}"))
        });
        loaded.as_ref().map_err(String::as_str)
    }
}
