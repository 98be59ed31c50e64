//! Matches patterns against a module's names without trying each pattern on each name.

use crate::names::Glob;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

/// Indexing the insides of the names costs about as much as trying so many patterns on all of them.
const SCANS_PER_INDEX: usize = 32;
/// So few names are tried at once.
const FEW: usize = 16;
/// The bytes by which a place inside a name is sorted.
const KEY_BYTES: usize = 8;

/// Names, which it sorts in further ways as patterns call for them.
pub struct Index<'a> {
    /// Sorted, each with the number of what it names. The other lists hold positions in this one.
    pub names: Vec<(Cow<'a, str>, u32)>,
    /// In the order of the names read backwards.
    by_end: OnceCell<Vec<usize>>,
    insides: OnceCell<Insides>,
    /// How many names were tried in vain.
    misses: Cell<usize>,
}

impl<'a> Index<'a> {
    pub fn new(mut names: Vec<(Cow<'a, str>, u32)>) -> Self {
        names.sort_unstable();
        names.dedup();
        Index { names, by_end: OnceCell::new(), insides: OnceCell::new(), misses: Cell::new(0) }
    }

    /// The number of each name that matches, once for each of the spellings of a glob that it matches.
    pub fn find(&self, spellings: &[String]) -> Vec<u32> {
        spellings.iter().flat_map(|spelling| self.matches(spelling)).collect()
    }

    /// The number of each name that matches, in the order of the names.
    fn matches(&self, pattern: &str) -> Vec<u32> {
        let (glob, mut candidates) = (Glob::of_spelling(pattern), self.candidates(pattern));
        let tried = candidates.len();
        candidates.retain(|&position| glob.matches(&self.names[position].0));
        self.misses.set(self.misses.get() + tried - candidates.len());
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().map(|position| self.names[position].1).collect()
    }

    /// The names that have the pattern's literal start, its end or a piece of it: whichever are fewest.
    fn candidates(&self, pattern: &str) -> Vec<usize> {
        let literals: Vec<&str> = pattern.split(['*', '?']).collect();
        let (start, end) = (literals[0], literals[literals.len() - 1]);
        let first = self.names.partition_point(|(name, _)| name.as_ref() < start);
        let starting = self.names[first..].partition_point(|(name, _)| name.starts_with(start));
        let ending = (starting > FEW && !end.is_empty()).then(|| self.ending_in(end));
        let ending = ending.filter(|ending| ending.len() < starting);
        let fewest = ending.map_or(starting, <[_]>::len);
        if fewest > FEW && self.misses.get() > SCANS_PER_INDEX * self.names.len() {
            let insides = self.insides.get_or_init(|| Insides::new(&self.names));
            let places = literals.iter().filter_map(|literal| insides.places(literal));
            if let Some(places) = places.min_by_key(|p| p.len()).filter(|p| p.len() < fewest) {
                return places.iter().map(|&place| insides.name_at(place)).collect();
            }
        }
        ending.map_or_else(|| (first..first + starting).collect(), <[_]>::to_vec)
    }

    fn ending_in(&self, end: &str) -> &[usize] {
        let backwards = |position: usize| self.names[position].0.bytes().rev();
        let all = self.by_end.get_or_init(|| {
            let mut all = Vec::from_iter(0..self.names.len());
            all.sort_unstable_by(|&a, &b| backwards(a).cmp(backwards(b)));
            all
        });
        let rest = &all[all.partition_point(|&at| backwards(at).lt(end.bytes().rev()))..];
        &rest[..rest.partition_point(|&at| self.names[at].0.ends_with(end))]
    }
}

/// Every place in every name, sorted by the bytes that start there.
struct Insides {
    /// The names in a row, and then zeros, so that each place has a whole key.
    text: Vec<u8>,
    /// Where each name starts in the text.
    starts: Vec<usize>,
    places: Vec<usize>,
}

impl Insides {
    fn new(names: &[(Cow<str>, u32)]) -> Self {
        let (mut text, mut starts) = (Vec::new(), Vec::new());
        for (name, _) in names {
            starts.push(text.len());
            text.extend(name.bytes());
        }
        let mut places = Vec::from_iter(0..text.len());
        text.extend([0; KEY_BYTES]);
        places.sort_unstable_by_key(|&place| &text[place..place + KEY_BYTES]);
        Insides { text, starts, places }
    }

    /// The places of the rarest piece of a literal, unless that is empty.
    fn places(&self, literal: &str) -> Option<&[usize]> {
        let pieces = literal.as_bytes().windows(literal.len().clamp(1, KEY_BYTES));
        let places = pieces.map(|piece| {
            let key = |place: usize| &self.text[place..place + piece.len()];
            let rest = &self.places[self.places.partition_point(|&place| key(place) < piece)..];
            &rest[..rest.partition_point(|&place| key(place) == piece)]
        });
        places.min_by_key(|places| places.len())
    }

    fn name_at(&self, place: usize) -> usize {
        self.starts.partition_point(|&start| start <= place) - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index(names: impl Iterator<Item = String>) -> Index<'static> {
        Index::new(names.map(Cow::Owned).zip(0..).collect())
    }

    #[test]
    fn it_finds_what_trying_every_name_finds() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut word = |letters: &[char], most| -> String {
            (0..rng.usize(1..most)).map(|_| *rng.choice(letters).unwrap()).collect()
        };
        let index = index((0..300).map(|_| word(&['a', 'b', 'é'], 14)));
        for _ in 0..1500 {
            let pattern = word(&['a', 'a', 'b', 'b', 'é', '*', '*', '?'], 12);
            let glob = Glob::new(&pattern);
            let all = index.names.iter().filter(|(name, _)| glob.matches(name));
            assert_eq!(index.matches(&pattern), Vec::from_iter(all.map(|n| n.1)), "{pattern}");
        }
        assert!(index.insides.get().is_some());
    }

    #[test]
    fn a_rule_for_each_name_tries_few_names_in_vain() {
        const COUNT: usize = 3000;
        for shape in ["*::fN()", "*::fN(*", "space::*::fN(?", "space::t?::fN()"] {
            let index = index((0..COUNT).map(|i| format!("space::t{}::f{i}()", i % 7)));
            for i in 0..COUNT {
                assert_eq!(index.matches(&shape.replace('N', &i.to_string())), [i as u32]);
            }
            assert!(index.misses.get() < 2 * SCANS_PER_INDEX * COUNT, "{shape}");
        }
    }
}
