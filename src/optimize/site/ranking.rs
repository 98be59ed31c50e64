//! Says how soon a visitor needs each function of a module, and keeps to an earlier answer that is nearly the same.
//!
//! No two recordings call quite the same functions, and to move one function changes every part. So
//! without that, each deploy would cost returning visitors a download, although the module is the same.

use crate::optimize::plan::hot_functions;
use crate::optimize::profile::{Phase, SiteModule};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A function that the result needs and that the first part lacks may cost a wait for a whole part.
const MAX_EARLY_STRAYS: usize = 4;
/// These are shares of the functions that ran, as one in so many. A stray is one that is ranked nowhere.
const STRAYS: usize = 200;
const MOVED: usize = 10;

/// All that the parts take from a profile. Each list but `hot` is in the order of first calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The digest of the module.
    module: String,
    /// What ran up to the first frames after the result.
    pub first: Vec<u32>,
    /// Those of them that the warm-up has optimized, the hottest first.
    pub hot: Vec<u32>,
    /// What ran only for a visitor's input.
    pub input: Vec<u32>,
    /// What ran only in a profile of another build.
    pub older: Vec<u32>,
}

impl Ranking {
    pub fn new(module: &SiteModule, older: &[u32]) -> Self {
        let called = module.profile.called.iter();
        let (input, first): (Vec<_>, Vec<_>) = called.partition(|it| it.phase == Phase::Input);
        let [first, input] =
            [first, input].map(|list| Vec::from_iter(list.iter().map(|it| it.function)));
        let mut known = BTreeSet::from_iter(first.iter().copied());
        let mut hot = hot_functions(&module.profile);
        hot.retain(|function| known.contains(function));
        known.extend(&input);
        let older = older.iter().copied().filter(|function| known.insert(*function)).collect();
        Ranking { module: module.sha256.clone(), first, hot, input, older }
    }

    fn all(&self) -> impl Iterator<Item = u32> {
        self.first.iter().chain(&self.input).chain(&self.older).copied()
    }

    /// The functions of this ranking that `earlier` lacks, if it may stand for this one.
    /// It comes from a file, so it must also name only `declared` functions, and each once.
    pub fn strays_from(&self, earlier: &Self, declared: &std::ops::Range<u32>) -> Option<Vec<u32>> {
        let mut known = BTreeSet::new();
        let is_sound = earlier.all().all(|it| declared.contains(&it) && known.insert(it));
        let strays = Vec::from_iter(self.all().filter(|function| !known.contains(function)));
        let early_strays = self.first.iter().filter(|function| !known.contains(function)).count();
        let [now, before] = [self, earlier].map(|it| BTreeSet::from_iter(&it.first));
        let ran = self.all().count();
        let is_close = early_strays <= MAX_EARLY_STRAYS
            && strays.len() <= (ran / STRAYS).max(MAX_EARLY_STRAYS.min(ran / MOVED))
            && now.symmetric_difference(&before).count() <= now.len() / MOVED;
        (self.module == earlier.module && is_sound && is_close).then_some(strays)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranking(first: impl IntoIterator<Item = u32>, input: std::ops::Range<u32>) -> Ranking {
        let (first, input) = (Vec::from_iter(first), Vec::from_iter(input));
        Ranking { module: "a".into(), first, hot: Vec::new(), input, older: Vec::new() }
    }

    #[test]
    fn an_earlier_ranking_stands_only_for_one_that_is_nearly_the_same() {
        let (earlier, declared) = (ranking(0..2000, 2000..3000), 0..9000);
        let strays = |now: Ranking| now.strays_from(&earlier, &declared).map(|it| it.len());
        assert_eq!(strays(ranking((50..2050).rev(), 2050..2900)), Some(0));
        assert_eq!(strays(ranking((0..2000).chain(5000..5004), 2000..3010)), Some(14));
        assert_eq!(strays(ranking((0..2000).chain(5000..5005), 2000..3000)), None);
        assert_eq!(strays(ranking(0..2000, 2000..3100)), None);
        assert_eq!(strays(ranking(0..1000, 2000..3000)), None);
        assert_eq!(strays(ranking(0..2500, 2500..3000)), None);
        assert_eq!(strays(Ranking { module: "b".into(), ..earlier.clone() }), None);
    }

    #[test]
    fn a_ranking_with_a_function_twice_or_with_one_that_the_module_lacks_stands_for_none() {
        let now = ranking(0..100, 0..0);
        for extra in [7, 200] {
            assert_eq!(now.strays_from(&ranking((0..100).chain([extra]), 0..0), &(0..200)), None);
        }
    }
}
