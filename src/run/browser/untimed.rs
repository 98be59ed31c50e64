//! Checks an optimized site whose visits cannot be timed: it must start with no new error.

use super::Browser;
use super::stop::Waiter;
use crate::model::optimized::Levers;
use crate::run::server::Site;
use anyhow::Result;

impl Browser {
    /// Gives the levers with which the site starts, and a warning if those are not all.
    ///
    /// `build` writes the site with some levers, and says which of them it put to use.
    pub fn try_levers(
        &self,
        plain: &Site,
        levers: Levers,
        build: &mut dyn FnMut(&Levers) -> Result<(Site, Levers)>,
    ) -> Result<(Levers, Option<String>)> {
        let (whole, used) = build(&levers)?;
        if used.is_empty() {
            return Ok((levers, None));
        }
        let known = self.0.visit(plain, |timer| Waiter::run(|it| timer.try_out(plain, it)))?;
        let failure = |site: &Site| match Waiter::run(|it| self.0.timer().try_out(site, it)) {
            // An error has its place in a script, which the loader moves, so errors are only counted.
            Ok(warnings) => (warnings.len() > known.len()).then(|| warnings.join("; ")),
            Err(error) => Some(format!("{error:#}")),
        };
        let Some(cause) = failure(&whole) else { return Ok((levers, None)) };
        for lever in used.iter().filter(|_| used.len() > 1) {
            let fewer = &levers - &Levers::from([*lever]);
            if failure(&build(&fewer)?.0).is_none() {
                return Ok((fewer, Some(format!("dropped {lever}: {cause}"))));
            }
        }
        Ok((Levers::new(), Some(format!("dropped every lever: {cause}"))))
    }
}
