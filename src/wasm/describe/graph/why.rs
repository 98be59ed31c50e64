//! The chain of references from the outside to a function.

use super::dominators::dominators;
use super::vertices::{Entry, Graph, ROOT};
use crate::model::{Item, Pairs, Problem, Value};
use crate::wasm::limits::{MAX_EXPLAINED, MAX_STEPS};
use crate::wasm::select::{Finder, no_match};
use crate::wasm::{Binary, Findings, Result, Selector};
use std::cmp::Reverse;
use std::collections::VecDeque;

/// An item for each function that matches, with its `retained` size and its `path`.
/// The path is empty if nothing keeps the function alive.
pub fn why(binary: &Binary, selector: &Selector, findings: &mut Findings) -> Result<Vec<Item>> {
    let finders: Vec<_> = binary.modules.iter().map(Finder::new).collect();
    let (mut items, mut matches) = (Vec::new(), 0);
    for (index, (module, finder)) in binary.modules.iter().zip(&finders).enumerate() {
        let mut found = finder.find(selector);
        found.sort_unstable();
        found.dedup();
        matches += found.len();
        if found.is_empty() || items.len() == MAX_EXPLAINED {
            continue;
        }
        let graph = Graph::read(module)?;
        let mut own = vec![0; graph.edges.len()];
        for (own, body) in own[1..].iter_mut().zip(module.bodies()?) {
            *own = body.as_bytes().len() as u64;
        }
        let mut retained = own.clone();
        for (vertex, parent) in dominators(&graph.edges).into_iter().rev() {
            retained[parent as usize] += retained[vertex as usize];
        }
        let sources = sources(&graph);
        let vertex = |function| graph.vertex(function).unwrap_or(ROOT) as usize;
        found.sort_by_key(|&function| Reverse(retained[vertex(function)]));
        for function in found.into_iter().take(MAX_EXPLAINED - items.len()) {
            let (vertex, mut attributes) = (vertex(function), Pairs::default());
            if binary.is_component() {
                attributes.push("module", Value::Number(index as i64));
            }
            attributes.push("function", Value::Number(function.into()));
            attributes.push("retained", Value::Count(retained[vertex]));
            attributes.push("path", Value::Path(path(&graph, &sources, vertex as u32)));
            let (name, bytes) = (module.names().label(function), Some(own[vertex]));
            items.push(Item { kind: "function".into(), name, bytes, attributes });
        }
    }
    if items.is_empty() {
        findings.push(no_match(selector, &finders));
    } else if matches > items.len() {
        findings.push(Problem::warning(format!(
            "`{selector}` matches {matches} functions, of which {MAX_EXPLAINED} are shown"
        )));
    }
    Ok(items)
}

/// For each vertex, the one before it on a shortest path.
/// Calls go before tables, which explain less: a table keeps all its functions alive.
fn sources(graph: &Graph) -> Vec<Option<u32>> {
    let mut sources = vec![None; graph.edges.len()];
    let (mut functions, mut holders) = (VecDeque::from([ROOT]), VecDeque::new());
    while let Some(from) = functions.pop_front().or_else(|| holders.pop_front()) {
        for &to in &graph.edges[from as usize] {
            if sources[to as usize].is_none() {
                sources[to as usize] = Some(from);
                if graph.holder(to).is_some() { &mut holders } else { &mut functions }
                    .push_back(to);
            }
        }
    }
    sources
}

fn path(graph: &Graph, sources: &[Option<u32>], vertex: u32) -> Vec<String> {
    let mut chain: Vec<u32> =
        std::iter::successors(Some(vertex), |&v| sources[v as usize]).collect();
    chain.reverse();
    let [ROOT, chain @ ..] = &chain[..] else { return Vec::new() };
    let mut entries = graph.edges[ROOT as usize].iter().zip(&graph.entries);
    let entry = entries.find(|(to, _)| Some(*to) == chain.first()).map(|(_, entry)| match entry {
        Entry::Export(name) => format!("export \"{name}\""),
        Entry::Import(name) => format!("import \"{name}\""),
        Entry::Start => "start".into(),
    });
    let skipped = chain.len().saturating_sub(MAX_STEPS);
    let (head, tail) = chain.split_at(chain.len().min(MAX_STEPS / 2));
    let mut steps: Vec<String> =
        entry.into_iter().chain(head.iter().map(|&v| graph.label(v))).collect();
    steps.extend((skipped > 0).then(|| format!("({skipped} more)")));
    steps.extend(tail[skipped..].iter().map(|&v| graph.label(v)));
    steps
}
