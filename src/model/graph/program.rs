//! The code of all the files of an input, and what its entry points reach.

use super::edges::{Edges, ROOT};
use super::hierarchy::{Override, Overrides};
use super::references::{EntryPoint, Sort, Symbols};
use super::ways::Explain;
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The symbol 0 is [`ROOT`]. Symbols and entry points may still be added.
pub struct Program {
    pub symbols: Symbols,
    pub entry_points: Vec<EntryPoint>,
    /// Each member that is named with a type which does not declare it, and the member that it stands for.
    pub inherited: Vec<(u32, u32)>,
    pub(super) pairs: Vec<(u32, u32)>,
    pub(super) overrides: Overrides,
}

#[derive(Debug)]
pub struct Graph {
    pub symbols: Symbols,
    pub inherited: Vec<(u32, u32)>,
    pub(super) edges: Edges,
    pub(super) is_reached: Vec<bool>,
    /// The first reason for each entry point.
    reasons: HashMap<u32, Cow<'static, str>>,
    /// For each method that a virtual call reaches, the `base` of its [`Override`].
    overridden: HashMap<u32, Option<u32>>,
}

impl Program {
    /// An override needs both its class and a call, which one edge cannot say. It gets an edge from its class, if both
    /// are reached. Whatever a graph with that edge loses with a symbol, the program loses too.
    pub fn reach(self) -> Graph {
        let Program { symbols, entry_points, inherited, mut pairs, overrides } = self;
        let (count, mut reasons) = (symbols.list.len(), HashMap::default());
        for EntryPoint { symbol, reason, .. } in entry_points {
            pairs.push((ROOT, symbol));
            reasons.entry(symbol).or_insert(reason);
        }
        let direct = Edges::new(count, pairs.iter().copied());
        let numbered = || (0..overrides.list.len() as u32).zip(&overrides.list);
        let by_class = Edges::new(count, numbered().map(|(at, it)| (it.class, at)));
        let by_base = Edges::new(count, numbered().filter_map(|(at, it)| Some((it.base?, at))));

        let [mut is_reached, mut is_called] = [(); 2].map(|()| vec![false; count]);
        let (mut open, mut overridden) = (vec![ROOT], HashMap::default());
        while let Some(id) = open.pop() {
            if std::mem::replace(&mut is_reached[id as usize], true) {
                continue;
            }
            open.extend(direct.of(id).iter().filter(|&&to| !is_reached[to as usize]));
            let base = overrides.bases.get(id as usize).copied().unwrap_or(id);
            let is_new = !std::mem::replace(&mut is_called[base as usize], true);
            for &at in by_class.of(id).iter().chain(if is_new { by_base.of(base) } else { &[] }) {
                let Override { class, method, base } = overrides.list[at as usize];
                if is_reached[class as usize] && base.is_none_or(|base| is_called[base as usize]) {
                    overridden.entry(method).or_insert_with(|| {
                        pairs.push((class, method));
                        open.push(method);
                        base
                    });
                }
            }
        }
        drop(direct);
        Graph {
            edges: Edges::new(count, pairs.iter().copied()),
            symbols,
            inherited,
            is_reached,
            reasons,
            overridden,
        }
    }
}

impl Graph {
    /// For each reason, how many types or functions it gives an entry point.
    pub fn entry_points(&self) -> BTreeMap<String, u64> {
        let owner = |id| self.symbols.type_of(id).unwrap_or(id);
        let mut all =
            Vec::from_iter(self.reasons.iter().map(|(&id, reason)| (&**reason, owner(id))));
        all.sort_unstable();
        all.dedup();
        all.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0.into(), same.len() as u64)).collect()
    }
}

impl Explain for Graph {
    fn edges(&self) -> &Edges {
        &self.edges
    }

    fn label(&self, id: u32) -> String {
        self.symbols.qualified(id).into()
    }

    fn entry(&self, id: u32) -> String {
        self.reasons.get(&id).map(Cow::to_string).unwrap_or_default()
    }

    fn note(&self, from: u32, to: u32) -> Option<String> {
        let base = self.overridden.get(&to).filter(|_| self.symbols[from].sort == Sort::Type)?;
        Some(match base {
            Some(base) => format!("overrides {}", self.label(*base)),
            None => "code outside the input may call it".into(),
        })
    }

    fn is_vague(&self, id: u32) -> bool {
        self.symbols[id].sort == Sort::Table
    }

    fn families(&self, id: u32) -> [Cow<'_, str>; 2] {
        let class = self.symbols.name(self.symbols.type_of(id).unwrap_or(id));
        [class.rsplit_once('.').map_or("", |(package, _)| package).into(), class.into()]
    }
}
