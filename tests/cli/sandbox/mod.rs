//! The claims of `docs/security.md`, and plugins.

mod cache;
mod example;
mod guest;
mod hostile;
mod plugins;
mod spark;
