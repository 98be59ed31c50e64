//! The graph of a module in the form that every reader gives.

use super::read::{Graph, imported_functions};
use crate::model::graph::{
    Edge, EntryPoint, Explain, ROOT, References, Relation, Sort, Symbol, Symbols,
};
use crate::names::Search;
use crate::wasm::module::Module;
use crate::wasm::select::Finder;
use crate::wasm::{Binary, Result, Selector};

/// Adds the imported functions, and gives the symbol of each.
fn add_imports(module: &Module, symbols: &mut Symbols) -> Result<Vec<u32>> {
    let add = |import: wasmparser::Import| {
        let owner =
            Some(symbols.push(Symbol { sort: Sort::Library, ..Symbol::default() }, import.module));
        symbols.push(
            Symbol { sort: Sort::Function, owner, is_imported: true, ..Symbol::default() },
            import.name,
        )
    };
    Ok(imported_functions(module)?.into_iter().map(add).collect())
}

/// For each function, whether a selector takes it. An import answers to its name and to that of its module.
pub(super) fn select(
    module: &Module,
    finder: &Finder,
    selectors: &[Selector],
) -> Result<Vec<bool>> {
    let mut symbols = Symbols::default();
    let imports = add_imports(module, &mut symbols)?;
    let globs =
        selectors.iter().filter(|it| matches!(it, Selector::Glob(_))).map(Selector::to_string);
    let named = Search::new(&Vec::from_iter(globs)).select(&symbols);
    let mut selected = Vec::from_iter(imports.into_iter().map(|id| named[id as usize]));
    selected.resize(module.functions.end as usize, false);
    selectors.iter().flat_map(|it| finder.find(it)).for_each(|it| selected[it as usize] = true);
    Ok(selected)
}

/// With `uses`, it has only the edges to what those globs select, and only their ends have names.
pub fn references(binary: &Binary, uses: &[String]) -> Result<References> {
    let selectors = Vec::from_iter(uses.iter().cloned().map(Selector::Glob));
    let (mut all, mut selected) = (References::default(), Vec::new());
    for module in &binary.modules {
        let wanted = select(module, &Finder::new(module), &selectors)?;
        let is_wanted =
            |vertex: u32| uses.is_empty() || wanted.get(vertex as usize - 1) == Some(&true);
        let graph = (uses.is_empty() || wanted.contains(&true))
            .then(|| Graph::read(module, &[]))
            .transpose()?;
        let vertices =
            graph.as_ref().map_or(module.functions.end + 1, |it| it.edges.vertices() as u32);
        let mut ids = [vec![ROOT], add_imports(module, &mut all.symbols)?].concat();
        for vertex in module.functions.start + 1..vertices {
            let has_edge = |graph: &&Graph| {
                is_wanted(vertex) || graph.edges.of(vertex).iter().any(|&to| is_wanted(to))
            };
            let name =
                graph.as_ref().filter(has_edge).map(|it| it.label(vertex)).unwrap_or_default();
            let sort = if vertex > module.functions.end { Sort::Table } else { Sort::Function };
            ids.push(
                all.symbols.push(Symbol { sort, is_defined: true, ..Symbol::default() }, &name),
            );
        }
        selected.resize(all.symbols.list.len(), false);
        ids[1..]
            .iter()
            .zip(&wanted)
            .for_each(|(&id, &is_wanted)| selected[id as usize] = is_wanted);
        let Some(graph) = graph else { continue };
        for (from, to) in graph.edges.pairs().filter(|&(_, to)| is_wanted(to)) {
            let symbol = ids[to as usize];
            match from {
                ROOT => all.entry_points.push(EntryPoint {
                    symbol,
                    reason: graph.entry(to).into(),
                    is_program: false,
                }),
                _ => all.edges.push(Edge {
                    from: ids[from as usize],
                    to: symbol,
                    relation: Relation::Uses,
                }),
            }
        }
    }
    Ok(References { selected: (!uses.is_empty()).then_some(selected), ..all })
}
