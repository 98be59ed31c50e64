//! The references of one file, as `wit/references` has them.

use crate::bindings::hints::references::references::{self, Edge, EntryPoint, Marks, Symbol};

pub use references::{Relation, Sort};

/// The index of a symbol.
pub type Id = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    sent: references::Graph,
    /// For each symbol, the last one that was said to use it.
    last_users: Vec<Option<Id>>,
}

impl Default for Graph {
    fn default() -> Self {
        let (text, symbols, edges, entry_points) = Default::default();
        Graph { sent: references::Graph { text, symbols, edges, entry_points }, last_users: vec![] }
    }
}

impl Graph {
    /// Adds a symbol that is not defined here, until [`Self::define`] says so.
    pub fn symbol(&mut self, sort: Sort, owner: Option<Id>, name: &str) -> Id {
        let references::Graph { text, symbols, .. } = &mut self.sent;
        text.push_str(name);
        symbols.push(Symbol {
            sort,
            owner,
            name: name.len() as u32,
            marks: Marks::empty(),
            slot: 0,
        });
        self.last_users.push(None);
        symbols.len() as Id - 1
    }

    pub fn define(&mut self, id: Id, is_public: bool) {
        let marks = &mut self.sent.symbols[id as usize].marks;
        *marks = *marks | Marks::DEFINED | if is_public { Marks::PUBLIC } else { Marks::empty() };
    }

    pub fn import(&mut self, library: Option<Id>, name: &str) -> Id {
        let id = self.symbol(Sort::Function, library, name);
        self.sent.symbols[id as usize].marks = Marks::IMPORTED;
        id
    }

    /// Makes a method virtual. `key` is what it has in common with those that it overrides.
    pub fn set_slot(&mut self, id: Id, key: [&[u8]; 2]) {
        let digest = key.into_iter().fold(0, zlib_rs::crc32::crc32);
        self.sent.symbols[id as usize].slot = digest.max(1);
    }

    /// A use that repeats the last one of its target is dropped.
    #[inline]
    pub fn link(&mut self, from: Id, relation: Relation, to: Id) {
        let is_use = matches!(relation, Relation::Uses | Relation::Mentions);
        let last_user = &mut self.last_users[to as usize];
        if from == to || is_use && *last_user == Some(from) {
            return;
        }
        if relation == Relation::Uses {
            *last_user = Some(from);
        }
        self.sent.edges.push(Edge { from, to, relation });
    }

    /// Whether anything was said to use it.
    pub fn is_used(&self, id: Id) -> bool {
        self.last_users[id as usize].is_some()
    }

    pub fn enter(&mut self, symbol: Id, reason: &str, is_program: bool) {
        self.sent.entry_points.push(EntryPoint { symbol, reason: reason.into(), is_program });
    }

    #[cfg(target_arch = "wasm32")]
    pub fn send(&self) {
        if !self.sent.symbols.is_empty() {
            references::set(&self.sent);
        }
    }

    /// Whether each index names a symbol, as the host demands.
    pub fn is_sound(&self) -> bool {
        let references::Graph { symbols, edges, entry_points, .. } = &self.sent;
        let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
        ends.chain(entry_points.iter().map(|it| it.symbol)).all(|id| (id as usize) < symbols.len())
            && (0..).zip(symbols).all(|(id, symbol)| symbol.owner < Some(id))
    }
}
