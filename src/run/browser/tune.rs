//! Visits a site with and without each lever, and keeps the levers that work and gain.

use super::compare::{self, FIRST, REPEAT};
use super::stop::Waiter;
use super::time::Timing;
use super::{Browser, advice};
use crate::model::bench::{Estimate, Visits};
use crate::model::optimized::{Lever, Levers, Trial};
use crate::optimize::SiteProfile;
use crate::run::Engine;
use crate::run::server::Site;
use anyhow::Result;

/// A lever loses if every visit is faster without it, and the usual one by this share.
const MIN_LOSS: f64 = 0.03;
/// Fewer visits would too often agree by chance. A site that seems flawed gets this many.
const MIN_VISITS: usize = 3;
/// Timing each lever takes three times as long. It is done for a site that sends less before its result, or with this many runs.
const SMALL_BYTES: u64 = 5_000_000;
const THOROUGH_RUNS: usize = 5;

/// The visits of one site, or why it must not be written.
type Visited = std::result::Result<Vec<Timing>, String>;

/// Writes the site with some levers, and says which of them it put to use.
type Build<'a> = dyn FnMut(&Levers) -> Result<(Site, Levers)> + 'a;

struct Tuner<'a> {
    browser: &'a Browser,
    plain: &'a Site,
    runs: usize,
    after_visit: &'a dyn Fn(),
}

/// What follows the result of a visit.
#[derive(Clone, Copy)]
enum Depth {
    Click,
    Stay,
    Both,
}

/// The visits for one choice of levers.
struct Rounds {
    before: Vec<Timing>,
    after: Visited,
    without: Vec<(Lever, Visited)>,
}

impl Browser {
    /// After a lever is dropped, the others are tried again, so the trial is one of the final site.
    pub fn tune(
        &self,
        plain: &Site,
        profile: &SiteProfile,
        mut levers: Levers,
        runs: u32,
        build: &mut Build,
        after_visit: &dyn Fn(),
    ) -> Result<(Levers, Trial)> {
        self.prepare(plain)?;
        let tuner = Tuner { browser: self, plain, runs: runs as usize, after_visit };
        let (mut dropped, mut before) = (Vec::new(), Vec::new());
        let (after, without) = loop {
            let (whole, used) = build(&levers)?;
            if used.is_empty() {
                while before.len() < tuner.runs {
                    before.push(tuner.visit(plain, tuner.depth(before.len(), false))?);
                }
                break (Vec::new(), Vec::new());
            }
            let mut lacking = || {
                // Without its only lever, the site is the plain one.
                let optional = used.iter().filter(|_| used.len() > 1);
                optional.map(|it| Ok((*it, build(&(&levers - &Levers::from([*it])))?.0))).collect()
            };
            let rounds = tuner.rounds(&whole, &mut lacking)?;
            let doomed = to_drop(&used, &rounds.before, &rounds.after, &rounds.without);
            before = rounds.before;
            if doomed.is_empty() {
                break (rounds.after.unwrap_or_default(), rounds.without);
            }
            levers.retain(|lever| doomed.iter().all(|(doomed, _)| doomed != lever));
            dropped.extend(doomed);
        };
        let (link, usual) = (self.0.timer().options.link, medians(&before));
        let floor_ms = before[0].first.downloads.as_ref().and_then(|downloads| {
            let advice = advice::advise(plain, profile, downloads, usual.ms.median, link).ok()?;
            Some((usual.usable_ms?.median - advice.download_ms).max(0.0))
        });
        let without = without.into_iter().map(|(lever, it)| (lever, it.map(|it| medians(&it))));
        let trial = Trial {
            browser: before[0].browser.clone(),
            link,
            runs: before.len() as u32,
            before: usual,
            after: compare::visits(&after, FIRST),
            repeat_before: compare::visits(&before, REPEAT),
            repeat_after: compare::visits(&after, REPEAT),
            alike: compare::alike(&before, &after),
            floor_ms,
            without: without.collect(),
            dropped,
        };
        Ok((levers, trial))
    }
}

