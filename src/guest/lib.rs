//! The built-in decoders of `hints`. They are built as one wasm32 component, and natively for tests.
//!
//! A format is a folder with a [`Format`] in it, and a line in [`formats`].

mod bindings;
#[cfg(target_arch = "wasm32")]
mod component;
mod containers;
mod dotnet;
pub mod format;
mod il2cpp;
pub mod input;
mod jvm;
mod listing;
pub mod model;
mod reader;
#[cfg(test)]
mod testing;

use format::Format;

/// In the order that they are tried: those with a magic number before those that must search or guess.
pub fn formats() -> impl Iterator<Item = &'static dyn Format> {
    const GROUPS: &[&[&dyn Format]] = &[
        &[&jvm::ClassFile, &containers::Gzip, &containers::Tar],
        il2cpp::FORMATS,
        dotnet::jit_profile::FORMATS,
        dotnet::assembly::FORMATS,
        &[&containers::Zip, &containers::Brotli],
    ];
    GROUPS.iter().copied().flatten().copied()
}

/// The format of this name.
pub fn find(name: &str) -> model::Result<&'static dyn Format> {
    let format = formats().find(|format| format.about().name == name);
    format.ok_or_else(|| model::Error::new(format!("no format is called {name}")))
}
