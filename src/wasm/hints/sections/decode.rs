//! Reads hint sections, and notes all that an engine would refuse or ignore in them.

use super::{Kind, Layout, REDO, metadata};
use crate::model::Problem;
use crate::wasm::hints::function_hint::{Hint, Priority};
use crate::wasm::hints::instructions::{valid_frequency, valid_targets};
use crate::wasm::hints::legacy::Legacy;
use crate::wasm::hints::module_hints::{Hints, Site, Target};
use crate::wasm::module::Module;
use crate::wasm::section::Section;
use crate::wasm::{Findings, Result};
use wasm_encoder::SectionId;
use wasmparser::BinaryReader;

const REFUSED: &str = "V8 up to 13.9 refuses the module when hints are on";

/// The hints of a module, as far as they can be read. It looks at no function body.
pub fn decode(module: &Module, findings: &mut Findings) -> Hints {
    let mut hints = Hints::none(module);
    let start = |id| module.section(id).map(Section::offset);
    let (functions, code) = (start(SectionId::Function), start(SectionId::Code));
    let mut seen = Vec::new();
    for section in &module.sections {
        let Some(kind) = Kind::of(section) else { continue };
        let (name, at) = (kind.name(), section.offset());
        let outcome = |otherwise| if kind == Kind::Legacy { REFUSED } else { otherwise };
        if kind == Kind::Order {
            findings.warning(at, format!("{name} is an old draft that V8 does not read; {REDO}"));
            continue;
        }
        if seen.contains(&kind) {
            let outcome = outcome("engines read only the first");
            findings.error(at, format!("there is a second {name} section, so {outcome}; {REDO}"));
            continue;
        }
        seen.push(kind);
        if code.is_some_and(|code| at > code) {
            let outcome = outcome("a streaming compile misses it");
            let message = format!(
                "{name} comes after the code, so {outcome}. wasm-opt moves it there, and \
                 renumbers functions without updating it: inject hints as the last step"
            );
            findings.error(at, message);
        } else if kind == Kind::Legacy && functions.is_none_or(|functions| at < functions) {
            let message =
                format!("{name} does not follow a function section, so {REFUSED}; {REDO}");
            findings.error(at, message);
        }
        let result = match kind {
            Kind::Legacy => legacy(section, module, &mut hints, findings),
            _ => code_metadata(section, kind, module, &mut hints, findings),
        };
        result.unwrap_or_else(|problem| findings.push(problem));
    }
    hints
}

fn legacy(
    section: &Section,
    module: &Module,
    hints: &mut Hints,
    findings: &mut Findings,
) -> Result<()> {
    let name = Kind::Legacy.name();
    let refused =
        |at, flaw: String| Problem::error(format!("{name} {flaw}, so {REFUSED}; {REDO}")).at(at);
    let mut reader = section.reader();
    let count = reader.read_var_u32().map_err(|e| refused(e.offset(), "has no count".into()))?;
    let (count, declared) = (count as usize, module.functions.len());
    if count != declared {
        let flaw = format!("has {count} hints for {declared} declared functions");
        return Err(refused(section.offset(), flaw));
    }
    let (start, present) = (reader.original_position(), reader.bytes_remaining());
    if present != count {
        return Err(refused(start, format!("has {present} bytes for {count} hints")));
    }
    hints.legacy = true;
    for ((function, at), &byte) in
        module.functions.clone().zip(start..).zip(reader.read_bytes(count)?)
    {
        let legacy = Legacy(byte);
        if let Some(flaw) = legacy.flaw() {
            findings.push(refused(at, format!("gives function {function} {byte:#04x} ({flaw})")));
        } else if legacy.is_futile() {
            let message = format!(
                "{name} gives function {function} {byte:#04x}, which names no tier and so compiles \
                 nothing early; use `eager` (0x06) or `optimize` (0x26)"
            );
            findings.warning(at, message);
        }
        if let Some(hint) = hints.get_mut(function) {
            hint.legacy = legacy;
        }
    }
    Ok(())
}

fn code_metadata(
    section: &Section,
    kind: Kind,
    module: &Module,
    hints: &mut Hints,
    findings: &mut Findings,
) -> Result<()> {
    let name = kind.name();
    let layout = metadata::layout(section, kind)?;
    if kind == Kind::Priority {
        hints.priority = Some(layout);
        if layout == Layout::Proposal {
            let message = format!(
                "{name} has the proposal's layout, which V8 drops; for V8, inject with `--for v8`"
            );
            findings.warning(section.offset(), message);
        }
    }
    metadata::walk(section, layout, findings, |site, data, findings| {
        let (function, at) = (site.function, data.original_position());
        if !module.functions.contains(&function) {
            let declared = module.which_have_bodies();
            let message = format!(
                "{name} names function {function}, but {declared}, so the hint is ignored and \
                 the others may be stale; {REDO}"
            );
            findings.warning(at, message);
        } else if let Err(Problem { message: flaw, .. }) = store(kind, site, data, hints) {
            let message =
                format!("{name}, function {function}: {flaw}, so V8 drops the section; {REDO}");
            findings.error(at, message);
        }
    })
}

fn store(kind: Kind, site: Site, mut data: BinaryReader, hints: &mut Hints) -> Result<()> {
    match kind {
        Kind::Priority => {
            if site.offset != 0 {
                return Err(Problem::error(format!("the offset must be 0, not {}", site.offset)));
            }
            let compilation = data.read_var_u32()?;
            let optimization = (!data.eof()).then(|| data.read_var_u32()).transpose()?;
            let priority =
                Hint::from_priority(Priority { compilation, optimization }).validate()?;
            if let Some(hint) = hints.get_mut(site.function) {
                hint.priority = priority.priority;
            }
        }
        Kind::Frequency => {
            let value = data.read_u8()?;
            valid_frequency(value)?;
            hints.frequencies.insert(site, value);
        }
        Kind::Targets => {
            let mut targets = Vec::new();
            while !data.eof() {
                let function = data.read_var_u32()?;
                targets.push(Target { function, percent: data.read_var_u32()? });
            }
            valid_targets(&targets)?;
            hints.targets.insert(site, targets);
        }
        Kind::Branch => {
            let [value @ (0 | 1)] = *data.read_bytes(data.bytes_remaining())? else {
                return Err(Problem::error("a branch hint must be the one byte 0 or 1"));
            };
            hints.branches.insert(site, value == 1);
        }
        Kind::Legacy | Kind::Order => {}
    }
    Ok(())
}
