//! All the hints of one module, apart from how they are encoded.

use super::function_hint::Hint;
use super::kind::Layout;
use super::legacy::{Effect, Legacy};
use crate::model::Problem;
use crate::wasm::Result;
use crate::wasm::module::Module;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The sections that carry the hints of whole functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Both [`Legacy`](Self::Legacy) and [`Priority`](Self::Priority); each V8 skips the other's.
    #[default]
    V8,
    /// `compilationHints`, which V8 reads up to version 13.9.
    Legacy,
    /// `metadata.code.compilation_priority`, as V8 reads it from version 14.1.
    Priority,
    /// `metadata.code.compilation_priority`, as the proposal lays it out. V8 ignores it.
    Proposal,
}

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub function: u32,
    /// From the first byte of the function's locals to the opcode.
    pub offset: u32,
}

/// Where an indirect call goes, and how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub function: u32,
    pub percent: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// The index of the first declared function.
    first: u32,
    /// One for each declared function.
    functions: Vec<Hint>,
    /// Whether the legacy section is, or is to be, in the module.
    pub legacy: bool,
    /// The same for the priority section.
    pub priority: Option<Layout>,
    /// Whether the condition is likely to be true.
    pub branches: BTreeMap<Site, bool>,
    /// `32 + log2` of the runs per call of the function; 0 is never, and 127 always.
    pub frequencies: BTreeMap<Site, u8>,
    pub targets: BTreeMap<Site, Vec<Target>>,
}

impl Hints {
    /// No hints and no sections. Injecting this leaves the module as it is.
    pub fn none(module: &Module) -> Self {
        let functions = vec![Hint::default(); module.functions.len()];
        Hints { first: module.functions.start, functions, ..Hints::default() }
    }

    /// The legacy section, from one raw byte per declared function.
    pub fn from_bytes(module: &Module, bytes: &[u8]) -> Result<Self> {
        let (given, wanted) = (bytes.len(), module.functions.len());
        if given != wanted {
            let is_line = bytes.ends_with(b"\n") && given > wanted && given - wanted <= 2;
            let cause = if is_line { " (it ends with a line break)" } else { "" };
            return Err(Problem::error(format!(
                "expected one byte for each of the {wanted} declared functions, not {given}{cause}"
            )));
        }
        let mut hints = Hints { legacy: true, ..Hints::none(module) };
        for (at, (hint, byte)) in (0..).zip(hints.functions.iter_mut().zip(bytes)) {
            *hint =
                Hint { legacy: Legacy(*byte), priority: None }.validate().map_err(|p| p.at(at))?;
        }
        Ok(hints)
    }

    /// Whether imported functions come before the declared ones.
    #[cfg(feature = "cli")]
    pub fn follow_imports(&self) -> bool {
        self.first > 0
    }

    /// The default, unless the function is declared and has another.
    pub fn get(&self, function: u32) -> Hint {
        let position = function.checked_sub(self.first);
        position.and_then(|i| self.functions.get(i as usize)).copied().unwrap_or_default()
    }

    /// `None` unless the function is declared.
    pub fn get_mut(&mut self, function: u32) -> Option<&mut Hint> {
        self.functions.get_mut(function.checked_sub(self.first)? as usize)
    }

