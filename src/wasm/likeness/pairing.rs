//! Pairs the functions of two builds: first those that are sure, and then the likeliest of the rest.

use super::names::Stems;
use super::side::{Function, Groups, Side, few};
use super::{Confidence, Earlier, TWIN, Traits};
use std::borrow::Cow;
use std::collections::VecDeque;

/// Two smaller functions may well have one shape by chance.
const MIN_TELLING_BYTES: u32 = 16;

pub struct Pairing<'a> {
    /// In the order of [`Self::old`].
    pub earlier: &'a [Earlier<'a>],
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub new_by_shape: Groups<u64>,
    confidence: Vec<Confidence>,
}

impl<'a> Pairing<'a> {
    /// `earlier` is sorted by index. The other lists are of a module's functions, from the index `first` on.
    pub fn new(
        earlier: &'a [Earlier],
        traits: &'a [Traits],
        names: &'a [Option<Cow<str>>],
        first: u32,
    ) -> Self {
        let stems = Stems::among(names.iter().filter_map(Option::as_deref));
        let function = |index, name: Option<&'a str>, traits| Function {
            index,
            name,
            stem: name.map(|it| stems.of(it)),
            traits,
        };
        let old = earlier
            .iter()
            .map(|it| function(it.function, it.name, it.likeness.map(|it| &it.traits)));
        let new = (first..).zip(traits).enumerate();
        let new = new.map(|(at, (index, traits))| {
            function(index, names.get(at).and_then(Option::as_deref), Some(traits))
        });
        Pairing {
            earlier,
            old: Side::new(old.collect()),
            new: Side::new(new.collect()),
            new_by_shape: Groups::new(traits.iter().map(|it| Some(it.shape))),
            confidence: vec![Confidence::Guess; earlier.len()],
        }
    }

    /// For each earlier function, its position among those of the module.
    pub fn run(mut self, least: Confidence) -> Vec<Option<(usize, Confidence)>> {
        self.pair_the_sure();
        self.pair_in_rounds(least);
        let pairs = self.old.partners.iter().zip(self.confidence);
        pairs.map(|(new, confidence)| Some(((*new)?, confidence))).collect()
    }

    fn pair_the_sure(&mut self) {
        let by_name = |old: usize| {
            let Function { name, stem, traits, .. } = self.old.functions[old];
            // Namesakes may have swapped their numbers, so their code decides where it is known.
            let only = |side: &Side| match (side.by_stem.all(stem), traits) {
                ([_, _, ..], Some(_)) => None,
                (group, _) => {
                    let mut named =
                        few(group).iter().filter(|it| side.functions[**it].name == name);
                    named.next().filter(|_| named.next().is_none()).copied()
                }
            };
            only(&self.old).zip(only(&self.new))
        };
        let by_shape = |old: usize| {
            let likeness = self.earlier[old].likeness?;
            let is_telling = likeness.rival != TWIN && likeness.bytes() >= MIN_TELLING_BYTES;
            Some((old, self.new_by_shape.only(is_telling.then_some(likeness.traits.shape))?))
        };
        let all = || 0..self.earlier.len();
        let pairs = all().filter_map(by_name).chain(all().filter_map(by_shape)).collect();
        self.join(pairs, Confidence::Sure);
    }

    /// Whether both are free, and their names allow it. A function may have been renamed, but that is never sure.
    pub fn may_join(&self, old: usize, new: usize, confidence: Confidence) -> bool {
        let is_free = self.old.partners[old].is_none() && self.new.partners[new].is_none();
        let (before, now) = (self.old.stem(old), self.new.stem(new));
        let are_unused =
            || self.new.by_stem.all(before).is_empty() && self.old.by_stem.all(now).is_empty();
        is_free
            && (before == now
                || (before.zip(now).is_none() || confidence == Confidence::Likely) && are_unused())
    }

    /// Makes these pairs in turn. Where a pair is unchanged, the unchanged functions that it calls in one place are a pair too.
    pub fn join(&mut self, mut queue: VecDeque<(usize, usize)>, confidence: Confidence) {
        while let Some((old, new)) = queue.pop_front() {
            if !self.may_join(old, new, confidence) {
                continue;
            }
            (self.old.partners[old], self.new.partners[new]) = (Some(new), Some(old));
            self.confidence[old] = confidence;
            let Some((before, now)) = self.unchanged(old, new) else { continue };
            let calls = before.callees.iter().zip(&now.callees);
            let callees =
                calls.filter_map(|(old, new)| self.old.position(*old).zip(self.new.position(*new)));
            queue.extend(callees.filter(|&(old, new)| {
                self.old.partners[old].is_none() && self.unchanged(old, new).is_some()
            }));
        }
    }

    fn unchanged(&self, old: usize, new: usize) -> Option<(&'a Traits, &'a Traits)> {
        self.old
            .traits(old)
            .zip(self.new.traits(new))
            .filter(|(before, now)| before.has_code_of(now))
    }
}
