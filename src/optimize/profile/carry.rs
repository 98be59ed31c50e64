//! Fits a profile to a module, which may be a later build than the one that was recorded.

use super::{Branch, CallSite, Called, Code, Profile, SiteModule, SiteProfile};
use crate::model::Problem;
use crate::optimize::Result;
use crate::optimize::derived::refuse_derived;
use crate::wasm::likeness::{Confidence, Earlier, Later, Likeness, Matches};
use crate::wasm::{Binary, Findings, Module};

/// With less than this found, the module is more likely another program than another build.
const MIN_SHARE: f64 = 0.5;

impl Profile {
    /// Gives each function the name that it has in `module`, whose profile this must be.
    pub fn add_names(&mut self, module: &Module) {
        for called in &mut self.called {
            called.name =
                module.names().get(called.function).map(String::from).or(called.name.take());
        }
    }

    /// The same, and the likeness too. The profile then carries over to other builds.
    pub fn identify(&mut self, module: &Module) -> Result<()> {
        self.add_names(module);
        self.code.imports_sha256 = module.imports_digest();
        let lacking = Vec::from_iter(self.called.iter_mut().filter(|it| it.likeness.is_none()));
        let likenesses = Likeness::of(module, lacking.iter().map(|it| it.function))?;
        lacking.into_iter().zip(likenesses).for_each(|(called, it)| called.likeness = Some(it));
        Ok(())
    }

    fn can_carry_over(&self) -> bool {
        self.called.iter().any(|called| called.likeness.is_some() || called.name.is_some())
    }

    fn find_in(&self, later: &Later) -> Result<Matches> {
        let earlier = self.called.iter().map(|it| Earlier {
            function: it.function,
            name: it.name.as_deref(),
            likeness: it.likeness.as_ref(),
            bytes: None,
        });
        later.find(earlier.collect(), Confidence::Guess)
    }

    fn carried(&self, code: Code, matches: &Matches) -> Profile {
        let carry = |called: &Called| {
            let offset = |offset: u32| matches.offset(called.function, offset);
            let branch = |it: &Branch| Some(Branch(offset(it.0)?, it.1, it.2));
            let target =
                |&(function, count): &(u32, u64)| Some((matches.function(function)?, count));
            let call = |it: &CallSite| {
                Some(CallSite(offset(it.0)?, it.1, it.2.iter().filter_map(target).collect()))
            };
            let mut carried = Called {
                function: matches.function(called.function)?,
                branches: called.branches.iter().filter_map(branch).collect(),
                call_sites: called.call_sites.iter().filter_map(call).collect(),
                name: None,
                likeness: None,
                ..*called
            };
            carried.tidy();
            Some(carried)
        };
        let (called, built_ins) =
            (self.called.iter().filter_map(carry).collect(), self.built_ins.clone());
        Profile { code, instances: self.instances, built_ins, called, found: Some(matches.found) }
    }
}

impl SiteProfile {
    /// The counts of the code in this file. If it was not recorded, they are carried over from the module that is
    /// most like it, and [`Profile::found`] says how well. It fails, with the reason, if there are none.
    pub fn counts_of(&self, binary: &Binary) -> Result<Profile> {
        let codes = Vec::from_iter(binary.modules.iter().map(Code::of));
        let profiles = || self.modules.iter().map(|module| &module.profile);
        let own = Vec::from_iter(
            profiles()
                .filter(|it| codes.iter().any(|code| it.code.difference(code).is_none()))
                .cloned(),
        );
        if !own.is_empty() {
            return Profile::merge(own);
        }
        if !profiles().any(Profile::can_carry_over) {
            return Err(self.staleness(binary));
        }
        // Their offsets would be taken for ones in the profile.
        let in_module = |problem: Problem| Problem::error(format!("in the module: {problem}"));
        let mut tries = Vec::new();
        for (module, code) in binary.modules.iter().zip(codes) {
            refuse_derived(module).map_err(|problem| Problem::error(problem.message))?;
            let later = Later::scan(module).map_err(in_module)?;
            for profile in profiles().filter(|it| it.can_carry_over()) {
                tries.push((profile.find_in(&later).map_err(in_module)?, profile, code.clone()));
            }
        }
        let best = tries
            .into_iter()
            .max_by_key(|(it, ..)| (it.found.share >= MIN_SHARE, it.found.functions));
        match best {
            Some((matches, profile, code)) if matches.found.share >= MIN_SHARE => {
                Ok(profile.carried(code, &matches))
            }
            Some((Matches { found, .. }, ..)) => Err(Problem::error(format!(
                "the profile is stale, or of another program: {found}; at least {}% must be found, so run `hints record` again",
                MIN_SHARE * 100.0
            ))),
            None => Err(self.staleness(binary)),
        }
    }

    /// The same, with a warning if they were carried over.
    pub(super) fn counts_for_report(
        &self,
        binary: &Binary,
        findings: &mut Findings,
    ) -> Result<Profile> {
        let profile = self.counts_of(binary)?;
        if let Some(found) = profile.found {
            findings.push(Problem::warning(format!("the profile is of another build; {found}")));
        }
        Ok(profile)
    }

    /// Why a profile that cannot carry over does not fit.
    fn staleness(&self, binary: &Binary) -> Problem {
        if let [only] = &self.modules[..]
            && let Err(problem) = only.profile.check(binary)
        {
            let advice = "or give it what it needs to carry over, with `hints read --with ITS_OWN_BUILD --format json`";
            let is_stale = problem.message.starts_with("the profile is stale");
            return if is_stale { Problem::error(format!("{problem}, {advice}")) } else { problem };
        }
        let names = Vec::from_iter(self.modules.iter().map(SiteModule::name));
        Problem::error(format!(
            "the profile is stale, or of other modules: it has {}; run `hints record` again",
            if names.is_empty() { "none".into() } else { names.join(", ") }
        ))
    }
}
