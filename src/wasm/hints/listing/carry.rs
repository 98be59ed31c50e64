//! Finds the functions of a listing in a module, which may be a later build than the one that was listed.

use super::{Branch, CallTargets, Entry, Frequency, ModuleListing};
use crate::model::Problem;
use crate::wasm::likeness::{Confidence, Earlier, Found, Later, Matches};
use crate::wasm::module::Module;
use crate::wasm::select::{Finder, Selector, no_match};
use crate::wasm::{Result, Target};
use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

/// Of the functions or of their bytes. It is low, since nothing is guessed, and since an optimizer inlines most functions away.
const MIN_SHARE: f64 = 0.1;

impl ModuleListing {
    /// The entries that have an index, with the indices and offsets of this module.
    pub(super) fn indexed(&self, module: &Module) -> Result<(Cow<'_, [Entry]>, Option<Found>)> {
        let Some(evidence) = self.difference(module)? else {
            return Ok((Cow::Borrowed(&self.hints), None));
        };
        let earlier = |function: u32| Earlier {
            function,
            name: None,
            likeness: self.likenesses.get(&function),
            bytes: None,
        };
        let mut all = BTreeMap::new();
        for call in self.hints.iter().flat_map(|entry| &entry.call_targets) {
            let known = call
                .targets
                .iter()
                .map(|it| earlier(it.function))
                .filter(|it| it.likeness.is_some());
            all.extend(known.map(|it| (it.function, it)));
        }
        for (function, Entry { name, bytes, .. }) in self.by_index() {
            all.insert(
                function,
                Earlier { name: name.as_deref(), bytes: *bytes, ..earlier(function) },
            );
        }
        let matches = Later::scan(module)?.find(all.into_values().collect(), Confidence::Clear)?;
        let found = matches.found;
        if found.share.max(found.functions as f64 / found.of.max(1) as f64) < MIN_SHARE {
            let least = MIN_SHARE * 100.0;
            return Err(Problem::error(format!(
                "{evidence}, so they are of another build; {found}; at least {least}% must be found"
            )));
        }
        let is_by_hand = |(function, entry): &(u32, &Entry)| {
            entry.bytes.is_none() && !self.likenesses.contains_key(function)
        };
        if let Some((function, _)) = self.by_index().filter(is_by_hand).find(|it| it.1.sites() > 0)
        {
            return Err(Problem::error(format!(
                "{evidence}, so the offsets in function {function} may be of another build; if they are of this one, give that entry only a `name`"
            )));
        }
        let entries = Vec::from_iter(self.hints.iter().filter_map(|entry| entry.carried(&matches)));
        let before: usize = self.by_index().map(|it| it.1.sites()).sum();
        let left_out = before - entries.iter().map(Entry::sites).sum::<usize>();
        Ok((entries.into(), (found.of > 0).then_some(Found { left_out, ..found })))
    }

    pub(super) fn by_index(&self) -> impl Iterator<Item = (u32, &Entry)> {
        self.hints.iter().filter_map(|entry| Some((entry.function?, entry)))
    }

    /// How the module shows that it is not the one that was listed.
    fn difference(&self, module: &Module) -> Result<Option<String>> {
        let actual = (module.functions.start, module.functions.len());
        let listed =
            (self.imported_functions.unwrap_or(actual.0), self.functions.unwrap_or(actual.1));
        if listed != actual {
            return Ok(Some(format!(
                "the hints are for {} imported and {} declared functions, not {} and {}",
                listed.0, listed.1, actual.0, actual.1
            )));
        }
        if self.imports_sha256.is_some() && self.imports_sha256 != module.imports_digest() {
            return Ok(Some("the hints are for a module with other imports".into()));
        }
        let (bodies, names) = (module.bodies()?, module.names());
        let owners = LazyCell::new(|| {
            let named = module.functions.clone().filter_map(|it| Some((names.get(it)?, it)));
            HashMap::<_, _>::from_iter(named)
        });
        for (function, Entry { name, bytes, .. }) in self.by_index() {
            let body = function.checked_sub(actual.0).and_then(|it| bodies.get(it as usize));
            let size = body.map(|body| body.as_bytes().len() as u64);
            if let Some((bytes, size)) = bytes.zip(size).filter(|(bytes, size)| bytes != size) {
                return Ok(Some(format!(
                    "the hints are for a function {function} of {bytes} bytes, not {size}"
                )));
            }
            let Some(name) = name.as_deref() else { continue };
            let (own, is_tied) = (names.get(function), self.code_sha256.is_some());
            if own.as_deref() == Some(name) || names.others(function).any(|it| it == name) {
                continue;
            }
            // Names may have been stripped or added since, so a digest or a size outweighs one that has not moved.
            match (owners.get(name), own) {
                (Some(other), own) if own.is_some() || !is_tied => {
                    return Ok(Some(format!(
                        "the hints have `{name}` as function {function}, not {other}"
                    )));
                }
                (None, Some(own)) if bytes.is_none() && !is_tied => {
                    return Ok(Some(format!(
                        "the hints have function {function} as `{name}`, not `{own}`"
                    )));
                }
                _ => {}
            }
        }
        let digests = self.code_sha256.as_ref().map(|listed| (listed, module.code_digest()));
        let digests = digests.filter(|(listed, actual)| !listed.eq_ignore_ascii_case(actual));
        Ok(digests.map(|(listed, actual)| {
            format!("the hints are for code with the digest {listed:.12}, not {actual:.12}")
        }))
    }
}

impl Entry {
    /// How many hints on instructions it has.
    fn sites(&self) -> usize {
        self.branches.len() + self.frequencies.len() + self.call_targets.len()
    }

    fn carried(&self, matches: &Matches) -> Option<Entry> {
        let earlier = self.function?;
        let offset = |offset: u32| matches.offset(earlier, offset);
        let target = |it: &Target| Some(Target { function: matches.function(it.function)?, ..*it });
        let call = |it: &CallTargets| {
            let targets = Vec::from_iter(it.targets.iter().filter_map(target));
            Some(CallTargets {
                offset: offset(it.offset).filter(|_| !targets.is_empty())?,
                targets,
            })
        };
        let branch = |it: &Branch| Some(Branch { offset: offset(it.offset)?, ..*it });
        let frequency = |it: &Frequency| Some(Frequency { offset: offset(it.offset)?, ..*it });
        Some(Entry {
            function: Some(matches.function(earlier)?),
            branches: self.branches.iter().filter_map(branch).collect(),
            frequencies: self.frequencies.iter().filter_map(frequency).collect(),
            call_targets: self.call_targets.iter().filter_map(call).collect(),
            ..self.clone()
        })
    }

    /// The functions that an entry with no index selects. Its name is a glob, as in a rule.
    pub(super) fn selected(&self, finder: &Finder) -> Result<Vec<u32>> {
        let name =
            self.name.clone().ok_or(Problem::error("a hint needs a `function` or a `name`"))?;
        let selector = Selector::Glob(name);
        let mut functions = finder.find(&selector);
        functions.sort_unstable();
        functions.dedup();
        match functions.len() {
            0 => Err(no_match(&selector, std::slice::from_ref(finder))),
            count @ 2.. if self.sites() > 0 => Err(Problem::error(format!(
                "`{selector}` matches {count} functions, and hints on instructions are for one"
            ))),
            _ => Ok(functions),
        }
    }
}
