//! The proposals that a file uses.
//!
//! The validator starts with none, and is given each one that it stops for. It then takes up only the
//! function in which it stopped, so the code is read about once however many there are.

use super::validate::shorten_names;
use super::{Binary, Edit, Result};
use crate::model::Problem;
use std::ops::Range;
use wasmparser::{
    FuncToValidate, FuncValidator, FuncValidatorAllocations, FunctionBody, Parser, ValidPayload,
    Validator, ValidatorResources, WasmFeatures as Features,
};

/// The validator does not always name these when it lacks them, so they are the first to be tried.
const UNNAMED: [Features; 4] = [
    Features::CALL_INDIRECT_OVERLONG,
    Features::BULK_MEMORY,
    Features::MULTI_MEMORY,
    Features::REFERENCE_TYPES,
];

type Function<'a> = (FuncToValidate<ValidatorResources>, FunctionBody<'a>);

/// Sorted, and spelled as for `wasm-tools validate --features`. One that is part of another is left out.
pub fn names(features: Features) -> Vec<String> {
    let spell = |(name, _): (&str, _)| name.to_lowercase().replace('_', "-");
    let mut names = Vec::from_iter(features.iter_names().map(spell));
    names.sort();
    names
}

/// What the file needs beyond the first release of WebAssembly. It fails if no proposals make it valid.
pub fn used(binary: &Binary) -> Result<Features> {
    let mut splices = Vec::new();
    for module in &binary.modules {
        shorten_names(binary.bytes, module, &mut splices)?;
    }
    let edit = Edit::new(binary, splices)?;
    let shortened = (!edit.is_empty()).then(|| edit.apply(binary.bytes));
    used_by(shortened.as_deref().unwrap_or(binary.bytes))
        .map_err(|error| Problem::error(error.message()).at(edit.shift_back(error.offset())))
}

fn used_by(bytes: &[u8]) -> wasmparser::Result<Features> {
    let (functions, mut used) = (functions(bytes, 0..bytes.len())?, Features::MVP);
    widen(&mut used, |features| outline(bytes, 0..bytes.len(), features, drop))?;
    let mut allocations = FuncValidatorAllocations::default();
    for (function, body) in &functions {
        widen(&mut used, |features| {
            let mut validator = validator(function, features, std::mem::take(&mut allocations));
            let result = validator.validate(body);
            allocations = validator.into_allocations();
            result
        })?;
    }
    Ok(used - Features::MVP)
}

/// Adds to `used` until `validate` passes with it.
fn widen(
    used: &mut Features,
    mut validate: impl FnMut(Features) -> wasmparser::Result<()>,
) -> wasmparser::Result<()> {
    let mut guessed = Vec::new();
    while let Err(error) = validate(*used) {
        let is_new = |feature: &Features| !used.contains(*feature);
        let is_same = |other: wasmparser::Error| {
            (other.offset(), other.message()) == (error.offset(), error.message())
        };
        let needed = match error.missing_wasm_feature().filter(is_new) {
            Some(named) => named,
            None => {
                validate(Features::all())?;
                let mut others = UNNAMED.into_iter().chain(Features::all()).filter(is_new);
                let helps = |&other: &Features| !validate(*used | other).is_err_and(is_same);
                *guessed.push_mut(others.find(helps).ok_or_else(|| error.clone())?)
            }
        };
        *used |= needed;
    }
    // Two proposals may share an encoding, and then the first guess can be the wrong one.
    for guess in guessed.into_iter().filter(|guess| !UNNAMED.contains(guess)) {
        if validate(*used - guess).is_ok() {
            *used -= guess;
        }
    }
    Ok(())
}

/// The functions of the module or component in `range`, of which all else is valid with some proposals.
pub fn functions(file: &[u8], range: Range<usize>) -> wasmparser::Result<Vec<Function<'_>>> {
    let mut functions = Vec::new();
    outline(file, range, Features::all(), |function| functions.push(function))?;
    Ok(functions)
}

/// Validates all but the code.
fn outline<'a>(
    file: &'a [u8],
    range: Range<usize>,
    features: Features,
    mut visit: impl FnMut(Function<'a>),
) -> wasmparser::Result<()> {
    let mut validator = Validator::new_with_features(features);
    let mut parser = Parser::new(range.start as u64);
    parser.set_features(features);
    parser.parse_all(&file[range]).try_for_each(|payload| {
        if let ValidPayload::Func(function, body) = validator.payload(&payload?)? {
            visit((function, body));
        }
        Ok(())
    })
}

pub fn validator(
    function: &FuncToValidate<ValidatorResources>,
    features: Features,
    allocations: FuncValidatorAllocations,
) -> FuncValidator<&ValidatorResources> {
    let FuncToValidate { ref resources, index, ty, .. } = *function;
    FuncToValidate { resources, index, ty, features }.into_validator(allocations)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_features_of_any_module_suffice_and_none_can_be_spared() {
        let (mut rng, mut seen) = (fastrand::Rng::with_seed(3), Features::empty());
        for _ in 0..150 {
            let noise = Vec::from_iter(std::iter::repeat_with(|| rng.u8(..)).take(3000));
            let mut noise = arbitrary::Unstructured::new(&noise);
            let config = noise.arbitrary().unwrap();
            let Ok(module) = wasm_smith::Module::new(config, &mut noise) else { continue };
            let bytes = module.to_bytes();
            let takes = |it| Validator::new_with_features(it).validate_all(&bytes).is_ok();
            let found = used(&Binary::parse(&bytes).unwrap()).unwrap();
            assert!(takes(Features::MVP | found), "{found:?}");
            // The validator lets gc stand in for the typed references that it builds on.
            let spare = match found.contains(Features::GC) {
                true => Features::FUNCTION_REFERENCES,
                false => Features::empty(),
            };
            for feature in found - spare {
                assert!(!takes(Features::MVP | (found - feature)), "{feature:?} of {found:?}");
            }
            seen |= found;
        }
        assert!(names(seen).len() >= 10, "{seen:?}");
    }
}
