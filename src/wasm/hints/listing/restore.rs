//! Turns a listing, which someone may have edited, back into hints.

use super::{Entry, Listing, ModuleListing};
use crate::model::{Problem, SCHEMA};
use crate::wasm::hints::function_hint::{Draft, Hint, normalize};
use crate::wasm::hints::instructions::{valid_frequency, valid_targets};
use crate::wasm::hints::module_hints::{Hints, Site};
use crate::wasm::likeness::Found;
use crate::wasm::module::Module;
use crate::wasm::select::Finder;
use crate::wasm::{Binary, Kind, Layout, Result, within};
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashSet;

/// Read first and alone, so that a newer file is not refused for its new keys.
#[derive(Deserialize)]
struct Version {
    schema: u32,
}

impl Listing {
    pub fn from_json(text: &str) -> Result<Self> {
        let mut json = serde_json::from_str(text).map_err(not_a_listing)?;
        lower_keys(&mut json);
        let Version { schema } = Version::deserialize(&json).map_err(not_a_listing)?;
        if schema != SCHEMA {
            return Err(Problem::error(format!(
                "the hints have schema {schema}, and this release reads schema {SCHEMA}"
            )));
        }
        serde_path_to_error::deserialize(json).map_err(not_a_listing)
    }

    /// The hints for each module, in the dialects that they were read from, and how much was found in each that is
    /// another build.
    pub fn restore(&self, binary: &Binary) -> Result<(Vec<Hints>, Vec<Found>)> {
        let (listed, present) = (self.modules.len(), binary.modules.len());
        if listed != present {
            return Err(Problem::error(format!(
                "the hints are for {listed} modules, not {present}, so they are of another build"
            )));
        }
        let mut restored = (Vec::new(), Vec::new());
        for (index, (listing, module)) in self.modules.iter().zip(&binary.modules).enumerate() {
            let (hints, found) = listing.restore(module).map_err(|it| binary.locate(index, it))?;
            restored.0.push(hints);
            restored.1.extend(found);
        }
        Ok(restored)
    }
}

fn not_a_listing(error: impl std::fmt::Display) -> Problem {
    Problem::error(format!("not the JSON of `hints read`: {error}"))
}

/// PowerShell and people do not keep the letter case of keys.
fn lower_keys(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(lower_keys),
        Value::Object(fields) => {
            fields.values_mut().for_each(lower_keys);
            let lowered = |(key, value): (String, Value)| (key.to_ascii_lowercase(), value);
            *fields = std::mem::take(fields).into_iter().map(lowered).collect();
        }
        _ => {}
    }
}

impl ModuleListing {
    /// Entries that select by name come last, and in their order, so they win as later rules do.
    fn restore(&self, module: &Module) -> Result<(Hints, Option<Found>)> {
        let at =
            |function: u32| move |problem| within(format_args!("function {function}"), problem);
        let mut seen = HashSet::new();
        if let Some((function, _)) = self.by_index().find(|(function, _)| !seen.insert(*function)) {
            return Err(at(function)(Problem::error("it is listed twice")));
        }
        let (mut hints, (indexed, found)) = (self.blank(module), self.indexed(module)?);
        for (function, entry) in indexed.iter().filter_map(|it| Some((it.function?, it))) {
            entry.restore(function, module, &mut hints).map_err(at(function))?;
        }
        let finder = Finder::new(module);
        for entry in self.hints.iter().filter(|entry| entry.function.is_none()) {
            for function in entry.selected(&finder)? {
                entry.restore(function, module, &mut hints).map_err(at(function))?;
            }
        }
        Ok((hints, found))
    }

    /// No hints yet, but the sections: those that are listed, and those that exact fields need.
    fn blank(&self, module: &Module) -> Hints {
        let section = |kind: Kind| self.sections.iter().find(|s| s.name == kind.name());
        let any = |test: fn(&Entry) -> bool| self.hints.iter().any(test);
        let (legacy, priority) = (section(Kind::Legacy), section(Kind::Priority));
        let both = legacy.is_none() && priority.is_none() && any(Entry::is_only_a_word);
        let mut hints = Hints::none(module);
        hints.legacy = both || legacy.is_some() || any(Entry::has_legacy_fields);
        hints.priority = (both || priority.is_some() || any(Entry::has_priority_fields))
            .then(|| priority.and_then(|section| section.layout).unwrap_or(Layout::V8));
        hints
    }
}

impl Entry {
    /// The word and the exact fields, by the names that rules use.
    pub fn fields(&self) -> [(&'static str, Option<String>); 7] {
        [
            ("hint", self.hint.clone()),
            ("byte", self.byte.map(|byte| byte.to_string())),
            ("strategy", self.strategy.clone()),
            ("baseline_tier", self.baseline_tier.clone()),
            ("top_tier", self.top_tier.clone()),
            ("compilation_priority", self.compilation_priority.map(|n| n.to_string())),
            ("optimization_priority", self.optimization_priority.map(|n| n.to_string())),
        ]
    }

    fn has_legacy_fields(&self) -> bool {
        let named = [&self.strategy, &self.baseline_tier, &self.top_tier];
        self.byte.is_some() || named.iter().any(|field| field.is_some())
    }

    fn has_priority_fields(&self) -> bool {
        self.compilation_priority.is_some() || self.optimization_priority.is_some()
    }

    fn is_only_a_word(&self) -> bool {
        self.hint.as_deref().is_some_and(|word| normalize(word) != "default")
            && !self.has_legacy_fields()
            && !self.has_priority_fields()
    }

    fn whole(&self) -> Result<Hint> {
        if let Some(word) = self.hint.as_ref().filter(|_| self.is_only_a_word()) {
            return word.parse();
        }
        let mut draft = Draft::default();
        for (field, value) in self.fields().into_iter().filter(|(field, _)| *field != "hint") {
            value.map_or(Ok(()), |value| draft.set(field, &value))?;
        }
        draft.exact().validate()
    }

    fn restore(&self, function: u32, module: &Module, hints: &mut Hints) -> Result<()> {
        let slot =
            hints.get_mut(function).ok_or_else(|| Problem::error(module.which_have_bodies()))?;
        // An entry with only hints on instructions leaves what an earlier one gave the function.
        if self.fields().iter().any(|(_, value)| value.is_some()) {
            *slot = self.whole()?;
        }
        // Fields repeat each other, and an edit to just one must not be lost in silence.
        let fields = self.fields().into_iter().zip(Entry::new(function, hints).fields());
        for ((field, given), (_, implied)) in fields.filter(|_| !self.is_only_a_word()) {
            if let (Some(given), Some(implied)) = (given, implied)
                && normalize(&given) != implied
            {
                return Err(Problem::error(format!(
                    "`{field}` is {given}, but the other fields make it {implied}; \
                     remove the fields that you do not mean"
                )));
            }
        }
        let site = |offset| Site { function, offset };
        for branch in &self.branches {
            hints.branches.insert(site(branch.offset), branch.likely);
        }
        for frequency in &self.frequencies {
            valid_frequency(frequency.value)?;
            hints.frequencies.insert(site(frequency.offset), frequency.value);
        }
        for call in &self.call_targets {
            valid_targets(&call.targets)?;
            hints.targets.insert(site(call.offset), call.targets.clone());
        }
        Ok(())
    }
}
