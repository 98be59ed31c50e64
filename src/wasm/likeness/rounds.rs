//! Pairs the functions that have changed, or that have twins, by a score.
//!
//! Each pair is evidence for its callers, its callees and its neighbours in the next round. A function is compared with
//! a bounded number of others, so the time grows as the module does. The weights were fitted to the releases that
//! `benches/carry_over.py` marks as tuned on.

use super::Confidence::{self, Clear, Guess, Likely};
use super::found::share;
use super::pairing::Pairing;
use super::side::few;
use super::sketch::Index;
use super::{MAX_SHARING, Traits};
use std::collections::HashMap;

/// The least score of each round. That of an unchanged function in unchanged surroundings is about 2.
const ROUNDS: [(f32, Confidence); 8] = [
    (1.4, Clear),
    (1.1, Clear),
    (1.1, Clear),
    (1.0, Likely),
    (0.8, Likely),
    (0.9, Guess),
    (0.7, Guess),
    (0.5, Guess),
];
/// A pair with this score is likely even if the earlier function had a near twin.
const HIGH: f32 = 1.1;
/// By how much a clear pair must score more than any other that either function could be in.
const MARGIN: f32 = 0.25;
/// By how much its sketches must overlap more than those of the earlier function and its rival did.
const RIVAL_MARGIN: f32 = 0.1;
/// The share that must be paired before the first guess.
const MIN_FOOTING: f64 = 0.1;

/// The overlap of the sketches has the weight 1.
const SIZE_WEIGHT: f32 = 0.3;
const SIGNATURE_WEIGHT: f32 = 0.15;
const SHAPE_WEIGHT: f32 = 0.15;
const CALLS_WEIGHT: f32 = 0.6;
const PLACE_WEIGHT: f32 = 0.25;
/// For the same name, for one that differs only in its number, and for another.
const NAME_WEIGHTS: [f32; 3] = [0.8, 0.5, -0.3];

/// How many of the functions with the most alike code are kept for all rounds.
const ALIKE: usize = 6;
/// How far from its expected place a function is looked for.
const REACH: usize = 3;
const MAX_CALLEES: usize = 8 * MAX_SHARING;

struct Scored {
    score: f32,
    old: usize,
    new: usize,
    /// Whether more speaks for it than for a function of the earlier build that the file does not have.
    is_distinct: bool,
}

