//! What a module did in one or more runs. `docs/profile-format.md` describes the file.

mod carry;
mod counts;
mod describe;
pub mod evidence;
mod file;
#[cfg(feature = "cli")]
mod show;
pub mod site;
#[cfg(test)]
mod tests;

pub use describe::describe;
pub use file::is_profile;
pub use site::{SiteModule, SiteProfile};

use super::Result;
use super::warmup::BuiltIn;
use crate::model::Problem;
use crate::wasm::likeness::{Found, Likeness};
use crate::wasm::{Binary, Module};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// The code that a profile belongs to. Hints, names and data are no part of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    /// Of the content of the code section.
    pub sha256: String,
    /// Of the names of the imported functions. An old file has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imports_sha256: Option<String>,
    pub imported_functions: u32,
    pub functions: u32,
}

impl Code {
    pub fn of(module: &Module) -> Self {
        Code {
            sha256: module.code_digest(),
            imports_sha256: module.imports_digest(),
            imported_functions: module.functions.start,
            functions: module.functions.len() as u32,
        }
    }

    fn declared(&self) -> Range<u32> {
        self.imported_functions..self.imported_functions.saturating_add(self.functions)
    }

    /// How other code differs from this, if it does.
    fn difference(&self, other: &Code) -> Option<String> {
        let counts = [
            (self.functions, other.functions, "functions"),
            (self.imported_functions, other.imported_functions, "imported functions"),
        ];
        if let Some((mine, theirs, what)) = counts.into_iter().find(|(a, b, _)| a != b) {
            return Some(format!("{mine} {what}, not {theirs}"));
        }
        let (mine, theirs) = (&self.sha256, &other.sha256);
        let imports = self.imports_sha256.as_ref().zip(other.imports_sha256.as_ref());
        let digests =
            (mine != theirs).then(|| format!("the code digest {mine:.12}, not {theirs:.12}"));
        digests.or(imports.filter(|(mine, theirs)| mine != theirs).map(|_| "other imports".into()))
    }
}

/// An `if` or a `br_if`: its offset, and how often its condition was true and false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch(pub u32, pub u64, pub u64);

/// A call: its offset, how often it ran and, if it is indirect, how often it reached each function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallSite(pub u32, pub u64, pub Vec<(u32, u64)>);

/// How far a visit had got. What a page runs as it is left counts as its start, since it cannot wait for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Up to the result.
    #[default]
    Start,
    /// The first frames after the result.
    Frames,
    /// From the first input after those on.
    Input,
}

impl Phase {
    /// As the file has it.
    pub fn name(self) -> &'static str {
        match self {
            Phase::Start => "start",
            Phase::Frames => "frames",
            Phase::Input => "input",
        }
    }

    fn is_start(&self) -> bool {
        *self == Phase::Start
    }
}

/// A function that ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Called {
    /// Its index, counting imported functions.
    pub function: u32,
    /// This and the likeness are what it is found by in another build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// When it was first called.
    #[serde(default, skip_serializing_if = "Phase::is_start")]
    pub phase: Phase,
    pub calls: u64,
    /// Its heat: how many instructions it ran itself, without those of its callees.
    pub instructions: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call_sites: Vec<CallSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likeness: Option<Likeness>,
}

impl Called {
    /// Adds the counts. [`Self::tidy`] must follow.
    fn absorb(&mut self, other: Called) {
        add(&mut self.calls, other.calls);
        add(&mut self.instructions, other.instructions);
        self.phase = self.phase.min(other.phase);
        self.name = self.name.take().or(other.name);
        self.likeness = self.likeness.take().or(other.likeness);
        self.branches.extend(other.branches);
        self.call_sites.extend(other.call_sites);
    }

    /// Sorts the sites by offset and their targets by index, and sums those that are there twice.
    fn tidy(&mut self) {
        fold(
            &mut self.branches,
            |branch| branch.0,
            |sum, branch| {
                add(&mut sum.1, branch.1);
                add(&mut sum.2, branch.2);
            },
        );
        fold(
            &mut self.call_sites,
            |site| site.0,
            |sum, site| {
                add(&mut sum.1, site.1);
                sum.2.append(&mut site.2);
            },
        );
        for CallSite(_, _, targets) in &mut self.call_sites {
            fold(targets, |target| target.0, |sum, target| add(&mut sum.1, target.1));
        }
    }
}

