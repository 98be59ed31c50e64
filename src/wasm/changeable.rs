//! Whether the code of a file may be changed.

use super::validate::validate;
use super::{Binary, Module, Result};
use crate::model::Problem;
use wasmparser::WasmFeatures;

/// The module of a file whose code may be changed.
pub fn core_module<'b, 'a>(binary: &'b Binary<'a>) -> Result<&'b Module<'a>> {
    core_module_with(binary, WasmFeatures::all())
}

/// The same, if it uses only these proposals.
pub fn core_module_with<'b, 'a>(
    binary: &'b Binary<'a>,
    features: WasmFeatures,
) -> Result<&'b Module<'a>> {
    let ([module], false) = (&binary.modules[..], binary.is_component()) else {
        return Err(Problem::error(
            "this is a component, which JavaScript engines do not run; use one of its core \
             modules, as `jco transpile` writes them",
        ));
    };
    if module.functions.is_empty() {
        return Err(Problem::error("the module declares no functions"));
    }
    if !binary.valid_with.get().is_some_and(|known| features.contains(known)) {
        validate(binary, features, std::thread::available_parallelism().map_or(1, usize::from))?;
        binary.valid_with.set(Some(features));
    }
    Ok(module)
}
