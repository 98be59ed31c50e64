//! What makes a hint on an instruction valid: its value, and the instruction that it is on.

use super::kind::Kind;
use super::legacy::Effect;
use super::module_hints::{Hints, Site, Target, inside};
use crate::model::Problem;
use crate::wasm::module::Module;
use crate::wasm::{Findings, Result};
use std::collections::BTreeMap;
use wasmparser::{FunctionBody, Operator};

const STALE: &str = "the code may have changed since; make the hints again from this build";

pub fn valid_frequency(value: u8) -> Result<()> {
    match value {
        0..=64 | 127 => Ok(()),
        _ => Err(Problem::error(format!("a frequency must be 0 to 64 or 127, not {value}"))),
    }
}

pub fn valid_targets(targets: &[Target]) -> Result<()> {
    let sum: u64 = targets.iter().map(|target| u64::from(target.percent)).sum();
    match sum {
        _ if targets.is_empty() => Err(Problem::error("a list of call targets is empty")),
        101.. => Err(Problem::error(format!("call targets add up to {sum}%"))),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Branch,
    DirectCall,
    IndirectCall,
    Other,
}

/// The instructions of a body, by offset.
fn classify(body: &FunctionBody) -> Result<Vec<(u32, Class)>> {
    let mut classes = Vec::new();
    let mut reader = body.get_operators_reader()?;
    while !reader.eof() {
        let (operator, at) = reader.read_with_offset()?;
        let class = match operator {
            Operator::If { .. } | Operator::BrIf { .. } => Class::Branch,
            Operator::Call { .. } | Operator::ReturnCall { .. } => Class::DirectCall,
            Operator::CallIndirect { .. }
            | Operator::ReturnCallIndirect { .. }
            | Operator::CallRef { .. }
            | Operator::ReturnCallRef { .. } => Class::IndirectCall,
            _ => Class::Other,
        };
        classes.push(((at - body.range().start) as u32, class));
    }
    Ok(classes)
}

/// Finds hints that are not on an instruction that can use them. Only hinted bodies are decoded.
pub fn verify(module: &Module, hints: &Hints, findings: &mut Findings) -> Result<()> {
    if hints.branches.is_empty() && hints.frequencies.is_empty() && hints.targets.is_empty() {
        return Ok(());
    }
    for (function, body) in module.functions.clone().zip(module.bodies()?) {
        let sites: Vec<(Kind, u32)> = offsets(Kind::Branch, &hints.branches, function)
            .chain(offsets(Kind::Frequency, &hints.frequencies, function))
            .chain(offsets(Kind::Targets, &hints.targets, function))
            .collect();
        if sites.is_empty() {
            continue;
        }
        let classes = classify(&body)?;
        for (kind, offset) in sites {
            let found = classes.binary_search_by_key(&offset, |(offset, _)| *offset);
            let class = found.ok().map(|position| classes[position].1);
            if let Some(problem) = judge(module, hints, kind, Site { function, offset }, class) {
                let place = format!("{}, function {function}, offset {offset}", kind.name());
                let at = (body.range().start + u64::from(offset)).min(body.range().end);
                findings.push(crate::wasm::within(place, problem).at(at));
            }
        }
    }
    idle_frequencies(module, hints, findings);
    Ok(())
}

fn offsets<T>(
    kind: Kind,
    hints: &BTreeMap<Site, T>,
    function: u32,
) -> impl Iterator<Item = (Kind, u32)> {
    inside(hints, function).map(move |(offset, _)| (kind, offset))
}

fn judge(
    module: &Module,
    hints: &Hints,
    kind: Kind,
    site: Site,
    class: Option<Class>,
) -> Option<Problem> {
    let stale = |flaw: &str| Some(Problem::error(format!("{flaw}; {STALE}")));
    match (kind, class) {
        (_, None) => stale("no instruction starts there"),
        (Kind::Branch, Some(Class::Branch)) => None,
        (Kind::Branch, _) => stale("the instruction is not an `if` or a `br_if`"),
        (Kind::Targets, Some(Class::IndirectCall)) => {
            if hints.targets[&site].iter().any(|t| t.function >= module.functions.end) {
                return stale("a target is not a function of the module");
            }
            let advice = "V8 ignores call targets with no frequency; add one at the same offset";
            (!hints.frequencies.contains_key(&site)).then(|| Problem::warning(advice))
        }
        (Kind::Targets, _) => stale("the instruction is not an indirect call"),
        (_, Some(Class::DirectCall | Class::IndirectCall)) => None,
        _ => Some(Problem::warning("V8 uses a frequency only on a call; remove this one")),
    }
}

/// A function that tiers up by itself has feedback by then, which V8 prefers to hints.
fn idle_frequencies(module: &Module, hints: &Hints, findings: &mut Findings) {
    let mut idle = hints.iter().filter(|(function, hint)| {
        hint.priority.is_none_or(|priority| priority.effect() != Effect::Optimize)
            && inside(&hints.frequencies, *function).next().is_some()
    });
    if let Some((first, _)) = idle.next() {
        let name = Kind::Frequency.name();
        let problem = Problem::warning(format!(
            "{name}: V8 uses frequencies only in functions that it optimizes early, which leaves \
             out {} of them, starting with function {first}; hint those `optimize`",
            idle.count() + 1
        ));
        findings.push(Problem { offset: module.custom(name).map(|s| s.offset()), ..problem });
    }
}