fn add(sum: &mut u64, count: u64) {
    *sum = sum.saturating_add(count);
}

fn fold<T>(list: &mut Vec<T>, key: fn(&T) -> u32, join: fn(&mut T, &mut T)) {
    list.sort_by_key(key);
    list.dedup_by(|next, kept| {
        let is_same = key(next) == key(kept);
        if is_same {
            join(kept, next);
        }
        is_same
    });
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Profile {
    pub code: Code,
    /// How many instances of the module the counts are summed over.
    pub instances: u64,
    /// The imports that were built-in functions. It is `None` if none can be, and in an old file.
    pub built_ins: Option<Vec<BuiltIn>>,
    /// By phase, and within one in the order of their first calls.
    pub called: Vec<Called>,
    /// How much was found, if the counts were carried over from another build.
    #[serde(skip)]
    pub found: Option<Found>,
}

impl Profile {
    /// Sums the counts. A function takes the earliest phase and the earliest place that it has in any of the profiles.
    pub fn merge(profiles: Vec<Profile>) -> Result<Profile> {
        let first = profiles.first().ok_or(Problem::error("there is no profile in it"))?;
        let (code, mut instances) = (first.code.clone(), 0);
        let found = profiles.iter().find_map(|profile| profile.found);
        let mut functions: BTreeMap<u32, (usize, Called)> = BTreeMap::new();
        let mut built_ins: Option<Vec<BuiltIn>> = None;
        for profile in profiles {
            if let Some(difference) = profile.code.difference(&code) {
                let message = format!("the profiles are of different builds: one has {difference}");
                return Err(Problem::error(message));
            }
            add(&mut instances, profile.instances);
            if let Some(more) = profile.built_ins {
                built_ins.get_or_insert_default().extend(more);
            }
            for (place, called) in profile.called.into_iter().enumerate() {
                if let Some((earliest, sum)) = functions.get_mut(&called.function) {
                    *earliest = place.min(*earliest);
                    sum.absorb(called);
                } else {
                    functions.insert(called.function, (place, called));
                }
            }
        }
        let mut placed: Vec<_> = functions.into_values().collect();
        placed.sort_by_key(|(place, called)| (called.phase, *place));
        let mut called: Vec<_> = placed.into_iter().map(|(_, called)| called).collect();
        called.iter_mut().for_each(Called::tidy);
        if let Some(all) = &mut built_ins {
            all.sort();
            all.dedup();
        }
        Ok(Profile { code, instances, built_ins, called, found })
    }

    /// The position of the module that this is a profile of. It fails, with the reason, if that is another build.
    pub fn check(&self, binary: &Binary) -> Result<usize> {
        let mut reason = "a module that is not in this component".into();
        for (position, module) in binary.modules.iter().enumerate() {
            match self.code.difference(&Code::of(module)) {
                None => return Ok(position),
                Some(_) if binary.is_component() => {}
                Some(difference) => reason = format!("a build with {difference}"),
            }
        }
        // The offset would be taken for one in the profile.
        let derived = binary.modules.iter().try_for_each(super::derived::refuse_derived);
        derived.map_err(|problem| Problem::error(problem.message))?;
        Err(Problem::error(format!(
            "the profile is stale: it was recorded from {reason}; run `hints record` again"
        )))
    }

    /// The same for the result of [`SiteProfile::counts_of`], which needs no second digest of a lone module.
    pub fn position_in(&self, binary: &Binary) -> Result<usize> {
        if binary.modules.len() == 1 { Ok(0) } else { self.check(binary) }
    }

    /// Each function that ran, by index, with the number of instructions that it ran.
    pub fn heat(&self) -> impl Iterator<Item = (u32, u64)> {
        self.called.iter().map(|called| (called.function, called.instructions))
    }

    /// The heat of all functions together.
    pub fn instructions(&self) -> u64 {
        self.heat().map(|(_, heat)| heat).fold(0, u64::saturating_add)
    }
}
