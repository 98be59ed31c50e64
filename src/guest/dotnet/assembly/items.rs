//! What `list` shows of an assembly.

use super::bodies::Assembly;
use super::facts::version;
use crate::dotnet::metadata::{Column, Row, Table};
use crate::format::Options;
use crate::model::{Items, Model, Result};
use std::collections::HashMap;

pub fn add(assembly: &Assembly, options: &Options, model: &mut Model) {
    let metadata = &assembly.metadata;
    let mut body_sizes = vec![None; metadata.count(Table::MethodDef) as usize + 1];
    let mut native_sizes = HashMap::new();
    if options.wants("method") {
        for (methods, body) in assembly.bodies() {
            let size = body.ok().map(|body| body.extent.end - body.extent.start);
            methods.rows().for_each(|method| body_sizes[method.number as usize] = size);
        }
        for (method, code) in assembly.native_code(model) {
            *native_sizes.entry(method).or_insert(0) += code.end - code.start;
        }
    }
    let mut add = |row: Row| {
        if !options.wants(kind(row)) {
            return;
        }
        match item(assembly, row, &body_sizes, model) {
            Ok(item) => {
                item.with("token", row.token().to_string());
                if let Some(&bytes) = native_sizes.get(&row.token()) {
                    item.with("native_bytes", bytes);
                }
            }
            Err(error) => model.problem(error),
        }
    };
    metadata
        .rows(Table::AssemblyRef)
        .chain(metadata.rows(Table::ManifestResource))
        .for_each(&mut add);
    let mut lists = [Column::Fields, Column::Methods]
        .map(|list| metadata.members(Table::TypeDef, list).peekable());
    for class in metadata.rows(Table::TypeDef) {
        add(class);
        for list in &mut lists {
            while let Some((_, member)) = list.next_if(|(owner, _)| owner.number == class.number) {
                add(member);
            }
        }
    }
}

fn kind(row: Row) -> &'static str {
    match row.table {
        Table::AssemblyRef => "reference",
        Table::ManifestResource => "resource",
        Table::TypeDef => "type",
        Table::Field => "field",
        _ => "method",
    }
}

fn item<'m>(
    assembly: &Assembly,
    row: Row,
    body_sizes: &[Option<u64>],
    model: &'m mut Model,
) -> Result<&'m mut Items> {
    Ok(match row.table {
        Table::AssemblyRef => {
            model.item(kind(row), row.name()?, None).with("version", version(row))
        }
        Table::ManifestResource => model.item(
            kind(row),
            row.name()?,
            assembly.resource(row)?.map(|data| data.end - data.start),
        ),
        Table::TypeDef => {
            let base = row.follow_optional(Column::Extends)?.map(Row::full_name).transpose()?;
            let item = model.item(kind(row), row.full_name()?, None);
            if let Some(base) = base { item.with("extends", base) } else { item }
        }
        Table::Field => {
            let (name, of_type) = (row.full_name()?, row.field_type()?);
            model.item(kind(row), name, None).with("type", of_type)
        }
        _ => {
            let ([name, parameters, returns], owner) =
                (row.overload()?, row.owner().map(Row::full_name).transpose()?);
            let name = format!("{}::{name}{parameters}", owner.unwrap_or_default());
            model.item(kind(row), name, body_sizes[row.number as usize]).with("returns", returns)
        }
    })
}
