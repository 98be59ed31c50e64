//! Visits a site with and without each lever, and keeps the levers that work and gain.

use super::Browser;
use super::time::Visit;
use crate::model::bench::{Estimate, Visits};
use crate::model::optimized::{Lever, Levers, Trial};
use crate::run::Engine;
use crate::run::server::Site;
use anyhow::Result;

/// A lever loses if every visit is faster without it, and the usual one by this share.
const MIN_LOSS: f64 = 0.03;
/// Fewer visits would too often agree by chance.
const MIN_VISITS: usize = 3;

/// The visits of one site, or why one of them failed.
type Visited = std::result::Result<Vec<Visit>, String>;

impl Browser {
    /// `build` writes the site with some levers, and says which of them it put to use.
    ///
    /// After a lever is dropped, the others are tried again, so the trial is one of the final site.
    pub fn tune(
        &self,
        plain: &Site,
        mut levers: Levers,
        runs: u32,
        build: &mut dyn FnMut(&Levers) -> Result<(Site, Levers)>,
        after_visit: &dyn Fn(),
    ) -> Result<(Levers, Trial)> {
        self.prepare(plain)?;
        let mut dropped = Vec::new();
        loop {
            let (whole, used) = build(&levers)?;
            let mut sites = Vec::from_iter((!used.is_empty()).then_some(whole));
            // Without its only lever, the site is the plain one.
            let optional = Vec::from_iter(used.iter().copied().filter(|_| used.len() > 1));
            for lever in &optional {
                sites.push(build(&(&levers - &Levers::from([*lever])))?.0);
            }
            let (browser, before, visited) =
                self.visit_in_turn(plain, &sites, runs, after_visit)?;
            let mut visited = visited.into_iter();
            let (after, without) =
                (visited.next(), Vec::from_iter(optional.into_iter().zip(visited)));
            let doomed =
                after.as_ref().map_or(Vec::new(), |after| to_drop(&used, &before, after, &without));
            if doomed.is_empty() {
                let without =
                    without.into_iter().map(|(lever, it)| (lever, it.map(|it| medians(&it))));
                let after = after.and_then(std::result::Result::ok).map(|after| medians(&after));
                let (link, before, without) =
                    (self.0.timer().options.link, medians(&before), without.collect());
                return Ok((
                    levers,
                    Trial { browser, link, runs, before, after, without, dropped },
                ));
            }
            levers.retain(|lever| doomed.iter().all(|(doomed, _)| doomed != lever));
            dropped.extend(doomed);
        }
    }

    /// Only a failure of the plain site is an error. Another site that fails is not visited again.
    fn visit_in_turn(
        &self,
        plain: &Site,
        sites: &[Site],
        runs: u32,
        after_visit: &dyn Fn(),
    ) -> Result<(String, Vec<Visit>, Vec<Visited>)> {
        let (mut browser, mut before) = (String::new(), Vec::new());
        let mut all: Vec<Visited> = sites.iter().map(|_| Ok(Vec::new())).collect();
        for _ in 0..runs {
            let timing = self.time(plain)?;
            after_visit();
            for (site, visited) in sites.iter().zip(&mut all) {
                let Ok(visits) = visited else { continue };
                match self.time(site) {
                    // Under --ignore-errors, a site still fails by more errors than the plain one has.
                    Ok(it) if it.first.warnings.len() > timing.first.warnings.len() => {
                        *visited = Err(it.first.warnings.join("; "));
                    }
                    Ok(it) => visits.push(it.first),
                    Err(error) => *visited = Err(format!("{error:#}")),
                }
                after_visit();
            }
            browser = timing.browser;
            before.push(timing.first);
        }
        Ok((browser, before, all))
    }
}

/// The levers that must go, with the reason.
fn to_drop(
    used: &Levers,
    before: &[Visit],
    after: &Visited,
    without: &[(Lever, Visited)],
) -> Vec<(Lever, String)> {
    let all = |reason: &str| used.iter().map(|lever| (*lever, reason.into())).collect();
    let working =
        without.iter().filter_map(|(lever, visited)| Some((*lever, visited.as_ref().ok()?)));
    let time = |(_, visits): &(Lever, &Vec<Visit>)| medians(visits).ms.median as u64;
    match after {
        Err(failure) => match working.min_by_key(time) {
            Some((lever, _)) => vec![(lever, failure.clone())],
            None => all(failure),
        },
        Ok(after) => {
            match working.filter(|(_, visits)| is_faster(visits, after)).min_by_key(time) {
                Some((lever, _)) => vec![(lever, "the site is faster without it".into())],
                None if is_faster(before, after) => all("the site is faster as it was"),
                None => Vec::new(),
            }
        }
    }
}

fn is_faster(these: &[Visit], those: &[Visit]) -> bool {
    let ratios: Vec<f64> = these.iter().zip(those).map(|(this, that)| this.ms / that.ms).collect();
    ratios.len() >= MIN_VISITS
        && ratios.iter().all(|ratio| *ratio < 1.0)
        && Estimate::new(ratios).median < 1.0 - MIN_LOSS
}

fn medians(visits: &[Visit]) -> Visits {
    let estimate = |of: fn(&Visit) -> f64| Estimate::new(visits.iter().map(of).collect());
    Visits { ms: estimate(|it| it.ms), bytes: estimate(|it| it.bytes as f64).median as u64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lever_goes_if_it_fails_or_loses_in_every_round() {
        let visits = |times: [f64; 3]| {
            Vec::from(times.map(|ms| Visit { ms, bytes: 0, warnings: Vec::new() }))
        };
        let (split, warm_up) = (Lever::Split, Lever::WarmUp);
        let dropped = |after: Visited, no_split: Visited, no_warm_up: Visited| {
            let without = [(split, no_split), (warm_up, no_warm_up)];
            let doomed = to_drop(&[split, warm_up].into(), &visits([100.0; 3]), &after, &without);
            Vec::from_iter(doomed.into_iter().map(|(lever, _)| lever))
        };
        let (took, failed) = (|ms| Ok(visits([ms; 3])), || Err(String::new()));
        assert_eq!(dropped(took(50.0), took(90.0), took(60.0)), []);
        assert_eq!(dropped(took(50.0), took(90.0), took(40.0)), [warm_up]);
        assert_eq!(dropped(took(50.0), took(90.0), Ok(visits([40.0, 40.0, 51.0]))), []);
        assert_eq!(dropped(failed(), took(90.0), failed()), [split]);
        assert_eq!(dropped(failed(), failed(), failed()), [split, warm_up]);
        assert_eq!(dropped(took(120.0), took(120.0), took(120.0)), [split, warm_up]);
    }
}
