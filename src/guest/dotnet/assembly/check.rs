//! Checks every cell, signature and body of an assembly.

use super::bodies::{Assembly, in_method};
use super::facts::is_reference;
use crate::dotnet::cil::{Fault, Place, Stored, verify};
use crate::dotnet::metadata::schema::Kind;
use crate::dotnet::metadata::{Column, Row, Table, signature};
use crate::model::{Model, Result};
use std::collections::HashSet;

pub fn assembly(assembly: &Assembly, model: &mut Model) {
    for row in Table::ALL.iter().flat_map(|&table| assembly.metadata.rows(table)) {
        let cells = row
            .table
            .columns()
            .iter()
            .try_for_each(|&(column, kind)| check_cell(row, column, kind));
        if let Err(error) = cells.and_then(|()| check_meaning(assembly, row)) {
            model.problem(error);
        }
    }
    // No runtime loads a reference assembly, and some tools cut its bodies short.
    if is_reference(&assembly.metadata) || assembly.is_all_stripped() {
        return;
    }
    for (methods, body) in assembly.bodies() {
        // `facts::add` has already reported the bodies that cannot be decoded.
        let Some(body) = body.ok().filter(|body| body.count().is_ok()) else { continue };
        if body.is_stripped() {
            continue;
        }
        let mut shapes = HashSet::new();
        let shape = |method: &Row| {
            Some((method.method_header().ok()?.0.arguments(), method.body_returns_value().ok()?))
        };
        for method in methods.rows().filter(|method| shapes.insert(shape(method))) {
            if let Err(error) = check_body(method, &body, model) {
                model.problem(in_method(method, error));
            }
        }
    }
}

fn check_cell(row: Row, column: Column, kind: Kind) -> Result<()> {
    match kind {
        // Only the MVID is ever read of the GUIDs, and `facts::add` has reported on that.
        Kind::U16 | Kind::U32 | Kind::Guid => Ok(()),
        Kind::Text => row.string(column).map(drop),
        Kind::Blob => row.blob(column).map(drop),
        Kind::Index(_) | Kind::Coded(_) => row.follow_optional(column).map(drop),
        Kind::List(table, pointers) => {
            let end = row.metadata.count(table).max(row.metadata.count(pointers)) + 1;
            match row.get(column) <= row.next().map_or(end, |next| next.get(column).min(end)) {
                true => Ok(()),
                false => Err(row.error(column, "begin after their end")),
            }
        }
    }
}

/// Checks the signature of a row by printing it, which reads every byte and finds any type that
/// contains itself.
fn check_meaning(assembly: &Assembly, row: Row) -> Result<()> {
    match row.table {
        Table::StandAloneSig => match row.blob(Column::Signature)?.rest().first() {
            Some(&signature::LOCALS) => row.locals().map(drop),
            // Compilers store the types of local constants in this table for debuggers. No
            // instruction uses them.
            Some(&signature::FIELD) => Ok(()),
            _ => row.operand().map(drop),
        },
        Table::TypeRef | Table::TypeDef | Table::TypeSpec | Table::Field | Table::Property => {
            row.operand().map(drop)
        }
        Table::MethodDef | Table::MemberRef | Table::MethodSpec => row.operand().map(drop),
        Table::ManifestResource => assembly.resource(row).map(drop),
        _ => Ok(()),
    }
}

fn check_body(method: Row, stored: &Stored, model: &mut Model) -> Result<()> {
    let body = stored.link()?;
    if let Some(index) = body.code.iter().position(|instruction| instruction.op.name == "no.") {
        let fault = Fault {
            place: Place::Instruction(index),
            message: "the prefix no. is standard, but .NET refuses it".into(),
        };
        model.problem(in_method(method, stored.locate(&body, fault)));
    }
    verify(&body, method).map_err(|fault| stored.locate(&body, fault))
}
