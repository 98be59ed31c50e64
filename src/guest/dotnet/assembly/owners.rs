//! The size tree by namespace, type and member. Bytes that several share go to the first of them.

use super::bodies::Assembly;
use super::ledger::Ledger;
use super::parts::parts;
use super::structure;
use crate::dotnet::cil::Operand;
use crate::dotnet::metadata::schema::Kind;
use crate::dotnet::metadata::{Column, Row, Table, Token};
use crate::model::{Extent, Model, Result};
use std::collections::HashMap;

pub fn add(assembly: &Assembly, model: &mut Model) -> Result<()> {
    let (metadata, mut ledger) = (&assembly.metadata, Ledger::new(assembly.input.size()));
    let mut extra = belongings(assembly, &mut ledger);
    for (method, code) in assembly.native_code(model) {
        extra.entry(method).or_default().extend(ledger.take(code));
    }
    let mut extent = |row: Row| {
        let mut extent = take_row(row, &mut ledger);
        extent.extend(extra.remove(&row.token()).unwrap_or_default());
        extent
    };
    let root = model.node(None, "assembly", metadata.name()?, 0, 1);
    let (mut namespaces, mut types) = (HashMap::new(), Vec::new());
    for class in metadata.rows(Table::TypeDef) {
        let outermost = class.outwards().last();
        let namespace =
            outermost.and_then(|outer| outer.text(Column::Namespace).ok()).unwrap_or_default();
        let full_name = name(class, class.full_name(), model);
        let name = full_name.strip_prefix(&format!("{namespace}.")).unwrap_or(&full_name);
        let parent = *namespaces.entry(namespace).or_insert_with_key(|namespace| {
            model.node(
                root,
                "namespace",
                if namespace.is_empty() { "(global namespace)" } else { namespace },
                0,
                1,
            )
        });
        let node = model.node(parent, "type", name, 0, 1);
        model.section_at(node, "(declaration)", extent(class), 1);
        types.push(node);
    }
    for (class, field) in metadata.members(Table::TypeDef, Column::Fields) {
        let name = name(field, field.name().map(String::from), model);
        model.node_at(types[class.number as usize - 1], "field", name, extent(field), 1);
    }
    for (class, method) in metadata.members(Table::TypeDef, Column::Methods) {
        let name =
            name(method, method.overload().map(|[name, parameters, _]| name + &parameters), model);
        model.node_at(types[class.number as usize - 1], "method", name, extent(method), 1);
    }
    let rest = model.node(root, "section", "(not of one type)", 0, 1);
    structure::add(assembly, &mut ledger, rest, model);
    Ok(())
}

fn name(row: Row, name: Result<String>, model: &mut Model) -> String {
    name.map_err(|error| model.problem(error)).unwrap_or_else(|()| row.token().to_string())
}

/// Takes the bytes of a row and of the strings and blobs that it points to, and returns those that
/// were still free.
fn take_row(row: Row, ledger: &mut Ledger) -> Extent {
    let entries = row.table.columns().iter().filter_map(|&(column, kind)| match kind {
        Kind::Text => row.string(column).ok().map(|text| text.span().start..text.span().end + 1),
        Kind::Blob => row.blob(column).ok().map(|blob| blob.blob_span()),
        _ => None,
    });
    ledger.take_all(entries.filter(|entry| entry.end > entry.start + 1).chain([row.stored()]))
}

/// The bytes of each type, field and method outside its own row: code, literals, data, and rows that describe it.
fn belongings(assembly: &Assembly, ledger: &mut Ledger) -> HashMap<Token, Extent> {
    let metadata = &assembly.metadata;
    let mut extents = HashMap::<_, Extent>::new();
    for (methods, body) in assembly.bodies() {
        let Ok(body) = body else { continue };
        let literals =
            body.instructions().flatten().filter_map(|(_, instruction)| {
                match instruction.operand {
                    Operand::Token(token) => {
                        metadata.user_string(token).map(|string| string.blob_span())
                    }
                    _ => None,
                }
            });
        extents.insert(
            methods.first().token(),
            ledger.take_all(literals.chain([body.extent.clone()])),
        );
    }
    let mut data = Vec::from_iter(assembly.field_data());
    data.sort_unstable_by_key(|(field, _)| *field);
    extents.extend(data.into_iter().map(|(field, bytes)| (field, ledger.take(bytes))));

    for (owner, part) in parts(metadata) {
        extents.entry(owner).or_default().extend(take_row(part, ledger));
    }
    extents
}
