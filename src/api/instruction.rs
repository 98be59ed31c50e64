//! Hints on instructions, as values.

use crate::model::Problem;
use crate::optimize::Refusal;
use crate::optimize::hints::{Gathering, Source};
use crate::wasm::{self, Findings, Hints, Site, Target};
use std::collections::BTreeMap;

/// What is said about one instruction.
///
/// Its offset counts from the first byte of the function's locals to the opcode, which is what
/// `wasm_encoder::Function::byte_len` gives just before the instruction is added.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionHint {
    /// The condition of an `if` or a `br_if` is nearly always true.
    Likely,
    /// It is nearly always false.
    Unlikely,
    /// How often a call runs: `32 + log2` of its runs per call of the function, from 1 to 64.
    /// 0 means never, and 127 always.
    Frequency(u8),
    /// Where an indirect call goes: the index of each function, with its share in percent.
    Targets(Vec<(u32, u32)>),
}

/// Those of one function, by offset.
pub(super) fn of_function(hints: &Hints, function: u32) -> Vec<(u32, InstructionHint)> {
    use InstructionHint::{Frequency, Likely, Targets, Unlikely};
    let branches = wasm::inside(&hints.branches, function);
    let mut all =
        Vec::from_iter(branches.map(|(at, &is)| (at, if is { Likely } else { Unlikely })));
    all.extend(wasm::inside(&hints.frequencies, function).map(|(at, &it)| (at, Frequency(it))));
    all.extend(wasm::inside(&hints.targets, function).map(|(at, targets)| {
        (at, Targets(targets.iter().map(|it| (it.function, it.percent)).collect()))
    }));
    all.sort_by_key(|(offset, _)| *offset);
    all
}

/// Hints to add to those of the other sources, or else to those that the module has.
pub(super) struct Instructions(pub Vec<(Site, InstructionHint)>);

impl Source for Instructions {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        let scope = to.binary.scope(to.module)?;
        if scope.len() != 1 {
            let message = "a hint on an instruction is for one module; name it with `module`";
            return Err(Problem::error(message).into());
        }
        let (module, hints) = (&to.binary.modules[scope.start], &mut to.hints[scope.start]);
        let mut old = wasm::decode(module, &mut Findings::default());
        for (site, hint) in self.0 {
            let added = match module.functions.contains(&site.function) {
                true => add(hints, &mut old, site, hint),
                false => Err(Problem::error(module.which_have_bodies())),
            };
            let Site { function, offset } = site;
            added.map_err(|it| {
                Problem::error(format!("function {function}, offset {offset}: {it}"))
            })?;
        }
        Ok(())
    }
}

fn add(to: &mut Hints, old: &mut Hints, site: Site, hint: InstructionHint) -> Result<(), Problem> {
    fn insert<T>(to: &mut BTreeMap<Site, T>, old: &mut BTreeMap<Site, T>, site: Site, value: T) {
        if to.is_empty() {
            to.append(old);
        }
        to.insert(site, value);
    }
    match hint {
        InstructionHint::Likely => insert(&mut to.branches, &mut old.branches, site, true),
        InstructionHint::Unlikely => insert(&mut to.branches, &mut old.branches, site, false),
        InstructionHint::Frequency(value) => {
            wasm::valid_frequency(value)?;
            insert(&mut to.frequencies, &mut old.frequencies, site, value);
        }
        InstructionHint::Targets(targets) => {
            let target = |(function, percent)| Target { function, percent };
            let targets = Vec::from_iter(targets.into_iter().map(target));
            wasm::valid_targets(&targets)?;
            insert(&mut to.targets, &mut old.targets, site, targets);
        }
    }
    Ok(())
}
