//! Every spelling of a module's functions and of their owners, for globs to be looked up in.

use super::index::Index;
use crate::model::{Alias, Aliases};
use crate::names::Owners;
use crate::names::{Glob, any_spelling, is_made_up, outer_of};
use crate::wasm::module::Module;
use std::borrow::Cow;
use std::collections::HashMap;

pub struct Named<'a> {
    /// The spellings of each function's own names.
    pub own: Index<'a>,
    /// Those of the owners, each with a place in `owned`.
    owners: Index<'a>,
    owned: Vec<Vec<u32>>,
    /// The names that the input lacks, which few globs are tried on.
    made_up: Vec<(String, u32)>,
}

impl<'a> Named<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let names = module.names();
        let mut owners = Owners::new(names.all().iter().map(|&(_, name)| name));
        let (mut own, mut of_owners, mut made_up) = (Vec::new(), Vec::new(), Vec::new());
        let (mut owned, mut places) = (Vec::<Vec<u32>>::new(), HashMap::new());
        for function in module.functions.clone() {
            let label = names.label(function);
            let aliases: &Aliases = owners.of(&label);
            let place = *places.entry(aliases.as_ptr()).or_insert_with(|| {
                for (at, Alias { kind, name }) in aliases.iter().enumerate() {
                    if !is_made_up(kind, name) {
                        let outer = outer_of(&aliases[..at]).unwrap_or_default();
                        spell((kind, name, outer), owned.len() as u32, &mut of_owners);
                    }
                }
                owned.push(Vec::new());
                owned.len() - 1
            });
            owned[place].push(function);
            let remark = aliases.first().filter(|alias| is_made_up(&alias.kind, &alias.name));
            made_up.extend(remark.map(|alias| (alias.name.clone(), function)));
            for other in names.others(function) {
                spell((Alias::EXPORT, &other, ""), function, &mut own);
            }
            match is_made_up("function", &label) {
                true => made_up.push((label, function)),
                false => spell(
                    ("function", &label, outer_of(aliases).unwrap_or_default()),
                    function,
                    &mut own,
                ),
            }
        }
        Named { own: Index::new(own), owners: Index::new(of_owners), owned, made_up }
    }

    /// The functions that a glob selects, in order.
    pub fn find(&self, pattern: &str) -> Vec<u32> {
        let spellings = Glob::spellings(pattern);
        let (mut found, mut places) = (self.own.find(&spellings), self.owners.find(&spellings));
        places.sort_unstable();
        places.dedup();
        found.extend(places.into_iter().flat_map(|place| &self.owned[place as usize]));
        let glob = Glob::new(pattern);
        let made_up = self.made_up.iter().take_while(|_| glob.takes_made_up());
        found.extend(made_up.filter(|(name, _)| glob.matches(name)).map(|(_, function)| function));
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn spell((kind, name, outer): (&str, &str, &str), number: u32, all: &mut Vec<(Cow<str>, u32)>) {
    any_spelling(kind, name, outer, &mut |spelling| {
        all.push((spelling.to_owned().into(), number));
        false
    });
}