impl Tuner<'_> {
    /// Visits the sites in turn. Only a failure of the plain site is an error.
    ///
    /// `lacking` writes the sites that each lack one lever.
    fn rounds(
        &self,
        whole: &Site,
        lacking: &mut dyn FnMut() -> Result<Vec<(Lever, Site)>>,
    ) -> Result<Rounds> {
        let mut before = vec![self.visit(self.plain, self.depth(0, false))?];
        let mut after = Ok(Vec::new());
        self.add_visit(whole, self.depth(0, false), &before, &mut after);
        let is_small = before[0].first.bytes < SMALL_BYTES;
        let is_thorough = self.runs >= if is_small { MIN_VISITS } else { THOROUGH_RUNS };
        let mut sites = if is_thorough { lacking()? } else { Vec::new() };
        let mut without = Vec::from_iter(sites.iter().map(|(lever, _)| (*lever, Ok(Vec::new()))));
        while let Ok(visits) = &after {
            for ((_, site), (_, visited)) in sites.iter().zip(&mut without) {
                self.add_visit(site, Depth::Click, &before, visited);
            }
            let seems_flawed = compare::flaw(&before, visits).is_some();
            if before.len() >= self.runs.max(if seems_flawed { MIN_VISITS } else { 0 }) {
                break;
            }
            let depth = self.depth(before.len(), seems_flawed);
            before.push(self.visit(self.plain, depth)?);
            self.add_visit(whole, depth, &before, &mut after);
        }
        let behaves = |visits: &Vec<Timing>| compare::differences(&before, visits).is_empty();
        let may_only_be_slow = after.as_ref().is_ok_and(behaves);
        let after = unless_flawed(&before, after);
        if after.is_err() {
            if !is_thorough {
                sites = lacking()?;
            }
            // One whole visit of each shows which lever is to blame. It may be slow by chance, which counts only if that was the flaw.
            without = Vec::from_iter(sites.iter().map(|(lever, site)| {
                let mut visited = Ok(Vec::new());
                self.add_visit(site, Depth::Both, &before, &mut visited);
                let is_mended = !may_only_be_slow && visited.as_ref().is_ok_and(behaves);
                (*lever, if is_mended { visited } else { unless_flawed(&before, visited) })
            }));
        }
        Ok(Rounds { before, after, without })
    }

    fn depth(&self, round: usize, seems_flawed: bool) -> Depth {
        match round {
            _ if seems_flawed || self.runs == 1 => Depth::Both,
            0 => Depth::Stay,
            _ => Depth::Click,
        }
    }

    fn visit(&self, site: &Site, depth: Depth) -> Result<Timing> {
        let timer = self.browser.0.timer();
        let timing = Waiter::run(|waiter| match depth {
            Depth::Click => timer.click(site, waiter),
            Depth::Stay => timer.stay(site, waiter),
            Depth::Both => {
                let mut timing = timer.stay(site, waiter)?;
                timer.add_click(site, &mut timing, waiter).map(|()| timing)
            }
        });
        (self.after_visit)();
        timing
    }

    /// A site that has failed is not visited again.
    fn add_visit(&self, site: &Site, depth: Depth, before: &[Timing], visited: &mut Visited) {
        let Ok(visits) = visited else { return };
        let known = before.iter().map(|timing| timing.first.warnings.len()).max().unwrap_or(0);
        match self.visit(site, depth) {
            // Under --ignore-errors, a site still fails by more errors than the plain one has.
            Ok(it) if it.first.warnings.len() > known => {
                *visited = Err(it.first.warnings.join("; "));
            }
            Ok(it) => visits.push(it),
            Err(error) => *visited = Err(format!("{error:#}")),
        }
    }
}

fn unless_flawed(before: &[Timing], visited: Visited) -> Visited {
    visited.and_then(|visits| compare::flaw(before, &visits).map_or(Ok(visits), Err))
}

/// The levers that must go, with the reason.
fn to_drop(
    used: &Levers,
    before: &[Timing],
    after: &Visited,
    without: &[(Lever, Visited)],
) -> Vec<(Lever, String)> {
    let all = |reason: &str| used.iter().map(|lever| (*lever, reason.into())).collect();
    let working =
        without.iter().filter_map(|(lever, visited)| Some((*lever, visited.as_ref().ok()?)));
    let time = |(_, visits): &(Lever, &Vec<Timing>)| medians(visits).wait_ms() as u64;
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

fn is_faster(these: &[Timing], those: &[Timing]) -> bool {
    let rounds = compare::rounds(these, those, FIRST, |visit| Some(visit.wait_ms()));
    let ratios = Vec::from_iter(rounds.iter().map(|[this, that]| this / that));
    ratios.len() >= MIN_VISITS
        && ratios.iter().all(|ratio| *ratio < 1.0)
        && Estimate::new(ratios).median < 1.0 - MIN_LOSS
}

fn medians(timings: &[Timing]) -> Visits {
    compare::visits(timings, FIRST).expect("a site that has not failed has a visit")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lever_goes_if_it_fails_or_loses_in_every_round() {
        let visits = |times: [f64; 3]| Vec::from(times.map(compare::tests::timing));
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
