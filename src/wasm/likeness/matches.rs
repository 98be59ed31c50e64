//! Where the functions and the instructions of an earlier build are in a module.

use super::found::{Found, share};
use super::pairing::Pairing;
use super::scan::{Scanned, scan};
use super::{Confidence, Earlier, Likeness, TWIN, instructions, names};
use crate::wasm::{Module, Result};
use std::collections::{HashMap, HashSet};
use wasmparser::FunctionBody;

pub struct Matches {
    /// By earlier index, the index now.
    functions: HashMap<u32, (u32, Confidence)>,
    /// For each function whose code is surely the same, the offsets of its sites in both builds.
    sites: HashMap<u32, (Vec<u32>, Vec<u32>)>,
    pub found: Found,
}

impl Matches {
    /// The index that a function has now.
    pub fn function(&self, earlier: u32) -> Option<u32> {
        Some(self.functions.get(&earlier)?.0)
    }

    /// The offset that a branch or a call of that function has now, if it is surely the same instruction.
    pub fn offset(&self, earlier: u32, offset: u32) -> Option<u32> {
        let (before, now) = self.sites.get(&earlier)?;
        now.get(before.binary_search(&offset).ok()?).copied()
    }
}

/// A module in which to look.
pub struct Later<'m, 'a> {
    module: &'m Module<'a>,
    bodies: Vec<FunctionBody<'a>>,
    scanned: Scanned,
}

impl<'m, 'a> Later<'m, 'a> {
    pub fn scan(module: &'m Module<'a>) -> Result<Self> {
        Ok(Later { module, bodies: module.bodies()?, scanned: scan(module)? })
    }

    /// No two functions get the same one. The indices in `earlier` must differ.
    pub fn find(&self, mut earlier: Vec<Earlier>, least: Confidence) -> Result<Matches> {
        earlier.sort_by_key(|it| it.function);
        let wanted = HashSet::from_iter(earlier.iter().filter_map(|it| it.name));
        let names =
            if wanted.is_empty() { Vec::new() } else { names::telling(self.module, &wanted) };
        let first = self.module.functions.start;
        let pairs = Pairing::new(&earlier, &self.scanned.traits, &names, first).run(least);
        let pairs =
            Vec::from_iter(earlier.iter().zip(pairs).filter_map(|(old, pair)| Some((old, pair?))));
        let functions = HashMap::from_iter(
            pairs
                .iter()
                .map(|(old, (at, confidence))| (old.function, (first + *at as u32, *confidence))),
        );

        let mut sites = HashMap::new();
        for &(old, (at, confidence)) in &pairs {
            let is_namesake =
                old.name.is_some() && old.name == names.get(at).and_then(Option::as_deref);
            let is_sure = |it: &Likeness| match confidence {
                Confidence::Clear => is_namesake || it.rival != TWIN,
                _ => confidence == Confidence::Sure,
            };
            if let Some(likeness) =
                old.likeness.filter(|it| is_sure(it) && self.is_unchanged(it, at, &functions))
            {
                sites.insert(
                    old.function,
                    (likeness.sites.clone(), instructions::sites(&self.bodies[at])?),
                );
            }
        }
        let found = || pairs.iter().filter(|(_, pair)| pair.1 > Confidence::Guess).map(|it| it.0);
        let found = Found {
            functions: found().count(),
            of: earlier.len(),
            unchanged: sites.len(),
            guessed: pairs.len() - found().count(),
            share: share(found(), &earlier),
            left_out: 0,
        };
        Ok(Matches { functions, sites, found })
    }

    /// A branch on the result of another callee is another branch, so each callee must be the same too.
    fn is_unchanged(
        &self,
        before: &Likeness,
        position: usize,
        functions: &HashMap<u32, (u32, Confidence)>,
    ) -> bool {
        let now = &self.scanned.traits[position];
        let mut calls = before.traits.callees.iter().zip(&before.marks).zip(&now.callees);
        before.traits.has_code_of(now)
            && calls.all(|((before, mark), now)| match functions.get(before) {
                Some((partner, confidence)) if *confidence >= Confidence::Clear => partner == now,
                _ => *mark == self.scanned.mark(*now),
            })
    }
}
