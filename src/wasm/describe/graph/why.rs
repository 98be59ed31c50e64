//! The chains of references from the outside to some functions.

use super::read::Graph;
use super::symbols::select;
use crate::model::graph::{Explain, Paths, Why, dominators};
use crate::model::{Item, Model, Pairs, Signal, Value};
use crate::wasm::limits::MAX_EXPLAINED;
use crate::wasm::select::{Finder, no_match};
use crate::wasm::{Binary, Result, Selector};
use std::cmp::Reverse;

/// Adds the ways into what matches in each module. The largest functions also get an item, with their `retained`
/// size and their `path`. The path is empty if nothing keeps the function alive.
pub fn why(
    binary: &Binary,
    selector: &Selector,
    roots: &[String],
    model: &mut Model,
) -> Result<()> {
    let finders: Vec<_> = binary.modules.iter().map(Finder::new).collect();
    for (index, (module, finder)) in binary.modules.iter().zip(&finders).enumerate() {
        let mut selected =
            [vec![false], select(module, finder, std::slice::from_ref(selector))?].concat();
        let mut found = Vec::from_iter((0..selected.len()).filter(|&vertex| selected[vertex]));
        if found.is_empty() {
            continue;
        }
        let graph = Graph::read(module, roots)?;
        let mut own = vec![0; graph.edges.vertices()];
        selected.resize(own.len(), false);
        for (own, body) in
            own[module.functions.start as usize + 1..].iter_mut().zip(module.bodies()?)
        {
            *own = body.as_bytes().len() as u64;
        }
        model.whys.push(Why {
            entry: binary.is_component().then(|| format!("module {index}")),
            name: if let [only] = found[..] {
                graph.label(only as u32)
            } else {
                selector.to_string()
            },
            kind: "function".into(),
            count: found.len() as u64,
            ..Why::of(&graph, &selected, &own)
        });

        let (mut retained, paths) = (own.clone(), Paths::new(&graph, |_| false));
        for (vertex, parent) in dominators(&graph.edges).into_iter().rev() {
            retained[parent as usize] += retained[vertex as usize];
        }
        found.sort_by_key(|&vertex| Reverse(retained[vertex]));
        for vertex in found.into_iter().take(MAX_EXPLAINED - model.items.len()) {
            let mut attributes = Pairs::default();
            if binary.is_component() {
                attributes.push("module", Value::Number(index as i64));
            }
            attributes.push("function", Value::Number(vertex as i64 - 1));
            attributes.push("retained", Value::Count(retained[vertex]));
            let way = paths.to(&graph, vertex as u32);
            attributes.push("path", Value::Path(way.map(|it| it.names()).unwrap_or_default()));
            let (name, bytes) = (graph.label(vertex as u32), Some(own[vertex]));
            model.items.push(Item { kind: "function".into(), name, bytes, attributes });
        }
    }
    if model.whys.is_empty() {
        model.facts.push(Signal::Miss.key(), Value::Label(no_match(selector, &finders).message));
    }
    Ok(())
}
