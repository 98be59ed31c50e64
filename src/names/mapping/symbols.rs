//! Puts the original names into the symbols of a graph.

use super::file::Mapping;
use super::members::{Fit, Stored};
use crate::model::graph::{Program, Sort, Symbol, Symbols};
use std::collections::{BTreeMap, HashMap};

/// The original name of each member that code names with a class which only inherits it, by those two obfuscated
/// names. A mapping lists a member only under the class that declares it.
pub type Inherited = HashMap<[String; 2], String>;

fn key(symbols: &Symbols, member: u32) -> Option<[String; 2]> {
    let class = symbols.type_of(member).filter(|&class| class != member)?;
    Some([class, member].map(|id| symbols.name(id).into()))
}

impl Mapping {
    pub fn restore_program(&self, Program { symbols, inherited, .. }: &mut Program) -> Inherited {
        let keys = Vec::from_iter(inherited.iter().map(|&(named, _)| key(symbols, named)));
        self.restore_symbols(symbols);
        let rename = |(key, &(named, declared)): (Option<[String; 2]>, &(u32, u32))| {
            let name = symbols.name(declared).to_owned();
            symbols.rename(named, &name);
            Some((key?, name))
        };
        keys.into_iter().zip(&*inherited).filter_map(rename).collect()
    }

    /// Restores the symbols of one file, with what is known of the whole program.
    pub fn restore_file(&self, symbols: &mut Symbols, inherited: &Inherited) {
        let known = symbols.ids().filter_map(|id| Some((id, inherited.get(&key(symbols, id)?)?)));
        let known = Vec::from_iter(known);
        self.restore_symbols(symbols);
        known.into_iter().for_each(|(id, name)| symbols.rename(id, name));
    }

    /// A member that was moved goes back to its own class, as its node does. Symbols in a library are not Java's.
    fn restore_symbols(&self, symbols: &mut Symbols) {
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
