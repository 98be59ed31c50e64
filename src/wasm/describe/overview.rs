//! The hints of a file as `read` and `inject` report them: how many, and which engines use them.

use crate::report::hints::{Function, Module, Overview, Section, Summary};
use crate::wasm::{Effect, Entry, Hint, Hints, Kind, Layout, Listing, ModuleListing, Rewritten};

/// `hints` are those of each module, from which `listing` was made.
///
/// Only a table of all fields needs those of each function, and they cost as much as the rest.
pub fn overview(listing: Listing, hints: &[Hints], with_fields: bool) -> Overview {
    let fields = Entry::default().fields().map(|(field, _)| field);
    let is =
        |kind: &Rewritten| listing.modules.iter().any(|module| module.rewritten.contains(kind));
    let mut summary = summarize(hints);
    if is(&Rewritten::Warmed) {
        summary.engines.clear();
    }
    Overview {
        remarks: Rewritten::ALL.into_iter().filter(is).map(remark).collect(),
        path: listing.path,
        modules: listing
            .modules
            .into_iter()
            .zip(hints)
            .map(|(m, h)| module(m, h, with_fields))
            .collect(),
        fields: [&fields[..], &["branches", "frequencies", "call_targets"]].concat(),
        summary,
    }
}

fn remark(kind: Rewritten) -> &'static str {
    match kind {
        Rewritten::Instrumented => "instrumented: it counts what it does, for `hints record`",
        Rewritten::Warmed => "warmed: warmUp(module) compiles its functions early, with no flag",
        Rewritten::Split => "split: it is one part of a module, and needs the loader of its site",
    }
}

fn module(listing: ModuleListing, hints: &Hints, with_fields: bool) -> Module {
    let sections = listing.sections.iter().map(|section| Section {
        name: section.name.trim_start_matches("metadata.code.").into(),
        bytes: section.bytes,
        layout: (section.layout == Some(Layout::Proposal)).then_some("proposal"),
    });
    let functions = listing.hints.into_iter().map(|entry| {
        let fields = with_fields.then(|| {
            let own = entry.fields().map(|(_, value)| value.unwrap_or_default());
            let counts = [entry.branches.len(), entry.frequencies.len(), entry.call_targets.len()];
            own.into_iter().chain(counts.map(|count| count.to_string())).collect()
        });
        let index = entry.function.expect("a listing of a module has every index");
        Function {
            index,
            name: entry.name.unwrap_or_default(),
            bytes: entry.bytes.unwrap_or_default(),
            hint: hints.whole_words(index),
            instructions: hints.instruction_words(index),
            fields: fields.unwrap_or_default(),
        }
    });
    Module {
        sections: sections.collect(),
        functions: functions.collect(),
        legacy: hints.legacy.then(|| hints.iter().map(|(_, hint)| hint.legacy.0).collect()),
    }
}

/// Counts the hints of all the modules of a file.
pub fn summarize(hints: &[Hints]) -> Summary {
    let functions = || hints.iter().flat_map(Hints::iter).map(|(_, hint)| hint);
    let sum = |count: fn(&Hints) -> usize| hints.iter().map(count).sum::<usize>() as u64;
    let effects = [Effect::Eager, Effect::Optimize, Effect::Lazy].map(|effect| {
        let hinted = functions().filter(|h| *h != Hint::default() && h.effect() == effect);
        (hinted.count() as u64, effect.to_string())
    });
    Summary {
        functions: functions().count() as u64,
        hinted: sum(|hints| hints.hinted().count()),
        effects: effects.into(),
        instructions: vec![
            (sum(|hints| hints.branches.len()), "branch hint"),
            (sum(|hints| hints.frequencies.len()), "frequency hint"),
            (sum(|hints| hints.targets.len()), "call target hint"),
        ],
        engines: engines(hints),
    }
}

fn engines(hints: &[Hints]) -> Vec<&'static str> {
    let has = |kind| hints.iter().any(|hints| hints.covers(kind));
    let has_layout = |layout| hints.iter().any(|hints| hints.priority == Some(layout));
    let modern = has_layout(Layout::V8) || has(Kind::Frequency) || has(Kind::Targets);
    let is_misread = hints.iter().any(|h| h.priority == Some(Layout::V8) && h.follow_imports());
    let lines = [
        (
            has(Kind::Legacy),
            "V8 up to 13.9 (Node 20 to 24) needs --experimental-wasm-compilation-hints",
        ),
        (modern, "V8 14.1 to 15.0 (Node 25 and 26) needs --experimental-wasm-compilation-hints"),
        (is_misread, "V8 14.1 (Node 25) forgets that imports count, and compiles other functions"),
        (modern, "V8 from 15.2 needs --wasm-compilation-hints"),
        (has_layout(Layout::Proposal), "no known engine reads the proposal's layout of priorities"),
        (
            has(Kind::Branch),
            "branch hints need no flag from V8 13.7; before, --experimental-wasm-branch-hinting",
        ),
    ];
    lines.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line).collect()
}
