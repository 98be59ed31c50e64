//! What a module or a component imports and exports, as items.

use crate::model::{Item, Items, Pairs, Problem, Value};
use crate::wasm::{Binary, Module, Result};
use std::collections::HashMap;
use wasm_encoder::SectionId;
use wasmparser::{
    ComponentExternalKind, CompositeInnerType, ExternalKind, Global, MemoryType, Parser, Payload,
    RecGroup, Table, TagType, TypeRef, ValType,
};

/// Those of a component itself come before those of its modules.
pub fn add(items: &mut Items, binary: &Binary) -> Result<()> {
    if binary.is_component() {
        add_of_component(items, binary.bytes)?;
    }
    for (position, module) in binary.modules.iter().enumerate() {
        add_of_module(items, module, binary.is_component().then_some(position))?;
    }
    Ok(())
}

fn item(kind: &'static str, name: &str, attributes: Pairs) -> Item {
    Item { kind: kind.into(), name: name.into(), bytes: None, attributes }
}

fn add_of_component(items: &mut Items, bytes: &[u8]) -> Result<()> {
    let mut add = |kind, name: &str, sort: ComponentExternalKind| {
        let sort = Value::Label(sort.desc().into());
        items.push(item(kind, name, Pairs(vec![("sort".into(), sort)])));
    };
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(imports) if depth == 1 => {
                for import in imports {
                    import.map(|it| add("import", it.name.name, it.ty.kind()))?;
                }
            }
            Payload::ComponentExportSection(exports) if depth == 1 => {
                for export in exports {
                    export.map(|it| add("export", it.name.name, it.kind))?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn add_of_module(items: &mut Items, module: &Module, position: Option<usize>) -> Result<()> {
    let signatures = signatures(module)?;
    let mut add = |kind, from: Option<&str>, name: &str, index: usize, ty: TypeRef| {
        let mut attributes = Pairs::default();
        position.into_iter().for_each(|it| attributes.push("module", Value::Number(it as i64)));
        from.into_iter().for_each(|from| attributes.push("from", Value::Label(from.into())));
        attributes.push("sort", Value::Label(sort(ty).into()));
        attributes.push("index", Value::Number(index as i64));
        attributes.push("type", Value::Label(spell(ty, &signatures)));
        items.push(item(kind, name, attributes));
    };
    let mut spaces: HashMap<&str, Vec<TypeRef>> = HashMap::new();
    let mut declare = |ty| {
        let space = spaces.entry(sort(ty)).or_default();
        space.push(ty);
        space.len() - 1
    };
    module.each_import(|import| {
        add("import", Some(import.module), import.name, declare(import.ty), import.ty);
        Ok(())
    })?;
    let functions = module.entries(SectionId::Function)?.map(|it| it.map(TypeRef::Func));
    let tables = module.entries::<Table>(SectionId::Table)?.map(|it| Ok(TypeRef::Table(it?.ty)));
    let memories = module.entries(SectionId::Memory)?.map(|it| it.map(TypeRef::Memory));
    let tags = module.entries(SectionId::Tag)?.map(|it| it.map(TypeRef::Tag));
    let globals = module.entries::<Global>(SectionId::Global)?;
    let globals = globals.map(|it| Ok(TypeRef::Global(it?.ty)));
    for ty in functions.chain(tables).chain(memories).chain(tags).chain(globals) {
        declare(ty?);
    }
    let Some(section) = module.section(SectionId::Export) else { return Ok(()) };
    let mut reader = section.reader();
    for _ in 0..reader.read_var_u32()? {
        let (at, name) = (reader.original_position(), reader.read_unlimited_string()?);
        let sort = match reader.read()? {
            ExternalKind::Func | ExternalKind::FuncExact => "func",
            ExternalKind::Table => "table",
            ExternalKind::Memory => "memory",
            ExternalKind::Global => "global",
            ExternalKind::Tag => "tag",
        };
        let index = reader.read_var_u32()? as usize;
        let ty = spaces.get(sort).and_then(|space| space.get(index));
        let missing = || Problem::error(format!("there is no {sort} {index} to export")).at(at);
        add("export", None, name, index, *ty.ok_or_else(missing)?);
    }
    Ok(())
}

fn sort(ty: TypeRef) -> &'static str {
    match ty {
        TypeRef::Func(_) | TypeRef::FuncExact(_) => "func",
        TypeRef::Table(_) => "table",
        TypeRef::Memory(_) => "memory",
        TypeRef::Global(_) => "global",
        TypeRef::Tag(_) => "tag",
    }
}

/// For each type that is a function's, `(i32, i32) -> (i64)`.
fn signatures(module: &Module) -> Result<Vec<Option<String>>> {
    let list = |types: &[ValType]| Vec::from_iter(types.iter().copied().map(value)).join(", ");
    let mut signatures = Vec::new();
    for group in module.entries::<RecGroup>(SectionId::Type)? {
        signatures.extend(group?.types().map(|ty| match &ty.composite_type.inner {
            CompositeInnerType::Func(it) => {
                Some(format!("({}) -> ({})", list(it.params()), list(it.results())))
            }
            _ => None,
        }));
    }
    Ok(signatures)
}

/// wasmparser writes the index of a type as `(module 3)`.
fn value(ty: ValType) -> String {
    let text = ty.to_string();
    match text.split_once("(module ") {
        Some((before, after)) => [before, &after.replacen(')', "", 1)].concat(),
        None => text,
    }
}

/// Tables, memories and globals are spelled as in the text format.
fn spell(ty: TypeRef, signatures: &[Option<String>]) -> String {
    let limits = |is_wide: bool, initial: u64, maximum: Option<u64>, is_shared: bool| {
        let maximum = maximum.map(|it| format!(" {it}")).unwrap_or_default();
        let (wide, shared) =
            (if is_wide { "i64 " } else { "" }, if is_shared { " shared" } else { "" });
        format!("{wide}{initial}{maximum}{shared}")
    };
    match ty {
        TypeRef::Func(index)
        | TypeRef::FuncExact(index)
        | TypeRef::Tag(TagType { func_type_idx: index, .. }) => {
            let signature = signatures.get(index as usize).cloned().flatten();
            signature.unwrap_or_else(|| format!("(type {index})"))
        }
        TypeRef::Table(it) => {
            let limits = limits(it.table64, it.initial, it.maximum, it.shared);
            format!("{limits} {}", value(it.element_type.into()))
        }
        TypeRef::Memory(MemoryType { memory64, shared, initial, maximum, page_size_log2 }) => {
            let size = page_size_log2.and_then(|log| 1_u64.checked_shl(log));
            let page = size.map(|size| format!(" (pagesize {size})")).unwrap_or_default();
            limits(memory64, initial, maximum, shared) + &page
        }
        TypeRef::Global(it) => match (it.shared, it.mutable, value(it.content_type)) {
            (false, false, content) => content,
            (false, true, content) => format!("(mut {content})"),
            (true, false, content) => format!("(shared {content})"),
            (true, true, content) => format!("(shared mut {content})"),
        },
    }
}
