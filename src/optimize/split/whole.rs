//! Writes the module with the whole code, as [`super::handover`] plans it.
//!
//! Every function has its index and its body of the original, but for those that use segments,
//! which only the first part has. The state is imported, as in any later part.

use super::handover::Handover;
use super::later::{FIRST, before, import_function, import_state, is};
use super::layout::Layout;
use super::stubs::{self, FLAG, NAMES, PREFIX};
use crate::optimize::Result;
use crate::optimize::follow::Numbering;
use crate::optimize::pipeline::Draft;
use crate::optimize::warmup::BuiltIn;
use crate::wasm::encode::encoded;
use crate::wasm::{Extension, Kind, Module, Spaces, Splice};
use std::collections::BTreeMap;
use wasm_encoder::{
    ElementSection, Elements, ExportKind, ExportSection, Function, ImportSection, InstructionSink,
    SectionId, TableSection,
};
use wasmparser::TypeRef;

pub fn write(layout: &Layout, handover: &Handover) -> Result<Draft> {
    let (spaces, module) = (layout.spaces, layout.spaces.module);
    let mut imports = ImportSection::new();
    (0..module.functions.start)
        .for_each(|function| import_function(&mut imports, layout, function));
    let forwards = layout.globals(module.functions.clone());
    import_state(&mut imports, layout, forwards)?;
    imports.import(FIRST, NAMES.forwards, FLAG);
    // An import from this module marks the file as a part.
    imports.import(PREFIX, NAMES.slots, stubs::table_type(layout.slot_count()));

    let mut extension = Extension::new(spaces);
    let mut numbering = Numbering::appending(module, 2);
    for function in layout.users_of_segments() {
        let mut body = Function::new([]);
        stubs::call_slot(&mut body.instructions(), layout, function, layout.lent_slot(function));
        body.instructions().end();
        extension
            .changes
            .push(Splice { range: layout.body(function).range(), bytes: encoded(body) });
        numbering.indices[function as usize] = None;
    }

    let (slots, saved) = (spaces.tables.len() as u32, spaces.tables.len() as u32 + 1);
    let copy_table = |code: &mut InstructionSink, to: u32, from: u32| {
        code.i32_const(0).i32_const(0).i32_const(handover.table_size as i32).table_copy(to, from);
    };
    let (mut take_over, mut give_back) = (Function::new([]), Function::new([]));
    let (mut code, mut elements) = (take_over.instructions(), ElementSection::new());
    copy_table(&mut code, saved, 0);
    let in_slots = Vec::from_iter(layout.filled_later());
    let rows = handover.rows.iter().map(|(start, row)| (0, *start, row));
    for (table, start, row) in rows.chain([(slots, layout.lent.len() as u32, &in_slots)]) {
        code.i32_const(start as i32).i32_const(0).i32_const(row.len() as i32);
        code.table_init(table, elements.len());
        elements.passive(Elements::Functions(row.into()));
    }
    code.i32_const(1).global_set(forwards).end();
    let mut code = give_back.instructions();
    copy_table(&mut code, 0, saved);
    code.i32_const(0).global_set(forwards).end();

    let (mut tables, mut exports) = (TableSection::new(), ExportSection::new());
    tables.table(stubs::table_type(handover.table_size.into()));
    exports.export("saved", ExportKind::Table, saved);
    let plain_type = extension.add_type(|ty| ty.function([], []));
    for (name, body) in [("takeOver", take_over), ("giveBack", give_back)] {
        exports.export(name, ExportKind::Func, extension.add_function(plain_type, &body));
    }

    let mut splices = extension.into_splices()?;
    for section in &module.sections {
        if is(section, SectionId::Function) {
            splices.push(before(section, &[&imports]));
        } else if is(section, SectionId::Code) {
            splices.push(before(section, &[&tables, &exports, &elements]));
        } else if !is(section, SectionId::Type) && Kind::of(section) != Some(Kind::Branch) {
            splices.push(Splice::removal(section.range.clone()));
        }
    }
    Ok(Draft { splices, numbering: Some(numbering) })
}

/// The same built-in functions under the names by which the whole code imports them.
pub fn built_ins_of_whole(original: &Module, built_ins: &[BuiltIn]) -> Result<Vec<BuiltIn>> {
    let spaces = Spaces::read(original)?;
    let functions = spaces.imports.iter().filter(|import| matches!(import.ty, TypeRef::Func(_)));
    let built_ins: BTreeMap<_, _> = built_ins
        .iter()
        .map(|BuiltIn(module, name, which)| ((&**module, &**name), which))
        .collect();
    // All imported functions are lent, so each has the slot of its index.
    let renamed = functions.enumerate().filter_map(|(slot, import)| {
        let which = built_ins.get(&(import.module, import.name))?;
        Some(BuiltIn(FIRST.into(), slot.to_string(), which.to_string()))
    });
    Ok(renamed.collect())
}
