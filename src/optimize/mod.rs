//! Rewrites modules so that they start faster.
//!
//! A [`Pipeline`] runs passes over a module: [`names`], [`hints`], [`counters`], [`warmup`] and [`split`].
//! A run of a module with counters gives a [`Profile`], from which [`plan`] chooses the hints.
//! [`site`] puts these to work on all the modules of a site.
//! Nothing here opens a file, reads a clock or prints.

pub mod attachments;
pub mod counters;
mod derived;
mod follow;
#[cfg(any(all(test, feature = "cli"), fuzzing))]
pub mod fuzzing;
pub mod hints;
pub mod names;
mod pipeline;
pub mod plan;
pub mod profile;
#[cfg(feature = "cli")]
pub mod site;
#[cfg(any(feature = "cli", fuzzing))]
pub mod split;
pub mod surprises;
pub mod warmup;

pub use pipeline::{Pass, Pipeline, Refusal};
pub use profile::{Profile, SiteModule, SiteProfile, describe, is_profile};

/// JavaScript that hooks `WebAssembly`. The loader of a site is built with it, and the scripts that record start with it.
#[cfg(feature = "cli")]
pub const HOOKS: &str = include_str!("hooks.js");

type Result<T> = std::result::Result<T, crate::model::Problem>;
