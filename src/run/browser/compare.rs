//! Sums up the visits of a site, and holds them to those of the plain site.

use super::time::{Timing, Visit};
use crate::model::bench::{Alike, Estimate, Likeness, Sameness, Visits};
use crate::report::grouped;

/// Picks one of the two visits of a timing.
pub type Kind = fn(&Timing) -> Option<&Visit>;
/// Picks a time of a visit.
pub type Measure = fn(&Visit) -> Option<f64>;

pub const FIRST: Kind = |timing| Some(&timing.first);
pub const REPEAT: Kind = |timing| timing.repeat.as_ref();

/// A site is much slower if it takes so many times as long, and so many milliseconds more.
/// Repeat visits are short and vary more, so they have more room.
const MUCH_SLOWER: [(&str, Kind, Measure, f64, f64); 3] = [
    ("a usable page", FIRST, Visit::usable_ms, 1.15, 200.0),
    ("the first result", FIRST, |visit| Some(visit.ms), 1.15, 200.0),
    ("a repeat visit", REPEAT, |visit| Some(visit.wait_ms()), 1.5, 500.0),
];

/// Each figure is of the visits that have it. `None` if there is no visit of this kind.
pub fn visits(timings: &[Timing], kind: Kind) -> Option<Visits> {
    let estimate = |measure: Measure| {
        let samples = Vec::from_iter(timings.iter().filter_map(kind).filter_map(measure));
        (!samples.is_empty()).then(|| Estimate::new(samples))
    };
    Some(Visits {
        ms: estimate(|it| Some(it.ms))?,
        bytes: estimate(|it| Some(it.bytes as f64))?.median as u64,
        usable_ms: estimate(Visit::usable_ms),
        freeze_ms: estimate(|it| Some(it.frozen.as_ref()?.longest_ms)),
        blocked_ms: estimate(|it| Some(it.frozen.as_ref()?.blocked_ms)),
        all_bytes: estimate(|it| Some(it.all_bytes? as f64)).map(|it| it.median as u64),
    })
}

/// The times of both sites, in each round that has them.
pub fn rounds(a: &[Timing], b: &[Timing], kind: Kind, measure: Measure) -> Vec<[f64; 2]> {
    let pair = |(a, b)| Some([measure(kind(a)?)?, measure(kind(b)?)?]);
    a.iter().zip(b).filter_map(pair).collect()
}

pub fn alike(a: &[Timing], b: &[Timing]) -> Alike {
    Alike {
        value: likeness(a, b, |visit| Some(&visit.shown.as_ref()?.value)),
        service_worker: likeness(a, b, |visit| visit.service_workers.as_deref()),
    }
}

fn likeness(a: &[Timing], b: &[Timing], of: fn(&Visit) -> Option<&str>) -> Option<Likeness> {
    Likeness::new(a.iter().filter_map(|it| of(&it.first)), b.iter().filter_map(|it| of(&it.first)))
}

/// Each way in which the second site behaved as the first never did.
pub fn differences(a: &[Timing], b: &[Timing]) -> Vec<String> {
    let Alike { value, service_worker } = alike(a, b);
    let states = [("the result's value", value), ("the service worker's state", service_worker)];
    let mut found = Vec::from_iter(states.into_iter().filter_map(|(name, likeness)| {
        let Likeness { a, b, .. } = likeness.filter(|it| it.verdict == Sameness::Different)?;
        Some(format!("{name} was {}, and not {}", b.iter().find(|it| **it != a[0])?, a[0]))
    }));
    if a.iter().all(|timing| timing.first.later_errors.is_empty()) {
        let error = b.iter().find_map(|timing| timing.first.later_errors.first());
        found.extend(error.map(|error| format!("after its result, {error}")));
    }
    found
}

/// Why a site must not take the place of the plain one, however few the visits were.
pub fn flaw(plain: &[Timing], other: &[Timing]) -> Option<String> {
    let much_slower = |(name, kind, measure, times, more): (_, Kind, Measure, f64, f64)| {
        let rounds = Some(rounds(plain, other, kind, measure)).filter(|it| !it.is_empty())?;
        let median =
            |of: fn(&[f64; 2]) -> f64| Estimate::new(rounds.iter().map(of).collect()).median;
        (median(|[a, b]| b / a) > times && median(|[a, b]| b - a) > more).then(|| {
            let [a, b] = [median(|it| it[0]), median(|it| it[1])].map(|ms| grouped(ms as u64));
            format!("the site was much slower: {name} took {b} ms, and not {a} ms")
        })
    };
    let difference = differences(plain, other).into_iter().next();
    difference.or_else(|| MUCH_SLOWER.into_iter().find_map(much_slower))
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::run::browser::probe::Shown;

    pub fn timing(ms: f64) -> Timing {
        let shown = Some(Shown { frames_ms: 0.0, value: "true".into() });
        let first = Visit { ms, shown, ..Visit::default() };
        Timing { browser: String::new(), first, repeat: None }
    }

    #[test]
    fn one_visit_is_enough_to_find_a_flaw() {
        let flaw = |change: fn(&mut Timing)| {
            let [mut plain, mut other] = [timing(2000.0), timing(2000.0)];
            (plain.repeat, other.repeat) = (Some(timing(600.0).first), Some(timing(600.0).first));
            plain.first.service_workers = Some("activated".into());
            change(&mut other);
            flaw(&[plain], &[other]).unwrap_or_default()
        };
        assert_eq!(flaw(|_| {}), "");
        assert_eq!(flaw(|it| it.first.ms = 2250.0), "");
        assert_eq!(flaw(|it| it.repeat = Some(timing(1000.0).first)), "");
        let cases: [(fn(&mut Timing), _); 6] = [
            (|it| it.first.ms = 7400.0, "a usable page took 7,400 ms, and not 2,000 ms"),
            (|it| it.first.shown.as_mut().unwrap().frames_ms = 900.0, "took 2,900 ms"),
            (|it| it.repeat = Some(timing(1200.0).first), "a repeat visit took 1,200 ms"),
            (|it| it.first.shown.as_mut().unwrap().value = "7".into(), "value was 7, and not true"),
            (|it| it.first.service_workers = Some("none".into()), "was none, and not activated"),
            (|it| it.first.later_errors.push("a trap".into()), "after its result, a trap"),
        ];
        for (change, expected) in cases {
            assert!(flaw(change).contains(expected), "{expected}: {}", flaw(change));
        }
    }

    #[test]
    fn a_few_milliseconds_or_one_slow_round_of_three_are_no_flaw() {
        assert_eq!(flaw(&[timing(50.0)], &[timing(200.0)]), None);
        assert_eq!(flaw(&[900.0; 3].map(timing), &[5000.0, 800.0, 800.0].map(timing)), None);
    }
}
