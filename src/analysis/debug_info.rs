//! Asks the sandbox for what a Wasm module says of its source, in formats that the host does not parse.

use super::reading::Reading;
use super::request::Request;
use crate::model::{Model, Node, Problem, Signal, Value, Want};
use crate::sandbox::{Fault, Input, Options, Trait};
use crate::wasm::{Extras, Symbols};
use std::sync::Arc;

/// The decoder's answer. A module that it cannot read is still a module, so that is only a warning.
fn ask(
    session: &Reading,
    input: &Input,
    want: Want,
    options: &Options,
) -> Result<Result<Model, Problem>, Fault> {
    match session.decode(session.builtin_for(Trait::DebugInfo)?, input, want, options) {
        Ok(model) => Ok(Ok(model)),
        Err(Fault::Invalid(problem)) => Ok(Err(Problem::warning(problem.to_string()))),
        Err(fault) => Err(fault),
    }
}

/// If the module that `model` describes has a table of names, the request to describe it with those.
pub fn with_names(
    session: &Reading,
    input: &Input,
    request: &Request,
    model: &mut Model,
) -> Result<Option<Request>, Fault> {
    if model.facts.signal(Signal::NameTable).is_none() {
        return Ok(None);
    }
    let items = match ask(session, input, Want::Items, &Options::new())? {
        Ok(table) => table.items,
        Err(warning) => {
            model.problems.push(warning);
            return Ok(None);
        }
    };
    let names = items.unpack().filter_map(|item| match item.attributes.get("function") {
        Some(&Value::Number(index)) => Some((index.try_into().ok()?, item.name)),
        _ => None,
    });
    let symbols = Some(Arc::new(Symbols::from_own_table(names.collect())));
    let wasm = Extras { symbols, ..Extras::clone(&request.wasm) }.into();
    Ok(Some(Request { wasm, ..request.clone() }))
}

/// Puts the source files of a module in the place of its code section. `model` is by structure.
pub fn by_source(
    session: &Reading,
    input: &Input,
    options: &Options,
    model: &mut Model,
) -> Result<(), Fault> {
    let sources = match ask(session, input, Want::Structure, options)? {
        Ok(answer) => answer.nodes,
        Err(warning) => {
            model.problems.push(warning);
            Vec::new()
        }
    };
    let mut known = sources.iter().map(|source| source.bytes).sum::<u64>();
    for node in &mut model.nodes {
        node.children.clear();
        if node.name == "code" && node.bytes >= known {
            let rest = node.bytes - std::mem::take(&mut known);
            *node = Node::leaf("section", "(code without a source)", rest);
        } else if node.kind == "section" {
            node.name = format!("({} section)", node.name);
        }
    }
    model.nodes.extend(sources);
    Ok(())
}
