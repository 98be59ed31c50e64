//! Turns a profile into hints.

use super::derived::refuse_derived;
use super::hints::{Carried, Gathering, Source};
use super::pipeline::Refusal;
use super::profile::{Branch, CallSite, Called, Profile, SiteProfile};
use crate::wasm::{self, Dialect, Findings, Hint, Hints, Module, Priority, Site, Target};
use std::cmp::Reverse;

/// The hot functions are the fewest that ran this share of all instructions.
const HOT_SHARE: f64 = 0.95;
/// A branch that ran less often says too little.
const MIN_BRANCH_RUNS: u64 = 100;
/// V8 moves the other side out of line and spills there, so that side must be rare indeed.
const LIKELY_SHARE: f64 = 0.99;
/// V8 inlines no more at one call.
const MAX_TARGETS: usize = 4;

/// By default every called function is eager, and the branches that nearly always went one way say so.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Choices {
    pub optimize_hot: bool,
    /// Implies `optimize_hot`, since V8 reads them in no other functions.
    pub call_hints: bool,
    pub no_branch_hints: bool,
}

/// Profiles, each with the name of its file. Those of one module merge.
pub struct Profiles(pub Vec<(String, SiteProfile)>, pub Choices);

impl Source for Profiles {
    fn add_to(self: Box<Self>, to: &mut Gathering) -> Result<(), Refusal> {
        let Profiles(profiles, choices) = *self;
        let modules = &to.binary.modules;
        modules.iter().try_for_each(refuse_derived)?;
        let mut by_module = vec![Vec::new(); modules.len()];
        for (name, site) in profiles {
            let profile = site.counts_of(to.binary);
            let profile =
                profile.map_err(|problem| Refusal { file: Some(name.clone()), problem })?;
            to.carried.extend(profile.found.map(|found| Carried { file: Some(name), found }));
            by_module[profile.position_in(to.binary)?].push(profile);
        }
        for ((profiles, module), hints) in by_module.into_iter().zip(modules).zip(&mut to.hints) {
            if !profiles.is_empty() {
                let profile = Profile::merge(profiles)?;
                *hints = choices.hints(&profile, module);
                to.built_ins = profile.built_ins;
            }
        }
        Ok(())
    }
}

impl Choices {
    /// The profile must be of this module.
    pub fn hints(self, profile: &Profile, module: &Module) -> Hints {
        let mut hints = Hints::none(module);
        hints.set_dialect(Dialect::V8);
        for (compilation, called) in (0..).zip(&profile.called) {
            set(&mut hints, called, Priority { compilation, optimization: None });
        }
        if self.optimize_hot || self.call_hints {
            for (compilation, called, share) in hot(profile) {
                let optimization = Some(-share.log2() as u32);
                set(&mut hints, called, Priority { compilation, optimization });
                if self.call_hints {
                    called.call_sites.iter().for_each(|site| add_call(&mut hints, called, site));
                }
            }
        }
        if !self.no_branch_hints {
            // The compiler's own hints stay wherever the run says too little.
            hints.branches = wasm::decode(module, &mut Findings::default()).branches;
            for called in &profile.called {
                called.branches.iter().for_each(|branch| add_branch(&mut hints, called, branch));
            }
        }
        hints
    }
}

fn set(hints: &mut Hints, called: &Called, priority: Priority) {
    if let Some(hint) = hints.get_mut(called.function) {
        *hint = Hint::from_priority(priority);
    }
}

/// The fewest functions that ran nearly all the instructions, the hottest first.
pub fn hot_functions(profile: &Profile) -> Vec<u32> {
    hot(profile).map(|(_, called, _)| called.function).collect()
}

/// Each hot function with its place in the order of first calls, and its share of the heat.
fn hot(profile: &Profile) -> impl Iterator<Item = (u32, &Called, f64)> {
    let total = profile.instructions() as f64;
    let mut placed: Vec<_> =
        (0..).zip(&profile.called).filter(|(_, c)| c.instructions > 0).collect();
    placed.sort_by_key(|(_, called)| Reverse(called.instructions));
    placed.into_iter().scan(0.0, move |covered, (place, called)| {
        let share = called.instructions as f64 / total;
        (std::mem::replace(covered, *covered + share) < HOT_SHARE).then_some((place, called, share))
    })
}

fn add_call(hints: &mut Hints, caller: &Called, CallSite(offset, runs, targets): &CallSite) {
    let site = Site { function: caller.function, offset: *offset };
    let per_call = *runs as f64 / caller.calls.max(1) as f64;
    hints.frequencies.insert(site, (per_call.log2().floor() + 32.0).clamp(1.0, 64.0) as u8);

    let reached: u128 = targets.iter().map(|(_, count)| u128::from(*count)).sum();
    let whole = reached.max((*runs).into()).max(1);
    let share = |&(function, count): &(u32, u64)| Target {
        function,
        percent: (u128::from(count) * 100 / whole) as u32,
    };
    let mut targets: Vec<_> = targets.iter().map(share).filter(|t| t.percent > 0).collect();
    targets.sort_by_key(|target| Reverse(target.percent));
    targets.truncate(MAX_TARGETS);
    if !targets.is_empty() {
        hints.targets.insert(site, targets);
    }
}

fn add_branch(hints: &mut Hints, called: &Called, &Branch(offset, yes, no): &Branch) {
    let (site, runs) = (Site { function: called.function, offset }, yes.saturating_add(no));
    if runs < MIN_BRANCH_RUNS {
        return;
    }
    if yes.max(no) as f64 >= LIKELY_SHARE * runs as f64 {
        hints.branches.insert(site, yes > no);
    } else {
        hints.branches.remove(&site);
    }
}