    /// Every declared function, with its index.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Hint)> {
        (self.first..).zip(self.functions.iter().copied())
    }

    /// Chooses the sections to write. One that was absent gets its hints from one that was there.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        let had = (self.legacy, self.priority.is_some());
        self.legacy = matches!(dialect, Dialect::V8 | Dialect::Legacy);
        self.priority = match dialect {
            Dialect::V8 | Dialect::Priority => Some(Layout::V8),
            Dialect::Proposal => Some(Layout::Proposal),
            Dialect::Legacy => None,
        };
        for hint in &mut self.functions {
            let full = match (had, hint.priority) {
                ((true, false), _) => Hint::from_legacy(hint.legacy),
                ((false, true), Some(priority)) => Hint::from_priority(priority),
                _ => *hint,
            };
            hint.legacy = if self.legacy { full.legacy } else { Legacy::default() };
            hint.priority = self.priority.and(full.priority);
        }
    }

    /// The same, for hints that may leave whole functions, and so their sections, alone.
    pub fn convert(&mut self, dialect: Dialect) {
        if self.legacy || self.priority.is_some() {
            self.set_dialect(dialect);
        }
    }

    /// The functions that have a hint other than the default, on the whole or on an instruction.
    pub fn hinted(&self) -> impl Iterator<Item = u32> {
        let sites = self.branches.keys().chain(self.frequencies.keys()).chain(self.targets.keys());
        let inside: BTreeSet<u32> = sites.map(|site| site.function).collect();
        self.iter()
            .filter(move |(index, hint)| *hint != Hint::default() || inside.contains(index))
            .map(|(index, _)| index)
    }

    /// The functions that an engine is to compile before their first call, the most urgent first.
    pub fn early(&self) -> Vec<u32> {
        let early = self.iter().filter(|(_, hint)| hint.effect() > Effect::Lazy);
        let mut early = Vec::from_iter(early.map(|(function, _)| function));
        early.sort_by_key(|&function| self.get(function).priority.map(|it| it.compilation));
        early
    }

    /// The functions that an engine is to optimize ahead, the hottest first.
    pub fn hot(&self) -> Vec<u32> {
        let mut hot: Vec<_> = self.iter().filter(|(_, h)| h.effect() == Effect::Optimize).collect();
        hot.sort_by_key(|(_, hint)| hint.priority.and_then(|priority| priority.optimization));
        hot.into_iter().map(|(function, _)| function).collect()
    }

    /// The hint of the whole function, for people.
    pub fn whole_words(&self, function: u32) -> String {
        self.get(function).words(self.legacy && self.priority.is_some())
    }

    /// Each hint on an instruction of the function, for people, by offset.
    pub fn instruction_words(&self, function: u32) -> Vec<(u32, String)> {
        let branches = inside(&self.branches, function).map(|(offset, likely)| {
            (offset, format!("branch {}", if *likely { "likely" } else { "unlikely" }))
        });
        let frequencies = inside(&self.frequencies, function).map(|(offset, value)| {
            let words = match *value {
                0 => "never optimize".into(),
                127 => "always optimize".into(),
                32 => "1 run per call".into(),
                log @ 33.. => format!("{} runs per call", 1_u64 << (log - 32)),
                log => format!("1 run in {} calls", 1_u64 << (32 - log)),
            };
            (offset, words)
        });
        let targets = inside(&self.targets, function).map(|(offset, targets)| {
            let shares = targets.iter().map(|t| format!("{} ({}%)", t.function, t.percent));
            (offset, format!("calls {}", shares.collect::<Vec<_>>().join(", ")))
        });
        let mut all: Vec<_> = branches.chain(frequencies).chain(targets).collect();
        all.sort_by_key(|(offset, _)| *offset);
        all
    }

    /// All that is said about a function, for people. Empty if nothing is.
    pub fn words(&self, function: u32) -> String {
        let whole = (self.get(function) != Hint::default()).then(|| self.whole_words(function));
        let counts = [
            (inside(&self.branches, function).count(), "branch"),
            (inside(&self.frequencies, function).count(), "frequency"),
            (inside(&self.targets, function).count(), "call target"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, kind)| {
            format!("{count} {kind} hint{}", if count == 1 { "" } else { "s" })
        });
        whole.into_iter().chain(counts).collect::<Vec<_>>().join("; ")
    }
}

/// The hints on the instructions of one function, with their offsets.
pub fn inside<T>(hints: &BTreeMap<Site, T>, function: u32) -> impl Iterator<Item = (u32, &T)> {
    let sites = Site { function, offset: 0 }..=Site { function, offset: u32::MAX };
    hints.range(sites).map(|(site, value)| (site.offset, value))
}
