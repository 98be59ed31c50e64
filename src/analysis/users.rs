//! Finds the items of a list that refer to what the user searches for.

use crate::model::graph::{References, Sort};
use crate::model::{Item, Items, Value};
use std::collections::HashMap;

/// Keeps the items of a file that are users in these pairs of [`References::uses`], and tells each the first thing that
/// it uses. A type counts as a user of what its members use in other types. An import counts as a use of itself.
pub fn keep_users(items: &mut Items, file: &References, pairs: &[(u32, u32)]) {
    if pairs.is_empty() {
        return *items = Items::default();
    }
    let (symbols, mut first_uses) = (&file.symbols, HashMap::new());
    for &(used, user) in pairs {
        let class = symbols.type_of(user).filter(|&class| symbols.type_of(used) != Some(class));
        let import = symbols[used].is_imported.then_some(used);
        let own = Some(user).filter(|&id| symbols[id].sort != Sort::Type);
        [own, class, import]
            .into_iter()
            .flatten()
            .for_each(|id| _ = first_uses.entry(id).or_insert(used));
    }
    // A function may lack its name here, and any others of one name are told apart by their order.
    let key = |id: u32| match symbols[id].sort {
        _ if symbols[id].is_imported => ("import", symbols.qualified(id)),
        Sort::Function => ("function", "".into()),
        sort => (sort.kind(), symbols.qualified(id)),
    };
    let mut namesakes =
        HashMap::<_, _>::from_iter(first_uses.keys().map(|&id| (key(id), Vec::new())));
    for id in symbols.ids().rev().filter(|&id| symbols[id].is_defined || symbols[id].is_imported) {
        namesakes.get_mut(&key(id)).into_iter().for_each(|ids| ids.push(id));
    }
    let mut used = Vec::new();
    items.retain(|item| {
        let key = match item.kind {
            "function" => ("function", String::new()),
            "import" => ("import", item.name.into()),
            "class" | "type" => ("type", item.name.into()),
            "method" => ("method", item.name.replacen("::", ".", 1)),
            "field" => ("field", item.name.replacen("::", ".", 1)),
            _ => return false,
        };
        let id = namesakes.get_mut(&(key.0, key.1.into())).and_then(Vec::pop);
        let found = id.and_then(|id| first_uses.get(&id));
        used.extend(found.copied());
        found.is_some()
    });
    let tell = |(mut item, used): (Item, u32)| {
        item.attributes.0.retain(|(key, _)| key != "uses");
        item.attributes.push("uses", Value::Label(symbols.qualified(used).into()));
        item
    };
    *items = std::mem::take(items).unpack().zip(used).map(tell).collect();
}
