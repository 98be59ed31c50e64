//! Sums up the timed visits of one site or two.

use super::compare::{self, FIRST, Kind, Measure, REPEAT, visits};
use super::options::Options;
use super::time::{Timing, Visit};
use crate::model::SCHEMA;
use crate::model::bench::{CONFIDENCE, Comparison, SiteBench, TimedSite, Timeline};
use crate::run::server::{BROTLI_QUALITY, Site};
use std::collections::BTreeSet;

pub fn summarize(
    options: &Options,
    sites: &[Site],
    timings: &[Vec<Timing>],
    timelines: Vec<Timeline>,
) -> SiteBench {
    let compare = |kind: Kind, measure: Measure| {
        let rounds = compare::rounds(&timings[0], timings.get(1)?, kind, measure);
        (rounds.len() == timings[0].len()).then(|| Comparison::new(&rounds))
    };
    let mut timed = sites.iter().zip(timings).zip(timelines).map(|((site, timings), timeline)| {
        let all = timings.iter().flat_map(|timing| [FIRST(timing), REPEAT(timing)]).flatten();
        TimedSite {
            path: site.name.clone(),
            first_visit: visits(timings, FIRST).expect("every timing has a first visit"),
            repeat_visit: visits(timings, REPEAT),
            timeline,
            warnings: all.flat_map(|visit| visit.warnings.clone()).collect::<BTreeSet<_>>(),
        }
    });
    SiteBench {
        schema: SCHEMA,
        browser: timings[0][0].browser.clone(),
        link: options.link,
        brotli_quality: BROTLI_QUALITY,
        runs: timings[0].len() as u32,
        confidence: CONFIDENCE,
        a: timed.next().expect("there is a site"),
        b: timed.next().map(|mut b| {
            b.warnings.extend(compare::differences(&timings[0], &timings[1]));
            b
        }),
        first_visit: compare(FIRST, |visit| Some(visit.ms)),
        usable: compare(FIRST, Visit::usable_ms),
        repeat_visit: compare(REPEAT, |visit| Some(visit.ms)),
        alike: timings.get(1).map(|b| compare::alike(&timings[0], b)).unwrap_or_default(),
        advice: None,
    }
}
