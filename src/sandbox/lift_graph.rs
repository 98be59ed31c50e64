//! Turns the references that a guest gave into the model's: bounded in size, and checked in shape.

use super::bindings::references::{self as given, Marks};
use super::fault::Fault;
use super::limits::Account;
use crate::model::graph::{Edge, EntryPoint, References, Relation, Sort, Symbol, Symbols};

pub fn references(graph: given::Graph, account: &Account) -> Result<References, Fault> {
    let given::Graph { text, symbols, edges, entry_points } = graph;
    let misfit = || Fault::malformed("its references do not fit their symbols");
    let (mut list, mut end) = (Vec::<Symbol>::with_capacity(symbols.len()), 0_usize);
    for given::Symbol { sort, owner, name, marks, slot } in symbols {
        let (sort, name) = (lift_sort(sort), end..end + name as usize);
        end = name.end;
        let around = owner.map(|id| list.get(id as usize).ok_or_else(misfit)).transpose()?;
        let fits = match around.map(|owner| owner.sort) {
            around if sort.is_member() => around == Some(Sort::Type),
            around => around.is_none() || around == Some(Sort::Library) && sort != Sort::Library,
        };
        if !fits || !text.is_char_boundary(end) {
            return Err(misfit());
        }
        let [is_defined, is_public, is_imported] =
            [Marks::DEFINED, Marks::PUBLIC, Marks::IMPORTED].map(|mark| marks.contains(mark));
        list.push(Symbol { sort, owner, name, is_defined, is_public, is_imported, slot });
    }
    let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
    if ends.chain(entry_points.iter().map(|it| it.symbol)).any(|id| id as usize >= list.len()) {
        return Err(misfit());
    }
    let edge =
        |given::Edge { from, to, relation }| Edge { from, to, relation: lift_relation(relation) };
    let entry = |given::EntryPoint { symbol, reason, is_program }| EntryPoint {
        symbol,
        reason: reason.into(),
        is_program,
    };
    let lifted = References {
        symbols: Symbols { text, list },
        edges: edges.into_iter().map(edge).collect(),
        entry_points: entry_points.into_iter().map(entry).collect(),
        selected: None,
    };
    account.spend_output(lifted.weight())?;
    Ok(lifted)
}

fn lift_sort(sort: given::Sort) -> Sort {
    match sort {
        given::Sort::Library => Sort::Library,
        given::Sort::Type => Sort::Type,
        given::Sort::Field => Sort::Field,
        given::Sort::Method => Sort::Method,
        given::Sort::Function => Sort::Function,
    }
}

fn lift_relation(relation: given::Relation) -> Relation {
    match relation {
        given::Relation::Uses => Relation::Uses,
        given::Relation::Extends => Relation::Extends,
        given::Relation::Overrides => Relation::Overrides,
        given::Relation::Keeps => Relation::Keeps,
        given::Relation::Mentions => Relation::Mentions,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Limits;

    type Change = fn(&mut given::Graph);

    fn lifted(change: Change) -> Result<References, Fault> {
        let symbol =
            |sort, owner, name| given::Symbol { sort, owner, name, marks: Marks::DEFINED, slot: 0 };
        let mut graph = given::Graph {
            text: "Äf()".into(),
            symbols: vec![
                symbol(given::Sort::Type, None, 2),
                symbol(given::Sort::Method, Some(0), 3),
            ],
            edges: vec![given::Edge { from: 1, to: 0, relation: given::Relation::Uses }],
            entry_points: vec![given::EntryPoint {
                symbol: 1,
                reason: "main".into(),
                is_program: true,
            }],
        };
        change(&mut graph);
        references(graph, &Account::new(Limits::default()))
    }

    #[test]
    fn a_graph_is_taken_only_if_its_parts_fit() {
        assert_eq!(lifted(|_| {}).unwrap().symbols.qualified(1), "Ä.f()");
        let changes: [Change; 7] = [
            |graph| graph.symbols[0].name = 1,
            |graph| graph.symbols[1].name = 4,
            |graph| graph.symbols[1].owner = None,
            |graph| graph.symbols[1].owner = Some(1),
            |graph| graph.symbols[1].sort = given::Sort::Type,
            |graph| graph.edges[0].to = 2,
            |graph| graph.entry_points[0].symbol = 2,
        ];
        for (number, change) in changes.into_iter().enumerate() {
            assert!(matches!(lifted(change), Err(Fault::Crashed(_))), "change {number}");
        }
    }
}
