//! The list of built-in formats.

use crate::format::Format;
use crate::{containers, dex, dotnet, il2cpp, jvm, model, native, signatures, unity, wasm_debug};

/// The formats that claim files, in the order that they are tried. Those with a magic number come
/// before those that must search or guess.
const READERS: &[&[&dyn Format]] = &[
    &[&jvm::ClassFile, &dex::Dex, &containers::Gzip, &containers::Tar, &containers::Ar],
    il2cpp::FORMATS,
    dotnet::FORMATS,
    unity::FORMATS,
    &[&containers::Zip, &containers::Brotli, &wasm_debug::WasmDebug],
    native::FORMATS,
];

pub fn formats() -> impl Iterator<Item = &'static dyn Format> {
    const SIGNATURES: &dyn Format = &signatures::Signatures(READERS);
    READERS.iter().copied().flatten().copied().chain([SIGNATURES])
}

/// The format of this name.
pub fn find(name: &str) -> model::Result<&'static dyn Format> {
    let format = formats().find(|format| format.about().name == name);
    format.ok_or_else(|| model::Error::new(format!("no format is called {name}")))
}
