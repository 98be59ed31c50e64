//! Which type extends which, and so which method a virtual call may lead to.

use super::edges::Edges;
use super::references::{Edge, Relation, Sort, Symbols};
use foldhash::HashSet;

/// No real type has so many. A type that does is taken to have a supertype outside the input.
const MAX_ANCESTORS: usize = 256;

/// A method that is reached once its class is, and once `base` is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Override {
    pub class: u32,
    pub method: u32,
    /// `None` if that may happen outside the input.
    pub base: Option<u32>,
}

#[derive(Debug)]
pub struct Overrides {
    pub list: Vec<Override>,
    /// For each symbol, the first method of its class that has its slot. That one stands for all as a `base`.
    pub bases: Vec<u32>,
}

pub struct Hierarchy<'a> {
    symbols: &'a Symbols,
    supertypes: Edges,
    /// The virtual methods of each type, in the order of their slots.
    methods: Edges,
}

impl<'a> Hierarchy<'a> {
    /// `targets` has the definition that each symbol stands for.
    pub fn new(symbols: &'a Symbols, edges: &[Edge], targets: &[u32]) -> Self {
        let (count, mut seen) = (symbols.list.len(), HashSet::default());
        let extends = edges.iter().filter(|edge| edge.relation == Relation::Extends);
        let extends = extends.map(|edge| (edge.from, targets[edge.to as usize]));
        let extends = Vec::from_iter(extends.filter(|&pair| seen.insert(pair)));
        let mut methods = Vec::from_iter(symbols.ids().filter(|&id| symbols[id].slot != 0));
        methods.sort_by_key(|&id| symbols[id].slot);
        let methods = methods.iter().filter_map(|&id| Some((symbols[id].owner?, id)));
        let (supertypes, methods) =
            (Edges::new(count, extends.iter().copied()), Edges::new(count, methods));
        Hierarchy { symbols, supertypes, methods }
    }

    /// The superclasses come before the interfaces.
    pub fn ancestors(&self, class: u32) -> Vec<u32> {
        let direct = |class| self.supertypes.of(class).iter().take(MAX_ANCESTORS).rev();
        let (mut found, mut open) = (Vec::new(), Vec::from_iter(direct(class).copied()));
        while let Some(next) = open.pop().filter(|_| found.len() < MAX_ANCESTORS) {
            if !found.contains(&next) {
                found.push(next);
                open.extend(direct(next));
            }
        }
        found
    }

    /// For each type, whether other code can use its public members: it is public, or a public type inherits them.
    pub fn visible(&self) -> Vec<bool> {
        let mut is_visible = vec![false; self.symbols.list.len()];
        let mut open = Vec::from_iter(self.symbols.ids().filter(|&id| self.symbols[id].is_public));
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut is_visible[id as usize], true) {
                open.extend(self.supertypes.of(id));
            }
        }
        is_visible
    }

    /// The methods of a class that have this slot.
    fn in_slot(&self, class: u32, slot: u32) -> &[u32] {
        let methods = self.methods.of(class);
        let rest = &methods[methods.partition_point(|&id| self.symbols[id].slot < slot)..];
        &rest[..rest.partition_point(|&id| self.symbols[id].slot == slot)]
    }

    pub fn overrides<E>(
        &self,
        edges: &[Edge],
        targets: &[u32],
        spend: &impl Fn(usize) -> Result<(), E>,
    ) -> Result<Overrides, E> {
        let symbols = self.symbols;
        let (mut list, mut bases) = (Vec::new(), Vec::from_iter(symbols.ids()));
        let (mut is_exposed, mut inherited) = (vec![false; bases.len()], HashSet::default());
        for class in symbols.ids().filter(|&id| symbols[id].sort == Sort::Type) {
            let (ancestors, before) = (self.ancestors(class), list.len());
            for &method in self.methods.of(class) {
                let slot = symbols[method].slot;
                bases[method as usize] = self.in_slot(class, slot)[0];
                let overridden = ancestors.iter().filter_map(|&it| self.in_slot(it, slot).first());
                list.extend(overridden.map(|&base| Override { class, method, base: Some(base) }));
            }
            if ancestors.len() == MAX_ANCESTORS
                || ancestors.iter().any(|&it| !symbols[it].is_defined)
            {
                ancestors.iter().chain([&class]).for_each(|&it| is_exposed[it as usize] = true);
            }
            list.extend(self.inherited(class, &ancestors).filter(|it| inherited.insert(*it)));
            spend(size_of_val(&list[before..]))?;
        }
        for class in symbols.ids().filter(|&id| is_exposed[id as usize]) {
            let public = self.methods.of(class).iter().filter(|&&id| symbols[id].is_public);
            list.extend(public.map(|&method| Override { class, method, base: None }));
        }
        for edge in edges.iter().filter(|edge| edge.relation == Relation::Overrides) {
            let [method, base] = [edge.from, edge.to].map(|id| targets[id as usize]);
            let base = symbols[base].is_defined.then(|| bases[base as usize]);
            list.extend(symbols[method].owner.map(|class| Override { class, method, base }));
        }
        Ok(Overrides { list, bases })
    }

    /// A class may implement a method of one supertype by a method that it inherits from another.
    fn inherited(&self, class: u32, ancestors: &[u32]) -> impl Iterator<Item = Override> {
        let later = self.supertypes.of(class).get(1);
        let at = ancestors.iter().position(|it| Some(it) == later).unwrap_or(ancestors.len());
        let slot = move |method: u32| self.symbols[method].slot;
        let declared = ancestors[at..].iter().flat_map(|&it| self.methods.of(it).iter().copied());
        let lacking = declared.filter(move |&base| self.in_slot(class, slot(base)).is_empty());
        lacking.flat_map(move |other| {
            let first = move |class| self.in_slot(class, slot(other)).first().copied();
            let own = self.symbols[other].owner.unwrap_or(class);
            // Either of the two may be the one with the code, since interfaces can have code too.
            ancestors.iter().filter(move |&&it| it != own).flat_map(move |&class| {
                let there = self.in_slot(class, slot(other)).iter();
                let there = there.map(move |&method| Override { class, method, base: first(own) });
                let back = first(class).map(|base| Override {
                    class: own,
                    method: other,
                    base: Some(base),
                });
                there.chain(back)
            })
        })
    }
}
