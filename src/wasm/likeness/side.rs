//! The functions of one of two builds that are being paired.

use super::{MAX_SHARING, Traits};
use std::collections::HashMap;
use std::hash::Hash;

pub struct Function<'a> {
    pub index: u32,
    pub name: Option<&'a str>,
    /// Its name without a tool's number.
    pub stem: Option<&'a str>,
    /// A file from before there were likenesses has none.
    pub traits: Option<&'a Traits>,
}

/// A function is known by its position in these lists.
pub struct Side<'a> {
    /// By index.
    pub functions: Vec<Function<'a>>,
    /// These two are sorted, and have only functions of this side.
    pub callees: Vec<Vec<usize>>,
    pub callers: Vec<Vec<usize>>,
    /// Its position on the other side.
    pub partners: Vec<Option<usize>>,
    pub by_stem: Groups<&'a str>,
}

impl<'a> Side<'a> {
    pub fn new(functions: Vec<Function<'a>>) -> Self {
        let count = functions.len();
        let by_stem = Groups::new(functions.iter().map(|it| it.stem));
        let (callees, callers, partners) = (Vec::new(), vec![Vec::new(); count], vec![None; count]);
        let mut side = Side { functions, callees, callers, partners, by_stem };
        for caller in 0..count {
            let indices = side.traits(caller).into_iter().flat_map(|it| &it.callees);
            let mut callees = Vec::from_iter(indices.filter_map(|it| side.position(*it)));
            callees.sort_unstable();
            callees.dedup();
            callees.iter().for_each(|callee| side.callers[*callee].push(caller));
            side.callees.push(callees);
        }
        side
    }

    pub fn position(&self, index: u32) -> Option<usize> {
        // A module has every index from its first on, so it needs no search.
        let direct = index.checked_sub(self.functions.first()?.index)? as usize;
        match self.functions.get(direct) {
            Some(function) if function.index == index => Some(direct),
            _ => self.functions.binary_search_by_key(&index, |it| it.index).ok(),
        }
    }

    pub fn traits(&self, position: usize) -> Option<&'a Traits> {
        self.functions[position].traits
    }

    pub fn stem(&self, position: usize) -> Option<&'a str> {
        self.functions[position].stem
    }

    /// Those that have traits and no partner yet.
    pub fn left(&self) -> impl Iterator<Item = (usize, &'a Traits)> {
        let left = (0..self.functions.len()).filter(|it| self.partners[*it].is_none());
        left.filter_map(|position| Some((position, self.traits(position)?)))
    }
}

/// The positions of the functions that have each key.
pub struct Groups<K>(HashMap<K, Vec<usize>>);

impl<K: Hash + Eq> Groups<K> {
    pub fn new(keys: impl Iterator<Item = Option<K>>) -> Self {
        let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
        for (position, key) in keys.enumerate().filter_map(|(at, key)| Some((at, key?))) {
            groups.entry(key).or_default().push(position);
        }
        Groups(groups)
    }

    pub fn all(&self, key: Option<K>) -> &[usize] {
        key.and_then(|key| self.0.get(&key)).map_or(&[], |group| group)
    }

    pub fn only(&self, key: Option<K>) -> Option<usize> {
        <[usize; 1]>::try_from(self.all(key)).ok().map(|[only]| only)
    }
}

/// The list, unless it is so long that it points to nothing.
pub fn few(list: &[usize]) -> &[usize] {
    if list.len() <= MAX_SHARING { list } else { &[] }
}
