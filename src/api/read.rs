//! The hints that a file has.

use super::Error;
use super::instruction::{self, InstructionHint};
use crate::report;
use crate::wasm::{self, Binary, Effect, Findings, Hints, Listing};

/// A function that has a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Which core module of a component it is in, in the order of the file; 0 for a plain module.
    pub module: usize,
    /// Its index, counting imported functions.
    pub index: u32,
    /// From the name section, else from an export; demangled.
    pub name: Option<String>,
    /// The most that an engine does with it before its first call.
    pub effect: Effect,
    /// When it is to be compiled, if the module says. Lower numbers come first.
    pub compilation_priority: Option<u32>,
    /// The same for being optimized. 127 means that it runs once.
    pub optimization_priority: Option<u32>,
    /// The hints on its instructions, each after its offset, in the order of the code.
    pub instructions: Vec<(u32, InstructionHint)>,
    /// All its hints, for people. The wording may change.
    pub description: String,
}

fn decode(wasm: &[u8]) -> Result<(Binary<'_>, Vec<Hints>), Error> {
    let (binary, mut findings) = (Binary::parse(wasm).map_err(Error)?, Findings::default());
    let hints = binary.modules.iter().map(|module| wasm::decode(module, &mut findings)).collect();
    findings.into_result().map(|()| (binary, hints)).map_err(Error)
}

/// Lists the hinted functions of a module or a component.
///
/// # Errors
/// If the file is malformed, or has a hint section that an engine would refuse or drop.
pub fn read(wasm: &[u8]) -> Result<Vec<Function>, Error> {
    let ((binary, hints), mut functions) = (decode(wasm)?, Vec::new());
    for (position, (module, hints)) in binary.modules.iter().zip(&hints).enumerate() {
        functions.extend(hints.hinted().map(|index| Function {
            module: position,
            index,
            name: module.names().get(index).map(String::from),
            effect: hints.get(index).effect(),
            compilation_priority: hints.get(index).priority.map(|it| it.compilation),
            optimization_priority: hints.get(index).priority.and_then(|it| it.optimization),
            instructions: instruction::of_function(hints, index),
            description: hints.words(index),
        }));
    }
    Ok(functions)
}

/// The JSON that `hints read - --format json` prints, which [`Injection::json`](super::Injection::json) takes back.
///
/// ```
/// use hints::{Injection, Rules};
///
/// let plain = wat::parse_str("(module (func $main) (func $help))")?;
/// let hinted = Injection::new().rules(Rules::new().set("main", "eager")?).apply(&plain)?.bytes;
/// let saved = hints::read_json(&hinted)?;
/// assert_eq!(Injection::new().json(saved).apply(&plain)?.bytes, hinted);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`read`].
pub fn read_json(wasm: &[u8]) -> Result<String, Error> {
    let (binary, hints) = decode(wasm)?;
    let listing = Listing::new("-".into(), &binary, &hints)
        .and_then(|it| it.tied_to(&binary))
        .map_err(Error)?;
    Ok(super::written(|out| report::pretty_json(out, &listing)))
}
