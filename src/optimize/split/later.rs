//! Writes the later parts: the one with the data, and those with code.
//!
//! Each imports the memories, tables, globals and tags of the first part in their order, and has
//! the same types. So of all the indices in its code, only those of functions change.

use super::layout::{Layout, Part};
use super::stubs::{self, FLAG, NAMES, PREFIX, Stubs};
use super::uses::{self, Mention};
use crate::model::Problem;
use crate::optimize::Result;
use crate::optimize::follow::Numbering;
use crate::optimize::pipeline::Draft;
use crate::wasm::encode::{self, encoded};
use crate::wasm::{Extension, Kind, Section, Spaces, Splice};
use std::collections::{BTreeMap, BTreeSet};
use wasm_encoder::{
    ConstExpr, ElementSection, Elements, EntityType, ExportKind, FunctionSection, GlobalSection,
    ImportSection, SectionId, ValType,
};
use wasmparser::Data;

/// The module that a later part imports from. A function is named by its slot.
pub const FIRST: &str = "";

pub fn data(layout: &Layout) -> Result<Draft> {
    let (spaces, module) = (layout.spaces, layout.spaces.module);
    let mut imports = ImportSection::new();
    import(&mut imports, ExportKind::Memory, &spaces.memories)?;
    import(&mut imports, ExportKind::Global, &spaces.globals[..layout.data_globals as usize])?;

    let mut extension = Extension::new(spaces);
    let segments = spaces.entries::<Data>(SectionId::Data)?;
    extension.changes.extend(segments.iter().filter(|s| !uses::is_active(s)).map(uses::emptied));
    let mut splices = extension.into_splices()?;
    for section in &module.sections {
        if is(section, SectionId::Data) {
            splices.push(before(section, &[&imports]));
        } else if !is(section, SectionId::Type) || layout.data_globals == 0 {
            splices.push(Splice::removal(section.range.clone()));
        }
    }
    Ok(Draft { splices, numbering: None })
}

/// The functions of a part are, in this order: its imports, the import of the loader, its own
/// functions, its stubs, and one function for each part that the stubs wait for.
pub fn code(layout: &Layout, part: &Part) -> Result<Draft> {
    let (spaces, module) = (layout.spaces, layout.spaces.module);
    let load = part.imports.len() as u32;
    let imported: BTreeMap<u32, u32> = part.imports.iter().copied().zip(0..).collect();
    let declared = part.functions.iter().chain(&part.stubs).copied();
    let local: BTreeMap<u32, u32> = declared.clone().zip(load + 1..).collect();
    let index = |mention: &Mention| {
        let local = local.get(&mention.function).filter(|_| mention.is_call);
        local.copied().unwrap_or_else(|| imported[&mention.function])
    };
    let awaited: BTreeSet<u32> = part.stubs.iter().filter_map(|f| layout.home(*f)).collect();
    let first_awaiting = load + 1 + local.len() as u32;
    let stubs = Stubs::new(layout, awaited.iter().copied().zip(first_awaiting..).collect());

    let mut extension = Extension::new(spaces);
    let load_type = extension.add_type(|ty| ty.function([ValType::I32], []));
    let plain_type = extension.add_type(|ty| ty.function([], []));
    let globals = layout.globals(part.functions.iter().copied());
    let (mut functions, mut flags) = (FunctionSection::new(), GlobalSection::new());
    declared.for_each(|f| _ = functions.function(spaces.function_types[f as usize]));
    let mut added: Vec<u8> = part.stubs.iter().flat_map(|f| encoded(stubs.body(*f))).collect();
    for (flag, number) in (globals..).zip(&awaited) {
        flags.global(FLAG, &ConstExpr::i32_const(0));
        functions.function(plain_type);
        added.extend(encoded(stubs::await_part(*number, flag, load)));
    }

    let mut elements = ElementSection::new();
    if let Some(&first) = part.entries.first() {
        let entries = Elements::Functions(part.entries.iter().map(|entry| local[entry]).collect());
        let slot = ConstExpr::i32_const(layout.slot(first) as i32);
        elements.active(Some(spaces.tables.len() as u32), &slot, entries);
    }
    let mentions =
        part.functions.iter().flat_map(|function| &layout.body(*function).uses.functions);
    let referred: BTreeSet<u32> = mentions.filter(|m| !m.is_call).map(index).collect();
    elements.declared(Elements::Functions(referred.into_iter().collect()));

    let mut splices = extension.into_splices()?;
    for section in &module.sections {
        if is(section, SectionId::Function) {
            let imports = imports(layout, part, globals, load_type)?;
            splices.push(Splice {
                range: section.range.clone(),
                ..before(section, &[&imports, &functions])
            });
        } else if is(section, SectionId::Code) {
            splices.push(before(section, &[&flags, &elements]));
            let mut bodies = own_bodies(layout, part, index);
            bodies.push(Splice {
                range: section.range.end..section.range.end,
                bytes: std::mem::take(&mut added),
            });
            let growth = bodies.iter().map(Splice::growth).sum();
            splices.push(encode::section_head(section, functions.len(), growth)?);
            splices.extend(bodies);
        } else if !is(section, SectionId::Type) && !describes_functions(section) {
            splices.push(Splice::removal(section.range.clone()));
        }
    }
    let own =
        |function| local.get(&function).filter(|_| layout.home(function) == Some(part.number));
    let numbering = Numbering {
        indices: (0..module.functions.end).map(|function| own(function).copied()).collect(),
        declared: load + 1..load + 1 + functions.len(),
        new_blocks: BTreeMap::new(),
    };
    Ok(Draft { splices, numbering: Some(numbering) })
}

