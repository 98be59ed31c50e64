//! What can be wrong with metadata whose tables fit together.

use super::metadata::{Column, Metadata, MethodRef, Row, Table};
use super::program::Program;
use crate::model::Model;

/// The tables of named things, and the top byte of their tokens.
const TOKENS: [(Table, u32); 6] = [
    (Table::Types, 0x02),
    (Table::Fields, 0x04),
    (Table::Methods, 0x06),
    (Table::Parameters, 0x08),
    (Table::Events, 0x14),
    (Table::Properties, 0x17),
];

/// Each row of the second table belongs to one row of the first.
const OWNED: [(Table, Table); 6] = [
    (Table::Images, Table::Types),
    (Table::Types, Table::Fields),
    (Table::Types, Table::Methods),
    (Table::Types, Table::Events),
    (Table::Types, Table::Properties),
    (Table::Methods, Table::Parameters),
];

pub fn program(program: &Program, model: &mut Model) {
    let metadata = program.metadata;
    names_and_tokens(metadata, model);
    ownership(metadata, model);
    for slot in metadata.rows(Table::VtableSlots) {
        if let Some(MethodRef::Definition(index)) = metadata.method_ref(slot.get(Column::Target))
            && index >= metadata.count(Table::Methods)
        {
            model.problem(slot.error(format!("method {index} does not exist")));
        }
    }
    for default in
        metadata.rows(Table::FieldDefaults).chain(metadata.rows(Table::ParameterDefaults))
    {
        if let Err(error) = program.default_value(default) {
            model.problem(error.within("a constant"));
        }
    }
    // From version 29 on, the last row only marks where the range before it ends.
    let ranges =
        metadata.count(Table::AttributeRanges).saturating_sub((metadata.version() >= 29.0).into());
    for range in metadata.rows(Table::AttributeRanges).take(ranges as usize) {
        if let Err(error) = program.attributes(range) {
            model.problem(error.within(format_args!("the attributes of {:#010x}", range.token())));
        }
    }
}

fn names_and_tokens(metadata: &Metadata, model: &mut Model) {
    for (table, kind) in TOKENS {
        for row in metadata.rows(table) {
            let token = row.token();
            if token >> 24 != kind {
                model.problem(
                    row.error(format!("its token {token:#010x} does not start with {kind:#04x}")),
                );
            }
            if str::from_utf8(row.raw_text(Column::Name)).is_err() {
                model.problem(row.error("its name is not UTF-8; the names may be encrypted"));
            }
        }
    }
}

fn ownership(metadata: &Metadata, model: &mut Model) {
    for (owners, table) in OWNED {
        let mut owner_of: Vec<Option<Row>> = vec![None; metadata.count(table) as usize];
        for owner in metadata.rows(owners) {
            owner.list(table).for_each(|row| owner_of[row.index as usize] = Some(owner));
        }
        for (row, owner) in metadata.rows(table).zip(owner_of) {
            match owner {
                None => model.problem(row.error(format!("none of the {} owns it", owners.title()))),
                Some(owner) if table == Table::Methods && row.get(Column::Owner) != owner.index => {
                    model.problem(
                        row.error(format!("{} lists it, but it names another type", owner.name())),
                    );
                }
                Some(_) => {}
            }
        }
    }
}
