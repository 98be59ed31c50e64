//! What `read` and `inject` say about a set of hints: how many, and which engines use them.

use super::message;
use crate::report::{counted, grouped};
use crate::wasm::{Binary, Effect, Hints, Kind, Layout};
use wasm_encoder::SectionId;

/// `3 of 10 functions hinted: 2 eager, 1 optimize`.
pub fn tally(hints: &[Hints]) -> String {
    let functions = || hints.iter().flat_map(Hints::iter).map(|(_, hint)| hint);
    let sum = |count: fn(&Hints) -> usize| hints.iter().map(count).sum::<usize>() as u64;
    let effects = [Effect::Eager, Effect::Optimize, Effect::Lazy].map(|effect| {
        let hinted = functions().filter(|h| *h != Default::default() && h.effect() == effect);
        let count = hinted.count() as u64;
        (count, format!("{} {effect}", grouped(count)))
    });
    let instructions = [
        (sum(|hints| hints.branches.len()), "branch hint"),
        (sum(|hints| hints.frequencies.len()), "frequency hint"),
        (sum(|hints| hints.targets.len()), "call target hint"),
    ];
    let parts = effects.into_iter().chain(instructions.map(|(n, noun)| (n, counted(n, noun))));
    let parts: Vec<_> = parts.filter(|(count, _)| *count > 0).map(|(_, text)| text).collect();
    format!(
        "{} of {} hinted{}{}",
        grouped(sum(|hints| hints.hinted().count())),
        counted(functions().count() as u64, "function"),
        if parts.is_empty() { "" } else { ": " },
        parts.join(", ")
    )
}

/// A line for each generation of engines that uses some of the hints, with the flag that it needs.
pub fn flags(hints: &[Hints]) -> Vec<&'static str> {
    let has = |kind| hints.iter().any(|hints| hints.covers(kind));
    let has_layout = |layout| hints.iter().any(|hints| hints.priority == Some(layout));
    let modern = has_layout(Layout::V8) || has(Kind::Frequency) || has(Kind::Targets);
    let lines = [
        (
            has(Kind::Legacy),
            "V8 up to 13.9 (Node 20 to 24) needs --experimental-wasm-compilation-hints",
        ),
        (modern, "V8 14.2 to 15.0 (Node 26) needs --experimental-wasm-compilation-hints"),
        (modern, "V8 from 15.2 needs --wasm-compilation-hints"),
        (has_layout(Layout::Proposal), "no known engine reads the proposal's layout of priorities"),
        (
            has(Kind::Branch),
            "branch hints need no flag from V8 13.7; before, --experimental-wasm-branch-hinting",
        ),
    ];
    lines.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line).collect()
}

/// After an `inject`: what became of the old sections, and which new hints will do nothing.
pub fn report_surprises(binary: &Binary, hints: &[Hints]) {
    Kind::ALL.into_iter().for_each(|kind| report_old_section(kind, binary, hints));
    let futile = hints.iter().flat_map(Hints::iter).filter(|(_, hint)| hint.legacy.is_futile());
    if let count @ 1.. = futile.count() as u64 {
        message::warning(format_args!(
            "the eager strategy does nothing without a tier, which is missing in {}; \
             the hint `eager` names one",
            counted(count, "function")
        ));
    }
}

fn report_old_section(kind: Kind, binary: &Binary, hints: &[Hints]) {
    let (name, is_whole) = (kind.name(), matches!(kind, Kind::Legacy | Kind::Priority));
    let (mut replaced, mut misplaced, mut rival) = (false, false, false);
    for (module, hints) in binary.modules.iter().zip(hints) {
        let Some(old) = module.custom(name) else { continue };
        if hints.covers(kind) {
            replaced |= is_whole;
        } else {
            let code = module.section(SectionId::Code);
            misplaced |= code.is_some_and(|code| code.offset() < old.offset());
            rival |= is_whole && (hints.legacy || hints.priority.is_some());
        }
    }
    if replaced {
        message::note(format_args!("replaced the old {name} section"));
    } else if misplaced || rival {
        let place = if misplaced { " after the code, where it is out of place" } else { "" };
        message::warning(format_args!(
            "the old {name} section stays{place}; `hints strip --only {}` removes it",
            kind.short_name()
        ));
    }
}
