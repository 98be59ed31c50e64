//! The built-in decoders of `hints`. They are built as one wasm32 component, and natively for tests.
//!
//! A format is a folder with a [`Format`] in it, and a line in [`FORMATS`].

mod bindings;
#[cfg(target_arch = "wasm32")]
mod component;
mod containers;
pub mod format;
pub mod input;
mod jvm;
pub mod model;
mod reader;
#[cfg(test)]
mod testing;

use format::Format;

/// In the order that they are tried: those with a magic number before those that must search or guess.
pub static FORMATS: &[&dyn Format] =
    &[&jvm::ClassFile, &containers::Gzip, &containers::Tar, &containers::Zip, &containers::Brotli];

/// The format of this name.
pub fn find(name: &str) -> model::Result<&'static dyn Format> {
    let format = FORMATS.iter().find(|format| format.about().name == name);
    format.copied().ok_or_else(|| model::Error::new(format!("no format is called {name}")))
}
