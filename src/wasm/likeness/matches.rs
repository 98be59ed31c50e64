//! Where the functions and the instructions of an earlier build are in a module.

use super::pairing::Pairing;
use super::{Likeness, Traits, instructions, names, scan};
use crate::wasm::{Module, Result};
use serde::Serialize;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt;
use wasmparser::FunctionBody;

/// With less than this found, the module is more likely another program than another build.
const MIN_SHARE: f64 = 0.5;

/// What a file knows of a function of an earlier build.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub function: u32,
    pub name: Option<&'a str>,
    pub likeness: Option<&'a Likeness>,
    /// The size of its body.
    pub bytes: Option<u64>,
}

/// By bytes, where those are known.
pub(super) fn share<'a>(part: impl Iterator<Item = &'a Earlier<'a>>, all: &[Earlier]) -> f64 {
    let weight = |it: &Earlier| {
        it.likeness.map(|it| it.bytes().into()).or(it.bytes).unwrap_or(0).max(1) as f64
    };
    if all.is_empty() {
        1.0
    } else {
        part.map(weight).fold(0.0, |sum, it| sum + it) / all.iter().map(weight).sum::<f64>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It is the most alike that is left. That will do where another function would serve nearly as well.
    Guess,
    /// It is far more alike than any other.
    Clear,
    /// It alone has the name or the shape, or it is called in the same place of unchanged code.
    Sure,
}

/// How much of a profile or of saved hints was found in another build.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// How many functions were found.
    pub functions: usize,
    /// How many were looked for.
    pub of: usize,
    /// Those that are surely unchanged, so that hints on their instructions carry over.
    pub unchanged: usize,
    /// Of the functions' bytes, from 0 to 1.
    pub share: f64,
}

impl Found {
    pub(crate) fn is_enough(&self) -> bool {
        self.share >= MIN_SHARE
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Found { functions, of, unchanged, .. }, percent) =
            (self, (self.share * 100.0).floor());
        write!(
            f,
            "found {percent}% of its code: {functions} of {of} functions, {unchanged} of them unchanged"
        )?;
        if self.is_enough() {
            Ok(())
        } else {
            write!(f, "; at least {}% must be found", MIN_SHARE * 100.0)
        }
    }
}

struct Match {
    function: u32,
    /// The offsets of its sites in both builds, if its code is surely the same.
    sites: Option<(Vec<u32>, Vec<u32>)>,
}

pub struct Matches {
    by_earlier: HashMap<u32, Match>,
    pub found: Found,
}

/// A module in which to look.
pub struct Later<'m, 'a> {
    module: &'m Module<'a>,
    bodies: Vec<FunctionBody<'a>>,
    traits: Vec<Traits>,
    names: OnceCell<Vec<Option<Cow<'a, str>>>>,
}

impl<'m, 'a> Later<'m, 'a> {
    pub fn scan(module: &'m Module<'a>) -> Result<Self> {
        Ok(Later {
            module,
            bodies: module.bodies()?,
            traits: scan::traits(module)?,
            names: OnceCell::new(),
        })
    }

    /// No two functions get the same one. The indices in `earlier` must differ.
    pub fn find(&self, mut earlier: Vec<Earlier>, least: Confidence) -> Result<Matches> {
        earlier.sort_by_key(|it| it.function);
        let has_names = earlier.iter().any(|it| it.name.is_some());
        let names = if has_names {
            &self.names.get_or_init(|| names::telling(self.module))[..]
        } else {
            &[]
        };
        let first = self.module.functions.start;
        let pairs = Pairing::new(&earlier, &self.traits, names, first).run(least);

        let mut by_earlier = HashMap::new();
        for (old, pair) in earlier.iter().zip(pairs) {
            let Some((position, confidence)) = pair else { continue };
            let is_namesake =
                old.name.is_some() && old.name == names.get(position).and_then(Option::as_deref);
            let is_sure =
                confidence == Confidence::Sure || confidence == Confidence::Clear && is_namesake;
            let is_same =
                |it: &&Likeness| is_sure && it.traits.shape == self.traits[position].shape;
            let sites = match old.likeness.filter(is_same) {
                Some(likeness) => {
                    Some((likeness.sites.clone(), instructions::sites(&self.bodies[position])?))
                }
                None => None,
            };
            by_earlier.insert(old.function, Match { function: first + position as u32, sites });
        }
        let found = Found {
            functions: by_earlier.len(),
            of: earlier.len(),
            unchanged: by_earlier.values().filter(|it| it.sites.is_some()).count(),
            share: share(
                earlier.iter().filter(|it| by_earlier.contains_key(&it.function)),
                &earlier,
            ),
        };
        Ok(Matches { by_earlier, found })
    }
}

impl Matches {
    /// The index that a function has now.
    pub fn function(&self, earlier: u32) -> Option<u32> {
        Some(self.by_earlier.get(&earlier)?.function)
    }

    /// The offset that a branch or a call of that function has now, if it is surely the same instruction.
    pub fn offset(&self, earlier: u32, offset: u32) -> Option<u32> {
        let (before, now) = self.by_earlier.get(&earlier)?.sites.as_ref()?;
        now.get(before.binary_search(&offset).ok()?).copied()
    }
}
