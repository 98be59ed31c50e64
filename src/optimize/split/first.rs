//! Writes the first part.
//!
//! Its functions keep their indices, so that stack traces and symbol maps stay right. The one
//! exception makes room for the added import: the first declared function moves to the end.

use super::layout::Layout;
use super::stubs::{self, NAMES, PREFIX, Stubs};
use super::uses::{self, Mention};
use crate::optimize::Result;
use crate::optimize::follow::Numbering;
use crate::optimize::pipeline::Draft;
use crate::wasm::encode::encoded;
use crate::wasm::{Extension, Section, Splice};
use wasm_encoder::{ConstExpr, Elements, ExportKind, Function, SectionId, ValType};
use wasmparser::Data;

pub fn write(layout: &Layout) -> Result<Draft> {
    let (spaces, module) = (layout.spaces, layout.spaces.module);
    let (load, moved) = (module.functions.start, module.functions.end);
    let index = |function: u32| if function == load { moved } else { function };
    let renumber = |mention: &Mention| index(mention.function);
    let mut extension = Extension::new(spaces);
    let load_type = extension.add_type(|ty| ty.function([ValType::I32], []));
    let plain_type = extension.add_type(|ty| ty.function([], []));

    let stubs =
        Stubs::new(layout, layout.parts.iter().map(|part| part.number).zip(moved + 1..).collect());
    let stand_in = |function: u32| match layout.first_stubs.contains(&function) {
        true => stubs.body(function),
        false => trap(),
    };
    let forwards = layout.handover.as_ref().map(|it| (&it.forwarded, extension.add_variable()));
    let prologue = |function: u32| match forwards {
        Some((functions, flag)) if functions.binary_search(&function).is_ok() => {
            stubs::forward(layout, function, flag)
        }
        _ => Vec::new(),
    };
    let moved_body = match layout.home(load) {
        Some(_) => stand_in(load).into_raw_body(),
        None => layout.body(load).rewritten(prologue(load), renumber),
    };
    extension.import_function(PREFIX, NAMES.load, load_type, &moved_body)?;
    for function in module.functions.clone().skip(1) {
        let body = layout.body(function);
        match layout.home(function) {
            Some(_) => extension
                .changes
                .push(Splice { range: body.range(), bytes: encoded(stand_in(function)) }),
            None => extension.changes.extend(body.rewrite(prologue(function), renumber)),
        }
    }
    extension.changes.extend(layout.outside_code.iter().filter_map(|m| m.change_to(renumber(m))));
    let mut watch = Function::new([]);
    for part in &layout.parts {
        let flag = extension.add_variable();
        extension.add_function(plain_type, &stubs::await_part(part.number, flag, load));
        watch.instructions().i32_const(0).global_set(flag);
    }
    if let Some((_, flag)) = forwards {
        watch.instructions().end();
        let watch = extension.add_function(plain_type, &watch);
        extension.exports.export(NAMES.watch, ExportKind::Func, watch);
        extension.exports.export(NAMES.table, ExportKind::Table, 0);
        extension.exports.export(NAMES.forwards, ExportKind::Global, flag);
    }

    if !layout.parts.is_empty() {
        let lent: Vec<u32> = layout.lent.iter().copied().map(index).collect();
        let table = spaces.tables.len() as u32;
        extension.tables.table(stubs::table_type(layout.slot_count()));
        extension.elements.active(
            Some(table),
            &ConstExpr::i32_const(0),
            Elements::Functions(lent.into()),
        );
        extension.exports.export(NAMES.slots, ExportKind::Table, table);
        // The loader reports a part that it cannot get as a trap, which no `catch_all` can swallow.
        let trap = extension.add_function(plain_type, &trap());
        extension.exports.export(NAMES.trap, ExportKind::Func, trap);
    }
    export_state(layout, &mut extension);
    if let Some(start) = layout.start {
        extension.exports.export(NAMES.start, ExportKind::Func, index(start));
    }

    let mut splices = take_out_data(layout, &mut extension)?;
    let is_dropped =
        |section: &&Section| section.id == SectionId::Start as u8 || is_for_debugging(section);
    splices.extend(
        module.sections.iter().filter(is_dropped).map(|s| Splice::removal(s.range.clone())),
    );
    let numbering = Numbering {
        indices: (0..moved).map(|f| layout.home(f).is_none().then(|| index(f))).collect(),
        declared: load + 1..moved + extension.added_functions() as u32,
        new_blocks: Default::default(),
    };
    splices.extend(extension.into_splices()?);
    Ok(Draft { splices, numbering: Some(numbering) })
}

fn trap() -> Function {
    let mut body = Function::new([]);
    body.instructions().unreachable().end();
    body
}

fn export_state(layout: &Layout, extension: &mut Extension) {
    let (spaces, has_code) = (layout.spaces, !layout.parts.is_empty());
    let is_later = |function: &u32| layout.handover.is_some() || layout.home(*function).is_some();
    let later = spaces.module.functions.clone().filter(is_later);
    let counts = [
        (ExportKind::Memory, spaces.memories.len()),
        (ExportKind::Global, layout.globals(later).max(layout.data_globals) as usize),
        (ExportKind::Table, if has_code { spaces.tables.len() } else { 0 }),
        (ExportKind::Tag, if has_code { spaces.tags.len() } else { 0 }),
    ];
    for (kind, count) in counts {
        for index in 0..count as u32 {
            extension.exports.export(&stubs::shared_name(kind, index), kind, index);
        }
    }
}

/// Code sees an active segment as an empty one once the module is instantiated. So where code can
/// name segments at all, an empty passive one keeps the place of each.
fn take_out_data(layout: &Layout, extension: &mut Extension) -> Result<Vec<Splice>> {
    let module = layout.spaces.module;
    let Some(section) = module.section(SectionId::Data).filter(|_| layout.has_data) else {
        return Ok(Vec::new());
    };
    if module.section(SectionId::DataCount).is_none() {
        return Ok(vec![Splice::removal(section.range.clone())]);
    }
    let segments = layout.spaces.entries::<Data>(SectionId::Data)?;
    extension.changes.extend(segments.iter().filter(|s| uses::is_active(s)).map(uses::emptied));
    Ok(Vec::new())
}

/// Debug data holds the offsets of the whole module, so it stays with the original alone. Each
/// later part gets the names of its own functions.
pub fn is_for_debugging(section: &Section) -> bool {
    // A site's scripts may read the build id, as those that report errors do.
    let is_attachment = crate::wasm::Attachment::of(section).is_some();
    section.name == Some("name") || is_attachment && section.name != Some("build_id")
}
