//! How the code of an earlier build comes to refer to what is new.

use super::edges::ROOT;
use super::program::Graph;
use super::references::Sort;
use super::ways::{Explain, Paths};
use crate::model::outline::{Outline, Row, walk};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::hash::BuildHasher;

const MAX_STEPS: usize = 8;
/// The chain of something that is not reached.
const NOWHERE: &str = "nowhere that is seen: it is not reached";

/// The types, members and functions of a tree, by the digests of their qualified names. Each has a number.
#[derive(Default)]
pub struct Names {
    numbers: HashMap<u64, usize>,
    hasher: RandomState,
    pub has_functions: bool,
}

impl Names {
    /// `number` is asked for each row, in order. It says which number the row gets, or that it is left out.
    pub fn of<T: Outline>(root: &T, mut number: impl FnMut(&Row<T>) -> Option<usize>) -> Self {
        let mut names = Names::default();
        let Ok(()) = walk(root, &mut |row| {
            let kind = row.node.label().0;
            if let Some(number) =
                number(&row).filter(|_| matches!(kind, "type" | "method" | "field" | "function"))
            {
                names.numbers.insert(names.hasher.hash_one(&*row.name.qualified()), number);
                names.has_functions |= kind == "function";
            }
            Ok::<(), Infallible>(())
        });
        names
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    fn get(&self, name: &str) -> Option<usize> {
        self.numbers.get(&self.hasher.hash_one(name)).copied()
    }
}

impl Graph {
    /// For each of the `count` numbers in `new`, the shortest chain of references to a name with that number. It starts
    /// at a name in `old`, as near to an entry point as can be. Failing that, it starts at an entry point, or last at a table.
    pub fn origins(&self, old: &Names, new: &Names, count: usize) -> Vec<Vec<String>> {
        let symbols = &self.symbols;
        let look_up = |id: u32| {
            let name = symbols[id].is_defined.then(|| symbols.qualified(id));
            name.map_or((false, None), |name| (old.get(&name).is_some(), new.get(&name)))
        };
        let (is_old, numbers): (Vec<_>, Vec<_>) = symbols.ids().map(look_up).unzip();
        let is_start = |id: u32| is_old[id as usize] || symbols[id].sort == Sort::Table;
        let unreached = symbols.ids().filter(|&id| !self.is_reached[id as usize]);
        let all = Paths::new(self, |_| false).order.into_iter().chain(unreached);
        let (code, tables): (Vec<_>, Vec<_>) =
            all.filter(|&id| id != ROOT && is_start(id)).partition(|&id| is_old[id as usize]);

        let (mut sources, mut chains) = (vec![None; numbers.len()], vec![Vec::new(); count]);
        for mut open in [code, vec![ROOT], tables].map(VecDeque::from) {
            while let Some(from) = open.pop_front() {
                for &to in self.edges.of(from) {
                    if is_start(to) || sources[to as usize].is_some() {
                        continue;
                    }
                    sources[to as usize] = Some(from);
                    open.push_back(to);
                    if let Some(number) = numbers[to as usize].filter(|&it| chains[it].is_empty()) {
                        chains[number] = self.chain(&sources, to);
                    }
                }
            }
        }
        for &number in numbers.iter().flatten() {
            if chains[number].is_empty() {
                chains[number].push(NOWHERE.into());
            }
        }
        chains
    }

    fn chain(&self, sources: &[Option<u32>], last: u32) -> Vec<String> {
        let mut ids = Vec::from_iter(std::iter::successors(Some(last), |&id| sources[id as usize]));
        ids.reverse();
        let label = |&id: &u32| match id {
            ROOT => format!("entry point: {}", self.entry(ids[1])),
            _ => self.label(id),
        };
        let (head, rest) = ids.split_at(ids.len().min(MAX_STEPS / 2));
        let (skipped, tail) = rest.split_at(rest.len().saturating_sub(MAX_STEPS / 2));
        let gap = (!skipped.is_empty()).then(|| format!("({} more)", skipped.len()));
        head.iter().map(label).chain(gap).chain(tail.iter().map(label)).collect()
    }
}
