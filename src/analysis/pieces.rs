//! Finds the files that a container has only in pieces: `a.split0`, `a.split1` and so on for `a`.

use crate::sandbox::Entry;
use std::collections::{HashMap, HashSet};

const FIRST: &str = ".split0";
const ENDING: &str = ".split";

/// The entries of a container that are pieces of other files.
#[derive(Default)]
pub struct Pieces {
    /// The index of the first entry that stands for a whole file. They follow the container's own.
    first_whole: usize,
    wholes: Vec<Vec<usize>>,
    all: HashSet<usize>,
}

impl Pieces {
    /// Adds an entry for each file that has several pieces, and is not there itself.
    pub fn join(entries: &mut Vec<Entry>) -> Self {
        let mut pieces = Pieces { first_whole: entries.len(), ..Pieces::default() };
        if !entries.iter().any(|entry| entry.path.ends_with(FIRST)) {
            return pieces;
        }
        let by_path: HashMap<&str, usize> = entries.iter().map(|e| &*e.path).zip(0..).collect();
        let mut wholes = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let path = entry.path.strip_suffix(FIRST);
            let is_new =
                |path: &&str| !by_path.contains_key(path) && by_path[&*entry.path] == index;
            let Some(path) = path.filter(is_new) else { continue };
            let piece = |number| by_path.get(&*format!("{path}{ENDING}{number}")).copied();
            let own = Vec::from_iter((0_usize..).map_while(piece));
            if own.len() > 1 {
                let sum = |of: fn(&Entry) -> u64| {
                    own.iter().map(|&piece| of(&entries[piece])).fold(0, u64::saturating_add)
                };
                let (stored, size) = (sum(|e| e.stored), sum(|e| e.size.unwrap_or(e.stored)));
                wholes.push(Entry {
                    path: path.into(),
                    offset: 0,
                    stored,
                    size: Some(size),
                    packing: 1,
                });
                pieces.all.extend(&own);
                pieces.wholes.push(own);
            }
        }
        entries.extend(wholes);
        pieces
    }

    /// How many entries are the container's own.
    pub fn own_entries(&self) -> usize {
        self.first_whole
    }

    /// The pieces of an entry in their order, which only a whole file has.
    pub fn of(&self, index: usize) -> &[usize] {
        index.checked_sub(self.first_whole).map_or(&[], |whole| &self.wholes[whole])
    }

    pub fn contains(&self, index: usize) -> bool {
        self.all.contains(&index)
    }

    pub fn is_empty(&self) -> bool {
        self.wholes.is_empty()
    }
}
