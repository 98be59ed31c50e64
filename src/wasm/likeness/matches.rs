//! Where the functions and the instructions of an earlier build are in a module.

use super::pairing::Pairing;
use super::{Likeness, names, scan};
use crate::model::Problem;
use crate::wasm::{Module, Result};
use std::collections::HashMap;
use std::fmt;

/// With less than this found, the module is more likely another program than another build.
const MIN_SHARE: f64 = 0.5;

/// What a file knows of a function of an earlier build.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub function: u32,
    pub name: Option<&'a str>,
    pub likeness: Option<&'a Likeness>,
    /// What it counts for in the share that was found.
    pub weight: u32,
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub functions: usize,
    pub of: usize,
    /// Those that are surely unchanged, so that hints on their instructions carry over.
    pub unchanged: usize,
    /// Of the functions' bytes, from 0 to 1.
    pub share: f64,
}

impl Found {
    /// Fails if too little was found. `what` names the file's kind, and `remedy` says how to make another.
    pub fn check(self, what: &str, remedy: &str) -> Result<Self> {
        let least = MIN_SHARE * 100.0;
        let message = || format!("{what} of another build, and too little fits: {self}, and {least}% is the least; {remedy}");
        if self.share >= MIN_SHARE { Ok(self) } else { Err(Problem::error(message())) }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Found { functions, of, unchanged, .. }, percent) = (self, (self.share * 100.0).floor());
        write!(f, "found {functions} of {of} functions ({unchanged} unchanged), which is {percent}% of their code")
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

impl Matches {
    /// No two functions get the same one. The indices in `earlier` must differ.
    pub fn find(earlier: &[Earlier], module: &Module, least: Confidence) -> Result<Self> {
        let (traits, bodies) = (scan::traits(module)?, module.bodies()?);
        let has_names = earlier.iter().any(|it| it.name.is_some());
        let names = if has_names { names::telling(module) } else { vec![None; traits.len()] };
        let mut earlier = earlier.to_vec();
        earlier.sort_by_key(|it| it.function);
        let pairs = Pairing::new(&earlier, &traits, &names, module.functions.start).run(least);

        let (mut by_earlier, mut weight) = (HashMap::new(), 0);
        for (old, (position, confidence)) in earlier.iter().zip(pairs).filter_map(|(old, pair)| Some((old, pair?))) {
            let is_same = |it: &&Likeness| confidence == Confidence::Sure && it.traits.shape == traits[position].shape;
            let sites = match old.likeness.filter(is_same) {
                Some(likeness) => Some((likeness.sites.clone(), scan::sites(&bodies[position])?)),
                None => None,
            };
            weight += u64::from(old.weight);
            by_earlier.insert(old.function, Match { function: module.functions.start + position as u32, sites });
        }
        let total: u64 = earlier.iter().map(|it| u64::from(it.weight)).sum();
        let found = Found {
            functions: by_earlier.len(),
            of: earlier.len(),
            unchanged: by_earlier.values().filter(|it| it.sites.is_some()).count(),
            share: weight as f64 / total.max(1) as f64,
        };
        Ok(Matches { by_earlier, found })
    }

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
