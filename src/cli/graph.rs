//! What `size` and `diff` ask of the graph of references.

use super::message;
use crate::analysis::{Analysis, Analyzer, Plan, Request};
use crate::model::diff::Delta;
use crate::model::graph::{Graph, Names, Why};
use crate::model::turnover::Turnover;
use crate::model::{Item, Pairs, Signal, Status, Value, Want};
use crate::names::Search;
use crate::wasm::{self, Extras, Selector};
use anyhow::{Result, ensure};
use std::path::Path;

/// Has `read` analyse an input. If the request needs references, it also joins those that its reader has not used itself.
fn read_with_graph(
    analyzer: &Analyzer,
    request: &Request,
    read: impl FnOnce(&Request) -> Result<Analysis>,
) -> Result<(Analysis, Option<Graph>)> {
    if !request.wasm.reads_calls() {
        return Ok((read(request)?, None));
    }
    let (mut analysis, graph) = analyzer.with_graph(request, &request.wasm.roots, read)?;
    let report = &analysis.report;
    ensure!(
        report.status != Status::Ok || graph.is_some() || report.facts.0.contains_key(wasm::FORMAT),
        "{}: it has no Wasm module, class, dex file or assembly, which --by retained and --why need",
        report.path
    );
    analysis.survey.entry_points = graph.as_ref().map(Graph::entry_points);
    Ok((analysis, graph))
}

/// The analysis that `read` makes. By `retained`, its tree is arranged by what would go with each node.
pub fn arranged(
    analyzer: &Analyzer,
    request: &Request,
    read: impl FnOnce(&Request) -> Result<Analysis>,
) -> Result<Analysis> {
    let (mut analysis, graph) = read_with_graph(analyzer, request, read)?;
    if let Some((graph, root)) = graph.zip(analysis.tree.as_mut()) {
        graph.arrange(root);
    }
    Ok(analysis)
}

/// The analysis that `read` makes, with the ways into all that the selector takes, and an item for each.
pub fn explained(
    analyzer: &Analyzer,
    request: &Request,
    selector: &Selector,
    read: impl FnOnce(&Request) -> Result<Analysis>,
) -> Result<Analysis> {
    let (mut analysis, graph) = read_with_graph(analyzer, request, read)?;
    let glob = selector.to_string();
    if let Some((graph, root)) = graph.as_ref().zip(analysis.tree.as_mut()) {
        let selected = Search::new(std::slice::from_ref(&glob))
            .select_declared(&graph.symbols, &graph.inherited);
        if let Some(why) = graph.why(&glob, &selected, root) {
            analysis.items.push(item(&why));
            analysis.whys.push(why);
        }
    }
    let report = &analysis.report;
    if analysis.whys.is_empty() && report.status.is_described() {
        match report.facts.signal(Signal::Miss).filter(|it| graph.is_none() && **it != Value::Mixed)
        {
            Some(advice) => message::warning(format_args!("{}: {advice}", report.path)),
            None => message::warning(format_args!(
                "no whole name matches `{glob}`; `hints list` shows the names"
            )),
        }
    }
    // Freeing millions of nodes one by one would take a good part of the time.
    std::mem::forget((graph, analysis.tree.take()));
    Ok(analysis)
}

fn item(why: &Why) -> Item {
    let mut attributes = Pairs::default();
    attributes.push("retained", Value::Count(why.retained));
    attributes
        .push("path", Value::Path(why.ways.first().map(|way| way.names()).unwrap_or_default()));
    Item {
        kind: why.kind.clone().into(),
        name: why.name.clone(),
        bytes: Some(why.bytes),
        attributes,
    }
}

/// Says of the largest things that are new how the `old` code comes to refer to them. For that, the new input is
/// read once more. That reading can only add to a diff, so its problems are left to the first.
pub fn explain_added(
    analyzer: &Analyzer,
    (path, request): (&Path, &Request),
    (old, root): (&Names, &Delta),
    added: &mut Turnover,
) {
    let new = added.names_inside_largest(root);
    if new.is_empty() {
        return;
    }
    let wasm = Extras { references: new.has_functions, ..Extras::clone(&request.wasm) };
    let (want, plan) = (Want::Facts, Plan::default());
    let request = Request { want, plan, wasm: wasm.into(), ..request.clone() };
    match analyzer.with_graph(&request, &[], |request| Ok(analyzer.analyze(path, request))) {
        Ok((_, None)) => {}
        Ok((_, Some(graph))) => {
            let origins = graph.origins(old, &new, Turnover::LARGEST);
            added.names.iter_mut().zip(origins).for_each(|(named, why)| named.why = why);
        }
        Err(error) => {
            message::warning(format_args!("it is not known what refers to the new code: {error}"))
        }
    }
}
