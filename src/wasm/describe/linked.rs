//! Reads the symbols of a native file as the names of a Wasm module are read.

use super::{generics, owners};
use crate::model::{Model, Node, Value, Want};
use crate::wasm::demangle::Demangler;

/// Demangles the names in what the native decoder has returned, and regroups its tree as `want`
/// and `generics` ask. That tree has sections, and below them functions and data.
pub fn name_symbols(mut model: Model, want: Want, generics: bool) -> Model {
    let demangler = Demangler::default();
    let named = model.items.unpack().map(|mut item| {
        if item.kind != "section"
            && let Some(name) = demangler.demangle(&item.name)
        {
            item.attributes.push("symbol", Value::Label(std::mem::replace(&mut item.name, name)));
        }
        item
    });
    model.items = named.collect();
    if want == Want::Owners && !generics {
        model.nodes = owners::regroup_symbols(model.nodes, &demangler);
        return model;
    }
    for section in &mut model.nodes {
        for symbol in &mut section.children {
            if let Some(name) = demangler.demangle(&symbol.name) {
                symbol.name = name;
            }
        }
        if generics {
            let is_function = |node: &mut Node| node.kind == "function";
            let functions = section.children.extract_if(.., is_function).collect();
            section.children.extend(generics::regroup(functions));
        }
    }
    model
}
