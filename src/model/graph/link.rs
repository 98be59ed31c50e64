//! Joins the references of many files by the names of their symbols.

use super::edges::ROOT;
use super::hierarchy::Hierarchy;
use super::program::Program;
use super::references::{Edge, EntryPoint, References, Relation, Sort, Symbol, Symbols};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// What the public surface of a library is called as an entry point.
const PUBLIC: &str = "public";

type Key<'a> = (Sort, Option<u32>, &'a str);

#[derive(Debug)]
pub struct Linker {
    symbols: Symbols,
    /// Each symbol that has a name across files, with the hash of its key.
    known: HashTable<(u64, u32)>,
    hasher: RandomState,
    /// For each symbol, the fewest containers around a file that defines it.
    depths: Vec<u32>,
    edges: Vec<Edge>,
    /// Each with the number of containers around the file that gave it.
    entry_points: Vec<(EntryPoint, u32)>,
}

impl Default for Linker {
    fn default() -> Self {
        let (mut symbols, known, hasher, edges, entry_points): (Symbols, _, _, _, _) =
            Default::default();
        symbols.push(Symbol::default(), "");
        Linker { symbols, known, hasher, depths: vec![u32::MAX], edges, entry_points }
    }
}

impl Linker {
    /// Whether some file has defined anything.
    pub fn has_code(&self) -> bool {
        self.symbols.list.iter().any(|symbol| symbol.is_defined)
    }

    /// Adds a file that has `depth` containers around it. Two definitions of one name become one symbol.
    pub fn add(&mut self, file: References, depth: u32) {
        let mut ids = Vec::<u32>::with_capacity(file.symbols.list.len());
        for (own, symbol) in (0..).zip(&file.symbols.list) {
            let key =
                (symbol.sort, symbol.owner.map(|it| ids[it as usize]), file.symbols.name(own));
            let is_local = symbol.is_defined && matches!(symbol.sort, Sort::Function | Sort::Table);
            let id = if is_local { self.push(key) } else { self.intern(key) };
            if symbol.is_defined {
                let linked = &mut self.symbols.list[id as usize];
                linked.is_defined = true;
                linked.is_public |= symbol.is_public;
                linked.slot = linked.slot.max(symbol.slot);
                self.depths[id as usize] = self.depths[id as usize].min(depth);
            }
            ids.push(id);
        }
        let edges = file.edges.iter().filter(|edge| edge.relation != Relation::Mentions);
        self.edges.extend(edges.map(|it| Edge {
            from: ids[it.from as usize],
            to: ids[it.to as usize],
            ..*it
        }));
        let linked = |it: EntryPoint| (EntryPoint { symbol: ids[it.symbol as usize], ..it }, depth);
        self.entry_points.extend(file.entry_points.into_iter().map(linked));
    }

    fn push(&mut self, (sort, owner, name): Key) -> u32 {
        self.depths.push(u32::MAX);
        self.symbols.push(Symbol { sort, owner, ..Symbol::default() }, name)
    }

    fn find_hashed(&self, key: Key, hash: u64) -> Option<u32> {
        let symbols = &self.symbols;
        let is_it = |id| (symbols[id].sort, symbols[id].owner, symbols.name(id)) == key;
        self.known.find(hash, |&(own, id)| own == hash && is_it(id)).map(|&(_, id)| id)
    }

    fn intern(&mut self, key: Key) -> u32 {
        let hash = self.hasher.hash_one(key);
        self.find_hashed(key, hash).unwrap_or_else(|| {
            let id = self.push(key);
            self.known.insert_unique(hash, (hash, id), |&(hash, _)| hash);
            id
        })
    }

    /// `spend` is told of the bytes that this takes beyond the files' own, and may end it for those or for the time.
    pub fn finish<E>(self, spend: &impl Fn(usize) -> Result<(), E>) -> Result<Program, E> {
        let (symbols, mut targets) = (&self.symbols, self.forwarded_types());
        let hierarchy = Hierarchy::new(symbols, &self.edges, &targets);
        for id in
            symbols.ids().filter(|&id| !symbols[id].is_defined && symbols[id].sort.is_member())
        {
            spend(0)?;
            let class = targets[symbols[id].owner.unwrap_or(ROOT) as usize];
            let mut classes = [class].into_iter().chain(hierarchy.ancestors(class));
            let declared = classes.find_map(|class| {
                let key = (symbols[id].sort, Some(class), symbols.name(id));
                self.find_hashed(key, self.hasher.hash_one(key))
                    .filter(|&it| symbols[it].is_defined)
            });
            targets[id as usize] = declared.unwrap_or(id);
        }
        let overrides = hierarchy.overrides(&self.edges, &targets, spend)?;

        let target = |id: u32| targets[id as usize];
        let owned = symbols.ids().filter_map(|id| Some((id, target(symbols[id].owner?))));
        let mut pairs = Vec::with_capacity(self.edges.len() + symbols.list.len());
        for edge in self.edges.iter().filter(|edge| edge.relation != Relation::Overrides) {
            pairs.push((edge.from, target(edge.to)));
            // A reference to an inherited member also needs the class that it names.
            let named = symbols[edge.to].owner.filter(|_| target(edge.to) != edge.to);
            pairs.extend(named.map(|class| (edge.from, target(class))));
        }
        pairs.extend(owned);
        let entry_points = self.entry_points(&targets, &hierarchy.visible());
        let members = symbols.ids().filter(|&id| symbols[id].sort.is_member() && target(id) != id);
        let inherited = members.map(|id| (id, target(id))).collect();
        Ok(Program { symbols: self.symbols, pairs, overrides, entry_points, inherited })
    }

    /// For each symbol, itself. But a type that its library does not define may have moved to another.
    fn forwarded_types(&self) -> Vec<u32> {
        let symbols = &self.symbols;
        let is_scoped = |&id: &u32| symbols[id].sort == Sort::Type && symbols[id].owner.is_some();
        let public = symbols.ids().filter(is_scoped).filter(|&id| symbols[id].is_public);
        let by_name = HashMap::from_iter(public.rev().map(|id| (symbols.name(id), id)));
        let moved = |id: u32| by_name.get(symbols.name(id)).filter(|_| !symbols[id].is_defined);
        let target = |id| Some(id).filter(is_scoped).and_then(moved).copied().unwrap_or(id);
        symbols.ids().map(target).collect()
    }

    /// A program inside a container does not speak for the classes around it, nor does one with libraries for
    /// code without them. Such code is a library, and all that is public in it is an entry point.
    fn entry_points(&self, targets: &[u32], is_visible: &[bool]) -> Vec<EntryPoint> {
        let (symbols, mut all, mut programs) = (&self.symbols, Vec::new(), [u32::MAX; 2]);
        let world = |id| usize::from(symbols.library_of(id).is_some());
        for (entry, depth) in &self.entry_points {
            let symbol = targets[entry.symbol as usize];
            if symbols[symbol].is_defined {
                let outermost = &mut programs[world(symbol)];
                *outermost = if entry.is_program { *depth.min(outermost) } else { *outermost };
                all.push(EntryPoint { symbol, ..entry.clone() });
            }
        }
        let public = symbols.ids().filter(|&id| {
            symbols[id].is_public
                && symbols.type_of(id).is_none_or(|class| is_visible[class as usize])
                && self.depths[id as usize] < programs[world(id)]
        });
        all.extend(public.map(|symbol| EntryPoint {
            symbol,
            reason: PUBLIC.into(),
            is_program: false,
        }));
        all
    }
}
