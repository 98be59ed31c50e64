//! Medians with intervals that assume nothing about how times are distributed.

use serde::Serialize;

pub const CONFIDENCE: f64 = 0.99;
/// Fewer runs give no such interval. Eight all fall on one side of the median once in 128 times.
pub const MIN_RUNS: u32 = 8;
pub const MAX_RUNS: u32 = 1000;
/// A smaller change is within what the layout of memory alone can cause.
const MIN_CHANGE: f64 = 0.03;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The interval is that of the sign test: it leaves out the same few samples at each end.
    pub fn new(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let n = samples.len();
        let (mut chance, mut tail, mut left_out) = (0.5_f64.powi(n as i32), 0.0, 0);
        for below in 0..n / 2 {
            tail += chance;
            if 2.0 * tail <= 1.0 - CONFIDENCE {
                left_out = below;
            }
            chance *= (n - below) as f64 / (below + 1) as f64;
        }
        let median = samples[(n - 1) / 2].midpoint(samples[n / 2]);
        Estimate { median, low: samples[left_out], high: samples[n - 1 - left_out] }
    }
}

/// How B compares with A.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speed {
    Faster,
    Slower,
    #[serde(rename = "no clear difference")]
    Unclear,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub a: Estimate,
    pub b: Estimate,
    /// Of B to A within each round, which cancels a drift in the machine's speed.
    pub ratio: Estimate,
    pub verdict: Speed,
}

impl Comparison {
    pub fn new(rounds: &[[f64; 2]]) -> Self {
        let of = |value: fn(&[f64; 2]) -> f64| Estimate::new(rounds.iter().map(value).collect());
        let ratio = of(|[a, b]| b / a);
        let verdict = match ratio {
            Estimate { high, .. } if high < 1.0 - MIN_CHANGE => Speed::Faster,
            Estimate { low, .. } if low > 1.0 + MIN_CHANGE => Speed::Slower,
            _ => Speed::Unclear,
        };
        Comparison { a: of(|[a, _]| *a), b: of(|[_, b]| *b), ratio, verdict }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranks_are_those_in_tables_of_the_sign_test() {
        for (n, low, high) in [(8, 1, 8), (12, 2, 11), (15, 3, 13), (20, 4, 17), (100, 37, 64)] {
            let found = Estimate::new((1..=n).rev().map(f64::from).collect());
            let median = f64::from(n + 1) / 2.0;
            assert_eq!(found, Estimate { median, low: low.into(), high: high.into() });
        }
    }

    #[test]
    fn noise_is_no_difference_and_a_real_change_is_one() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut count = |factor: f64, verdict| {
            let mut time = || 100.0 * (1.0 + 0.5 * rng.f64().powi(2));
            let mut trial = || (0..20).map(|_| [time(), time() * factor]).collect::<Vec<_>>();
            (0..1000).filter(|_| Comparison::new(&trial()).verdict == verdict).count()
        };
        assert!(count(1.0, Speed::Unclear) >= 997);
        assert!(count(0.6, Speed::Faster) >= 997);
        assert!(count(1.7, Speed::Slower) >= 997);
    }
}