impl Pairing<'_> {
    pub fn pair_in_rounds(&mut self, least: Confidence) {
        let alike = self.alike();
        for (score, confidence) in ROUNDS.into_iter().filter(|round| round.1 >= least) {
            if confidence < Clear && !self.has_footing() {
                break;
            }
            let (places, mut scored) = (self.expected_places(), Vec::new());
            let floor = if confidence == Clear { score - MARGIN } else { score };
            for (old, traits) in self.old.left() {
                self.score(old, traits, &alike[old], places[old], floor, &mut scored);
            }
            scored.retain(|it| self.may_join(it.old, it.new, confidence));
            scored.sort_by(|a, b| b.score.total_cmp(&a.score));
            match confidence {
                Clear => keep_the_clear(&mut scored, score),
                Likely => scored.retain(|it| it.is_distinct || it.score >= HIGH),
                _ => {}
            }
            self.join(scored.into_iter().map(|it| (it.old, it.new)).collect(), confidence);
        }
    }

    /// Any two programs have functions that are somewhat alike, so there is no guess until some pairs are clear.
    fn has_footing(&self) -> bool {
        let paired = self.earlier.iter().zip(&self.old.partners).filter(|it| it.1.is_some());
        share(paired.map(|it| it.0), self.earlier) >= MIN_FOOTING
    }

    /// For each function that is left, those of the module that have its name, its shape or much of its code.
    fn alike(&self) -> Vec<Vec<usize>> {
        let among = self.new.left().map(|(new, traits)| (new, &traits.sketch));
        let index = Index::new(self.old.left().map(|(_, traits)| &traits.sketch), among);
        let mut alike = vec![Vec::new(); self.earlier.len()];
        for (old, traits) in self.old.left() {
            let found = index.like(&traits.sketch).into_iter();
            let mut scored =
                Vec::from_iter(found.map(|new| (self.resemblance(old, traits, new), new)));
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            alike[old].extend(scored.into_iter().take(ALIKE).map(|(_, new)| new));
            alike[old].extend(self.new_by_shape.all(Some(traits.shape)).iter().take(MAX_SHARING));
            alike[old].extend(few(self.new.by_stem.all(self.old.stem(old))));
        }
        alike
    }

    /// Adds each function that scores `floor` or more as the partner of this one.
    fn score(
        &self,
        old: usize,
        traits: &Traits,
        alike: &[usize],
        places: [Option<usize>; 2],
        floor: f32,
        scored: &mut Vec<Scored>,
    ) {
        let paired = |list: &[usize]| {
            Vec::from_iter(list.iter().filter_map(|it| self.old.partners[*it]).take(MAX_SHARING))
        };
        let (callers, callees) = (paired(&self.old.callers[old]), paired(&self.old.callees[old]));
        let near = |place: &usize| {
            place.saturating_sub(REACH)..self.new.functions.len().min(place + REACH + 1)
        };
        let mut candidates = alike.to_vec();
        candidates.extend(callers.iter().flat_map(|it| &self.new.callees[*it]).take(MAX_CALLEES));
        candidates.extend(callees.iter().flat_map(|it| few(&self.new.callers[*it])));
        candidates.extend(places.iter().flatten().flat_map(near));
        candidates.retain(|new| self.new.partners[*new].is_none());
        candidates.sort_unstable();
        candidates.dedup();
        for new in candidates {
            let distance = places.iter().flatten().map(|it| it.abs_diff(new)).min();
            let own = self.resemblance(old, traits, new)
                + distance.map_or(0.0, |it| PLACE_WEIGHT / (1.0 + it as f32 / 8.0));
            if own + CALLS_WEIGHT < floor {
                continue;
            }
            let calls = |caller: usize, callee: usize| {
                self.new.callees[caller].binary_search(&callee).is_ok()
            };
            let same_callers = callers.iter().filter(|it| calls(**it, new)).count();
            let agreeing = same_callers + callees.iter().filter(|it| calls(new, **it)).count();
            let score =
                own + CALLS_WEIGHT * agreeing as f32 / (callers.len() + callees.len() + 1) as f32;
            if score >= floor {
                let is_distinct =
                    same_callers * 2 > callers.len() || self.beats_rival(old, traits, new);
                scored.push(Scored { score, old, new, is_distinct });
            }
        }
    }

    /// Whether this is not just the function that was most like the earlier one in its own build.
    fn beats_rival(&self, old: usize, traits: &Traits, new: usize) -> bool {
        let rival = self.earlier[old].likeness.map_or(0.0, |it| f32::from(it.rival) / 100.0);
        let name = self.old.functions[old].name;
        name.is_some() && name == self.new.functions[new].name
            || self
                .new
                .traits(new)
                .is_some_and(|now| traits.sketch.overlap(&now.sketch) >= rival + RIVAL_MARGIN)
    }

    /// Where each function would be if it had moved as the nearest paired one before it has, and as that after it has.
    fn expected_places(&self) -> Vec<[Option<usize>; 2]> {
        let follow = |shift: &mut Option<i64>, old: usize| {
            let index = i64::from(self.old.functions[old].index);
            let place = shift.and_then(|shift| usize::try_from(index + shift).ok());
            *shift = self.old.partners[old].map(|new| new as i64 - index).or(*shift);
            Some(place)
        };
        let all = || 0..self.earlier.len();
        let backwards = Vec::from_iter(all().rev().scan(None, follow));
        all().scan(None, follow).zip(backwards.into_iter().rev()).map(Into::into).collect()
    }

    /// How alike two functions are in themselves.
    fn resemblance(&self, old: usize, before: &Traits, new: usize) -> f32 {
        let Some(now) = self.new.traits(new) else { return 0.0 };
        let size = before.bytes.min(now.bytes) as f32 / before.bytes.max(now.bytes).max(1) as f32;
        let weigh = |holds: bool, weight: f32| if holds { weight } else { 0.0 };
        let names = match self.old.functions[old].name.zip(self.new.functions[new].name) {
            None => 0.0,
            Some((before, now)) if before == now => NAME_WEIGHTS[0],
            Some(_) if self.old.stem(old) == self.new.stem(new) => NAME_WEIGHTS[1],
            Some(_) => NAME_WEIGHTS[2],
        };
        before.sketch.overlap(&now.sketch)
            + SIZE_WEIGHT * (size - 0.5)
            + weigh(before.signature == now.signature, SIGNATURE_WEIGHT)
            + weigh(before.shape == now.shape, SHAPE_WEIGHT)
            + names
    }
}

/// `scored` has the best first.
fn keep_the_clear(scored: &mut Vec<Scored>, least: f32) {
    // For each function of either side, the score of the second pair that it is in.
    let mut seconds: HashMap<(bool, usize), Option<f32>> = HashMap::new();
    let functions = |it: &Scored| [(false, it.old), (true, it.new)];
    for (function, score) in
        scored.iter().flat_map(|it| functions(it).map(|function| (function, it.score)))
    {
        seconds.entry(function).and_modify(|second| *second = second.or(Some(score))).or_default();
    }
    let leads = |it: &Scored| {
        functions(it)
            .iter()
            .all(|function| seconds[function].is_none_or(|second| it.score - second >= MARGIN))
    };
    scored.retain(|it| it.score >= least && it.is_distinct && leads(it));
}
