//! Finds the items of a list that refer to what the user searches for.

use crate::model::graph::{References, Sort};
use crate::model::{Item, Items, Value};
use std::collections::HashMap;

/// Keeps the items of a file that are users in these pairs of [`References::uses`], and tells each the first thing that
/// it uses. A type counts as a user of what its members use in other types. An import counts as a use of itself.
pub fn keep_users(items: &mut Items, file: &References, pairs: &[(u32, u32)]) {
    let (symbols, mut by_id, mut by_name) = (&file.symbols, HashMap::new(), HashMap::new());
    for &(used, user) in pairs {
        let class = symbols.type_of(user).filter(|&class| symbols.type_of(used) != Some(class));
        let import = symbols[used].is_imported.then_some(used);
        by_id.entry(user).or_insert(used);
        for id in [Some(user).filter(|&id| symbols[id].sort.is_member()), class, import]
            .into_iter()
            .flatten()
        {
            by_name.entry((symbols[id].sort, symbols.qualified(id))).or_insert(used);
        }
    }
    // Several functions may have one name, so they are told apart by their order.
    let mut functions =
        symbols.ids().filter(|&id| symbols[id].sort == Sort::Function && symbols[id].is_defined);
    let mut used = Vec::new();
    items.retain(|item| {
        let named = |sort, name: &str| by_name.get(&(sort, name.to_owned().into()));
        let found = match item.kind {
            _ if pairs.is_empty() => None,
            "function" => functions.next().and_then(|id| by_id.get(&id)),
            "import" => named(Sort::Function, item.name),
            "class" | "type" => named(Sort::Type, item.name),
            "method" => named(Sort::Method, &item.name.replacen("::", ".", 1)),
            "field" => named(Sort::Field, &item.name.replacen("::", ".", 1)),
            _ => None,
        };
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
