//! Gives the symbols of a native file the names and the owners that the functions of a Wasm module have.

use super::{generics, owners};
use crate::model::Model;

/// How the tree of a native file is to be grouped. Its decoder gives sections, and below them functions and data.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    Sections,
    Owners,
    Generics,
}

/// The names that may be mangled, in the order in which [`name_symbols`] takes their spellings.
pub fn symbols_of(model: &Model) -> impl Iterator<Item = &str> {
    let nodes = model.nodes.iter().flat_map(|section| &section.children);
    let referred = model.references.iter().map(|it| &it.symbols);
    let referred = referred.flat_map(|symbols| symbols.ids().map(|id| symbols.name(id)));
    referred.chain(model.items.iter().map(|item| item.name)).chain(nodes.map(|node| &*node.name))
}

/// `spellings` has one for each of [`symbols_of`], which is empty if that name stays.
pub fn name_symbols<'a>(
    model: &mut Model,
    mut spellings: impl Iterator<Item = &'a str>,
    grouping: Grouping,
) {
    let mut next = || spellings.next().filter(|name| !name.is_empty());
    for symbols in model.references.iter_mut().map(|it| &mut it.symbols) {
        symbols.ids().for_each(|id| _ = next().inspect(|name| symbols.rename(id, name)));
    }
    model.items.rename("symbol", |kind| next().filter(|_| kind != "section"));
    if grouping == Grouping::Owners {
        let sections = std::mem::take(&mut model.nodes);
        return model.nodes = owners::regroup_symbols(sections, |_| next().map(String::from));
    }
    for section in &mut model.nodes {
        for symbol in &mut section.children {
            next().inspect(|name| symbol.name = (*name).into());
        }
        if grouping == Grouping::Generics {
            let functions = section.children.extract_if(.., |it| it.kind == "function").collect();
            section.children.extend(generics::regroup(functions));
        }
    }
}
