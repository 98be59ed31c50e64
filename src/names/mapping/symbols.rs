//! Puts the original names into the symbols of a graph.

use super::file::Mapping;
use super::members::{Fit, Stored};
use crate::model::graph::{Sort, Symbol, Symbols};
use std::collections::{BTreeMap, HashMap};

impl Mapping {
    /// A member that was moved goes back to its own class, as its node does. Symbols in a library are not Java's.
    pub fn restore_symbols(&self, symbols: &mut Symbols) {
        let is_java = |&id: &u32| symbols.library_of(id).is_none();
        let (mut classes, mut groups) = (HashMap::new(), BTreeMap::<_, Vec<u32>>::new());
        for (id, class) in
            symbols.ids().filter(is_java).filter_map(|id| Some((id, symbols.type_of(id)?)))
        {
            match id == class {
                true => _ = classes.insert(self.type_name(symbols.name(id)), id),
                // The mapping is matched against all that a class declares, without what is only referred to.
                false => groups.entry((class, symbols[id].is_defined)).or_default().push(id),
            }
        }
        for ((class, _), members) in groups {
            let stored =
                Vec::from_iter(members.iter().map(|&id| Stored::of_node(symbols.name(id))));
            let restored = self.members(symbols.name(class), &stored, &mut Fit::default());
            for (id, restored) in members.into_iter().zip(restored) {
                symbols.rename(id, &restored.spelled);
                if let Some(origin) = restored.origin {
                    let new =
                        || symbols.push(Symbol { sort: Sort::Type, ..Symbol::default() }, origin);
                    let origin = *classes.entry(origin.into()).or_insert_with(new);
                    symbols.list[id as usize].owner = Some(origin);
                }
            }
        }
        classes.into_iter().for_each(|(name, id)| symbols.rename(id, &name));
    }
}