/// Renumbers the bodies of the part, and removes all others.
fn own_bodies(layout: &Layout, part: &Part, index: impl Fn(&Mention) -> u32) -> Vec<Splice> {
    let all = &layout.spaces.module.functions;
    let (mut splices, mut position) = (Vec::new(), layout.body(all.start).range().start);
    for body in part.functions.iter().map(|function| layout.body(*function)) {
        splices.extend(
            (position < body.size.start).then(|| Splice::removal(position..body.size.start)),
        );
        splices.extend(body.rewrite(Vec::new(), &index));
        position = body.range().end;
    }
    splices.push(Splice::removal(position..layout.body(all.end - 1).range().end));
    splices
}

fn imports(layout: &Layout, part: &Part, globals: u32, load_type: u32) -> Result<ImportSection> {
    let mut imports = ImportSection::new();
    part.imports.iter().for_each(|function| import_function(&mut imports, layout, *function));
    imports.import(PREFIX, NAMES.load, EntityType::Function(load_type));
    import_state(&mut imports, layout, globals)?;
    imports.import(FIRST, NAMES.slots, stubs::table_type(layout.slot_count()));
    Ok(imports)
}

pub fn import_function(imports: &mut ImportSection, layout: &Layout, function: u32) {
    let ty = EntityType::Function(layout.spaces.function_types[function as usize]);
    imports.import(FIRST, &layout.lent_slot(function).to_string(), ty);
}

/// Imports so many of the original's globals, and all its memories, tags and tables.
pub fn import_state(imports: &mut ImportSection, layout: &Layout, globals: u32) -> Result<()> {
    let Spaces { memories, tables, tags, .. } = layout.spaces;
    import(imports, ExportKind::Memory, memories)?;
    import(imports, ExportKind::Global, &layout.spaces.globals[..globals as usize])?;
    import(imports, ExportKind::Tag, tags)?;
    import(imports, ExportKind::Table, tables)
}

fn import(
    imports: &mut ImportSection,
    kind: ExportKind,
    types: &[wasmparser::TypeRef],
) -> Result<()> {
    for (index, ty) in (0..).zip(types) {
        let ty = EntityType::try_from(*ty).map_err(|error| Problem::error(error.to_string()))?;
        imports.import(FIRST, &stubs::shared_name(kind, index), ty);
    }
    Ok(())
}

pub fn is(section: &Section, id: SectionId) -> bool {
    section.id == id as u8
}

/// The pipeline cuts these down to the functions of the part.
fn describes_functions(section: &Section) -> bool {
    section.name == Some("name") || Kind::of(section) == Some(Kind::Branch)
}

pub fn before(section: &Section, new: &[&dyn wasm_encoder::Section]) -> Splice {
    let mut bytes = Vec::new();
    new.iter().for_each(|new| new.append_to(&mut bytes));
    Splice { range: section.range.start..section.range.start, bytes }
}
